"""Initial values that follow another variable, without the feeds that its own initial value needs."""

from typing import Dict, Optional

from tf1compat._backend import tf
from tf1compat._graph.accesses import variable_behind
from tf1compat._graph.flow import Flow, copy_op, origin
from tf1compat._graph.ops import CONDS, MERGES
from tf1compat._types import Op, Tensor, Variable


def initial_value_now(slot: Variable) -> Tensor:
    """The slot's initial value, given that the variables it follows are initialised.

    TensorFlow writes "the variable if initialised, else its initial value", and a session demands the
    feeds of both branches. This keeps the first.
    """
    initial = slot.initial_value
    flow = Flow([initial.op])
    changed: Dict[Op, Op] = {}
    for op in flow:
        variable = _guarded_variable(op, flow)
        if variable is not None:
            changed[op] = _read(variable).op
        elif not flow.conditions[op] and any(tensor.op in changed for tensor in op.inputs):
            inputs = [changed[t.op].outputs[t.value_index] if t.op in changed else t for t in op.inputs]
            changed[op] = copy_op(op, inputs, op.type)
    return changed[initial.op].outputs[initial.value_index] if initial.op in changed else initial


def _guarded_variable(op: Op, flow: Flow) -> Optional[Op]:
    """The variable, if `op` ends a cond on whether it is initialised."""
    if op.type in CONDS:
        predicates = [op.inputs[0]]
    elif op.type in MERGES and not flow.loops[op]:
        predicates = [condition.predicate for condition in flow.conditions_of(op.inputs[0]) - flow.conditions[op]]
    else:
        return None
    for test in (origin(predicate).op for predicate in predicates):
        if test.type in ("IsVariableInitialized", "VarIsInitializedOp"):
            return variable_behind(test.inputs[0])
    return None


def _read(variable: Op) -> Tensor:
    with tf.device(variable.device):
        if variable.type == "VarHandleOp":
            return tf.raw_ops.ReadVariableOp(resource=variable.outputs[0], dtype=variable.get_attr("dtype"))
        return tf.identity(variable.outputs[0])
