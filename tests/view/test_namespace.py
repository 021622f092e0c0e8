import importlib
import sys

import mock
import pytest
import tensorflow

from tests.old_keras.support import HAS_REAL_KERAS
from tests.support import HAS_KERAS2, ROOT, after_original
from tf1compat import _catalog, errors

ORIGINAL_NAMES = (ROOT / "tf1compat" / "_catalog" / "public-1.15.txt").read_text().split()


def reach(tf, path):
    for name in path.split("."):
        tf = getattr(tf, name)
    return tf


def test_every_name_of_the_original_is_in_the_catalog():
    assert len(ORIGINAL_NAMES) > 3400
    assert [path for path in ORIGINAL_NAMES if _catalog.lookup(path)[1] is None] == []


@after_original
def test_every_listed_name_resolves_or_says_why_not(tf1):
    wrong = {}
    for path, entry in _catalog.walk():
        decided = _catalog.lookup(path)[1]
        if decided.is_lost:  # the `try` would hide it; test_lost_names.py has these
            continue
        if HAS_REAL_KERAS and path.startswith("_keras."):  # these rows are the imitation's
            continue
        try:
            reach(tf1, path)
        except errors.UnsupportedNameError as error:
            wants_keras = not HAS_KERAS2 and "tf-keras" in str(error)
            # Which private names are left depends on the release.
            is_private = path.partition(".")[0] in ("compiler", "core", "python", "tools")
            if (
                not wants_keras
                and not is_private
                and (decided.status != _catalog.UNSUPPORTED or decided.way_out not in str(error))
            ):
                wrong[path] = str(error)
        except Exception as error:
            wrong[path] = repr(error)
        else:
            if entry.status == _catalog.UNSUPPORTED:
                wrong[path] = "resolves"
    assert wrong == {}


def test_unsupported_rows_have_a_reason_and_a_way_out():
    rows = [entry for _, entry in _catalog.walk() if entry.status == _catalog.UNSUPPORTED]
    assert rows and all(entry.reason.endswith(".") and entry.way_out for entry in rows)


@after_original
def test_an_unsupported_name_is_not_there_for_code_that_looks(tf1):
    assert not hasattr(tf1.contrib, "ffmpeg") and "ffmpeg" not in dir(tf1.contrib)


def test_no_name_is_added(tf1):
    assert not hasattr(tf1, "no_such_name") and not hasattr(tf1.math, "xlog1py")
    with pytest.raises(ModuleNotFoundError, match="tensorflow.no_such_module"):
        importlib.import_module("tf1compat.v1.no_such_module")
    original = {path.rpartition(".")[2] for path in ORIGINAL_NAMES if path.rpartition(".")[0] == "nn"}
    assert {name for name in dir(tf1.nn) if not name.startswith("_")} == original


def test_submodules_import_and_are_the_attributes(tf1):
    from tf1compat.v1.compat.v1.train import AdamOptimizer
    from tf1compat.v1.contrib import rnn
    from tf1compat.v1.core.framework import graph_pb2
    from tf1compat.v1.python.ops import array_ops

    assert rnn is tf1.contrib.rnn and rnn.GRUCell is tf1.nn.rnn_cell.GRUCell
    assert AdamOptimizer is tf1.train.AdamOptimizer and tf1.compat.v1 is tf1
    assert graph_pb2.GraphDef is tf1.GraphDef and array_ops.placeholder is tf1.placeholder


def test_star_import(tf1):
    namespace = {}
    exec("from tf1compat.v1.nn import *", namespace)
    assert namespace["relu"] is tf1.nn.relu


def test_the_view_is_in_graph_mode_and_reports_the_original_release(tf1):
    assert tf1.__version__ == tf1.VERSION == "1.15.5" and not tf1.executing_eagerly()
    assert tf1.get_variable("v", [2]).op.type == "VariableV2"
    assert tf1.placeholder(tf1.float32, [None, 3]).shape[1].value == 3


@after_original
def test_the_real_namespace_is_left_alone(tf1):
    with mock.patch.object(tf1.nn, "relu", "patched"):
        assert tf1.nn.relu == "patched" and callable(tensorflow.compat.v1.nn.relu)
    assert tf1.contrib and not hasattr(tensorflow, "contrib") and not hasattr(tensorflow, "placeholder")
    assert sys.modules["tensorflow"] is tensorflow and tensorflow.__version__ != "1.15.5"


def test_a_write_to_a_private_module_reaches_the_real_one(tf1):
    from tensorflow.python.framework import ops as real
    from tf1compat.v1.python.framework import ops

    before = real.uid
    with mock.patch.object(ops, "uid", "patched"):
        assert real.uid == ops.uid == "patched"
    assert real.uid is ops.uid is before


def test_a_submodule_does_not_replace_the_function_of_its_name(tf1):
    from tf1compat.v1.contrib.framework.python.ops.arg_scope import arg_scope

    assert arg_scope is tf1.contrib.framework.arg_scope is tf1.contrib.framework.python.ops.arg_scope
