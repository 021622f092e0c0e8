"""The names that tf.keras, its private spellings, contrib.keras and stand-alone Keras share."""

from tf1compat._catalog.rows import Row, supplied

KERAS = "tf1compat._legacy.keras"

#: The layers, by the module that defined them.
LAYER_FAMILIES = {
    "advanced_activations": "ELU LeakyReLU PReLU ReLU Softmax ThresholdedReLU",
    "convolutional": """Conv1D Conv2D Conv2DTranspose Conv3D Conv3DTranspose Convolution1D Convolution2D
        Convolution2DTranspose Convolution3D Convolution3DTranspose Cropping1D Cropping2D Cropping3D DepthwiseConv2D
        SeparableConv1D SeparableConv2D SeparableConvolution1D SeparableConvolution2D UpSampling1D UpSampling2D
        UpSampling3D ZeroPadding1D ZeroPadding2D ZeroPadding3D""",
    "convolutional_recurrent": "ConvLSTM2D",
    "core": """Activation ActivityRegularization Dense Dropout Flatten Lambda Masking Permute RepeatVector Reshape
        SpatialDropout1D SpatialDropout2D SpatialDropout3D""",
    "cudnn_recurrent": "CuDNNGRU CuDNNLSTM",
    "dense_attention": "AdditiveAttention Attention",
    "embeddings": "Embedding",
    "local": "LocallyConnected1D LocallyConnected2D",
    "merge": """Add Average Concatenate Dot Maximum Minimum Multiply Subtract add average concatenate dot maximum
        minimum multiply subtract""",
    "noise": "AlphaDropout GaussianDropout GaussianNoise",
    "normalization": "BatchNormalization LayerNormalization",
    "pooling": """AveragePooling1D AveragePooling2D AveragePooling3D AvgPool1D AvgPool2D AvgPool3D
        GlobalAveragePooling1D GlobalAveragePooling2D GlobalAveragePooling3D GlobalAvgPool1D GlobalAvgPool2D
        GlobalAvgPool3D GlobalMaxPool1D GlobalMaxPool2D GlobalMaxPool3D GlobalMaxPooling1D GlobalMaxPooling2D
        GlobalMaxPooling3D MaxPool1D MaxPool2D MaxPool3D MaxPooling1D MaxPooling2D MaxPooling3D""",
    "recurrent": """AbstractRNNCell GRU GRUCell LSTM LSTMCell RNN SimpleRNN SimpleRNNCell StackedRNNCells""",
    "wrappers": "Bidirectional TimeDistributed Wrapper",
}


def under(source: str, prefix: str, names: str) -> Row:
    """Names that `source` finds by a prefix: `layers/` for one of Keras 2's public modules, `node:` for another."""
    return supplied(
        source, " ".join(f"{item.partition('=')[0]}={prefix}{item.rpartition('=')[2]}" for item in names.split())
    )


