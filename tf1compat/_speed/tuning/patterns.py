"""Matches the expression behind a tensor against a pattern."""

from typing import Dict, NamedTuple, Optional, Sequence, Union

from tf1compat._backend import tf
from tf1compat._types import Tensor

Found = Dict[str, Tensor]
ADD = "Add|AddV2"
_COMMUTATIVE = ("Add", "AddV2", "Mul", "LogicalAnd")


class OpPattern(NamedTuple):
    #: Separated by "|".
    types: str
    #: Patterns for the first inputs.
    inputs: Sequence["Pattern"]
    #: Under which the op's output is found.
    name: str
    output: int


Pattern = Union[OpPattern, str, int]


def op(types: str, *inputs: Pattern, name: str = "", output: int = 0) -> OpPattern:
    return OpPattern(types, inputs, name, output)


def scalar_value(tensor: Tensor) -> Optional[float]:
    """None unless it is a scalar constant. Unlike `get_static_value`, this leaves the tensor feedable."""
    if tensor.op.type != "Const":
        return None
    value = tf.make_ndarray(tensor.op.get_attr("value"))
    return None if value.ndim else value.item()


def match(tensor: Tensor, pattern: Pattern, found: Optional[Found] = None) -> Optional[Found]:
    """`found` with the tensors that the pattern names, or None.

    A pattern is an `op`, a number for that constant, or a name, which stands for one tensor wherever it occurs.
    """
    found = found or {}
    if isinstance(pattern, str):
        return {**found, pattern: tensor} if found.get(pattern, tensor) is tensor else None
    if not isinstance(pattern, OpPattern):
        return found if scalar_value(tensor) == pattern else None
    if tensor.op.type not in pattern.types.split("|") or tensor.value_index != pattern.output:
        return None
    inputs = list(tensor.op.inputs)
    for order in [inputs, inputs[::-1]] if tensor.op.type in _COMMUTATIVE else [inputs]:
        attempt = match(tensor, pattern.name, found) if pattern.name else found
        for source, wanted in zip(order, pattern.inputs):
            attempt = None if attempt is None else match(source, wanted, attempt)
        if attempt is not None:
            return attempt
    return None


def is_zero(tensor: Tensor) -> bool:
    if tensor.op.type == "Const":
        return not tf.make_ndarray(tensor.op.get_attr("value")).any()
    return match(tensor, op("Fill", "shape", 0)) is not None
