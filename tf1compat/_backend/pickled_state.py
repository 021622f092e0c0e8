"""Defaults for the attributes that TensorFlow's classes gained after 1.15, and that its pickles therefore lack."""

from tf1compat import _patches
from tf1compat._backend import tf


def supply_defaults() -> None:
    _patches.replace("pickles", tf.train.Optimizer, "_use_own_namescope_for_non_slot_vars", False)
    _patches.replace("pickles", tf.train.FtrlOptimizer, "_beta", 0.0)
