"""The only process-wide changes to TensorFlow: to how sessions run, and to how op seeds are derived."""

import functools
from typing import Any, Callable

from tensorflow.python.client.session import BaseSession
from tensorflow.python.framework import random_seed

from tf1compat._backend import IS_ORIGINAL

Function = Callable[..., Any]


def wrap_run(wrap: Callable[[Function], Function]) -> None:
    """Replaces `run(session, fetches, feed_dict=None, options=None, run_metadata=None)`. Later wrappers go outside."""
    BaseSession.run = functools.wraps(BaseSession.run)(wrap(BaseSession.run))


def wrap_callables(wrap: Callable[[Any, Any, Function], Function]) -> None:
    """Passes each callable that Keras makes through `wrap(session, callable_options, callable)`: it bypasses `run`."""
    make = BaseSession._make_callable_from_options
    BaseSession._make_callable_from_options = lambda session, options: wrap(session, options, make(session, options))


def replace_seed_derivation(derive: Function) -> None:
    """`derive(op_seed)` returns the pair of seeds for each new random op."""
    random_seed.get_seed = derive


def get_seed(op_seed: Any) -> Any:
    """`tf.get_seed`, as replaced."""
    return random_seed.get_seed(op_seed)


@functools.lru_cache(maxsize=None)
def unfuse_shuffle_and_repeat() -> None:
    """1.15 fuses an adjacent `shuffle().repeat()` into an op that draws another stream than later releases do."""
    if IS_ORIGINAL:
        from tensorflow.python.data.experimental.ops.optimization_options import OptimizationOptions

        chosen = OptimizationOptions._static_optimizations
        OptimizationOptions._static_optimizations = lambda options: [
            name for name in chosen(options) if name != "shuffle_and_repeat_fusion"
        ]
