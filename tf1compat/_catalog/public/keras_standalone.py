"""What the launcher gives a script for `import keras`: stand-alone Keras 2.2, through Keras 2."""

from tf1compat._catalog.keras_names import KERAS, LAYER_FAMILIES, under
from tf1compat._catalog.public.keras import names_in
from tf1compat._catalog.rows import Modules, Row, differs, same_as, supplied

_OURS = f"{KERAS}.standalone"
_FUNCTIONS = f"{KERAS}.functions"


def _as_in_tf(module: str, but: str = "") -> Row:
    return same_as(f"keras.{module}", names_in(module, but))


_DECONVOLUTIONS = (
    "Deconv2D=Conv2DTranspose Deconvolution2D=Conv2DTranspose Deconv3D=Conv3DTranspose Deconvolution3D=Conv3DTranspose"
)
_FAMILIES = {**LAYER_FAMILIES, "convolutional": f"{LAYER_FAMILIES['convolutional']} {_DECONVOLUTIONS}"}
_BASES = same_as("_keras.layers", "Input InputLayer InputSpec Layer")
_ENGINE = [
    _BASES,
    same_as("_keras.models", "Model Network=Model"),
    same_as("keras.utils", "get_source_inputs"),
    under(KERAS, "node:", "Node"),
]
_STAR_IMPORTED = same_as("_keras", "K=backend activations constraints initializers regularizers")
_COSINE = supplied(f"{KERAS}.losses", "cosine=negative_cosine cosine_proximity=negative_cosine")
_LOADERS = "load_model model_from_config model_from_json"
_OPTIMIZERS = "SGD RMSprop Adagrad Adadelta Adam Adamax Nadam"

MODULES: Modules = {
    "_keras": [
        supplied(_OURS, "__version__=VERSION"),
        same_as("_keras", "Input=layers.Input Model=models.Model Sequential=models.Sequential objectives=losses"),
        same_as("keras", "activations applications datasets preprocessing regularizers wrappers"),
    ],
    "_keras.backend": [
        _as_in_tf("backend", but="function"),
        same_as("_keras", "common=backend tensorflow_backend=backend"),
        supplied("tf1compat", "tf=v1"),
        supplied(
            _FUNCTIONS,
            "_get_available_gpus=available_gpus image_dim_ordering normalize_data_format set_image_dim_ordering slice",
        ),
        supplied(_FUNCTIONS, "function"),
        same_as("", "is_tensor"),
        same_as("keras.backend", "get_variable_shape=int_shape"),
        under(
            KERAS,
            "backend:",
            """Function=GraphExecutionFunction conv3d_transpose depthwise_conv2d identity is_keras_tensor
            is_placeholder logsumexp separable_conv1d""",
        ),
    ],
    "_keras.callbacks": [_as_in_tf("callbacks"), under(KERAS, "callbacks:", "CallbackList")],
    "_keras.constraints": [
        _as_in_tf("constraints"),
        same_as("keras.constraints", "maxnorm=max_norm nonneg=non_neg unitnorm=unit_norm"),
    ],
    "_keras.engine": _ENGINE,
    "_keras.engine.base_layer": _ENGINE,
    "_keras.engine.input_layer": [_BASES],
    "_keras.engine.network": _ENGINE,
    "_keras.engine.saving": [
        same_as("_keras.models", f"{_LOADERS} model_from_yaml save_model"),
        under(KERAS, "hdf5_format:", "load_attributes_from_hdf5_group preprocess_weights_for_loading"),
        supplied(f"{KERAS}.models", "load_weights_from_hdf5_group load_weights_from_hdf5_group_by_name"),
    ],
    "_keras.engine.sequential": [same_as("_keras.models", "Sequential")],
    "_keras.engine.topology": _ENGINE,
    "_keras.engine.training": _ENGINE,
    "_keras.initializers": [_as_in_tf("initializers"), same_as("keras.initializers", "one=ones zero=zeros")],
    "_keras.layers": [
        under(_OURS, "layers/", " ".join([*_FAMILIES.values(), "Layer"])),
        under(_OURS, "models/", "deserialize"),
        supplied(_OURS, "Input"),
        same_as("keras.layers", "InputLayer InputSpec serialize"),
        _STAR_IMPORTED,
        differs("BatchNormalization", "moves its averages as tf.keras does: without Keras 2.2's two bias corrections."),
    ],
    **{
        f"_keras.layers.{family}": [
            same_as("_keras.layers", " ".join(item.partition("=")[0] for item in names.split())),
            _BASES,
            _STAR_IMPORTED,
        ]
        for family, names in _FAMILIES.items()
    },
    "_keras.losses": [
        _as_in_tf("losses", but="CosineSimilarity cosine cosine_proximity deserialize get"),
        _COSINE,
        under(KERAS, "losses/", "CosineSimilarity deserialize get"),
    ],
    "_keras.metrics": [_as_in_tf("metrics", but="cosine cosine_proximity"), _COSINE],
    "_keras.models": [
        _as_in_tf("models", but=f"Model Sequential {_LOADERS}"),
        under(_OURS, "models/", f"Model Sequential {_LOADERS}"),
        _BASES,
        same_as("_keras", "K=backend"),
    ],
    "_keras.optimizers": [
        under(_OURS, "optimizers/", f"{_OPTIMIZERS} {_OPTIMIZERS.lower()}"),
        under(KERAS, "optimizer_v1:", "Optimizer TFOptimizer"),
        supplied(_OURS, "deserialize=deserialize_optimizer get=get_optimizer"),
        same_as("keras.optimizers", "serialize"),
        same_as("_keras", "K=backend"),
    ],
    "_keras.utils": [
        _as_in_tf("utils"),
        same_as("python.keras.utils", "data_utils generic_utils io_utils layer_utils np_utils print_summary vis_utils"),
        same_as("python.keras.utils", "multi_gpu_utils training_utils=multi_gpu_utils"),
    ],
    "_keras.utils.conv_utils": [
        same_as(
            "python.keras.utils.conv_utils",
            "conv_input_length conv_output_length normalize_data_format normalize_padding normalize_tuple",
        )
    ],
}
MODULES["_keras.layers.merge"].append(under(KERAS, "merge:", "_Merge"))
