import functools
import gc
import types

import numpy as np
import pytest

from tests.train.support import OPTIMIZERS, AveragingOptimizer, loss_scaled, register, sgd, started, state, tf, variable
from tf1compat import build_train_op, errors, optimizer_initializer, optimizer_variables

ALL = {**OPTIMIZERS, "Averaging": lambda: AveragingOptimizer(tf.train.AdamOptimizer(0.1))}


def names(variables):
    return sorted(each.op.name for each in variables)


def test_the_table_holds_every_optimizer_of_tf_train():
    offered = {name[: -len("Optimizer")] for name in dir(tf.train) if name.endswith("Optimizer")}
    assert offered - set(OPTIMIZERS) == {"", "SyncReplicas"}


@pytest.mark.parametrize("name", ALL)
def test_exactly_one_optimizer_s_state_starts_afresh_without_a_feed(name, variables):
    start = tf.placeholder(tf.float32, [2])
    weight, step = tf.get_variable("w", initializer=start), tf.train.get_or_create_global_step()
    loss = tf.reduce_sum(tf.square(weight - 3))
    other = build_train_op(loss, ALL[name]())
    not_ours = tf.global_variables()
    opt = ALL[name]()
    train_op = build_train_op(loss, opt, global_step=step)
    assert names(optimizer_variables(opt)) == names(tf.global_variables()[len(not_ours) :])

    reset, rewind = optimizer_initializer(opt), tf.assign(weight, [1, 2])
    session = started({start: [1, 2]})

    def trajectory():
        return [(session.run(train_op), session.run([weight, optimizer_variables(opt)]))[1] for _ in range(3)]

    first = trajectory()
    session.run(other)
    session.run(rewind)
    before = session.run(not_ours)
    session.run(reset)
    np.testing.assert_equal(session.run(not_ours), before)
    np.testing.assert_equal(trajectory(), first)


@pytest.mark.parametrize("name", ["Adam", "RMSProp"])
def test_slots_that_minimize_sized_from_a_placeholder(name, variables):
    start = tf.placeholder(tf.float32, [None])
    weight = tf.get_variable("w", initializer=start, validate_shape=False)
    opt = OPTIMIZERS[name]()
    train_op = opt.minimize(tf.reduce_sum(tf.square(weight)))
    session = tf.Session()
    for initializer in (weight.initializer, tf.global_variables_initializer()):
        session.run(initializer, {start: [1, 2]})
    fresh = session.run(optimizer_variables(opt))
    session.run(train_op)
    session.run(optimizer_initializer(opt))
    np.testing.assert_equal(session.run(optimizer_variables(opt)), fresh)


def test_shared_state_goes_with_a_var_list_that_covers_everything(graph):
    first, second, untrained = variable("a", 1), variable("b", 1), variable("c", 1)
    opt = loss_scaled(tf.train.AdamOptimizer(tf.Variable(0.1, trainable=False)))
    build_train_op(first * second, opt)
    assert names(optimizer_variables(opt, [first])) == ["a/Adam", "a/Adam_1"]
    assert len(optimizer_variables(opt, [first, second])) == len(optimizer_variables(opt)) == 8
    with pytest.raises(errors.InvalidValueError, match="no state for any variable"):
        optimizer_variables(opt, [untrained])


def test_a_variable_that_the_optimizer_made_is_state_and_one_it_was_given_is_not(graph):
    class Counting(tf.train.GradientDescentOptimizer):
        def __init__(self, rate):
            super().__init__(rate)
            self.calls = tf.Variable(0, trainable=False, name="calls")

    assert names(optimizer_variables(Counting(tf.Variable(0.1, trainable=False)))) == ["calls"]


class Accumulating(tf.train.Optimizer):
    """Keeps no reference to its sums. Without an inner optimizer it applies them itself, as BERT's does."""

    def __init__(self, inner=None):
        super().__init__(False, "Accumulating")
        self.inner = inner

    def apply_gradients(self, pairs, global_step=None, name=None):
        sums = [(tf.assign_add(variable(v.op.name + "/sum", 0, trainable=False), g), v) for g, v in pairs]
        if self.inner is None:
            return tf.group([tf.assign_sub(v, total) for total, v in sums])
        return self.inner.apply_gradients(sums, global_step)


INNER = {"Momentum": OPTIMIZERS["Momentum"], "GradientDescent": sgd, "none": lambda: None}


