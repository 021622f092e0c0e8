"""A classifier of MNIST's shape: 784-256-10, batches of 100, Adam."""

import numpy as np
import tensorflow as tf
from pacing import setting, steps

BATCH = setting("batch", 100)
random = np.random.RandomState(0)
images = random.rand(10000, 784).astype(np.float32)
labels = np.eye(10)[images[:, :10].argmax(axis=1)]


def layer(inputs, rows, columns):
    weights = tf.Variable(random.randn(rows, columns) / np.sqrt(rows), dtype=tf.float32)
    return tf.matmul(inputs, weights) + tf.Variable(tf.zeros([columns]))


x = tf.placeholder(tf.float32, [None, 784])
y = tf.placeholder(tf.float32, [None, 10])
logits = layer(tf.nn.relu(layer(x, 784, 256)), 256, 10)
loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels=y, logits=logits))
train_op = tf.train.AdamOptimizer(1e-4).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in steps:
        start = step % (10000 // BATCH) * BATCH
        batch = {x: images[start : start + BATCH], y: labels[start : start + BATCH]}
        _, steps.loss = sess.run([train_op, loss], feed_dict=batch)
