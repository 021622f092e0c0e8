import ast
import traceback

import numpy as np
import pytest

from tests.neighbours.support import execute
from tf1compat import _neighbours


def test_a_file_that_needs_nothing_compiles_as_under_python():
    source = b"def f(x):\n    return x.shape  # xrange, tostring\n"
    assert _neighbours.compile_source(source, "a.py", False) == compile(source, "a.py", "exec", dont_inherit=True)


def test_methods_of_other_objects_are_left_alone():
    source = """
        import xml.etree.ElementTree as tree
        class Own(np.ndarray):
            def tostring(self):
                return "own"
        class Model:
            A = 1
        Model.A += 1
        result = np.zeros(1).view(Own).tostring(), Model().A, tree.tostring(tree.Element("a"))
    """
    assert execute(source, np=np)["result"] == ("own", 2, b"<a />")
    with pytest.raises(AttributeError, match="'list' object has no attribute 'tostring'"):
        execute("[].tostring()")


def test_docstring_futures_and_line_numbers_stay():
    source = '"""Doc."""\nfrom __future__ import division\nfor _ in xrange(1):\n    np.ones(1).ptp(\n).missing\n'
    assert execute(source.replace(".missing", ""), np=np)["__doc__"] == "Doc."
    with pytest.raises(ZeroDivisionError) as raised:
        execute(source.replace(".missing", "\n1 / 0"), np=np)
    assert traceback.extract_tb(raised.tb)[-1].lineno == 6


def test_removed_builtins_yield_to_the_users_own():
    assert execute("result = reduce(max, xrange(3)), unicode(b'a', 'ascii'), long(2)")["result"] == (2, "a", 2)
    assert execute("result = reduce", reduce="from an earlier cell")["result"] == "from an earlier cell"
    assert "file" not in execute("def name(file):\n    return file.name")
    assert execute("def f(xrange=xrange):\n    return xrange\nresult = f()")["result"] is range


@pytest.mark.parametrize(
    "probe",
    [
        "try:\n    unicode\n    version = 2\nexcept NameError:\n    version = 3",
        "try:\n    text = basestring\n    version = 2\nexcept:\n    version = 3",
        "try:\n    from StringIO import StringIO\n    version = 2\nexcept ImportError:\n    version = 3",
        "try:\n    from itertools import izip\n    version = 2\nexcept ImportError:\n    version = 3",
        "import sys\nversion = 2 if hasattr(sys, 'maxint') else 3",
    ],
)
def test_code_that_probes_for_python_2_finds_python_3(probe):
    assert execute(probe)["version"] == 3


@pytest.mark.parametrize("python2", [False, True])
def test_an_array_of_one_element_serves_as_a_number(python2):
    source = """
        import numpy as np
        x = np.array([2.5])
        result = int(x), float(x[None]), "%.2f" % x, "%d %s %e" % (x, x, 1), "%(a)d %%d" % {"a": 1}, int(*["7"])
    """
    assert execute(source, python2)["result"] == (2, 2.5, "2.50", "2 [2.5] 1.000000e+00", "1 %d", 7)
    with pytest.raises(TypeError):
        execute("import numpy\nfloat(numpy.ones(2))", python2)
    assert execute("import numpy\nfloat = len\nresult = float(numpy.ones(1))", python2)["result"] == 1


def test_cells_are_repaired():
    namespace = {"np": np}
    exec(compile(_neighbours.repair_tree(ast.parse("x = np.uint8([1]).tostring()")), "<cell>", "exec"), namespace)
    assert namespace["x"] == b"\x01"


@pytest.mark.parametrize("python2", [False, True])
@pytest.mark.parametrize(
    "source",
    [
        b'\xef\xbb\xbfx = u"\xc3\xa9" * len(xrange(1))',
        b'# coding: latin-1\r\nif 1:\r\n\tx = u"\xe9" * len(xrange(1))\r\n',
    ],
)
def test_files_as_users_save_them(source, python2):
    namespace = {}
    exec(_neighbours.compile_source(source, "a.py", python2), namespace)
    assert namespace["x"] == "\xe9"


def test_the_methods_of_python_2s_dicts_need_no_flag():
    source = """
        table = {"a": 1}
        result = [next(table.iteritems()), [*table.iterkeys()], [*dict.itervalues(table)], table.has_key("b"), 1 / 2]
        result.append("a,b".translate(None, ","))
    """
    assert execute(source)["result"] == [("a", 1), ["a"], [1], False, 0.5, "ab"]


@pytest.mark.parametrize(
    "probe, handler", [("{}.iteritems()", "except AttributeError"), ("dict.iteritems", "except Exception")]
)
def test_a_probe_for_those_methods_finds_python_3(probe, handler):
    source = f"try:\n    {probe}\n    found = 2\n{handler}:\n    found = 3\nhas = hasattr({{}}, 'has_key')"
    assert [execute(source)[name] for name in ("found", "has")] == [3, False]


@pytest.mark.parametrize(
    "source, count",
    [
        ("half = [i / 2 for i in xrange(3, 4)][0]", 1),
        ("half = [v / 2 for _, v in {1: 3}.iteritems()][0]", 1),
        ("half = [i / 2.0 + 4 / 2 - 2 for i in xrange(3, 4)][0]", 0),
        ("from __future__ import division\nhalf = [i / 2 for i in xrange(3, 4)][0]", 0),
        ("import six\nfrom six.moves import xrange\nxrange(1), six.iteritems({})\nhalf = 3 / 2", 0),
    ],
)
def test_a_division_that_python_2_rounded_down_is_reported(source, count, recwarn):
    assert execute(source)["half"] == 1.5
    assert sum("--python2" in str(warning.message) for warning in recwarn) == count
