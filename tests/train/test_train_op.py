import numpy as np
import pytest

import tf1compat
from tests.train.support import OPTIMIZERS, control_flow_v2, keras, register, sgd, slow, started, state, tf, variable
from tf1compat import build_train_op, errors


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_is_a_drop_in_for_minimize(name, variables):
    def train(build):
        with tf.Graph().as_default(), tf.variable_scope("", use_resource=variables == "resource"):
            table, weights = variable("table", np.arange(8).reshape(4, 2) / 8), variable("weights", [0.5, -1])
            loss = tf.reduce_sum(tf.square(tf.gather(table, [0, 2, 2]) * weights - 1))
            train_op = build(loss, OPTIMIZERS[name](), tf.train.get_or_create_global_step())
            assert isinstance(train_op, tf.Operation) and tf.get_collection(tf.GraphKeys.TRAIN_OP)[-1:]
            session = started()
            for _ in range(3):
                session.run(train_op)
            return session.run({each.name: each for each in tf.global_variables()})

    ours = train(lambda loss, opt, step: build_train_op(loss, opt, global_step=step))
    with control_flow_v2(tf.control_flow_v2_enabled() and variables == "resource"):
        theirs = train(lambda loss, opt, step: opt.minimize(loss, step))
    assert ours.keys() == theirs.keys() and ours["global_step:0"] == 3
    for key in theirs:
        np.testing.assert_allclose(ours[key], theirs[key], rtol=1e-6)


def test_builds_in_the_graph_of_the_loss():
    with tf.Graph().as_default() as graph:
        loss = tf.square(variable("w", 1))
    train_op = build_train_op(loss, sgd(), name="step")
    assert train_op.graph is graph and train_op.name == "step"
    assert graph.get_collection(tf.GraphKeys.TRAIN_OP) == [train_op]


def test_each_update_runs_once_even_when_listed_twice_or_fetched(variables):
    counters = [state(f"counter{index}") for index in range(3)]
    tensor = register(tf.assign_add(counters[0], 1))
    register(tensor), register(tensor.op)
    op = register(tf.assign_add(counters[1], 1).op)
    register(tf.group(op, tf.assign_add(counters[2], 1), tf.assign_add(counters[2], 1)))
    train_op = build_train_op(tf.square(variable("w", 1)), sgd())
    session = started()
    for _ in range(200):
        session.run([train_op, tensor, op])
    assert session.run(counters) == [200, 200, 400]


def test_update_ops_replaces_the_collection(variables):
    listed, given = state("listed"), state("given")
    register(tf.assign_add(listed, 1))
    loss = tf.square(variable("w", 1))
    train_ops = [build_train_op(loss, sgd(), update_ops=each) for each in ([], tf.assign_add(given, 1))]
    session = started()
    session.run(train_ops)
    assert session.run([listed, given]) == [0, 1]


def test_global_step_rises_after_all_that_reads_it(variables):
    step = tf.train.get_or_create_global_step()
    weight, seen = variable("w", 0), state("seen")
    register(tf.assign(seen, slow(tf.cast(step, tf.float32))))
    train_op = build_train_op(-weight, sgd(slow(tf.cast(step, tf.float32))), global_step=step)
    session = started()
    for count in range(100):
        session.run(train_op)
        assert session.run([step, seen, weight]) == [count + 1, count, count * (count + 1) / 2]


class DecayingOptimizer(tf.train.Optimizer):
    """Writes without waiting for the gradient, keeps no reference to its state, and ignores global_step."""

    def __init__(self):
        super().__init__(False, "Decaying")

    def apply_gradients(self, grads_and_vars, global_step=None, name=None):
        return tf.group([tf.assign(v, state(v.op.name + "/target", 5)) for _, v in grads_and_vars])


def test_an_optimizer_that_waits_for_nothing_and_counts_nothing(variables):
    weight, step, opt = variable("w", 1), tf.train.get_or_create_global_step(), DecayingOptimizer()
    loss = slow(tf.placeholder_with_default(1.0, [])) * weight
    train_op = build_train_op(loss, opt, global_step=step)
    assert [each.op.name for each in tf1compat.optimizer_variables(opt)] == ["w/target"]
    session = started()
    for _ in range(50):
        session.run(weight.initializer)
        assert session.run([loss, train_op])[0] == 1
    assert session.run([step, weight]) == [50, 5]


def test_scope_keeps_two_train_ops_apart(variables):
    def network(name, reuse=False):
        with tf.variable_scope(name, reuse=reuse):
            weight, calls = variable("w", 1), state("calls")
            register(tf.assign_add(calls, 1))
            return weight, calls

    gen, generator = network("gen"), network("generator")
    network("gen", reuse=True)
    outside = state("outside")
    with tf.name_scope("gen/"):
        register(tf.assign_add(outside, 1))
    loss = gen[0] * generator[0]
    first, second = (build_train_op(loss, sgd(0.5), scope=scope) for scope in ("gen", "generator/"))
    session = started()
    session.run(first)
    assert session.run([gen, generator, outside]) == [(0.5, 2), (1, 0), 1]
    session.run(second)
    assert session.run([gen, generator, outside]) == [(0.5, 2), (0.75, 1), 1]


