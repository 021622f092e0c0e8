"""Objects that pickle on TensorFlow 1.15, each with a use that shows it whole. Plain 1.15 code.

python -m tests.pickling.things write FILE    pickles them all; with 1.15, that makes tests/data/things-1.15.pickle
python -m tests.pickling.things read FILE     prints what each does once loaded
"""

import json
import pickle
import sys

import numpy as np

from tests.probes import kit

_X = kit.data(2, 3)


def _run(tf, tensors):
    with tf.Session() as session:
        kit.initialize(tf, session)
        return session.run(tensors)


def _applied(tf, function):
    return _run(tf, function(tf.constant(_X)))


def _drawn(tf, initializer):
    return _run(tf, initializer([2, 2]))


def _stepped(tf, optimizer):
    weight = tf.Variable([1.0, 2.0], name="weight")
    step = optimizer.minimize(tf.reduce_sum(weight * weight))
    with tf.Session() as session:
        kit.initialize(tf, session)
        session.run(step)
        return session.run(weight)


def _stepped_by_keras(tf, optimizer):
    weight = tf.Variable([1.0, 2.0], use_resource=True)
    step = optimizer.get_updates(tf.reduce_sum(weight * weight), [weight])
    with tf.Session() as session:
        session.run(tf.variables_initializer([weight, *optimizer.weights, *tf.global_variables()]))
        session.run(step)
        return session.run(weight)


def _loss_for(truth):
    return lambda tf, loss: _run(tf, loss(tf.constant(truth), tf.constant(_X)))


def _shown(tf, value):
    return [type(value).__name__, value]


def _state(tf):
    return _run(tf, tf.contrib.rnn.LSTMBlockCell(2).zero_state(1, tf.float32))


def _slices(tf):
    return _run(tf, tf.IndexedSlices(tf.constant(_X), tf.constant([0, 2]), tf.constant([3, 3])))


def _fed(tf, column):
    return _run(tf, tf.feature_column.input_layer({"word": [["b"], ["a"]]}, [column]))


def _words(tf):
    return tf.feature_column.categorical_column_with_vocabulary_list("word", ["a", "b"])


def _cell_output(tf, kind):
    cell = kind(2)
    return _run(tf, cell(tf.constant(_X), cell.zero_state(2, tf.float32)))


