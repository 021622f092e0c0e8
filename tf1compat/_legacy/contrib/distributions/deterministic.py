"""Distributions with all their mass at one point."""

from typing import Any

from tf1compat._backend import tf
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.subclassing import exposes, never_calls


@exposes("loc atol rtol")
@never_calls("_get_tol")
class _Point(base.Family):
    _event_ndims: int

    def __init__(self, loc: Any, atol: Any, rtol: Any, validate_args: bool, allow_nan_stats: bool, name: str) -> None:
        self._loc = base.checked(validate_args, loc, lambda loc: tf.assert_rank_at_least(loc, self._event_ndims))
        tolerances = [tf.convert_to_tensor(0 if given is None else given, self.loc.dtype) for given in (atol, rtol)]
        self._atol, self._rtol = (base.checked(validate_args, value, tf.assert_non_negative) for value in tolerances)
        self._slack = self.atol if rtol is None else self.atol + self.rtol * tf.abs(self.loc)
        super().__init__(self.loc.dtype, base.NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name=name)

    def _is_near(self, x: Any) -> Any:
        return tf.abs(x - self.loc) <= self._slack

    def _batch_shape(self) -> Any:
        return self.loc.shape[:-1] if self._event_ndims else self.loc.shape

    def _batch_shape_tensor(self) -> Any:
        return tf.shape(self.loc)[: -self._event_ndims or None]

    def _event_shape(self) -> Any:
        return self.loc.shape.with_rank_at_least(1)[-1:] if self._event_ndims else tf.TensorShape([])

    def _event_shape_tensor(self) -> Any:
        return tf.shape(self.loc)[tf.rank(self.loc) - self._event_ndims :]

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        return tf.broadcast_to(self.loc, tf.concat([[n], tf.shape(self.loc)], 0))

    def _entropy(self) -> Any:
        return tf.zeros(self.batch_shape_tensor(), self.dtype)

    def _mean(self) -> Any:
        return tf.identity(self.loc)

    _mode = _mean

    def _variance(self) -> Any:
        return tf.zeros_like(self.loc)


class Deterministic(_Point):
    _event_ndims = 0

    def __init__(
        self,
        loc: Any,
        atol: Any = None,
        rtol: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Deterministic",
    ) -> None:
        super().__init__(loc, atol, rtol, validate_args, allow_nan_stats, name)

    def _prob(self, x: Any) -> Any:
        return tf.cast(self._is_near(x), self.dtype)

    def _cdf(self, x: Any) -> Any:
        return tf.cast(self.loc - self._slack <= x, self.dtype)


class VectorDeterministic(_Point):
    _event_ndims = 1

    def __init__(
        self,
        loc: Any,
        atol: Any = None,
        rtol: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorDeterministic",
    ) -> None:
        super().__init__(loc, atol, rtol, validate_args, allow_nan_stats, name)

    def _prob(self, x: Any) -> Any:
        x = base.checked(
            self.validate_args,
            x,
            lambda x: tf.assert_rank_at_least(x, 1),
            lambda x: tf.assert_equal(
                tf.shape(x)[-1:], self.event_shape_tensor(), message="x has another length than loc"
            ),
        )
        return tf.cast(tf.reduce_all(self._is_near(x), -1), self.dtype)
