"""Recognises a write that changes nothing in some branch.

Fused batch norm with a `training` tensor always writes its moving statistics, but at inference,
the only time it reads them, it subtracts a difference times zero.
"""

from typing import Optional

from tf1compat._backend import tf
from tf1compat._graph.flow import Condition, Conditions, Flow, exclude_each_other
from tf1compat._graph.functions import Library, callees, producer
from tf1compat._graph.ops import CONDS, MERGES, SWITCHES
from tf1compat._types import Message, Op, Tensor

_DEEPEST = 16


def is_inert(write: Op, given: Conditions, flow: Flow, library: Library) -> bool:
    """Whether `write` provably adds or subtracts zero whenever `given` holds."""
    if not given or not write.type.startswith(("AssignAdd", "AssignSub")):
        return False

    def value(tensor: Tensor, depth: int) -> Optional[float]:
        op = tensor.op
        if depth > _DEEPEST:
            return None
        if op.type == "Const":
            return _scalar(op.get_attr("value"))
        if op.type == "ZerosLike":
            return 0.0
        if op.type in SWITCHES or op.type in ("Identity", "Cast"):
            return value(op.inputs[0], depth + 1)
        if op.type in CONDS:
            return _branch_result(tensor, given, library)
        if op.type in MERGES and not flow.loops[op]:
            choices = [each for each in op.inputs if not exclude_each_other(flow.conditions_of(each), given)]
        elif op.type in ("Select", "SelectV2"):
            choices = list(op.inputs)[1:]
        elif op.type in ("Mul", "Sub"):
            left, right = (value(each, depth + 1) for each in op.inputs)
            if op.type == "Mul":
                return 0.0 if 0.0 in (left, right) else None
            return None if left is None or right is None else left - right
        else:
            return None
        values = {value(each, depth + 1) for each in choices}
        return values.pop() if len(values) == 1 else None

    return value(write.inputs[1], 0) == 0.0


def _scalar(proto: Message) -> Optional[float]:
    return None if proto.tensor_shape.dim or proto.dtype == tf.string else float(tf.make_ndarray(proto))


def _branch_result(tensor: Tensor, given: Conditions, library: Library) -> Optional[float]:
    for name, _, branch in callees(tensor.op.node_def):
        if exclude_each_other(frozenset({Condition.of(tensor.op.inputs[0], not branch)}), given):
            body = library.body(name)
            node = body.nodes.get(body.results[tensor.value_index])
            while node is not None and node.op == "Identity":
                node = body.nodes.get(producer(node.input[0]))
            if node is not None and node.op == "Const":
                return _scalar(node.attr["value"].tensor)
    return None
