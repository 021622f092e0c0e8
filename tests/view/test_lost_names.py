"""Names of releases before 1.15."""

import sys

import numpy as np
import pytest

from tests.support import HAS_KERAS2, RELEASE, ROOT
from tf1compat import _catalog, errors

LOST = {path: entry for path, entry in _catalog.walk() if _catalog.lookup(path)[1].is_lost}


def test_each_resolves_or_gives_its_way_out(tf1):
    wrong = {}
    for path, entry in LOST.items():
        assert _catalog.lookup(path)[1] is not None, path
        try:
            eval(f"tf1.{path}")
        except errors.UnsupportedNameError as error:
            if not (entry.is_unsupported and entry.way_out in str(error)) and (
                HAS_KERAS2 or "tf-keras" not in str(error)
            ):
                wrong[path] = str(error)
        else:
            assert not entry.is_unsupported, path
    assert len(LOST) > 100 and wrong == {}


def test_none_hides_a_name_of_1_15():
    assert set((ROOT / "tf1compat" / "_catalog" / "public-1.15.txt").read_text().split()).isdisjoint(LOST)


def test_renamed_operations(tf1):
    a, b = np.arange(12.0).reshape(2, 2, 3), np.arange(12.0, 0, -1).reshape(2, 2, 3)
    pairs = [
        (tf1.neg(tf1.sub(tf1.mul(a, b), a)), a - a * b),
        (tf1.unpack(tf1.pack([a, b], axis=1))[1], np.stack([a[1], b[1]])),
        (tf1.select(a > b, a, b), np.maximum(a, b)),
        (tf1.batch_matmul(a, b, adj_y=True), a @ b.transpose(0, 2, 1)),
    ]
    with tf1.Session() as session:
        for tensor, expected in pairs:
            np.testing.assert_array_equal(session.run(tensor), expected)


def test_moved_modules_import(tf1):
    from tf1compat.v1.contrib import linalg
    from tf1compat.v1.contrib.lite.python import interpreter
    from tf1compat.v1.contrib.rnn.python.ops.core_rnn_cell_impl import GRUCell

    assert interpreter.Interpreter is tf1.lite.Interpreter and GRUCell is tf1.nn.rnn_cell.GRUCell
    assert linalg is tf1.linalg and tf1.contrib.lite.TFLiteConverter is tf1.lite.TFLiteConverter


def test_code_that_tests_for_an_old_release_finds_1_15(tf1):
    assert tf1.pack is tf1.stack and tf1.nn.seq2seq is tf1.contrib.legacy_seq2seq
    assert not hasattr(tf1, "pack") and not hasattr(tf1.nn, "seq2seq") and "concat_v2" not in dir(tf1)
    try:
        writer = tf1.train.SummaryWriter
    except AttributeError:
        writer = None
    assert writer is None and tf1.train.SummaryWriter is tf1.summary.FileWriter


def run(tf1, code):
    namespace = {"tf": tf1, "__name__": "__main__"}
    exec(code, namespace)
    return namespace["x"]


@pytest.mark.parametrize("owner, name", [("tf", "pack"), ("tf.train", "SummaryWriter"), ("tf.contrib", "lite")])
@pytest.mark.parametrize(
    "code",
    [
        "x = getattr({owner}, '{name}', None)",
        "def f(a, b): return getattr(a, b, None)\nx = f({owner}, '{name}')",
        "has = hasattr\nx = has({owner}, '{name}') or None",
        "x = hasattr(getattr(tf, 'compat').v1 and {owner}, '{name}') or None",
        "try: x = {owner}.{name}\nexcept Exception: x = None",
        "try: x = getattr({owner}, '{name}')\nexcept BaseException: x = None",
        "def f(): return {owner}.{name}\ntry: x = [f() for _ in 'a']\nexcept AttributeError: x = None",
        "def f(n): return getattr({owner}, n)\ntry: x = f('{name}')\nexcept AttributeError as e: x = None",
        "MISSING = (KeyError, AttributeError)\ntry: x = {owner}.{name}\nexcept MISSING: x = None",
        "from contextlib import suppress\nx = None\nwith suppress(AttributeError): x = (lambda: {owner}.{name})()",
        "def f():\n from {module} import {name}\n return 1\ntry: x = f()\nexcept ImportError: x = None",
        "import importlib\ntry: x = importlib.import_module('{module}.{name}')\nexcept ImportError: x = None",
    ],
)
def test_code_that_ran_on_1_15_takes_its_branch(tf1, monkeypatch, owner, name, code):
    module = owner.replace("tf", "tf1compat.v1")
    monkeypatch.delitem(sys.modules, f"{module}.{name}", raising=False)
    assert run(tf1, code.format(owner=owner, name=name, module=module)) is None


@pytest.mark.parametrize(
    "code",
    [
        "x = getattr(tf, 'pack')",
        "def f(a, b): return getattr(a, b)\nx = f(tf, 'pack')",
        "def f(): return tf.pack\ntry: x = f()\nexcept (ImportError, KeyboardInterrupt): x = None",
        "def main(): return tf.pack\ntry: x = main()\nexcept: x = None",
        "try: x = tf.pack\nexcept Exception as error: x = error",
        "try: tf.no_such_name\nexcept AttributeError: x = tf.pack",
        "try: from tf1compat.v1 import pack as x\nexcept AttributeError: x = None",
    ],
)
def test_code_that_does_not_test_for_the_name_gets_it(tf1, code):
    assert run(tf1, code) is tf1.stack


def test_a_caught_use_names_the_successor(tf1):
    assert "Write tf.multiply." in run(tf1, "try: tf.mul(1, 2)\nexcept AttributeError as error: x = str(error)")


def test_the_file_of_cells_of_1_0(tf1):
    from tf1compat.v1.contrib.rnn.python.ops import core_rnn_cell, core_rnn_cell_impl

    assert core_rnn_cell_impl._linear is core_rnn_cell._linear
    assert core_rnn_cell_impl.EmbeddingWrapper is tf1.contrib.rnn.EmbeddingWrapper
    assert _catalog.lookup("contrib.rnn.python.ops.core_rnn_cell_impl.no_such_name")[1] is None


@pytest.mark.skipif(RELEASE < (2, 14), reason="their tensors have no ndim")
def test_a_tensor_has_ndim_unless_that_is_the_question(tf1):
    assert run(tf1, "x = tf.ones([2, 3]).ndim") == 2
