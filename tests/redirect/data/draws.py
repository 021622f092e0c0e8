"""Prints what each kind of random source draws. draws.json is its output under `run --seed 3` on 1.15."""

import json
import random

import numpy as np

early = np.random.rand()

import tensorflow as tf  # noqa: E402

tf.set_random_seed(random.SystemRandom().randrange(1000))
x = tf.ones([2, 6, 3])
tf.nn.dropout(x, keep_prob=1.0)
rows = tf.data.Dataset.range(5).shuffle(5).repeat().map(lambda row: (row, tf.random_uniform([]))).batch(12)
cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.GRUCell(2), input_keep_prob=0.7, output_keep_prob=0.5)
draws = {
    "rows": list(rows.make_one_shot_iterator().get_next()),
    "dense": tf.layers.dropout(tf.layers.dense(x, 2), training=True),
    "rnn": tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)[0],
    "contrib": tf.contrib.layers.fully_connected(x[0], 2, None),
    "own_seed": tf.random_normal([2], seed=0),
    "shuffle": tf.random_shuffle(tf.range(6)),
    "last": tf.truncated_normal([2]),
}
weight = tf.Variable(1.0)
train_op = tf.train.GradientDescentOptimizer(0.25).minimize(weight**2)

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    result = dict(session.run(draws), python=[early, random.random(), np.random.rand()])
    print(json.dumps(result, default=np.ndarray.tolist, sort_keys=True))
    try:
        while True:
            session.run(train_op)
            print(float(session.run(weight)))
    finally:
        print("closed")
