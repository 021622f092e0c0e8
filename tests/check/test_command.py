import json

import pytest

from tests.support import cli

FAULTY = """\
import tensorflow as tf
x = tf.placeholder(tf.float32, [None, 2])
net = tf.layers.batch_normalization(tf.layers.dense(x, 2), training=True)  # update-never-runs
spare = tf.Variable(1.0)  # no-gradient
scale = tf.placeholder(tf.float32, [])
masked = tf.exp(tf.log(tf.zeros_like(net)))
weight = tf.log(scale)  # not-finite
train_op = tf.train.AdamOptimizer().minimize(tf.reduce_sum(net * net + masked) * weight)
saver = tf.train.Saver()
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(10 ** 6):
        session.run(train_op, {x: [[1, 2], [3, 5]], scale: 5 - step})
        print(session.run(tf.reduce_sum(spare)))  # growing-graph
        saver.save(session, "./model")
"""
SOUND = """\
import tensorflow as tf
x = tf.data.Dataset.range(3).make_one_shot_iterator().get_next()
hidden = tf.placeholder(tf.float32, [2, 2]) * 2
net = tf.layers.batch_normalization(hidden + tf.to_float(x), training=True)
train_op = tf.train.AdamOptimizer().minimize(tf.reduce_sum(net * net), tf.train.get_or_create_global_step())
with tf.train.MonitoredTrainingSession(checkpoint_dir="kept") as session:
    while not session.should_stop():
        results = session.run({"x": x, "step": [train_op, tf.get_collection("update_ops")]}, {hidden: [[1, 2], [3, 4]]})
        print("saw", results["x"])
"""


def check(folder, source, *options):
    (folder / "train.py").write_text(source)
    return cli("check", *options, "train.py", cwd=str(folder))


@pytest.mark.process
def test_names_each_fault_s_line_and_leaves_the_checkpoint(tmp_path):
    (tmp_path / "model.index").write_text("mine")
    result = check(tmp_path, FAULTY, "--format", "json")
    assert result.returncode == 1, result.stderr
    report = json.loads(result.stdout)
    marked = {line.split("# ")[1]: number for number, line in enumerate(FAULTY.splitlines(), 1) if "# " in line}
    assert {each["kind"]: each["line"] for each in report["findings"]} == marked
    assert (report["version"], report["verdict"], report["steps"]) == (1, "faults", 6)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.index", "train.py"]
    assert (tmp_path / "model.index").read_text() == "mine"


@pytest.mark.process
def test_sound_code_is_clean(tmp_path):
    result = check(tmp_path, SOUND)
    assert (result.returncode, result.stdout) == (0, "No faults in 3 steps.\n"), result.stderr
    assert "saw 2" in result.stderr


@pytest.mark.process
def test_a_script_that_never_trains_is_not_called_clean(tmp_path):
    result = check(tmp_path, "import tensorflow as tf\ntf.Session().run(tf.constant(1))")
    assert (result.returncode, result.stdout) == (2, "") and "no training step" in result.stderr


@pytest.mark.parametrize(
    "source, options, words",
    [("raise KeyError", [], "exit status 1"), ("", [], "no session"), ("", ["--steps", "0"], "1 or more")],
)
def test_a_check_that_cannot_be_done(tmp_path, source, options, words):
    result = check(tmp_path, source, *options)
    assert result.returncode == 2 and words in result.stderr
