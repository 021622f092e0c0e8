"""The silent departures of Keras 2: the names of an LSTM's weights, and batch norm of 5-D input."""

import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [2, 1, 1, 2, 3], name="x")
norm = tf.keras.layers.BatchNormalization(momentum=0.5, name="norm")
normalized = norm(x, training=True)
loss = tf.reduce_mean(tf.square(tf.keras.layers.LSTM(2)(tf.reshape(x, [2, 2, 3])))) + tf.reduce_mean(normalized**3)
with tf.control_dependencies(norm.updates):
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(2):
        session.run(train, {x: np.random.randn(2, 1, 1, 2, 3)})
