import pytest

from tests.support import cli


@pytest.fixture
def model(tf1):
    table = tf1.get_variable("table", [4, 2])
    loss = tf1.reduce_sum(tf1.gather(table, [0, 1]) ** 2)
    return table, loss


UPDATES = {
    "adam": lambda tf, table, loss: tf.train.AdamOptimizer().minimize(loss),
    "sparse_sgd": lambda tf, table, loss: tf.train.GradientDescentOptimizer(0.1).minimize(loss),
    "by_hand": lambda tf, table, loss: table.assign(table - tf.convert_to_tensor(tf.gradients(loss, table)[0])),
    "hebbian": lambda tf, table, loss: table.assign_add(table * 0.1),
    "nested": lambda tf, table, loss: {"a": [loss, (tf.train.AdagradOptimizer(0.1).minimize(loss).name,)]},
}
OTHERS = {
    "loss": lambda tf, table, loss: loss,
    "gradient": lambda tf, table, loss: tf.gradients(loss, table),
    "initializer": lambda tf, table, loss: tf.global_variables_initializer(),
    "clipping": lambda tf, table, loss: table.assign(tf.clip_by_value(table, -1, 1)),
    "restore": lambda tf, table, loss: tf.train.Saver().saver_def.restore_op_name,
    "metric": lambda tf, table, loss: tf.metrics.mean(loss)[1],
    "mistake": lambda tf, table, loss: [None, "no_such_op"],
}


@pytest.mark.parametrize("name", [*UPDATES, *OTHERS])
def test_training_steps_are_told_from_other_calls(tf1, model, name):
    from tf1compat._graph.steps import is_training_step

    fetches = {**UPDATES, **OTHERS}[name](tf1, *model)
    assert is_training_step(tf1.get_default_graph(), fetches) == (name in UPDATES)


@pytest.mark.process
def test_the_step_limit_stops_scipy_too(tmp_path):
    (tmp_path / "fit.py").write_text(
        "import tensorflow as tf\n"
        "x = tf.Variable([-3.0, 4.0])\n"
        "loss = (1 - x[0]) ** 2 + 100 * (x[1] - x[0] ** 2) ** 2\n"
        "optimizer = tf.contrib.opt.ScipyOptimizerInterface(loss)\n"
        "session = tf.Session()\n"
        "session.run(x.initializer)\n"
        "optimizer.minimize(session, fetches=[loss], loss_callback=lambda value: print('loss', value))\n"
    )
    done = cli("run", "--max-steps", 3, tmp_path / "fit.py")
    assert (done.returncode, done.stdout.count("loss ")) == (0, 3), done.stderr
