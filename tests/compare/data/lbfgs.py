"""Trains with an optimizer that is outside the graph."""

import tensorflow as tf

x = tf.Variable([-3.0, 4.0], name="x")
loss = tf.add((1 - x[0]) ** 2, 100 * (x[1] - x[0] ** 2) ** 2, name="loss")
optimizer = tf.contrib.opt.ScipyOptimizerInterface(loss)
with tf.Session() as session:
    session.run(x.initializer)
    optimizer.minimize(session)
