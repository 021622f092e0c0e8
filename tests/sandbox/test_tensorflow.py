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
def test_tensorflow_saves_and_resumes_inside(trial, earlier_run):
    before = contents(earlier_run)
    assert trial.run(earlier_run, DATA / "trainer.py")["real_writes"] == {}
    assert contents(earlier_run) == before
