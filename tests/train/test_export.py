"""A graph whose races were removed leaves the process as one does after `minimize`."""

import os
import sys

import numpy as np
import pytest

from tests.support import RELEASE
from tests.train.support import control_flow_v2, register, sgd, started, state, tf, variable
from tf1compat import build_train_op

MEANS, X = np.array([[1, 2], [3, 4]], np.float32), np.array([[5, 7]], np.float32)


def after_a_check(means, ids):
    with tf.control_dependencies([tf.identity(ids)]):
        return tf.identity(means)[1:]


def in_a_loop(means, ids):
    def body(count, total):
        return count + 1, total + (tf.gather(means, ids) + means[1:]) / 4

    return tf.while_loop(lambda count, _: count < 2, body, [0, tf.zeros([1, 2])])[1]


#: Each gives the second row of `means`, if `ids` is [1].
READS = {
    "gather": tf.gather,
    "gather_nd": lambda means, ids: tf.gather_nd(means, ids[:, None]),
    "lookup": tf.nn.embedding_lookup,
    "product": lambda means, ids: tf.matmul(tf.one_hot(ids, 2), means),
    "checked": after_a_check,
    "cond": lambda means, ids: tf.cond(ids[0] > 0, lambda: tf.gather(means, ids) + 0 * means[1:], lambda: X * 1),
    "nested cond": lambda means, ids: tf.cond(ids[0] < 9, lambda: READS["cond"](means, ids), lambda: X * 1),
    "loop": in_a_loop,
}


@pytest.fixture(params=[*READS, "v2 cond", "v2 nested cond"])
def read(request, variables):
    is_v2 = request.param.startswith("v2 ")
    if is_v2 and (variables == "ref" or RELEASE < (2, 0)):
        pytest.skip("that does not export after minimize either")
    with control_flow_v2(is_v2):
        yield request.param.replace("v2 ", "")


def model(read):
    x, ids = tf.placeholder(tf.float32, [1, 2], "x"), tf.placeholder(tf.int32, [1], "ids")
    means = state("means", MEANS)
    out = tf.multiply(x - READS[read](means, ids), variable("w", 2), name="out")
    register(tf.assign_add(means, tf.concat([x, x], 0)))
    build_train_op(tf.reduce_sum(out), sgd())
    return x, ids, out


def test_freezing(read):
    model(read)
    session = started()
    frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, ["out"])
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(frozen, name="")
        assert [op.name for op in graph.get_operations() if op.op_def.is_stateful and op.type != "If"] == []
        assert tf.Session().run("out:0", {"x:0": X, "ids:0": [1]}).tolist() == [[4, 6]]


@pytest.mark.parametrize("read", ["gather", "product"])
def test_tflite(variables, read, monkeypatch):
    # 1.15 converts with a program that it installs beside Python.
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    x, ids, out = model(read)
    interpreter = tf.lite.Interpreter(
        model_content=tf.lite.TFLiteConverter.from_session(started(), [x, ids], [out]).convert()
    )
    interpreter.allocate_tensors()
    for detail in interpreter.get_input_details():
        interpreter.set_tensor(detail["index"], {"x": X, "ids": np.array([1], np.int32)}[detail["name"]])
    interpreter.invoke()
    assert interpreter.get_tensor(interpreter.get_output_details()[0]["index"]).tolist() == [[4, 6]]


def test_an_import_trains_and_needs_no_gradient_of_ours(read):
    model(read)
    exported = tf.train.export_meta_graph()
    for node in exported.graph_def.node:
        if "_gradient_op_type" in node.attr and node.attr["_gradient_op_type"].s.startswith(b"Tf1compat"):
            node.attr["_gradient_op_type"].s = b"UnknownToPlainTensorFlow"
    with tf.Graph().as_default() as graph:
        tf.train.import_meta_graph(exported)
        means, feed = tf.global_variables("means")[0], {"x:0": X, "ids:0": [1]}
        gradient = tf.convert_to_tensor(tf.gradients(graph.get_tensor_by_name("out:0"), means)[0])
        session = started()
        assert session.run(gradient, feed).tolist() == [[0, 0], [-2, -2]]
        assert session.run(["out:0", "train_op"], feed)[0].tolist() == [[4, 6]]
        session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS), {"x:0": X})
        assert session.run(means).tolist() == (MEANS + 2 * X).tolist()


def test_a_gathered_row_can_be_fetched_and_a_feed_for_it_is_never_ignored(variables):
    ids, counter = tf.placeholder(tf.int32, []), state("counter", [0])
    row = tf.gather(counter, ids)
    loss = row * variable("w", 1)
    register(tf.assign_add(counter, [1]))
    train_op = build_train_op(loss, sgd(0.0))
    session = started()
    assert [session.run([row, loss, train_op], {ids: 0})[:2] for _ in range(50)] == [[n, n] for n in range(50)]
    assert not tf.get_default_graph().is_feedable(row) or session.run(loss, {row: 7, ids: 0}) == 7
