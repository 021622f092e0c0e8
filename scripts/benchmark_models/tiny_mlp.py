"""Regression with one hidden layer: 10-32-1, batches of 32, gradient descent."""

import numpy as np
import tensorflow as tf
from pacing import steps

random = np.random.RandomState(0)
features = random.randn(1024, 10)
targets = np.sin(features.sum(axis=1, keepdims=True) / 3)

x = tf.placeholder(tf.float32, [None, 10])
y = tf.placeholder(tf.float32, [None, 1])
w1 = tf.Variable(random.randn(10, 32) * 0.3, dtype=tf.float32)
b1 = tf.Variable(tf.zeros([32]))
w2 = tf.Variable(random.randn(32, 1) * 0.2, dtype=tf.float32)
b2 = tf.Variable(tf.zeros([1]))
prediction = tf.matmul(tf.nn.relu(tf.matmul(x, w1) + b1), w2) + b2
loss = tf.reduce_mean(tf.square(prediction - y))
train_op = tf.train.GradientDescentOptimizer(0.001).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in steps:
        start = step * 32 % 1024
        batch = {x: features[start : start + 32], y: targets[start : start + 32]}
        _, steps.loss = sess.run([train_op, loss], feed_dict=batch)
