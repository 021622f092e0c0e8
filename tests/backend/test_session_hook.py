"""The one hook over every way to run a graph."""

import numpy as np
import pytest

from tests.support import needs_keras2


@pytest.fixture
def hook(tf1):
    from tf1compat._backend.session import hook

    yield hook
    for place in (hook.Place.TUNER, hook.Place.CHECKER, hook.Place.STEP_LIMIT):
        hook.remove(place)


def noting(name, seen):
    return lambda run: lambda *arguments: (seen.append(name), run(*arguments))[1]


def test_wrappers_run_from_the_outside_in_whatever_their_order_of_arrival(tf1, hook):
    seen, one, session = [], tf1.constant(1), tf1.Session()
    for place in (hook.Place.CHECKER, hook.Place.STEP_LIMIT, hook.Place.TUNER):
        hook.register(place, noting(place.name, seen))
    assert session.run(one) == 1
    hook.remove(hook.Place.CHECKER)
    assert one.eval(session=session) == 1
    assert seen == ["STEP_LIMIT", "CHECKER", "TUNER", "STEP_LIMIT", "TUNER"]


def by_run(tf, session, x, step):
    return lambda: session.run(step, {x: 1.0})


def by_callable(tf, session, x, step):
    return session.make_callable(step)


def by_callable_with_options(tf, session, x, step):
    call = session.make_callable([step], accept_options=True)
    return lambda: call(options=tf.RunOptions())


def by_callable_with_feeds(tf, session, x, step):
    call = session.make_callable(step, [x])
    return lambda: call(1.0)


def by_partial_run(tf, session, x, step):
    with tf.control_dependencies([step]):
        done = tf.identity(x)
    return lambda: session.partial_run(session.partial_run_setup([done], [x]), done, {x: 1.0})


def by_keras(tf, session, x, step):
    call = tf.keras.backend.function([x], [x + 1], updates=[step])
    return lambda: call([1.0])


WAYS = [by_run, by_callable, by_callable_with_options, by_callable_with_feeds, by_partial_run]


@pytest.mark.parametrize("way", [*WAYS, pytest.param(by_keras, marks=needs_keras2)])
def test_the_step_limit_counts_every_way_to_run(tf1, hook, way):
    from tf1compat.v1._step_limit import StepLimit

    x, weight = tf1.placeholder_with_default(1.0, []), tf1.Variable(0.0)
    step = tf1.train.GradientDescentOptimizer(1.0).minimize(-weight * x)
    with tf1.Session() as session:
        session.run(weight.initializer)
        call = way(tf1, session, x, step)
        hook.register(hook.Place.STEP_LIMIT, StepLimit(3).wrap)
        with pytest.raises(SystemExit):
            for _ in range(10):
                call()
        assert session.run(weight) == 3


@needs_keras2
@pytest.mark.parametrize("use_resource", [False, True], ids=["ref", "resource"])
def test_the_results_of_keras_functions_are_the_scripts_own(tf1, use_resource):
    x, table = tf1.placeholder(tf1.float32, [2]), tf1.constant([1.0, 1.0])
    weights, frozen = (tf1.Variable([0.0, 0.0], use_resource=use_resource) for _ in range(2))
    backend, fed, history = tf1.keras.backend, np.ones(2, "f"), []
    step = backend.function([x], [x + 1], updates=[weights.assign_add(x * table)])
    read = backend.function([x], [tf1.identity(each) for each in (weights, frozen, table, x)])
    with tf1.Session() as session:
        session.run(tf1.global_variables_initializer())
        for _ in range(500):
            step([fed])
            now, *others = read([fed])
            history.append(now)
            for array in others:
                array += 1
        assert [array.tolist() for array in read([fed])] == [[500, 500], [0, 0], [1, 1], [1, 1]]
    assert [kept[0] for kept in history] == list(range(1, 501))
