"""Sampled losses, target columns, and contrib's small tools and deep paths."""

import os
import tempfile

import numpy as np

from tests.probes import kit


def _error(function, *arguments):
    try:
        function(*arguments)
    except (AssertionError, TypeError, ValueError) as error:
        return [kind.__name__ for kind in (AssertionError, TypeError, ValueError) if isinstance(error, kind)]
    return "none"


def probe_sampled_losses(tf):
    shards = [[tf.get_variable(f"{kind}{n}", shape) for n in range(2)] for kind, shape in [("w", [5, 3]), ("b", [5])]]
    labels, inputs = tf.constant([[1], [7], [4]], tf.int64), tf.constant(kit.data(3, 3) * 3)
    drawn = [9, 1, 3, 6, 0, 8], [[0.5], [0.2], [0.3]], [0.1, 0.5, 0.4, 0.3, 0.9, 0.2]
    ranked = tf.contrib.nn.rank_sampled_softmax_loss
    losses = [
        ranked(*shards, labels, inputs, 6, 3, 10, 1, drawn, temperature, is_removing, strategy)
        for temperature, is_removing, strategy in [(1.0, True, "div"), (0.05, False, "mod"), (20.0, True, "mod")]
    ]
    losses.append(tf.contrib.nn.sampled_sparse_softmax_loss(*shards, labels, inputs, 6, 10, drawn))
    misuses = [(6, 6, "div"), (11, 3, "div"), (6, 3, "other")]
    refusals = [_error(ranked, *shards, labels, inputs, a, b, 10, 1, None, 1.0, True, how) for a, b, how in misuses]
    return [kit.trace(tf, losses, wrt=[inputs]), refusals]


def probe_fuse_op(tf):
    first = tf.placeholder(tf.float32, name="first")
    start = tf.abs(first, name="start")
    middle = tf.add(start, 2.0, name="middle")
    tf.add(tf.identity(middle, "a"), tf.identity(tf.exp(middle), "b"), name="after")
    tf.identity(tf.add(middle, first), "leaky")
    graph, fuse = tf.get_default_graph().as_graph_def(), tf.contrib.framework.fuse_op
    rest = [1, 1], True, "fused", "Fused"
    nodes = fuse(tf.graph_util.extract_sub_graph(graph, ["after"]), ["start"], ["a", "b"], *rest).node
    return [
        [[node.name, node.op, list(node.input)] for node in nodes],
        [list(nodes[2].attr["_output_types"].list.type), nodes[2].attr["_output_quantized"].b],
        [_error(fuse, graph, ["start"], ends, *rest) for ends in (["leaky"], ["absent"], ["after"], "a")],
    ]


def probe_print_op_hands_its_input_on(tf):
    print_op = kit.module(tf, "contrib.framework.python.ops.prettyprint_ops").print_op
    dense, sparse = tf.constant([1.0, 2.0]), tf.SparseTensor([[0, 1]], [3], [2, 2])
    array = tf.TensorArray(tf.int32, 2, clear_after_read=False).unstack(np.int32([4, 5]))
    printed = [print_op(value, [tf.constant([False, True])], first_n=0) for value in (dense, sparse, array)]
    values = [printed[0], tf.sparse.to_dense(printed[1]), printed[2].stack()]
    return [kit.trace(tf, values, wrt=[dense]), _error(print_op, None)]


