"""Tells a tensor's sample, batch and event axes apart."""

from typing import List, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.subclassing import exposes
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError


def _folded(value: Tensor) -> TensorLike:
    """An int where the graph knows it."""
    known = tf.get_static_value(value)
    return value if known is None else int(known)


def _count(value: TensorLike, name: str, validate: bool) -> Tensor:
    if value is None:
        raise InvalidValueError(f"{name} is needed.")
    count = tf.convert_to_tensor(value, name=name)
    if count.dtype.base_dtype != tf.int32:
        raise InvalidTypeError(f"{name} must be an int32, not {count.dtype.name}.")
    known = tf.get_static_value(count)
    if known is None:
        return base.checked(validate, count, lambda count: tf.assert_rank(count, 0), tf.assert_non_negative)
    if np.ndim(known) or known < 0:
        raise InvalidValueError(f"{name} must be one number from 0 up, not {known}.")
    return count


def _at_least_one_axis(sizes: Tensor) -> Tensor:
    length = sizes.shape.num_elements()
    if length is None:
        return tf.concat([sizes, tf.ones([1 - tf.sign(tf.size(sizes))], tf.int32)], 0)
    return sizes if length else tf.constant([1])


@exposes("batch_ndims event_ndims validate_args name")
class DistributionShape:
    """The last `event_ndims` axes are the event, the `batch_ndims` before them the batch, and the rest the sample."""

    batch_ndims: Tensor
    event_ndims: Tensor
    validate_args: bool

    def __init__(
        self,
        batch_ndims: TensorLike = None,
        event_ndims: TensorLike = None,
        validate_args: bool = False,
        name: str = "DistributionShape",
    ) -> None:
        self._validate_args, self._name = validate_args, name
        self._batch_ndims = _count(batch_ndims, "batch_ndims", validate_args)
        self._event_ndims = _count(event_ndims, "event_ndims", validate_args)

    def get_ndims(self, x: TensorLike, name: str = "get_ndims") -> Tensor:
        return tf.rank(tf.convert_to_tensor(x), name)

    def get_sample_ndims(self, x: TensorLike, name: str = "get_sample_ndims") -> Tensor:
        count = _folded(self.get_ndims(x)) - _folded(self.batch_ndims) - _folded(self.event_ndims)
        if tf.is_tensor(count):
            return base.checked(self.validate_args, count, tf.assert_non_negative)
        if count < 0:
            raise InvalidValueError(f"The tensor has {-count} axes too few to hold a batch of events.")
        return tf.constant(count, name=name)

    def _spans(self, x: TensorLike) -> List[Tuple[TensorLike, TensorLike]]:
        batch_start = _folded(self.get_sample_ndims(x))
        event_start = batch_start + _folded(self.batch_ndims)
        return [(0, batch_start), (batch_start, event_start), (event_start, event_start + _folded(self.event_ndims))]

    def get_dims(self, x: TensorLike, name: str = "get_dims") -> Tuple[Tensor, ...]:
        """The numbers of the three groups of axes."""
        with tf.name_scope(name):
            return tuple(tf.range(start, end) for start, end in self._spans(x))

    def get_shape(self, x: TensorLike, name: str = "get_shape") -> Tuple[Tensor, ...]:
        """The sizes of the three groups of axes."""

        def sizes(start: TensorLike, end: TensorLike) -> Tensor:
            if not tf.is_tensor(end) and x.shape[start:end].is_fully_defined():
                return tf.constant(x.shape[start:end].as_list(), tf.int32)
            return tf.slice(tf.shape(x), [start], [end - start])  # which refuses a negative start

        with tf.name_scope(name):
            x = tf.convert_to_tensor(x)
            return tuple(sizes(*span) for span in self._spans(x))

    def make_batch_of_event_sample_matrices(
        self, x: TensorLike, expand_batch_dim: bool = True, name: str = "make_batch_of_event_sample_matrices"
    ) -> Tuple[Tensor, Tensor]:
        """`x` with its samples along one last axis, and their former shape. A scalar event gets an axis."""
        with tf.name_scope(name):
            sample, batch, event = self.get_shape(x)
            inner = [_at_least_one_axis(batch) if expand_batch_dim else batch, _at_least_one_axis(event)]
            return util.rotate_transpose(tf.reshape(x, tf.concat([[-1], *inner], 0)), -1), sample

    def undo_make_batch_of_event_sample_matrices(
        self,
        x: TensorLike,
        sample_shape: TensorLike,
        expand_batch_dim: bool = True,
        name: str = "undo_make_batch_of_event_sample_matrices",
    ) -> Tensor:
        with tf.name_scope(name):
            x = tf.convert_to_tensor(x)
            sizes = tf.shape(x)[:-1]
            batch = sizes[: _folded(self.batch_ndims)]
            event = sizes[_folded(tf.size(sizes)) - _folded(self.event_ndims) :]
            return tf.reshape(util.rotate_transpose(x, 1), tf.concat([sample_shape, batch, event], 0))
