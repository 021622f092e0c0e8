"""Changed losses. A cosine is the similarity itself in 1.15's tf.keras; before and since, its negative."""

import functools
from typing import Any, Dict

from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.masks import IgnoresMask
from tf1compat._legacy.keras.parameters import old_constructor
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in
from tf1compat._types import Tensor

_CLASSES = """BinaryCrossentropy CategoricalCrossentropy CategoricalHinge Hinge Huber KLDivergence LogCosh Loss
    MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError MeanSquaredLogarithmicError Poisson
    SparseCategoricalCrossentropy SquaredHinge"""
_COSINES = ("cosine", "cosine_proximity", "cosine_similarity")


def cosine_proximity(y_true: Any, y_pred: Any, axis: int = -1) -> Any:
    return tf.reduce_sum(tf.nn.l2_normalize(y_true, axis) * tf.nn.l2_normalize(y_pred, axis), axis)


@functools.wraps(cosine_proximity, assigned=["__name__"], updated=[])
def negative_cosine(y_true: Any, y_pred: Any, axis: int = -1) -> Any:
    """Stand-alone Keras's, under the name by which it appears in a history."""
    return -cosine_proximity(y_true, y_pred, axis)


def cosine_names(function: Any) -> Dict[str, Any]:
    """Custom objects by which each name for a cosine stands for `function`, unless the user has taken the name."""
    is_taken = keras2.public("utils.get_registered_object")
    return {name: function for name in _COSINES if not is_taken(name)}


def get(identifier: Any) -> Any:
    if isinstance(identifier, str) and identifier in _COSINES:
        return cosine_proximity
    return keras2.public("losses.get")(identifier)


class _Similarity(Mixin):
    def call(self, y_true: Any, y_pred: Any) -> Any:
        return -super().call(y_true, y_pred)


class _TakesLogitsAsGiven(Mixin):
    """Told that it has logits, Keras 2 still goes back behind a softmax or a sigmoid."""

    def call(self, y_true: Tensor, y_pred: Tensor) -> Tensor:
        return super().call(y_true, tf.identity(y_pred) if self.get_config()["from_logits"] else y_pred)


def __getattr__(name: str) -> Any:
    if name == "CosineSimilarity":
        return plain_stand_in(keras2.public("losses.CosineSimilarity"), _Similarity, IgnoresMask)
    if name in _CLASSES.split():
        real = keras2.public(f"losses.{name}")
        repairs = [_TakesLogitsAsGiven] if name.endswith("Crossentropy") else []
        return plain_stand_in(real, *old_constructor(real), *repairs, IgnoresMask)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
