"""Helpers of `tensorflow.python.framework.ops` and its neighbours that were removed or changed."""

from typing import Callable, Dict, List, Optional, Union

from tensorflow.python.framework import ops, tensor_util
from tensorflow.python.saved_model import nested_structure_coder

from tf1compat import _patches, errors
from tf1compat._backend import tf
from tf1compat._types import Message

_registered: List[type] = []


def register_dense_tensor_like_type(tensor_type: type) -> None:
    """Lets the objects of a class pass `tf.is_tensor`. The class needs the properties `name` and `dtype`."""
    for name in ("name", "dtype"):
        if not isinstance(getattr(tensor_type, name, None), property):
            raise errors.InvalidTypeError(f"{tensor_type.__name__} cannot pass for a tensor: `{name}` is no property.")
    _registered.append(tensor_type)
    if hasattr(tensor_util, "tf_type_classes"):
        _patches.replace("tensor-likes", tensor_util, "tf_type_classes", (*tensor_util.tf_type_classes, tensor_type))
    else:
        _patches.replace("tensor-likes", tensor_type, "is_tensor_like", True)


def is_dense_tensor_like(t: object) -> bool:
    return isinstance(t, tuple(_registered)) or ops.is_dense_tensor_like(t)


def node_def(
    op_type: str,
    name: str,
    device: Union[str, Callable[[Message], str], None] = None,
    attrs: Optional[Dict[str, Message]] = None,
) -> Message:
    node = tf.NodeDef(op=op_type, name=name, attr=attrs)
    if device is not None:
        placed = device(node) if callable(device) else device
        node.device = placed.to_string() if hasattr(placed, "to_string") else placed
    return node


def set_call_cpp_shape_fn(call_cpp_shape_fn: Callable[..., object]) -> None:
    """Had no effect once `common_shapes` was imported, which importing TensorFlow did."""


class StructureCoder:
    """Turns nests into protos and back. Its methods became functions of their module."""

    def __getattr__(self, name: str) -> Callable[..., object]:
        original = getattr(nested_structure_coder, "StructureCoder", None)
        return getattr(original() if original else nested_structure_coder, name)
