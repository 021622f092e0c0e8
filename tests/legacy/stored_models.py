"""The models behind tests/data/stored, as plain 1.15 code. scripts/record_stored.py writes the files."""

from pathlib import Path

from tests.probes import kit

FOLDER = Path(__file__).resolve().parent.parent / "data" / "stored"


def convolutional(tf):
    """Has slots, a partitioned variable, and fused batch norm whose mode is a tensor."""
    images = tf.placeholder_with_default(kit.data(4, 3, 3, 2), [None, 3, 3, 2], "x")
    training = tf.placeholder_with_default(True, [], "training")
    features = tf.layers.conv2d(images, 3, 2, use_bias=False)
    features = tf.layers.batch_normalization(features, momentum=0.5, training=training, fused=True)
    weights = tf.get_variable("weights", [12, 1], partitioner=tf.fixed_size_partitioner(2))
    loss = tf.reduce_mean(tf.square(tf.matmul(tf.reshape(tf.tanh(features), [-1, 12]), weights) - 1), name="loss")
    with tf.control_dependencies([loss, *tf.get_collection(tf.GraphKeys.UPDATE_OPS)]):
        tf.train.AdamOptimizer(0.05).minimize(loss, name="train")


def train(session, scope=""):
    """The loss before each of three steps."""
    losses = []
    for _ in range(3):
        losses.append(session.run(f"{scope}loss:0"))
        session.run(f"{scope}train")
    return losses


def dense_gradients(tf, loss):
    return tf.gradients(loss, tf.trainable_variables())


def batches(tf):
    return lambda: tf.data.Dataset.from_tensors((kit.data(4, 3), kit.data(4, 1, seed=1))).repeat()


def estimator(tf, folder):
    def model_fn(features, labels, mode):
        loss = tf.losses.mean_squared_error(labels, tf.layers.dense(features, 1))
        train_op = tf.train.AdamOptimizer(0.1).minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)

    return tf.estimator.Estimator(model_fn, folder, tf.estimator.RunConfig(tf_random_seed=1))
