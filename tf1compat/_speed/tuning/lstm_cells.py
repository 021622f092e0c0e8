"""Recognises one step of a plain LSTM cell."""

from typing import Optional

from tf1compat._speed.tuning.patterns import ADD, Found, OpPattern, Pattern, match, op, scalar_value
from tf1compat._types import Tensor


def _gate(activation: str, place: int) -> OpPattern:
    return op(activation, op("Split", 1, "gates", output=place))


_FORGET = op("Sigmoid", op(ADD, op("Split", 1, "gates", output=2), op("Const", name="forget bias")))


def match_cell(new_h: Tensor, c: Pattern, h: Pattern) -> Optional[Found]:
    """`c` and `h` match the state before the step. Also finds "x", "kernel", "bias", "product", "new c" and "new h"."""
    new_c = op(ADD, op("Mul", c, _FORGET), op("Mul", _gate("Sigmoid", 0), _gate("Tanh", 1)), name="new c")
    product = op("MatMul", op("ConcatV2", "x", h, 1), "kernel", name="product")
    cell = match(new_h, op("Mul", op("Tanh", new_c), _gate("Sigmoid", 3), name="new h"))
    cell = cell and match(cell["gates"], op("BiasAdd", product, "bias"), cell)
    if not cell or scalar_value(cell["forget bias"]) is None:
        return None
    splits = [consumer.get_attr("num_split") for consumer in cell["gates"].consumers() if consumer.type == "Split"]
    is_transposed = any(cell["product"].op.get_attr(side) for side in ("transpose_a", "transpose_b"))
    return cell if splits == [4] and not is_transposed else None


def forget_bias(cell: Found) -> float:
    return scalar_value(cell["forget bias"]) or 0.0
