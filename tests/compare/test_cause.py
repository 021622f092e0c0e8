"""The op at which two runs part. The faultless side is a real 1.15 if there is one, and this release otherwise."""

import os
import re
import runpy
import subprocess

import pytest

from tests.compare.test_compare import DATA
from tests.support import REAL_REFERENCE, ROOT
from tf1compat import _catalog
from tf1compat._cli import compare_cause
from tf1compat._compare import cause, traces

SOURCE = DATA / "planted.py"
PLANTED = {
    found[1]: (number, found[2])
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    for found in re.finditer(r"# (\w+): (\S+)$", line)
}

pytestmark = pytest.mark.extra


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    if os.path.exists(REAL_REFERENCE):
        environment = {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
        subprocess.run([REAL_REFERENCE, SOURCE, folder], env=environment, check=True, capture_output=True)
    return folder


@pytest.fixture
def first_op(tf1, originals, tmp_path):
    def find(name, fault=True):
        trace = runpy.run_path(str(SOURCE))["trace"]
        if not (originals / name).exists():
            trace(tf1, name, False, str(originals / name))
        trace(tf1, name, fault, str(tmp_path / name))
        assert (tmp_path / name / "trace-1.json").exists() and (originals / name / "trace-1.json").exists()
        found = cause.find(tmp_path / name, originals / name)
        return found and compare_cause.describe(found, 1)

    return find


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_named_by_its_line(first_op, name):
    found = first_op(name)
    path, line = found["where"].rsplit(":", 1)
    assert (path, traces.statement(path, int(line)).first_line) == (str(SOURCE), PLANTED[name][0]), found
    assert PLANTED[name][1] in (found["type"], "*"), found


def test_the_two_values_and_the_iteration_are_given(first_op):
    found = first_op("one_element_of_many")
    assert found["index"] == [2, 33333] and found["here"] - found["reference"] == pytest.approx(40)
    found = first_op("late_in_a_loop")
    assert (found["type"], found["iteration"], found["here"], found["reference"]) == ("GreaterEqual", 2, True, False)


def test_the_catalogs_note_comes_with_the_op(first_op):
    assert first_op("noted")["note"] == "tf.einsum: " + _catalog.lookup("einsum")[1].difference


def test_nothing_is_named_without_a_fault(first_op):
    assert first_op("gradient_in_a_loop", fault=False) is None
