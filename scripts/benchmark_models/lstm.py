"""A character model on `dynamic_rnn`: 128 LSTM units, 32 steps, batches of 32, clipped gradients, Adam."""

import numpy as np
import tensorflow as tf
from pacing import setting, steps

LAYERS, UNITS, LENGTH, BATCH = setting("layers", 1), setting("units", 128), setting("length", 32), setting("batch", 32)
random = np.random.RandomState(0)
text = np.cumsum(random.randint(1, 4, (1024, LENGTH + 1)), axis=1) % 64
tf.set_random_seed(0)

x = tf.placeholder(tf.int32, [None, LENGTH])
y = tf.placeholder(tf.int32, [None, LENGTH])
with tf.variable_scope("model", initializer=tf.random_uniform_initializer(-0.1, 0.1, seed=1)):
    embedded = tf.nn.embedding_lookup(tf.get_variable("embedding", [64, 32]), x)
    if setting("kind", "cells") == "cudnn":
        outputs, state = tf.contrib.cudnn_rnn.CudnnLSTM(LAYERS, UNITS, seed=1)(embedded, time_major=False)
    else:
        cells = [tf.nn.rnn_cell.BasicLSTMCell(UNITS) for _ in range(LAYERS)]
        outputs, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell(cells), embedded, dtype=tf.float32)
    logits = tf.layers.dense(tf.reshape(outputs, [-1, UNITS]), 64)
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tf.reshape(y, [-1]), logits=logits))
gradients, _ = tf.clip_by_global_norm(tf.gradients(loss, tf.trainable_variables()), 5.0)
train_op = tf.train.AdamOptimizer(1e-3).apply_gradients(zip(gradients, tf.trainable_variables()))

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in steps:
        batch = text[step * BATCH % 1024 :][:BATCH]
        _, steps.loss = sess.run([train_op, loss], feed_dict={x: batch[:, :-1], y: batch[:, 1:]})
