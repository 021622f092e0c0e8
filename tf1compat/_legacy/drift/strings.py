"""Splitting strings."""

from typing import Optional

from tf1compat._backend import tf
from tf1compat._legacy.drift._common import either
from tf1compat._types import TensorLike


def split(
    input: TensorLike = None,
    sep: TensorLike = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: TensorLike = None,
    name: Optional[str] = None,
) -> TensorLike:
    """The words of each string. Those of a single string, asked for as a ragged tensor, have no batch axis."""
    strings = either("input", input, "source", source)
    words = tf.strings.split(strings, sep, maxsplit, result_type, name=name)
    is_single = strings.shape == () if hasattr(strings, "shape") else isinstance(strings, (str, bytes))
    return words.values if is_single and isinstance(words, tf.RaggedTensor) else words
