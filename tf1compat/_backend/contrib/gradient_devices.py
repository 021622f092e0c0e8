"""Decides where the gradient of a kind of op is computed."""

import functools
from typing import Any, Callable

from tensorflow.python.framework import ops

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._types import Op, Tensor


@functools.lru_cache(maxsize=None)
def keep_on_cpu(op_type: str, applies: Callable[[Op], bool]) -> None:
    """For the ops that it `applies` to, whatever device or colocation the script asks for."""
    entry = ops._gradient_registry._registry[op_type]
    gradient = entry["type"]

    def placed(op: Op, *upstream: Tensor) -> Any:
        if not applies(op):
            return gradient(op, *upstream)
        with tf.colocate_with(None, ignore_existing=True), tf.device("/device:CPU:0"):
            return gradient(op, *upstream)

    _patches.record("gradients")
    entry["type"] = placed
