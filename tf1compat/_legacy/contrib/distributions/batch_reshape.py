"""A distribution with its batch in another shape."""

from typing import Callable, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import constant_value_as_shape
from tf1compat._backend.contrib.kinds import Distribution, Shape
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.distributions.helpers import static_value
from tf1compat._legacy.contrib.distributions.vectors import checked_shape, replace_tail
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._types import Op, Tensor, TensorLike
from tf1compat.errors import InvalidValueError, UnsupportedError


def _at_points(method: str) -> Callable[..., Tensor]:
    return lambda self, x: self._evaluate(getattr(self.distribution, method), x)


def _statistic(method: str, event_copies: int = 1) -> Callable[..., Tensor]:
    return lambda self: self._arranged(getattr(self.distribution, method)(), [], event_copies)


@never_calls("_sample_shape _call_reshape_input_output _call_and_reshape_output _validate_sample_arg")
@exposes("distribution")
class BatchReshape(base.Family):
    """One size of `batch_shape` may be -1. A point must hold the whole batch: nothing is broadcast."""

    def __init__(
        self,
        distribution: Distribution,
        batch_shape: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: Optional[str] = None,
    ) -> None:
        self._distribution = distribution
        given = static_value(batch_shape)
        if given is not None and (given < -1).any():
            raise InvalidValueError(f"batch_shape is {given.tolist()}, but the only negative size allowed is -1.")
        wanted, own = checked_shape(validate_args, batch_shape), distribution.batch_shape_tensor()
        self._known_batch = constant_value_as_shape(wanted)
        counts = {self._known_batch.num_elements(), distribution.batch_shape.num_elements()} - {None}
        if len(counts) > 1 or 0 in counts:
            raise InvalidValueError(f"A batch of {distribution.batch_shape} cannot take the shape {self._known_batch}.")
        self._sizes = base.checked(
            validate_args,
            replace_tail(own, own, wanted),
            lambda sizes: tf.assert_equal(*map(tf.reduce_prod, (sizes, own)), message="batch_shape has another size"),
        )
        kind, name = distribution.reparameterization_type, name or f"BatchReshape{distribution.name}"
        super().__init__(distribution.dtype, kind, validate_args, allow_nan_stats, name=name)

    def _batch_shape(self) -> Shape:
        return self._known_batch

    def _batch_shape_tensor(self) -> Tensor:
        return self._sizes

    def _event_shape(self) -> Shape:
        return self.distribution.event_shape

    def _event_shape_tensor(self) -> Tensor:
        return self.distribution.event_shape_tensor()

    def _arranged(self, values: Tensor, leading: TensorLike, event_copies: int) -> Tensor:
        """`values` as `leading`, the new batch, and so many times the event."""
        leading = tf.convert_to_tensor(leading, tf.int32)
        result = tf.reshape(values, tf.concat([leading, self._sizes] + [self.event_shape_tensor()] * event_copies, 0))
        known = constant_value_as_shape(leading).concatenate(self.batch_shape)
        for _ in range(event_copies):
            known = known.concatenate(self.event_shape)
        result.set_shape(known)
        return result

    def _evaluate(self, method: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
        known, event = self.batch_shape.concatenate(self.event_shape), self.event_shape_tensor()
        problem = "BatchReshape does not broadcast. Give points that end in its batch and event shapes."
        whole = tf.concat([self._sizes, event], 0)
        if None in (x.shape.ndims, known.ndims):
            cut = tf.maximum(tf.rank(x) - tf.size(whole), 0)
        else:
            cut = x.shape.ndims - known.ndims
            if cut < 0 or (known.is_fully_defined() and not x.shape[cut:].is_compatible_with(known)):
                raise UnsupportedError(problem)
        sizes = tf.shape(x)

        def fits(x: Tensor) -> Op:
            with tf.control_dependencies([tf.assert_greater_equal(tf.rank(x), tf.size(whole), message=problem)]):
                return tf.assert_equal(tf.identity(sizes[cut:]), whole, message=problem)

        own = tf.concat([sizes[:cut], self.distribution.batch_shape_tensor(), event], 0)
        return self._arranged(method(tf.reshape(base.checked(self.validate_args, x, fits), own)), sizes[:cut], 0)

    def _sample_n(self, n: TensorLike, seed: Optional[int] = None) -> Tensor:
        return self._arranged(self.distribution.sample(n, seed=seed), [n], 1)

    _prob, _log_prob, _cdf, _log_cdf = map(_at_points, ("prob", "log_prob", "cdf", "log_cdf"))
    _survival_function, _log_survival_function = map(_at_points, ("survival_function", "log_survival_function"))
    _mean, _mode, _stddev, _variance = map(_statistic, ("mean", "mode", "stddev", "variance"))
    _entropy, _covariance = _statistic("entropy", 0), _statistic("covariance", 2)
