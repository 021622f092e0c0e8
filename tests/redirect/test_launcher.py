"""A script under `tf1compat run` behaves as under `python`. None of these scripts imports TensorFlow."""

import importlib.util
import os
import signal
import subprocess
import sys

import pytest

from tests.support import ROOT, cli, python

SELF_PORTRAIT = """
import os, sys
print(sys.argv, __name__, os.path.abspath(__file__), __spec__ and __spec__.name, __package__, sys.path[0])
print(sys.modules["__main__"].__dict__ is globals(), sys.stdin.read(), "bootstrap" in "".join(sys.path))
sys.exit(7)
"""
# Mentioning a removed array method makes the launcher compile the script itself.
NEEDS_REPAIR = "\ndef unused(array): return array.tostring()\n"
ARGUMENTS = ["--seed", "x", "--", "-m", "--ver", "", "a b"]
both_ways = pytest.mark.parametrize("extra", ["", NEEDS_REPAIR], ids=["as_is", "repaired"])


def assert_as_under_python(*arguments, **options):
    plain, launched = python(*arguments, **options), cli("run", *arguments, **options)
    assert (launched.returncode, launched.stdout, launched.stderr) == (plain.returncode, plain.stdout, plain.stderr)
    return launched


@both_ways
@pytest.mark.parametrize("target", [["a folder/main.py"], ["-m", "package.main"], ["-m", "package"], ["package"]])
def test_arguments_namespace_stdin_and_status(tmp_path, target, extra):
    for name in ("a folder/main.py", "package/main.py", "package/__main__.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(extra + SELF_PORTRAIT)
    assert assert_as_under_python(*target, *ARGUMENTS, cwd=tmp_path, input="typed").returncode == 7


@both_ways
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
        lambda text: text.replace("    ", "\t").encode(),
    ],
    ids=["bom", "crlf", "latin1", "tabs"],
)
def test_files_as_users_save_them(tmp_path, saved, extra):
    (tmp_path / "main.py").write_bytes(saved("import part\nif True:\n    print(ascii('é'), part.WORD)\n" + extra))
    (tmp_path / "part.py").write_bytes(saved("if True:\n    WORD = ascii('ü')\n" + extra))
    assert assert_as_under_python("main.py", cwd=tmp_path).stdout == "'\\xe9' '\\xfc'\n"


@both_ways
def test_tracebacks_hold_none_of_our_frames(tmp_path, extra):
    (tmp_path / "main.py").write_text("import part\n" + extra)
    (tmp_path / "part.py").write_text("raise KeyError('lost')\n")
    assert "KeyError" in assert_as_under_python("main.py", cwd=tmp_path).stderr


@both_ways
@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize("target", [["main.py"], ["-m", "main"]])
def test_multiprocessing_children_and_pickling_at_exit(tmp_path, target, method, extra):
    (tmp_path / "main.py").write_text(
        extra
        + f"""
import atexit, multiprocessing, pickle, subprocess, sys
from collections import Mapping
class Job:
    def run(self):
        return list(xrange(2)), isinstance({{}}, Mapping)
if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        print(pool.apply(Job().run), flush=True)
    subprocess.run([sys.executable, "-c", "import cPickle; print(cPickle.loads(cPickle.dumps([0])))"])
    atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Job()))) is Job))
"""
    )
    run = cli("run", *target, cwd=tmp_path)
    assert run.stdout == "([0, 1], True)\n[0]\nTrue\n", run.stderr


