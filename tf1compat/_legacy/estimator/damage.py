"""Has an estimator name a damaged checkpoint. It restores through savers of TensorFlow's own, which do not."""

import contextlib
import functools
import inspect
from typing import Any, Callable, Iterator

from tf1compat import _patches
from tf1compat._backend.estimator import warm_start_checkpoint
from tf1compat._legacy.stored.checkpoints import argument
from tf1compat._legacy.stored.damage import naming_damage

Method = Callable[..., Any]


@contextlib.contextmanager
def _guard(method: Method, args: Any, kwargs: Any) -> Iterator[None]:
    with naming_damage(warm_start_checkpoint(args[0])):
        with naming_damage(argument(method, "checkpoint_path", args, kwargs) or args[0].model_dir):
            yield


def _guarded(method: Method) -> Method:
    @functools.wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        with _guard(method, args, kwargs):
            return method(*args, **kwargs)

    return call


def _guarded_generator(method: Method) -> Method:
    @functools.wraps(method)
    def generate(*args: Any, **kwargs: Any) -> Iterator[Any]:
        with _guard(method, args, kwargs):
            yield from method(*args, **kwargs)

    return generate


def guard_restores(estimator_class: Any) -> None:
    for name in ("train", "evaluate", "export_saved_model", "predict"):
        method = getattr(estimator_class, name)
        guarded: Any = (_guarded_generator if name == "predict" else _guarded)(method)
        guarded.__signature__ = inspect.signature(method)  # getfullargspec does not look behind a wrapper.
        _patches.replace("estimator errors", estimator_class, name, guarded)
