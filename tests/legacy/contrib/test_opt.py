"""contrib's optimizers under the library's own functions, and the race that AdamW no longer has."""

import time

import numpy as np
import pytest

import tf1compat
from tests.probes import contrib_opt, kit
from tests.support import after_original
from tests.test_probes import recorded


@pytest.mark.parametrize("case", contrib_opt.PROBES)
def test_build_train_op_trains_and_optimizer_initializer_starts_afresh(tf1, case):
    name, _, kind = case.rpartition("_")
    variables, rows, loss = contrib_opt.model(tf1, kind == "resource")
    step = tf1.train.get_or_create_global_step()
    optimizer = contrib_opt.OPTIMIZERS[name](tf1, tf1.contrib.opt, step, variables)
    train_op = tf1compat.build_train_op(loss, optimizer, global_step=step)
    reset = tf1compat.optimizer_initializer(optimizer)
    with tf1.Session() as session:
        session.run(tf1.global_variables_initializer())
        fresh = contrib_opt.state(tf1, session)
        for batch in contrib_opt.BATCHES:
            session.run(train_op, {rows: batch})
        trained = contrib_opt.state(tf1, session)
        kit.assert_same(kit.plain(trained), recorded("contrib_opt")[case], 1e-4, 1e-5)
        session.run(reset)
        expected = {**fresh, **{key: trained[key] for key in ("table", "kernel", "global_step")}}
        # A new average starts from its variable.
        expected.update({key: trained[key.split("/")[0]] for key in fresh if key.endswith("MovingAverage")})
        kit.assert_same(kit.plain(contrib_opt.state(tf1, session)), kit.plain(expected), 1e-6, 0)


@pytest.mark.parametrize("resource", [False, True])
def test_weight_decay_waits_for_a_slow_forward_pass(tf1, resource):
    weight = tf1.get_variable("weight", initializer=[2.0], use_resource=resource)
    delay = tf1.py_func(lambda: time.sleep(0.05), [], [])
    with tf1.control_dependencies([delay]):
        loss = tf1.reduce_sum(tf1.square(weight.read_value()))
    train_op = tf1.contrib.opt.MomentumWOptimizer(0.5, 0.1, 0.0).minimize(loss)
    with tf1.Session(config=tf1.ConfigProto(inter_op_parallelism_threads=2, use_per_session_threads=True)) as session:
        session.run(tf1.global_variables_initializer())
        session.run(train_op)
        assert session.run(weight) == pytest.approx([2 * 0.5 - 0.1 * 4])


def test_minimize_says_that_it_decays_every_variable(tf1):
    first, second = tf1.Variable(1.0), tf1.Variable(1.0)
    with pytest.warns(UserWarning, match="apply_gradients"):
        train_op = tf1.contrib.opt.AdamWOptimizer(0.25, 0.0).minimize(first + second, decay_var_list=[first])
    with tf1.Session() as session:
        session.run(tf1.global_variables_initializer())
        session.run(train_op)
        assert session.run([first, second]) == [0.75, 0.75]


@after_original
def test_scipy_fits_float32_weights_under_a_loss_of_one_element(tf1):
    pytest.importorskip("scipy")
    weight = tf1.Variable([[5.0, -3.0]])
    loss = tf1.matmul(weight - 1, weight - 1, transpose_b=True)
    solver = tf1.contrib.opt.ScipyOptimizerInterface(loss, options={"ftol": np.finfo(float).eps, "maxls": 50})
    with tf1.Session() as session:
        session.run(weight.initializer)
        solver.minimize(session)
        np.testing.assert_allclose(session.run(weight), [[1, 1]], atol=1e-4)


def test_scipy_keeps_its_bounds_argument_to_itself(tf1):
    solver = tf1.contrib.opt.ScipyOptimizerInterface(tf1.square(tf1.Variable(1.0)), bounds=[(0, 1)])
    with tf1.Session() as session, pytest.raises(ValueError, match="var_to_bounds"):
        session.run(tf1.global_variables_initializer())
        solver.minimize(session)
