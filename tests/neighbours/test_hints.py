import re
import sys
import types

import numpy as np
import pytest

from tests.neighbours.support import execute
from tf1compat import _neighbours


def hint_for(source, python2=False):
    try:
        execute(source, python2, np=np)
    except Exception as error:
        return _neighbours.hint(error)
    pytest.skip("this release still allows it")


@pytest.mark.parametrize(
    "source, expected",
    [
        ("iter([]).next()", "--python2"),
        ("{}.keys()[0]", "--python2"),
        ("len(zip())", "--python2"),
        ("range(4 / 2)", "`//`"),
        ("b'a b'.split(' ')", ".decode()"),
        ("import pickle; pickle.loads(b\"S'\\\\xe9'\\n.\")", "latin1"),
        ("float(np.ones(1))", ".item()"),
        ("np.uint8([1]) + 300", "astype"),
        ("np.maximum([[1], [2, 3]], [[1], [2, 3]])", "dtype=object"),
        ("from numpy import who", "delete the call"),
        ("import imghdr", "standard-imghdr"),
        ("np.asscalar", "--include"),
        ("np.never_there", "tf1compat setup"),
        ("import scipy.never_there", "tf1compat setup"),
        ("np.uint8([1]) + 300", "tf1compat setup"),
        ("import io; f = io.BytesIO(); np.save(f, {}); f.seek(0); np.load(f)", "--allow-pickle"),
    ],
)
def test_known_errors_get_one_line(source, expected):
    hint = hint_for(source)
    assert expected in hint and "\n" not in hint


@pytest.mark.parametrize("source", ["1 / 0", "{}.never_there", "import never_there", "np.ones(2) + np.ones(3)"])
def test_other_errors_get_none(source):
    assert hint_for(source) is None


def test_the_flag_is_not_suggested_when_it_is_on():
    assert hint_for("range(2.5)", python2=True) is None


@pytest.mark.parametrize("use", ["networkx.from_scipy_sparse_matrix", "graph.node", "networkx.draw(graph, old=1)"])
def test_a_neighbours_release_is_named(use, tmp_path, monkeypatch):
    networkx = types.ModuleType("networkx")
    exec("__version__ = '3.4'\nclass Graph: pass\ndef draw(graph): pass", vars(networkx))
    monkeypatch.setitem(sys.modules, "networkx", networkx)
    (tmp_path / "script.py").write_text(use)
    with pytest.raises((AttributeError, TypeError)) as raised:
        exec(compile(use, str(tmp_path / "script.py"), "exec"), {"networkx": networkx, "graph": networkx.Graph()})
    assert re.fullmatch(r".*networkx 3\.4\. `tf1compat setup`.*", _neighbours.hint(raised.value))