@both_ways
@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c(tmp_path, extra):
    script = tmp_path / "main.py"
    script.write_text("import time\ntry:\n print(flush=True); time.sleep(60)\nfinally:\n print('saved')\n" + extra)
    endings = []
    for launcher in ([], ["-m", "tf1compat", "run"]):
        with subprocess.Popen(
            [sys.executable, *launcher, str(script)],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            endings.append((process.stdout.read(), process.wait()))
    assert endings[0] == endings[1] and endings[1][0] == b"saved\n"


def test_nothing_is_written_beside_the_sources(tmp_path):
    (tmp_path / "main.py").write_text("import part\n")
    (tmp_path / "part.py").write_text(NEEDS_REPAIR)
    assert cli("run", "main.py", cwd=tmp_path, env={"PYTHONDONTWRITEBYTECODE": ""}).returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["main.py", "part.py"]
    assert (tmp_path / "part.py").read_text() == NEEDS_REPAIR


def test_a_shadowed_sitecustomize_still_runs(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')\nMARK = 1\n")
    (tmp_path / "main.py").write_text("import sitecustomize\nprint(sitecustomize.MARK)\n")
    path = os.pathsep.join([str(tmp_path), str(ROOT)])
    assert cli("run", tmp_path / "main.py", env={"PYTHONPATH": path}).stdout.endswith("theirs\n1\n")


@pytest.mark.parametrize(
    "options, mine, installed",
    [([], True, False), (["--include", "installed"], True, True), (["--exclude=mine"], False, False)],
)
def test_include_and_exclude_move_a_package_across_the_line(tmp_path, options, mine, installed):
    probe = "try:\n    __import__('cPickle')\n    OLD = True\nexcept ImportError:\n    OLD = False\n"
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "installed.py").write_text(probe)
    (tmp_path / "mine.py").write_text(probe)
    (tmp_path / "main.py").write_text(
        "import sys; sys.path.append('site-packages')\nimport mine, installed\nprint(mine.OLD, installed.OLD)"
    )
    assert cli("run", *options, "main.py", cwd=tmp_path).stdout == f"{mine} {installed}\n"


def test_seed_reaches_python_and_numpy(tmp_path):
    draw = "import random, numpy\n{}\nprint(random.random(), numpy.random.rand())"
    (tmp_path / "main.py").write_text(draw.format(""))
    expected = python("-c", draw.format("random.seed(5); numpy.random.seed(5)")).stdout
    assert cli("run", "--seed", 5, tmp_path / "main.py").stdout == expected


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["missing.py"], "no such file"),
        (["-m", "missing"], "no module named 'missing'"),
        (["--seed", "-1", "main.py"], "seed must be"),
        (["--max-steps", "-1", "main.py"], "step limit must be"),
        (["--include", "a/b", "main.py"], "not a package name"),
        (["--include", "a", "--exclude", "a", "main.py"], "both included and excluded"),
    ],
)
def test_misuse_gives_one_line(tmp_path, arguments, message):
    (tmp_path / "main.py").touch()
    run = cli("run", *arguments, cwd=tmp_path)
    assert run.returncode == 2 and message in run.stderr and run.stderr.count("\n") == 1


def test_a_missing_tensorflow_gives_one_line(tmp_path):
    (tmp_path / "main.py").touch()
    run = python("-S", "-m", "tf1compat", "run", tmp_path / "main.py", cwd=ROOT)
    assert run.returncode == 2 and "pip install tensorflow" in run.stderr and run.stderr.count("\n") == 1


def test_python2_syntax_suggests_the_flag_and_runs_with_it(tmp_path):
    (tmp_path / "main.py").write_text("print 7 / 2\n")
    assert "--python2" in cli("run", "main.py", cwd=tmp_path).stderr
    assert cli("run", "--python2", "main.py", cwd=tmp_path).stdout == "3\n"


@pytest.mark.skipif(importlib.util.find_spec("matplotlib") is None, reason="needs Matplotlib")
def test_matplotlib_takes_a_preamble_as_a_list(tmp_path):
    (tmp_path / "main.py").write_text(
        "from matplotlib import rcParams\nrcParams['pgf.preamble'] = ['a', 'b']\nprint(rcParams['pgf.preamble'])"
    )
    assert cli("run", tmp_path / "main.py").stdout == "a\nb\n"


@pytest.mark.process
def test_max_steps_stops_eager_code(tmp_path):
    (tmp_path / "eager.py").write_text(
        "import tensorflow as tf\ntf.enable_eager_execution()\nw = tf.Variable(8.0)\n"
        "for _ in range(5):\n"
        "    tf.train.GradientDescentOptimizer(0.25).minimize(lambda: w * w)\n    print(w.numpy())\n"
    )
    assert cli("run", "--max-steps", 2, tmp_path / "eager.py").stdout == "4.0\n2.0\n"
