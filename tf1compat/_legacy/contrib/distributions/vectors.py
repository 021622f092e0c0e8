"""Bijectors that mix or move the numbers of an event."""

from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import Bijector, constant_value_as_shape
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError


class Rearrangement(Bijector):
    """A bijector that only moves numbers about, and so keeps volumes."""

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.zeros([], x.dtype.base_dtype)

    _inverse_log_det_jacobian = _forward_log_det_jacobian


@exposes("permutation")
class Permute(Rearrangement):
    def __init__(self, permutation: Any, validate_args: bool = False, name: Optional[str] = None) -> None:
        super().__init__(None, True, validate_args, forward_min_event_ndims=1, name=name or "permute")
        order = tf.convert_to_tensor(permutation)
        known = tf.get_static_value(order)
        if not order.dtype.is_integer:
            raise InvalidTypeError(f"A permutation must hold integers, not {order.dtype.name}.")
        if known is not None and sorted(known) != list(range(len(known))):
            raise InvalidValueError("A permutation must hold each of the integers 0, 1, ..., n - 1 once.")
        # invert_permutation fails on anything else.
        self._permutation = base.checked(validate_args, order, tf.invert_permutation)

    def _forward(self, x: Any) -> Any:
        return tf.gather(x, self.permutation, axis=-1)

    def _inverse(self, y: Any) -> Any:
        return tf.gather(y, tf.invert_permutation(self.permutation), axis=-1)


def replace_tail(sizes: Any, old: Any, new: Any) -> Any:
    kept = tf.size(sizes) - tf.size(old)
    rest = tf.reduce_prod(sizes[kept:]) // tf.abs(tf.reduce_prod(new))
    return tf.concat([sizes[:kept], tf.where_v2(new < 0, rest, new)], 0)


def _replace_known_tail(shape: Any, old: Any, new: Any) -> Any:
    shape, old, new = tf.TensorShape(shape), constant_value_as_shape(old), constant_value_as_shape(new)
    if None in (shape.ndims, old.ndims, new.ndims):
        return tf.TensorShape(None)
    kept = shape.with_rank_at_least(old.ndims).ndims - old.ndims
    count, sizes = shape[kept:].merge_with(old).num_elements(), new.as_list()
    if count is not None and sizes.count(None) == 1:
        sizes[sizes.index(None)] = count // tf.TensorShape([size for size in sizes if size]).num_elements()
    return shape[:kept].concatenate(sizes)


def checked_shape(validate: bool, shape: TensorLike) -> Tensor:
    """A vector of sizes, of which one may be -1."""
    sizes = tf.convert_to_tensor(shape, tf.int32)
    sizes.shape.assert_has_rank(1)
    sizes = base.checked(
        validate,
        sizes,
        lambda sizes: tf.assert_rank(sizes, 1),
        lambda sizes: tf.assert_greater_equal(sizes, -1, message="a size is below -1"),
        lambda sizes: tf.assert_less(tf.count_nonzero(sizes < 0, dtype=tf.int32), 2, message="only one size may be -1"),
    )
    sizes.set_shape([None])
    return sizes


@never_calls("_maybe_check_valid_shape _reshape_helper")
class Reshape(Rearrangement):
    def __init__(
        self, event_shape_out: Any, event_shape_in: Any = (-1,), validate_args: bool = False, name: Optional[str] = None
    ) -> None:
        super().__init__(None, True, validate_args, None, 0, name=name or "reshape")
        self._in, self._out = (checked_shape(validate_args, shape) for shape in (event_shape_in, event_shape_out))
        ranks = self._in.shape.num_elements(), self._out.shape.num_elements()
        self.reshaped_ranks = None if None in ranks else ranks

    def _reshape(self, x: Any, old: Any, new: Any) -> Any:
        known = _replace_known_tail(x.shape, old, new)
        sizes = base.checked(
            self.validate_args,
            tf.shape(x),
            lambda sizes: tf.assert_equal(sizes, replace_tail(sizes, old, old), message="unexpected event shape"),
        )
        return tf.ensure_shape(tf.reshape(x, replace_tail(sizes, old, new)), known)

    def _forward(self, x: Any) -> Any:
        return self._reshape(x, self._in, self._out)

    def _inverse(self, y: Any) -> Any:
        return self._reshape(y, self._out, self._in)

    def _forward_event_shape(self, input_shape: Any) -> Any:
        return _replace_known_tail(input_shape, self._in, self._out)

    def _inverse_event_shape(self, output_shape: Any) -> Any:
        return _replace_known_tail(output_shape, self._out, self._in)

    def _forward_event_shape_tensor(self, input_shape: Any) -> Any:
        return replace_tail(input_shape, self._in, self._out)

    def _inverse_event_shape_tensor(self, output_shape: Any) -> Any:
        return replace_tail(output_shape, self._out, self._in)


@never_calls("_maybe_assert_valid_x")
class Ordered(Bijector):
    """From an increasing vector to its first number and the logarithms of its steps."""

    def __init__(self, validate_args: bool = False, name: str = "ordered") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=1, name=name)

    def _log_steps(self, x: Any) -> Any:
        return tf.log(base.positive(self.validate_args, x[..., 1:] - x[..., :-1]))

    def _forward(self, x: Any) -> Any:
        return tf.concat([x[..., :1], self._log_steps(x)], -1)

    def _inverse(self, y: Any) -> Any:
        return tf.cumsum(tf.concat([y[..., :1], tf.exp(y[..., 1:])], -1), -1)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return -tf.reduce_sum(self._log_steps(x), -1)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return tf.reduce_sum(y[..., 1:], -1)


def _longer(shape: Any, by: int) -> Any:
    shape = tf.TensorShape(shape)
    size = shape[-1:].num_elements()
    return shape if size is None else shape[:-1].concatenate([size + by])


class SoftmaxCentered(Bijector):
    """The softmax of a vector with a zero appended."""

    def __init__(self, validate_args: bool = False, name: str = "softmax_centered") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=1, name=name)

    def _logits(self, x: Any) -> Any:
        return tf.concat([x, tf.zeros_like(x[..., :1])], -1)

    def _forward(self, x: Any) -> Any:
        return tf.nn.softmax(self._logits(x))

    def _inverse(self, y: Any) -> Any:
        return tf.log(y[..., :-1]) - tf.log(y[..., -1:])

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.reduce_sum(tf.nn.log_softmax(self._logits(x)), -1)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -tf.reduce_sum(tf.log(y), -1)

    def _forward_event_shape(self, input_shape: Any) -> Any:
        return _longer(input_shape, 1)

    def _inverse_event_shape(self, output_shape: Any) -> Any:
        return _longer(output_shape, -1)

    def _forward_event_shape_tensor(self, input_shape: Any) -> Any:
        return tf.concat([input_shape[:-1], input_shape[-1:] + 1], 0)

    def _inverse_event_shape_tensor(self, output_shape: Any) -> Any:
        return tf.concat([output_shape[:-1], output_shape[-1:] - 1], 0)
