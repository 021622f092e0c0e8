"""Short steps in the calling thread."""

import numpy as np
import pytest

from tests.speed.test_fast_run import ROWS, FastSession, Twins, graph  # noqa: F401
from tf1compat._backend import tf
from tf1compat._backend.session import caller_thread
from tf1compat._graph import races
from tf1compat._speed import fast_run, scheduling

THROUGH_A_TRIAL = scheduling.FIRST_TRIAL + 80


def was_tried_inline(session):
    return any(entry.prepared and entry.prepared._is_safe for entry in fast_run.cache_of(session).values())


@pytest.fixture(params=[False, True], ids=["ref", "resource"])
def training(request):
    x = tf.placeholder(tf.float32, [None, 2])
    weights = [tf.Variable(ROWS[start : start + 2].astype("f"), use_resource=request.param) for start in (0, 2)]
    hidden = tf.nn.dropout(tf.tanh(tf.matmul(x, weights[0])), rate=0.5, seed=1)
    loss, counter = tf.reduce_mean(tf.matmul(hidden, weights[1]) ** 2), tf.Variable(0, use_resource=request.param)
    rate = tf.train.exponential_decay(0.01, counter, 10, 0.9)
    return x, weights, loss, counter, tf.train.AdamOptimizer(rate).minimize(loss, counter)


def test_training_is_identical_through_a_trial(training):
    x, weights, loss, _, step = training
    twins = Twins()
    twins.agree(tf.global_variables_initializer(), times=1)
    twins.agree([step, loss], {x: ROWS}, times=THROUGH_A_TRIAL)
    twins.agree(weights, times=1)
    assert was_tried_inline(twins.fast) == caller_thread.is_possible(twins.fast, False)


def test_a_step_decided_inline_has_the_same_draws_and_errors(training):
    x, weights, loss, _, step = training
    checked = tf.check_numerics(loss, "the loss")
    twins = Twins()
    scheduling.decide(twins.fast, [[step.name, checked.name]], caller_thread.is_possible(twins.fast, False))
    twins.agree(tf.global_variables_initializer(), times=1)
    twins.agree([step, checked], {x: ROWS}, times=10)
    twins.agree(loss, {x: ROWS}, times=1)
    twins.agree([step, checked], {x: ROWS[:3]}, times=2)
    twins.agree(weights, times=1)
    assert twins.agree([step, checked], {x: ROWS * np.nan}, times=1)[0] is tf.errors.InvalidArgumentError


def test_a_read_that_races_with_its_update_is_found(training):
    x, weights, loss, counter, step = training
    with tf.control_dependencies([step]):
        afterwards = counter.read_value() + 0

    def is_order_free(*fetches):
        return races.is_order_free([x.graph.as_graph_element(fetch) for fetch in fetches], [x.name])

    assert is_order_free(step, loss, afterwards)
    assert is_order_free(loss, counter, *weights)
    assert not is_order_free(step, counter)
    assert not is_order_free(step, tf.nn.l2_loss(tf.reshape(weights[1], [-1])))
    assert not is_order_free(counter.assign_add(1), counter.assign(5))


VIEWS = {
    "unstack": lambda w: tf.unstack(w)[0],
    "split": lambda w: tf.split(w, 2)[0],
    "slice": lambda w: w[0],
    "squeeze": lambda w: tf.squeeze(tf.expand_dims(w, 0)),
    "stop_gradient": lambda w: tf.stop_gradient(w),
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_race_through_an_op_that_shares_the_buffer_keeps_its_threads(view):
    weights = tf.Variable(np.ones([2, 16], "f"), use_resource=False)
    shared = VIEWS[view](weights)
    trained = tf.reduce_sum(shared**2) + tf.reduce_sum(weights**2)
    step, metric = tf.train.GradientDescentOptimizer(0.01).minimize(trained), tf.reduce_sum(tf.tanh(shared))
    session = FastSession()
    session.run(weights.initializer)
    for _ in range(THROUGH_A_TRIAL):
        session.run([metric, step])
    assert not was_tried_inline(session)


def test_subnormal_numbers_and_errors_are_alike_in_either_thread():
    x, index = tf.placeholder(tf.float32), tf.placeholder(tf.int32)
    fetches, twins = [x * x, x + x, tf.cast(x, tf.float64), tf.gather(x, index)], Twins()
    values = np.array([1e-20, 1e-41, 1.0], "f")
    for _ in range(THROUGH_A_TRIAL):
        twins.agree(fetches, {x: values, index: 1}, times=1)
        assert twins.agree(fetches, {x: values, index: 3}, times=1)[0] is tf.errors.InvalidArgumentError
        assert values[1] * np.float32(2) > 0
    assert was_tried_inline(twins.fast) == caller_thread.is_possible(twins.fast, False)


def test_python_functions_queues_and_loops_keep_their_threads():
    call = tf.py_func(lambda: 1.0, [], tf.float64, stateful=False)
    session = FastSession()
    others = [tf.FIFOQueue(THROUGH_A_TRIAL, tf.int32).enqueue(1), tf.while_loop(lambda i: i < 2, lambda i: i + 1, [0])]
    for fetch in [call, *others]:
        for _ in range(THROUGH_A_TRIAL):
            session.run(fetch)
    assert not was_tried_inline(session)
