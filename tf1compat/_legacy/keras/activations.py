"""`tf.keras.activations`. Keras 2's softmax and sigmoid note their logits, which any cross-entropy then takes.

So a softmax under a binary cross-entropy would be trained as a sigmoid, and a sigmoid under a categorical as a softmax.
"""

from typing import Callable, Dict, Optional, Union

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._types import Tensor

Activation = Callable[[Tensor], Tensor]


def sigmoid(x: Tensor) -> Tensor:
    return tf.sigmoid(x)


def softmax(x: Tensor, axis: int = -1) -> Tensor:
    """Of a matrix always by rows. Of more dimensions it is a quotient, behind which no loss finds the logits."""
    rank = x.shape.ndims
    if rank == 2:
        return tf.nn.softmax(x)
    if rank is not None and rank < 2:
        raise errors.InvalidValueError(f"The activation softmax needs a batch of vectors, not the shape {x.shape}.")
    powers = tf.exp(x - tf.reduce_max(x, axis, keepdims=True))
    return powers / tf.reduce_sum(powers, axis, keepdims=True)


def as_ours(activation: Activation) -> Activation:
    """Replaces what Keras 2 makes from a name."""
    twins = (ours for ours in (sigmoid, softmax) if activation is keras2.public(f"activations.{ours.__name__}"))
    return next(twins, activation)  # type: ignore[arg-type]


def deserialize(name: str, custom_objects: Optional[Dict[str, object]] = None) -> Activation:
    return as_ours(keras2.public("activations.deserialize")(name, custom_objects))


def get(identifier: Union[str, Activation, None]) -> Activation:
    return as_ours(keras2.public("activations.get")(identifier))
