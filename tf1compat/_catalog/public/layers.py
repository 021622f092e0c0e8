"""`tf.layers` and `tf.nn.rnn_cell`, as one family of classes that needs no Keras."""

from tf1compat._catalog.rows import Modules, repaired, supplied

MODULES: Modules = {
    "layers": [
        supplied(
            "tf1compat._legacy.layers",
            """InputSpec Layer BatchNormalization Dense Dropout Flatten batch_normalization dense dropout flatten
            Conv1D Conv2D Conv3D Conv2DTranspose Conv3DTranspose SeparableConv1D SeparableConv2D
            conv1d conv2d conv3d conv2d_transpose conv3d_transpose separable_conv1d separable_conv2d
            AveragePooling1D AveragePooling2D AveragePooling3D MaxPooling1D MaxPooling2D MaxPooling3D
            average_pooling1d average_pooling2d average_pooling3d max_pooling1d max_pooling2d max_pooling3d""",
        )
    ],
    "layers.experimental": [supplied("tf1compat._backend.keras.legacy_layers", "keras_style_scope set_keras_style")],
    "nn": [
        repaired(
            "tf1compat._legacy.rnn_loops",
            "bidirectional_dynamic_rnn dynamic_rnn static_bidirectional_rnn static_rnn static_state_saving_rnn",
            "gives a Keras cell its state in a list",
        )
    ],
    "nn.rnn_cell": [
        supplied(
            "tf1compat._legacy.cells",
            """RNNCell BasicRNNCell GRUCell BasicLSTMCell LSTMCell LSTMStateTuple MultiRNNCell
            DeviceWrapper DropoutWrapper ResidualWrapper""",
        )
    ],
}