#: What Keras 2 still has as 1.15 had it, by module.
UNCHANGED = {
    "activations": """elu exponential hard_sigmoid linear relu selu serialize softplus softsign tanh""",
    "applications": """DenseNet121 DenseNet169 DenseNet201 InceptionResNetV2 InceptionV3 MobileNet MobileNetV2
        NASNetLarge NASNetMobile ResNet101 ResNet101V2 ResNet152 ResNet152V2 ResNet50 ResNet50V2 VGG16 VGG19
        Xception""",
    "applications.densenet": """DenseNet121 DenseNet169 DenseNet201 decode_predictions preprocess_input""",
    "applications.imagenet_utils": "decode_predictions preprocess_input",
    "applications.inception_resnet_v2": "InceptionResNetV2 decode_predictions preprocess_input",
    "applications.inception_v3": "InceptionV3 decode_predictions preprocess_input",
    "applications.mobilenet": "MobileNet decode_predictions preprocess_input",
    "applications.mobilenet_v2": "MobileNetV2 decode_predictions preprocess_input",
    "applications.nasnet": "NASNetLarge NASNetMobile decode_predictions preprocess_input",
    "applications.resnet": "ResNet101 ResNet152 ResNet50 decode_predictions preprocess_input",
    "applications.resnet50": "ResNet50 decode_predictions preprocess_input",
    "applications.resnet_v2": "ResNet101V2 ResNet152V2 ResNet50V2 decode_predictions preprocess_input",
    "applications.vgg16": "VGG16 decode_predictions preprocess_input",
    "applications.vgg19": "VGG19 decode_predictions preprocess_input",
    "applications.xception": "Xception decode_predictions preprocess_input",
    "backend": """abs all any arange argmax argmin backend batch_flatten batch_get_value batch_normalization
        batch_set_value bias_add cast cast_to_floatx clear_session clip concatenate constant conv1d conv2d
        conv2d_transpose conv3d cos count_params ctc_batch_cost ctc_label_dense_to_sparse cumprod cumsum dot dtype elu
        epsilon equal eval exp expand_dims eye flatten floatx foldl foldr function gather get_session get_uid get_value
        gradients greater greater_equal hard_sigmoid image_data_format in_top_k int_shape is_sparse l2_normalize
        learning_phase learning_phase_scope less less_equal local_conv1d local_conv2d log manual_variable_initialization
        map_fn max maximum mean min minimum moving_average_update name_scope ndim normalize_batch_in_training not_equal
        one_hot ones ones_like permute_dimensions placeholder pool2d pool3d pow print_tensor prod random_binomial
        random_normal random_normal_variable random_uniform random_uniform_variable relu repeat repeat_elements
        reset_uids reshape resize_images resize_volumes reverse rnn round separable_conv2d set_epsilon set_floatx
        set_image_data_format set_learning_phase set_session set_value shape sign sin softplus softsign
        spatial_2d_padding spatial_3d_padding sqrt square squeeze stack std stop_gradient sum switch tanh
        temporal_padding tile to_dense transpose truncated_normal update update_add update_sub var variable zeros
        zeros_like""",
    "callbacks": """BaseLogger Callback LambdaCallback LearningRateScheduler ProgbarLogger ReduceLROnPlateau
        RemoteMonitor TensorBoard TerminateOnNaN""",
    "constraints": """Constraint MaxNorm MinMaxNorm NonNeg RadialConstraint UnitNorm deserialize get max_norm
        min_max_norm non_neg radial_constraint serialize unit_norm""",
    "datasets.boston_housing": "load_data",
    "datasets.cifar10": "load_data",
    "datasets.cifar100": "load_data",
    "datasets.fashion_mnist": "load_data",
    "datasets.imdb": "get_word_index load_data",
    "datasets.mnist": "load_data",
    "datasets.reuters": "get_word_index load_data",
    "experimental": """CosineDecay CosineDecayRestarts LinearModel SequenceFeatures WideDeepModel""",
    "initializers": """Constant Identity Initializer Ones Orthogonal RandomNormal RandomUniform TruncatedNormal
        VarianceScaling Zeros constant deserialize get glorot_normal glorot_uniform he_normal he_uniform identity
        lecun_normal lecun_uniform normal ones orthogonal random_normal random_uniform serialize truncated_normal
        uniform zeros""",
    "losses": """KLD MAE MAPE MSE MSLE categorical_hinge hinge kld kullback_leibler_divergence logcosh mae mape
        mean_absolute_error mean_absolute_percentage_error mean_squared_error mean_squared_logarithmic_error mse msle
        poisson serialize squared_hinge""",
    "metrics": """KLD MAE MAPE MSE MSLE binary_accuracy categorical_accuracy deserialize get hinge kld
        kullback_leibler_divergence mae mape mean_absolute_error mean_absolute_percentage_error mean_squared_error
        mean_squared_logarithmic_error mse msle poisson serialize sparse_categorical_accuracy
        sparse_top_k_categorical_accuracy squared_hinge top_k_categorical_accuracy""",
    "optimizers": "serialize",
    "optimizers.schedules": """ExponentialDecay InverseTimeDecay LearningRateSchedule PiecewiseConstantDecay
        PolynomialDecay deserialize serialize""",
    "preprocessing.image": """DirectoryIterator Iterator NumpyArrayIterator apply_brightness_shift apply_channel_shift
        array_to_img img_to_array load_img random_brightness random_channel_shift save_img""",
    "preprocessing.sequence": "TimeseriesGenerator make_sampling_table pad_sequences skipgrams",
    "preprocessing.text": "Tokenizer hashing_trick one_hot text_to_word_sequence",
    "regularizers": "Regularizer serialize",
    "utils": """CustomObjectScope GeneratorEnqueuer OrderedEnqueuer Progbar Sequence SequenceEnqueuer
        custom_object_scope deserialize_keras_object get_custom_objects get_file get_source_inputs model_to_dot
        normalize plot_model serialize_keras_object""",
}
