"""What users stored with release 0.1.0 still opens. scripts/record_released.py wrote `data` with that release.

Records of `compare` in format 1 are in tests/compare/data.
"""

import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import HAS_KERAS2, ROOT, after_original, cli, python
from tf1compat import _cli, errors

DATA = Path(__file__).parent / "data"


def loaded_afresh(name, expression):
    """Prints `expression` in a process that has imported nothing of ours before it opens the pickle."""
    done = python("-c", f"import pickle, sys; kept = pickle.load(open(sys.argv[1], 'rb')); print({expression})", name)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_pickles_of_numpy_and_python_names_load_afresh():
    expression = """kept["module"].float, kept["adapted"]([[1], [2, 3]]).shape, kept["signature"].args,
        kept["restored"](kept["module"].ones(1)), kept["image"](kept["module"].array([1.0, 3.0])),
        kept["loads"](b"I7\\n."), kept["mode"], "tensorflow" in sys.modules"""
    expected = "<class 'float'> (2,) ['x'] 1.0 [  0 255] 7 ModeResult(mode='b', count=2) False"
    assert loaded_afresh(DATA / "neighbours.pickle", expression) == expected


@after_original
@pytest.mark.process
def test_pickles_of_supplied_objects_load_afresh():
    expression = """kept["hparams"].parse("rate=2").values(), next(kept["vocabulary"].transform(["be not to"])),
        kept["output"].sample_id, kept["cell"](5).output_size, kept["loss"].__name__"""
    assert (
        loaded_afresh(DATA / "supplied.pickle", expression)
        == "{'rate': 2.0, 'sizes': [1, 2]} [2 0 1] 2 5 sequence_loss"
    )


@after_original
def test_every_class_and_function_resolves_under_its_old_name(tf1):
    lines = [line.split() for line in (DATA / "names.txt").read_text().splitlines()]
    assert len(lines) > 50
    lost = {}
    for module, *names in lines:
        for name in names:
            try:
                assert callable(pickle.loads(b"\x80\x04c" + f"{module}\n{name}\n.".encode()))
            except (AttributeError, ImportError) as error:
                if HAS_KERAS2 or not (isinstance(error, errors.Error) and "tf-keras" in str(error)):
                    lost[f"{module}.{name}"] = str(error)
    assert lost == {}


def test_an_old_path_gives_the_same_objects_as_the_new():
    import tf1compat._legacy.python.runtime as old  # as in pytest's cached bytecode

    from tf1compat import _neighbours
    from tf1compat._neighbours import runtime

    assert old.owner is runtime.owner and _neighbours.runtime is runtime
    assert runtime.__spec__.name == "tf1compat._neighbours.runtime"


def test_a_migrated_script_goes_on_from_its_checkpoint(tf1, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["train.py", "new", str(DATA / "model")])
    exec(compile((DATA / "migrated.py.txt").read_text(), "train.py", "exec"), {"__name__": "__main__"})
    # From 0.5, a weight and the bias each move by 0.125 * (0.5 * 2 + 1). Without the saved momentum it would be 0.25.
    assert capsys.readouterr().err.splitlines()[-1] == "0.0"


def test_the_tuners_cache_is_read(tmp_path, monkeypatch):
    from tf1compat._speed.tuning.cache import Cache

    shutil.copytree(DATA / "cache", tmp_path / "cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    record = Cache("a machine", pytest.fail).load("a graph")
    assert (record.choices.threads, record.choices.inline, record.steps, record.gain) == (2, True, [["loss:0"]], 1.5)


def fields(value, path=""):
    """Each place in a JSON document that is not null, and the type there."""
    if isinstance(value, dict):
        return {field for key, item in value.items() for field in fields(item, f"{path}.{key}") | {f"{path}.{key}"}}
    if isinstance(value, list):
        return {field for item in value for field in fields(item, f"{path}[]")}
    return set() if value is None else {f"{path}: {type(value).__name__}"}


def assert_reads_as_before(command, text):
    old, new = json.loads((DATA / f"{command}.json").read_text()), json.loads(text)
    assert (new["format"], new["version"], new.get("verdict")) == (old["format"], 1, old.get("verdict"))
    assert fields(old) - fields(new) == set()


@pytest.fixture
def old_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "old.py.txt", "train.py")


@pytest.mark.parametrize("command", ["scan", "migrate"])
def test_the_json_of_the_static_commands_keeps_its_fields(old_script, capsys, command):
    _cli.main([command, "--format", "json", "."])
    assert_reads_as_before(command, capsys.readouterr().out)


@pytest.mark.process
def test_the_json_of_check_keeps_its_fields(old_script):
    assert_reads_as_before("check", cli("check", "--format", "json", "train.py", "new").stdout)


@pytest.mark.process
def test_the_json_of_compare_keeps_its_fields(tmp_path):
    cli(
        "compare",
        "--json",
        tmp_path / "report",
        "--against",
        "lbfgs.record",
        "lbfgs.py",
        cwd=ROOT / "tests/compare/data",
    )
    assert_reads_as_before("compare", (tmp_path / "report").read_text())
