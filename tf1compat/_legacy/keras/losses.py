"""Changed losses. A cosine is the similarity itself in 1.15's tf.keras; before and since, its negative."""

import functools
from typing import Any, Callable, Dict, Optional, cast

from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.masks import IgnoresMask
from tf1compat._backend.keras.training_hooks import CallsPlainly
from tf1compat._legacy.keras.crossentropy import comes_from
from tf1compat._legacy.keras.parameters import old_constructor
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in
from tf1compat._types import Tensor

Loss = Callable[..., Tensor]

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


def _crossentropy(name: str, y_true: Tensor, y_pred: Tensor, from_logits: bool, **options: object) -> Tensor:
    """Keras 2's function, kept by an identity from going back to the logits where 1.15 did not."""
    goes_back = not from_logits and comes_from(y_pred, "Sigmoid" if name == "binary" else "Softmax")
    real = keras2.public(f"losses.{name}_crossentropy")
    return real(y_true, y_pred if goes_back else tf.identity(y_pred), from_logits, **options)


def binary_crossentropy(
    y_true: Tensor, y_pred: Tensor, from_logits: bool = False, label_smoothing: float = 0, **newer: object
) -> Tensor:
    return _crossentropy("binary", y_true, y_pred, from_logits, label_smoothing=label_smoothing, **newer)


def categorical_crossentropy(
    y_true: Tensor, y_pred: Tensor, from_logits: bool = False, label_smoothing: float = 0, **newer: object
) -> Tensor:
    """Smoothing divides by the size of the second dimension, even where that is not the number of classes."""
    if tf.is_tensor(label_smoothing) or label_smoothing:
        y_pred = tf.convert_to_tensor(y_pred)
        y_true, share = tf.cast(y_true, y_pred.dtype), tf.cast(label_smoothing, y_pred.dtype)
        y_true = y_true * (1 - share) + share / tf.cast(tf.shape(y_true)[1], y_pred.dtype)
    return _crossentropy("categorical", y_true, y_pred, from_logits, **newer)


def sparse_categorical_crossentropy(
    y_true: Tensor, y_pred: Tensor, from_logits: bool = False, axis: int = -1, **newer: object
) -> Tensor:
    return _crossentropy("sparse_categorical", y_true, y_pred, from_logits, axis=axis, **newer)


_CROSSENTROPIES: Dict[str, Loss] = {
    each.__name__: cast(Loss, each)
    for each in (binary_crossentropy, categorical_crossentropy, sparse_categorical_crossentropy)
}


def our_function(loss: Loss) -> Loss:
    name = getattr(loss, "__name__", "")
    return _CROSSENTROPIES[name] if name in _CROSSENTROPIES and loss is keras2.public(f"losses.{name}") else loss


def for_compile(loss: Any) -> object:
    """Keras chooses an accuracy and the shape of the targets by its own functions. A loaded model gets our classes."""
    if any(loss is ours for ours in _CROSSENTROPIES.values()):
        return keras2.public(f"losses.{loss.__name__}")
    name = type(loss).__name__
    if name in ("CosineSimilarity", *_CLASSES.split()) and type(loss) is keras2.public(f"losses.{name}"):
        return __getattr__(name).from_config(loss.get_config())
    return loss


def deserialize(name: Any, custom_objects: Optional[Dict[str, object]] = None) -> Loss:
    names = {**cosine_names(cosine_proximity), **(custom_objects or {})}
    return our_function(keras2.public("losses.deserialize")(name, names))


def get(identifier: Any) -> Any:
    if isinstance(identifier, str) and identifier in _COSINES:
        return cosine_proximity
    return our_function(keras2.public("losses.get")(identifier))


class _Similarity(Mixin):
    def call(self, y_true: Any, y_pred: Any) -> Any:
        return -super().call(y_true, y_pred)


class _OldCall(CallsPlainly):
    def _function(self) -> Loss:
        return our_function(super()._function())


def __getattr__(name: str) -> Any:
    if name == "CosineSimilarity":
        return plain_stand_in(keras2.public("losses.CosineSimilarity"), _Similarity, _OldCall, IgnoresMask)
    if name in _CLASSES.split():
        real = keras2.public(f"losses.{name}")
        repairs = [] if name == "Loss" else [_OldCall]
        return plain_stand_in(real, *old_constructor(real), *repairs, IgnoresMask)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