def probe_target_columns(tf):
    layers = kit.module(tf, "contrib.layers.python.layers.target_column")
    features, flags = {"w": tf.constant([2, 1, 5, 3])}, tf.constant([1, 0, 0, 1])
    losses = []
    for key in (None, "w"):
        binary = layers.multi_class_target(2, None, key)
        for target, labels in [
            (layers.regression_target(None, key), tf.constant(kit.data(4, seed=1))),
            (layers.binary_svm_target(None, key), flags),
            (layers.multi_class_target(3, None, key), tf.constant([[2], [0], [1], [1]])),
            (binary, flags),
        ]:
            logits = tf.constant(kit.data(4, target.num_label_columns, seed=3))
            losses += [target.loss(logits, labels, features), target.training_loss(logits, labels, features)]
            losses.append(target.logits_to_predictions(logits))
    losses.append(binary.logits_to_predictions(logits, proba=True))
    evaluations = layers.multi_class_target(2).get_eval_ops({}, logits, flags[:, None])
    with tf.Session() as session:
        kit.initialize(tf, session)
        session.run([update for _, update in evaluations.values()])
        values = session.run([losses, {name: value for name, (value, _) in evaluations.items()}])
    return [values, binary.problem_type, _error(layers.multi_class_target, 1)]


def probe_saved_model_reader(tf):
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        builder = tf.saved_model.Builder(os.path.join(folder, "model"))
        builder.add_meta_graph_and_variables(session, ["serve", "small"])
        reader = kit.module(tf, "contrib.saved_model.python.saved_model.reader")
        return reader.get_saved_model_tag_sets(builder.save().decode().rpartition(os.sep)[0])


def probe_hparams_refuses_what_is_no_message(tf):
    return [_error(tf.contrib.training.HParams, given) for given in (1, {"rate": 0.1})]


def probe_adamax_has_one_power(tf):
    optimizer = tf.contrib.opt.AdaMaxOptimizer(beta1=0.5)
    step = optimizer.minimize(tf.get_variable("w", []) ** 2)
    with tf.Session() as session:
        kit.initialize(tf, session)
        session.run(step)
        return session.run(optimizer._get_beta_accumulators())


def probe_element_of_any_shape(tf):
    shapes = tf.TensorShape(None), tf.TensorShape([None])
    dataset = tf.data.Dataset.from_tensors(([1, 2], [3])).apply(tf.contrib.data.assert_element_shape(shapes))
    return kit.trace(tf, tf.data.make_one_shot_iterator(dataset).get_next())


def probe_kernels_by_their_deep_paths(tf):
    steps = [tf.constant(kit.data(2, 3, seed=seed)) for seed in range(2)]
    weights, biases = tf.get_variable("w", [5, 8]), tf.get_variable("b", [8])
    lstm, images = kit.module(tf, "contrib.rnn.python.ops.lstm_ops"), kit.module(tf, "contrib.image.ops.gen_image_ops")
    zeros = tf.zeros([2, 2])
    peepholes = dict.fromkeys(["wci", "wcf", "wco"], tf.ones([2]))
    outputs = lstm._block_lstm(tf.constant(2, tf.int64), steps, weights, biases, zeros, zeros, **peepholes)[-1]
    picture, shift = tf.constant(kit.data(1, 3, 3, 1)), [[1, 0, 0.5, 0, 1, 0, 0, 0]]
    moved = [
        images.image_projective_transform(picture, shift, "BILINEAR"),
        images.image_projective_transform_v2(picture, shift, [2, 4], "BILINEAR"),
    ]
    product = kit.module(tf, "contrib.rnn.python.kernel_tests.benchmarking").dict_product({"a": [1, 2], "b": "xy"})
    return [kit.trace(tf, [outputs, moved]), list(product)]


def probe_shapes_are_checked_when_run(tf):
    kinds, value = tf.contrib.distributions, tf.placeholder(tf.float32)
    normal = kinds.Normal(value, 1.0)
    mixture = kinds.Mixture(kinds.Categorical([0.0, 1.0]), [normal, normal], validate_args=True)
    axes = kit.module(tf, "contrib.distributions.python.ops.shape")._DistributionShape(1, 1)
    outcomes = []
    with tf.Session() as session:
        for tensor in (mixture.sample(), axes.get_shape(value)):
            for shape in ([], [2], [2, 3]):
                try:
                    session.run(tensor, {value: np.ones(shape)})
                    outcomes.append("runs")
                except tf.errors.InvalidArgumentError:
                    outcomes.append("refused")
    return outcomes
