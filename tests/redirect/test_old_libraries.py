"""The advice after a failure in an installed library, and Colab's magics."""

import importlib.util

import pytest

from tests.support import after_original, cli, python


def run_with_library(tmp_path, library, script, *flags):
    package = tmp_path / "site-packages" / "oldnets"
    package.mkdir(parents=True, exist_ok=True)
    (package / "__init__.py").write_text("from oldnets.layers import *")
    (package / "layers.py").write_text(library)
    (tmp_path / "train.py").write_text(f"import sys\nsys.path.append('site-packages')\nimport oldnets\n{script}")
    return cli("run", *flags, "train.py", cwd=tmp_path)


@pytest.mark.process
@after_original
def test_a_failure_in_an_old_library_names_its_include(tmp_path):
    library = "import tensorflow as tf\ndef build():\n    return tf.placeholder('float')"
    assert "Run with `--include oldnets`." in run_with_library(tmp_path, library, "oldnets.build()").stderr


@pytest.mark.process
def test_a_restored_name_in_a_library_names_its_include(tmp_path):
    library = "import cPickle"
    assert "Run with `--include oldnets`." in run_with_library(tmp_path, library, "").stderr
    assert run_with_library(tmp_path, library, "", "--include", "oldnets").returncode == 0


@pytest.mark.process
@pytest.mark.parametrize("script", ["oldnets.call(None)", "oldnets.call(lambda: sys.nothing)"])
def test_other_failures_blame_no_library(tmp_path, script):
    done = run_with_library(tmp_path, "def call(function):\n    function()", script)
    assert done.returncode == 1 and "--include" not in done.stderr


@pytest.mark.extra
@pytest.mark.process
@pytest.mark.skipif(importlib.util.find_spec("IPython") is None, reason="needs IPython")
def test_colabs_choice_of_release(tmp_path):
    cells = ["%load_ext tf1compat\n%tensorflow_version 1.x", "% tensorflow_version 1.15", "%tensorflow_version 2.x"]
    code = "import IPython; shell = IPython.InteractiveShell.instance()\n"
    done = python(
        "-c", code + f"print([shell.run_cell(c).success for c in {cells!r}])", env={"IPYTHONDIR": str(tmp_path)}
    )
    assert done.stdout.startswith("TensorFlow 1.x selected") and done.stdout.endswith("[True, True, False]\n")
