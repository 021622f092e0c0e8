"""Makes a graph of TensorFlow 1.15's importable on the installed release, in memory."""

import functools
from typing import Any, Iterator, Set

from tf1compat import _repairs, errors
from tf1compat._backend import tf
from tf1compat._backend.stored import is_registered

_SHAPES = "_output_shapes"
_BATCH_NORM_GRADIENTS = {"FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3"}
# Graphs from before 1.0 record a scalar for the handles of these ops, which 1.15 let pass.
_OLD_HANDLES = set(
    """Barrier BarrierIncompleteSize BarrierReadySize FIFOQueue FixedLengthRecordReader HashTable IdentityReader
    MutableHashTable MutableHashTableOfTensors PaddingFIFOQueue PriorityQueue QueueSize RandomShuffleQueue Stack
    TFRecordReader TextLineReader WholeFileReader""".split()
)
_MISRECORDED = _BATCH_NORM_GRADIENTS | _OLD_HANDLES
_BLOCK_CELLS = {"GRUBlockCell", "LSTMBlockCell"}


def _nodes(graph_def: Any) -> Iterator[Any]:
    yield from graph_def.node
    for function in graph_def.library.function:
        yield from function.node_def


@functools.lru_cache(maxsize=None)
def _gather_tree_library() -> Any:
    """GatherTree as a function of plain ops, listed after the functions that it calls."""
    from tf1compat._legacy.contrib.seq2seq.gather_tree import gather_tree

    inputs = [tf.TensorSpec([None] * rank, tf.int32) for rank in (3, 3, 1, 0)]
    with tf.Graph().as_default() as graph:
        traced = tf.function(lambda *tensors: gather_tree(*tensors), autograph=False).get_concrete_function(*inputs)
        traced.add_to_graph(graph)
    library = graph.as_graph_def().library
    library.function.sort(key=lambda function: function.signature.name == tf.compat.as_str(traced.name))
    main = library.function[-1]
    main.signature.name += "_GatherTree"
    # Inside a function, the next node refers to this output by the name that the op gave it.
    output = main.signature.output_arg[0]
    main.ret["beams"] = main.ret.pop(output.name)
    output.name = "beams"
    return library


def _replace_gather_tree(graph_def: Any) -> None:
    library = _gather_tree_library()
    for node in _nodes(graph_def):
        if node.op == "GatherTree":
            node.op = library.function[-1].signature.name
            node.attr.pop("T", None)
            if _SHAPES not in node.attr:
                node.attr[_SHAPES].list.shape.add().CopyFrom(tf.TensorShape([None] * 3).as_proto())
    graph_def.library.MergeFrom(library)
    _repairs.note("GatherTree", "computed with plain ops in an imported graph")


def _forget_shapes(graph_def: Any) -> None:
    """Other shapes were recorded for these ops than later releases infer."""
    for node in _nodes(graph_def):
        if node.op in _MISRECORDED and _SHAPES in node.attr:
            del node.attr[_SHAPES]
            _repairs.note(node.op.partition("V")[0], "imported without its recorded shapes")


def _refuse(graph_def: Any, unknown: Set[str], source: str) -> None:
    examples = {node.op: node.name for node in _nodes(graph_def) if node.op in unknown}
    listing = ", ".join(f"{op} (node {name!r})" for op, name in sorted(examples.items()))
    raise errors.UnsupportedError(
        f"{source} uses ops that TensorFlow {tf.__version__} does not have: {listing}.\n"
        "Load a custom op's library with tf.load_op_library first. If the op came from tf.contrib, its kernel is "
        "gone: build the model from its code without that op, and restore the checkpoint with tf.train.Saver."
    )


def upgraded(stored: Any, source: str) -> Any:
    """A GraphDef or MetaGraphDef that can be imported: `stored` itself, or a repaired copy. `source` is for errors."""

    def graph_of(message: Any) -> Any:
        return getattr(message, "graph_def", message)

    graph_def = graph_of(stored)
    functions = {function.signature.name for function in graph_def.library.function}
    used = {node.op for node in _nodes(graph_def)} - functions
    unknown = {op for op in used if not is_registered(op)}
    if unknown - {"GatherTree"}:
        _refuse(graph_def, unknown - {"GatherTree"}, source)
    if used & _BLOCK_CELLS:
        from tf1compat._legacy.contrib.rnn import block_gradients

        block_gradients.register()
    if not unknown and not used & _MISRECORDED:
        return stored
    copy = type(stored)()
    copy.CopyFrom(stored)
    _forget_shapes(graph_of(copy))
    if unknown:
        _replace_gather_tree(graph_of(copy))
    return copy
