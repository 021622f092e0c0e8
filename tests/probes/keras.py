"""tf.keras in session code."""

import os
import tempfile

import numpy as np

from tests.probes import kit
from tests.probes.layers import after_updates, second_gradient

with_keras = kit.options(needs="keras")


def _layer(make, shape, **call):
    @with_keras
    def probe(tf):
        tf.set_random_seed(1)
        np.random.seed(1)
        layer, x = make(tf, tf.keras.layers), tf.constant(kit.data(*shape))
        return kit.trace(tf, layer.apply(x, **call), wrt=[x]), after_updates(tf, updates=layer.updates)

    return probe


_STEPS = (2, 3, 2)
PROBES = {
    "lstm": _layer(lambda tf, k: k.LSTM(2, return_state=True), _STEPS),
    "lstm_dropout": _layer(
        lambda tf, k: k.LSTM(1, dropout=0.4, recurrent_dropout=0.2, unroll=True), _STEPS, training=True
    ),
    "bidirectional_gru": _layer(lambda tf, k: k.Bidirectional(k.GRU(1)), _STEPS),
    "stacked_cells": _layer(lambda tf, k: k.RNN([k.SimpleRNNCell(1), k.LSTMCell(1)]), _STEPS),
    "session_lstm_cell": _layer(lambda tf, k: k.RNN(tf.nn.rnn_cell.LSTMCell(2)), _STEPS),
    "session_gru_cell": _layer(lambda tf, k: k.RNN(tf.nn.rnn_cell.GRUCell(2), return_sequences=True), _STEPS),
    "conv_lstm": _layer(lambda tf, k: k.ConvLSTM2D(1, 1), (1, 2, 2, 1, 1)),
    "time_distributed": _layer(lambda tf, k: k.TimeDistributed(k.Dense(1)), _STEPS),
    "batch_norm": _layer(lambda tf, k: k.BatchNormalization(momentum=0.5, epsilon=1e-9), (2, 2, 1, 2), training=True),
    "batch_norm_volume": _layer(lambda tf, k: k.BatchNormalization(momentum=0.5), (2, 1, 2, 1, 1), training=True),
    "layer_norm": _layer(lambda tf, k: k.LayerNormalization(axis=1), _STEPS),
    "dropout": _layer(lambda tf, k: k.SpatialDropout1D(0.5, seed=4), (2, 2, 6), training=True),
    "noise": _layer(lambda tf, k: k.GaussianNoise(0.5), (2, 2), training=True),
    "alpha_dropout": _layer(lambda tf, k: k.AlphaDropout(0.5), (2, 2), training=True),
}


@with_keras
def probe_second_gradients(tf):
    x, layers = tf.constant(kit.data(3, 3)), tf.keras.layers
    return second_gradient(tf, layers.LayerNormalization()(x) + layers.BatchNormalization()(x, training=True), x)


@with_keras
def probe_keras_cells_in_dynamic_rnn(tf):
    x, layers = tf.constant(kit.data(*_STEPS)), tf.keras.layers
    cells = [layers.GRUCell(1), layers.LSTMCell(1), layers.SimpleRNNCell(1)]
    return kit.trace(tf, [tf.nn.dynamic_rnn(cell, x, [3, 2], dtype=tf.float32) for cell in cells])


@with_keras
def probe_mixed_with_tf_layers(tf):
    x = tf.keras.Input([2])
    hidden = tf.keras.layers.Dense(2, name="first")(x)
    y = tf.keras.layers.Dense(1, name="last")(tf.layers.Dense(2, name="old")(tf.tanh(hidden)))
    return kit.trace(tf, [y, tf.layers.dense(hidden, 1, name="branch")], {x: kit.data(2, 2)})


