"""Masks, optimizers by name, the wrappers for scikit-learn and replicas, in `tf.keras`."""

import contextlib
import os
import tempfile
import types

import numpy as np

from tests.probes import kit

with_keras = kit.options(needs="keras")
_X = kit.data(6, 3)
_PADDED = kit.data(2, 4, 1) * np.float32([[1, 1, 0, 0], [1, 0, 0, 0]])[..., None]


def _masking(tf):
    layers = tf.keras.layers
    return tf.keras.Sequential([layers.Masking(input_shape=(4, 1)), layers.Dense(1, None, True, "ones", "ones")])


@with_keras
def probe_masked_losses(tf):
    found = []
    for loss, mode, weights in [
        ("mse", None, None),
        (tf.keras.losses.Huber(), None, np.float32([2, 5])),
        (tf.keras.losses.MeanAbsoluteError("sum"), "temporal", kit.data(2, 4) ** 2),
    ]:
        model = _masking(tf)
        model.compile("sgd", loss, ["mae"], sample_weight_mode=mode)
        found += [model.train_on_batch(_PADDED, 3 * _PADDED, weights) for _ in range(2)]
    return found, model.test_on_batch(0 * _PADDED, _PADDED)


@with_keras
def probe_a_loss_by_itself_ignores_the_mask(tf):
    predicted = _masking(tf)(tf.constant(_PADDED))
    loss = tf.keras.losses.MeanSquaredError()(3 * _PADDED, predicted)
    return tf.keras.backend.get_session().run(loss)


@with_keras
def probe_start_of_adagrad(tf):
    module = tf.keras.optimizers
    made = [module.Adagrad(), module.get("Adagrad"), module.Adagrad.from_config({"lr": 0.5})]
    made += [module.deserialize({"class_name": "Adagrad", "config": {}}), module.get(module.serialize(made[0]))]
    model = _masking(tf)
    model.compile("adagrad", "mse")
    losses = [model.train_on_batch(_PADDED, 3 * _PADDED) for _ in range(3)]
    return [[type(each) is module.Adagrad, each.get_config()["initial_accumulator_value"]] for each in made], losses


@with_keras
def probe_wrappers_for_scikit_learn(tf):
    def build(units, activation, loss):
        model = tf.keras.Sequential([tf.keras.layers.Dense(units, activation, kernel_initializer="ones", input_dim=3)])
        model.compile(tf.keras.optimizers.SGD(0.5), loss, ["accuracy"])
        return model

    module, names = tf.keras.wrappers.scikit_learn, np.array(list("cabbac"))
    found = []
    for kind, y, settings in [
        (module.KerasClassifier, names, dict(units=3, activation="softmax", loss="categorical_crossentropy")),
        (module.KerasClassifier, _X[:, 0] > 0, dict(units=1, activation="sigmoid", loss="binary_crossentropy")),
        (module.KerasRegressor, _X[:, 1], dict(units=1, activation=None, loss="mae")),
    ]:
        wrapper = kind(build, epochs=1, verbose=0, shuffle=False, **settings).set_params(epochs=2, batch_size=4)
        losses = wrapper.fit(_X, y).history["loss"]
        found.append([losses, wrapper.predict(_X).tolist(), wrapper.score(_X, y), sorted(wrapper.get_params())])
        found.append(wrapper.predict_proba(_X) if kind is module.KerasClassifier else None)
    try:
        wrapper.set_params(depth=3)
    except ValueError as error:
        return found, str(error)[:30]


@contextlib.contextmanager
def _two_gpus_on_the_cpu(tf):
    with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
        names = [f"/job:localhost/replica:0/task:0/device:{name}" for name in ("CPU:0", "GPU:0", "GPU:1")]
        session.list_devices = lambda: [types.SimpleNamespace(name=name) for name in names]
        yield


@with_keras
def probe_multi_gpu_model(tf):
    keras, refused = tf.keras, []
    with _two_gpus_on_the_cpu(tf), tempfile.TemporaryDirectory() as folder:
        x = keras.Input([3])
        dense = keras.layers.Dense(2, kernel_initializer="ones", name="twice")
        # Centering shows which examples share a replica.
        centered = keras.layers.Lambda(lambda rows: rows - tf.reduce_mean(rows, 0))(x)
        model = keras.Model(x, [dense(x), dense(centered)])
        parallel = keras.utils.multi_gpu_model(model, 2)
        parallel.compile("sgd", "mse")
        losses = parallel.train_on_batch(_X[:5], [_X[:5, :2]] * 2)
        for gpus in (1, [0, 2]):
            try:
                keras.utils.multi_gpu_model(model, gpus)
            except ValueError:
                refused.append(gpus)
        single = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_dim=3)])
        path = os.path.join(folder, "model.h5")
        keras.utils.multi_gpu_model(single, [1, 0], cpu_merge=False, cpu_relocation=True).save(path)
        loaded = keras.models.load_model(path).predict(_X)
        return losses, parallel.output_names, parallel.predict(_X[:5]), model.get_weights(), refused, loaded


def probe_saturated_crossentropies(tf):
    backend, logits, rows = tf.keras.backend, tf.constant([[40.0, -40.0], [0.5, 0.25]]), tf.constant([[0.0, 1], [1, 0]])
    found = []
    for loss, target, output in [
        (backend.binary_crossentropy, rows, tf.sigmoid(logits)),
        (backend.categorical_crossentropy, rows, tf.nn.softmax(logits)),
        (backend.sparse_categorical_crossentropy, tf.constant([1, 0]), tf.nn.softmax(logits)),
    ]:
        found += [loss(target, output), loss(target, tf.identity(output)), loss(target, output, from_logits=True)]
    return kit.trace(tf, found)


@with_keras
def probe_probabilities_passed_off_as_logits(tf):
    losses, rows, found = tf.keras.losses, np.eye(3)[[0, 1, 2, 2, 1, 0]], []
    for activation, kind, y in [
        ("sigmoid", losses.BinaryCrossentropy, rows),
        ("softmax", losses.CategoricalCrossentropy, rows),
        ("softmax", losses.SparseCategoricalCrossentropy, rows.argmax(1)),
    ]:
        model = tf.keras.Sequential([tf.keras.layers.Dense(3, activation, kernel_initializer="identity", input_dim=3)])
        model.compile("sgd", kind(from_logits=True))
        found.append(model.test_on_batch(_X, y))
    return found
