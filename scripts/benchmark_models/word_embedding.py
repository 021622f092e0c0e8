"""Skip-gram word vectors: 50,000 words of 128 numbers, batches of 128, 64 negative samples, gradient descent."""

import numpy as np
import tensorflow as tf
from pacing import steps

WORDS = 50000
corpus = np.random.RandomState(0).zipf(1.2, 128 * 1000 + 1) % WORDS
tf.set_random_seed(0)

words = tf.placeholder(tf.int32, [128])
neighbours = tf.placeholder(tf.int64, [128, 1])
embeddings = tf.Variable(tf.random_uniform([WORDS, 128], -1.0, 1.0, seed=1))
weights = tf.Variable(tf.truncated_normal([WORDS, 128], stddev=128**-0.5, seed=2))
biases = tf.Variable(tf.zeros([WORDS]))
negatives = tf.nn.log_uniform_candidate_sampler(neighbours, 1, 64, True, WORDS, seed=3)
embedded = tf.nn.embedding_lookup(embeddings, words)
loss = tf.reduce_mean(tf.nn.nce_loss(weights, biases, neighbours, embedded, 64, WORDS, sampled_values=negatives))
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in steps:
        window = corpus[step % 1000 * 128 :][:129]
        _, steps.loss = sess.run([train_op, loss], feed_dict={words: window[:-1], neighbours: window[1:, None]})
