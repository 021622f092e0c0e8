"""Names of releases before 1.15."""

import functools

import numpy as np

from tests.support import HAS_KERAS2, ROOT
from tf1compat import _catalog, errors

LOST = {path: entry for path, entry in _catalog.walk() if entry.is_lost or path.startswith("contrib.lite.")}


def test_each_resolves_or_gives_its_way_out(tf1):
    wrong = {}
    for path, entry in LOST.items():
        assert _catalog.lookup(path)[1] is not None, path
        try:
            functools.reduce(getattr, path.split("."), tf1)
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
