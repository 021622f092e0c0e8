"""tf.contrib.slim, losses and metrics."""

import os
import tempfile

import numpy as np

from tests.probes import kit
from tests.probes.layers import signatures


def probe_arg_scopes(tf):
    slim, x = tf.contrib.slim, tf.constant(kit.data(3, 2))
    with slim.arg_scope(
        [slim.fully_connected],
        normalizer_fn=slim.batch_norm,
        activation_fn=slim.nn.tanh,
        weights_regularizer=slim.l2_regularizer(0.1),
        outputs_collections="ends",
    ):
        hidden = slim.repeat(x, 2, tf.contrib.layers.fully_connected, 2, scope="twice")
        y = slim.stack(hidden, slim.fully_connected, [2, 1], normalizer_fn=None)
    return kit.trace(tf, [y, slim.losses.get_total_loss()]), list(slim.utils.convert_collection_to_dict("ends"))


def probe_resnet(tf):
    resnet = kit.module(tf, "contrib.slim.nets").resnet_v2
    blocks = [resnet.resnet_v2_block("block", base_depth=1, num_units=2, stride=2)]
    with tf.contrib.slim.arg_scope(resnet.resnet_arg_scope()):
        logits, ends = resnet.resnet_v2(tf.constant(kit.data(2, 4, 4, 1)), blocks, 2, include_root_block=False)
    traced = kit.trace(tf, logits)
    return traced["values"], traced["variables"], sorted(ends)


def probe_signatures(tf):
    return signatures(kit.module(tf, "contrib.slim.python.slim.nets.inception"), ["inception_v3", "inception_v1"])


def probe_train_and_evaluate(tf):
    slim = tf.contrib.slim
    weight = slim.variable("weight", [2], initializer=tf.ones_initializer())
    loss = tf.reduce_sum(tf.square(tf.gather(weight, [0, 1]) - 3))
    optimizer = tf.train.MomentumOptimizer(0.1, 0.5)
    train = slim.learning.create_train_op(loss, optimizer, clip_gradient_norm=1, gradient_multipliers={weight: 2.0})
    with tempfile.TemporaryDirectory() as folder:
        last = slim.learning.train(train, folder, number_of_steps=3, save_summaries_secs=0, save_interval_secs=600)
        tf.reset_default_graph()
        mean, update = slim.metrics.streaming_mean(slim.variable("weight", [2]))
        checkpoint = tf.train.latest_checkpoint(folder)
        return last, slim.evaluation.evaluate_once("", checkpoint, folder, 2, eval_op=update, final_op=mean)


def probe_data_provider(tf):
    slim, pixels = tf.contrib.slim, np.arange(12, dtype="uint8").reshape(2, 2, 3)
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        path = os.path.join(folder, "examples")
        example = tf.train.Example()
        example.features.feature["image/encoded"].bytes_list.value.append(session.run(tf.image.encode_png(pixels)))
        example.features.feature["label"].int64_list.value.append(7)
        with tf.python_io.TFRecordWriter(path) as writer:
            writer.write(example.SerializeToString())
        features = {
            "image/encoded": tf.FixedLenFeature([], tf.string),
            "image/format": tf.FixedLenFeature([], tf.string, "png"),
            "label": tf.FixedLenFeature([], tf.int64),
        }
        handlers = {
            "image": slim.tfexample_decoder.Image(shape=[2, 2, 3]),
            "label": slim.tfexample_decoder.Tensor("label"),
        }
        decoder = slim.tfexample_decoder.TFExampleDecoder(features, handlers)
        dataset = slim.dataset.Dataset(path, tf.TFRecordReader, decoder, 1, {})
        provider = slim.dataset_data_provider.DatasetDataProvider(dataset, common_queue_capacity=4, common_queue_min=1)
        batch = slim.prefetch_queue.prefetch_queue(tf.train.batch(provider.get(["image", "label"]), 2)).dequeue()
        with slim.queues.QueueRunners(session):
            return session.run(batch)


def probe_losses(tf):
    losses, scores = tf.contrib.losses, tf.constant(kit.data(3, 2))
    labels, weights = tf.constant([[0.0, 1], [1, 0], [0, 1]]), tf.constant([1.0, 0, 2])
    weighted = (
        "absolute_difference mean_pairwise_squared_error mean_squared_error sigmoid_cross_entropy softmax_cross_entropy"
    )
    outputs = [getattr(losses, name)(scores, labels, weights) for name in weighted.split()]
    outputs += [
        losses.log_loss(tf.sigmoid(scores), labels),
        losses.hinge_loss(scores, labels),
        losses.cosine_distance(scores, labels, 1),
        losses.sparse_softmax_cross_entropy(scores, tf.constant([0, 1, 1])),
    ]
    return kit.trace(tf, [*outputs, losses.get_total_loss()], wrt=[scores])


def probe_metric_learning(tf):
    losses, points, labels = tf.contrib.losses.metric_learning, tf.constant(kit.data(4, 2)), tf.constant([0, 1, 0, 1])
    outputs = [
        losses.triplet_semihard_loss(labels, points),
        losses.lifted_struct_loss(labels, points),
        losses.npairs_loss(labels, points, points[::-1]),
        losses.contrastive_loss(labels, points, points[::-1]),
    ]
    return kit.trace(tf, outputs, wrt=[points])


def probe_metrics(tf):
    metrics = tf.contrib.metrics
    scores, truth = tf.constant([0.1, 0.7, 0.4, 0.9]), tf.constant([False, True, True, False])
    numbers, classes = tf.cast(truth, tf.float32), tf.cast(truth, tf.int64)
    pairs = {
        "accuracy": metrics.streaming_accuracy(scores > 0.5, truth),
        "auc": metrics.streaming_auc(scores, truth, num_thresholds=5),
        "concat": metrics.streaming_concat(scores),
        "confident_auc": metrics.auc_with_confidence_intervals(classes, scores),
        "count": metrics.count(scores),
        "dynamic_auc": metrics.streaming_dynamic_auc(classes, scores),
        "equal_thresholds": metrics.precision_recall_at_equal_thresholds(truth, scores, num_thresholds=3),
        "f1": metrics.f1_score(truth, scores, num_thresholds=5),
        "histogram_auc": metrics.auc_using_histogram(truth, scores, [0.0, 1.0], nbins=4),
        "kappa": metrics.cohen_kappa(classes, tf.cast(scores > 0.3, tf.int64), 2),
        "pearson": metrics.streaming_pearson_correlation(scores, numbers),
        "precision_at_recall": metrics.precision_at_recall(truth, scores, 0.5, num_thresholds=5),
        "recall_at_k": metrics.streaming_sparse_recall_at_k(tf.stack([scores, numbers], 1), classes, 1),
        "top_k": metrics.streaming_sparse_average_precision_at_top_k(classes[::-1, None], classes[:, None]),
    }
    values, updates = metrics.aggregate_metric_map(pairs)
    with tf.Session() as session:
        kit.initialize(tf, session)
        for _ in range(2):
            session.run(updates)
        plain = [metrics.accuracy(scores > 0.5, truth), metrics.confusion_matrix(classes, classes[::-1])]
        return session.run([values, plain])
