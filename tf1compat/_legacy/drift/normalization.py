"""Moments and batch normalization."""

from typing import Any, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.drift._common import either, in_force

_SMALLEST_EPSILON = 1.001e-5


def moments(
    x: Any, axes: Any, shift: Any = None, name: Optional[str] = None, keep_dims: Any = None, keepdims: Any = None
) -> Tuple[Any, Any]:
    """Mean and variance. The variance treats the mean as a constant, which shows in second derivatives.

    `shift` has no effect, as in 1.15.
    """
    if not in_force("nn.moments", "stops the gradient through the mean"):
        return tf.nn.moments(x, axes, shift, name, keep_dims, keepdims)
    keep_axes = either("keepdims", keepdims, "keep_dims", keep_dims)
    with tf.name_scope(name, "moments", [x, axes]):
        is_half = x.dtype == tf.float16
        samples = tf.cast(x, tf.float32) if is_half else x
        centre = tf.reduce_mean(samples, axes, True, "mean")
        spread = tf.reduce_mean(tf.squared_difference(samples, tf.stop_gradient(centre)), axes, True, "variance")
        results = [moment if keep_axes else tf.squeeze(moment, axes) for moment in (centre, spread)]
        centre, spread = (tf.cast(moment, tf.float16) if is_half else moment for moment in results)
    return centre, spread


def moments_v2(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: Optional[str] = None
) -> Tuple[Any, Any]:
    return moments(x, axes, shift, name, keepdims)


def fused_batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    mean: Any = None,
    variance: Any = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: Optional[str] = None,
) -> Tuple[Any, Any, Any]:
    """Batch normalization in one kernel, whose epsilon is never below cuDNN's limit."""
    if epsilon < _SMALLEST_EPSILON and in_force("nn.fused_batch_norm", "raises epsilon to 1.001e-5"):
        epsilon = _SMALLEST_EPSILON
    is_training = True if is_training is None else is_training
    return tf.nn.fused_batch_norm(x, scale, offset, mean, variance, epsilon, data_format, is_training, name)
