"""The private parts of Keras 2's optimizers, losses, metrics and callbacks that 1.15's behaviour has to reach."""

import functools
import sys
from typing import Callable, Dict, Iterator, List, Optional, Sequence, Tuple

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.one_family import Mixin
from tf1compat._types import Fetches, Layer, Tensor, Variable

Pairs = List[Tuple[Optional[Tensor], Variable]]


class ClipsWhenComputing(Mixin):
    """An optimizer clips the gradients that it computes, by norm and then by value, and not those that it is given."""

    def _clipped(self, gradient: Optional[Tensor]) -> Optional[Tensor]:
        if gradient is not None and self.clipnorm is not None:
            gradient = tf.clip_by_norm(gradient, self.clipnorm)
        if gradient is not None and self.clipvalue is not None:
            gradient = tf.clip_by_value(gradient, -self.clipvalue, self.clipvalue)
        return gradient

    def get_gradients(self, loss: Tensor, params: Sequence[Variable]) -> List[Optional[Tensor]]:
        return [self._clipped(gradient) for gradient in super().get_gradients(loss, params)]

    def _compute_gradients(self, *args: object, **kwargs: object) -> Pairs:
        pairs = super()._compute_gradients(*args, **kwargs)
        return [(self._clipped(gradient), variable) for gradient, variable in pairs]

    def _transform_gradients(self, grads_and_vars: Pairs) -> Pairs:
        limits = {name: vars(self)[name] for name in ("_clipnorm", "_clipvalue")}
        self.__dict__.update(dict.fromkeys(limits))
        try:
            return super()._transform_gradients(grads_and_vars)
        finally:
            self.__dict__.update(limits)


class CallsPlainly(Mixin):
    """A loss hands its function the tensors as they are. Keras 2 first squeezes the one that has a dimension more."""

    def _function(self) -> Callable[..., Tensor]:
        return self.fn

    def call(self, y_true: Fetches, y_pred: Fetches) -> Tensor:
        return self._function()(y_true, y_pred, **self._fn_kwargs)


@functools.lru_cache(maxsize=None)
def keep_metrics_built_in() -> None:
    """Keras knows its own metrics by their `__module__`, which the view changes for pickle.

    It would trace them as functions, like a user's, and those that return an op would fail.
    """
    home = sys.modules[keras2.public("metrics.Metric").__new__.__module__]
    packages = ("keras.", "tensorflow.", "tf_keras.")
    _patches.replace("pickles", home, "is_built_in", lambda kind: kind.__module__.startswith(packages))


def replace_function(metric: object, replace: Callable[[Callable[..., Tensor]], Callable[..., Tensor]]) -> None:
    """Changes the function of which a metric is the mean."""
    vars(metric)["_fn"] = replace(vars(metric)["_fn"])


def compare_with_each_threshold(metric: object) -> None:
    """Keras 2 finds a prediction's bucket by a product, which rounds some of those on a threshold to its other side."""
    vars(metric)["_thresholds_distributed_evenly"] = False


def _by_each_path(layer: Layer, above: Tuple[Layer, ...] = ()) -> Iterator[Layer]:
    for child in layer._flatten_layers(recursive=False, include_self=False):
        if not any(child is each for each in above):
            yield child
            yield from _by_each_path(child, (*above, layer))


def _own_losses(layer: Layer) -> List[Tensor]:
    computed = getattr(layer, "_eager_losses", None) or layer._losses
    penalties = [penalty() for penalty in layer._callable_losses]
    return [*computed, *(penalty for penalty in penalties if penalty is not None)]


class CountsSharedLosses(Mixin):
    """A model counts the losses of a layer once for each of the inner models that share it."""

    _repeats_shared_losses = True

    @property
    def losses(self) -> List[Tensor]:
        losses = list(super().losses)
        seen = set()
        for layer in _by_each_path(self) if self._repeats_shared_losses else ():
            if id(layer) in seen:
                losses += _own_losses(layer)
            seen.add(id(layer))
        return losses


class CountsSamples(Mixin):
    """The `save_freq` of a `ModelCheckpoint` is a number of samples, where Keras 2 counts batches."""

    _samples_since_saving = 0
    _is_due = False

    def on_train_batch_end(self, batch: int, logs: Optional[Dict[str, int]] = None) -> None:
        self.on_batch_end(batch, logs)

    def on_batch_end(self, batch: int, logs: Optional[Dict[str, int]] = None) -> None:
        if self.save_freq == "epoch":
            return
        self._samples_since_saving += (logs or {}).get("size", 1)
        self._is_due = self._samples_since_saving >= self.save_freq
        if self._is_due:
            self._samples_since_saving = 0
        super().on_train_batch_end(batch, logs)

    def _should_save_on_batch(self, batch: int) -> bool:
        return self._is_due
