"""The private spellings of `tf.layers` and `tf.nn.rnn_cell`: the same objects."""

from tf1compat._catalog.rows import Modules, passthrough, same_as, supplied

_BACKEND = "tf1compat._backend.keras.legacy_layers"
_DROPOUT = same_as("layers", "Dropout dropout")
_BATCH_NORM = same_as("layers", "BatchNormalization batch_normalization")
_CELLS = same_as(
    "nn.rnn_cell",
    """RNNCell BasicRNNCell GRUCell BasicLSTMCell LSTMCell LSTMStateTuple MultiRNNCell
    DeviceWrapper DropoutWrapper ResidualWrapper""",
)
_CELL_HELPERS = supplied(_BACKEND, "LayerRNNCell=cells.LayerRNNCell assert_like_rnncell")

MODULES: Modules = {
    "python.layers": [passthrough("tensorflow.python.layers")],
    "python.layers.base": [
        passthrough("tensorflow.python.layers.base"),
        supplied(_BACKEND, "keras_style_scope set_keras_style _add_elements_to_collection=add_to_collections"),
    ],
    "python.layers.core": [
        passthrough("tensorflow.python.layers.core"),
        _DROPOUT,
        same_as("layers", "FullyConnected=Dense fully_connected=dense"),
    ],
    "python.layers.normalization": [
        _BATCH_NORM,
        same_as("layers", "BatchNorm=BatchNormalization batch_norm=batch_normalization"),
    ],
    "python.layers.layers": [
        same_as(
            "layers",
            """InputSpec Layer Dense Flatten dense flatten
            Conv1D Conv2D Conv3D Conv2DTranspose Conv3DTranspose SeparableConv1D SeparableConv2D
            Convolution1D=Conv1D Convolution2D=Conv2D Convolution3D=Conv3D SeparableConvolution2D=SeparableConv2D
            Convolution2DTranspose=Conv2DTranspose Convolution3DTranspose=Conv3DTranspose
            conv1d conv2d conv3d conv2d_transpose conv3d_transpose separable_conv1d separable_conv2d
            AveragePooling1D AveragePooling2D AveragePooling3D MaxPooling1D MaxPooling2D MaxPooling3D
            average_pooling1d average_pooling2d average_pooling3d max_pooling1d max_pooling2d max_pooling3d""",
        ),
        _DROPOUT,
        _BATCH_NORM,
    ],
    "python.ops": [passthrough("tensorflow.python.ops")],
    "python.ops.rnn_cell": [passthrough("tensorflow.python.ops.rnn_cell_impl"), _CELLS, _CELL_HELPERS],
    "python.ops.rnn_cell_impl": [
        passthrough("tensorflow.python.ops.rnn_cell_impl"),
        _CELLS,
        _CELL_HELPERS,
        supplied(
            _BACKEND,
            " ".join(
                f"{name}=cells.{name}"
                for name in """_BIAS_VARIABLE_NAME _WEIGHTS_VARIABLE_NAME _LSTMStateTuple _RNNCellWrapperV1 _hasattr
                _check_rnn_cell_input_dtypes _check_supported_dtypes ASSERT_LIKE_RNNCELL_ERROR_REGEXP""".split()
            ),
        ),
    ],
    "python.ops.rnn_cell_wrapper_impl": [
        passthrough("tensorflow.python.keras.layers.legacy_rnn.rnn_cell_wrapper_impl")
    ],
}
