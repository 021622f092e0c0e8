"""A transformer language model: 4 layers of 256, 8 heads, 1000 words, batches of 32 by 128 words, dropout, Adam."""

import numpy as np
import tensorflow as tf
from pacing import steps

WORDS, LENGTH, WIDTH, HEADS = 1000, 128, 256, 8
random = np.random.RandomState(0)
text = np.cumsum(random.randint(1, 4, (1024, LENGTH + 1)), axis=1) % WORDS
tf.set_random_seed(0)


def weights(*shape):
    return tf.Variable(random.randn(*shape) * 0.02, dtype=tf.float32)


def dense(inputs, units):
    return tf.matmul(inputs, weights(int(inputs.shape[-1]), units)) + tf.Variable(tf.zeros([units]))


def add_and_normalize(inputs, change):
    total = inputs + tf.nn.dropout(change, rate=0.1, seed=random.randint(1000))
    mean, variance = tf.nn.moments(total, [1], keep_dims=True)
    scale, shift = tf.Variable(tf.ones([WIDTH])), tf.Variable(tf.zeros([WIDTH]))
    return (total - mean) * tf.rsqrt(variance + 1e-6) * scale + shift


def attend(inputs):
    query, key, value = (
        tf.transpose(tf.reshape(dense(inputs, WIDTH), [-1, LENGTH, HEADS, WIDTH // HEADS]), [0, 2, 1, 3]) for _ in "qkv"
    )
    future = np.triu(np.full((LENGTH, LENGTH), -1e9, np.float32), 1)
    shares = tf.nn.softmax(tf.matmul(query, key, transpose_b=True) * (WIDTH // HEADS) ** -0.5 + future)
    return dense(tf.reshape(tf.transpose(tf.matmul(shares, value), [0, 2, 1, 3]), [-1, WIDTH]), WIDTH)


x = tf.placeholder(tf.int32, [None, LENGTH])
y = tf.placeholder(tf.int32, [None, LENGTH])
hidden = tf.reshape(tf.nn.embedding_lookup(weights(WORDS, WIDTH), x) + weights(LENGTH, WIDTH), [-1, WIDTH])
for _ in range(4):
    hidden = add_and_normalize(hidden, attend(hidden))
    hidden = add_and_normalize(hidden, dense(tf.nn.relu(dense(hidden, 4 * WIDTH)), WIDTH))
logits = dense(hidden, WORDS)
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tf.reshape(y, [-1]), logits=logits))
train_op = tf.train.AdamOptimizer(1e-4).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in steps:
        batch = text[step * 32 % 1024 :][:32]
        _, steps.loss = sess.run([train_op, loss], feed_dict={x: batch[:, :-1], y: batch[:, 1:]})
