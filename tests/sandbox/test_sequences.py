"""Seeded sequences of file operations, against plain Python on a copy."""

import json
import os
import shutil
import subprocess

import pytest

from tests.sandbox.kit import DATA, as_this_user, contents, hooks_only, overlay_only

pytestmark = pytest.mark.process
#: More finds more: TF1COMPAT_SEQUENCES=2000.
SEQUENCES = int(os.environ.get("TF1COMPAT_SEQUENCES", 40))


def lay_out(trial, folder):
    """The same files twice, each with a text of its own."""
    for top in (folder / side / str(seed) for side in ("plain", "trial") for seed in range(SEQUENCES)):
        (top / "d" / "e").mkdir(parents=True)
        for name in ("a", "b", "c", "d/a", "d/e/a"):
            (top / name).write_text(f"<{top.name} {name}>")
        for name, target in (("to_a", "a"), ("to_d", "d"), ("to_deep", "d/e"), ("nowhere", "new")):
            (top / name).symlink_to(target)
    (folder / "elsewhere").mkdir()
    trial.give(folder)


def assert_sees_the_same_and_changes_nothing(trial, folder, kinds, python):
    lay_out(trial, folder)
    before = contents(folder / "trial")
    expected = trial.plain(folder, [python, DATA / "operations.py", "plain", kinds])
    result = trial.run(folder / "trial", DATA / "operations.py", ".", kinds, python=python)
    assert len(result["output"].splitlines()) == SEQUENCES
    for ours, plain in zip(result["output"].splitlines(), expected.splitlines()):
        (seed, our_steps, our_view), (_, steps, view) = json.loads(ours), json.loads(plain)
        for number, step in enumerate(steps):
            assert our_steps[number] == step, (seed, steps[:number])
        assert our_view == view, (seed, steps)
    assert result["real_writes"] == {}
    assert contents(folder / "trial") == before


def test_python_sees_what_it_would_and_changes_nothing(trial, folder):
    assert_sees_the_same_and_changes_nothing(trial, folder, "python", trial.python)


@as_this_user
def test_so_does_python_2(trial, folder):
    python = os.environ.get("TF1COMPAT_PYTHON2") or shutil.which("python2.7")
    if not python or subprocess.run([python, "-c", "import sqlite3"], capture_output=True).returncode:
        pytest.skip("needs Python 2.7")
    assert_sees_the_same_and_changes_nothing(trial, folder, "python", python)


@overlay_only
def test_under_an_overlay_so_does_any_program(trial, folder):
    assert_sees_the_same_and_changes_nothing(trial, folder, "programs", trial.python)


def texts(found):
    return [entry[1][0] for entry in found.values() if isinstance(entry, tuple) and entry[1]]


@hooks_only
@pytest.mark.parametrize("start", ["trial", "elsewhere"])
def test_without_one_nothing_is_lost_and_each_real_write_is_named(trial, folder, start):
    lay_out(trial, folder)
    before = contents(folder / "trial")
    writes = trial.run(folder / start, DATA / "operations.py", folder / "trial", "programs")["real_writes"]
    after = contents(folder / "trial")

    left = b"".join(texts(after))
    assert [text for text in texts(before) if text not in left] == []
    names = [*writes, *(kept for _, kept in writes.values() if kept)]
    named = [os.path.normpath(folder / start / name) for name in names]
    changed = [path for path in {*before, *after} if before.get(path) != after.get(path)]
    folders_of_named = {str(parent) for name in named for parent in (folder / name).parents}
    unnamed = [path for path in changed if not any((path + "/").startswith(name + "/") for name in named)]
    assert changed and set(unnamed) <= folders_of_named - set(before)
