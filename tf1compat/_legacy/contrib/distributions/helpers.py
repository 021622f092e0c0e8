"""Helpers on which code built distributions of its own."""

from typing import List, Optional, Union

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import Distribution, DType
from tf1compat._legacy.contrib.distributions import base
from tf1compat._types import Op, Tensor, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError


def static_value(x: TensorLike) -> Optional[np.ndarray]:
    return tf.get_static_value(tf.convert_to_tensor(x))


def get_broadcast_shape(*tensors: Tensor) -> Union[List[int], Tensor]:
    shape = base.broadcast_shape(*tensors)
    known = tf.get_static_value(shape)
    return shape if known is None else known.tolist()


def mixture_stddev(mixture_weight_vector: Tensor, mean_vector: Tensor, stddev_vector: Tensor) -> Tensor:
    """The standard deviation of each row's mixture. All three are [batch, components]."""
    shape = mixture_weight_vector.shape.with_rank(2)
    for statistic in mean_vector, stddev_vector:
        statistic.shape.assert_is_compatible_with(shape)
    mean = tf.reduce_sum(mixture_weight_vector * mean_vector, 1)
    mean_square = tf.reduce_sum(mixture_weight_vector * (tf.square(mean_vector) + tf.square(stddev_vector)), 1)
    return tf.sqrt(mean_square - tf.square(mean))


def maybe_check_scalar_distribution(
    distribution: Distribution, expected_base_dtype: DType, validate_args: bool
) -> List[Op]:
    """Raises unless `distribution` draws single numbers of this type. Returns assertions for what is not known yet."""
    if distribution.dtype != expected_base_dtype:
        raise InvalidTypeError(f"The distribution draws {distribution.dtype.name}, not {expected_base_dtype.name}.")
    if validate_args and distribution.reparameterization_type != base.FULLY_REPARAMETERIZED:
        raise InvalidValueError("No gradient passes through the distribution's draws. Use a reparameterized one.")
    problem = "The distribution needs a scalar batch and a scalar event."
    pending = []
    for holds in distribution.is_scalar_batch(), distribution.is_scalar_event():
        known = static_value(holds)
        if known is None:
            pending += [tf.Assert(holds, [problem])] if validate_args else []
        elif not known:
            raise InvalidValueError(problem)
    return pending


def pad_mixture_dimensions(
    x: Tensor, mixture_distribution: Distribution, categorical_distribution: Distribution, event_ndims: TensorLike
) -> Tensor:
    """Gives `x`, whose last axis is the component, axes of size 1 for the rest of the batch and for the event."""
    with tf.name_scope("pad_mix_dims"):
        missing = tf.size(mixture_distribution.batch_shape_tensor()) - tf.size(
            categorical_distribution.batch_shape_tensor()
        )
        sizes = tf.shape(x)
        padded = [sizes[:-1], tf.ones([missing], tf.int32), sizes[-1:], tf.ones([event_ndims], tf.int32)]
        return tf.reshape(x, tf.concat(padded, 0))


def move_dimension(x: TensorLike, source_idx: TensorLike, dest_idx: TensorLike) -> Tensor:
    """`np.moveaxis` for one axis."""
    x = tf.convert_to_tensor(x)
    source, destination = static_value(source_idx), static_value(dest_idx)
    if x.shape.ndims is not None and source is not None and destination is not None:
        order = list(range(x.shape.ndims))
        order.insert(int(destination) % x.shape.ndims, order.pop(int(source)))
        return tf.transpose(x, order)
    axes = tf.range(tf.rank(x))
    source, destination = (tf.cast(axis, tf.int32) % tf.rank(x) for axis in (source_idx, dest_idx))
    others = tf.boolean_mask(axes, tf.not_equal(axes, source))
    return tf.transpose(x, tf.concat([others[:destination], [source], others[destination:]], 0))
