"""TensorFlow's own writers, which open their files from C."""

import subprocess
import sys

import pytest

from tests.sandbox.kit import DATA, as_this_user, contents


@pytest.fixture(scope="module")
def earlier_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    subprocess.run([sys.executable, DATA / "trainer.py"], cwd=folder, check=True)
    return folder


@as_this_user
def test_tensorflow_saves_and_resumes_inside(trial, earlier_run, folder):
    (folder / "far").write_text("old")
    before = contents(earlier_run)
    # Not as an argument, since what those name is watched anyway.
    source = f"import runpy; runpy.run_path({str(DATA / 'trainer.py')!r}, {{'FAR': {str(folder)!r}}})"
    writes = trial.run(earlier_run, "-c", source)["real_writes"]
    assert contents(earlier_run) == before
    # Only a write from inside a dataset passes the hooks.
    passes = trial.mode == "hooks"
    assert [change for change, _ in writes.values()] == ["changed"] * passes
    assert (folder / ("far.before-trial" if passes else "far")).read_text() == "old"
