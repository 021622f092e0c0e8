"""tf.contrib.graph_editor."""

import collections

from tests.probes import kit


def _names(elements):
    return [element.name for element in elements]


def _diamond(tf):
    a, b = tf.constant([1.0, 2.0], name="a"), tf.constant([3.0, 5.0], name="b")
    with tf.name_scope("inner"):
        product = tf.multiply(a, b, name="product")
        square = tf.square(product, name="square")
        with tf.control_dependencies([tf.no_op("gate")]):
            gap = tf.subtract(square, a, name="gap")
    return a, b, product, gap, tf.multiply(gap, product, name="end")


def _run(tf, fetches, feed=None):
    with tf.Session(graph=tf.nest.flatten(fetches)[0].graph) as session:
        return session.run(fetches, feed)


def probe_selections(tf):
    ge, graph = tf.contrib.graph_editor, tf.get_default_graph()
    a, b, product, gap, end = _diamond(tf)
    inner, waiting = ge.get_name_scope_ops(graph, "inner/"), ge.ControlOutputs(graph)
    ordered = [
        inner,
        *ge.compute_boundary_ts(inner),
        *ge.select_ops_and_ts("^a", "(?#ts)square", b, graph=graph),
        ge.filter_ts_from_regex(inner, "a"),
        ge.get_within_boundary_ops(graph, [b.op], [product.op]),
        ge.get_within_boundary_ops(graph, [gap.op], [product.op], inclusive=False, control_inputs=True),
    ]
    unordered = [
        ge.get_ops_ios(gap.op, control_ios=waiting),
        ge.get_forward_walk_ops([b], stop_at_ts=[gap]),
        ge.get_forward_walk_ops(graph.get_operation_by_name("inner/gate"), False, control_outputs=waiting),
        ge.get_backward_walk_ops([end], within_ops_fn=lambda op: op.type != "Square", control_inputs=True),
        ge.get_backward_walk_ops(end.op, inclusive=False, within_ops=[end.op, gap.op, a.op]),
        ge.get_walks_intersection_ops([b.op], [gap.op], backward_inclusive=False),
        ge.get_walks_union_ops([gap.op], [product.op]),
    ]
    return [*map(_names, ordered), *(sorted(_names(ops)) for ops in unordered)]


def probe_views(tf):
    ge = tf.contrib.graph_editor
    a, b, product, gap, end = _diamond(tf)
    view = ge.sgv(ge.sgv_scope("inner", a.graph).ops, end)
    views = [view, view.remap([b, 0], [1, 1]), view.remap_outputs_to_consumers(), view.remove_unused_ops(False)]
    views.append(view.remap_inputs([]).remap_default())
    return [[*map(_names, (v.ops, v.inputs, v.outputs, v.passthroughs, v.consumers()))] for v in views]


def _rewired(edit):
    def probe(tf):
        a, b, product, gap, end = _diamond(tf)
        edit(tf.contrib.graph_editor, a, b, product, gap, end)
        return {op.name: [_names(op.inputs), _names(op.control_inputs)] for op in a.graph.get_operations()}

    return probe


PROBES = {
    name: _rewired(edit)
    for name, edit in dict(
        swap=lambda ge, a, b, product, gap, end: ge.swap_ts([a], [b], cannot_modify=[gap.op]),
        reroute=lambda ge, a, b, product, gap, end: ge.reroute_ts([b, a], [a, product], can_modify=[gap.op, end.op]),
        swap_inputs=lambda ge, a, b, product, gap, end: ge.swap_inputs(ge.sgv(end.op), [a, b]),
        swap_outputs=lambda ge, a, b, product, gap, end: ge.swap_outputs(ge.sgv(b.op), ge.sgv(a.op)),
        detach=lambda ge, a, b, product, gap, end: ge.detach(ge.sgv(gap.op), control_ios=ge.ControlOutputs(a.graph)),
        connect=lambda ge, a, b, product, gap, end: ge.connect(b.op, ge.sgv(end.op).remap_inputs([1])),
        bypass=lambda ge, a, b, product, gap, end: ge.bypass(ge.sgv(gap.op).remap_inputs([0])),
        wait=lambda ge, a, b, product, gap, end: ge.add_control_inputs(end.op, [a.op, b.op]),
    ).items()
}


