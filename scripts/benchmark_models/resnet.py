"""ResNet-20 on images of CIFAR-10's shape: batches of 128, momentum."""

import numpy as np
import tensorflow as tf
from pacing import steps

random = np.random.RandomState(0)
images = random.rand(1024, 32, 32, 3).astype(np.float32)
labels = images[:, :30].reshape(1024, 10, -1).mean(axis=2).argmax(axis=1)
tf.set_random_seed(0)


def convolve(inputs, filters, size, stride):
    start = tf.variance_scaling_initializer(2.0, seed=random.randint(1000))
    outputs = tf.layers.conv2d(inputs, filters, size, stride, "same", use_bias=False, kernel_initializer=start)
    return tf.layers.batch_normalization(outputs, training=True)


x = tf.placeholder(tf.float32, [None, 32, 32, 3])
y = tf.placeholder(tf.int64, [None])
hidden = tf.nn.relu(convolve(x, 16, 3, 1))
for filters in (16, 16, 16, 32, 32, 32, 64, 64, 64):
    stride = filters // int(hidden.shape[-1])
    shortcut = hidden if stride == 1 else convolve(hidden, filters, 1, stride)
    hidden = tf.nn.relu(shortcut + convolve(tf.nn.relu(convolve(hidden, filters, 3, stride)), filters, 3, 1))
logits = tf.layers.dense(tf.reduce_mean(hidden, [1, 2]), 10, kernel_initializer=tf.glorot_uniform_initializer(seed=1))
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    train_op = tf.train.MomentumOptimizer(0.001, 0.9).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in steps:
        start = step * 128 % 1024
        _, steps.loss = sess.run([train_op, loss], {x: images[start : start + 128], y: labels[start : start + 128]})
