"""Where Keras 2 gives other values than 1.15's `tf.keras`: losses, metrics, clipping, callbacks, masks and images."""

import copy
import os
import pickle
import tempfile

import numpy as np

from tests.probes import kit

with_keras = kit.options(needs="keras")
_X = kit.data(6, 3)
_LABELS = np.array([0, 1, 2, 2, 1, 0])
_ROWS = np.eye(3, dtype="float32")[_LABELS]
_PADDED = kit.data(2, 4, 3) * np.float32([[1, 1, 0, 0], [1, 0, 0, 0]])[..., None]


def _classifier(tf, activation=None, shape=(3,)):
    return tf.keras.Sequential([tf.keras.layers.Dense(3, activation, kernel_initializer="identity", input_shape=shape)])


def _reloaded(tf, model, name="model.h5"):
    with tempfile.TemporaryDirectory() as folder:
        model.save(os.path.join(folder, name))
        return tf.keras.models.load_model(os.path.join(folder, name))


@with_keras
def probe_a_crossentropy_after_the_other_activation(tf):
    losses, found = tf.keras.losses, []
    for activation, loss, y in [
        ("softmax", "binary_crossentropy", _ROWS),
        (tf.keras.activations.softmax, losses.binary_crossentropy, _ROWS),
        ("sigmoid", "categorical_crossentropy", _ROWS),
        (tf.keras.backend.sigmoid, losses.sparse_categorical_crossentropy, _LABELS),
    ]:
        model = _classifier(tf, activation)
        model.compile("sgd", loss, ["accuracy", "ce"])
        found += [model.train_on_batch(_X, y), model.get_weights(), model.layers[0].get_config()["activation"]]
    return found, _reloaded(tf, model).test_on_batch(_X, y)


@with_keras
def probe_a_saturated_softmax_over_steps(tf):
    model = _classifier(tf, "softmax", (2, 3))
    model.compile("sgd", "categorical_crossentropy")
    return model.test_on_batch(40 * _X.reshape(3, 2, 3), _ROWS.reshape(3, 2, 3))


def probe_crossentropy_functions(tf):
    keras, found = tf.keras, []
    for output in (keras.activations.softmax(tf.constant(9 * _X)), keras.activations.get("sigmoid")(tf.constant(_X))):
        for from_logits in (False, True):
            found += [
                keras.losses.binary_crossentropy(_ROWS, output, from_logits, 0.1),
                keras.losses.get("categorical_crossentropy")(_ROWS, output, from_logits),
                keras.losses.sparse_categorical_crossentropy(_LABELS, output, from_logits),
            ]
    smoothed = keras.losses.CategoricalCrossentropy(True, 0.2)(_ROWS.reshape(3, 2, 3), _X.reshape(3, 2, 3))
    return kit.trace(tf, [found, smoothed, keras.backend.softmax(tf.constant(_X[0]))])


def probe_a_loss_broadcasts_a_column_against_a_row(tf):
    return kit.trace(tf, tf.keras.losses.MeanSquaredError()(tf.constant(_X[:, 0]), tf.constant(_X[:, 1:2])))


@with_keras
def probe_classes_in_a_loaded_model(tf):
    keras, found = tf.keras, []
    for loss in (
        "cosine_similarity",
        keras.losses.CosineSimilarity(),
        keras.losses.BinaryCrossentropy(from_logits=True),
    ):
        model = _classifier(tf, "sigmoid")
        metrics = [keras.metrics.BinaryCrossentropy(from_logits=True), keras.metrics.SensitivityAtSpecificity(0.7)]
        model.compile("sgd", loss, metrics)
        found += [model.test_on_batch(_X, _ROWS), _reloaded(tf, model).test_on_batch(_X, _ROWS)]
    return found


@with_keras
def probe_metrics_over_thresholds(tf):
    metrics, session, found = tf.keras.metrics, tf.keras.backend.get_session, []
    scores, labels = np.arange(51, dtype="float32") / 50, kit.data(51) + np.linspace(-1, 1, 51) > 0
    for metric in [
        metrics.AUC(51),
        *(metrics.SensitivityAtSpecificity(goal, 11) for goal in (0.3, 0.6, 0.9)),
        *(metrics.SpecificityAtSensitivity(goal, 11) for goal in (0.3, 0.6, 0.9)),
    ]:
        update = metric.update_state(tf.constant(labels), tf.constant(scores))
        session().run(update)
        found.append(session().run([metric.result(), metric.true_positives]))
    return found


