"""Makes the package tensorflow-estimator importable on releases that have dropped Estimator."""

import importlib
import importlib.util
from typing import Any, Callable, Dict, Mapping

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.borrow import borrow
from tf1compat._backend.keras import keras2

#: TensorFlow no longer ships the modules that the package imports.
IS_DROPPED = importlib.util.find_spec("tensorflow.python.distribute.estimator_training") is None

_TPU_OPTIMIZERS = "Adagrad Adam Ftrl Momentum ProximalAdagrad RMSProp StochasticGradientDescent".split()


def _absent(message: str) -> Any:
    """Stands for a namespace of classes that the package names as it loads. Using one of them raises `message`."""

    class Namespace(type):
        def __getattr__(cls, name: str) -> Any:
            if name.startswith("_") and name != "__internal__" or cls.__module__ != __name__:
                raise AttributeError(name)
            return cls

    class Absent(metaclass=Namespace):
        def __new__(cls, *args: Any, **kwargs: Any) -> Any:
            raise errors.UnsupportedError(message)

    return Absent


def keras_needed(what: str) -> str:
    """The message for want of Keras 2; empty if that is installed."""
    try:
        keras2.public("Model")
    except errors.UnsupportedImportError as error:
        way_out = str(error).splitlines()[-1]
        return f"{what} needs Keras 2, and TensorFlow {tf.__version__} comes with Keras 3.\n{way_out}"
    return ""


def _keras_overlays() -> Dict[str, Any]:
    complaint = keras_needed("This estimator")
    if complaint:
        old = new = _absent(complaint)
    else:
        old, new = importlib.import_module("tf_keras.api._v1.keras"), importlib.import_module("tf_keras")
    return {
        "tensorflow": {"keras": new},
        "tensorflow.compat.v2": {"keras": new},
        "tensorflow.compat.v1": {"keras": old},
    }


def _tpu_overlays() -> Dict[str, Any]:
    absent = _absent(
        "TPUEstimator's embeddings and worker management need parts that TensorFlow has removed.\n"
        "Pass use_tpu=False, or use TensorFlow 2.15 or older on a TPU."
    )
    parameters = dict.fromkeys([f"{optimizer}Parameters" for optimizer in _TPU_OPTIMIZERS], absent)
    return {
        "tensorflow.python.tpu": dict.fromkeys(["session_support", "tpu_embedding_gradient"], absent),
        "tensorflow.python.tpu.tpu_embedding": {**parameters, "TPUEmbedding": absent, "TableConfig": absent},
    }


class _NoExport:
    """The package's API modules are already generated, so its exports need no entries in TensorFlow's tables."""

    def __init__(self, *names: str, **options: Any) -> None:
        pass

    def __call__(self, symbol: Any) -> Any:
        return symbol

    def export_constant(self, module_name: str, name: str) -> None:
        pass


def _not_deprecated(*args: Any, **kwargs: Any) -> Callable[[Any], Any]:
    # The real decorator would put its warning into TensorFlow's own hook classes, which the package re-exports.
    return lambda symbol: symbol


def _configure_strategies(config: Any, tf_config: Mapping[str, Any]) -> None:
    """Completes a RunConfig that has distribution strategies, as long as they need no coordinator."""
    extra = config._experimental_distribute
    for role in ("train_distribute", "eval_distribute"):
        strategy = getattr(extra, role, None)
        if strategy and getattr(config, role):
            raise errors.InvalidValueError(f"Both {role} and experimental_distribute.{role} are set.\nKeep only one.")
        setattr(config, f"_{role}", strategy or getattr(config, role))
    jobs = tf_config.get("cluster") or {}
    if config.train_distribute and (getattr(extra, "remote_cluster", None) or (jobs and "master" not in jobs)):
        raise errors.UnsupportedError(
            "An Estimator with train_distribute on a cluster needs the coordinator that TensorFlow 2.16 removed.\n"
            "Leave out train_distribute to train with parameter servers, or use TensorFlow 2.15 or older."
        )
    config._distribute_coordinator_mode = None
    config._init_distributed_setting_from_environment_var(tf_config)
    config._maybe_overwrite_session_config_for_distributed_training()


def load(layers: Any) -> Any:
    """The package's `python.estimator`. Its canned estimators are built from `layers`, which stands for tf.layers."""
    if IS_DROPPED:
        overlays = {
            **_keras_overlays(),
            **_tpu_overlays(),
            "tensorflow.python.util.tf_export": {"ESTIMATOR_API_NAME": "estimator", "api_export": _NoExport},
            "tensorflow.python.util.deprecation": {"deprecated": _not_deprecated},
            "tensorflow.python.distribute.estimator_training": {
                "init_run_config": _configure_strategies,
                "should_run_distribute_coordinator": lambda config: False,
            },
        }
        overlays["tensorflow.compat.v1"]["layers"] = layers
        borrow("tensorflow_estimator", overlays)
    try:
        return importlib.import_module("tensorflow_estimator.python.estimator")
    except ModuleNotFoundError as error:
        if error.name != "tensorflow_estimator":
            raise
        raise errors.UnsupportedImportError(
            "tf.estimator needs the package tensorflow-estimator.\nInstall it with `pip install tensorflow-estimator`."
        ) from error


def warm_start_checkpoint(estimator: Any) -> Any:
    """None if it starts cold."""
    settings = estimator._warm_start_settings
    return settings and settings.ckpt_to_initialize_from


def head(kind: str, **options: Any) -> Any:
    """One of the heads that the canned estimators of 1.15 use: "multi_class", "binary" or "regression"."""
    heads = importlib.import_module("tensorflow_estimator.python.estimator.canned.head")
    factories = {
        "multi_class": heads._multi_class_head_with_softmax_cross_entropy_loss,
        "binary": heads._binary_logistic_head_with_sigmoid_cross_entropy_loss,
        "regression": heads._regression_head,
    }
    return factories[kind](**options)


def enqueue_data(data: Any, capacity: int, **options: Any) -> Any:
    """A queue that a runner feeds from arrays, a DataFrame or a generator function."""
    feeding = importlib.import_module("tensorflow_estimator.python.estimator.inputs.queues.feeding_functions")
    return feeding._enqueue_data(data, capacity, **options)


class OwnCluster:
    """A base for a RunConfig that reads the cluster in TF_CONFIG by rules of its own."""

    def _init_distributed_setting_from_environment_var(self, tf_config: Mapping[str, Any]) -> None:
        pass

    def _maybe_overwrite_session_config_for_distributed_training(self) -> None:
        pass
