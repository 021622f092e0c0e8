"""Statistics of samples, and the other helpers of tf.contrib.distributions."""

import hashlib
from typing import Any, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.contrib.distributions import base, helpers
from tf1compat._legacy.contrib.subclassing import exposes
from tf1compat.errors import InvalidTypeError, InvalidValueError

# Ranks are counted from the largest value, which decides how "nearest" breaks a tie.
_ROUNDINGS = {"lower": tf.ceil, "higher": tf.floor, "nearest": tf.round}


def percentile(
    x: Any,
    q: Any,
    axis: Any = None,
    interpolation: Optional[str] = None,
    keep_dims: bool = False,
    validate_args: bool = False,
    name: Optional[str] = None,
) -> Any:
    if (interpolation or "nearest") not in _ROUNDINGS:
        raise InvalidValueError(f"interpolation must be one of {sorted(_ROUNDINGS)}, not {interpolation!r}.")
    with tf.name_scope(name, "percentile"):
        x = tf.convert_to_tensor(x)
        above = 1 - tf.cast(q, tf.float64) / 100
        above = base.checked(validate_args, above, lambda above: tf.assert_rank(above, 0), base.assert_unit_interval)
        above.shape.assert_has_rank(0)
        if axis is None:
            rows, kept_shape, restored = tf.reshape(x, [-1]), [], tf.ones_like(tf.shape(x))
        else:
            axes = [range(len(x.shape))[index] for index in np.ravel(tf.get_static_value(tf.convert_to_tensor(axis)))]
            kept = [index for index in range(len(x.shape)) if index not in axes]
            sizes = [size or tf.shape(x)[index] for index, size in enumerate(x.shape.as_list())]
            kept_shape = [sizes[index] for index in kept]
            rows = tf.reshape(tf.transpose(x, kept + axes), [*kept_shape, -1])
            restored = [1 if index in axes else size for index, size in enumerate(sizes)]
        last = tf.shape(rows)[-1] - 1
        rank = tf.cast(_ROUNDINGS[interpolation or "nearest"](above * tf.cast(last, tf.float64)), tf.int32)
        found = tf.nn.top_k(rows, tf.clip_by_value(rank, 0, last) + 1).values[..., -1]
        return tf.reshape(found, restored if keep_dims else kept_shape)


def auto_correlation(
    x: Any,
    axis: int = -1,
    max_lags: Any = None,
    center: bool = True,
    normalize: bool = True,
    name: str = "auto_correlation",
) -> Any:
    """The mean product of a series with itself at each lag, by way of its power spectrum."""
    with tf.name_scope(name):
        x = tf.convert_to_tensor(x)
        series = helpers.move_dimension(x, axis, -1)
        series = series - tf.reduce_mean(series, -1, keepdims=True) if center else series
        padded = tf.concat([series, tf.zeros_like(series)], -1)  # or the lags would wrap around
        spectrum = tf.signal.fft(padded if x.dtype.is_complex else tf.complex(padded, tf.zeros_like(padded)))
        sums = tf.signal.ifft(spectrum * tf.conj(spectrum))
        length = series.shape[-1:].num_elements() or tf.shape(series)[-1]
        sums = (sums if x.dtype.is_complex else tf.real(sums))[..., :length]
        means = (sums / tf.cast(tf.range(length, 0, -1), x.dtype))[..., : None if max_lags is None else max_lags + 1]
        return helpers.move_dimension(means / means[..., :1] if normalize else means, -1, axis)


def assign_moving_mean_variance(
    mean_var: Any, variance_var: Any, value: Any, decay: Any, name: Optional[str] = None
) -> Any:
    """One step of an exponentially weighted mean and variance (Finch, 2009). Returns both, updated."""
    with tf.name_scope(name, "assign_moving_mean_variance"):
        decay = tf.convert_to_tensor(decay, mean_var.dtype.base_dtype)
        surprise = tf.convert_to_tensor(value, decay.dtype) - mean_var
        variance = decay * (variance_var + (1 - decay) * tf.square(surprise))
        return tf.assign_add(mean_var, (1 - decay) * surprise), tf.assign(variance_var, variance)


def assign_log_moving_mean_exp(log_mean_exp_var: Any, log_value: Any, decay: Any, name: Optional[str] = None) -> Any:
    """One step of a moving mean that is kept, and fed, as logarithms."""
    with tf.name_scope(name, "assign_log_moving_mean_exp"):
        decay = tf.convert_to_tensor(decay, log_mean_exp_var.dtype.base_dtype)
        fresh = tf.convert_to_tensor(log_value, decay.dtype) + tf.log1p(-decay)
        return tf.assign(log_mean_exp_var, tf.reduce_logsumexp([log_mean_exp_var + tf.log(decay), fresh], 0))


def moving_mean_variance(value: Any, decay: Any, collections: Any = None, name: Optional[str] = None) -> Any:
    with tf.variable_scope(name, "moving_mean_variance", [value, decay]):
        value = tf.convert_to_tensor(value)
        settings = dict(initializer=tf.zeros_initializer(), trainable=False, collections=collections)
        variance, mean = (
            tf.get_variable(f"moving_{statistic}", value.shape, value.dtype, **settings)
            for statistic in ("variance", "mean")
        )
        return assign_moving_mean_variance(mean, variance, value, decay)


def _posterior(prior: Any, scale: Any, total: Any, count: Any) -> Any:
    if not isinstance(prior, tf.distributions.Normal):
        raise InvalidTypeError(f"The prior must be a Normal, not {type(prior).__name__}.")
    prior_precision, precision = 1 / tf.square(prior.scale), 1 / tf.square(scale)
    variance = 1 / (prior_precision + tf.cast(count, prior.dtype) * precision)
    return variance * (prior.loc * prior_precision + total * precision), variance


def normal_conjugates_known_scale_posterior(prior: Any, scale: Any, s: Any, n: Any) -> Any:
    """The distribution of a normal's mean after `n` observations whose sum is `s`."""
    mean, variance = _posterior(prior, scale, s, n)
    return tf.distributions.Normal(mean, tf.sqrt(variance))


def normal_conjugates_known_scale_predictive(prior: Any, scale: Any, s: Any, n: Any) -> Any:
    """The distribution of the next observation after `n` whose sum is `s`."""
    mean, variance = _posterior(prior, scale, s, n)
    return tf.distributions.Normal(mean, tf.sqrt(variance + tf.square(scale)))


@exposes("original_seed salt")
class SeedStream:
    """Each call gives another seed derived from `seed` and `salt`, or None if `seed` is None."""

    original_seed: Optional[int]
    salt: object

    def __init__(self, seed: Any, salt: Any) -> None:
        self._original_seed, self._salt, self._calls = getattr(seed, "original_seed", seed), salt, 0

    def __call__(self) -> Optional[int]:
        self._calls += 1
        digest = hashlib.sha512(repr((self.original_seed, self._calls, self.salt)).encode()).digest()
        return None if self.original_seed is None else int.from_bytes(digest, "big")
