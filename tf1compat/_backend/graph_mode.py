"""Switches the process to TensorFlow 1's behaviour."""

import contextlib
import functools

import tensorflow

from tf1compat import _patches, errors
from tf1compat._backend import IS_ORIGINAL, RELEASE, moved, tf


@functools.lru_cache(maxsize=None)
def enter_graph_mode() -> None:
    """Graphs, ref variables, Dimension objects and control flow v1. Once only: the user may switch them back."""
    if not IS_ORIGINAL:
        try:
            silence = moved.find("silence", "python.util.deprecation")
        except errors.UnsupportedNameError:
            silence = contextlib.nullcontext
        with silence():
            tf.disable_v2_behavior()


def allow_tf32(is_allowed: bool) -> None:
    """From 2.4 on, a recent GPU multiplies float32 with ten bits of mantissa unless it is told not to."""
    if RELEASE >= (2, 4):
        _patches.record("tf32")
        tensorflow.config.experimental.enable_tensor_float_32_execution(is_allowed)
