"""What the distributions and bijectors share."""

import functools
import inspect
from typing import Any, Callable, Dict

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError

FULLY_REPARAMETERIZED = tf.distributions.FULLY_REPARAMETERIZED
NOT_REPARAMETERIZED = tf.distributions.NOT_REPARAMETERIZED


def checked(validate: bool, value: Any, *checks: Callable[[Any], Any]) -> Any:
    """`value` as a tensor which, if `validate` is set, has passed the assertions that `checks` make of it."""
    value = tf.convert_to_tensor(value)
    if not validate:
        return value
    with tf.control_dependencies([check(value) for check in checks]):
        return tf.identity(value)


def positive(validate: bool, value: Any) -> Any:
    return checked(validate, value, tf.assert_positive)


def optional(value: Any) -> Any:
    return None if value is None else tf.convert_to_tensor(value)


def assert_whole(value: Any) -> Any:
    return util.assert_integer_form(value)


def assert_nonzero(value: Any) -> Any:
    return tf.assert_none_equal(value, tf.zeros([], value.dtype), message="must not be zero")


def assert_unit_interval(value: Any) -> Any:
    return tf.assert_non_negative(value * (1 - value), message="must lie between 0 and 1")


def open_uniform(shape: Any, dtype: Any, seed: Any) -> Any:
    """Uniform draws that are never 0, so that they have a logarithm."""
    return tf.random_uniform(shape, np.finfo(dtype.as_numpy_dtype).tiny, 1.0, dtype, seed)


def sum_last(values: Tensor, count: TensorLike) -> Tensor:
    return tf.reduce_sum(values, tf.range(-count, 0) if tf.is_tensor(count) else list(range(-count, 0)))


def broadcast_shape(*tensors: Any) -> Any:
    static = functools.reduce(tf.broadcast_static_shape, [tensor.shape for tensor in tensors])
    if static.is_fully_defined():
        return tf.constant(static.as_list(), tf.int32)
    return functools.reduce(tf.broadcast_dynamic_shape, map(tf.shape, tensors))


class Family(tf.distributions.Distribution):
    """A distribution whose `parameters`, from which `copy` builds another, are its constructor's arguments."""

    _given: Any

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        self = super().__new__(cls)
        self._given = args, kwargs
        return self

    @property
    def parameters(self) -> Dict[str, Any]:
        args, kwargs = self._given
        bound = inspect.signature(self.__init__).bind(*args, **kwargs)  # type: ignore[misc]
        bound.apply_defaults()
        return dict(bound.arguments)

    def _where_above(self, parameter: Tensor, limit: float, statistic: Tensor, what: str) -> Tensor:
        """A statistic that exists only where `parameter` exceeds `limit`."""
        if self.allow_nan_stats:
            return self._where_defined(parameter > limit, statistic, what)
        bound = tf.constant(limit, parameter.dtype)
        return checked(True, statistic, lambda _: tf.assert_less(bound, parameter, message=self._lacks(what)))

    def _lacks(self, what: str) -> str:
        return f"{self.name} has no {what} for these parameters. Set allow_nan_stats=True to get NaN."

    def _where_defined(self, is_defined: Any, statistic: Any, what: str) -> Any:
        if self.allow_nan_stats:
            return tf.where_v2(is_defined, statistic, tf.constant(np.nan, statistic.dtype))
        message = self._lacks(what)
        if is_defined is False:
            raise InvalidValueError(message)
        return checked(True, statistic, lambda _: tf.Assert(tf.reduce_all(is_defined), [message]))


class Scalar(Family):
    """A batch of distributions over single numbers. Each tensor becomes `_name`, and broadcasts to the batch."""

    def __init__(self, kind: Any, validate_args: bool, allow_nan_stats: bool, name: str, **tensors: Any) -> None:
        if validate_args:
            # So that a statistic which reads only one parameter still checks them all.
            with tf.control_dependencies(list(tensors.values())):
                tensors = {key: tf.identity(tensor) for key, tensor in tensors.items()}
        self._tensors = list(tensors.values())
        for key, tensor in tensors.items():
            setattr(self, f"_{key}", tensor)
        dtype = tf.assert_same_float_dtype(self._tensors).base_dtype
        super().__init__(dtype, kind, validate_args, allow_nan_stats, graph_parents=self._tensors, name=name)

    def _batch_shape(self) -> Any:
        return functools.reduce(tf.broadcast_static_shape, [tensor.shape for tensor in self._tensors])

    def _batch_shape_tensor(self) -> Any:
        return broadcast_shape(*self._tensors)

    def _event_shape(self) -> Any:
        return tf.TensorShape([])

    def _event_shape_tensor(self) -> Any:
        return tf.constant([], tf.int32)

    def _draw_shape(self, n: Any) -> Any:
        return tf.concat([[n], self.batch_shape_tensor()], 0)

    def _per_member(self, value: Any) -> Any:
        """`value` broadcast to the batch."""
        return functools.reduce(lambda result, tensor: result * tf.ones_like(tensor), self._tensors, value)


class SameShapes(Family):
    """A distribution with the batch and event shapes of its attribute `distribution`."""

    def _batch_shape(self) -> Any:
        return self.distribution.batch_shape

    def _batch_shape_tensor(self) -> Any:
        return self.distribution.batch_shape_tensor()

    def _event_shape(self) -> Any:
        return self.distribution.event_shape

    def _event_shape_tensor(self) -> Any:
        return self.distribution.event_shape_tensor()


def shapes_of(*names: str) -> Any:
    """The `_param_shapes` of a family whose parameters all have the shape of a sample."""
    return staticmethod(lambda sample_shape: dict.fromkeys(names, tf.convert_to_tensor(sample_shape, tf.int32)))