@with_keras
def probe_user_classes(tf):
    class Counting(tf.keras.layers.Layer):
        def build(self, shape):
            self.total = self.add_variable("total", [shape[-1]], initializer="zeros", trainable=False)

        def call(self, inputs):
            self.add_update(tf.assign_add(self.total, inputs[0]), inputs=inputs)
            return inputs

    class Wired(tf.keras.Model):
        def __init__(self):
            x = tf.keras.Input([2])
            super().__init__(x, tf.keras.layers.Dense(2)(x))

    class Plain(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.counting, self.inner = Counting(), Wired()

        def call(self, inputs):
            return self.inner(self.counting(inputs))

    Wired()
    model = Plain()
    y = model(tf.constant(kit.data(1, 2)))
    kinds = [isinstance(each, tf.keras.Model) for each in (model, model.inner, model.counting, tf.keras.Sequential())]
    kinds += [isinstance(each, tf.keras.layers.Layer) for each in (model, *model.inner.layers)]
    return kit.trace(tf, y), after_updates(tf, updates=model.updates), kinds


def _started(tf, model):
    session = tf.keras.backend.get_session()
    session.run(tf.global_variables_initializer())
    model.set_weights(
        [0.5 * abs(kit.data(*weight.shape, seed=seed)) for seed, weight in enumerate(model.get_weights())]
    )
    return model


@with_keras
def probe_optimizers(tf):
    losses = {}
    for name in "SGD RMSprop Adagrad Adadelta Adam Adamax Nadam".split():
        old = kit.module(tf, "python.keras.optimizers")
        for kind, (module, settings) in enumerate([(tf.keras.optimizers, dict(lr=0.1, clipnorm=1)), (old, {})]):
            tf.keras.backend.clear_session()
            model = _started(tf, tf.keras.Sequential([tf.keras.layers.Dense(1, input_dim=2)]))
            model.compile(getattr(module, name)(**settings), "mse")
            losses[f"{name} {kind}"] = [model.train_on_batch(kit.data(3, 2), np.ones(3)) for _ in range(3)]
    tf.keras.backend.clear_session()
    return losses


@with_keras
def probe_fit_save_and_load(tf):
    keras, x, y = tf.keras, kit.data(4, 2, 2), np.array([0, 1, 1, 0])
    keras.backend.set_session(tf.Session())
    layers = [
        keras.layers.GRU(2, input_shape=(2, 2)),
        keras.layers.BatchNormalization(),
        keras.layers.Dense(2, "softmax"),
    ]
    model = _started(tf, keras.Sequential(layers))
    model.compile("adam", "sparse_categorical_crossentropy", ["accuracy"])
    history = model.fit(x, y, 2, epochs=2, verbose=0, shuffle=False, validation_data=(x, y)).history
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.keras")
        model.save(path)
        with open(path, "rb") as file:
            magic = file.read(4)
        model.save_weights(os.path.join(folder, "weights"))
        model.load_weights(os.path.join(folder, "weights"))
        text = model.to_json()
    result = [history, magic, model.predict_classes(x), model.predict_proba(x)]
    keras.backend.clear_session()
    revived = keras.models.model_from_json(text)
    result += [[weight.op.name for weight in revived.weights], type(revived) is keras.Sequential]
    keras.backend.clear_session()
    return result


def _values(tf, outputs):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(outputs)


@with_keras
def probe_losses_and_metrics(tf):
    truth, scores = tf.constant([[0.0, 1, 0], [1, 0, 0]]), tf.constant([[0.2, 0.7, 0.1], [0.0, 0.4, 1.0]])
    outputs = {}
    for module in (tf.keras.losses, tf.keras.metrics):
        for name in sorted(set(dir(module)) - {"deserialize", "get", "serialize", "Loss"}):
            found = getattr(module, name)
            if name[0] == "_" or "sparse" in name.lower() or not callable(found):
                continue
            if not isinstance(found, type):
                outputs[f"{module is tf.keras.losses} {name}"] = found(truth, scores)
            elif module is tf.keras.losses:
                outputs[name] = found()(truth, scores, tf.constant([[1.0], [3.0]]))
    return _values(tf, outputs)


@with_keras
def probe_cosine_by_name(tf):
    model = _started(tf, tf.keras.Sequential([tf.keras.layers.Dense(2, input_dim=2)]))
    model.compile("sgd", "cosine_similarity", ["cosine_proximity"])
    result = model.test_on_batch(kit.data(3, 2), kit.data(3, 2, seed=1)), model.metrics_names
    tf.keras.backend.clear_session()
    return result


def probe_learning_phase_reaches_tf_layers(tf):
    x = tf.constant(kit.data(3, 2))
    tf.set_random_seed(1)
    tf.keras.backend.set_learning_phase(1)
    outputs = [tf.layers.BatchNormalization()(x), tf.layers.Dropout(seed=1)(x), tf.layers.dropout(x)]
    values = _values(tf, outputs)
    tf.keras.backend.clear_session()
    return values


def probe_batch_dot(tf):
    cases = [
        ((2, 3), (2, 3), 1),
        ((2, 1, 3), (2, 3, 2), None),
        ((2, 3), (2, 2, 3), (1, 2)),
        ((2, 2, 3), (2, 3), (2, 1)),
    ]
    cases += [((1, 2, 3), (1, 2, 2, 3), (2, 3)), ((1, 2, 1, 3), (1, 2, 3, 2), (3, 2))]
    dot = tf.keras.backend.batch_dot
    return _values(tf, [dot(tf.constant(kit.data(*x)), tf.constant(kit.data(*y)), axes) for x, y, axes in cases])


def probe_what_needs_no_keras2(tf):
    keras, x = tf.keras, tf.constant(kit.data(2, 2))
    tf.set_random_seed(1)
    np.random.seed(1)
    seeded = "glorot_normal glorot_uniform he_normal he_uniform lecun_normal normal orthogonal truncated_normal uniform"
    outputs = {name: getattr(keras.initializers, name)(seed=2)([2, 2]) for name in seeded.split()}
    outputs.update({name: getattr(keras.activations, name)(x) for name in ("hard_sigmoid", "selu", "softmax")})
    outputs.update(l2=keras.regularizers.l2(l=0.1)(x), norm=keras.constraints.max_norm(1)(x))
    outputs.update(dropout=keras.backend.dropout(x, 0.5))
    hot = keras.utils.to_categorical([[1], [0]], 3)
    return _values(tf, outputs), hot, hot.dtype.name, keras.backend.is_sparse(x), keras.backend.epsilon()
