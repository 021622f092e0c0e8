"""tf.contrib.layers and tf.contrib.framework."""

import os
import tempfile

import numpy as np

from tests.probes import kit
from tests.probes.layers import after_updates, second_gradient, signatures


def _layer(name, shape, *args, **options):
    def probe(tf):
        x = tf.constant(kit.data(*shape))
        y = getattr(tf.contrib.layers, name)(x, *args, **options)
        model = [variable.op.name for variable in tf.model_variables()]
        return kit.trace(tf, y, wrt=[x]), model, after_updates(tf, updates=[y, tf.get_collection("update_ops")])

    return probe


_IMAGE, _VOLUME = (1, 3, 3, 2), (1, 2, 2, 2, 1)
PROBES = {
    "avg_pool2d": _layer("avg_pool2d", _IMAGE, 2),
    "avg_pool3d": _layer("avg_pool3d", _VOLUME, 2),
    "batch_norm_flat": _layer("batch_norm", (4, 2), decay=0.5),
    "batch_norm_image": _layer("batch_norm", _IMAGE, decay=0.5, scale=True, epsilon=1e-7),
    "batch_norm_in_place": _layer("batch_norm", _IMAGE, decay=0.5, updates_collections=None, epsilon=1e-5),
    "batch_norm_debiased": _layer("batch_norm", (2, 2, 2), decay=0.5, zero_debias_moving_mean=True),
    "batch_norm_renorm": _layer("batch_norm", (4, 2), renorm=True),
    "batch_norm_volume": _layer("batch_norm", _VOLUME, decay=0.5),
    "batch_norm_weighted": _layer("batch_norm", (3, 2), batch_weights=np.float32([1, 2, 3])),
    "bias_add": _layer("bias_add", (2, 2)),
    "conv1d": _layer("conv1d", (2, 5, 2), 4, 2, rate=2),
    "conv2d": _layer("conv2d", _IMAGE, 4, 2, stride=2),
    "conv2d_in_plane": _layer("conv2d_in_plane", _IMAGE, 2),
    "conv2d_transpose": _layer("conv2d_transpose", (1, 2, 2, 1), 1, 2, stride=2),
    "conv3d": _layer("conv3d", _VOLUME, 4, 2),
    "conv3d_transpose": _layer("conv3d_transpose", _VOLUME, 1, 2),
    "flatten": _layer("flatten", _VOLUME),
    "gdn": _layer("gdn", (2, 2, 2)),
    "group_norm": _layer("group_norm", (1, 2, 1, 4), groups=2),
    "images_to_sequence": _layer("images_to_sequence", (1, 2, 2, 1)),
    "instance_norm": _layer("instance_norm", _IMAGE),
    "layer_norm": _layer("layer_norm", (2, 3)),
    "legacy_relu": _layer("legacy_relu", (2, 3), 2),
    "max_pool2d": _layer("max_pool2d", _IMAGE, 2, padding="SAME"),
    "max_pool3d": _layer("max_pool3d", _VOLUME, 2),
    "maxout": _layer("maxout", (2, 4), 2),
    "relu6": _layer("relu6", (2, 3), 2),
    "scale_gradient": _layer("scale_gradient", (2, 2), 3.0),
    "separable_conv2d": _layer("separable_conv2d", _IMAGE, 1, 2, 2),
    "separable_depthwise": _layer("separable_conv2d", _IMAGE, None, 2, 1),
    "softmax": _layer("softmax", (2, 1, 3)),
    "spatial_softmax": _layer("spatial_softmax", _IMAGE),
    "unit_norm": _layer("unit_norm", (2, 3), 1),
}


def probe_layer_norm_second_gradient(tf):
    x = tf.constant(kit.data(2, 3))
    return second_gradient(tf, tf.contrib.layers.layer_norm(x), x)


