"""What is left of TensorFlow 1's distributions, and the classes that need their insides."""

from typing import Callable, Optional

from tensorflow.python.framework.tensor_util import constant_value_as_shape
from tensorflow.python.ops.distributions import special_math, util
from tensorflow.python.ops.distributions.bijector_impl import Bijector
from tensorflow.python.ops.distributions.identity_bijector import Identity

from tf1compat._backend import tf
from tf1compat._types import Tensor, TensorLike

__all__ = ["Bijector", "Identity", "constant_value_as_shape", "special_math", "util"]


def is_injective(bijector: Bijector) -> bool:
    return bijector._is_injective


def hook(bijector: Bijector, method: str) -> Callable[..., Tensor]:
    """What a bijector's author wrote for a public method, without the caching and the sums around it."""
    return getattr(bijector, f"_{method}")


class ConditionalBijector(Bijector):
    """A bijector whose methods hand further keywords to `_forward` and its siblings."""

    def forward(self, x: TensorLike, name: str = "forward", **condition_kwargs: object) -> Tensor:
        return self._call_forward(x, name=name, **condition_kwargs)

    def inverse(self, y: TensorLike, name: str = "inverse", **condition_kwargs: object) -> Tensor:
        return self._call_inverse(y, name=name, **condition_kwargs)

    def forward_log_det_jacobian(
        self, x: TensorLike, event_ndims: TensorLike, name: str = "forward_log_det_jacobian", **condition_kwargs: object
    ) -> Tensor:
        return self._call_forward_log_det_jacobian(x, event_ndims, name=name, **condition_kwargs)

    def inverse_log_det_jacobian(
        self, y: TensorLike, event_ndims: TensorLike, name: str = "inverse_log_det_jacobian", **condition_kwargs: object
    ) -> Tensor:
        return self._call_inverse_log_det_jacobian(y, event_ndims, name=name, **condition_kwargs)


def _conditional(method: str) -> Callable[..., Tensor]:
    def call(
        self: "ConditionalDistribution", value: TensorLike, name: str = method, **condition_kwargs: object
    ) -> Tensor:
        return getattr(self, f"_call_{method}")(value, name, **condition_kwargs)

    call.__doc__ = f"`{method}`, given the conditions."
    return call


class ConditionalDistribution(tf.distributions.Distribution):
    """A distribution whose methods hand further keywords to `_log_prob` and its siblings."""

    def sample(
        self,
        sample_shape: TensorLike = (),
        seed: Optional[int] = None,
        name: str = "sample",
        **condition_kwargs: object,
    ) -> Tensor:
        """Samples, given the conditions."""
        return self._call_sample_n(sample_shape, seed, name=name, **condition_kwargs)

    prob, log_prob = _conditional("prob"), _conditional("log_prob")
    cdf, log_cdf = _conditional("cdf"), _conditional("log_cdf")
    survival_function = _conditional("survival_function")
    log_survival_function = _conditional("log_survival_function")
