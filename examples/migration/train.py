"""Tells three spirals apart. Written as in 2018, with a fault that was common then: see docs/migrating.md."""

import numpy as np
import tensorflow as tf

tf.flags.DEFINE_integer("steps", 300, "Training steps.")
FLAGS = tf.flags.FLAGS


def spirals(count):
    labels = np.random.randint(3, size=count)
    radius = np.random.rand(count)
    angle = 2 * np.pi * labels / 3 + 4 * radius
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1).astype(np.float), labels


def main(_):
    np.random.seed(0)
    tf.set_random_seed(0)
    points = tf.placeholder(tf.float32, [None, 2], "points")
    labels = tf.placeholder(tf.int64, [None])
    training = tf.placeholder(tf.bool, [], "training")

    hidden = tf.contrib.layers.fully_connected(points, 64, activation_fn=None, biases_initializer=None)
    hidden = tf.nn.relu(tf.layers.batch_normalization(hidden, momentum=0.9, training=training))
    hidden = tf.contrib.layers.fully_connected(hidden, 64)
    logits = tf.contrib.layers.fully_connected(hidden, 3, activation_fn=None, scope="logits")
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    accuracy = tf.reduce_mean(tf.to_float(tf.equal(tf.argmax(logits, 1), labels)))
    train_op = tf.train.MomentumOptimizer(0.05, 0.9).minimize(loss)

    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(FLAGS.steps):
            x, y = spirals(128)
            session.run([train_op, loss], {points: x, labels: y, training: True})
        x, y = spirals(1000)
        print("accuracy %.3f" % session.run(accuracy, {points: x, labels: y, training: False}))
        tf.train.Saver().save(session, "model/spirals")


if __name__ == "__main__":
    tf.app.run()
