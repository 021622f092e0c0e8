"""The command, from end to end.

The records were made in `data` by TensorFlow 1.15.5: tf1compat compare --reference PYTHON --record NAME.record NAME.py
`silent.losses` is what silent.py printed there after `np.random.seed(0)`, with nothing of ours involved.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.sandbox.kit import contents
from tests.support import REAL_REFERENCE, RELEASE, after_original, cli, needs_keras2, python
from tf1compat import _cli

DATA = Path(__file__).parent / "data"
REFERENCE = REAL_REFERENCE if os.path.exists(REAL_REFERENCE) else sys.executable


def compare(tmp_path, *arguments, **env):
    path = tmp_path / "report.json"
    done = cli("compare", "--json", path, *arguments, env=env, cwd=DATA, timeout=600)
    assert path.exists(), done.stderr
    return done, json.loads(path.read_text(), parse_constant=pytest.fail)


def against(tmp_path, name, without=""):
    return compare(tmp_path, "--against", f"{name}.record", f"{name}.py", TF1COMPAT_WITHOUT=without)


def differing(report):
    return {one["variable"]: one for one in report["differences"] if one["kind"] == "variable"}


def test_repaired_code_matches_the_record(tmp_path):
    done, report = against(tmp_path, "silent")
    assert (done.returncode, report["verdict"], report["first_difference"]) == (0, "match", None)
    assert report["steps"] == 4 and report["reference"]["tensorflow"] == "1.15.5"


@after_original
def test_each_silent_difference_is_caught_when_its_repair_is_off(tmp_path):
    done, report = against(tmp_path, "silent", without="nn.moments,nn.fused_batch_norm,add,nn.dropout")
    since = {"override/w": (2, 11), "epsilon/scale": (2, 15), "penalty/w": (2, 17)}
    expected = {name for name, release in since.items() if RELEASE >= release}
    assert set(differing(report)) == expected
    assert done.returncode == (1 if expected else 0)
    assert all(one["step"] == 1 and "silent.py:" in one["where"] for one in differing(report).values())
    assert report["first_op"] is None and ("pass --reference PYTHON" in done.stdout) == bool(expected)


@needs_keras2
@after_original
def test_silent_differences_of_keras_are_caught_when_their_repairs_are_off(tmp_path):
    assert against(tmp_path, "silent_keras")[1]["verdict"] == "match"
    found = differing(against(tmp_path, "silent_keras", "keras.layers.LSTM,keras.layers.BatchNormalization")[1])
    assert found["lstm/kernel"]["problem"] == "exists only in the reference"
    assert found["lstm/lstm_cell/kernel"]["problem"] == "exists only here"
    # 2.4 does not fuse five dimensions yet.
    assert found.get("norm/moving_variance", {}).get("step") == (1 if RELEASE >= (2, 11) else None)


@pytest.mark.process
def test_what_scipy_fetches_is_compared(tmp_path):
    _, report = against(tmp_path, "lbfgs")
    assert report["verdict"] == "match" and report["steps"] == 5
    assert "loss:0" in [value["name"] for value in report["values"] if value["kind"] == "fetch"]


def test_replay_draws_what_the_script_drew_on_the_original():
    done = cli("run", "--replay", "silent.record", "silent.py", cwd=DATA)
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(np.array(done.stdout.split(), float), np.loadtxt(DATA / "silent.losses"), rtol=1e-5)


@pytest.mark.extra
@pytest.mark.process
def test_a_fault_is_placed_and_no_checkpoint_is_resumed_or_touched(tmp_path):
    users, record = tmp_path / "users", tmp_path / "run.record"
    assert python(DATA / "trainer.py", users, 5).returncode == 0
    before = contents(users)
    script = ["trainer.py", users, 5]

    done, report = compare(tmp_path, "--reference", REFERENCE, "--record", record, *script, FAULT="bump")
    first = report["first_difference"]
    assert (done.returncode, report["steps"], first["step"], first["variable"]) == (1, 5, 3, "b")
    assert first["difference"] == pytest.approx(1e-3, rel=1e-3)
    assert list(differing(report)) == ["b"] and "trainer.py:18: step 3: variable b differs by 0.001" in done.stdout
    assert [point["step"] for point in report["losses"][0]["points"]] == [1, 2, 3, 4, 5]
    assert contents(users) == before
    assert report["first_op"]["where"].endswith("trainer.py:23") and "trainer.py:23: cause, at step 3" in done.stdout

    done, report = compare(tmp_path, "--against", record, "--steps", 2, *script, FAULT="bump")
    assert (done.returncode, report["steps"]) == (0, 2)


def test_a_record_with_exact_sums_is_matched_and_its_device_is_noted(tmp_path):
    with zipfile.ZipFile(DATA / "rounding.record") as source, zipfile.ZipFile(tmp_path / "moved", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'"device": "CPU"', b'"device": "GPU"'))
    done, report = compare(tmp_path, "--against", tmp_path / "moved", "rounding.py", CUDA_VISIBLE_DEVICES="")
    assert report["verdict"] == "match" and "in float64" in done.stdout
    assert "The reference ran on a GPU and this run on a CPU" in done.stdout


@pytest.mark.extra
@pytest.mark.process
@pytest.mark.skipif(REFERENCE == sys.executable, reason="one release rounds as itself")
def test_rounding_of_long_sums_is_no_difference(tmp_path):
    done, report = compare(tmp_path, "--reference", REFERENCE, "rounding.py")
    assert (done.returncode, report["first_op"]) == (0, None), done.stdout


@pytest.mark.process
@pytest.mark.parametrize(
    "source",
    [
        "import sys; assert 'tensorflow' not in sys.modules",
        "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\ntf.Session.list_devices = None\n"
        "try:\n    tf.Session().run(tf.constant(1.0))\nexcept TypeError:\n    pass",
    ],
    ids=["it runs by itself", "a hook raises"],
)
def test_a_failure_of_ours_is_not_the_scripts(source, tmp_path, capsys):
    (tmp_path / "sound.py").write_text(source)
    assert _cli.main(["compare", "--reference", REFERENCE, str(tmp_path / "sound.py")]) == 2
    assert "tf1compat itself failed while recording the reference" in capsys.readouterr().err


@pytest.mark.process
def test_noise_is_not_blamed_and_needed_checkpoints_are_read(tmp_path):
    assert python(DATA / "trainer.py", tmp_path / "pretrained", 2).returncode == 0
    environment = {"NOISE": "1", "PRETRAINED": str(tmp_path / "pretrained")}
    done, report = compare(tmp_path, "--reference", REFERENCE, "trainer.py", tmp_path / "out", 6, **environment)
    assert (done.returncode, report["verdict"], report["first_difference"]) == (2, "not repeatable", None)
    assert "not repeatable" in done.stdout and report["steps"] == 4
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("silent.py", "Pass --reference PYTHON, or run `tf1compat setup --reference`"),
        ("--reference no-such-python silent.py", "no such program"),
        ("--reference {true} silent.py", "not a Python interpreter"),
        ("--against silent.record missing.py", "no such file"),
        ("--against missing.record silent.py", "cannot read the record"),
        ("--against silent.losses silent.py", "not a record"),
        ("--against silent.record --steps 0 silent.py", "at least 1"),
        ("--against silent.record --record other silent.py", "--record needs --reference"),
        ("--against silent.record --json silent.py silent.py", "named twice"),
        ("--against silent.record --html silent.record silent.py", "named twice"),
        ("--against silent.record --json trainer.py silent.py", "would overwrite"),
        ("--against silent.record --json silent.losses silent.py", "would overwrite"),
        ("--against silent.record --html lbfgs.record silent.py", "would overwrite"),
        ("--reference {true} --record silent.losses silent.py", "would overwrite"),
        ("--against silent.record --json out --html out silent.py", "named twice"),
        ("--against silent.record --json no/folder.json silent.py", "cannot write"),
    ],
)
def test_misuse_is_refused_before_anything_runs(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(DATA, tmp_path / "data"))
    before = contents(tmp_path)
    assert _cli.main(["compare", *arguments.format(true=shutil.which("true")).split()]) == 2
    assert message in capsys.readouterr().err
    assert contents(tmp_path) == before


def test_the_reference_that_setup_built_is_the_default(tmp_path, monkeypatch, capsys):
    built = tmp_path / "reference" / "bin" / "python"
    built.parent.mkdir(parents=True)
    built.symlink_to(shutil.which("true"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert _cli.main(["compare", str(DATA / "silent.py")]) == 2
    assert f"{str(built)!r} is not a Python interpreter" in capsys.readouterr().err


def test_a_failing_script_shows_its_last_words(tmp_path, capsys):
    (tmp_path / "broken.py").write_text("raise KeyError('no such data')")
    assert _cli.main(["compare", "--against", str(DATA / "silent.record"), str(tmp_path / "broken.py")]) == 2
    assert "KeyError: 'no such data'" in capsys.readouterr().err


def test_being_terminated_leaves_nothing_behind(tmp_path):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "slow.py").write_text("import time; open('started', 'w'); print('started'); time.sleep(60)")
    before = contents(tmp_path)
    command = [
        sys.executable,
        "-m",
        "tf1compat",
        "compare",
        "--verbose",
        "--against",
        DATA / "silent.record",
        "slow.py",
    ]
    environment = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE) as process:
        assert b"started\n" in process.stderr
        process.terminate()
    assert process.returncode == 143 and contents(tmp_path) == before


ITERATIONS = """\
import tensorflow.compat.v1 as tf
tf.disable_v2_behavior()
w = tf.Variable(1.0)
norm = tf.global_norm(tf.gradients(w * w, [w]))
train, decay = tf.train.GradientDescentOptimizer(0.01).minimize(w * w), tf.assign_sub(w, 1e-3 * w)
with tf.Session() as session:
    session.run(w.initializer)
    step = session.make_callable(train)
    for iteration in range(20):
        session.run(norm)
        step() if iteration % 2 else session.run(train)
        session.run(decay)
        print("ITERATION", flush=True)
"""


@pytest.mark.process
@pytest.mark.parametrize(
    "command, runs",
    [("run --max-steps 6", 1), ("check --steps 6", 1), (f"compare --steps 6 --verbose --reference {REFERENCE}", 3)],
    ids=["run", "check", "compare"],
)
def test_the_commands_count_steps_alike(tmp_path, command, runs):
    (tmp_path / "train.py").write_text(ITERATIONS)
    done = cli(*command.split(" ", 5), "train.py", cwd=tmp_path)
    assert (done.returncode, (done.stdout + done.stderr).count("ITERATION")) == (0, 6 * runs), done.stderr
