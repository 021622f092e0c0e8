import numpy as np
import pytest

from tests.support import RELEASE
from tests.train.support import control_flow_v2, register, sgd, slow, started, state, tf, variable
from tf1compat import build_train_op, errors

RUNS = 150


def in_loop(value, times):
    return tf.while_loop(lambda i, _: i < 2, lambda i, total: (i + 1, total + value() * times / 2), [0, 0.0])[1]


#: Ways for a loss to read a variable, each giving `times` times its first element.
READS = {
    "plain": lambda v, times: tf.reduce_sum(v * times) / 2,
    "view": lambda v, times: tf.reshape(v, [2, 1])[0, 0] * times,
    "gather": lambda v, times: tf.gather(v, tf.cast(0 * times, tf.int32)) * times,
    "cond": lambda v, times: tf.cond(times > -1e9, lambda: v[0] * times, lambda: times),
    "loop": lambda v, times: in_loop(lambda: v[0], times),
}


@pytest.mark.parametrize("v2", [False, True], ids=["v1", "v2"])
@pytest.mark.parametrize("read", READS)
def test_loss_and_gradient_see_the_old_value(variables, read, v2):
    if v2 and read not in ("cond", "loop"):
        return pytest.skip("the same graph as under v1")
    with control_flow_v2(v2):
        label = tf.placeholder(tf.float32, [])
        weight, counter = variable("w", 0), state("counter", [0, 0])
        update = register(tf.assign_add(counter, [1, 1]))
        loss = READS[read](counter, slow(label) + weight - tf.stop_gradient(weight))
        train_op = build_train_op(loss, sgd(1.0))
    session = started()
    for count in range(RUNS):
        assert session.run([loss, train_op], {label: 1})[0] == count
    assert session.run(weight) == -sum(range(RUNS))
    session.run(update)
    assert session.run(counter).tolist() == [RUNS + 1] * 2


def test_gradient_sees_the_value_that_the_forward_pass_saw(variables):
    weight, scale = variable("w", 1), state("scale", 1)
    product = weight * scale
    with tf.control_dependencies([product]):
        register(tf.assign_add(scale, 1))
    train_op = build_train_op(slow(product), sgd(1.0))
    session = started()
    for _ in range(RUNS):
        session.run(train_op)
    assert session.run(weight) == 1 - sum(range(1, RUNS + 1))


def test_updates_see_old_weights_and_each_other_s_old_state(variables):
    weight, copy, lagging = variable("w", 0), state("copy"), state("lagging")
    register(tf.assign(copy, slow(tf.constant(0.0)) + weight))
    register(tf.assign(lagging, slow(slow(tf.constant(0.0))) + copy))
    train_op = build_train_op(-weight, sgd(1.0))
    session = started()
    for count in range(RUNS):
        session.run(train_op)
        assert session.run([weight, copy, lagging]) == [count + 1, count, max(count - 1, 0)]


def test_the_user_s_order_is_kept(variables):
    weight, counter = variable("w", 0), state("counter")
    old = weight * 0 + slow(tf.constant(1.0)) * counter
    with tf.control_dependencies([register(tf.assign_add(counter, slow(tf.constant(1.0))))]):
        new = (weight - tf.stop_gradient(weight) + 1) * counter
    train_op = build_train_op(old + new, sgd(1.0))
    session = started()
    for count in range(RUNS):
        assert session.run([old, new, train_op])[:2] == [count, count + 1]
    assert session.run(weight) == -sum(range(RUNS + 1))


def test_a_weight_that_is_also_updated_keeps_its_gradient_in_a_second_train_op(variables):
    row = tf.placeholder(tf.int32, [])
    weights = variable("w", [8, 8])
    register(tf.assign(weights, weights / 2))
    loss = tf.square(slow(tf.gather(weights, row))) + tf.reduce_sum(weights * slow(tf.constant(0.0)))
    for train_op in [build_train_op(loss, sgd(0.125)) for _ in range(2)]:
        session = started()
        assert session.run([loss, train_op], {row: 0})[0] == 64
        assert session.run(weights).tolist() == [2, 4]