@with_keras
def probe_metric_objects_in_compile(tf):
    metrics, model = tf.keras.metrics, _classifier(tf, "sigmoid")

    class Positives(metrics.Metric):
        def __init__(self):
            super().__init__(name="positives")
            self.count = self.add_weight("count", initializer="zeros")

        def update_state(self, y_true, y_pred, sample_weight=None):
            self.count.assign_add(tf.reduce_sum(y_true))

        def result(self):
            return self.count

    model.compile("sgd", "mse", [metrics.Precision(), metrics.Recall(), metrics.TruePositives(), Positives(), "acc"])
    history = model.fit(_X, _ROWS, 2, epochs=2, verbose=0, shuffle=False, validation_split=0.3).history
    return [values for _, values in sorted(history.items())]


@with_keras
def probe_penalties_of_a_layer_in_two_models(tf):
    keras = tf.keras
    shared = keras.layers.Dense(3, kernel_initializer="ones", kernel_regularizer="l2", activity_regularizer="l1")
    x = keras.Input([3])
    towers = [keras.Model(each, shared(each)) for each in (keras.Input([3]), keras.Input([3]))]
    model = keras.Model(x, keras.layers.add([tower(x) for tower in towers]))
    model.compile("sgd", "mse")
    return len(model.losses), model.train_on_batch(_X, _ROWS), shared.get_weights()


@with_keras
def probe_clipping(tf):
    optimizers, weight = tf.keras.optimizers, tf.keras.backend.variable([3.0, -4.0])
    optimizer = optimizers.SGD(1.0, clipnorm=1.0, clipvalue=0.7)
    found = [tf.keras.backend.get_session().run(optimizer.get_gradients(tf.reduce_sum(weight**2), [weight]))]
    for step in (
        optimizer.apply_gradients([(tf.constant([5.0, 1.0]), weight)]),
        optimizer.minimize(lambda: tf.reduce_sum(weight**2), [weight]),
    ):
        tf.keras.backend.get_session().run(step)
        found.append(tf.keras.backend.get_value(weight))
    model = _classifier(tf)
    model.compile(optimizers.SGD(1.0, clipnorm=0.5, clipvalue=0.2), "mse")
    model.train_on_batch(_X, 9 * _ROWS)
    loaded = _reloaded(tf, model)
    loaded.train_on_batch(_X, 9 * _ROWS)
    return found, loaded.get_weights(), isinstance(optimizers.get("adam"), optimizers.Optimizer)


@with_keras
def probe_early_stopping(tf):
    model, found = _classifier(tf), []
    for scores, options in [
        ([3, 1, 2, 2], dict(patience=5, restore_best_weights=True)),
        ([3, 1, 2, 2, 0], dict(patience=2, restore_best_weights=True)),
        ([5, 4, 3, 1], dict(patience=2, baseline=2)),
        ([5, 4, 3], dict(baseline=2)),
        ([1, 2, 3], dict(monitor="val_acc_1")),
        ([1, 2, 3], dict(monitor="val_auc")),
        ([1, 1.1, 1.2, 3], dict(mode="max", min_delta=0.5, patience=2)),
    ]:
        callback, model.stop_training = tf.keras.callbacks.EarlyStopping(**options), False
        callback.set_model(model)
        callback.on_train_begin()
        for epoch, score in enumerate(scores):
            model.set_weights([np.eye(3), np.full(3, epoch)])
            callback.on_epoch_end(epoch, {callback.monitor: score})
            if model.stop_training:
                break
        callback.on_train_end()
        found.append([epoch, callback.stopped_epoch, callback.best, model.get_weights()[1][0]])
    return found


@with_keras
def probe_what_callbacks_write(tf):
    callbacks, model = tf.keras.callbacks, _classifier(tf)
    model.compile("sgd", "mse")
    with tempfile.TemporaryDirectory() as folder:
        log, history = os.path.join(folder, "log.csv"), callbacks.History()
        saver = callbacks.ModelCheckpoint(os.path.join(folder, "{epoch}-{batch}.h5"), save_freq=4)
        for others in ([], [saver, callbacks.CSVLogger(log)]):
            model.fit(_X, _ROWS, 2, epochs=2, verbose=0, shuffle=False, callbacks=[history, *others])
        with open(log) as lines:
            return sorted(os.listdir(folder)), next(lines).strip(), history.history