def probe_copy_to_another_graph(tf):
    ge = tf.contrib.graph_editor
    a, b, product, gap, end = _diamond(tf)
    tf.add_to_collection("inner/mine", gap)
    tf.add_to_collection(tf.GraphKeys.LOSSES, product)
    other = tf.Graph()
    view, info = ge.copy(ge.sgv_scope("inner", a.graph), other, "outer", "inner")
    feed = {op.outputs[0]: [2.0, 3.0] for op in other.get_operations() if op.type == "Placeholder"}
    return {
        "ops": {op.name: _names(op.control_inputs) for op in other.get_operations()},
        "ends": [_names(view.inputs), _names(view.outputs)],
        "collections": {key: _names(other.get_collection(key)) for key in other.get_all_collection_keys()},
        "back": info.original(info.transformed({"gap": [gap]}))["gap"][0].name,
        "value": _run(tf, info.transformed(gap), feed),
    }


def probe_graph_replace_unrolls_an_update(tf):
    weights = tf.Variable([1.0, -2.0])
    loss = tf.reduce_sum(tf.sin(weights) * weights)
    stepped = weights - 0.1 * tf.gradients(loss, weights)[0]
    pair = collections.namedtuple("Pair", "loss constant")(loss, tf.constant(7.0))
    later = tf.contrib.graph_editor.graph_replace(pair, {weights.value(): stepped})
    return kit.trace(tf, [later.loss, later.constant])


def probe_graph_replace_through_control_flow(tf):
    start, factor = tf.constant(1.0), tf.constant(2.0)
    total = tf.while_loop(lambda i, x: i < 3, lambda i, x: (i + 1, x * factor + 1), [0, start])[1]
    chosen = tf.cond(total > 20, lambda: total * 2, lambda: -total)
    return [_run(tf, chosen), _run(tf, tf.contrib.graph_editor.graph_replace(chosen, {factor: tf.constant(3.0)}))]


def probe_own_handler(tf):
    ge = tf.contrib.graph_editor

    def cube_for_square(info, op, inputs):
        if op.type != "Square":
            return ge.copy_op_handler(info, op, inputs)
        with info.graph_.as_default():
            cube = inputs[0] ** 3
        return cube.op, [cube]

    end = _diamond(tf)[-1]
    transformer = ge.Transformer()
    transformer.transform_op_handler = cube_for_square
    return _run(tf, transformer(end.graph, tf.Graph(), "")[1].transformed(end))


def probe_errors(tf):
    ge = tf.contrib.graph_editor
    a, b, product, gap, end = _diamond(tf)
    mistakes = [
        lambda: ge.reroute_ts([a], [a, b]),
        lambda: ge.reroute_ts([tf.constant([1, 2])], [a]),
        lambda: ge.reroute_ts([tf.constant([1.0])], [a]),
        lambda: ge.sgv("a"),
        lambda: ge.make_list_of_op([a]),
        lambda: ge.graph_replace(a, {b: a}),
        lambda: ge.remove_control_inputs(end.op, a.op),
        lambda: ge.copy(ge.sgv(a.op), src_scope="inner"),
        lambda: ge.sgv(end.op).remap_inputs([0, 0]),
    ]
    return [_error_of(mistake) for mistake in mistakes]


def _error_of(call):
    try:
        call()
    except (TypeError, ValueError) as error:
        return "TypeError" if isinstance(error, TypeError) else "ValueError"


def probe_copy_graph(tf):
    copying, other = tf.contrib.copy_graph, tf.Graph()
    fed, weights = tf.placeholder(tf.float32, [2], "fed"), tf.Variable([2.0, 3.0], name="weights")
    tf.add_to_collection("mine", weights)
    with tf.control_dependencies([tf.assign_add(weights, [1.0, 0.0])]):
        total = tf.reduce_sum(tf.assign_add(weights, fed) * fed, name="total")
    tf.add_to_collection("losses", total)
    twin = copying.copy_variable_to_graph(weights, other, "twin")
    copied = copying.copy_op_to_graph(total, other, [twin], "twin")
    with tf.Session(graph=other) as session:
        session.run(twin.initializer)
        value = session.run(copied, {copying.get_copied_op(fed, other, "twin"): [1.0, 10.0]})
    members = {key: [item.name for item in other.get_collection(key)] for key in other.get_all_collection_keys()}
    return [value, members, copying.copy_op_to_graph(total, other, [twin], "twin") is copied]
