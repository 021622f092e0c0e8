"""The switch and `run --tune`, in real processes."""

import numpy as np
import pytest

from tests.support import cli, quick_environment
from tf1compat._speed.tuning import search
from tf1compat._speed.tuning.choices import Choices
from tf1compat._speed.tuning.observation import Observation

pytestmark = pytest.mark.process

SCRIPT = """
import sys
import numpy as np
import tensorflow as tf

open("starts", "a").write("x")
data = tf.data.Dataset.from_tensor_slices(np.random.RandomState(0).randn(200, 4).astype("f")).batch(4)
hidden = tf.nn.dropout(tf.layers.dense(data.make_one_shot_iterator().get_next(), 8), 0.5)
loss = tf.reduce_mean(tf.square(hidden - 1))
step = tf.train.AdamOptimizer(0.01).minimize(loss)
with tf.train.MonitoredSession() as session:
    print(*(session.run([step, loss])[1] for _ in range(int(sys.argv[1]))))
    print(any("fast_run" in str(entry) for entry in sys.modules))
"""


def test_tuning_from_cold_to_warm(tmp_path):
    (tmp_path / "train.py").write_text(SCRIPT)

    def run(*options, steps=30, **env):
        env.update(XDG_CACHE_HOME=str(tmp_path / "cache"), CUDA_VISIBLE_DEVICES="")
        done = cli("run", "--seed", 1, *options, "train.py", steps, cwd=tmp_path, env=env, timeout=400)
        assert done.returncode == 0, done.stderr
        losses, switch = done.stdout.splitlines()
        return np.array(losses.split(), float), switch, done.stderr

    expected, switch, _ = run(TF1COMPAT_FAST_RUN="0")
    assert switch == "False"

    losses, _, said = run("--tune")
    np.testing.assert_array_equal(losses, expected)
    assert "tune: chose: " in said and "dropped" not in said
    assert (tmp_path / "starts").read_text() == "xx"

    losses, _, said = run("--tune", steps=25)
    np.testing.assert_allclose(losses, expected[:25], rtol=1e-4)
    assert "tune: cached choice: " in said and "measuring" not in said and "next run" not in said


def test_a_choice_that_changes_results_is_dropped(tf1):

    # Summing in another order changes this result wholly, which no nudge of the weight reveals.
    weight = tf1.Variable(1.0)
    terms = tf1.placeholder(tf1.float32, [None])
    step = tf1.train.GradientDescentOptimizer(0.1).minimize(weight * tf1.reduce_sum(terms))
    values = np.random.RandomState(0).randn(200000).astype("f") * 1e6
    with tf1.Session(config=tf1.ConfigProto(intra_op_parallelism_threads=4, device_count={"GPU": 0})) as session:
        session.run(weight.initializer)
        observation = Observation(session)
        for _ in range(2):
            observation.run(
                tf1.Session.run, session, step, {terms: np.concatenate([values, -values[::-1]])}, None, None
            )
    finding = search.search(observation.export(), Choices(), [{"threads": 1}], quick_environment())
    assert finding.choices == Choices() and "by more than rounding" in finding.notes[0]
