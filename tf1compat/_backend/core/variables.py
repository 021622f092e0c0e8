"""What resource variables have lost since 1.15."""

import tensorflow

from tf1compat import _patches
from tf1compat._backend import tf


def restore_initialized_value() -> None:
    """Later releases moved it to a class from which resource variables do not derive, and left one that raises."""
    working = vars(tf.Variable).get("initialized_value")
    if working:
        _patches.replace("variables", tensorflow.Variable, "initialized_value", working)
