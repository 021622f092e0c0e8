"""The edits of a built graph that have no public form."""

from typing import Iterable, List, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._types import Graph, Message, Op, Tensor


def op_like(op: Op, node_def: Message, graph: Graph, inputs: Sequence[Tensor]) -> Op:
    """An op with the types of `op`. No name scope, device scope or control dependency in force applies to it."""
    make = getattr(tf.Operation, "from_node_def", tf.Operation)
    output_types = [output.dtype for output in op.outputs]
    made = make(node_def, graph, list(inputs), output_types, [], list(op._input_types), None, op.op_def)
    set_forward_op(made, op._original_op)
    return made


def set_forward_op(op: Op, forward: Optional[Op]) -> None:
    op._original_op = forward


def set_gradient(op: Op, registered_name: str) -> None:
    op._set_attr("_gradient_op_type", tf.AttrValue(s=registered_name.encode()))


def age(op: Op) -> int:
    """Sorts ops in the order in which they were made."""
    return op._id


def loop_ends(ops: Iterable[Op]) -> List[Tuple[List[Op], List[Op]]]:
    """The entries and the exits of each while loop that one of `ops` is in."""
    contexts = dict.fromkeys(op._control_flow_context for op in ops)
    loops = [context for context in contexts if context and context.IsWhileContext()]
    return [([t.op for t in loop.loop_enters], [t.op for t in loop.loop_exits]) for loop in loops]