def probe_batch_norm_with_a_tensor_flag(tf):
    x, flag = tf.constant(kit.data(2, 2, 1, 2)), tf.placeholder_with_default(True, [])
    outputs = [tf.contrib.layers.batch_norm(x, is_training=flag, updates_collections=at) for at in (None, "update_ops")]
    return kit.trace(tf, outputs, wrt=[x]), after_updates(tf, updates=[outputs, tf.get_collection("update_ops")])


def probe_random_layers(tf):
    tf.set_random_seed(2)
    layers = tf.contrib.layers
    draws = [layers.xavier_initializer(seed=1)([2, 2]), layers.variance_scaling_initializer(seed=1)([2, 2])]
    return kit.trace(tf, [*draws, layers.dropout(tf.ones([6]), 0.6, seed=1)])


def probe_regularizers(tf):
    layers, weights = tf.contrib.layers, tf.get_variable("weights", [3])
    both = layers.sum_regularizer([layers.l1_regularizer(0.1), layers.l2_regularizer(0.2), layers.l2_regularizer(0.0)])
    return kit.trace(tf, [layers.apply_regularization(both, [weights]), layers.l1_l2_regularizer(0.3, 0.4)(weights)])


def probe_reversible_and_recomputed(tf):
    def branch(x):
        return tf.layers.dense(x, 2, tf.tanh)

    x = tf.constant(kit.data(2, 2))
    with tf.variable_scope("net", use_resource=True):
        outputs = [tf.contrib.layers.rev_block(x, -x, branch, branch), tf.contrib.layers.recompute_grad(branch)(x)]
    return kit.trace(tf, outputs, wrt=[x])


def probe_optimize_loss(tf):
    table = tf.get_variable("table", [3, 2])
    loss = tf.reduce_sum(tf.square(tf.nn.embedding_lookup(table, [0, 2]) - 1))
    step = tf.train.get_or_create_global_step()
    train = tf.contrib.layers.optimize_loss(
        loss, step, 0.1, "Adam", clip_gradients=0.5, gradient_multipliers={table: 2.0}, summaries=["gradient_norm"]
    )
    with tf.Session() as session:
        kit.initialize(tf, session)
        return [session.run(train) for _ in range(3)], [variable.op.name for variable in tf.global_variables()]


def probe_embeddings(tf):
    layers, ids = tf.contrib.layers, tf.constant([[1, 2, 1], [0, 0, 0]], tf.int64)
    more = kit.module(tf, "contrib.layers.python.layers.embedding_ops")
    table, sparse = tf.get_variable("table", [3, 2]), layers.dense_to_sparse(ids)
    outputs = [
        layers.embed_sequence(ids, 3, 2, scope="words"),
        layers.embed_sequence(ids, unique=True, scope="words", reuse=True),
        layers.bow_encoder(ids, 3, 2),
        layers.bow_encoder(ids, 3, 2, sparse_lookup=False),
        layers.safe_embedding_lookup_sparse(table, sparse),
        more.embedding_lookup_sparse_with_distributed_aggregation(table, sparse, None, combiner="sqrtn"),
    ]
    return kit.trace(tf, outputs), [output.shape.as_list() for output in outputs]


def probe_feature_cross(tf):
    cross = kit.module(tf, "contrib.layers.python.layers").sparse_feature_cross
    inputs = [tf.constant([["a", "b"]]), tf.constant([["c"]])]
    hashed = cross(inputs, True, 100, hash_key=tf.contrib.layers.SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY)
    numbers = tf.SparseTensor([[0, 0], [0, 1]], tf.constant([7, -2], tf.int64), [1, 2])
    unkeyed = [cross(inputs, True, 1000), cross([*inputs, numbers], True)]
    return kit.trace(tf, [each.values for each in (cross(inputs), hashed, *unkeyed)])


def probe_variables(tf):
    framework = tf.contrib.framework
    with framework.arg_scope([framework.model_variable], trainable=False), tf.variable_scope("net"):
        framework.model_variable("kept", [2])
    framework.local_variable(1.0, name="local"), framework.global_variable(2, name="global")
    groups = framework.get_model_variables("net"), framework.get_local_variables(), tf.trainable_variables()
    return [[v.op.name for v in group] for group in (*groups, framework.get_variables_to_restore(exclude=["net"]))]


