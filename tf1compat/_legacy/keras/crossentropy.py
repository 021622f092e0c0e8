"""The cross-entropies of `tf.keras.backend`, which stand-alone Keras 2.3 uses too.

1.15 went back to the logits if the very last op was the activation, and never when it was told that it had logits.
Later releases go back more often, or less, which shows where probabilities round to 0 or 1.
"""

from typing import Optional

from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._types import Tensor


def comes_from(output: Tensor, activation: str) -> bool:
    op = getattr(output, "op", None) if isinstance(output, tf.Tensor) else None  # an eager tensor has none
    return op is not None and op.type == activation


def _logits(output: Tensor, from_logits: bool, activation: str) -> Optional[Tensor]:
    if from_logits:
        return output
    return output.op.inputs[0] if comes_from(output, activation) else None


def _clipped(probabilities: Tensor) -> Tensor:
    probabilities = tf.convert_to_tensor(probabilities)
    least = tf.constant(keras2.public("backend.epsilon")(), probabilities.dtype.base_dtype)
    return tf.clip_by_value(probabilities, least, 1 - least)


def binary_crossentropy(target: Tensor, output: Tensor, from_logits: bool = False) -> Tensor:
    logits = _logits(output, from_logits, "Sigmoid")
    if logits is not None:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=target, logits=logits)
    yes, margin = _clipped(output), keras2.public("backend.epsilon")()
    return -(target * tf.log(yes + margin) + (1 - target) * tf.log(1 - yes + margin))


def categorical_crossentropy(target: Tensor, output: Tensor, from_logits: bool = False, axis: int = -1) -> Tensor:
    logits = _logits(output, from_logits, "Softmax")
    if logits is not None:
        return tf.nn.softmax_cross_entropy_with_logits_v2(target, logits, axis)
    shares = output / tf.reduce_sum(output, axis, keepdims=True)
    return -tf.reduce_sum(target * tf.log(_clipped(shares)), axis)


def sparse_categorical_crossentropy(
    target: Tensor, output: Tensor, from_logits: bool = False, axis: int = -1
) -> Tensor:
    logits = _logits(output, from_logits, "Softmax")
    # The identity keeps Keras 2 from going back any further.
    logits = tf.log(_clipped(output)) if logits is None else tf.identity(logits)
    return keras2.public("backend.sparse_categorical_crossentropy")(target, logits, True, axis)
