"""`tensorflow.python.keras`, which was `tf.keras` itself. TensorFlow's copy of it today is another, partial Keras."""

from typing import List

from tf1compat._catalog.keras_names import KERAS, LAYER_FAMILIES, under
from tf1compat._catalog.public.keras import names_in
from tf1compat._catalog.rows import Modules, Row, passthrough, same_as, supplied

_LAYER = same_as("keras.layers", "Input InputLayer InputSpec Layer")
_MODELS = same_as("keras.models", names_in("models"))
_NODE = under(KERAS, "node:", "Node")
_NETWORK = under(f"{KERAS}.models", "", "Network=Model")
_OLD_OPTIMIZERS = "SGD RMSprop Adagrad Adadelta Adam Adamax Nadam"


def _whole(module: str, *more: Row, but: str = "") -> List[Row]:
    return [same_as(f"keras.{module}", names_in(module, but)), *more]


def _utils(names: str) -> List[Row]:
    return [same_as("keras.utils", names)]


#: Modules that every release has: their other names pass through.
_OPEN: Modules = {
    "": [same_as("keras", "Input Model Sequential __version__ applications estimator preprocessing")],
    "activations": _whole("activations"),
    "backend": _whole(
        "backend",
        under(
            KERAS,
            "backend:",
            """GraphExecutionFunction conv3d_transpose depthwise_conv2d get_graph get_session
            global_learning_phase_is_set identity is_keras_tensor is_placeholder logsumexp separable_conv1d set_session
            symbolic_learning_phase track_tf_optimizer track_variable unique_object_name""",
        ),
        # Stand-alone Keras 2.3 keeps its session here, and needs no Keras 2 for it.
        but="get_session set_session",
    ),
    "backend_config": [
        same_as("keras.backend", "epsilon floatx image_data_format set_epsilon set_floatx set_image_data_format")
    ],
    "callbacks": _whole("callbacks", under(KERAS, "callbacks:", "CallbackList configure_callbacks")),
    "callbacks_v1": [same_as("keras.callbacks", "TensorBoard")],
    "constraints": _whole("constraints"),
    "engine": [_LAYER, *_utils("get_source_inputs")],
    "engine.base_layer": [_LAYER, under(KERAS, "base_layer:", "AddLoss AddMetric TensorFlowOpLayer")],
    "engine.input_layer": [_LAYER],
    "engine.input_spec": [same_as("keras.layers", "InputSpec")],
    "engine.node": [_NODE],
    "engine.sequential": [same_as("keras.models", "Sequential")],
    "engine.training": [same_as("keras.models", "Model")],
    "initializers": _whole("initializers"),
    "layers": _whole("layers"),
    "losses": _whole("losses"),
    "metrics": _whole("metrics"),
    "models": [_MODELS, _LAYER, _NETWORK],
    "optimizer_v2": [],
    **{
        f"optimizer_v2.{module}": [same_as("keras.optimizers", names)]
        for module, names in {
            **{name.lower(): name for name in ("Adadelta", "Adagrad", "Adam", "Adamax", "Ftrl", "Nadam")},
            "gradient_descent": "SGD",
            "optimizer_v2": "OptimizerV2=Optimizer",
            "rmsprop": "RMSprop RMSProp=RMSprop",
        }.items()
    },
    "optimizer_v2.learning_rate_schedule": _whole(
        "optimizers.schedules",
        same_as("keras.experimental", "CosineDecay CosineDecayRestarts LinearCosineDecay NoisyLinearCosineDecay"),
    ),
    "optimizers": [
        under(KERAS, "optimizer_v1:", f"{_OLD_OPTIMIZERS} Optimizer TFOptimizer"),
        under(KERAS, "optimizer_v1:", " ".join(f"{name.lower()}={name}" for name in _OLD_OPTIMIZERS.split())),
        same_as("keras.optimizers", "deserialize get serialize"),
    ],
    "regularizers": _whole("regularizers"),
    "saving": [_MODELS],
    "utils": _whole("utils", under(KERAS, "layer_utils:", "print_summary")),
    "utils.data_utils": _utils("GeneratorEnqueuer OrderedEnqueuer Sequence SequenceEnqueuer get_file"),
    "utils.generic_utils": _utils(
        """CustomObjectScope Progbar custom_object_scope get_custom_objects
        deserialize_keras_object serialize_keras_object"""
    ),
    "utils.io_utils": _utils("HDF5Matrix"),
    "utils.layer_utils": [
        *_utils("convert_all_kernels_in_model get_source_inputs"),
        under(KERAS, "layer_utils:", "print_summary"),
    ],
}

_CLOSED: Modules = {
    "engine.network": [_NETWORK],
    "engine.saving": [
        supplied(f"{KERAS}.models", "load_weights_from_hdf5_group load_weights_from_hdf5_group_by_name"),
        _MODELS,
    ],
    **{f"layers.{family}": [same_as("keras.layers", names), _LAYER] for family, names in LAYER_FAMILIES.items()},
    "saving.model_config": [_MODELS],
    "saving.save": [_MODELS],
    "utils.multi_gpu_utils": _utils("multi_gpu_model"),
    "utils.np_utils": _utils("normalize to_categorical"),
    "utils.vis_utils": _utils("model_to_dot plot_model"),
    "wrappers.scikit_learn": [supplied(f"{KERAS}.scikit_learn", "BaseWrapper KerasClassifier KerasRegressor")],
}


_CLOSED["layers.merge"].append(under(KERAS, "merge:", "_Merge"))


def _path(module: str) -> str:
    return f"python.keras.{module}".rstrip(".")


MODULES: Modules = {
    **{_path(module): [passthrough(f"tensorflow.{_path(module)}"), *rows] for module, rows in _OPEN.items()},
    **{_path(module): rows for module, rows in _CLOSED.items()},
}
