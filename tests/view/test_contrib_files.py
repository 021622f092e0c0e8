"""The files of 1.15's contrib: importing each, and replacing what is in them. On 1.15 these test the real ones."""

import importlib

import mock
import numpy as np
import pytest

from tests.support import HAS_KERAS2, ROOT, after_original
from tf1compat import _backend, _catalog, errors

CONTRIB = "tf1compat.v1.contrib"
RECORD = ROOT / "tf1compat" / "_catalog" / "contrib-1.15.txt"
pytestmark = pytest.mark.usefixtures("tf1")


def load(path):
    return importlib.import_module(f"{CONTRIB}.{path}")


@after_original
def test_every_module_imports():
    paths = [line.split()[0] for line in RECORD.read_text().splitlines()[1:]]
    wrong = {}
    for path in paths:
        assert _catalog.lookup(f"contrib.{path}")[1], path
        try:
            load(path)
        except ImportError as error:
            if HAS_KERAS2 or "tf-keras" not in str(error):
                wrong[path] = str(error)
    assert len(paths) > 800 and wrong == {}


@after_original
@pytest.mark.parametrize(
    "module, name, way_out",
    [
        ("linear_optimizer.python.sdca_estimator", "SDCALinearRegressor", "SDCAOptimizer"),
        ("learn.python.learn.estimators", "state_saving_rnn_estimator", "dynamic_rnn"),
        ("factorization.python.ops.gmm_ops", "gmm", "GaussianMixture"),
        ("learn.python.learn.utils", "gc", "copy the definition"),
        ("seq2seq.python.ops.beam_search_decoder", "_check_batch_beam", "copy the definition"),
    ],
)
def test_what_is_left_out_raises_on_use_or_under_a_guard(module, name, way_out):
    statement, namespace = f"from {CONTRIB}.{module} import {name} as x", {}
    exec(statement, namespace)
    with pytest.raises(errors.UnsupportedError, match=way_out):
        namespace["x"]()
    exec(f"try: {statement}\nexcept ImportError: x = None", namespace)
    assert namespace["x"] is None and _catalog.lookup(f"contrib.{module}.{name}")[1].is_unsupported


@after_original
@pytest.mark.parametrize(
    "module, name",
    [
        ("attention_wrapper", "_luong_score"),
        ("attention_wrapper", "safe_cumprod"),
        ("attention_wrapper", "math_ops"),
        ("beam_search_decoder", "_get_scores"),
        ("beam_search_decoder", "_check_batch_beam"),
        ("beam_search_ops", "gather_tree"),
    ],
)
def test_a_replacement_that_would_be_ignored_is_refused(module, name):
    with pytest.raises(errors.UnsupportedError, match=f"(?s){name} cannot be replaced.*Subclass"):
        setattr(load(f"seq2seq.python.ops.{module}"), name, len)


@pytest.mark.skipif(not _backend.IS_ORIGINAL, reason="later releases refuse it")
def test_1_15_obeys_a_replacement(tf1):
    module = load("seq2seq.python.ops.attention_wrapper")
    score = module._luong_score
    with mock.patch.object(module, "_luong_score", side_effect=score) as replacement:
        tf1.contrib.seq2seq.LuongAttention(2, tf1.ones([1, 3, 2]))(tf1.ones([1, 2]), None)
    assert replacement.call_count == 1 and module._luong_score is score


def test_other_writes_work(tf1):
    module = load("seq2seq.python.ops.attention_wrapper")
    module._luong_score = module._luong_score
    for owner, name in [(module, "_mine"), (module, "AttentionWrapper"), (tf1.contrib.seq2seq, "safe_cumprod")]:
        with mock.patch.object(owner, name, len, create=True):
            assert getattr(owner, name) is len


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("name, expected", [("NadamOptimizer", 1.19), ("AdaMaxOptimizer", 1.1)])
def test_an_optimizers_own_sparse_step_is_obeyed(tf1, name, expected, use_resource):
    class Ascent(getattr(tf1.contrib.opt, name)):
        def _apply_sparse_shared(self, grad, *others):
            return super()._apply_sparse_shared(-grad, *others)

    variable = tf1.Variable([1.0, 1.0], use_resource=use_resource)
    step = Ascent(0.1).minimize(tf1.gather(variable, [0]))
    with tf1.Session() as session:
        session.run(tf1.global_variables_initializer())
        session.run(step)
        np.testing.assert_allclose(session.run(variable), [expected, 1], rtol=1e-5)
