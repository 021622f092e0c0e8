"""Mixins for a tf.test.TestCase that hold a distribution's draws against its formulas."""

import math
from typing import Any, Callable, Optional, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import Distribution
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError

#: `Session.run`, or `TestCase.evaluate`.
Run = Callable[[Any], Any]


class DiscreteScalarDistributionTestHelpers:
    assertAllClose: Callable[..., None]

    def run_test_sample_consistent_log_prob(
        self,
        sess_run_fn: Run,
        dist: Distribution,
        num_samples: int = 100000,
        num_threshold: int = 1000,
        seed: int = 42,
        batch_size: Optional[int] = None,
        rtol: float = 0.01,
        atol: float = 0.0,
    ) -> None:
        """Each value that is drawn more than `num_threshold` times must be as frequent as it is probable."""
        if num_threshold < 1:
            raise InvalidValueError(f"num_threshold is {num_threshold}, but it must be positive.")
        draws = sess_run_fn(dist.sample(num_samples, seed=seed))
        for member, column in enumerate(draws.reshape(num_samples, -1).T):
            values, counts = np.unique(column, return_counts=True)
            is_common = counts > num_threshold
            probs = sess_run_fn(dist.prob(values.reshape([-1] + [1] * (draws.ndim - 1))))
            probs = probs.reshape(len(values), -1)[is_common, member]
            self.assertAllClose(probs, counts[is_common] / num_samples, rtol=rtol, atol=atol)

    def run_test_sample_consistent_mean_variance(
        self,
        sess_run_fn: Run,
        dist: Distribution,
        num_samples: int = 100000,
        seed: int = 24,
        rtol: float = 0.01,
        atol: float = 0.0,
    ) -> None:
        draws, *claimed = sess_run_fn(
            [dist.sample(num_samples, seed=seed), dist.mean(), dist.variance(), dist.stddev()]
        )
        for claim, measure in zip(claimed, (np.mean, np.var, np.std)):
            self.assertAllClose(claim, measure(draws.astype(float), 0), rtol=rtol, atol=atol)

    def histogram(
        self, x: TensorLike, value_range: TensorLike = None, nbins: TensorLike = None, name: Optional[str] = None
    ) -> Tuple[Tensor, Tensor]:
        """The counts and the left edges of the bins: by default, one for each whole number."""
        with tf.name_scope(name, "histogram"):
            x = tf.convert_to_tensor(x)
            limits = tf.stack([tf.reduce_min(x), tf.reduce_max(x) + 1] if value_range is None else value_range)
            width = limits[1] - limits[0]
            count = tf.cast(width if nbins is None else nbins, tf.int32)
            edges = limits[0] + tf.cast(tf.range(count), x.dtype) * width / tf.cast(count, x.dtype)
            return tf.histogram_fixed_width(x, limits, count), edges


class VectorDistributionTestHelpers:
    assertAllClose: Callable[..., None]

    def run_test_sample_consistent_log_prob(
        self,
        sess_run_fn: Run,
        dist: Distribution,
        num_samples: int = 100000,
        radius: float = 1.0,
        center: TensorLike = 0.0,
        seed: int = 42,
        rtol: float = 0.01,
        atol: float = 0.0,
    ) -> None:
        """The draws within a ball, each weighed by the inverse of its density, must add up to the ball's volume."""
        # A copy, so that no bijector answers from its memory of the draws.
        points = tf.identity(dist.sample(num_samples, seed=seed))
        log_probs = dist.log_prob(points)
        sess_run_fn(tf.global_variables_initializer())
        points, log_probs = sess_run_fn([points, log_probs])
        is_inside = np.linalg.norm(points - center, axis=-1) <= radius
        estimate = np.mean(np.exp(-log_probs.astype(float)) * is_inside, 0)
        half = points.shape[-1] / 2
        volume = (math.pi * radius**2) ** half / math.gamma(half + 1)
        self.assertAllClose(np.full(estimate.shape, volume), estimate, rtol=rtol, atol=atol)

    def run_test_sample_consistent_mean_covariance(
        self,
        sess_run_fn: Run,
        dist: Distribution,
        num_samples: int = 100000,
        seed: int = 24,
        rtol: float = 0.01,
        atol: float = 0.1,
        cov_rtol: Optional[float] = None,
        cov_atol: Optional[float] = None,
    ) -> None:
        statistics = dist.covariance(), dist.mean(), dist.variance(), dist.stddev()
        draws, covariance, *claimed = sess_run_fn([dist.sample(num_samples, seed=seed), *statistics])
        draws = draws.astype(float)
        for claim, measure in zip(claimed, (np.mean, np.var, np.std)):
            self.assertAllClose(claim, measure(draws, 0), rtol=rtol, atol=atol)
        offsets = draws - draws.mean(0)
        measured = np.einsum("n...i,n...j->...ij", offsets, offsets) / num_samples
        self.assertAllClose(covariance, measured, rtol=cov_rtol or rtol, atol=cov_atol or atol)
