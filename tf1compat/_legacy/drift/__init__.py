"""Core functions as TensorFlow 1.15 had them, where later releases depart from it."""

from tf1compat._legacy.drift.arithmetic import add, clip_by_norm
from tf1compat._legacy.drift.noise import dropout, dropout_v2
from tf1compat._legacy.drift.normalization import fused_batch_norm, moments, moments_v2

__all__ = ["add", "clip_by_norm", "dropout", "dropout_v2", "fused_batch_norm", "moments", "moments_v2"]
