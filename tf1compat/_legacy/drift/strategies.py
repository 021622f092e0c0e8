"""Distribution strategies with `experimental_run_v2`, which was renamed to `run`."""

import types
from typing import Any, Callable

from tf1compat._backend import tf
from tf1compat._legacy.drift.subclassing import StandsForItsBase


def experimental_run_v2(self: Any, fn: Callable[..., Any], args: Any = (), kwargs: Any = None) -> Any:
    """Runs `fn` on each replica."""
    return self.run(fn, args, kwargs)


def _extended(name: str, real: type) -> type:
    # TensorFlow tells some strategies apart by the names of their classes.
    namespace = {"experimental_run_v2": experimental_run_v2, "__module__": __name__, "__doc__": real.__doc__}
    extended = StandsForItsBase(real.__name__, (real,), namespace)
    extended.__qualname__ = name
    return extended


Strategy = _extended("Strategy", tf.distribute.Strategy)
MirroredStrategy = _extended("MirroredStrategy", tf.distribute.MirroredStrategy)
OneDeviceStrategy = _extended("OneDeviceStrategy", tf.distribute.OneDeviceStrategy)
_experimental = tf.distribute.experimental
CentralStorageStrategy = _extended("CentralStorageStrategy", _experimental.CentralStorageStrategy)
MultiWorkerMirroredStrategy = _extended("MultiWorkerMirroredStrategy", _experimental.MultiWorkerMirroredStrategy)
ParameterServerStrategy = _extended("ParameterServerStrategy", _experimental.ParameterServerStrategy)
TPUStrategy = _extended("TPUStrategy", _experimental.TPUStrategy)


def get_strategy() -> Any:
    """The current strategy. The default one is TensorFlow's own object, so it gains the method here."""
    strategy = tf.distribute.get_strategy()
    if not hasattr(strategy, "experimental_run_v2"):
        strategy.experimental_run_v2 = types.MethodType(experimental_run_v2, strategy)
    return strategy
