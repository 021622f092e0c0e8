"""What Python compiles must not be too deep for us."""

import ast
import sys

import pytest

from tests.neighbours.support import execute
from tf1compat import _neighbours, errors

TERMS = 450
DEEP = {
    "sum": "result = len(xrange(0))" + " + 1" * TERMS,
    "calls": "result = len(xrange(%d))" % TERMS + ".conjugate()" * TERMS,
    "elif": "if xrange(0): pass\n" + "elif 0: pass\n" * TERMS + f"else: result = {TERMS}",
    "in a function": "def f(file):\n    return len(xrange(0))" + " + file" * TERMS + "\nresult = f(1)",
}


@pytest.mark.parametrize("python2", [False, True])
@pytest.mark.parametrize("kind", DEEP)
def test_a_deep_file_is_repaired(kind, python2):
    limit = sys.getrecursionlimit()
    assert execute(DEEP[kind], python2)["result"] == TERMS
    assert sys.getrecursionlimit() == limit


def test_a_deep_cell_is_repaired():
    namespace = {}
    exec(compile(_neighbours.repair_tree(ast.parse(DEEP["sum"])), "cell", "exec"), namespace)
    assert namespace["result"] == TERMS


@pytest.mark.filterwarnings("ignore:Removed methods")
def test_a_file_as_deep_as_python_allows_runs():
    assert execute("import numpy\nresult = float(0)" + " + 1" * 2500)["result"] == 2500


def test_python_2_is_translated_or_refused_however_deep():
    try:
        assert execute("result = 1 / 2" + " + 1" * 2500, python2=True)["result"] == 2500
    except errors.UnsupportedError as error:
        assert "script.py has an expression that is too deep" in str(error)
