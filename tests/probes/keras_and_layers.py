"""`tf.layers` and the cells of `tf.nn.rnn_cell` inside Keras, and Keras inside them. On 1.15 they were one family."""

import functools
import os
import tempfile

import numpy as np

from tests.probes import kit

_X, _STEPS = kit.data(4, 3), kit.data(4, 2, 3)


def _with_keras(probe):
    @functools.wraps(probe)
    def in_fresh_session(tf):
        with tf.Session().as_default():
            return probe(tf)

    return kit.options(needs="keras")(in_fresh_session)


def _names(variables):
    return [variable.op.name for variable in variables]


def _trained(tf, model, x):
    """Keras itself has to initialize the weights, and to train them."""
    model.compile(tf.keras.optimizers.SGD(0.1), "mse")
    target = np.zeros_like(model.predict(x))
    model.set_weights([np.abs(kit.data(*weight.shape, seed=1)) / 2 for weight in model.get_weights()])
    losses = [model.train_on_batch(x, target) for _ in range(2)]
    return [_names(model.trainable_weights), _names(model.weights), losses, model.get_weights(), model.predict(x)]


def _net(tf):
    class Net(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.first = tf.layers.Dense(2, kernel_regularizer=tf.keras.regularizers.l2(0.1))
            self.rest = [tf.layers.BatchNormalization(momentum=0.5), tf.keras.layers.Dense(2), tf.layers.Dense(1)]

        def call(self, x, training=None):
            x = self.first(x)
            for layer in self.rest:
                x = layer(x)
            return x

    return Net()


@_with_keras
def probe_model_trains_tf_layers(tf):
    net = _net(tf)
    result = _trained(tf, net, _X)
    lines = []
    net.summary(print_fn=lines.append)
    return [
        result,
        [layer.name for layer in net.layers],
        len(net.losses),
        [line.partition(" (")[0] for line in lines if "params" in line],
    ]


@_with_keras
def probe_frozen_model(tf):
    net = _net(tf)
    net(tf.constant(_X), training=True)
    before = len(net.updates), len(tf.get_collection(tf.GraphKeys.UPDATE_OPS))
    net.first.trainable = False
    return [before, _names(net.trainable_weights), _names(net.non_trainable_weights)]


@_with_keras
def probe_weights_of_tf_layers_are_saved(tf):
    net = _net(tf)
    net(tf.constant(_X))
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "weights")
        net.set_weights([np.ones_like(weight) for weight in net.get_weights()])
        net.save_weights(path)
        net.set_weights([np.zeros_like(weight) for weight in net.get_weights()])
        net.load_weights(path)
        return [net.get_weights(), tf.train.list_variables(path)[1:]]


def _functional(tf, layer, x):
    inputs = tf.keras.Input(x.shape[1:])
    return _trained(tf, tf.keras.Model(inputs, layer(inputs)), x)


def _holder(tf):
    class Holder(tf.keras.layers.Layer):
        def __init__(self):
            super().__init__()
            self.dense, self.norm = tf.layers.Dense(2), tf.layers.BatchNormalization(momentum=0.5)

        def call(self, x, training=None):
            return self.norm(self.dense(x), training=tf.keras.backend.learning_phase())

    return Holder()


def _in_keras(make, x):
    return _with_keras(lambda tf: _functional(tf, make(tf, tf.keras.layers, tf.nn.rnn_cell), x))


PROBES = {
    "layer_holds_tf_layers": _in_keras(lambda tf, k, cells: _holder(tf), _X),
    "time_distributed": _in_keras(lambda tf, k, cells: k.TimeDistributed(tf.layers.Dense(2)), _STEPS),
    "rnn_over_lstm": _in_keras(lambda tf, k, cells: k.RNN(cells.LSTMCell(2)), _STEPS),
    "rnn_over_list": _in_keras(lambda tf, k, cells: k.RNN([cells.GRUCell(2), cells.BasicRNNCell(2)]), _STEPS),
}


@_with_keras
def probe_rnn_config_names_the_cell(tf):
    cell = tf.nn.rnn_cell.GRUCell(2)
    layer = tf.keras.layers.RNN(cell)
    config = layer.get_config()["cell"]
    twin = tf.keras.layers.RNN.from_config(layer.get_config(), {"GRUCell": tf.nn.rnn_cell.GRUCell})
    return [config["class_name"], config["config"]["num_units"], kit.trace(tf, twin(tf.constant(_STEPS)))]


@_with_keras
def probe_graph_models_refuse_tf_layers(tf):
    def functional():
        inputs = tf.keras.Input([3])
        tf.keras.Model(inputs, tf.layers.Dense(1)(inputs))

    refusals = []
    for build in functional, lambda: tf.keras.Sequential([tf.layers.Dense(1)]):
        try:
            refusals.append(build() and None)
        except TypeError:
            refusals.append("TypeError")
    return refusals


@_with_keras
def probe_functions_inside_lambda(tf):
    inputs = tf.keras.Input([3])
    model = tf.keras.Model(inputs, tf.keras.layers.Lambda(lambda x: tf.layers.flatten(2 * x))(inputs))
    return [model.predict(_X), [layer.name for layer in model.layers]]


@_with_keras
def probe_keras_cells_in_tf_rnns(tf):
    cell = tf.nn.rnn_cell.MultiRNNCell([tf.keras.layers.GRUCell(2), tf.nn.rnn_cell.GRUCell(2)])
    stacked, _ = cell(tf.constant(_X), ([tf.ones([4, 2])], tf.ones([4, 2])))
    single, _ = tf.nn.dynamic_rnn(tf.keras.layers.LSTMCell(2), tf.constant(_STEPS), dtype=tf.float32, scope="single")
    return [kit.trace(tf, [stacked, single]), _names(cell.trainable_weights), _names(cell.weights)]


@_with_keras
def probe_training_reaches_keras_inside_tf_layers(tf):
    class Outer(tf.layers.Layer):
        def call(self, x, training=None):
            return tf.keras.layers.BatchNormalization()(x)

    return kit.trace(tf, [Outer()(tf.constant(_X), training=flag) for flag in (True, False)])


@_with_keras
def probe_one_family(tf):
    def accepts(base, spec):
        layer = base()
        layer.input_spec = spec(ndim=2)
        layer(tf.ones([1, 1]))
        try:
            layer(tf.ones([1]))
        except ValueError:
            return isinstance(layer.input_spec, spec)

    bases, specs = (tf.layers.Layer, tf.keras.layers.Layer), (tf.layers.InputSpec, tf.keras.layers.InputSpec)
    things = tf.layers.Dense(1), tf.nn.rnn_cell.GRUCell(1), tf.keras.layers.Dense(1)
    return [
        [accepts(base, spec) for base in bases for spec in specs],
        [[isinstance(thing, kind) for kind in (*bases, tf.keras.layers.Dense)] for thing in things],
        [thing.name for thing in things],
    ]
