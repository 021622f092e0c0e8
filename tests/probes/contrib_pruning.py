"""tf.contrib.model_pruning: which weights go, when, and what the masked layers compute."""

import functools
import tempfile

from tests.probes import kit


def _pruned(tf, hparams, partitioner=None):
    pruning, step = tf.contrib.model_pruning, tf.train.get_or_create_global_step()
    with tf.variable_scope("plain", partitioner=partitioner):
        pruning.apply_mask(tf.get_variable("weights", [5, 6]), "inner")
    with tf.variable_scope("pointwise") as scope:
        pruning.apply_mask(tf.get_variable("weights", [1, 4, 6]), scope)
    ramp = "sparsity_function_begin_step=1,sparsity_function_end_step=6,pruning_frequency=2,target_sparsity=0.6,"
    pruner = pruning.Pruning(pruning.get_pruning_hparams().parse(ramp + hparams))
    update, history = pruner.conditional_mask_update_op(), []
    if partitioner is None:
        pruner.add_pruning_summaries()
    watched = [pruning.get_weight_sparsity(), pruning.get_thresholds()]
    with tf.Session() as session:
        kit.initialize(tf, session)
        for count in range(8):
            step.load(count)
            session.run(update)
            history.append(session.run(watched))
        names = [item.op.name for item in tf.global_variables() + tf.get_collection(tf.GraphKeys.SUMMARIES)]
        return [history, session.run(pruning.get_masked_weights()), names]


PROBES = {
    name: functools.partial(_pruned, hparams=hparams)
    for name, hparams in {
        "window": "begin_pruning_step=3,end_pruning_step=5,initial_sparsity=0.2,threshold_decay=0.25",
        "blocks": "block_height=2,block_width=4,weight_sparsity_map=[pointwise:0.3]",
        "blocks_by_name": "block_dims_map=[plain:-1x1,pointwise:3x2],block_pooling_function=MAX",
    }.items()
}


def probe_shards(tf):
    return _pruned(tf, "initial_sparsity=0.1", tf.fixed_size_partitioner(4, axis=1))


def probe_bad_settings(tf):
    def is_refused(hparams):
        pruning = tf.contrib.model_pruning
        try:
            pruning.Pruning(pruning.get_pruning_hparams().parse(hparams), tf.constant(0))
        except ValueError:
            return True
        return False

    maps = ["weight_sparsity_map=[a:1.0]", "block_dims_map=[a:2]", "block_dims_map=[a:2x1]"]
    return list(map(is_refused, ["target_sparsity=1.0", "end_pruning_step=0", "sparsity_function_end_step=0", *maps]))


def probe_layers_trained_and_stripped(tf):
    pruning, slim = tf.contrib.model_pruning, tf.contrib.slim
    with slim.arg_scope([pruning.masked_conv2d], weights_regularizer=slim.l2_regularizer(0.1)):
        net = pruning.masked_conv2d(tf.constant(kit.data(2, 5, 5, 2)), 3, [2, 3], stride=2, activation_fn=tf.tanh)
    net = pruning.masked_fully_connected(tf.reshape(net, [2, 3, 9]), 3, tf.tanh, variables_collections=["mine"])
    cells = [pruning.MaskedBasicLSTMCell(2), pruning.MaskedLSTMCell(2, use_peepholes=True)]
    out = tf.identity(tf.nn.static_rnn(tf.nn.rnn_cell.MultiRNNCell(cells), tf.unstack(net), dtype="float")[0][1], "out")
    step = tf.train.GradientDescentOptimizer(0.5).minimize(tf.reduce_sum(out) + tf.losses.get_regularization_loss())
    update = pruning.Pruning(global_step=tf.constant(0), sparsity=0.5).mask_update_op()
    listed = [tf.global_variables(), tf.model_variables(), tf.get_collection("mine"), cells[1].trainable_weights]
    with tempfile.TemporaryDirectory() as folder:
        with tf.Session() as session:
            kit.initialize(tf, session)
            for op in (update, step):
                session.run(op)
            trained = session.run([out, pruning.get_masked_weights()])
            tf.train.Saver().save(session, f"{folder}/model")
        with tf.Graph().as_default():
            stripped = pruning.strip_pruning_vars_fn(pruning.graph_def_from_checkpoint(folder, ["out"]), ["out"])
    with tf.Session(graph=tf.Graph()) as session:
        again = session.run(tf.import_graph_def(stripped, return_elements=["out:0"]))
    left = sorted(node.op for node in stripped.node if node.name.endswith(("/mask", "/masked_weight")))
    return [trained, again, left, [sorted(variable.op.name for variable in group) for group in listed]]
