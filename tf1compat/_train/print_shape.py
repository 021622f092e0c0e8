"""`print_shape`: the shape that a tensor has when it is computed."""

import warnings
from typing import Dict, Optional

from tf1compat._backend import optimizers, scopes, tf
from tf1compat._types import Graph, Nest, Tensor, TensorLike


@tf.autograph.experimental.do_not_convert
def print_shape(x: Nest, label: str) -> Nest:
    """Returns `x`, and prints `label: [32 3]` to standard output each time it is computed.

    In a session, use the result in place of `x`: an op that nothing needs does not run. `x` may be a
    nest, which prints a numbered line per tensor. Sparse values also print the shape they stand for.
    XLA cannot print, so under it the line comes once, when the function is traced, with "?" for open sizes.

    >>> x = tf.placeholder(tf.float32, [None, 2])
    >>> total = tf.reduce_sum(tf1compat.print_shape(x, "x"))
    >>> with tf.Session() as session:
    ...     float(session.run(total, {x: [[1, 2], [3, 4], [5, 6]]}))  # Prints "x: [3 2]".
    21.0
    """
    leaves = tf.nest.flatten(x)
    labels = [f"{label}[{place}]" for place in range(len(leaves))] if tf.nest.is_nested(x) else [str(label)]
    printed = [_printed(leaf, text) for leaf, text in zip(leaves, labels)]
    return x if all(a is b for a, b in zip(leaves, printed)) else tf.nest.pack_sequence_as(x, printed)


def _printed(leaf: TensorLike, label: str) -> TensorLike:
    if leaf is None:
        return None
    value = optimizers.plain_variable(leaf)
    graph = optimizers.graph_of(value) if optimizers.is_variable(value) else getattr(value, "graph", None)
    if graph is not None and not graph.building_function and (tf.executing_eagerly() or graph is not _outermost()):
        with graph.as_default():
            return _printed(leaf, label)

    if scopes.compiling_for_xla():
        warnings.warn(
            "XLA cannot print, so print_shape shows only what is known when the function is traced. "
            "For each step's shape, compile with jit_compile=False.",
            stacklevel=1,
        )
        print(f"{label}: {_static_shape(value)}", flush=True)
        return leaf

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


def _static_shape(value: TensorLike) -> str:
    if isinstance(value, (tf.IndexedSlices, tf.SparseTensor)):
        return f"values {_static_shape(value.values)}"
    shape = value.shape if isinstance(value, tf.RaggedTensor) else tf.convert_to_tensor(value).shape
    sizes = ["..."] if shape.rank is None else ["?" if size is None else str(size) for size in shape.as_list()]
    return f"[{' '.join(sizes)}]"


def _outermost() -> Graph:
    graph = tf.get_default_graph()
    while graph.building_function:
        graph = graph.outer_graph
    return graph


def _identity(tensor: Optional[Tensor]) -> Optional[Tensor]:
    return None if tensor is None else tf.identity(tensor)


def _shapes(value: TensorLike) -> Dict[str, Tensor]:
    if isinstance(value, (tf.IndexedSlices, tf.SparseTensor)):
        dense = {} if value.dense_shape is None else {"of": value.dense_shape}
        return {"values": tf.shape(value.values), **dense}
    if isinstance(value, tf.RaggedTensor):
        return {"ragged": value.bounding_shape()}
    return {"": tf.shape(value)}
