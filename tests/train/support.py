import contextlib

import numpy as np
import tensorflow

tf = tensorflow.compat.v1
keras = tensorflow.keras

#: Every optimizer of tf.train that one process can run, by name.
OPTIMIZERS = {
    "Adadelta": lambda: tf.train.AdadeltaOptimizer(1.0),
    "Adagrad": lambda: tf.train.AdagradOptimizer(0.1, initial_accumulator_value=0.3),
    "AdagradDA": lambda: tf.train.AdagradDAOptimizer(0.1, tf.constant(3, tf.int64)),
    "Adam": lambda: tf.train.AdamOptimizer(0.1),
    "Ftrl": lambda: tf.train.FtrlOptimizer(0.1),
    "GradientDescent": lambda: tf.train.GradientDescentOptimizer(0.1),
    "Momentum": lambda: tf.train.MomentumOptimizer(0.1, 0.9),
    "ProximalAdagrad": lambda: tf.train.ProximalAdagradOptimizer(0.1),
    "ProximalGradientDescent": lambda: tf.train.ProximalGradientDescentOptimizer(0.1),
    "RMSProp": lambda: tf.train.RMSPropOptimizer(0.1, momentum=0.5, centered=True),
    "MixedPrecisionLossScale": lambda: loss_scaled(tf.train.AdamOptimizer(0.1)),
}


def loss_scaled(opt):
    scale = tf.train.experimental.DynamicLossScale(4.0, increment_period=2)
    return tf.train.experimental.MixedPrecisionLossScaleOptimizer(opt, scale)


class AveragingOptimizer(tf.train.Optimizer):
    """A wrapper that makes state of its own while applying, as contrib's MovingAverageOptimizer does."""

    def __init__(self, inner):
        super().__init__(False, "Averaging")
        self.inner = inner
        self.averages = tf.train.ExponentialMovingAverage(0.5)

    def apply_gradients(self, grads_and_vars, global_step=None, name=None):
        with tf.control_dependencies([self.inner.apply_gradients(grads_and_vars, global_step)]):
            return self.averages.apply([variable for _, variable in grads_and_vars])


def sgd(rate=0.1):
    return tf.train.GradientDescentOptimizer(rate)


def variable(name, value, trainable=True):
    return tf.get_variable(name, initializer=np.asarray(value, np.float32), trainable=trainable)


def state(name, value=0.0):
    return variable(name, value, trainable=False)


def register(update):
    tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, update)
    return update


def slow(tensor):
    """The same value, late enough to lose any race that it can lose."""
    for _ in range(3):
        tensor = tensor + 0 * tf.reduce_sum(tf.matmul(tf.fill([40, 40], tf.reduce_sum(tensor)), tf.ones([40, 40])))
    return tensor


def started(feed=None):
    session = tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=4))
    session.run(tf.global_variables_initializer(), feed)
    return session


@contextlib.contextmanager
def control_flow_v2(enabled):
    switch = {True: tf.enable_control_flow_v2, False: tf.disable_control_flow_v2}
    before = tf.control_flow_v2_enabled()
    switch[enabled]()
    try:
        yield
    finally:
        switch[before]()
