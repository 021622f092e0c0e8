"""What the probes cannot hold against 1.15: tf-slim under its own name, and the library's train op."""

import importlib

import numpy as np
import pytest

import tf1compat
from tests.support import after_original

_DATA = np.arange(8, dtype="float32").reshape(4, 1, 1, 2)

_NORMALIZERS = {
    "fused": lambda tf, x, flag: tf.layers.batch_normalization(x, momentum=0.5, training=flag),
    "unfused": lambda tf, x, flag: tf.layers.batch_normalization(x, momentum=0.5, training=flag, fused=False),
    "renorm": lambda tf, x, flag: tf.layers.batch_normalization(x, momentum=0.5, training=flag, renorm=True),
    "slim": lambda tf, x, flag: tf.contrib.slim.batch_norm(x, 0.5, is_training=flag),
    "slim flat": lambda tf, x, flag: tf.contrib.slim.batch_norm(x[:, 0, 0], 0.5, is_training=flag),
    "slim in place": lambda tf, x, flag: tf.contrib.slim.batch_norm(x, 0.5, is_training=flag, updates_collections=None),
}


@pytest.mark.parametrize("fed", [False, True])
@pytest.mark.parametrize("kind", _NORMALIZERS)
def test_the_train_op_moves_the_mean_once(tf1, kind, fed):
    flag = tf1.placeholder_with_default(True, []) if fed else True
    loss = tf1.reduce_sum(tf1.square(_NORMALIZERS[kind](tf1, tf1.constant(_DATA), flag) - 1))
    train_op = tf1compat.build_train_op(loss, tf1.train.GradientDescentOptimizer(0.1))
    (mean,) = [variable for variable in tf1.global_variables() if variable.op.name.endswith("moving_mean")]
    with tf1.Session() as session:
        session.run(tf1.global_variables_initializer())
        session.run(train_op)
        np.testing.assert_allclose(session.run(mean), _DATA.mean(axis=(0, 1, 2)) / 2, rtol=1e-6)


@after_original
def test_tf_slim_shares_arg_scopes_and_leaves_tensorflow_unpatched(tf1):
    with tf1.contrib.slim.arg_scope([tf1.contrib.layers.fully_connected], num_outputs=3):
        assert importlib.import_module("tf_slim").fully_connected(tf1.ones([1, 2])).shape.as_list() == [1, 3]
    real = importlib.import_module("tensorflow.python.ops.nn")
    assert real.moments.__module__.startswith("tensorflow.")


def test_the_arg_scope_module_does_not_hide_the_function(tf1):
    package = importlib.import_module("tf1compat.v1.contrib.framework.python.ops")
    module = importlib.import_module("tf1compat.v1.contrib.framework.python.ops.arg_scope")
    assert package.arg_scope is module.arg_scope is tf1.contrib.slim.arg_scope


@after_original
def test_fused_updates_leave_the_statistics_alone_out_of_training(tf1):
    tf1.layers.batch_normalization(tf1.ones([2, 2, 1, 2]), training=tf1.placeholder_with_default(False, []))
    with tf1.Session() as session:
        session.run(tf1.global_variables_initializer())
        session.run(tf1.get_collection(tf1.GraphKeys.UPDATE_OPS))
        assert [value.tolist() for value in session.run(tf1.global_variables()[2:])] == [[0, 0], [1, 1]]
