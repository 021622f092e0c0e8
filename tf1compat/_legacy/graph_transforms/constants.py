"""Computes now whatever does not depend on the inputs."""

from typing import Any, Dict, List, Set

from tf1compat._backend import graphs, tf
from tf1compat._graph.walks import reachable
from tf1compat._legacy.graph_transforms.job import Job, data_inputs, invalid, node_of
from tf1compat._legacy.stored.graphs import import_graph_def
from tf1compat._types import Graph, Message, Op

_NEVER = {"Enter", "Exit", "LoopCond", "Merge", "NextIteration", "NoOp", "Placeholder", "PlaceholderV2", "Switch"}


def _imported(graph_def: Message) -> Graph:
    for node in graph_def.node:
        node.device = ""
        node.attr.pop("_class", None)
    with tf.Graph().as_default() as graph:
        try:
            import_graph_def(graph_def, name="")
        except ValueError as error:
            raise invalid(f"fold_constants cannot import the graph: {error}") from error
    return graph


def _settle_shapes(job: Job, ops: List[Op]) -> None:
    """Where a shape is known, asking for it needs no input. Not in a loop or a cond, where the input says when."""
    gated = reachable([op for op in ops if op.type == "Switch"], _readers)
    for op in ops:
        if op.type in ("Rank", "Shape", "Size") and op not in gated:
            shape = op.inputs[0].shape
            if shape.is_fully_defined() or (op.type == "Rank" and shape.ndims is not None):
                answer = {"Rank": shape.ndims, "Shape": shape.as_list(), "Size": shape.num_elements()}[op.type]
                job.add_constant(op.name, answer, op.outputs[0].dtype)


def _readers(op: Op) -> List[Op]:
    return [reader for tensor in op.outputs for reader in tensor.consumers()]


def _constant_nodes(job: Job, ops: List[Op]) -> Set[str]:
    readers: Dict[str, List[str]] = {name: [] for name in job.nodes}
    for node in job.nodes.values():
        for source in node.input:
            readers[node_of(source)].append(node.name)

    def varies(op: Op) -> bool:
        has_no_value = any(tensor.dtype in (tf.resource, tf.variant) for tensor in op.outputs)
        return op.type in _NEVER or has_no_value or graphs.is_stateful(op.graph, op.type)

    candidates = {op.name for op in ops if not varies(op)} - set(job.inputs)
    return set(job.nodes) - reachable(set(job.nodes) - candidates, readers.__getitem__)


def _evaluate(job: Job, tensors: List[str]) -> Dict[str, Any]:
    graph = _imported(job.graph_def(job.needed_for(map(node_of, tensors))))
    with tf.Session(graph=graph, config=tf.ConfigProto(device_count={"GPU": 0})) as session:
        values = session.run(tensors)
    return {name: (value, graph.get_tensor_by_name(name).dtype) for name, value in zip(tensors, values)}


def _cut_at_inputs(job: Job) -> None:
    job.keep(job.needed_for(job.ends))
    for name in job.inputs:
        node = job.nodes[name]
        if node.op not in ("Placeholder", "PlaceholderWithDefault"):
            raise invalid(
                f"The input {name} is a {node.op}. Make it a placeholder by running strip_unused_nodes first."
            )
        node.op = "Placeholder"
        del node.input[:]


def _with_port(source: str) -> str:
    return source if ":" in source else f"{source}:0"


def fold_constants(job: Job) -> None:
    _cut_at_inputs(job)
    if job.flag("clear_output_shapes", True):
        for node in job.nodes.values():
            node.attr.pop("_output_shapes", None)
    kept_types, kept_names = job.options.get("exclude_op", []), job.options.get("exclude_node", [])
    ops = _imported(job.graph_def()).get_operations()
    ops = [op for op in ops if op.name in job.nodes and op.type not in kept_types and op.name not in kept_names]
    _settle_shapes(job, ops)
    constant = _constant_nodes(job, ops)
    others = [node for node in job.nodes.values() if node.name not in constant]
    read = [*(source for node in others for source in data_inputs(node)), *job.outputs]
    computed = {_with_port(s) for s in read if node_of(s) in constant and job.nodes[node_of(s)].op != "Const"}
    largest = job.option("max_constant_size_in_bytes", 10 << 20, int)
    successors, with_several = {}, {node_of(tensor) for tensor in computed if not tensor.endswith(":0")}
    for tensor, (value, dtype) in _evaluate(job, sorted(computed)).items() if computed else ():
        name, _, port = tensor.partition(":")
        if getattr(value, "nbytes", 0) <= largest:
            successors[tensor] = job.add_constant(
                f"{name}/_{port}__cf__" if name in with_several else name, value, dtype
            )
    for node in others:
        node.input[:] = [successors.get(_with_port(source), source) for source in node.input]
    job.keep(job.needed_for(job.ends))
