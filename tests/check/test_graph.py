import inspect

import numpy as np
import pytest

from tests.train.support import OPTIMIZERS, control_flow_v2, keras, register, sgd, state, tf, variable
from tf1compat import build_train_op, center_loss, check_graph, errors


@pytest.fixture(params=[False, True], ids=["ref", "resource"], autouse=True)
def graph(request):
    if "tf1" in request.fixturenames:
        request.getfixturevalue("tf1")  # it resets the default graph, so it goes first
    with tf.Graph().as_default() as graph, tf.variable_scope("", use_resource=request.param), control_flow_v2(False):
        yield graph


def here():
    return inspect.currentframe().f_back.f_lineno


def summary(train_op):
    return [(finding.kind, finding.line, finding.names) for finding in check_graph(train_op)]


def textbook(loss, opt=None, **options):
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        return (opt or sgd()).minimize(loss, **options)


def test_an_update_that_no_step_runs(graph):
    loss = tf.square(variable("w", 1))
    update, line = register(tf.assign_add(state("counter"), 1)), here()
    plain = sgd().minimize(loss)
    size = len(graph.get_operations())
    assert summary(plain) == [("update-never-runs", line, ["counter"])]
    assert f"test_graph.py:{line}: " in str(check_graph(plain)[0]) and "build_train_op" in check_graph(plain)[0].fix
    assert len(graph.get_operations()) == size
    assert summary([plain, update]) == summary(textbook(loss)) == []
    assert len(summary(plain)) == 1, "a sound train op for the same weights is no excuse"


def test_a_keras_layer_s_update():
    layer = keras.layers.BatchNormalization()
    loss, line = tf.reduce_sum(layer(tf.ones([2, 2]), training=True) ** 2), here()
    [finding] = check_graph(textbook(loss))
    assert (finding.kind, finding.line) == ("update-never-runs", line) and "moving_mean" in finding.message
    assert summary(build_train_op(loss, sgd())) == []


def test_a_branch_that_skips_the_step():
    loss, counter = tf.square(variable("w", 1)), state("counter")
    _, line = tf.cond(tf.placeholder(tf.bool, []), lambda: register(tf.assign_add(counter, 1)), lambda: 0.0), here()
    assert summary(textbook(loss)) == [("skipped-step", line, ["GradientDescent"])]
    assert summary(build_train_op(loss, sgd())) == []


@pytest.mark.parametrize("combine", [tf.multiply, tf.add])
def test_an_update_against_the_loss(combine):
    counter = state("counter")
    loss = combine(tf.square(variable("w", 1)), counter)
    _, line = register(tf.assign_add(counter, 1)), here()
    assert summary(textbook(loss)) == [("race", line, ["counter"])]
    assert summary(build_train_op(loss, sgd())) == []


def test_a_warm_up_against_the_increment():
    loss, step = tf.square(variable("w", 1)), tf.train.get_or_create_global_step()
    rate = tf.minimum(tf.cast(step, tf.float32) / 10, 1)
    assert summary([sgd(rate).minimize(loss, step), step, rate, tf.cast(step, tf.int32)]) == []
    train_op, line = tf.group(sgd(rate).minimize(loss), tf.assign(step, step + 1)), here()
    assert summary(train_op) == [("race", line, ["global_step"])]


def test_two_train_ops_of_one_line_race():
    first, second = variable("first", 1), variable("second", 1)
    train_ops = [sgd().minimize((first * second) ** 2, var_list=[each]) for each in (first, second)]
    assert {kind for kind, _, _ in summary(train_ops)} == {"race"}
    assert [summary(train_op) for train_op in train_ops] == [[], []]


def test_variables_that_nothing_trains():
    trained, _ = variable("trained", 1), tf.Variable(0)
    blocked, forgotten, target = variable("blocked", 1), variable("forgotten", 1), variable("target", 1)
    tf.assign(target, trained)
    loss = trained * tf.stop_gradient(blocked * target) * forgotten
    found = check_graph(sgd().minimize(loss, var_list=[trained, blocked]))
    assert [(each.kind, each.names) for each in found] == [
        ("no-gradient", ["blocked"]),
        ("no-optimizer", ["forgotten"]),
    ]


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_plain_minimize_is_clean(name):
    table, weights = variable("table", np.ones((3, 2))), variable("w", np.ones((2, 2)))
    hidden = tf.while_loop(lambda i, _: i < 2, lambda i, h: (i + 1, tf.matmul(h, weights)), [0, tf.gather(table, [0])])[
        1
    ]
    loss = tf.reduce_sum(hidden * tf.stop_gradient(weights)) + tf.nn.l2_loss(weights)
    assert summary([loss, OPTIMIZERS[name]().minimize(loss, tf.train.get_or_create_global_step())]) == []


@pytest.mark.parametrize("shape", [(4, 2), (4, 1, 1, 2)], ids=["plain", "fused"])
def test_a_textbook_gan_with_batch_norm_is_clean(tf1, shape):
    training = tf1.placeholder(tf1.bool, [])

    def network(name, x):
        with tf1.variable_scope(name, reuse=tf1.AUTO_REUSE):
            return tf1.layers.batch_normalization(tf1.layers.dense(x, 2), training=training)

    fake = network("gen", tf1.ones(shape))
    loss = tf1.reduce_sum(network("disc", fake) * network("disc", tf1.ones(shape)))
    loss += center_loss(tf1.reshape(fake, [4, 2]), [0, 1, 0, 1], 2)[0]
    for train_op in [textbook(loss, var_list=tf1.trainable_variables(name)) for name in ("gen", "disc")]:
        assert summary(train_op) == []


def test_bad_input():
    for wrong in (None, [], "train"):
        with pytest.raises(errors.InvalidTypeError, match="Session.run"):
            check_graph(wrong)
