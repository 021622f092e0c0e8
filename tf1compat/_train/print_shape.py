"""`print_shape`: the shape that a tensor has when it is computed."""

from typing import Any, Dict

from tf1compat._backend import optimizers, tf


@tf.autograph.experimental.do_not_convert
def print_shape(x: Any, label: str) -> Any:
    """Returns `x`, and prints `label: [32 3]` to standard output each time it is computed.

    In a session, use the result in place of `x`: an op that nothing needs does not run. `x` may be a
    nest, which prints a numbered line per tensor. Sparse values also print the shape they stand for.
    """
    leaves = tf.nest.flatten(x)
    labels = [f"{label}[{place}]" for place in range(len(leaves))] if tf.nest.is_nested(x) else [str(label)]
    printed = [_printed(leaf, text) for leaf, text in zip(leaves, labels)]
    return x if all(a is b for a, b in zip(leaves, printed)) else tf.nest.pack_sequence_as(x, printed)


def _printed(leaf: Any, label: str) -> Any:
    if leaf is None:
        return None
    value = optimizers.plain_variable(leaf)
    graph = optimizers.graph_of(value) if optimizers.is_variable(value) else getattr(value, "graph", None)
    if graph is not None and not graph.building_function and (tf.executing_eagerly() or graph is not _outermost()):
        with graph.as_default():
            return _printed(leaf, label)

    with tf.name_scope("print_shape"):
        line = [label + ":"]
        for word, shape in _shapes(value).items():
            text = tf.strings.format("{}", [shape], summarize=-1)
            line += [word, text] if word else [text]
        done = tf.raw_ops.PrintV2(input=tf.strings.join(line, " "), output_stream="stdout")
        if tf.executing_eagerly():
            return leaf
        with tf.control_dependencies([done]):
            if optimizers.is_variable(value):
                return value.read_value()
            return tf.nest.map_structure(_identity, value, expand_composites=True)


def _outermost() -> Any:
    graph = tf.get_default_graph()
    while graph.building_function:
        graph = graph.outer_graph
    return graph


def _identity(tensor: Any) -> Any:
    return None if tensor is None else tf.identity(tensor)


def _shapes(value: Any) -> Dict[str, Any]:
    if isinstance(value, (tf.IndexedSlices, tf.SparseTensor)):
        dense = {} if value.dense_shape is None else {"of": value.dense_shape}
        return {"values": tf.shape(value.values), **dense}
    if isinstance(value, tf.RaggedTensor):
        return {"ragged": value.bounding_shape()}
    return {"": tf.shape(value)}
