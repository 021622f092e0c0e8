"""Distributions made by regrouping, rounding or iterating another."""

from typing import Any, Callable, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat.errors import InvalidValueError, UnsupportedError


@exposes("distribution reinterpreted_batch_ndims")
@never_calls("_make_runtime_assertions _reduce_sum _get_default_reinterpreted_batch_ndims")
class Independent(base.Family):
    """Treats the last batch axes of `distribution` as part of its event. By default, all but the first."""

    def __init__(
        self,
        distribution: Any,
        reinterpreted_batch_ndims: Any = None,
        validate_args: bool = False,
        name: Optional[str] = None,
    ) -> None:
        rank = distribution.batch_shape.ndims
        count = reinterpreted_batch_ndims
        if count is None:
            count = tf.maximum(tf.size(distribution.batch_shape_tensor()) - 1, 0) if rank is None else max(rank - 1, 0)
        known = tf.get_static_value(tf.convert_to_tensor(count))
        if known is None or rank is None:
            limit = tf.size(distribution.batch_shape_tensor())
            count = base.checked(validate_args, tf.cast(count, tf.int32), lambda n: tf.assert_less_equal(n, limit))
        elif known > rank:
            raise InvalidValueError(f"reinterpreted_batch_ndims is {known}, but the batch has only {rank} axes.")
        self._kept = None if known is None or rank is None else rank - int(known)
        self._distribution, self._reinterpreted_batch_ndims = distribution, count if known is None else int(known)
        kind, name = distribution.reparameterization_type, name or f"Independent{distribution.name}"
        super().__init__(distribution.dtype, kind, validate_args, distribution.allow_nan_stats, name=name)

    def _split_batch(self) -> Any:
        sizes = self.distribution.batch_shape_tensor()
        kept = tf.size(sizes) - self.reinterpreted_batch_ndims
        return sizes[:kept], sizes[kept:]

    def _batch_shape(self) -> Any:
        return tf.TensorShape(None) if self._kept is None else self.distribution.batch_shape[: self._kept]

    def _batch_shape_tensor(self) -> Any:
        return self._split_batch()[0]

    def _event_shape(self) -> Any:
        if self._kept is None:
            return tf.TensorShape(None)
        return self.distribution.batch_shape[self._kept :].concatenate(self.distribution.event_shape)

    def _event_shape_tensor(self) -> Any:
        return tf.concat([self._split_batch()[1], self.distribution.event_shape_tensor()], 0)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        return self.distribution.sample(n, seed=seed)

    def _log_prob(self, x: Any) -> Any:
        return base.sum_last(self.distribution.log_prob(x), self.reinterpreted_batch_ndims)

    def _entropy(self) -> Any:
        return base.sum_last(self.distribution.entropy(), self.reinterpreted_batch_ndims)

    def _mean(self) -> Any:
        return self.distribution.mean()

    def _mode(self) -> Any:
        return self.distribution.mode()

    def _stddev(self) -> Any:
        return self.distribution.stddev()

    def _variance(self) -> Any:
        return self.distribution.variance()


@tf.distributions.RegisterKL(Independent, Independent)
def _divergence(a: Any, b: Any, name: Any = None) -> Any:
    if not a.event_shape.is_compatible_with(b.event_shape):
        raise InvalidValueError(f"Events of shapes {a.event_shape} and {b.event_shape} have no KL divergence.")
    if not a.distribution.event_shape.is_compatible_with(b.distribution.event_shape):
        raise UnsupportedError("The KL divergence of two Independents needs the same event shape inside both.")
    inner = tf.distributions.kl_divergence(a.distribution, b.distribution, name=name)
    return base.sum_last(inner, a.reinterpreted_batch_ndims)