def test_clipping_sums_repeated_rows(variables):
    table, bias, _ = variable("table", [[0], [0]]), variable("bias", 0), variable("unused", 0)
    loss = 1.5 * tf.reduce_sum(tf.gather(table, [1, 1])) + 4 * bias
    train_op = build_train_op(loss, sgd(1.0), transform_grads=tf1compat.clip_by_global_norm(1.0))
    loose = build_train_op(loss, sgd(1.0), transform_grads=tf1compat.clip_by_global_norm(9))
    session = started()
    session.run(train_op)
    np.testing.assert_allclose([*session.run(table)[:, 0], session.run(bias)], [0, -0.6, -0.8], rtol=1e-6)
    session.run(loose)
    np.testing.assert_allclose(session.run(bias), -4.8, rtol=1e-6)


def test_finite_check_names_the_variable_and_writes_no_weight(variables):
    scale = tf.placeholder(tf.float32, [])
    good, bad = variable("good", 1), variable("bad", [1, 1])
    loss = good + slow(scale) * tf.reduce_sum(tf.gather(bad, [0]))
    train_op = build_train_op(loss, sgd(), transform_grads=tf1compat.check_finite)
    session = started()
    with pytest.raises(tf.errors.InvalidArgumentError, match="gradient of bad:0 is not finite"):
        session.run(train_op, {scale: np.nan})
    assert session.run(good) == 1


def test_partitioned_variables(variables):
    table = tf.get_variable("t", [4], initializer=tf.ones_initializer(), partitioner=tf.fixed_size_partitioner(2))
    train_op = build_train_op(tf.reduce_sum(table), sgd(1.0), var_list=table)
    session = started()
    session.run(train_op)
    assert session.run(tf.convert_to_tensor(table)).tolist() == [0] * 4


def test_keras_optimizer_trains(graph):
    weight, step = tf.Variable([1.0, 2.0], use_resource=True), tf.train.get_or_create_global_step()
    opt = keras.optimizers.SGD(0.1, momentum=0.5)
    train_op = build_train_op(tf.reduce_sum(tf.square(weight)), opt, global_step=step)
    reset = tf1compat.optimizer_initializer(opt)
    session = started()
    expected, velocity = np.array([1.0, 2.0]), 0
    for count in range(20):
        if count == 10:
            session.run(reset)
            velocity = 0
        session.run(train_op)
        velocity = 0.5 * velocity - 0.2 * expected
        expected = expected + velocity
        np.testing.assert_allclose(session.run(weight), expected, atol=1e-6)
    assert session.run(step) == 20


def test_keras_optimizer_on_ref_variables_names_its_equivalent(graph):
    with pytest.raises(errors.InvalidTypeError, match="tf.train.AdamOptimizer"):
        build_train_op(tf.square(tf.Variable(1.0, use_resource=False)), keras.optimizers.Adam())


def test_inside_a_function(eager):
    weight, step = (tf.Variable(value, use_resource=True) for value in (1.0, 0))
    tf.function(
        lambda: build_train_op(weight * 2, sgd(), var_list=[weight], global_step=step) and None, autograph=False
    )()
    assert (weight.numpy(), step.numpy()) == (np.float32(0.8), 1)


def foreign(make):
    with tf.Graph().as_default():
        return make()


@pytest.mark.parametrize(
    "change, kind, words",
    [
        (lambda: {"loss": tf.constant(1.0)}, ValueError, "no gradient path"),
        (lambda: {"loss": tf.constant(1)}, ValueError, "floating-point"),
        (lambda: {"loss": 1.0}, TypeError, "not a tensor"),
        (lambda: {"opt": tf.train.AdamOptimizer}, TypeError, "not an instance"),
        (lambda: {"opt": "adam"}, TypeError, "not an optimizer"),
        (lambda: {"scope": "ge"}, ValueError, "matches no.*gen"),
        (lambda: {"scope": 3}, TypeError, "Give a name"),
        (lambda: {"var_list": []}, ValueError, "no trainable variable"),
        (lambda: {"var_list": ["gen/w"]}, TypeError, "not a variable"),
        (lambda: {"global_step": 0}, TypeError, "not a variable"),
        (lambda: {"update_ops": [None]}, TypeError, "not an op"),
        (lambda: {"transform_grads": 5}, TypeError, "Give a function"),
        (lambda: {"transform_grads": lambda pairs: None}, TypeError, "pairs"),
        (lambda: {"transform_grads": lambda pairs: []}, ValueError, "no gradient"),
        (lambda: {"var_list": [foreign(lambda: tf.Variable(1.0))]}, ValueError, "different graph"),
        (lambda: {"global_step": foreign(tf.train.create_global_step)}, ValueError, "different graph"),
        (lambda: {"update_ops": [foreign(tf.no_op)]}, ValueError, "different graph"),
        (lambda: {"opt": sgd(foreign(lambda: tf.constant(0.1)))}, ValueError, "different graph"),
        (lambda: tf.get_default_graph().finalize() or {}, ValueError, "finalized"),
    ],
)
def test_bad_input(graph, change, kind, words):
    arguments = {"loss": tf.square(variable("gen/w", 1)), "opt": sgd()}
    with pytest.raises(kind, match=words) as raised:
        build_train_op(**{**arguments, **change()})
    assert isinstance(raised.value, errors.Error)


def test_eager_loss(eager):
    with pytest.raises(errors.EagerModeError, match="tf.Graph"):
        build_train_op(tf.constant(1.0), sgd())


def test_a_deep_graph_needs_no_recursion(graph):
    total = variable("w", 1) * state("scale", 1)
    register(tf.assign_add(tf.global_variables()[1], 1))
    for _ in range(1200):
        total = tf.negative(total)
    assert build_train_op(total, sgd()).graph is graph