def racing_model():
    weight, counter = variable("w", 0), state("counter")
    loss = (slow(tf.constant(1.0)) + 0 * weight) * counter
    return loss, counter


def test_a_race_in_a_graph_that_has_run_is_refused_until_the_session_closes(variables):
    loss, counter = racing_model()
    register(tf.assign_add(counter, 1))
    with started():
        with pytest.raises(errors.InvalidValueError, match="'counter'.*before opening the session"):
            build_train_op(loss, sgd())
    with tf.Session() as unused_so_far:
        train_op = build_train_op(loss, sgd())
        unused_so_far.run(tf.global_variables_initializer())
        assert [unused_so_far.run([loss, train_op])[0] for _ in range(RUNS)] == list(range(RUNS))


def test_an_update_made_after_the_last_run_is_still_ordered(variables):
    loss, counter = racing_model()
    session = started()
    register(tf.assign_add(counter, 1))
    train_op = build_train_op(loss, sgd())
    assert [session.run([loss, train_op])[0] for _ in range(RUNS)] == list(range(RUNS))


def test_two_additions_are_locked_or_else_there_is_a_warning(graph):
    total, weight = tf.Variable(tf.zeros([100000]), trainable=False, use_resource=False), variable("w", 0)
    for amount in range(1, 9):
        register(tf.assign_add(total, tf.fill(total.shape, float(amount))))
    with started(), pytest.warns(RuntimeWarning, match="'AssignAdd.*may be lost.*before opening the session"):
        build_train_op(weight * 1, sgd())
    train_op, session = build_train_op(weight * 1, sgd()), started()
    for _ in range(RUNS):
        session.run(train_op)
    assert set(session.run(total)) == {36 * RUNS}


@pytest.mark.filterwarnings("ignore:.*cannot be locked")
@pytest.mark.parametrize("v2", [False, True], ids=["v1", "v2"])
@pytest.mark.parametrize("shape", [(4, 2), (4, 1, 1, 2)], ids=["plain", "fused"])
@pytest.mark.parametrize("switch", [False, True], ids=["fixed", "switched"])
def test_batch_norm_in_a_graph_that_has_run(tf1, v2, shape, switch):
    with control_flow_v2(v2), tf1.variable_scope("", use_resource=v2):
        x, training = tf1.placeholder(tf1.float32, shape), tf1.placeholder_with_default(True, [])
        layer = tf1.layers.BatchNormalization(momentum=0.5)
        loss = sum(tf1.reduce_sum(layer(each, training=training if switch else True) ** 3) for each in (x, x * 0))
        # One thread, as it is too late to lock the two calls' updates of a ref variable against each other.
        session = tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=1, use_per_session_threads=True))
        session.run(tf.global_variables_initializer())
        train_op = build_train_op(loss, sgd())
    session.run(train_op, {x: np.full(shape, 4)})
    moved = session.run(layer.moving_mean)
    assert set(moved) <= {1, 2}, "either of the two calls may come first"
    # Out of training, 1.15's fused kernel hands its updates uninitialized memory.
    if switch and not (len(shape) == 4 and RELEASE < (2, 0)):
        session.run(train_op, {x: np.full(shape, 4), training: False})
        assert session.run(layer.moving_mean).tolist() == moved.tolist()


def test_a_v2_cond_that_reads_two_updated_variables_in_two_train_ops(graph, v2_control_flow):
    with tf.variable_scope("", use_resource=True):
        flag, weight, counter = tf.placeholder(tf.bool, []), variable("w", [8]), state("counter", [1])
    register(tf.assign_add(counter, [1])), register(tf.assign(weight, weight / 2))
    loss = tf.cond(slow(tf.cast(flag, tf.float32)) > 0, lambda: tf.gather(weight, 0) * counter[0], lambda: counter[0])
    for train_op in [build_train_op(loss, sgd(1.0)) for _ in range(2)]:
        session = started()
        assert [session.run([loss, train_op], {flag: each})[0] for each in (True, True, False)] == [8, 6, 3]
        assert session.run(weight) == -0.25
