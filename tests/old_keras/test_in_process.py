"""The real Keras as migrated code gets it: without the launcher."""

import importlib
import inspect
import pickle
import pickletools
import sys

import numpy as np
import pytest

from tests.old_keras import pickled
from tests.old_keras.support import FOLDER, needs_real_keras
from tests.support import ROOT, after_original
from tf1compat import errors
from tf1compat._neighbours import consent

pytestmark = needs_real_keras

_RECORDED = (ROOT / "tests" / "data" / "old-keras-1.15.pickle").read_bytes()
_STEPS = np.sin(np.arange(24.0)).reshape(2, 4, 3)


@pytest.fixture
def keras(tf1):
    from tf1compat.restored import keras

    yield keras
    keras.backend.clear_session()


def test_it_goes_by_its_own_name(keras):
    from tf1compat.restored.keras.layers.core import Dense

    assert Dense is keras.layers.Dense and inspect.getsourcefile(Dense).startswith(FOLDER)
    assert repr(Dense) == "<class 'keras.layers.core.Dense'>" and Dense.__module__ == "keras.layers.core"
    assert sys.modules[Dense.__module__] is keras.layers.core
    assert keras.backend.tf.__name__ == "tf1compat.v1"
    with pytest.raises(ModuleNotFoundError, match="keras.src"):
        importlib.import_module("tf1compat.restored.keras.src")


def _named_in(content):
    return {text for op, text, _ in pickletools.genops(content) if op.name == "GLOBAL" and text.startswith("keras")}


def _check(keras, things):
    tokenizer, model, regularizer, history, relu = things
    assert type(tokenizer) is keras.preprocessing.text.Tokenizer
    assert tokenizer.texts_to_sequences(["c d b"]) == [[4, 1, 2]]
    assert model.predict(np.array([[1, 2], [-3, 1]])).tolist() == [[3], [0]]
    assert (type(regularizer), regularizer.l2) == (keras.regularizers.L1L2, 0.5)
    assert history is keras.callbacks.History and relu is keras.activations.relu


def test_pickles_pass_to_and_from_the_original(keras):
    _check(keras, pickle.loads(_RECORDED))
    things = pickled.things(keras)
    assert _named_in(pickle.dumps(things, 3)) == _named_in(_RECORDED)
    newest = pickle.dumps(things, 4)
    assert b"tf1compat" not in newest
    _check(keras, pickle.loads(newest))


def _cudnn_and_plain(layers, kind):
    options = dict(return_sequences=True, go_backwards=True, input_shape=(4, 3), bias_initializer="uniform")
    like_cudnn = dict(recurrent_activation="sigmoid", **({"reset_after": True} if kind == "GRU" else {}))
    return getattr(layers, f"CuDNN{kind}")(2, **options), getattr(layers, kind)(2, **options, **like_cudnn)


@after_original
@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_cudnn_layers_run_on_a_cpu(keras, kind, tmp_path):
    """Keras's own conversion of the weights says what cuDNN would compute."""
    fast, plain = (keras.Sequential([layer]) for layer in _cudnn_and_plain(keras.layers, kind))
    fast.compile("sgd", "mse")
    before, after = (fast.train_on_batch(_STEPS, _STEPS[..., :2]) for _ in range(2))
    fast.save(str(tmp_path / "fast.h5"))
    plain.load_weights(str(tmp_path / "fast.h5"))
    assert after < before
    np.testing.assert_allclose(fast.predict(_STEPS), plain.predict(_STEPS), atol=1e-6)


def test_replicas_share_a_batch(keras, monkeypatch):
    model = keras.Sequential([keras.layers.Lambda(lambda x: x - keras.backend.mean(x), input_shape=(1,))])
    with pytest.raises(ValueError, match="Try reducing `gpus`"):
        keras.utils.multi_gpu_model(model, 99)
    monkeypatch.setattr(keras.utils.multi_gpu_utils, "_get_available_devices", lambda: ["/cpu:0", "/gpu:0", "/gpu:1"])
    centered = keras.utils.multi_gpu_model(model, 2).predict(np.array([1, 3, 10, 20, 30]))
    assert centered.ravel().tolist() == [-1, 1, -10, 0, 10]


def test_an_array_in_yaml_needs_consent(keras, monkeypatch):
    start = keras.initializers.Constant(np.array([[2.0]]))
    text = keras.Sequential([keras.layers.Dense(1, kernel_initializer=start, input_dim=1)]).to_yaml()
    with pytest.raises(errors.UnsupportedError, match="--allow-pickle"):
        keras.models.model_from_yaml(text)
    monkeypatch.setattr(consent, "to_pickles", True)
    assert keras.models.model_from_yaml(text).predict(np.array([3])) == 6
