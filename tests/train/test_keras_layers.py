import numpy as np
import pytest

from tests.train.support import keras, sgd, started, tf, variable
from tf1compat import build_train_op, errors
from tf1compat._backend.optimizers import plain_variable

FOURS = np.full((4, 2), 4, np.float32)


def batch_norm(**options):
    return keras.layers.BatchNormalization(momentum=0.5, **options)


def mean_of(layer, session):
    return session.run(plain_variable(layer.moving_mean))[0]


@pytest.mark.parametrize("has_run", [False, True])
@pytest.mark.parametrize("shape", [(4, 2), (4, 1, 1, 2)])
def test_moving_mean_moves_once_a_step(graph, shape, has_run):
    x, layer = tf.placeholder(tf.float32, shape), batch_norm()
    model = keras.Sequential([layer, keras.layers.Dropout(0.5), keras.layers.Dense(1)])
    loss = tf.reduce_sum(model(x, training=True))
    session = started() if has_run else None
    train_op = build_train_op(loss, sgd())
    session = session or started()
    for expected in (2, 3, 3.5):
        session.run([train_op, getattr(layer, "updates", [])[-2:]], {x: FOURS.reshape(shape)})
        assert mean_of(layer, session) == expected


def test_only_the_calls_that_the_loss_uses(graph):
    x, other = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 2])
    used, unused, frozen = batch_norm(), batch_norm(), batch_norm(trainable=False)
    used(other, training=True)
    unused(x, training=True)
    loss = tf.reduce_sum(used(x, training=True) + frozen(x, training=True))
    tf.assign(plain_variable(used.moving_mean), tf.reduce_mean(x, 0) * 100)
    train_op, without = build_train_op(loss, sgd()), build_train_op(loss, sgd(), update_ops=[])
    session = started()
    session.run(train_op, {x: FOURS})
    session.run(without, {x: FOURS})
    assert [mean_of(layer, session) for layer in (used, unused, frozen)] == [2, 0, 0]


def test_a_functional_model_called_on_another_tensor(graph):
    layer, start = batch_norm(), keras.Input((2,))
    model = keras.Model(start, layer(start))
    train_op = build_train_op(tf.reduce_sum(model(tf.constant(FOURS), training=True)), sgd())
    session = started()
    session.run(train_op)
    assert mean_of(layer, session) == 2


def test_a_layer_called_twice_loses_no_update(graph):
    layer = batch_norm()
    loss = tf.reduce_sum([layer(tf.constant(FOURS), training=True) for _ in range(2)])
    session = started()
    train_op = build_train_op(loss, sgd())
    for _ in range(50):
        session.run(plain_variable(layer.moving_mean).initializer)
        session.run(train_op)
        assert mean_of(layer, session) in (3, 4), "one after the other, or both from the old value"


def test_scope(graph):
    layers = {}
    x = tf.constant(FOURS)
    for name in ("gen", "generator"):
        with tf.variable_scope(name):
            layers[name] = batch_norm(beta_initializer="ones")
            x = layers[name](x, training=True)
    train_op = build_train_op(tf.reduce_sum(x), sgd(), scope="gen")
    session = started()
    session.run(train_op)
    assert [mean_of(layer, session) for layer in layers.values()] == [2, 0]


def test_dropout_draws_a_new_mask_at_each_step(graph):
    dropped = keras.layers.Dropout(0.5)(tf.ones([64]), training=True)
    train_op = build_train_op(tf.reduce_sum(dropped) * variable("w", 1), sgd())
    session = started()
    assert len({session.run([dropped, train_op])[0].tobytes() for _ in range(3)}) == 3


def test_a_layer_that_only_counts(graph):
    class Counter(keras.layers.Layer):
        def build(self, shape):
            self.calls = self.add_weight(name="calls", shape=(), initializer="zeros", trainable=False)

        def call(self, x):
            self.calls.assign_add(1.0)
            return x

    layer = Counter()
    train_op = build_train_op(tf.reduce_sum(layer(variable("w", [1]) * 2)), sgd())
    session = started()
    session.run(train_op)
    assert session.run(plain_variable(layer.calls)) == 1


def switched_loss(layer, training):
    x = tf.constant(FOURS)
    layer.build(x.shape)
    return tf.reduce_sum(tf.cond(training, lambda: layer(x, training=True), lambda: layer(x, training=False)))


def test_inside_a_cond(graph, v1_control_flow):
    layer, training = batch_norm(), tf.placeholder(tf.bool, [])
    train_op = build_train_op(switched_loss(layer, training), sgd(1.0))
    session = started()
    for flag in (True, False):
        session.run(train_op, {training: flag})
        assert mean_of(layer, session) == 2
    assert session.run(plain_variable(layer.beta)).tolist() == [-8, -8]


def test_inside_a_v2_cond_is_never_dropped_silently(graph, v2_control_flow):
    with pytest.raises(errors.InvalidValueError, match="moving_mean.*disable_control_flow_v2"):
        build_train_op(switched_loss(batch_norm(), tf.placeholder(tf.bool, [])), sgd())
