"""The parts of Keras that scripts inspect, replace or override."""

import inspect
import os
import tempfile

import numpy as np

from tests.probes import kit
from tests.probes.layers import after_updates

with_keras = kit.options(needs="keras")
_X, _STEPS = kit.data(4, 3), kit.data(2, 2, 2)


def _described(tf, regularizer):
    kind = tf.keras.regularizers.L1L2
    stored = tf.keras.regularizers.serialize(regularizer)
    return [type(regularizer) is kind, stored["class_name"], stored["config"], regularizer.l1.dtype.name]


def probe_regularizers(tf):
    module = tf.keras.regularizers
    made = [module.l2(factor) for factor in (np.float32(0.5), np.array(0.5), "1e-1", 1, 0)]
    made += [module.l1(l=np.int64(2)), module.l1_l2("1", np.float32(2)), module.L1L2(l2="3")]
    made += [module.get(name) for name in ("l1", "l2", "l1_l2", module.serialize(made[0]))]
    described = [_described(tf, each) for each in made]
    made[0].l1 = 2.0
    losses = [each(tf.constant(_X)) for each in made] + [made[0](tf.constant(_X, tf.float64))]
    return described, kit.trace(tf, losses), module.get(made[0]) is made[0]


@with_keras
def probe_regularizers_of_layers(tf):
    shared, layers = tf.keras.regularizers.l2(0.5), tf.keras.layers
    layer = layers.Dense(1, kernel_regularizer=shared, bias_regularizer="l1", activity_regularizer="l2")
    twin = layers.Dense.from_config(layer.get_config())
    found = layer.bias_regularizer, layer.activity_regularizer, twin.kernel_regularizer
    return layer.kernel_regularizer is shared, [_described(tf, each) for each in found]


@with_keras
def probe_stacked_cells_in_tf_loops(tf):
    layers, x = tf.keras.layers, tf.constant(_STEPS)
    first = layers.StackedRNNCells([layers.LSTMCell(1), layers.LSTMCell(1)])
    second = layers.StackedRNNCells([layers.GRUCell(1), layers.SimpleRNNCell(1)])
    outputs = tf.nn.static_rnn(first, tf.unstack(x), dtype=tf.float32), tf.nn.dynamic_rnn(second, x, dtype=tf.float32)
    return kit.trace(tf, outputs)


@with_keras
def probe_bidirectional_over_session_cells(tf):
    layers, cells = tf.keras.layers, tf.nn.rnn_cell
    inner = [cells.LSTMCell(1, forget_bias=0.5), cells.GRUCell(1), [cells.BasicRNNCell(1), cells.GRUCell(1)]]
    both = [layers.Bidirectional(layers.RNN(cell, unroll=True)) for cell in inner]
    return kit.trace(tf, [layer(tf.constant(_STEPS)) for layer in both]), [len(layer.weights) for layer in both]


@with_keras
def probe_convolution_op(tf):
    class Doubled(tf.keras.layers.Convolution1D):
        def call(self, x):
            return self._convolution_op(tf.pad(x, self._compute_causal_padding()), 2 * self.kernel)

    replaced = tf.keras.layers.Conv2D(1, 1, name="replaced")
    replaced.build((2, 2, 2, 1))
    convolve = replaced._convolution_op
    replaced._convolution_op = lambda x, kernel: convolve(x, kernel * kernel)
    x = tf.constant(_STEPS)
    return kit.trace(tf, [Doubled(1, 2, padding="causal")(x), replaced(x[..., None])])


@with_keras
def probe_lambda_owns_variables(tf):
    def function(x, gain, training=None):
        x = tf.layers.batch_normalization(tf.layers.dense(x, 2), training=training)
        return gain * tf.contrib.layers.layer_norm(x) * tf.Variable(2.0, name="same")

    layer, x = tf.keras.layers.Lambda(function, arguments={"gain": 3}), tf.constant(_X)
    outputs = [layer(x, training=flag) for flag in (True, False)]
    owned = [[each.op.name for each in weights] for weights in (layer.trainable_weights, layer.non_trainable_weights)]
    return kit.trace(tf, outputs), owned


