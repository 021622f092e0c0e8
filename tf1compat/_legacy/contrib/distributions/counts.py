"""Distributions over counts."""

from typing import Any, Dict

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.distributions.base import NOT_REPARAMETERIZED, checked, positive
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._types import Tensor
from tf1compat.errors import InvalidValueError


def _count(validate: bool, value: Any) -> Any:
    return util.embed_check_nonnegative_integer_form(value) if validate else tf.convert_to_tensor(value)


def _odds(logits: Any, probs: Any, validate: bool) -> Dict[str, Any]:
    return dict(zip(("logits", "probs"), util.get_logits_and_probs(logits, probs, validate_args=validate)))


@never_calls("_maybe_assert_valid_total_count")
@exposes("total_count logits probs")
class Binomial(base.Scalar):
    """Successes in `total_count` trials. As in 1.15, it cannot be sampled."""

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Binomial",
    ) -> None:
        tensors = dict(_odds(logits, probs, validate_args), total_count=_count(validate_args, total_count))
        super().__init__(NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name, **tensors)

    def _maybe_assert_valid_sample(self, counts: Tensor) -> Tensor:
        whole = _count(self.validate_args, counts)
        return checked(self.validate_args, whole, lambda whole: tf.assert_less_equal(whole, self.total_count))

    def _log_unnormalized_prob(self, counts: Tensor) -> Tensor:
        failures = self.total_count - self._maybe_assert_valid_sample(counts)
        return counts * tf.log(self.probs) + failures * tf.log1p(-self.probs)

    def _log_normalization(self, counts: Tensor) -> Tensor:
        return tf.lgamma(counts + 1) + tf.lgamma(self.total_count - counts + 1) - tf.lgamma(self.total_count + 1)

    def _log_prob(self, counts: Tensor) -> Tensor:
        return self._log_unnormalized_prob(counts) - self._log_normalization(counts)

    def _cdf(self, counts: Any) -> Any:
        failures = self._per_member(self.total_count - self._maybe_assert_valid_sample(counts))
        ones, is_certain = tf.ones_like(failures), tf.equal(failures, 0)
        below = tf.betainc(tf.where_v2(is_certain, ones, failures), counts + ones, ones - self.probs)
        return tf.where_v2(is_certain, ones, below)

    def _mean(self) -> Any:
        return self.probs * self.total_count

    def _variance(self) -> Any:
        return self.probs * (1 - self.probs) * self.total_count

    def _mode(self) -> Any:
        return tf.floor(self.probs * (self.total_count + 1))


@exposes("total_count logits probs")
class NegativeBinomial(base.Scalar):
    """Successes before the `total_count`th failure."""

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "NegativeBinomial",
    ) -> None:
        tensors = dict(_odds(logits, probs, validate_args), total_count=positive(validate_args, total_count))
        super().__init__(NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name, **tensors)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        rates = tf.random_gamma([n], self.total_count, tf.exp(-self.logits), self.dtype, seed)
        return tf.random_poisson(rates, [], self.dtype, util.gen_new_seed(seed, "negative_binom"))

    def _log_unnormalized_prob(self, x: Tensor) -> Tensor:
        successes = _count(self.validate_args, x)
        return successes * tf.log_sigmoid(self.logits) + self.total_count * tf.log_sigmoid(-self.logits)

    def _log_normalization(self, x: Tensor) -> Tensor:
        return tf.lgamma(x + 1) + tf.lgamma(self.total_count) - tf.lgamma(x + self.total_count)

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_unnormalized_prob(x) - self._log_normalization(x)

    def _cdf(self, x: Any) -> Any:
        ones = self._per_member(tf.ones_like(x))
        return tf.betainc(
            ones * self.total_count, ones + _count(self.validate_args, x), ones * tf.sigmoid(-self.logits)
        )

    def _mean(self) -> Any:
        return tf.exp(self.logits) * self.total_count

    def _variance(self) -> Any:
        return self._mean() * (1 + tf.exp(self.logits))

    def _mode(self) -> Any:
        return tf.floor(tf.exp(self.logits) * tf.nn.relu(self.total_count - 1))


@exposes("logits probs")
class Geometric(base.Scalar):
    """Failures before the first success."""

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Geometric",
    ) -> None:
        odds = _odds(logits, probs, validate_args)
        probs = positive(validate_args, odds["probs"])
        super().__init__(NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name, logits=odds["logits"], probs=probs)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        return tf.floor(tf.log(base.open_uniform(self._draw_shape(n), self.dtype, seed)) / tf.log1p(-self.probs))

    def _log_prob(self, x: Any) -> Any:
        failures = tf.floor(_count(self.validate_args, x))
        # No failures cost nothing, even where success is certain.
        success = tf.where_v2(tf.equal(failures, 0), tf.zeros_like(self.probs), self.probs)
        return tf.log(self.probs) + failures * tf.log1p(-success)

    def _cdf(self, x: Any) -> Any:
        trials = tf.nn.relu(tf.floor(_count(self.validate_args, x)) + 1)
        return -tf.expm1(tf.math.multiply_no_nan(tf.log1p(-self.probs), trials))

    def _entropy(self) -> Any:
        probs = checked(self.validate_args, self.probs, lambda probs: tf.assert_positive(1 - probs))
        return tf.nn.softplus(self.logits) / probs - self.logits

    def _mean(self) -> Any:
        return tf.exp(-self.logits)

    def _variance(self) -> Any:
        return tf.exp(-self.logits) / self.probs

    def _mode(self) -> Any:
        return tf.zeros_like(self.probs)


@exposes("rate log_rate")
class Poisson(base.Scalar):
    def __init__(
        self,
        rate: Any = None,
        log_rate: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Poisson",
    ) -> None:
        if (rate is None) == (log_rate is None):
            raise InvalidValueError("Poisson takes exactly one of rate and log_rate.")
        given = tf.convert_to_tensor(log_rate) if rate is None else positive(validate_args, rate)
        rate, log_rate = (tf.exp(given), given) if rate is None else (given, tf.log(given))
        super().__init__(NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name, rate=rate, log_rate=log_rate)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        return tf.random_poisson(self.rate, [n], self.dtype, seed)

    def _log_unnormalized_prob(self, x: Tensor) -> Tensor:
        return self.log_rate * _count(self.validate_args, x) - tf.lgamma(x + 1)

    def _log_normalization(self) -> Tensor:
        return self.rate

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_unnormalized_prob(x) - self._log_normalization()

    def _cdf(self, x: Any) -> Any:
        return tf.igammac(_count(self.validate_args, x) + 1, self.rate)

    def _mean(self) -> Any:
        return tf.identity(self.rate)

    _variance = _mean

    def _mode(self) -> Any:
        return tf.floor(self.rate)
