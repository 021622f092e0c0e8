"""Makes the branches of a cond of control flow v2 take a variable's value in place of its handle."""

import copy
import uuid
from typing import List, Optional

from tf1compat._backend import graphs, tf
from tf1compat._graph.functions import Body, callees
from tf1compat._graph.ops import CONDS
from tf1compat._types import Message, Op, Tensor

#: For an op that takes a handle: the op that takes a value, its attributes by their old names, and its old output.
_BY_VALUE = {
    "ReadVariableOp": ("Identity", {"dtype": "T"}, "value"),
    "ResourceGather": ("Gather", {"dtype": "Tparams", "Tindices": "Tindices"}, "output"),
    "ResourceGatherNd": ("GatherNd", {"dtype": "Tparams", "Tindices": "Tindices"}, "output"),
    "VariableShape": ("Shape", {"out_type": "out_type"}, "output"),
}


def pass_by_value(cond: Op, position: int, value: Tensor) -> bool:
    """Gives the cond `value` at that input. Returns False, with nothing changed, if a branch needs the handle."""
    node = cond.node_def
    functions = _rewrite_cond(node, position, value)
    if functions is None:
        return False
    library = tf.GraphDef()
    library.library.function.extend(functions)
    tf.import_graph_def(library)
    graphs.rewrite_cond(cond, node, position, value)
    return True


def _rewrite_cond(node: Message, position: int, value: Tensor) -> Optional[List[Message]]:
    """Edits the NodeDef, and returns the new functions that it calls."""
    functions: List[Message] = []
    for key, (name, first_argument, _) in zip(("then_branch", "else_branch"), callees(node)):
        branch = copy.deepcopy(graphs.function_definition(value.graph, name))
        called = _rewrite_branch(branch, position - first_argument, value)
        if called is None:
            return None
        branch.signature.name = node.attr[key].func.name = f"{name}_by_value_{uuid.uuid4().hex[:8]}"
        functions += [*called, branch]
    node.attr["Tin"].list.type[position - 1] = value.dtype.as_datatype_enum
    if "_read_only_resource_inputs" in node.attr:
        read_only = node.attr["_read_only_resource_inputs"].list.i
        read_only[:] = [index for index in read_only if index != position]
    return functions


def _rewrite_branch(branch: Message, index: int, value: Tensor) -> Optional[List[Message]]:
    argument, body = branch.signature.input_arg[index], Body(branch)
    name = argument.name
    if name in body.results:
        return None
    argument.Clear()
    argument.name, argument.type = name, value.dtype.as_datatype_enum
    if index in branch.arg_attr:
        del branch.arg_attr[index]
    if "_input_shapes" in branch.attr:
        branch.attr["_input_shapes"].list.shape[index].CopyFrom(value.shape.as_proto())

    functions: List[Message] = []
    for node, position in body.consumers[name]:
        if node.op in CONDS:
            called = _rewrite_cond(node, position, value)
            if called is None:
                return None
            functions += called
        elif node.op in _BY_VALUE and not ("batch_dims" in node.attr and node.attr["batch_dims"].i):
            _rewrite_reader(node, branch, value)
        else:
            return None
    return functions


def _rewrite_reader(node: Message, branch: Message, value: Tensor) -> None:
    node.op, renamed, output = _BY_VALUE[node.op]
    kept = {new: node.attr[old].type for old, new in renamed.items() if old in node.attr}
    node.ClearField("attr")
    for key, dtype in kept.items():
        node.attr[key].type = dtype
    if node.op == "Shape":
        node.attr["T"].type = value.dtype.as_datatype_enum
    moved = {f"{node.name}:{output}:0": f"{node.name}:output:0"}
    for consumer in branch.node_def:
        consumer.input[:] = [moved.get(source, source) for source in consumer.input]
    for result, source in list(branch.ret.items()):
        branch.ret[result] = moved.get(source, source)
