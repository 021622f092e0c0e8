import itertools

import pytest

from tests.train.support import register, sgd, slow, started, state, tf, variable
from tf1compat import build_train_op, errors


def counting(counter, result=0.0, awaited=False):
    def branch():
        update = register(tf.assign_add(counter, 1))
        with tf.control_dependencies([update] if awaited else []):
            return tf.identity(result)

    return branch


@pytest.mark.parametrize("how", ["plain", "after a run", "grouped", "in the textbook's block"])
def test_nested_conds(variables, v1_control_flow, how):
    outer, inner = tf.placeholder(tf.bool, []), tf.placeholder(tf.bool, [])
    weight, counters = variable("w", 0), [state(name) for name in ("both", "outer_only", "neither")]
    tf.cond(outer, lambda: tf.cond(inner, counting(counters[0]), counting(counters[1])), counting(counters[2]))
    updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    loss = -weight
    session = started() if how == "after a run" else None
    with tf.control_dependencies(updates if how == "in the textbook's block" else []):
        train_op = build_train_op(loss, sgd(1.0), update_ops=tf.group(updates) if how == "grouped" else None)
    session = session or started()
    for first, second in itertools.product([True, False], repeat=2):
        session.run(train_op, {outer: first, inner: second})
    assert session.run([weight, counters]) == [4, [1, 1, 2]]


@pytest.mark.parametrize("taken", [True, False])
def test_a_constant_predicate(variables, v1_control_flow, taken):
    weight, counter = variable("w", 0), state("counter")
    tf.cond(tf.constant(taken), counting(counter), lambda: 0.0)
    train_op = build_train_op(-weight, sgd(1.0))
    session = started()
    session.run(train_op)
    assert session.run([weight, counter]) == [1, taken]


def test_a_branch_that_reads_and_updates(variables, v1_control_flow):
    taken, label = tf.placeholder(tf.bool, []), tf.placeholder(tf.float32, [])
    weight, counter, seen = variable("w", 0), state("counter"), state("seen")

    def branch():
        register(tf.assign_add(counter, 1))
        register(tf.assign(seen, slow(tf.constant(0.0)) + weight))
        return slow(label) * counter

    value = tf.cond(taken, branch, lambda: -1.0)
    train_op = build_train_op(value - weight, sgd(1.0))
    session = started()
    for count in range(100):
        assert session.run([value, train_op], {taken: False, label: 1})[0] == -1
        assert session.run([value, train_op], {taken: True, label: 1})[0] == count
        assert session.run(seen) == 2 * count + 1


def test_a_loss_that_an_untaken_branch_would_skip_is_refused(graph, v1_control_flow):
    weight = variable("w", 0)
    tf.cond(tf.placeholder(tf.bool, []), counting(state("counter")), lambda: 0.0)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        loss = -weight
    with pytest.raises(errors.InvalidValueError, match="would be skipped"):
        build_train_op(loss, sgd())


def test_a_whole_step_inside_a_branch_or_a_loop(variables, v1_control_flow):
    weight, counter = variable("w", 0), state("counter")

    def step():
        with tf.control_dependencies([build_train_op(-weight, sgd(1.0), update_ops=tf.assign_add(counter, 1))]):
            return tf.identity(0.0)

    taken = tf.placeholder(tf.bool, [])
    sometimes, thrice = tf.cond(taken, step, lambda: 0.0), loop_around(step)
    session = started()
    for fetch, flag in [(sometimes, True), (sometimes, False), (thrice, False)]:
        session.run(fetch, {taken: flag})
    assert session.run([weight, counter]) == [4, 4]


def test_gradients_of_v2_control_flow_in_a_graph_that_has_run(graph, v2_control_flow):
    weight = tf.Variable(1.0, use_resource=True)
    cubed = tf.while_loop(lambda i, _: i < 3, lambda i, power: (i + 1, power * weight), [0, 1.0])[1]
    loss = cond_around(lambda: tf.square(cubed * 2))
    session = started()
    for _ in range(2):
        train_op = build_train_op(loss, sgd(1.0))
        session.run(weight.initializer)
        session.run(train_op)
        assert session.run(weight) == 1 - 24


def loop_around(branch):
    return tf.while_loop(
        lambda i, _: i < 3, lambda i, total: (i + 1, total + branch()), [0, 0.0], parallel_iterations=1
    )[1]


def cond_around(branch):
    return tf.cond(tf.placeholder_with_default(True, []), branch, lambda: 0.0)


@pytest.mark.parametrize(
    "control_flow, around, runs",
    [("v1_control_flow", loop_around, 3), ("v2_control_flow", loop_around, 3), ("v2_control_flow", cond_around, 1)],
)
@pytest.mark.parametrize("awaited", [True, False])
def test_loops_and_v2_run_the_update_or_say_why_not(request, graph, control_flow, around, runs, awaited):
    request.getfixturevalue(control_flow)
    weight, counter = variable("w", 0), tf.Variable(0.0, trainable=False, use_resource=True)
    loss = around(counting(counter, awaited=awaited)) - weight
    if not awaited:
        with pytest.raises(errors.InvalidValueError, match="AssignAdd.*tf.control_dependencies"):
            build_train_op(loss, sgd())
        return
    train_op = build_train_op(loss, sgd(1.0))
    session = started()
    session.run(train_op)
    assert session.run([weight, counter]) == [1, runs]


def test_a_v2_cond_listed_whole_is_ordered_against_the_loss(graph, v2_control_flow):
    weight, counter = variable("w", 0), tf.Variable(0.0, trainable=False, use_resource=True)
    register(tf.cond(tf.placeholder_with_default(True, []), lambda: counter.assign_add(1), lambda: 0.0))
    loss = (slow(tf.constant(1.0)) + 0 * weight) * counter
    train_op = build_train_op(loss, sgd())
    session = started()
    assert [session.run([loss, train_op])[0] for _ in range(100)] == list(range(100))
