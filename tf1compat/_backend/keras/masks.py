"""On 1.15 a model's mask was one more weight on the loss. Keras 2 also divides by the share of steps that it keeps."""

import contextlib
from typing import Iterator, List, Optional

from tensorflow.python.ops.losses.util import squeeze_or_expand_dimensions

from tf1compat._backend import tf
from tf1compat._backend.keras.one_family import Mixin
from tf1compat._types import Fetches, Tensor


@contextlib.contextmanager
def _set_aside(owner: object, name: str, value: object) -> Iterator[None]:
    kept = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, kept)


class IgnoresMask(Mixin):
    """A mixin for a loss, which did not look for a mask on the prediction."""

    def __call__(self, y_true: Fetches, y_pred: Fetches, sample_weight: Fetches = None) -> Tensor:
        has_mask = getattr(y_pred, "_keras_mask", None) is not None
        with _set_aside(y_pred, "_keras_mask", None) if has_mask else contextlib.nullcontext():
            return super().__call__(y_true, y_pred, sample_weight)


class _Forwarding:
    def __init__(self, loss: Mixin) -> None:
        self._loss = loss

    def __getattr__(self, name: str) -> object:
        return getattr(object.__getattribute__(self, "_loss"), name)

    def __call__(self, y_true: Fetches, y_pred: Fetches, sample_weight: Fetches = None) -> Tensor:
        return self._loss(y_true, y_pred, sample_weight=sample_weight)


class _AnyLoss(IgnoresMask, _Forwarding):
    pass


def _weighted(mask: Tensor, weights: Optional[Tensor]) -> Tensor:
    if weights is None:
        return mask
    mask, _, weights = squeeze_or_expand_dimensions(mask, sample_weight=weights)
    return tf.cast(weights, mask.dtype) * mask


class MasksAsWeights(Mixin):
    """A mixin for a model."""

    def _prepare_total_loss(self, masks: List[Optional[Tensor]]) -> Tensor:
        """In graph mode."""
        with contextlib.ExitStack() as stack:
            for endpoint, mask in zip(self._training_endpoints, masks):
                if mask is not None and not endpoint.should_skip_target():
                    weights = _weighted(tf.cast(mask, endpoint.output.dtype), endpoint.sample_weight)
                    stack.enter_context(_set_aside(endpoint, "sample_weight", weights))
            return super()._prepare_total_loss([None] * len(masks))

    def _weigh_by_masks_eagerly(self) -> None:
        """Call it after `compile`. The container has put the mask into the weights by the time that it calls a loss."""
        container = getattr(self, "compiled_loss", None)
        if container is not None:
            find = container._get_loss_object
            container._get_loss_object = lambda loss: None if loss is None else _AnyLoss(find(loss))
