"""The network of the "TensorFlow Mechanics 101" tutorial: two hidden layers and ten logits."""

from typing import Any

from tf1compat._backend import tf

NUM_CLASSES = 10
IMAGE_SIZE = 28
IMAGE_PIXELS = IMAGE_SIZE**2


def inference(images: Any, hidden1_units: int, hidden2_units: int) -> Any:
    layers = ("hidden1", hidden1_units, True), ("hidden2", hidden2_units, True), ("softmax_linear", NUM_CLASSES, False)
    values, width = images, IMAGE_PIXELS
    for scope, units, is_hidden in layers:
        with tf.name_scope(scope):
            kernel = tf.Variable(tf.truncated_normal([width, units], stddev=width**-0.5), name="weights")
            bias = tf.Variable(tf.zeros([units]), name="biases")
            values = tf.matmul(values, kernel) + bias
            values, width = tf.nn.relu(values) if is_hidden else values, units
    return values


def loss(logits: Any, labels: Any) -> Any:
    return tf.losses.sparse_softmax_cross_entropy(tf.cast(labels, tf.int64), logits)


def training(loss: Any, learning_rate: Any) -> Any:
    tf.summary.scalar("loss", loss)
    steps = tf.Variable(0, trainable=False, name="global_step")
    return tf.train.GradientDescentOptimizer(learning_rate).minimize(loss, steps)


def evaluation(logits: Any, labels: Any) -> Any:
    """How many of the examples are classified correctly."""
    return tf.count_nonzero(tf.nn.in_top_k(logits, labels, 1), dtype=tf.int32)
