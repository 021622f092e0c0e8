"""Who gets the view, in real processes with the real TensorFlow."""

import importlib.util
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

from tests.probes import kit
from tests.support import RELEASE, WITH_KERAS, cli, python

DATA = Path(__file__).parent / "data"
OLD_CODE = """
import numpy as np
import tensorflow as tf
def test_old_code():
    x = tf.placeholder(tf.string)
    blob = np.arange(2, dtype=np.float).tostring()
    assert tf.Session().run(tf.decode_raw(x, tf.float64), {x: blob}).tolist() == list(xrange(2))
"""


@pytest.mark.process
def test_the_user_gets_the_view_and_a_library_the_real_tensorflow(tmp_path):
    packages = tmp_path / "site-packages"
    packages.mkdir()
    (packages / "modern_library.py").write_text(
        "import importlib\nimport tensorflow as tf\nby_name = importlib.import_module('tensorflow')\n"
    )
    path = os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))
    run = cli("run", DATA / "every_import_form.py", env={"PYTHONPATH": path, **WITH_KERAS})
    library_keeps = 0.9 if RELEASE < (2, 0) else 0.1
    assert run.stdout == f"kept 0.9 {library_keeps}\nspawned 1.15.5\nchild 1.15.5\n", run.stderr
    assert "deprecated" not in run.stderr


def test_seed_step_limit_and_reports():
    run = cli("run", "--seed", 3, "--max-steps", 2, "--verbose", "--show-deprecations", DATA / "draws.py")
    assert run.returncode == 0, run.stderr
    draws, *rest = run.stdout.splitlines()
    kit.assert_same(json.loads(draws), json.loads((DATA / "draws.json").read_text()), 1e-5, 1e-6)
    assert rest == ["0.5", "0.25", "closed"]
    assert "stopped after 2 training steps" in run.stderr and "deprecated" in run.stderr
    assert RELEASE < (2, 0) or "tf1compat: tf.layers.dense: " in run.stderr


@pytest.mark.process
def test_install_is_idempotent_and_takes_options_late(tmp_path):
    (tmp_path / "old.py").write_text(OLD_CODE)
    code = """
import tf1compat
tf1compat.install(); tf1compat.install()
import old, tensorflow as tf
old.test_old_code()
tf1compat.install(seed=4); tf1compat.install()
print(tf.get_seed(9))
"""
    run = python("-c", code, cwd=tmp_path)
    assert run.stdout == "(4, 9)\n", run.stderr


@pytest.mark.process
def test_pytest_flag(tmp_path):
    (tmp_path / "conftest.py").write_text("from tensorflow.contrib import rnn\n")
    (tmp_path / "test_old.py").write_text(
        OLD_CODE
        + """
def test_monkeypatch(monkeypatch):
    monkeypatch.setattr("tensorflow.nn.relu", None)
    assert tf.nn.relu is None and tf.get_seed(9) == (4, 9)
"""
    )
    run = python("-m", "pytest", "--tf1", "--tf1-seed=4", cwd=tmp_path, env={"PYTEST_ADDOPTS": ""})
    assert "2 passed" in run.stdout, run.stdout + run.stderr


@pytest.mark.extra
@pytest.mark.process
@pytest.mark.skipif(importlib.util.find_spec("IPython") is None, reason="needs IPython")
def test_notebook_extension(tmp_path):
    cells = ["%load_ext tf1compat", OLD_CODE, "test_old_code(); print('ran on', tf.__version__)"]
    code = f"import IPython; shell = IPython.InteractiveShell.instance(); [shell.run_cell(c) for c in {cells!r}]"
    run = python("-c", code, env={"IPYTHONDIR": str(tmp_path)})
    assert run.stdout == "ran on 1.15.5\n", run.stderr


@pytest.mark.process
@pytest.mark.extra
def test_imports_leave_the_scripts_own_random_streams_alone(tmp_path):
    # tf-slim loads scikit-learn if it can, and real packages do draw as they load.
    (tmp_path / "sklearn").mkdir()
    (tmp_path / "sklearn" / "__init__.py").write_text("import random, numpy\nrandom.random(), numpy.random.rand()")
    code = """
import random, numpy
random.seed(0), numpy.random.seed(0)
import tf1compat.v1 as tf
tf.contrib.slim.conv2d
print(random.random(), numpy.random.rand())
"""
    run = python("-c", code, cwd=tmp_path, env=WITH_KERAS)
    assert run.stdout == f"{random.Random(0).random()} {np.random.RandomState(0).rand()}\n", run.stderr
