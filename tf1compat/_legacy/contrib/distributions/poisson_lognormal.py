"""A Poisson distribution with a log-normal rate, as a mixture over a grid of rates."""

from typing import Any, Callable, Dict, Optional, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._backend.contrib.kinds import Shape
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.distributions.counts import Poisson
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidTypeError


def quadrature_scheme_lognormal_gauss_hermite(
    loc: Tensor, scale: Tensor, quadrature_size: int, validate_args: bool = False, name: Optional[str] = None
) -> Tuple[Tensor, Tensor]:
    """The grid and its weights."""
    with tf.name_scope(name, "quadrature_scheme_lognormal_gauss_hermite"):
        nodes, weights = np.polynomial.hermite_e.hermegauss(quadrature_size)
        return loc[..., None] + scale[..., None] * nodes, tf.constant(weights / weights.sum(), loc.dtype)


def quadrature_scheme_lognormal_quantiles(
    loc: Tensor, scale: Tensor, quadrature_size: int, validate_args: bool = False, name: Optional[str] = None
) -> Tuple[Tensor, Tensor]:
    """Midpoints of evenly spaced quantiles, and their equal weights. As in 1.15, they are rates taken as log rates."""
    with tf.name_scope(name, "quadrature_scheme_lognormal_quantiles"):
        normal = tf.distributions.Normal(tf.expand_dims(loc, -1), tf.expand_dims(scale, -1))
        levels = np.arange(1, quadrature_size + 2) / (quadrature_size + 2)
        edges = tf.exp(normal.quantile(tf.constant(levels, normal.dtype)))
        return (edges[..., 1:] + edges[..., :-1]) / 2, tf.constant(1 / quadrature_size, normal.dtype, [quadrature_size])


@never_calls("_log_variance")
@exposes("loc scale quadrature_size distribution mixture_distribution")
class PoissonLogNormalQuadratureCompound(base.Family):
    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        quadrature_size: int = 8,
        quadrature_fn: Callable[..., Tuple[Tensor, Tensor]] = quadrature_scheme_lognormal_quantiles,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "PoissonLogNormalQuadratureCompound",
    ) -> None:
        self._loc, self._quadrature_size = base.optional(loc), quadrature_size
        self._scale = None if scale is None else tf.convert_to_tensor(scale, getattr(self._loc, "dtype", None))
        grid, weights = quadrature_fn(self._loc, self._scale, quadrature_size, validate_args)
        if grid.dtype.base_dtype != weights.dtype.base_dtype:
            raise InvalidTypeError(f"quadrature_fn gave a grid of {grid.dtype.name} and {weights.dtype.name} weights.")
        checks: Dict[str, Any] = dict(validate_args=validate_args, allow_nan_stats=allow_nan_stats)
        self._distribution = Poisson(log_rate=grid, **checks)
        self._mixture_distribution = tf.distributions.Categorical(tf.log(weights), **checks)
        super().__init__(grid.dtype, base.NOT_REPARAMETERIZED, name=name, **checks)

    def _batch_shape(self) -> Shape:
        return tf.broadcast_static_shape(self.distribution.batch_shape, self.mixture_distribution.logits.shape)[:-1]

    def _batch_shape_tensor(self) -> Tensor:
        return base.broadcast_shape(self.distribution.rate, self.mixture_distribution.logits)[:-1]

    def _event_shape(self) -> Shape:
        return tf.TensorShape([])

    def _event_shape_tensor(self) -> Tensor:
        return tf.constant([], tf.int32)

    def _average(self, values: Tensor) -> Tensor:
        return tf.reduce_sum(tf.exp(self.mixture_distribution.logits) * values, -1)

    def _sample_n(self, n: TensorLike, seed: Optional[int] = None) -> Tensor:
        batch, choice = self.batch_shape_tensor(), self.mixture_distribution
        # Members that share their weights still choose each for itself.
        count = n * tf.reduce_prod(batch) // tf.reduce_prod(choice.batch_shape_tensor())
        choices = choice.sample(count, seed=util.gen_new_seed(seed, "poisson_lognormal_quadrature_compound"))
        chosen = tf.one_hot(tf.reshape(choices, tf.concat([[n], batch], 0)), self.quadrature_size, True, False)
        rates = tf.reduce_sum(tf.where_v2(chosen, self.distribution.rate, 0), -1)
        return tf.random_poisson(rates, [], self.dtype, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        return tf.reduce_logsumexp(self.distribution.log_prob(x[..., None]) + self.mixture_distribution.logits, -1)

    def _mean(self) -> Tensor:
        return self._average(self.distribution.rate)

    def _variance(self) -> Tensor:
        mean = self._mean()
        return mean + self._average(tf.squared_difference(self.distribution.rate, mean[..., None]))
