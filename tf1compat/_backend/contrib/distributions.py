"""What is left of TensorFlow 1's distributions, and the classes that need their insides."""

from typing import Any

from tensorflow.python.framework.tensor_util import constant_value_as_shape
from tensorflow.python.ops.distributions import special_math, util
from tensorflow.python.ops.distributions.bijector_impl import Bijector
from tensorflow.python.ops.distributions.identity_bijector import Identity

from tf1compat._backend import tf

__all__ = ["Bijector", "Identity", "constant_value_as_shape", "special_math", "util"]


def is_injective(bijector: Any) -> bool:
    return bijector._is_injective


def hook(bijector: Any, method: str) -> Any:
    """What a bijector's author wrote for a public method, without the caching and the sums around it."""
    return getattr(bijector, f"_{method}")


class ConditionalBijector(Bijector):
    """A bijector whose methods hand further keywords to `_forward` and its siblings."""

    def forward(self, x: Any, name: str = "forward", **condition_kwargs: Any) -> Any:
        return self._call_forward(x, name=name, **condition_kwargs)

    def inverse(self, y: Any, name: str = "inverse", **condition_kwargs: Any) -> Any:
        return self._call_inverse(y, name=name, **condition_kwargs)

    def forward_log_det_jacobian(
        self, x: Any, event_ndims: Any, name: str = "forward_log_det_jacobian", **condition_kwargs: Any
    ) -> Any:
        return self._call_forward_log_det_jacobian(x, event_ndims, name=name, **condition_kwargs)

    def inverse_log_det_jacobian(
        self, y: Any, event_ndims: Any, name: str = "inverse_log_det_jacobian", **condition_kwargs: Any
    ) -> Any:
        return self._call_inverse_log_det_jacobian(y, event_ndims, name=name, **condition_kwargs)


def _conditional(method: str) -> Any:
    def call(self: Any, value: Any, name: str = method, **condition_kwargs: Any) -> Any:
        return getattr(self, f"_call_{method}")(value, name, **condition_kwargs)

    call.__doc__ = f"`{method}`, given the conditions."
    return call


class ConditionalDistribution(tf.distributions.Distribution):
    """A distribution whose methods hand further keywords to `_log_prob` and its siblings."""

    def sample(self, sample_shape: Any = (), seed: Any = None, name: str = "sample", **condition_kwargs: Any) -> Any:
        """Samples, given the conditions."""
        return self._call_sample_n(sample_shape, seed, name=name, **condition_kwargs)

    prob, log_prob = _conditional("prob"), _conditional("log_prob")
    cdf, log_cdf = _conditional("cdf"), _conditional("log_cdf")
    survival_function = _conditional("survival_function")
    log_survival_function = _conditional("log_survival_function")
