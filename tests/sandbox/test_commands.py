"""What `check` and `compare` promise beforehand, and report afterwards."""

import json
from pathlib import Path

import pytest

from tests.sandbox.kit import as_this_user
from tests.support import cli

pytestmark = pytest.mark.process
RECORDS = Path(__file__).parents[1] / "compare" / "data"
OVERWRITES = "import os; os.system('echo new > log')\n"


def expected_write(folder):
    return {"path": str(folder / "log"), "change": "changed", "earlier": str(folder / "log.before-trial")}


@as_this_user
def test_check_promises_only_what_holds(trial, folder):
    (folder / "log").write_text("old")
    (folder / "train.py").write_text(OVERWRITES)
    done = cli("check", "--format", "json", "train.py", cwd=folder, env={"TF1COMPAT_SANDBOX": trial.mode})
    is_real = trial.mode == "hooks"
    assert json.loads(done.stdout)["real_writes"] == [expected_write(folder)] * is_real
    assert ("your files stay as they are" in done.stderr) == (not is_real)
    assert (f"{folder / 'log'} was really changed" in done.stderr) == is_real
    assert (folder / ("log.before-trial" if is_real else "log")).read_text() == "old"


def test_compare_reports_a_real_write(folder):
    (folder / "log").write_text("old")
    (folder / "train.py").write_text(OVERWRITES)
    arguments = ["--against", RECORDS / "silent.record", "--json", "report.json", "train.py"]
    done = cli("compare", *arguments, cwd=folder, env={"TF1COMPAT_SANDBOX": "hooks"})
    assert json.loads((folder / "report.json").read_text())["real_writes"] == [expected_write(folder)]
    assert "other programs write for real" in done.stderr and "log was really changed" in done.stdout