def _outcome(session, tf, fetch, feed=None):
    try:
        return session.run(fetch, feed)
    except tf.errors.InvalidArgumentError:
        return "refused"


def probe_zero_initializer(tf):
    fill = tf.contrib.framework.zero_initializer(tf.Variable([1.0, 2.0]))
    with tf.Session() as session:
        return [_outcome(session, tf, fill) for _ in range(2)]


def probe_shapes(tf):
    framework, x, like = tf.contrib.framework, tf.placeholder(tf.float32), tf.placeholder(tf.float32, [None])
    checks = [
        framework.with_shape([2], x),
        framework.with_shape(tf.TensorShape([None, 1]), x),
        framework.with_same_shape(like, x),
        framework.with_shape([], tf.ones([1])),
        framework.remove_squeezable_dimensions(x, like),
        framework.remove_squeezable_dimensions(tf.ones([2]), tf.ones([2, 1])),
        framework.reduce_sum_n([x, like]),
        framework.assert_scalar_int(3),
    ]
    with tf.Session() as session:
        found = [[_outcome(session, tf, c, {x: v, like: [1, 1]}) for c in checks] for v in ([1, 2], [[1], [2]])]
    return found, checks[0].shape.as_list(), len(framework.get_placeholders(tf.get_default_graph()))


def probe_py_func(tf):
    found = tf.contrib.framework.py_func(
        lambda pair, by: {"sum": pair[0] + pair[1], "rest": (pair[0] * by,)},
        [(tf.ones([2]), tf.ones([2]))],
        {"by": tf.constant(3.0)},
        output_types={"sum": tf.float32, "rest": (tf.float32,)},
        output_shapes=lambda pair, by: {"sum": [2], "rest": (pair[0].shape,)},
    )
    with tf.Session() as session:
        return session.run(found), found["rest"][0].shape.as_list()


def probe_checkpoints(tf):
    framework = tf.contrib.framework
    with tempfile.TemporaryDirectory() as folder:
        old, new = os.path.join(folder, "old"), os.path.join(folder, "new")
        for path, words in ((old, "a\nb\nc\n"), (new, "c\nd\na\n")):
            with open(path, "w") as file:
                file.write(words)
        with tf.Graph().as_default(), tf.Session() as session:
            session.run(tf.get_variable("old/bias", initializer=kit.data(3, 1)).initializer)
            path = tf.train.Saver().save(session, os.path.join(folder, "model"))
        bias = tf.get_variable("new/bias", [3, 1])
        framework.init_from_checkpoint(checkpoint_dir=folder, assignment_map={"old/": "new/"})
        remapped = [
            framework.load_linear_multiclass_bias_initializer(path, "old/bias", 3, old, new)([3, 1]),
            framework.load_variable_slot_initializer(path, "old/bias", None, 3, 1, old, new)([3, 1]),
        ]
        with tf.Session() as session:
            session.run(bias.initializer)
            values = session.run([bias, remapped])
            framework.assign_from_checkpoint_fn(path, {"old/bias": bias, "gone": bias}, True)(session)
        stored = framework.load_variable(folder, "old/bias:0"), framework.load_checkpoint(folder).has_tensor("old/bias")
        return values, framework.list_variables(folder), stored


def probe_signatures(tf):
    framework = """assert_scalar_int get_placeholders init_from_checkpoint list_variables load_checkpoint load_variable
        load_linear_multiclass_bias_initializer load_variable_slot_initializer py_func reduce_sum_n
        remove_squeezable_dimensions with_same_shape with_shape zero_initializer"""
    layers = "bow_encoder embed_sequence embedding_lookup_unique safe_embedding_lookup_sparse batch_norm conv2d"
    return signatures(tf.contrib.framework, framework.split()), signatures(tf.contrib.layers, layers.split())
