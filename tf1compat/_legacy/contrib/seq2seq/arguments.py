"""Checks and conversions of the arguments that decoders, helpers and attention have in common."""

from typing import Any, Callable, Sequence

from tf1compat import errors
from tf1compat._backend import tf

_RANK_NAMES = ("a scalar", "a vector", "a matrix", "a tensor of rank 3")


def check_type(name: str, value: Any, kind: type) -> None:
    if not isinstance(value, kind):
        raise errors.InvalidTypeError(f"{name} must be an instance of {kind.__name__}, not {type(value).__name__}.")


def function(name: str, value: Any) -> Any:
    if not callable(value):
        raise errors.InvalidTypeError(f"{name} must be callable, which {type(value).__name__} is not.")
    return value


def optional_layer(name: str, value: Any) -> Any:
    """Accepts the layers of any Keras as well as those of `tf.layers`."""
    if value is not None and not (callable(value) and hasattr(value, "compute_output_shape")):
        raise errors.InvalidTypeError(
            f"{name} must be a Layer, not {type(value).__name__}.\nPass an object such as tf.layers.Dense(units)."
        )
    return value


def tensor(name: str, value: Any, ranks: Sequence[int], dtype: Any = None) -> Any:
    converted = tf.convert_to_tensor(value, dtype, name=name)
    if converted.shape.ndims not in ranks:
        wanted = " or ".join(_RANK_NAMES[rank] for rank in ranks)
        raise errors.InvalidValueError(f"{name} must be {wanted}, but its shape is {converted.shape}.")
    return converted


def embedding_function(embedding: Any) -> Callable[[Any], Any]:
    """An embedding is a function of ids, or a table to look them up in."""
    return embedding if callable(embedding) else lambda ids: tf.nn.embedding_lookup(embedding, ids)
