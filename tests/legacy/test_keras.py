"""The imitation of stand-alone Keras, stored models, and life without Keras 2."""

import importlib

import numpy as np
import pytest

from tests.old_keras.support import HAS_REAL_KERAS, needs_imitation
from tests.support import HAS_KERAS2, RELEASE, after_original, needs_keras2

pytestmark = after_original

_X = np.float32([[1, 2], [3, -1]])


@pytest.fixture
def keras(tf1):
    if HAS_REAL_KERAS:
        pytest.skip("tests the imitation")
    found = importlib.import_module("tf1compat.v1._keras")
    found.backend.clear_session()
    yield found
    found.backend.clear_session()


@pytest.mark.skipif(HAS_KERAS2, reason="Keras 2 is installed")
@pytest.mark.parametrize(
    "path",
    [
        "keras.layers.Dense",
        "keras.Model",
        "keras.backend.set_session",
        pytest.param("_keras.Sequential", marks=needs_imitation),
    ],
)
def test_without_keras2_the_error_has_the_pip_line(tf1, path):
    module, _, name = path.rpartition(".")
    line = r'pip install "tf-keras=={}\.{}\.\*"'.format(*RELEASE)
    with pytest.raises(AttributeError, match=line):
        getattr(importlib.import_module(f"tf1compat.v1.{module}"), name)
    with pytest.raises(ImportError, match=line):
        exec(f"from tf1compat.v1.{module} import {name}")


def test_padding_needs_no_keras2(tf1):
    assert tf1.contrib.keras.preprocessing.sequence.pad_sequences([[1], [2, 3]]).tolist() == [[0, 1], [2, 3]]


@needs_keras2
def test_old_paths_lead_to_the_same_objects(keras):
    def at(path):
        return importlib.import_module(f"{keras.__name__}.{path}")

    assert at("layers.core").Dense is keras.layers.Dense
    assert at("layers.normalization").BatchNormalization is keras.layers.BatchNormalization
    assert at("engine.topology").Layer is keras.layers.Layer
    assert at("backend.tensorflow_backend").set_session is keras.backend.set_session
    assert at("utils.np_utils").to_categorical([1]).tolist() == [[0, 1]]
    assert keras.backend.image_dim_ordering() == "tf"


@needs_keras2
def test_keras1_arguments_and_numbering(keras):
    layers = keras.layers
    image = keras.Input(batch_shape=(1, 6, 6, 1))
    features = layers.Convolution2D(2, 3, 3, border_mode="valid", init="one", bias=False)(image)
    scores = layers.Dense(output_dim=1, init="one")(layers.Flatten()(layers.add([features, features])))
    model = keras.Model(input=image, output=scores)
    assert features._keras_shape == (1, 4, 4, 2)
    assert [layer.name for layer in model.layers] == ["input_1", "conv2d_1", "add_1", "flatten_1", "dense_1"]
    assert model.predict(np.ones([1, 6, 6, 1])).tolist() == [[9 * 2 * 32]]
    with pytest.raises(TypeError, match="output_dim is the old name of units"):
        layers.Dense(units=1, output_dim=2)


@needs_keras2
def test_a_layer_written_for_standalone_keras_trains(keras):
    class Scale(keras.engine.Layer):
        def __init__(self, unused, **kwargs):
            super().__init__(**kwargs)

        def build(self, input_shape):
            assert input_shape == (None, 2) and type(input_shape[1]) is int
            self.gain = self.add_weight((input_shape[1],), initializer="one", name="gain")
            self.offset = keras.backend.variable(0.0)
            self.trainable_weights, self.non_trainable_weights = [self.gain], [self.offset]
            super().build(input_shape)

        def call(self, x):
            return x * self.gain + self.offset

    model = keras.Sequential([Scale(None, input_shape=(2,))])
    model.compile(keras.optimizers.SGD(learning_rate=0.1), "mse")
    model.fit(_X, 0 * _X, nb_epoch=1, verbose=0)
    gain, offset = model.get_weights()
    np.testing.assert_allclose(gain, 1 - 0.1 * (_X**2).mean(axis=0), rtol=1e-6)
    assert offset == 0
    assert "Scale" in model.to_json()


