"""`tf1compat setup` with the real uv, against an index of toy releases."""

import importlib.util
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

from tests.setup import index
from tests.support import quick_environment
from tf1compat import _cli, _project
from tf1compat._setup import stack

pytestmark = [
    pytest.mark.process,
    pytest.mark.skipif(not importlib.util.find_spec("uv") or os.name == "nt", reason="needs uv, and POSIX"),
]


@pytest.fixture(scope="module")
def toy_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    index.fill(folder)
    return folder


@pytest.fixture
def repository(tmp_path, toy_index, monkeypatch):
    for name, value in quick_environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("UV_DEFAULT_INDEX", toy_index.as_uri())
    monkeypatch.setenv("UV_CACHE_DIR", str(toy_index.with_name("uv-cache")))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.join(sys.base_prefix, "bin"), os.environ["PATH"]]))
    monkeypatch.setattr(stack, "pythons", lambda release: [f"3.{sys.version_info.minor}"])
    monkeypatch.setattr(stack, "card", lambda: None)
    (tmp_path / "repo").mkdir()
    monkeypatch.chdir(tmp_path / "repo")
    return tmp_path / "repo"


def commit(folder, date):
    dated = {**os.environ, "GIT_COMMITTER_DATE": f"{date}T12:00:00Z"}
    for words in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm t"):
        subprocess.run(["git", *words.split()], cwd=folder, env=dated, check=True)


def set_up(capsys, *arguments, status=0):
    assert _cli.main(["setup", *arguments]) == status, capsys.readouterr()
    said = capsys.readouterr()
    return re.sub(" +", " ", said.err if status else said.out)


def test_neighbours_are_the_nearest_to_the_last_change_of_the_code(repository, capsys):
    (repository / "train.py").write_text("import gym, pandas, a_stranger, tensorflow\n")
    (repository / "requirements.txt").write_text("tensorflow-gpu==1.12\nenum34\nnot-on-the-index\n")
    commit(repository, "2018-06-01")
    (repository / "README.md").write_text("later")
    commit(repository, "2023-01-01")
    before = sorted(repository.iterdir())
    said = set_up(capsys, "--dry-run")
    for line in (
        "TensorFlow 2.15.1",
        "as of 2018-06-01",
        "gym 0.10.5 imported at train.py:1",
        "pandas 1.1.3 imported at train.py:1; the nearest to 0.23.0",
        "numpy 1.23.5",
        "tensorflow-gpu==1.12 requirements.txt:1; now 2.15.1",
        "no longer needed enum34",
        "not-on-the-index the index has no release",
        "--with:\n a_stranger train.py:1",
        "no security fixes",
    ):
        assert line in said
    assert sorted(repository.iterdir()) == before
    assert "gym 0.9.0" in set_up(capsys, "--dry-run", "--as-of", "2017-12-31")


def test_a_library_of_tensorflow_1_keeps_its_release_and_loses_its_bounds(repository, capsys):
    (repository / "train.py").write_text("import tflearn\n")
    said = set_up(capsys, "--dry-run", "--as-of", "2020-12-31")
    assert "tflearn 0.3.2" in said and "--include tflearn" in said and "gym 0.10.5 tflearn needs it" in said


def test_a_new_card_gets_a_new_release(repository, capsys, monkeypatch):
    (repository / "train.py").write_text("import tensorflow as tf\n")
    monkeypatch.setattr(stack, "card", lambda: stack.Card("NVIDIA B200", 10.0, 570))
    said = set_up(capsys, "--dry-run")
    assert "TensorFlow 2.22.1" in said and "B200" in said and "and CUDA" in said and "numpy 2.1.0" in said
    assert "TensorFlow 2.15.1" in set_up(capsys, "--dry-run", "--no-gpu")


@pytest.mark.parametrize(
    "requirements, arguments, message",
    [
        ("numpy==2.1.0", [], "conflict"),
        ("", ["--tensorflow", "2.15.9"], "has no TensorFlow 2.15.9"),
        ("", ["--tensorflow", "2.14.0"], "TensorFlow does not work there: ZeroDivisionError"),
        ("", ["--with=--pre"], "needs a package"),
    ],
)
def test_a_failure_leaves_nothing(repository, capsys, requirements, arguments, message):
    (repository / "train.py").write_text("import tensorflow\n")
    (repository / "requirements.txt").write_text(requirements)
    assert message in set_up(capsys, "--env", "a/b", *arguments, status=2)
    assert sorted(os.listdir(repository)) == ["requirements.txt", "train.py"]


def test_a_lost_network_is_named(repository, capsys, monkeypatch):
    (repository / "train.py").write_text("import tensorflow\n")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{deaf.getsockname()[1]}/simple")
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        assert "the network failed" in set_up(capsys, status=2)
    assert os.listdir(repository) == ["train.py"]


def test_a_missing_python_is_named(repository, capsys, monkeypatch):
    (repository / "train.py").write_text("import tensorflow\n")
    monkeypatch.setattr(stack, "pythons", lambda release: ["3.99"])
    assert "needs Python 3.99" in set_up(capsys, status=2)


@pytest.mark.parametrize("name", [".venv-tf1/pyvenv.cfg", "tf1compat.toml"])
def test_what_is_not_ours_stays(repository, capsys, name):
    (repository / "train.py").write_text("import tensorflow\n")
    (repository / name).parent.mkdir(exist_ok=True)
    (repository / name).write_text("home = 'mine'")
    assert name.partition("/")[0] in set_up(capsys, status=2)
    assert (repository / name).read_text() == "home = 'mine'"


@pytest.mark.extra
def test_two_commands_run_the_code_and_the_file_builds_the_same_elsewhere(repository, capsys):
    (repository / "lib").mkdir()
    (repository / "lib" / "own.py").write_text("SIZE = 6\n")
    (repository / "setup.py").write_text("1 / 0\nsetup(package_dir={'': 'lib'}, install_requires=['tf-helpers'])\n")
    (repository / "train.py").write_text(
        "import helpers, munch, own, toolz\nprint(toolz.gcd(own.SIZE, 4), munch.RELEASE, helpers.OLD.__name__)\n"
    )
    (repository / _project.FILE).write_text("version = 1\n[run]\n# ours\nexclude = ['modern']\n")
    said = set_up(capsys, "--as-of", "2018-06-01", "--with", "gym")
    assert "munch 2.0" in said and "--include toolz it does not import" in said and "--include helpers" in said
    stored = (repository / _project.FILE).read_text()
    assert "# ours\nexclude = ['modern']" in stored and '"pyglet==1.3.0"' in stored and '"tf-slim==3.0"' in stored

    copy = shutil.copytree(repository, repository.with_name("copy"), ignore=shutil.ignore_patterns(".venv-tf1"))
    assert "As tf1compat.toml says" in set_up(capsys, str(copy))
    assert (copy / _project.FILE).read_text() == stored
    first, second = ((folder / ".venv-tf1" / "made-by-tf1compat.json").read_text() for folder in (repository, copy))
    assert first == second
    shutil.rmtree(repository / "lib")
    command = [copy / ".venv-tf1/bin/tf1compat", "run", copy / "train.py"]
    run = subprocess.run(command, env={**os.environ, "PYTHONPATH": ""}, capture_output=True, text=True)
    assert run.stdout == "2 2 Session\n", run.stderr
