"""The sampled losses of contrib.nn, and the graph tools of contrib.framework."""

import numpy as np

from tests.probes import kit


def _error(function, *arguments):
    try:
        function(*arguments)
    except (AssertionError, TypeError, ValueError) as error:
        return [kind.__name__ for kind in (AssertionError, TypeError, ValueError) if isinstance(error, kind)]
    return "none"


def probe_sampled_losses(tf):
    shards = [[tf.get_variable(f"{kind}{n}", shape) for n in range(2)] for kind, shape in [("w", [5, 3]), ("b", [5])]]
    labels, inputs = tf.constant([[1], [7], [4]], tf.int64), tf.constant(kit.data(3, 3) * 3)
    drawn = [9, 1, 3, 6, 0, 8], [[0.5], [0.2], [0.3]], [0.1, 0.5, 0.4, 0.3, 0.9, 0.2]
    ranked = tf.contrib.nn.rank_sampled_softmax_loss
    losses = [
        ranked(*shards, labels, inputs, 6, 3, 10, 1, drawn, temperature, is_removing, strategy)
        for temperature, is_removing, strategy in [(1.0, True, "div"), (0.05, False, "mod"), (20.0, True, "mod")]
    ]
    losses.append(tf.contrib.nn.sampled_sparse_softmax_loss(*shards, labels, inputs, 6, 10, drawn))
    misuses = [(6, 6, "div"), (11, 3, "div"), (6, 3, "other")]
    refusals = [_error(ranked, *shards, labels, inputs, a, b, 10, 1, None, 1.0, True, how) for a, b, how in misuses]
    return [kit.trace(tf, losses, wrt=[inputs]), refusals]


def probe_fuse_op(tf):
    first = tf.placeholder(tf.float32, name="first")
    start = tf.abs(first, name="start")
    middle = tf.add(start, 2.0, name="middle")
    tf.add(tf.identity(middle, "a"), tf.identity(tf.exp(middle), "b"), name="after")
    tf.identity(tf.add(middle, first), "leaky")
    graph, fuse = tf.get_default_graph().as_graph_def(), tf.contrib.framework.fuse_op
    rest = [1, 1], True, "fused", "Fused"
    nodes = fuse(tf.graph_util.extract_sub_graph(graph, ["after"]), ["start"], ["a", "b"], *rest).node
    return [
        [[node.name, node.op, list(node.input)] for node in nodes],
        [list(nodes[2].attr["_output_types"].list.type), nodes[2].attr["_output_quantized"].b],
        [_error(fuse, graph, ["start"], ends, *rest) for ends in (["leaky"], ["absent"], ["after"], "a")],
    ]


def probe_print_op_hands_its_input_on(tf):
    print_op = kit.module(tf, "contrib.framework.python.ops.prettyprint_ops").print_op
    dense, sparse = tf.constant([1.0, 2.0]), tf.SparseTensor([[0, 1]], [3], [2, 2])
    array = tf.TensorArray(tf.int32, 2, clear_after_read=False).unstack(np.int32([4, 5]))
    printed = [print_op(value, [tf.constant([False, True])], first_n=0) for value in (dense, sparse, array)]
    values = [printed[0], tf.sparse.to_dense(printed[1]), printed[2].stack()]
    return [kit.trace(tf, values, wrt=[dense]), _error(print_op, None)]