@needs_keras2
def test_names_in_compile_have_their_standalone_meaning(keras):
    model = keras.Sequential([keras.layers.Dense(2, kernel_initializer="identity", input_dim=2)])
    model.compile(optimizer="adadelta", loss="cosine_proximity")
    assert keras.backend.get_value(model.optimizer.lr) == 1
    assert model.test_on_batch(_X, _X) == pytest.approx(-1)


@needs_keras2
@pytest.mark.parametrize("flavour", ["keras", pytest.param("_keras", marks=needs_imitation)])
def test_a_saved_model_comes_back_and_trains_on_alike(tf1, tmp_path, flavour):
    keras = getattr(tf1, flavour)
    keras.backend.clear_session()

    class Attention(keras.layers.Layer):
        def call(self, inputs):
            return 2 * inputs

    x = keras.Input((2, 1))
    model = keras.Model(x, Attention()(keras.layers.SimpleRNN(1, name="steps")(x)))
    model.compile("adam", "mse")
    batch, path = (_X[..., None], _X[:, :1]), str(tmp_path / "model")
    model.fit(*batch, verbose=0, callbacks=[keras.callbacks.ModelCheckpoint(path)])
    losses = [model.train_on_batch(*batch) for _ in range(2)]
    keras.backend.clear_session()
    with keras.utils.custom_object_scope({"Attention": Attention}):
        loaded = keras.models.load_model(filepath=path)
    assert loaded.weights[0].op.name == "steps/kernel"
    assert [loaded.train_on_batch(*batch) for _ in range(2)] == pytest.approx(losses, rel=1e-5)


@needs_keras2
def test_weights_load_into_a_list_of_layers(keras, tmp_path):
    h5py = pytest.importorskip("h5py")
    first, second, third = (keras.Sequential([keras.layers.Dense(2, input_dim=2, name="only")]) for _ in range(3))
    first.save_weights(str(tmp_path / "weights.h5"))
    with h5py.File(tmp_path / "weights.h5", "r") as file:
        keras.engine.saving.load_weights_from_hdf5_group(file, second.layers)
        keras.engine.saving.load_weights_from_hdf5_group_by_name(file, third.layers)
    assert first.predict(_X).tolist() == second.predict(_X).tolist() == third.predict(_X).tolist()


@needs_keras2
def test_keras1_get_updates_and_a_private_merge_layer(keras):
    class Second(keras.layers.merge._Merge):
        def _merge_function(self, inputs):
            return inputs[1]

    weight = keras.backend.variable([[2.0]])
    loss = keras.backend.sum(Second()([weight * 5, weight * 3]))
    keras.backend.function([], [], keras.optimizers.SGD(0.5).get_updates([weight], [], loss))([])
    assert keras.backend.get_value(weight).tolist() == [[0.5]]


@needs_keras2
def test_the_real_keras_is_left_alone(tf1):
    real = tf1.keras.layers.LSTM.__bases__[-1]
    layer = real(1, name="steps")
    layer(tf1.zeros([1, 2, 1]))
    assert layer.weights[0].op.name == "steps/lstm_cell/kernel"
    assert isinstance(layer, tf1.keras.layers.RNN)


@needs_keras2
@pytest.mark.parametrize("kind, options", [("LSTM", {}), ("GRU", {"reset_after": True})])
def test_cudnn_layers_run_on_a_cpu(tf1, tmp_path, kind, options):
    """Keras's own conversion of the weights says what cuDNN would compute."""
    layers, steps = tf1.keras.layers, np.sin(np.arange(24.0)).reshape(2, 4, 3)
    shared = dict(units=2, return_sequences=True, bias_initializer="uniform", input_shape=(4, 3))
    fast = tf1.keras.Sequential([getattr(layers, f"CuDNN{kind}")(**shared)])
    plain = tf1.keras.Sequential([getattr(layers, kind)(recurrent_activation="sigmoid", **shared, **options)])
    fast.save_weights(str(tmp_path / "fast.h5"))
    plain.load_weights(str(tmp_path / "fast.h5"))
    np.testing.assert_allclose(fast.predict(steps), plain.predict(steps), atol=1e-6)
