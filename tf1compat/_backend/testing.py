"""The helpers of `tensorflow.python.framework.test_util` and its neighbours that have changed or gone."""

import contextlib
import functools
import inspect
import unittest
from typing import Any, Callable, ContextManager, Optional

from tensorflow.python.eager import context
from tensorflow.python.framework import test_util

from tf1compat._backend import tf
from tf1compat._types import Message

Test = Callable[..., Any]


def _in_both_modes_without_reset(test: Test, config: Optional[Message], use_gpu: bool) -> Test:
    @functools.wraps(test)
    def twice(case: Any, *args: Any, **kwargs: Any) -> None:
        with contextlib.suppress(unittest.SkipTest), context.graph_mode():
            with case.test_session(use_gpu=use_gpu, config=config):
                test(case, *args, **kwargs)
        with tf.Graph().as_default(), context.eager_mode(), tf.device(None if use_gpu else "/cpu:0"):
            test(case, *args, **kwargs)

    return twice


def run_in_graph_and_eager_modes(
    func: Optional[Test] = None,
    config: Optional[Message] = None,
    use_gpu: bool = True,
    reset_test: bool = True,
    assert_no_eager_garbage: bool = False,
) -> Test:
    """Runs a test method in a session, then eagerly. With `reset_test`, tearDown and setUp run between the two."""

    def decorate(test: Test) -> Test:
        if reset_test or inspect.isclass(test):
            return test_util.run_in_graph_and_eager_modes(
                test, config=config, use_gpu=use_gpu, assert_no_eager_garbage=assert_no_eager_garbage
            )
        return _in_both_modes_without_reset(test, config, use_gpu)

    return decorate if func is None else decorate(func)


def deprecated_graph_mode_only(func: Optional[Test] = None) -> Test:
    """Runs a test method or class in graph mode. May be written with parentheses or without."""
    return test_util.deprecated_graph_mode_only if func is None else test_util.deprecated_graph_mode_only(func)


def assert_no_new_pyobjects_executing_eagerly(f: Test) -> Test:
    """Fails a test that leaks Python objects. Newer releases take the test for an option, and never run it."""
    decorator = test_util.assert_no_new_pyobjects_executing_eagerly
    takes_the_test = next(iter(inspect.signature(decorator).parameters)) in ("f", "func")
    return decorator(f) if takes_the_test else decorator()(f)


def fft_kernel_label_map() -> ContextManager[None]:
    """Leaves the choice of FFT kernels to TensorFlow, as 1.15's did."""
    return tf.get_default_graph()._kernel_label_map({})
