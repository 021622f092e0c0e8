"""Distributions over real numbers."""

import math
from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import special_math
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.distributions.base import FULLY_REPARAMETERIZED, NOT_REPARAMETERIZED, positive
from tf1compat._legacy.contrib.subclassing import exposes
from tf1compat._types import Tensor


@exposes("loc scale")
class _Symmetric(base.Scalar):
    _param_shapes = base.shapes_of("loc", "scale")

    def __init__(self, loc: Any, scale: Any, validate_args: bool, allow_nan_stats: bool, name: str) -> None:
        loc, scale = tf.convert_to_tensor(loc), positive(validate_args, scale)
        super().__init__(FULLY_REPARAMETERIZED, validate_args, allow_nan_stats, name, loc=loc, scale=scale)

    def _z(self, x: Any) -> Any:
        return (x - self.loc) / self.scale

    def _inv_z(self, z: Tensor) -> Tensor:
        return z * self.scale + self.loc

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_unnormalized_prob(x) - self._log_normalization()

    def _mode(self) -> Any:
        return self._per_member(self.loc)


class Cauchy(_Symmetric):
    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Cauchy"
    ) -> None:
        super().__init__(loc, scale, validate_args, allow_nan_stats, name)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        return self._quantile(tf.random_uniform(self._draw_shape(n), dtype=self.dtype, seed=seed))

    def _log_unnormalized_prob(self, x: Tensor) -> Tensor:
        return -tf.log1p(tf.square(self._z(x)))

    def _log_normalization(self) -> Tensor:
        return tf.log(math.pi * self.scale)

    def _cdf(self, x: Any) -> Any:
        return 0.5 + tf.atan(self._z(x)) / math.pi

    def _log_cdf(self, x: Any) -> Any:
        return tf.log1p(tf.atan(self._z(x)) * (2 / math.pi)) - math.log(2)

    def _quantile(self, p: Any) -> Any:
        return self._inv_z(tf.tan((p - 0.5) * math.pi))

    def _entropy(self) -> Any:
        return self._per_member(tf.log(4 * math.pi * self.scale))

    def _mean(self) -> Any:
        return self._where_defined(False, self._mode(), "mean")

    def _stddev(self) -> Any:
        return self._where_defined(False, self._mode(), "standard deviation")


class Logistic(_Symmetric):
    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Logistic"
    ) -> None:
        super().__init__(loc, scale, validate_args, allow_nan_stats, name)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        uniform = base.open_uniform(self._draw_shape(n), self.dtype, seed)
        return self.loc + self.scale * (tf.log(uniform) - tf.log1p(-uniform))

    def _log_unnormalized_prob(self, x: Tensor) -> Tensor:
        return tf.log_sigmoid(self._z(x)) + tf.log_sigmoid(-self._z(x))

    def _log_normalization(self) -> Tensor:
        return tf.log(self.scale)

    def _cdf(self, x: Any) -> Any:
        return tf.sigmoid(self._z(x))

    def _log_cdf(self, x: Any) -> Any:
        return tf.log_sigmoid(self._z(x))

    def _survival_function(self, x: Any) -> Any:
        return tf.sigmoid(-self._z(x))

    def _log_survival_function(self, x: Any) -> Any:
        return tf.log_sigmoid(-self._z(x))

    def _entropy(self) -> Any:
        return self._per_member(tf.log(self.scale) + 2)

    def _mean(self) -> Any:
        return self._mode()

    def _stddev(self) -> Any:
        return self._per_member(self.scale * (math.pi / math.sqrt(3)))


@exposes("scale")
class HalfNormal(base.Scalar):
    _param_shapes = base.shapes_of("scale")

    def __init__(
        self, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "HalfNormal"
    ) -> None:
        super().__init__(
            FULLY_REPARAMETERIZED, validate_args, allow_nan_stats, name, scale=positive(validate_args, scale)
        )

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        return tf.abs(self.scale * tf.random_normal(self._draw_shape(n), dtype=self.dtype, seed=seed))

    def _prob(self, x: Any) -> Any:
        density = tf.exp(-tf.square(x / self.scale) / 2) * math.sqrt(2 / math.pi) / self.scale
        return density * tf.cast(x >= 0, self.dtype)

    def _cdf(self, x: Any) -> Any:
        return tf.erf(tf.nn.relu(x) / (self.scale * math.sqrt(2)))

    def _quantile(self, p: Any) -> Any:
        return special_math.erfinv(p) * self.scale * math.sqrt(2)

    def _entropy(self) -> Any:
        return tf.log(tf.square(self.scale) * (math.pi * math.e / 2)) / 2

    def _mean(self) -> Any:
        return self.scale * math.sqrt(2) / math.sqrt(math.pi)

    def _variance(self) -> Any:
        return tf.square(self.scale) * (1 - 2 / math.pi)

    def _mode(self) -> Any:
        return tf.zeros_like(self.scale)


@exposes("df")
class Chi2(base.Family, tf.distributions.Gamma):
    _param_shapes = base.shapes_of("df")

    def __init__(self, df: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2") -> None:
        self._df = positive(validate_args, df)
        super().__init__(self.df / 2, tf.constant(0.5, self.df.dtype), validate_args, allow_nan_stats, name)


class Chi2WithAbsDf(Chi2):
    def __init__(
        self, df: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2WithAbsDf"
    ) -> None:
        super().__init__(tf.floor(tf.abs(df)), validate_args, allow_nan_stats, name)


@exposes("concentration rate")
class InverseGamma(base.Scalar):
    _param_shapes = base.shapes_of("concentration", "rate")

    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGamma",
    ) -> None:
        concentration, rate = positive(validate_args, concentration), positive(validate_args, rate)
        super().__init__(
            NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name, concentration=concentration, rate=rate
        )

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        return tf.reciprocal(tf.random_gamma([n], self.concentration, self.rate, self.dtype, seed))

    def _maybe_assert_valid_sample(self, x: Tensor) -> Tensor:
        return positive(self.validate_args, x)

    def _log_unnormalized_prob(self, x: Tensor) -> Tensor:
        x = self._maybe_assert_valid_sample(x)
        return -tf.log(x) * (self.concentration + 1) - self.rate / x

    def _log_normalization(self) -> Tensor:
        return tf.lgamma(self.concentration) - tf.log(self.rate) * self.concentration

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_unnormalized_prob(x) - self._log_normalization()

    def _cdf(self, x: Any) -> Any:
        return tf.igammac(self.concentration, self.rate / self._maybe_assert_valid_sample(x))

    def _entropy(self) -> Any:
        shape = self.concentration
        return tf.log(self.rate) + shape + tf.lgamma(shape) - (shape + 1) * tf.digamma(shape)

    def _mean(self) -> Any:
        return self._where_above(self.concentration, 1, self.rate / (self.concentration - 1), "mean")

    def _variance(self) -> Any:
        variance = tf.square(self.rate / (self.concentration - 1)) / (self.concentration - 2)
        return self._where_above(self.concentration, 2, variance, "variance")

    def _mode(self) -> Any:
        return self.rate / (self.concentration + 1)


class InverseGammaWithSoftplusConcentrationRate(InverseGamma):
    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGammaWithSoftplusConcentrationRate",
    ) -> None:
        super().__init__(tf.nn.softplus(concentration), tf.nn.softplus(rate), validate_args, allow_nan_stats, name)
