"""Distributions over real numbers that are a simple one, transformed."""

from typing import Any

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.contrib.distributions import affine, base, combinators, elementwise
from tf1compat._legacy.contrib.distributions.transformed import TransformedDistribution
from tf1compat.errors import InvalidValueError


class Kumaraswamy(TransformedDistribution):
    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Kumaraswamy",
    ) -> None:
        warp = elementwise.Kumaraswamy(concentration1, concentration0, validate_args)
        a, b = self.concentration1, self.concentration0 = warp.concentration1, warp.concentration0
        uniform = tf.distributions.Uniform(tf.zeros([], a.dtype), tf.ones([], a.dtype), allow_nan_stats=allow_nan_stats)
        super().__init__(uniform, warp, base.broadcast_shape(a, b), name=name)

    def _entropy(self) -> Any:
        # 1.15's formula, kept so that losses built on it stay the same. It is not the true entropy.
        a, b = self.concentration1, self.concentration0
        return (a - 1) / a + (b - 1) / b * (tf.digamma(b + 1) + np.euler_gamma) + tf.log(a * b)

    def _moment(self, order: int) -> Any:
        a, b = 1 + order / self.concentration1, self.concentration0
        return b * tf.exp(tf.lgamma(a) + tf.lgamma(b) - tf.lgamma(a + b))

    def _mean(self) -> Any:
        return self._moment(1)

    def _variance(self) -> Any:
        return self._moment(2) - self._mean() ** 2

    def _mode(self) -> Any:
        a, b = self.concentration1, self.concentration0
        return self._where_defined((a > 1) & (b > 1), tf.pow((a - 1) / (a * b - 1), 1 / a), "mode")


class SinhArcsinh(TransformedDistribution):
    """A normal distribution, or another, with skew and heavier or lighter tails (Jones and Pewsey, 2009)."""

    def __init__(
        self,
        loc: Any,
        scale: Any,
        skewness: Any = None,
        tailweight: Any = None,
        distribution: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "SinhArcsinh",
    ) -> None:
        self.loc = tf.convert_to_tensor(loc)
        dtype = self.loc.dtype
        self.scale = tf.convert_to_tensor(scale, dtype)
        warp = elementwise.SinhArcsinh(tf.convert_to_tensor(0 if skewness is None else skewness, dtype), tailweight)
        self.skewness, self.tailweight = warp.skewness, warp.tailweight
        if distribution is None:
            distribution = tf.distributions.Normal(tf.zeros([], dtype), tf.ones([], dtype), False, allow_nan_stats)
        if distribution.batch_shape.ndims or distribution.event_shape.ndims:
            raise InvalidValueError("SinhArcsinh needs a distribution with a scalar batch and a scalar event.")
        # Whatever the tails, two standard deviations of the source land at twice the scale.
        stretch = 2 * self.scale / tf.sinh(float(np.arcsinh(2)) * self.tailweight)
        chain = combinators.Chain([affine.AffineScalar(self.loc, stretch, validate_args), warp])
        batch_shape = base.broadcast_shape(self.loc, self.scale, self.skewness, self.tailweight)
        super().__init__(distribution, chain, batch_shape, validate_args=validate_args, name=name)