@with_keras
def probe_lambda_trains_and_is_saved(tf):
    def function(x):
        with tf.variable_scope("inner", use_resource=True):
            return tf.layers.dense(x, 1, kernel_initializer=tf.ones_initializer())

    with tf.Session().as_default(), tempfile.TemporaryDirectory() as folder:
        inputs = tf.keras.Input([3])
        model = tf.keras.Model(inputs, tf.keras.layers.Lambda(function)(inputs))
        path = os.path.join(folder, "weights")
        model.predict(_X)
        model.save_weights(path)
        model.compile("sgd", "mse")
        losses = [model.train_on_batch(_X, np.ones(4)) for _ in range(2)]
        keys = [name for name, _ in tf.train.list_variables(path) if name.endswith("VARIABLE_VALUE")]
        return losses, model.get_weights(), keys


def _overriding(find_base):
    def probe(tf):
        class Norm(find_base(tf)):
            def _get_training_value(self, training=None):
                return not super()._get_training_value(training)

            def _moments(self, inputs, reduction_axes, keep_dims):
                mean, variance = super()._moments(inputs, reduction_axes, keep_dims=keep_dims)
                return mean + 1, variance * 2

            def _assign_moving_average(self, variable, value, momentum, inputs_size):
                return super()._assign_moving_average(variable, value + 1, momentum / 2, inputs_size)

            def _assign_new_value(self, variable, value):
                return super()._assign_new_value(variable, 2 * value)

            def _fused_batch_norm(self, inputs, training):
                return super()._fused_batch_norm(inputs, training) + len(self._data_format)

            def _renorm_correction_and_moments(self, mean, variance, training, inputs_size):
                r, d, mean, variance = super()._renorm_correction_and_moments(mean, variance, training, inputs_size)
                return r * 2, d, mean, variance

        layers, x = [Norm(), Norm(fused=False), Norm(renorm=True)], tf.constant(_STEPS[..., None])
        outputs = [layer(x, training=False) for layer in layers]
        return kit.trace(tf, outputs), after_updates(tf, updates=[op for layer in layers for op in layer.updates])

    return probe


PROBES = {
    "steps_of_batch_norm": _overriding(lambda tf: tf.layers.BatchNormalization),
    "steps_of_keras_batch_norm": with_keras(_overriding(lambda tf: tf.keras.layers.BatchNormalization)),
}


def _shown(function):
    """A default of 0 has here and there become 0.0."""
    return str(inspect.signature(function)).replace("=0.0,", "=0,")


@with_keras
def probe_signatures(tf):
    class Own(tf.keras.layers.Conv2D):
        def __init__(self, size, gain=2):
            super().__init__(size, 1)

    class Heir(Own):
        pass

    class Net(tf.keras.Model):
        def __init__(self, depth):
            super().__init__()

    layers = tf.keras.layers
    names = [name for name in dir(layers) if name[0] != "_" and not name.startswith(("Input", "deser", "serial"))]
    methods = "compile evaluate fit load_weights predict save_weights summary test_on_batch train_on_batch".split()
    return [
        {name: _shown(getattr(layers, name)) for name in names},
        {name: _shown(getattr(tf.keras.Model, name)) for name in methods},
        [_shown(kind) for kind in (Own, Heir, Net, tf.keras.Model, tf.keras.Sequential, layers.Dropout.__init__)],
        [inspect.getfullargspec(kind).args for kind in (layers.Dense, layers.Dropout, Heir)],
    ]


@with_keras
def probe_arguments_by_position(tf):
    layers, losses = tf.keras.layers, tf.keras.losses
    start = 1, 1, 1, "valid", None, 1
    recurrent = [each.default for each in list(inspect.signature(layers.GRU).parameters.values())[1:16]]
    gru = layers.GRU(1, *recurrent, 2, True)
    return [
        layers.Conv2D(*start, "relu", False).get_config()["activation"],
        layers.DepthwiseConv2D(1, 1, "valid", 1, None, "relu").get_config()["activation"],
        [gru.implementation, gru.return_sequences, gru.return_state],
        [
            losses.BinaryCrossentropy(True, 0, "sum").reduction,
            losses.SparseCategoricalCrossentropy(True, "sum").reduction,
        ],
    ]
