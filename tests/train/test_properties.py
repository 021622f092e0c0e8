"""Random runs of steps, resets and resizes, against the optimizers' arithmetic in NumPy."""

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.train.support import started, tf
from tf1compat import build_train_op, optimizer_initializer, resizable


def momentum(slots, gradient, rate, count):
    slots[0] = 0.9 * slots[0] + gradient
    return rate * slots[0]


def nesterov(slots, gradient, rate, count):
    return rate * gradient + 0.9 * momentum(slots, gradient, rate, count)


def adagrad(slots, gradient, rate, count):
    slots[0] += gradient**2
    return rate * gradient / np.sqrt(slots[0])


def rmsprop(slots, gradient, rate, count):
    slots[0] = 0.75 * slots[0] + 0.25 * gradient**2
    return rate * gradient / np.sqrt(slots[0] + 0.125)


def adam(slots, gradient, rate, count):
    slots[0] = 0.5 * slots[0] + 0.5 * gradient
    slots[1] = 0.75 * slots[1] + 0.25 * gradient**2
    return rate * np.sqrt(1 - 0.75**count) / (1 - 0.5**count) * slots[0] / (np.sqrt(slots[1]) + 0.125)


RULES = {
    momentum: (lambda rate: tf.train.MomentumOptimizer(rate, 0.9), [0.0]),
    nesterov: (lambda rate: tf.train.MomentumOptimizer(rate, 0.9, use_nesterov=True), [0.0]),
    adagrad: (lambda rate: tf.train.AdagradOptimizer(rate, 0.5), [0.5]),
    rmsprop: (lambda rate: tf.train.RMSPropOptimizer(rate, 0.75, epsilon=0.125), [1.0]),
    adam: (lambda rate: tf.train.AdamOptimizer(rate, 0.5, 0.75, 0.125), [0.0, 0.0]),
}
#: Before each step: the number of rows, whether to reset the optimizer, and the learning rate.
STEPS = st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.floats(0.001, 0.5)), min_size=1, max_size=8)


@pytest.mark.parametrize("on_resize", ["reset", "keep"])
@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_steps_resets_and_resizes(variables, rule, on_resize):
    make, starts = RULES[rule]
    value, target = tf.placeholder(tf.float64, [None, 2]), tf.placeholder(tf.float64, [None, 2])
    rate = tf.placeholder(tf.float64, [])
    weight = tf.get_variable("w", initializer=value, validate_shape=False, dtype=tf.float64)
    opt = resizable(make(rate), on_resize)
    train_op = build_train_op(tf.reduce_sum(tf.square(weight - target)) / 2, opt)
    reset, resize = optimizer_initializer(opt), tf.assign(weight, value, validate_shape=False)
    session = started({value: np.zeros((1, 2))})

    @seed(0)
    @settings(max_examples=15, deadline=None, database=None)
    @given(STEPS, st.integers(0, 2**16))
    def check(steps, draws):
        random = np.random.RandomState(draws)
        expected, slots, count = None, [], 0
        for index, (size, wants_reset, step_rate) in enumerate(steps):
            fresh = [np.full((size, 2), start) for start in starts]
            if expected is None or len(expected) != size:
                expected = random.randn(size, 2)
                session.run(resize, {value: expected})
                for old, new in zip(slots, fresh) if on_resize == "keep" else ():
                    new[: len(old)] = old[:size]
                slots = fresh
            if wants_reset or index == 0:
                session.run(reset)
                slots, count = [np.full((size, 2), start) for start in starts], 0
            count += 1
            goal = random.randn(size, 2)
            session.run(train_op, {target: goal, rate: step_rate})
            expected = expected - rule(slots, expected - goal, step_rate, count)
            np.testing.assert_allclose(session.run(weight), expected, atol=1e-6)

    check()
