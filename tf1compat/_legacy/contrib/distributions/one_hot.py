"""One-hot choices, and their differentiable relaxations (Maddison, Mnih and Teh, 2017; Jang, Gu and Poole, 2017)."""

from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._legacy.contrib.distributions import base, elementwise
from tf1compat._legacy.contrib.distributions.continuous import Logistic
from tf1compat._legacy.contrib.distributions.transformed import TransformedDistribution
from tf1compat._legacy.contrib.subclassing import exposes, never_calls


@exposes("event_size logits probs")
@never_calls("_assert_valid_sample")
class _OverClasses(base.Family):
    def _read_odds(self, logits: Any, probs: Any, validate_args: bool) -> None:
        self._logits, self._probs = util.get_logits_and_probs(logits, probs, True, validate_args)
        self._event_size = tf.shape(self.logits)[-1]

    def _batch_shape(self) -> Any:
        return self.logits.shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return tf.shape(self.logits)[:-1]

    def _event_shape(self) -> Any:
        return self.logits.shape.with_rank_at_least(1)[-1:]

    def _event_shape_tensor(self) -> Any:
        return tf.shape(self.logits)[-1:]

    def _draw_shape(self, n: Any) -> Any:
        return tf.concat([[n], tf.shape(self.logits)], 0)


def _assert_log_simplex(logs: Any) -> Any:
    total = tf.reduce_logsumexp(logs, -1)
    return tf.assert_near(total, tf.zeros_like(total), message="a sample must be non-negative and sum to 1")


class OneHotCategorical(_OverClasses):
    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = tf.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "OneHotCategorical",
    ) -> None:
        self._read_odds(logits, probs, validate_args)
        super().__init__(dtype, base.NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name=name)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        choices = tf.random.categorical(tf.reshape(self.logits, [-1, self.event_size]), n, seed=seed)
        return tf.reshape(tf.one_hot(tf.transpose(choices), self.event_size, dtype=self.dtype), self._draw_shape(n))

    def _log_prob(self, x: Any) -> Any:
        labels = tf.stop_gradient(tf.cast(x, self.logits.dtype))
        labels = base.checked(self.validate_args, labels, lambda labels: _assert_log_simplex(tf.log(labels)))
        labels, logits = labels + tf.zeros_like(self.logits), self.logits + tf.zeros_like(labels)
        return -tf.nn.softmax_cross_entropy_with_logits_v2(labels, logits)

    def _entropy(self) -> Any:
        return -tf.reduce_sum(self.probs * tf.nn.log_softmax(self.logits), -1)

    def _mode(self) -> Any:
        likeliest = tf.one_hot(tf.argmax(self.logits, -1), self.event_size, dtype=self.dtype)
        return tf.ensure_shape(likeliest, self.logits.shape)

    def _variance(self) -> Any:
        return self.probs - tf.square(self.probs)

    def _covariance(self) -> Any:
        return tf.matrix_diag(self.probs) - self.probs[..., None] * self.probs[..., None, :]


@tf.distributions.RegisterKL(OneHotCategorical, OneHotCategorical)
def _divergence(a: Any, b: Any, name: Any = None) -> Any:
    surprise = tf.nn.log_softmax(a.logits) - tf.nn.log_softmax(b.logits)
    return tf.reduce_sum(tf.nn.softmax(a.logits) * surprise, -1, name=name)


@exposes("temperature")
class ExpRelaxedOneHotCategorical(_OverClasses):
    """The logarithm of a RelaxedOneHotCategorical, which does not underflow."""

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "ExpRelaxedOneHotCategorical",
    ) -> None:
        self._read_odds(logits, probs, validate_args)
        dtype = dtype or self.logits.dtype
        self._temperature = base.positive(validate_args, tf.cast(temperature, dtype))
        super().__init__(dtype, base.FULLY_REPARAMETERIZED, validate_args, allow_nan_stats, name=name)

    def _by_member(self) -> Any:
        """The temperature, shaped like the batch. 1.15 also took it as a column."""
        if self.temperature.shape.num_elements() == 1:
            return tf.reshape(self.temperature, [])
        is_column = self.temperature.shape.ndims and self.temperature.shape.ndims == self.logits.shape.ndims
        return tf.squeeze(self.temperature, -1) if is_column else self.temperature

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        noise = -tf.log(-tf.log(base.open_uniform(self._draw_shape(n), self.dtype, seed)))
        return tf.nn.log_softmax((self.logits + noise) / self._by_member()[..., None])

    def _log_prob(self, x: Any) -> Any:
        x = base.checked(self.validate_args, x, _assert_log_simplex)
        temperature, classes = self._by_member(), tf.cast(self.event_size, x.dtype)
        kernel = tf.reduce_sum(tf.nn.log_softmax(self.logits - temperature[..., None] * x), -1)
        return kernel + tf.lgamma(classes) + (classes - 1) * tf.log(temperature)


class RelaxedOneHotCategorical(TransformedDistribution):
    """The Gumbel-softmax, or Concrete, distribution."""

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedOneHotCategorical",
    ) -> None:
        logarithm = ExpRelaxedOneHotCategorical(temperature, logits, probs, dtype, validate_args, allow_nan_stats)
        super().__init__(logarithm, elementwise.Exp(), name=name)


@exposes("temperature logits probs")
class RelaxedBernoulli(TransformedDistribution):
    _param_shapes = base.shapes_of("logits")

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedBernoulli",
    ) -> None:
        self._temperature = base.positive(validate_args, temperature)
        self._logits, self._probs = util.get_logits_and_probs(logits, probs, validate_args=validate_args)
        logit = Logistic(self.logits / self.temperature, 1 / self.temperature, validate_args, allow_nan_stats)
        super().__init__(logit, elementwise.Sigmoid(validate_args), validate_args=validate_args, name=name)
