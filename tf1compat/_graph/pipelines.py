"""Whether an input pipeline shares state with the script that reads it."""

from typing import Iterator

from tf1compat import errors
from tf1compat._backend import graphs, tf
from tf1compat._graph.ops import VARIABLES
from tf1compat._graph.walks import ancestors
from tf1compat._types import Graph, Message, Op


def _nodes_called(node: Message, graph: Graph) -> Iterator[Message]:
    for value in node.attr.values():
        for function in [value.func] if value.func.name else value.list.func:
            for inner in graphs.function_definition(graph, function.name).node_def:
                yield inner
                yield from _nodes_called(inner, graph)


def _is_shared_stage(op: Op) -> bool:
    if not any(output.dtype == tf.variant for output in op.outputs):
        return False
    takes_a_variable = any(tensor.op.type in VARIABLES for tensor in op.inputs if tensor.dtype == tf.resource)
    try:
        return takes_a_variable or any("PyFunc" in node.op for node in _nodes_called(op.node_def, op.graph))
    except errors.InvalidValueError:
        return True  # The function is another graph's, so it may.


def sees_the_script(dataset: Op) -> bool:
    """Whether any stage up to this one calls Python or uses a variable."""
    return any(map(_is_shared_stage, ancestors([dataset])))
