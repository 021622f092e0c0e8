"""What importing the view does to the process."""

import ast
import json

import pytest

from tests.support import RELEASE, ROOT, after_original, cli, python
from tf1compat import _patches

TF32 = "from tensorflow.python.framework import config; print(config.tensor_float_32_execution_enabled())"


def test_every_patch_is_listed_and_every_listed_patch_is_made():
    trees = [ast.parse(path.read_bytes()) for path in (ROOT / "tf1compat").rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    ours = [call for call in calls if getattr(getattr(call.func, "value", None), "id", None) == "_patches"]
    assert {ast.literal_eval(call.args[0]) for call in ours} == set(_patches.PATCHES)


@after_original
def test_float32_means_float32_under_the_view(tf1):
    import tensorflow

    assert not tensorflow.config.experimental.tensor_float_32_execution_enabled()


@after_original
@pytest.mark.extra
@pytest.mark.process
@pytest.mark.parametrize("options, env", [(["--tf32"], {}), ([], {"NVIDIA_TF32_OVERRIDE": "1"})])
def test_the_user_may_ask_for_tf32(tmp_path, options, env):
    (tmp_path / "script.py").write_text(f"import tensorflow as tf\n{TF32}")
    done = cli("run", *options, tmp_path / "script.py", env=env)
    assert done.stdout == "True\n", done.stderr


@pytest.mark.process
def test_a_lost_private_name_disables_only_the_fast_path():
    done = python(
        "-c",
        "import json, sys, tensorflow\n"
        "from tensorflow.python.ops import resource_variable_ops\n"
        "del resource_variable_ops._UnreadVariable\n"
        "import tf1compat.v1 as tf\n"
        "one, session = tf.constant(1), tf.Session()\n"
        "print(json.dumps([[int(session.run(one)) for _ in range(3)], 'tf1compat._speed.fast_run' in sys.modules]))",
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [[1, 1, 1], False]


@pytest.mark.skipif(RELEASE < (2, 14), reason="earlier releases need fewer repairs")
@pytest.mark.process
def test_a_lost_private_name_disables_only_its_repair_and_is_named():
    done = python(ROOT / "tests" / "view" / "data" / "lose_names.py")
    assert done.returncode == 0, done.stderr
    results = {name: (warned, failed) for name, warned, failed in map(json.loads, done.stdout.splitlines())}
    assert results == {
        "SymbolicTensor": (True, ["tensor class"]),
        "uid": (True, ["tensor class"]),
        "from_node_def": (True, ["operation"]),
        "_value": (True, ["dimensions", "shapes"]),
        "_dims": (True, ["shapes"]),
        "tensorflow.python.framework.ops": (True, ["tensor class"]),
    }