THINGS = {
    "activation": (lambda tf: tf.nn.leaky_relu, _applied),
    "moments": (lambda tf: tf.nn.moments, lambda tf, moments: moments is tf.nn.moments),
    "batch_norm": (lambda tf: tf.layers.batch_normalization, _applied),
    "slim_layer": (lambda tf: tf.contrib.layers.layer_norm, _applied),
    "cell_class": (lambda tf: tf.nn.rnn_cell.GRUCell, _cell_output),
    "contrib_cell_class": (lambda tf: tf.contrib.rnn.LayerNormBasicLSTMCell, _cell_output),
    "state": (_state, _shown),
    "slices": (_slices, _shown),
    "sparse": (lambda tf: tf.SparseTensorValue(np.array([[0]]), np.float32([2]), [3]), _shown),
    "scalar": (lambda tf: np.float32(1.5), _shown),
    "decoded": (lambda tf: tf.contrib.seq2seq.BasicDecoderOutput(_X, 2), _shown),
    "hparams": (lambda tf: tf.contrib.training.HParams(rate=0.1, sizes=[1]), lambda tf, h: h.parse("rate=2").values()),
    "shape": (lambda tf: tf.TensorShape([None, 2]), lambda tf, shape: [shape.as_list(), shape[1].value]),
    "dtype": (lambda tf: tf.float16, lambda tf, dtype: dtype is tf.float16),
    "spec": (lambda tf: tf.TensorSpec([2], tf.int32, "s"), lambda tf, spec: spec == tf.TensorSpec([2], tf.int32, "s")),
    "config": (lambda tf: tf.ConfigProto(allow_soft_placement=True), lambda tf, config: config.allow_soft_placement),
    "feature": (lambda tf: tf.FixedLenFeature([2], tf.int64), lambda tf, it: [it.shape, it.dtype.name]),
    "error": (lambda tf: tf.errors.NotFoundError(None, None, "lost"), lambda tf, error: error.message),
    "initializer": (lambda tf: tf.constant_initializer(0.5), _drawn),
    "seeded": (lambda tf: tf.glorot_uniform_initializer(seed=1), lambda tf, it: it.get_config()),
    "adam": (lambda tf: tf.train.AdamOptimizer(0.1), _stepped),
    "momentum": (lambda tf: tf.train.MomentumOptimizer(0.1, 0.9), _stepped),
    "ftrl": (lambda tf: tf.train.FtrlOptimizer(0.1), _stepped),
    "nadam": (lambda tf: tf.contrib.opt.NadamOptimizer(0.1), _stepped),
    "adamw": (lambda tf: tf.contrib.opt.AdamWOptimizer(0.5, 0.1), _stepped),
    "column": (lambda tf: tf.feature_column.indicator_column(_words(tf)), _fed),
    "cluster": (lambda tf: tf.train.ClusterSpec({"worker": ["a:1"]}), lambda tf, cluster: cluster.as_dict()),
    "keras_activation": (lambda tf: tf.keras.activations.elu, _applied),
    "keras_layer_class": (lambda tf: tf.keras.layers.Dense, lambda tf, kind: _applied(tf, kind(2, name="dense"))),
    "keras_regularizer": (lambda tf: tf.keras.regularizers.l2(0.5), _applied),
    "keras_l1_l2": (lambda tf: tf.keras.regularizers.l1_l2(0.5, 0.25), _applied),
    "keras_constraint": (lambda tf: tf.keras.constraints.MaxNorm(0.5), _applied),
    "keras_initializer": (lambda tf: tf.keras.initializers.Constant(0.5), _drawn),
    "keras_seeded": (lambda tf: tf.keras.initializers.he_normal(1), lambda tf, it: it([2, 2]).shape.as_list()),
    "keras_optimizer": (lambda tf: tf.keras.optimizers.SGD(0.5, momentum=0.9, clipvalue=0.25), _stepped_by_keras),
    "keras_ftrl": (lambda tf: tf.keras.optimizers.Ftrl(0.5), _stepped_by_keras),
    "keras_crossentropy": (lambda tf: tf.keras.losses.CategoricalCrossentropy(True), _loss_for([[0.0, 1, 0]] * 2)),
    "keras_sparse_loss": (lambda tf: tf.keras.losses.SparseCategoricalCrossentropy(True), _loss_for([0, 2])),
    "run_config": (lambda tf: tf.estimator.RunConfig(tf_random_seed=3), lambda tf, config: config.tf_random_seed),
    "keras_loss": (lambda tf: tf.keras.losses.Huber(0.5), lambda tf, loss: _run(tf, loss(_X, tf.constant(2 * _X)))),
    "keras_tokenizer": (
        lambda tf: tf.keras.preprocessing.text.Tokenizer(char_level=True),
        lambda tf, it: it.fit_on_texts(["abb"]) or it.texts_to_sequences(["ab"]),
    ),
}


def written(tf, name):
    with tf.Graph().as_default():
        return pickle.dumps(THINGS[name][0](tf), 3)


def used(tf, name, content):
    with tf.Graph().as_default():
        return kit.plain(THINGS[name][1](tf, pickle.loads(content)))


if __name__ == "__main__":
    import tensorflow

    with open(sys.argv[2], "wb" if sys.argv[1] == "write" else "rb") as file:
        if sys.argv[1] == "write":
            contents = {name: written(tensorflow, name) for name in THINGS}
            pickle.dump({name: (data, used(tensorflow, name, data)) for name, data in contents.items()}, file, 3)
        else:
            print(json.dumps({name: used(tensorflow, name, data) for name, data in pickle.load(file).items()}))
