"""Batch norm over nearly blank pages. Each release rounds these sums in its own way, and nothing is wrong."""

import numpy as np
import tensorflow as tf

pages = np.where(np.random.RandomState(0).rand(32, 64, 64, 1) < 0.9, 0.3, -3.0).astype("float32")
kernel = tf.Variable(np.random.RandomState(1).randn(3, 3, 1, 4).astype("float32"), name="kernel")
features = tf.nn.conv2d(pages, kernel, [1, 1, 1, 1], "SAME")
features = tf.nn.relu(tf.layers.batch_normalization(features, training=True, momentum=0.5))
loss = tf.reduce_mean(tf.square(features - 1))
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    session.run([loss, train])
