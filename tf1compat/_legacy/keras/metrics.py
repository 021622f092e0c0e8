"""The classes of `tf.keras.metrics`. Those whose results have changed are stand-ins."""

from typing import Dict, Tuple

from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.training_hooks import compare_with_each_threshold, keep_metrics_built_in, replace_function
from tf1compat._legacy.keras import losses
from tf1compat._legacy.keras.parameters import old_constructor
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in
from tf1compat._types import Tensor


class _Crossentropy(Mixin):
    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        replace_function(self, losses.our_function)


class _Thresholds(Mixin):
    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        compare_with_each_threshold(self)


class _AtNearest(Mixin):
    """One rate at the threshold where the other is nearest to the goal. Keras 2 takes the best that reaches it."""

    def result(self) -> Tensor:
        sensitivity = tf.div_no_nan(self.true_positives, self.true_positives + self.false_negatives)
        specificity = tf.div_no_nan(self.true_negatives, self.true_negatives + self.false_positives)
        given, wanted = (specificity, sensitivity) if hasattr(self, "specificity") else (sensitivity, specificity)
        return tf.gather(wanted, tf.argmin(tf.abs(given - self.value)))


_REPAIRS: Dict[str, Tuple[type, ...]] = {
    "AUC": (_Thresholds,),
    "BinaryCrossentropy": (_Crossentropy,),
    "CategoricalCrossentropy": (_Crossentropy,),
    "SensitivityAtSpecificity": (_Thresholds, _AtNearest),
    "SparseCategoricalCrossentropy": (_Crossentropy,),
    "SpecificityAtSensitivity": (_Thresholds, _AtNearest),
}


def for_compile(metric: object) -> object:
    """Ours in place of a metric that Keras 2 has made from a saved model's config."""
    name = type(metric).__name__
    if name in _REPAIRS and type(metric) is keras2.public(f"metrics.{name}"):
        return __getattr__(name).from_config(metric.get_config())  # type: ignore[attr-defined]
    return metric


def __getattr__(name: str) -> type:
    if not name[0].isupper():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    real = keras2.public(f"metrics.{name}")
    keep_metrics_built_in()
    return plain_stand_in(real, *old_constructor(real, *_REPAIRS[name])) if name in _REPAIRS else real
