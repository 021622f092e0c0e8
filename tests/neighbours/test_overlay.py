import copy
import importlib
import inspect
import pickle
import sys
import types
from unittest import mock

import numpy
import pytest

from tests.neighbours.support import launch
from tf1compat import _neighbours, _repairs, errors


@pytest.fixture
def np():
    return _neighbours.load("numpy")


def test_real_modules_gain_nothing():
    for path, name in [("numpy", "float"), ("numpy", "array"), ("collections", "Mapping"), ("time", "clock")]:
        before = dict(vars(importlib.import_module(path)))
        getattr(_neighbours.load(path), name)
        assert vars(sys.modules[path]).get(name) is before.get(name)
    _neighbours.load("cPickle")
    assert "cPickle" not in sys.modules


def test_passes_for_the_module(np):
    assert isinstance(np, types.ModuleType) and inspect.ismodule(np)
    assert (np.__name__, np.__doc__, repr(np)) == ("numpy", numpy.__doc__, repr(numpy))
    assert np.zeros is numpy.zeros and np.lib is _neighbours.load("numpy.lib")
    assert {"asscalar", *dir(numpy)} <= set(dir(np))
    assert not hasattr(np, "never_there")


@pytest.mark.parametrize("name", ["zeros", "array", "asscalar", "random"])
def test_patches_are_seen_on_both_sides_and_undone(np, name):
    before, real_before = getattr(np, name), vars(numpy).get(name)
    for patched in (np, numpy) if real_before else (np,):
        with mock.patch.object(patched, name, "patched"):
            assert getattr(np, name) == getattr(numpy, name) == "patched"
        assert getattr(np, name) is before and vars(numpy).get(name) is real_before


def test_a_wrapper_of_an_adapted_function_does_not_call_itself(np, monkeypatch):
    array, real_array = np.array, numpy.array
    monkeypatch.setattr(np, "array", lambda values: array(values) + 1)
    result = np.array([1])
    monkeypatch.undo()
    assert result == 2 and numpy.array is real_array


def test_functions_and_modules_pickle(np):
    for value in (np.array, np.asscalar, np.vstack, _neighbours.load("scipy.misc").imresize):
        assert pickle.loads(pickle.dumps(value)) == value
    assert pickle.loads(pickle.dumps(np.array)) is np.array
    assert copy.deepcopy(_neighbours.load("cPickle")) is _neighbours.load("cPickle")


def test_an_adapted_builtin_does_not_become_a_method(np):
    class Loader:
        convert = np.array

    assert Loader().convert([1, 2]).tolist() == [1, 2]


def test_star_import_brings_old_names_and_hides_no_builtin(np):
    assert {"Inf", "product", "mat", "zeros"} <= set(np.__all__)
    assert not {"max", "min", "round", "abs", "bool", "float", "int"} & set(np.__all__)
    assert {"clock", "sleep"} <= set(dir(_neighbours.load("time")))
    assert [name for name in _neighbours.load("scipy").__all__ if name == "zeros"] == ["zeros"]


def test_reload_takes_an_overlay():
    string = _neighbours.load("string")
    assert _neighbours.load("importlib").reload(string) is string


def test_a_name_without_repair_gives_the_way_out(np):
    if "MachAr" in vars(numpy) or numpy.__version__ < "1.24":
        pytest.skip("this NumPy still has it")
    with pytest.raises(errors.UnsupportedNameError, match="numpy.finfo"):
        np.MachAr  # noqa: B018


def test_missing_modules_fail_as_in_python():
    with pytest.raises(ModuleNotFoundError, match="'numpy.never_there'"):
        _neighbours.load("numpy.never_there")


def test_use_is_noted():
    _neighbours.load("itertools").izip_longest  # noqa: B018
    assert _repairs.USED["itertools.izip_longest"] == "is now itertools.zip_longest"


def test_restored_serves_old_paths_without_the_launcher():
    from tf1compat.restored.scipy.misc import bytescale
    from tf1compat.restored.scipy.sparse.linalg.eigen.arpack import eigsh

    from tf1compat import restored
    from tf1compat.restored import numpy as np

    assert np.float is float and restored.fractions.gcd(4, -6) == -2
    assert bytescale(np.array([1.0, 2.0])).tolist() == [0, 255]
    assert eigsh is sys.modules["scipy.sparse.linalg"].eigsh
    assert "bytescale" not in vars(sys.modules.get("scipy.misc", sys))
    with pytest.raises(ImportError):
        import tf1compat.restored.never_there  # noqa: F401


def test_a_patch_through_restored_reaches_the_real_module(monkeypatch):
    zeros = numpy.zeros
    monkeypatch.setattr(importlib.import_module("tf1compat.restored.numpy"), "zeros", "patched")
    assert numpy.zeros == "patched"
    monkeypatch.undo()
    assert numpy.zeros is zeros


def test_under_the_launcher_only_the_user_gets_old_names_and_their_own_modules_win(tmp_path):
    library = tmp_path / "site-packages"
    library.mkdir()
    (library / "library.py").write_text(
        "import builtins, itertools\nsees = hasattr(itertools, 'izip'), hasattr(builtins, 'xrange')\n"
        "try:\n    import cPickle\nexcept ImportError:\n    cPickle = None\n"
    )
    (tmp_path / "Queue.py").write_text("mine = True")
    (tmp_path / "imp.py").write_text("mine = True")
    (tmp_path / "script.py").write_text(
        f"import sys; sys.path.append({str(library)!r})\n"
        "import Queue, cPickle, imp\nfrom itertools import izip\nfrom numpy import *\nfrom scipy import linalg\n"
        "from distutils.version import LooseVersion\nfrom scipy.sparse.linalg.eigen.arpack import eigsh\n"
        "import library\n"
        "print(Queue.mine, imp.mine, library.sees, library.cPickle, max(0, len(xrange(2))), Inf, linalg.__name__)\n"
        "iter([]).next()\n"
    )
    result = launch(tmp_path / "script.py")
    assert result.stdout == "True True (False, False) None 2 inf scipy.linalg\n", result.stderr
    assert "--python2" in result.stderr.splitlines()[-1]