@pytest.mark.parametrize("build", [lambda loss, opt: opt.minimize(loss), build_train_op], ids=["minimize", "ours"])
@pytest.mark.parametrize("inner", INNER)
def test_state_that_a_wrapper_keeps_no_reference_to(variables, inner, build):
    gc.collect()
    first, second, opt = variable("a", 1), variable("b", 1), Accumulating(INNER[inner]())
    train_op = build(first * second, opt)
    assert names(optimizer_variables(opt)) == names(tf.global_variables()[2:])
    assert names(optimizer_variables(opt, [second])) == names(tf.global_variables("b/"))
    session = started()
    session.run(train_op)
    assert all(session.run(tf.global_variables()[2:]))
    session.run(optimizer_initializer(opt))
    assert not any(session.run(tf.global_variables()[2:]))


@pytest.mark.parametrize("inner", INNER)
@pytest.mark.parametrize("way", ["minimize", "apply_gradients"])
def test_two_such_wrappers_are_told_apart_or_refused(graph, inner, way):
    weights, opts = [variable("a", 1), variable("b", 1)], [Accumulating(INNER[inner]()) for _ in range(2)]
    loss = weights[0] * weights[1]
    for weight, gradient, opt in zip(weights, tf.gradients(loss, weights), opts):
        opt.minimize(loss, var_list=[weight]) if way == "minimize" else opt.apply_gradients([(gradient, weight)])
    for weight, opt in zip(weights, opts):
        if inner == "none" or way == "apply_gradients":
            with pytest.raises(errors.InvalidValueError, match="keeps no reference.*build_train_op"):
                optimizer_initializer(opt)
        else:
            assert names(optimizer_variables(opt)) == names(tf.global_variables(weight.op.name + "/"))


class Summing(tf.train.Optimizer):
    """Applies the sum of all gradients so far. `start` gives a sum's initial value from its weight."""

    def __init__(self, start, **options):
        super().__init__(False, "Summing")
        self.start, self.options, self.inner = start, options, sgd(1.0)

    def apply_gradients(self, pairs, global_step=None, name=None):
        ((gradient, weight),) = pairs
        total = tf.Variable(self.start(weight), trainable=False, **self.options)
        self.clear = tf.assign(total, [0.0, 0.0])
        return self.inner.apply_gradients([(tf.assign_add(total, gradient), weight)])


@pytest.mark.parametrize(
    "options", [{"use_resource": False}, {"use_resource": True}, {"collections": [tf.GraphKeys.LOCAL_VARIABLES]}]
)
@pytest.mark.parametrize("start", [lambda _: tf.zeros([2]), lambda weight: 0 * weight.initial_value])
def test_what_a_wrapper_makes_beside_the_step_needs_no_feed(variables, start, options):
    x, weight, calls, opt = tf.placeholder(tf.float32), variable("w", [0, 0]), state("calls"), Summing(start, **options)
    register(tf.assign_add(calls, 1))
    train_op = build_train_op(tf.reduce_sum(x * weight), opt)
    session = started()
    session.run(tf.local_variables_initializer())
    for between in (opt.clear, optimizer_initializer(opt), [], []):
        session.run(train_op, {x: [1, 2]})
        session.run(between)
    np.testing.assert_equal(session.run([weight, calls]), [[-5, -10], 4])


@pytest.mark.parametrize("shape", [[2], [None]])
def test_a_write_of_such_an_initial_value_still_waits_for_the_gradients(graph, shape):
    class Clearing(tf.train.MomentumOptimizer):
        def apply_gradients(self, pairs, global_step=None, name=None):
            zeros = tf.zeros([2])
            tf.Variable(zeros, trainable=False)
            self.write = tf.assign(pairs[0][1], zeros)
            return self.write

    x, opt = tf.placeholder(tf.float32), Clearing(0.1, 0.9)
    weight = tf.Variable([1.0, 2.0], shape=shape, use_resource=True)
    build_train_op(tf.reduce_sum(x * weight), opt)
    session = started()
    with pytest.raises(tf.errors.InvalidArgumentError, match="must feed"):
        session.run(opt.write)


class CountsInAClosure(tf.train.Optimizer):
    def __init__(self, inner):
        super().__init__(False, "Counts")
        count = tf.Variable(0.0, trainable=False)
        self.inner, self.count = inner, lambda: tf.assign_add(count, 1)

    def apply_gradients(self, pairs, global_step=None, name=None):
        return tf.group(self.count(), self.inner.apply_gradients(pairs))


class CountsGradients(CountsInAClosure):
    def compute_gradients(self, *args, **kwargs):
        with tf.control_dependencies([self.count()]):
            return [(tf.identity(g), v) for g, v in self.inner.compute_gradients(*args, **kwargs)]

    def apply_gradients(self, pairs, global_step=None, name=None):
        return self.inner.apply_gradients(pairs)


