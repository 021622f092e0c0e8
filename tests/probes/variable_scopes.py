"""`tf.get_variable` and its scopes."""

from tests.probes import kit


def probe_regularizers_run_once(tf):
    calls = []

    def penalty(weight):
        calls.append(weight.op.name)
        return tf.reduce_sum(tf.square(weight))

    with tf.variable_scope("outer", regularizer=penalty, reuse=tf.AUTO_REUSE):
        tf.get_variable("shared", [2])
        tf.get_variable("shared", [2])
        tf.get_variable("resource", [2], use_resource=True)
        tf.get_variable("parted", [4], partitioner=tf.fixed_size_partitioner(2))
        tf.get_variable("spared", [2], regularizer=tf.no_regularizer)
        tf.layers.dense(tf.ones([1, 2]), 1)
        tf.cond(tf.constant(False), lambda: tf.get_variable("in_branch", [], use_resource=True) + 0, lambda: 0.0)
    losses = tf.losses.get_regularization_losses()
    return {
        "trace": kit.trace(tf, [*losses, tf.losses.get_regularization_loss("outer/parted")]),
        "calls": calls,
        "names": [loss.name for loss in losses if isinstance(loss, tf.Tensor)],
    }