@with_keras
def probe_names_of_weight_files(tf):
    import h5py

    model, found = _classifier(tf), []
    with tempfile.TemporaryDirectory() as folder:
        for name in ("best.weights.h5", "best.keras"):
            path = os.path.join(folder, name)
            model.save_weights(path)
            with h5py.File(path, "r") as file:
                found.append("layer_names" in file.attrs)
            model.set_weights([np.ones((3, 3)), np.ones(3)])
            model.load_weights(path)
            found.append(model.predict(_X[:1]))
    return found, _reloaded(tf, model, "model.keras").predict(_X[:1])


@with_keras
def probe_masks_through_layers(tf):
    layers, found = tf.keras.layers, {}
    for name, layer in dict(
        relu=layers.ReLU(),
        softmax=layers.Softmax(1),
        leaky=layers.LeakyReLU(),
        distributed=layers.TimeDistributed(layers.Dense(2, None, True, "ones", "ones")),
        distributed_model=layers.TimeDistributed(_classifier(tf, "sigmoid")),
        function=layers.Lambda(lambda x: x + 1),
        convolution=layers.Conv1D(1, 1, kernel_initializer="ones"),
        pooling=layers.MaxPool1D(1),
        upsampling=layers.UpSampling1D(1),
        reshape=layers.Reshape((4, 3)),
        normalization=layers.LayerNormalization(),
    ).items():
        output = layer(layers.Masking()(tf.constant(_PADDED)))
        found[name] = getattr(output, "_keras_mask", None) is not None, tf.keras.backend.get_session().run(output)
    return found


@with_keras
def probe_repeat_vector_takes_any_integer(tf):
    x = tf.constant(_X[:1])
    return kit.trace(tf, [tf.keras.layers.RepeatVector(n)(x) for n in (np.int64(2), x.shape[1])])


@with_keras
def probe_the_phase_is_not_the_training_of_a_call(tf):
    backend = tf.keras.backend
    doubling = tf.keras.layers.Lambda(lambda x: backend.in_train_phase(2 * x, x), input_shape=[3])
    return kit.trace(tf, tf.keras.Sequential([doubling])(tf.constant(_X), training=True))


def probe_width_of_ctc_paths(tf):
    scores = tf.nn.softmax(3 * kit.data(2, 7, 3))
    return kit.trace(tf, [tf.keras.backend.ctc_decode(scores, [7, 4], greedy, 5, 2) for greedy in (True, False)])


@kit.options(needs="keras", atol=1e-4)
def probe_affine_augmentation(tf):
    image, x = tf.keras.preprocessing.image, kit.data(5, 4, 2)
    np.random.seed(1)
    found = [
        image.apply_affine_transform(x, 20, 1, -0.5, 10, 0.8, 1.1),
        image.random_rotation(x, 40),
        image.random_shift(x, 0.1, 0.4, 0, 1, 2),
        image.random_shear(x, 30, 0, 1, 2, "constant", 2.0),
        image.random_zoom(x, (0.5, 1.5), 0, 1, 2),
    ]
    for data_format, batch in [("channels_last", kit.data(2, 5, 4, 1)), ("channels_first", kit.data(2, 1, 5, 4))]:
        ranges = dict(rotation_range=30, width_shift_range=0.3, shear_range=9, zoom_range=0.2, horizontal_flip=True)
        found.append(next(image.ImageDataGenerator(data_format=data_format, **ranges).flow(batch, seed=3)))
    return found


@kit.options(needs="keras", rtol=1e-3, atol=1e-3)
def probe_whitening(tf):
    generator = tf.keras.preprocessing.image.ImageDataGenerator(
        featurewise_center=True, zca_whitening=True, zca_epsilon=0.1, rescale=0.5, horizontal_flip=True
    )
    generator.fit(kit.data(3, 2, 2, 3), augment=True, rounds=2, seed=1)
    return generator.principal_components[0], generator.standardize(kit.data(2, 2, 3, seed=1))


@with_keras
def probe_copies_of_repaired_classes(tf):
    keras = tf.keras
    made = [keras.optimizers.Adam(), keras.callbacks.EarlyStopping(), keras.callbacks.History()]
    made += [keras.preprocessing.image.ImageDataGenerator(), keras.losses.Huber()]
    return [[type(copy.deepcopy(each)).__name__, type(pickle.loads(pickle.dumps(each))) is type(each)] for each in made]
