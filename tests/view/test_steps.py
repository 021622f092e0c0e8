"""One table of cases for the two definitions of a training step: the package's, and the stand-alone recorder's."""

import os

import pytest

from tests.support import cli


def loss_of(table):
    return table[0, 0] ** 2 + table[1, 1]


def gradient(tf, table):
    return tf.convert_to_tensor(tf.gradients(loss_of(table), table)[0])


def sgd(tf, loss):
    return tf.train.GradientDescentOptimizer(0.1).minimize(loss)


def beside_an_optimizer(build):
    return lambda tf, table: (sgd(tf, loss_of(table)), build(tf, table))[1]


def accumulate(tf, table):
    return tf.Variable(tf.zeros([4, 2]), trainable=False).assign_add(gradient(tf, table))


def imported(tf, table):
    """As from a meta graph: nothing remembers which ops are gradients, but for their names."""
    step = table.assign(table - gradient(tf, table))
    meta_graph = tf.train.export_meta_graph()
    tf.reset_default_graph()
    tf.train.import_meta_graph(meta_graph)
    return step.name


def in_a_function(tf, table):
    weight = tf.Variable(1.0, use_resource=True)

    def step():
        tf.raw_ops.ResourceApplyGradientDescent(var=weight.handle, alpha=0.1, delta=1.0)
        return weight.read_value()

    return tf.function(step, autograph=False)()


STEPS = {
    "adam": lambda tf, table: tf.train.AdamOptimizer().minimize(loss_of(table)),
    "sparse_sgd": lambda tf, table: sgd(tf, tf.reduce_sum(tf.gather(table, [0, 1]) ** 2)),
    "by_hand": lambda tf, table: table.assign(table - gradient(tf, table)),
    "by_hand_beside_an_optimizer": beside_an_optimizer(lambda tf, table: table.assign(table - gradient(tf, table))),
    "hebbian": lambda tf, table: table.assign_add(table * 0.1),
    "gradients_for_an_outside_optimizer": gradient,
    "nested": lambda tf, table: {"a": [table, (tf.train.AdagradOptimizer(0.1).minimize(loss_of(table)).name,)]},
    "in_a_cond": lambda tf, table: tf.cond(table[0, 0] > 0, lambda: sgd(tf, loss_of(table)), tf.no_op),
    "imported": imported,
    "in_a_function": in_a_function,
}
OTHERS = {
    "loss": lambda tf, table: loss_of(table),
    "logged_gradient": beside_an_optimizer(gradient),
    "decay": beside_an_optimizer(lambda tf, table: table.assign_sub(table * 0.1)),
    "accumulation": beside_an_optimizer(accumulate),
    "initializer": lambda tf, table: tf.global_variables_initializer(),
    "clipping": lambda tf, table: table.assign(tf.clip_by_value(table, -1, 1)),
    "restore": lambda tf, table: tf.train.Saver().saver_def.restore_op_name,
    "metric": lambda tf, table: tf.metrics.mean(loss_of(table))[1],
}


@pytest.mark.parametrize("use_resource", [False, True], ids=["ref", "resource"])
@pytest.mark.parametrize("name", [*STEPS, *OTHERS])
def test_training_steps_are_told_from_other_calls(tf1, name, use_resource):
    from tf1compat._compare import recorder
    from tf1compat._graph.steps import is_training_step

    fetches = {**STEPS, **OTHERS}[name](tf1, tf1.get_variable("table", [4, 2], use_resource=use_resource))
    with tf1.Session() as session:
        verdicts = is_training_step(session.graph, fetches), recorder.Call(session, fetches, None).trains
    assert verdicts == (name in STEPS,) * 2


def test_a_mistake_is_no_step(tf1):
    from tf1compat._graph.steps import is_training_step

    assert not is_training_step(tf1.get_default_graph(), [None, "no_such_op"])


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


STUBBORN = """\
import atexit, os, threading
import tensorflow as tf

def train():
    for _ in range(9):
        try:
            session.run(step)
            print("step")
        except BaseException if is_swallowing else ():
            pass

# Both ways from one import of TensorFlow.
child = os.fork()
is_swallowing = bool(child)
if child:
    print("status", os.waitpid(child, 0)[1])
atexit.register(print, "at exit")
weight = tf.Variable(1.0)
step, session = tf.train.GradientDescentOptimizer(0.1).minimize(weight**2), tf.Session()
session.run(weight.initializer)
worker = threading.Thread(target=train)
worker.run() if is_swallowing else (worker.start(), worker.join())
print("saved")
"""


@pytest.mark.process
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_no_code_after_the_loop_runs_despite_a_worker_thread_or_a_bare_except(tmp_path):
    (tmp_path / "train.py").write_text(STUBBORN)
    done = cli("run", "--max-steps", 2, tmp_path / "train.py")
    each = "step\nstep\nat exit\n"
    assert (done.returncode, done.stdout) == (0, f"{each}status 0\n{each}"), done.stderr
