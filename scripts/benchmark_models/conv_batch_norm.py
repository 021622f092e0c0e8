"""Two 3x3 convolutions of 16 and 32 filters with batch norm and pooling, on 28x28 images: batches of 64, momentum."""

import numpy as np
import tensorflow as tf
from pacing import steps

random = np.random.RandomState(0)
images = random.rand(4096, 28, 28, 1).astype(np.float32)
labels = images[:, :20].reshape(4096, 10, -1).mean(axis=2).argmax(axis=1)
tf.set_random_seed(0)

x = tf.placeholder(tf.float32, [None, 28, 28, 1])
y = tf.placeholder(tf.int64, [None])
training = tf.placeholder(tf.bool, [])
hidden = x
for filters in (16, 32):
    initializer = tf.glorot_uniform_initializer(seed=filters)
    hidden = tf.layers.conv2d(hidden, filters, 3, padding="same", use_bias=False, kernel_initializer=initializer)
    hidden = tf.nn.relu(tf.layers.batch_normalization(hidden, training=training))
    hidden = tf.layers.max_pooling2d(hidden, 2, 2)
logits = tf.layers.dense(tf.layers.flatten(hidden), 10, kernel_initializer=tf.glorot_uniform_initializer(seed=1))
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    train_op = tf.train.MomentumOptimizer(0.001, 0.9).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in steps:
        start = step * 64 % 4096
        batch = {x: images[start : start + 64], y: labels[start : start + 64], training: True}
        _, steps.loss = sess.run([train_op, loss], feed_dict=batch)
