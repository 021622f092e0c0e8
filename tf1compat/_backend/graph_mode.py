"""Switches the process to TensorFlow 1's behaviour."""

import functools

from tensorflow.python.util import deprecation

from tf1compat._backend import IS_ORIGINAL, tf


@functools.lru_cache(maxsize=None)
def enter_graph_mode() -> None:
    """Graphs, ref variables, Dimension objects and control flow v1. Once only: the user may switch them back."""
    if not IS_ORIGINAL:
        with deprecation.silence():
            tf.disable_v2_behavior()
