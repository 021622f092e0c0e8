"""Private helpers for shapes, which were removed. Code that wraps custom ops imports them."""

from typing import Any, Callable, List, Optional

from tf1compat import errors
from tf1compat._backend import tf


def scalar() -> Any:
    return tf.TensorShape([])


def vector(length: Any) -> Any:
    return tf.TensorShape([length])


def matrix(rows: Any, cols: Any) -> Any:
    return tf.TensorShape([rows, cols])


def rank(tensor: Any) -> Optional[int]:
    return tensor.shape.ndims if isinstance(tensor, tf.Tensor) else None


def has_fully_defined_shape(tensor: Any) -> bool:
    return tensor.shape.is_fully_defined()


def no_outputs(unused_op: Any) -> List[Any]:
    return []


def scalar_shape(unused_op: Any) -> List[Any]:
    return [scalar()]


def unchanged_shape(op: Any) -> List[Any]:
    return [op.inputs[0].shape]


def unknown_shape(op: Any) -> List[Any]:
    return [tf.TensorShape(None) for _ in op.outputs]


def call_cpp_shape_fn(op: Any, require_shape_fn: bool = True) -> List[Any]:
    """The shapes that the op's C++ shape function gave when the op was made."""
    return [output.shape for output in op.outputs]


class RegisterShape:
    """Declares a Python shape function. TensorFlow 1.15 never called one either: shapes come from the C++ op."""

    def __init__(self, op_type: str) -> None:
        if not isinstance(op_type, str):
            raise errors.InvalidTypeError(f"RegisterShape takes the name of an op type, not {op_type!r}.")

    def __call__(self, f: Optional[Callable[..., Any]]) -> Optional[Callable[..., Any]]:
        return f
