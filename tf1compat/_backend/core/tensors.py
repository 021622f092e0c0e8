"""`tf.Tensor` as the exact class of graph tensors, and `tf.Operation` made from a NodeDef.

Later releases split both classes, and give their state to C++.
"""

import sys
from types import FrameType
from typing import Any, Callable, Dict, Optional, Tuple

from tf1compat import _patches
from tf1compat._backend import RELEASE, tf

#: Whether a frame only finds out if an attribute exists.
IsTrying = Callable[[FrameType], bool]

_AnyTensor = tf.Tensor
#: The class that graph tensors have.
Tensor: type = _AnyTensor


class _StandsForAnyTensor(type):
    """To `isinstance`, a subclass or an added method, the class is still that of all tensors, eager ones included."""

    displaced: Dict[str, object] = {}

    def __new__(cls, name: str, bases: Tuple[type, ...], namespace: Dict[str, object]) -> Any:
        if not any(isinstance(base, cls) for base in bases):
            return super().__new__(cls, name, bases, namespace)
        return type(name, tuple(_AnyTensor if isinstance(base, cls) else base for base in bases), namespace)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _AnyTensor)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return issubclass(subclass, _AnyTensor)

    def __eq__(cls, other: object) -> bool:
        """A dataset's `output_classes` holds the base class."""
        return other is cls or other is _AnyTensor

    # By identity, so that the caches of `isinstance` keep the two apart.
    __hash__ = type.__hash__

    def __setattr__(cls, name: str, value: object) -> None:
        if name in vars(_AnyTensor):
            cls.displaced.setdefault(name, vars(_AnyTensor)[name])
        setattr(_AnyTensor, name, value)

    def __delattr__(cls, name: str) -> None:
        # This is how `mock.patch` undoes its work on an inherited attribute.
        delattr(_AnyTensor, name)
        if name in cls.displaced:
            setattr(_AnyTensor, name, cls.displaced.pop(name))


def _hidden_rank(is_trying: IsTrying) -> property:
    """1.15's graph tensors had no `ndim`, by which scripts tell an array from a tensor."""

    def ndim(tensor: Any) -> Optional[int]:
        caller = sys._getframe(1)
        # After a failure, TensorFlow's `__getattr__` asks again.
        is_second_try = caller.f_code is _AnyTensor.__getattr__.__code__
        if is_second_try or is_trying(caller):
            raise AttributeError("'Tensor' object has no attribute 'ndim'")
        return tensor.shape.rank

    return property(ndim)


def unite_tensor_classes(is_trying: IsTrying) -> None:
    global Tensor
    if RELEASE < (2, 14):
        return
    from tensorflow.python.framework import ops

    symbolic, next_id = ops.SymbolicTensor, ops.uid
    allocate: Any = symbolic.__mro__[1].__new__
    namespace = {
        # Array libraries tell a tensor by its class's module.
        "__module__": ops.__name__,
        "__doc__": _AnyTensor.__doc__,
        # Hides a slot of the C++ class, so that the cached shape is in `__dict__`, where scripts overwrite it.
        "_shape_val": None,
        "ndim": _hidden_rank(is_trying),
        "_value_index": property(lambda tensor: tensor.value_index),
    }
    graph_tensor = _StandsForAnyTensor("Tensor", (symbolic,), namespace)

    def new(cls: type, op: Any, value_index: int, dtype: Any, unique_id: Any = None) -> Any:
        unique_id = next_id() if unique_id is None else unique_id
        return allocate(graph_tensor, op, value_index, tf.as_dtype(dtype), unique_id)

    _patches.replace("tensor class", symbolic, "__new__", staticmethod(new))
    _patches.replace("tensor class", ops, "Tensor", graph_tensor)
    Tensor = graph_tensor


def construct_operations() -> None:
    """The C++ constructor takes a pointer, and aborts the process on anything else."""
    if "__init__" in vars(tf.Operation):
        return
    allocate, from_node_def = tf.Operation.__new__, tf.Operation.from_node_def.__func__

    def new(cls: Any, node_def: Any, *arguments: Any, **options: Any) -> Any:
        if type(node_def).__name__ == "TF_Operation":
            return allocate(cls, node_def, *arguments, **options)
        return from_node_def(cls, node_def, *arguments, **options)

    _patches.replace("operation constructor", tf.Operation, "__new__", staticmethod(new))