@exposes("distribution low high")
@never_calls(
    "_log_prob_with_logcdf _log_prob_with_logsf_and_logcdf _prob_with_cdf _prob_with_sf_and_cdf _check_integer"
)
class QuantizedDistribution(base.SameShapes):
    """Rounds draws up to whole numbers, and clips them to `low` and `high`."""

    def __init__(
        self,
        distribution: Any,
        low: Any = None,
        high: Any = None,
        validate_args: bool = False,
        name: str = "QuantizedDistribution",
    ) -> None:
        self._distribution = distribution
        self._low, self._high = (
            None if limit is None else base.checked(validate_args, limit, base.assert_whole) for limit in (low, high)
        )
        if low is not None and high is not None:
            self._low = base.checked(validate_args, self.low, lambda low: tf.assert_less(low, self.high))
        kind = base.NOT_REPARAMETERIZED
        super().__init__(distribution.dtype, kind, validate_args, distribution.allow_nan_stats, name=name)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        draws = tf.ceil(self.distribution.sample(n, seed=seed))
        draws = draws if self.low is None else tf.maximum(draws, self.low)
        return draws if self.high is None else tf.minimum(draws, self.high)

    def _limited(self, function: Callable[[Any], Any], whole: Any, below: float, above: float) -> Any:
        values = function(whole)
        if self.low is not None:
            values = tf.where_v2(whole < self.low, tf.constant(below, values.dtype), values)
        if self.high is not None:
            values = tf.where_v2(whole >= self.high, tf.constant(above, values.dtype), values)
        return values

    def _cdf(self, y: Any) -> Any:
        return self._limited(self.distribution.cdf, tf.floor(y), 0, 1)

    def _log_cdf(self, y: Any) -> Any:
        return self._limited(self.distribution.log_cdf, tf.floor(y), -np.inf, 0)

    def _survival_function(self, y: Any) -> Any:
        return self._limited(self.distribution.survival_function, tf.ceil(y), 1, 0)

    def _log_survival_function(self, y: Any) -> Any:
        return self._limited(self.distribution.log_survival_function, tf.ceil(y), 0, -np.inf)

    def _tail_masses(self, y: Any, left: Callable[[Any], Any], right: Callable[[Any], Any]) -> Any:
        """The mass of the smaller tail, which is the more precise, with y and without it."""
        y = base.checked(self.validate_args, y, base.assert_whole)
        up_to, beyond = left(y), right(y)
        return tf.where_v2(beyond < up_to, right(y - 1), up_to), tf.where_v2(beyond < up_to, beyond, left(y - 1))

    def _prob(self, y: Any) -> Any:
        return tf.subtract(*self._tail_masses(y, self._cdf, self._survival_function))

    def _log_prob(self, y: Any) -> Any:
        larger, smaller = self._tail_masses(y, self._log_cdf, self._log_survival_function)
        return larger + tf.log1p(-tf.exp(smaller - larger))


@exposes("distribution distribution0 num_steps distribution_fn sample0")
class Autoregressive(base.SameShapes):
    """Feeds a sample back into `distribution_fn` until each of its parts has seen those before it."""

    def __init__(
        self,
        distribution_fn: Any,
        sample0: Any = None,
        num_steps: Optional[int] = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Autoregressive",
    ) -> None:
        self._distribution_fn, self._sample0 = distribution_fn, sample0
        first = self._distribution = self._distribution0 = distribution_fn(*([] if sample0 is None else [sample0]))
        self._num_steps = first.event_shape.num_elements() if num_steps is None else num_steps
        if self.num_steps is None or self.num_steps < 1:
            raise InvalidValueError("Autoregressive needs a positive num_steps, or a known event shape.")
        super().__init__(first.dtype, first.reparameterization_type, validate_args, allow_nan_stats, name=name)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        # Every pass must draw the same noise.
        if seed is None:
            seed = util.gen_new_seed(np.random.randint(2**32 - 1), "autoregressive")
        draws = self.distribution0.sample(n, seed=seed)
        for _ in range(self.num_steps):
            draws = self.distribution_fn(draws).sample(seed=seed)
        return draws

    def _log_prob(self, value: Any) -> Any:
        return self.distribution_fn(value).log_prob(value)
