"""What the probes cannot show about the repairs: seeds, the off switch, and that TensorFlow itself is left alone."""

import numpy as np
import pytest
import tensorflow

from tests.probes import kit
from tests.support import HAS_KERAS2, after_original
from tf1compat import _catalog, errors


@after_original
def test_dropout_that_keeps_everything_draws_no_seed(tf1):
    def next_seeds(keep):
        with tf1.Graph().as_default():
            tf1.set_random_seed(1)
            x = tf1.ones([2])
            if keep is not None:
                assert tf1.nn.dropout(x, keep) is x
            return tf1.get_seed(None)

    assert next_seeds(1.0) == next_seeds(1) == next_seeds(None)


@after_original
def test_a_repair_can_be_switched_off_after_it_was_imported(tf1, monkeypatch):
    x = tf1.constant(kit.data(1, 2, 2, 1))
    spellings = [tf1.add, tf1.math.add, kit.module(tf1, "python.ops.math_ops").add]
    normalize, one = tf1.nn.fused_batch_norm, tf1.ones([1])
    assert {add(x, x).op.type for add in spellings} == {"Add"}
    assert normalize(x, one, one, epsilon=1e-9)[0].op.get_attr("epsilon") == pytest.approx(1.001e-5)

    monkeypatch.setenv("TF1COMPAT_WITHOUT", "add,nn.fused_batch_norm")
    real = tensorflow.compat.v1
    assert {add(x, x).op.type for add in spellings} == {real.add(x, x).op.type}
    epsilons = [
        each(x, one, one, epsilon=1e-9)[0].op.get_attr("epsilon") for each in (normalize, real.nn.fused_batch_norm)
    ]
    assert epsilons[0] == epsilons[1]


@after_original
def test_tensorflow_keeps_its_own_functions(tf1):
    assert tf1.estimator.Estimator and tf1.nn.dropout and tf1.train.Saver
    with tf1.Session() as session:
        np.testing.assert_array_equal(session.run(tensorflow.nn.dropout(tf1.ones([2]), 0.0)), [1, 1])
    assert tensorflow.compat.v1.train.Saver.__module__.startswith("tensorflow.")
    assert tensorflow.compat.v1.nn.moments.__module__.startswith("tensorflow.")


@after_original
def test_every_name_of_estimator_resolves_or_says_why_not(tf1):
    for root in ("estimator", "contrib.estimator", "contrib.tpu"):
        for path, _ in _catalog.walk(root):
            module, _, name = path.rpartition(".")
            try:
                owner = kit.module(tf1, module)
                getattr(owner, name)
            except errors.UnsupportedNameError as error:
                wants_keras = not HAS_KERAS2 and "tf-keras" in str(error)
                assert wants_keras or _catalog.lookup(path)[1].status == _catalog.UNSUPPORTED, path


@pytest.mark.skipif(HAS_KERAS2, reason="Keras 2 is installed")
def test_a_canned_estimator_says_how_to_get_keras(tf1, tmp_path):
    with pytest.raises(errors.UnsupportedNameError, match=r"(?s)DNNClassifier needs Keras 2.*pip install"):
        _ = tf1.estimator.DNNClassifier
    privately = kit.module(tf1, "python.estimator.canned.dnn").DNNRegressor
    model = privately([1], [tf1.feature_column.numeric_column("x")], str(tmp_path))
    with pytest.raises(errors.UnsupportedError, match=r"(?s)needs Keras 2.*pip install"):
        model.train(lambda: ({"x": tf1.ones([1])}, tf1.ones([1])), steps=1)