def patched(opt, bind):
    def apply_sums(self, pairs, global_step=None, name=None):
        sums = [(tf.assign_add(tf.Variable(0.0, trainable=False), g), v) for g, v in pairs]
        return type(self).apply_gradients(self, sums)

    opt.apply_gradients = bind(apply_sums, opt)
    return opt


def wrapping(function, opt):
    return functools.wraps(opt.apply_gradients)(lambda *args, **kwargs: function(opt, *args, **kwargs))


@pytest.mark.parametrize(
    "wrap, build",
    [(kind, build_train_op) for kind in (CountsInAClosure, CountsGradients)]
    + [
        (functools.partial(patched, bind=bind), lambda loss, opt: opt.minimize(loss))
        for bind in (types.MethodType, functools.partial, wrapping)
    ],
)
def test_state_in_a_closure_or_of_a_replaced_method(graph, wrap, build):
    weight, made = variable("w", 1), []
    for _ in range(2):
        known, opt = len(tf.global_variables()), wrap(OPTIMIZERS["Momentum"]())
        build(tf.square(weight), opt)
        made.append((opt, names(tf.global_variables()[known:])))
    for opt, expected in made:
        assert len(expected) == 2 and names(optimizer_variables(opt)) == expected


def test_an_inner_optimizer_that_is_made_while_applying(graph):
    class AlsoMomentum(tf.train.AdagradOptimizer):
        def apply_gradients(self, pairs, global_step=None, name=None):
            return tf.group(super().apply_gradients(pairs), OPTIMIZERS["Momentum"]().apply_gradients(pairs))

    plain, ours = AlsoMomentum(0.1), AlsoMomentum(0.1)
    plain.minimize(tf.square(variable("a", 1)))
    build_train_op(tf.square(variable("b", 1)), ours)
    gc.collect()
    assert names(optimizer_variables(ours)) == ["b/Adagrad", "b/Momentum"]
    with pytest.raises(errors.InvalidValueError, match="a/Momentum.*build_train_op"):
        optimizer_variables(plain)


def test_one_optimizer_in_two_graphs():
    opt, graphs = tf.train.AdamOptimizer(), [tf.Graph(), tf.Graph()]
    for graph in graphs:
        with graph.as_default():
            build_train_op(tf.square(variable("w", 1)), opt)
            assert [each.graph for each in optimizer_variables(opt)] == [graph] * 4
    with pytest.raises(errors.InvalidValueError, match="different graphs"):
        optimizer_variables(opt)


@pytest.mark.parametrize("function", [optimizer_variables, optimizer_initializer])
def test_bad_input(graph, function):
    for opt in (tf.train.AdamOptimizer(), loss_scaled(tf.train.MomentumOptimizer(0.1, 0.9))):
        with pytest.raises(errors.InvalidValueError, match="no state yet.*build_train_op"):
            function(opt)
    with pytest.raises(errors.InvalidTypeError, match="not an instance"):
        function(tf.train.AdamOptimizer)


def test_finalized_graph(graph):
    graph.finalize()
    assert optimizer_variables(sgd()) == []
    with pytest.raises(errors.InvalidValueError, match="finalized"):
        optimizer_initializer(sgd())


@pytest.mark.parametrize(
    "make",
    [
        lambda contrib: contrib.opt.AdamWOptimizer(0.1, 0.1),
        lambda contrib: contrib.opt.LazyAdamOptimizer(0.1),
        lambda contrib: contrib.opt.NadamOptimizer(0.1),
        lambda contrib: contrib.opt.MovingAverageOptimizer(tf.train.AdamOptimizer(0.1), 0.5),
        lambda contrib: contrib.opt.MultitaskOptimizerWrapper(tf.train.AdamOptimizer(0.1)),
        lambda contrib: contrib.mixed_precision.LossScaleOptimizer(
            tf.train.AdamOptimizer(0.1), contrib.mixed_precision.ExponentialUpdateLossScaleManager(2, 2)
        ),
    ],
)
def test_contrib_s_optimizers(tf1, make):
    weight, step = variable("w", [1, 2]), tf1.train.get_or_create_global_step()
    opt = make(tf1.contrib)
    loss = tf1.reduce_sum(tf1.square(weight))
    train_op = build_train_op(loss, opt, global_step=step)
    assert names(optimizer_variables(opt)) == names(tf1.global_variables()[2:])
    session = started()
    fresh = session.run(optimizer_variables(opt))
    assert session.run([loss, train_op])[0] == 5
    assert session.run(step) == 1 and session.run(loss) < 5
    session.run(weight.initializer)
    session.run(optimizer_initializer(opt))
    np.testing.assert_equal(session.run(optimizer_variables(opt)), fresh)
