"""`fuse_op` and `print_op` of `tf.contrib.framework`."""

from typing import Dict, List, Optional, Sequence, Set, Union

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._types import Tensor, TensorLike

Printable = Union[TensorLike, tf.SparseTensor, tf.TensorArray]


def _upstream(nodes: Dict[str, tf.NodeDef], ends: Sequence[str], stops: Sequence[str] = ()) -> Set[str]:
    """The `ends` and all that they need, as far as the `stops`, which are left out."""
    found: Set[str] = set()
    waiting = list(ends)
    while waiting:
        name = waiting.pop().lstrip("^").partition(":")[0]
        if name not in found and name not in stops:
            found.add(name)
            waiting += nodes[name].input
    return found


def fuse_op(
    graph_def: tf.GraphDef,
    input_nodes: List[str],
    output_nodes: List[str],
    output_dtypes: Sequence[int],
    output_quantized: bool,
    op_name: str,
    op_type: str,
) -> tf.GraphDef:
    """A copy of the graph with one new node in the place of all that lies between the inputs and the outputs."""
    if not isinstance(graph_def, tf.GraphDef) or isinstance(input_nodes, str) or isinstance(output_nodes, str):
        raise errors.InvalidTypeError("fuse_op takes a GraphDef, and two lists of the names of its nodes.")
    nodes = {node.name: node for node in graph_def.node}
    # AssertionError, as in 1.15.
    assert {*input_nodes, *output_nodes} <= set(nodes), f"The graph lacks some of {input_nodes + output_nodes}."
    assert all(len(nodes[name].input) == 1 for name in output_nodes), "Each output node must have one input."
    before, between = _upstream(nodes, input_nodes), _upstream(nodes, output_nodes, input_nodes)
    if before & between:
        raise errors.InvalidTypeError(f"The fused nodes also read {sorted(before & between)}. Add to input_nodes.")
    fused = tf.GraphDef(versions=graph_def.versions, library=graph_def.library)
    fused.node.extend(node for node in graph_def.node if node.name in before)
    attributes = fused.node.add(name=op_name, op=op_type, input=input_nodes).attr
    attributes["_output_types"].list.type.extend(output_dtypes)
    attributes["_output_quantized"].b = output_quantized
    for port, name in enumerate(output_nodes):
        fused.node.extend([nodes[name]])
        fused.node[-1].input[0] = f"{op_name}:{port}" if port else op_name
    fused.node.extend(node for node in graph_def.node if node.name not in before and node.name not in between)
    return fused


def _contents(value: Printable) -> Dict[str, Tensor]:
    if isinstance(value, tf.SparseTensor):
        return {"shape": value.dense_shape, "indices": value.indices, "values": value.values}
    if not isinstance(value, tf.TensorArray) and not tf.is_tensor(value):
        raise errors.InvalidValueError(f"print_op prints tensors, variables and TensorArrays, not {value!r}.")
    dense = value.stack() if isinstance(value, tf.TensorArray) else tf.convert_to_tensor(value)
    return {"shape": tf.shape(dense), "values": dense}


def print_op(
    input_: Printable,
    data: Optional[Sequence[Printable]] = None,
    message: Optional[str] = None,
    first_n: Optional[int] = None,
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_shape: bool = True,
    summarize_indicator_vector: bool = True,
    name: Optional[str] = None,
) -> Printable:
    """`input_`, which prints itself and `data`, each with a description, whenever it is run."""
    items: List[TensorLike] = []
    for value in [input_, *(data or ())]:
        parts = _contents(value)
        if print_tensor_name and hasattr(value, "name"):
            items.append(value.name)
        if print_tensor_type:
            items.append(parts["values"].dtype.name)
        if summarize_indicator_vector and parts["values"].dtype == tf.bool:
            parts["first true"] = tf.where(tf.reshape(parts["values"], [-1]))[:1, 0]
        items += [item for part in parts.items() if print_shape or part[0] != "shape" for item in part]

    def printing(carrier: TensorLike) -> Tensor:
        return tf.Print(carrier, items, message or "", first_n, summarize, name)

    if isinstance(input_, tf.SparseTensor):
        return tf.SparseTensor(input_.indices, printing(input_.values), input_.dense_shape)
    if isinstance(input_, tf.TensorArray):
        with tf.control_dependencies([printing(0)]):
            return input_.identity()
    return printing(input_)
