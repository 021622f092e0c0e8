"""Distributions over real numbers that are a simple one, transformed."""

from typing import Any, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import Distribution, DType
from tf1compat._legacy.contrib.distributions import affine, base, combinators, elementwise, helpers, scales
from tf1compat._legacy.contrib.distributions.transformed import TransformedDistribution
from tf1compat._legacy.contrib.subclassing import exposes
from tf1compat._types import Tensor, TensorLike


@exposes("concentration1 concentration0")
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
        a, b = self._concentration1, self._concentration0 = warp.concentration1, warp.concentration0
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
        return self._where_above(tf.minimum(a, b), 1, tf.pow((a - 1) / (a * b - 1), 1 / a), "mode")


def _source(given: Optional[Distribution], dtype: DType, validate_args: bool, allow_nan_stats: bool) -> Distribution:
    if given is None:
        return tf.distributions.Normal(tf.zeros([], dtype), tf.ones([], dtype), False, allow_nan_stats)
    helpers.maybe_check_scalar_distribution(given, dtype.base_dtype, validate_args)
    return given


def _stretch(scale: Tensor, tailweight: Tensor) -> Tensor:
    """Whatever the tails, two standard deviations of the source land at twice the scale."""
    return 2 * scale / tf.sinh(float(np.arcsinh(2)) * tailweight)


@exposes("loc scale skewness tailweight")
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
        self._loc = tf.convert_to_tensor(loc)
        dtype = self.loc.dtype
        self._scale = tf.convert_to_tensor(scale, dtype)
        warp = elementwise.SinhArcsinh(tf.convert_to_tensor(0 if skewness is None else skewness, dtype), tailweight)
        self._skewness, self._tailweight = warp.skewness, warp.tailweight
        distribution = _source(distribution, dtype, validate_args, allow_nan_stats)
        stretch = _stretch(self.scale, self.tailweight)
        chain = combinators.Chain([affine.AffineScalar(self.loc, stretch, validate_args), warp])
        batch_shape = base.broadcast_shape(self.loc, self.scale, self.skewness, self.tailweight)
        super().__init__(distribution, chain, batch_shape, validate_args=validate_args, name=name)


@exposes("loc scale skewness tailweight")
class VectorSinhArcsinhDiag(TransformedDistribution):
    """A vector of independent SinhArcsinh draws."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        skewness: TensorLike = None,
        tailweight: TensorLike = None,
        distribution: Optional[Distribution] = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalLinearOperator",
    ) -> None:
        self._loc = base.optional(loc)
        self._scale = scales.scale_operator(self._loc, scale_identity_multiplier, scale_diag)
        dtype = self._scale.dtype
        warp = elementwise.SinhArcsinh(tf.convert_to_tensor(0 if skewness is None else skewness, dtype), tailweight)
        self._skewness, self._tailweight = warp.skewness, warp.tailweight
        stretch = _stretch(self._scale.diag_part(), warp.tailweight)
        chain = combinators.Chain([affine.Affine(self._loc, scale_diag=stretch, validate_args=validate_args), warp])
        shapes = scales.shapes_from_loc_and_scale(self._loc, self._scale)
        super().__init__(
            _source(distribution, dtype, validate_args, allow_nan_stats), chain, *shapes, validate_args, name
        )
