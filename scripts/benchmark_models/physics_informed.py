"""Burgers' equation by a physics-informed net: 2-20-20-20-20-1, 2000 collocation points, Adam."""

import numpy as np
import tensorflow as tf
from pacing import setting, steps

POINTS = setting("points", 2000)
random = np.random.RandomState(0)
sizes = [2, *[20] * setting("layers", 4), 1]
shapes = list(zip(sizes, sizes[1:]))
weights = [tf.Variable(random.randn(*shape) * np.sqrt(2 / sum(shape)), dtype=tf.float32) for shape in shapes]
biases = [tf.Variable(tf.zeros([1, size])) for size in sizes[1:]]


def net(x, t):
    hidden = tf.concat([x, t], 1)
    for w, b in zip(weights[:-1], biases[:-1]):
        hidden = tf.tanh(tf.add(tf.matmul(hidden, w), b))
    return tf.add(tf.matmul(hidden, weights[-1]), biases[-1])


x_known, t_known, u_known, x, t = (tf.placeholder(tf.float32, [None, 1]) for _ in range(5))
u = net(x, t)
u_t = tf.gradients(u, t)[0]
u_x = tf.gradients(u, x)[0]
u_xx = tf.gradients(u_x, x)[0]
residual = u_t + u * u_x - 0.01 / np.pi * u_xx
loss = tf.reduce_mean(tf.square(net(x_known, t_known) - u_known)) + tf.reduce_mean(tf.square(residual))
train_op = tf.train.AdamOptimizer(1e-3).minimize(loss)

initial = random.uniform(-1, 1, (100, 1))
feed = {
    x_known: initial,
    t_known: np.zeros((100, 1)),
    u_known: -np.sin(np.pi * initial),
    x: random.uniform(-1, 1, (POINTS, 1)),
    t: random.uniform(0, 1, (POINTS, 1)),
}
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in steps:
        _, steps.loss = sess.run([train_op, loss], feed)
