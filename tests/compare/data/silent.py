"""One small model for each way in which later releases silently depart from 1.15, and one that is sound."""

import numpy as np
import tensorflow as tf

tf.set_random_seed(7)
x = tf.placeholder(tf.float32, [None, 3], name="x")
losses = []

with tf.variable_scope("sound"):
    hidden = tf.nn.dropout(tf.nn.dropout(tf.layers.dense(x, 4, tf.tanh), keep_prob=1), keep_prob=0.7)
    losses.append(tf.reduce_mean(tf.square(hidden - 1)))

with tf.variable_scope("penalty"):
    hidden = tf.matmul(x, tf.get_variable("w", [3, 3]))
    mean, variance = tf.nn.moments(hidden, [1], keep_dims=True)
    score = tf.tanh((hidden - mean) * tf.rsqrt(variance + 0.1)) * [1.0, 2.0, 3.0]
    losses.append(tf.reduce_mean(tf.square(tf.gradients(score, x)[0])))

with tf.variable_scope("epsilon"):
    flat = tf.reshape(x, [-1, 1, 1, 3]) * 1e-3
    normalized = tf.nn.fused_batch_norm(flat, tf.get_variable("scale", [3]), tf.zeros(3), epsilon=1e-5)[0]
    losses.append(tf.reduce_mean(tf.square(normalized)))

with tf.variable_scope("override"):
    tf.RegisterGradient("Reversed")(lambda op, gradient: (-gradient, -gradient))
    with tf.get_default_graph().gradient_override_map({"Add": "Reversed"}):
        shifted = tf.add(tf.get_variable("w", [3]), tf.ones(3))
    losses.append(tf.reduce_mean(tf.square(shifted)))

loss = tf.add_n(losses)
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(4):
        print(session.run([loss, train], {x: np.random.randn(5, 3)})[0])
