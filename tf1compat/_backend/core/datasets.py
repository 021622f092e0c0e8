"""Keeps a dataset that calls Python or uses a variable from running ahead of its reader."""

import functools
from typing import Iterator, Optional

from tensorflow.python.data.ops import dataset_ops, iterator_ops

from tf1compat import _patches, errors
from tf1compat._backend import RELEASE, graphs, tf
from tf1compat._graph.ops import VARIABLES
from tf1compat._graph.walks import ancestors
from tf1compat._types import Dataset, Graph, Message, Op


def _nodes_called(node: Message, graph: Graph) -> Iterator[Message]:
    for value in node.attr.values():
        for function in [value.func] if value.func.name else value.list.func:
            for inner in graphs.function_definition(graph, function.name).node_def:
                yield inner
                yield from _nodes_called(inner, graph)


def _sees_the_script(op: Op) -> bool:
    if not any(output.dtype == tf.variant for output in op.outputs):
        return False
    takes_a_variable = any(tensor.op.type in VARIABLES for tensor in op.inputs if tensor.dtype == tf.resource)
    try:
        return takes_a_variable or any("PyFunc" in node.op for node in _nodes_called(op.node_def, op.graph))
    except errors.InvalidValueError:
        return True  # The function is another graph's. In step is never wrong.


def _in_step(dataset: Dataset) -> Dataset:
    """Later releases prefetch and map in parallel unasked. Where nothing can tell, that stays."""
    if tf.executing_eagerly() or not any(map(_sees_the_script, ancestors([dataset._variant_tensor.op]))):
        return dataset
    options = tf.data.Options()
    for switch in ("inject_prefetch", "map_parallelization"):
        if getattr(dataset._options_attr.experimental_optimization, switch, False) is None:
            setattr(options.experimental_optimization, switch, False)
    return dataset.with_options(options)


def keep_in_step() -> None:
    if RELEASE < (2, 6):
        return
    finish, make_initializer = dataset_ops.DatasetV2._apply_debug_options, iterator_ops.Iterator.make_initializer

    def finish_in_step(dataset: Dataset) -> Dataset:
        return finish(_in_step(dataset))

    @functools.wraps(make_initializer)
    def initialize_in_step(self: object, dataset: Dataset, name: Optional[str] = None) -> Op:
        return make_initializer(self, _in_step(dataset), name)

    _patches.replace("datasets", dataset_ops.DatasetV2, "_apply_debug_options", finish_in_step)
    _patches.replace("datasets", iterator_ops.Iterator, "make_initializer", initialize_in_step)
