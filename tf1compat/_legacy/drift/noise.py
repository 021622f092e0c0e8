"""Dropout and other noise."""

import numbers
from typing import Any, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.drift._common import either, in_force


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: Optional[int] = None,
    name: Optional[str] = None,
    rate: Any = None,
) -> Any:
    """Zeroes each element with probability `rate`, or `1 - keep_prob`, and scales up the others."""
    try:
        complement = None if keep_prob is None else 1.0 - keep_prob
    except TypeError:
        raise errors.InvalidValueError(f"keep_prob must be a number or a tensor, not {keep_prob!r}.") from None
    rate = either("rate", rate, "keep_prob", complement)
    if rate is None:
        raise errors.InvalidValueError("dropout was given no probability.\nPass `keep_prob` or `rate`.")
    return dropout_v2(x, rate, noise_shape, seed, name)


def dropout_v2(
    x: Any, rate: Any, noise_shape: Any = None, seed: Optional[int] = None, name: Optional[str] = None
) -> Any:
    """Dropout by rate. A rate known to be 0 draws nothing, and the result is the op that old code fetches, `mul_1`."""
    if not in_force("nn.dropout", "multiplies by its mask, and draws no seed when it drops nothing"):
        return tf.nn.dropout(x, None, noise_shape, seed, name, rate)
    with tf.name_scope(name, "dropout", [x]):
        x = tf.convert_to_tensor(x, name="x")
        if not x.dtype.is_floating:
            raise errors.InvalidValueError(f"dropout scales x, so x must be floating point, not {x.dtype.name}.")
        if isinstance(rate, numbers.Real):
            if not 0 <= float(rate) < 1:
                raise errors.InvalidValueError(f"dropout's rate, or 1 - keep_prob, must lie in [0, 1), not {rate}.")
            if rate == 0:
                return x
        rate = tf.convert_to_tensor(rate, x.dtype, name="rate")
        rate.shape.assert_has_rank(0)
        if tf.get_static_value(rate) == 0:
            return x
        draws = tf.random_uniform(_mask_shape(x, noise_shape), dtype=x.dtype, seed=seed)
        dropped = x * (1 / (1 - rate)) * tf.cast(draws >= rate, x.dtype)
        dropped.set_shape(x.shape)
        return dropped


def _mask_shape(x: Any, noise_shape: Any) -> Any:
    """`noise_shape`, with each None replaced by the size that `x` is known to have there."""
    if noise_shape is None:
        return tf.shape(x)
    if isinstance(noise_shape, tf.TensorShape):
        noise_shape = noise_shape.as_list()
    if not isinstance(noise_shape, (list, tuple)) or x.shape.ndims != len(noise_shape):
        return noise_shape
    asked = [tf.dimension_value(tf.Dimension(size) if isinstance(size, float) else size) for size in noise_shape]
    return [known if size is None else size for size, known in zip(asked, x.shape.as_list())]


def random_uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = tf.float32,
    seed: Optional[int] = None,
    name: Optional[str] = None,
) -> Any:
    """Uniform draws. Later releases skip the scaling for [0, 1), and with it the op that was called `name`."""
    draws = tf.random_uniform(shape, minval, maxval, dtype, seed, name)
    if name is None or tf.executing_eagerly() or draws.op.type != "RandomUniform":
        return draws
    return tf.identity(draws, draws.op.name.rpartition("/")[0] + "/")
