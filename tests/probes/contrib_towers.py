"""replicate_model_fn, with several towers on the one CPU, and the sequence columns of contrib."""

import functools

import numpy as np

from tests.probes import kit

X, IDS = kit.data(6, 2), np.array([0, 2, 2, 1, 0, 2])


def _model_fn(tf, features, labels, mode, wrap=True):
    rows = tf.gather(tf.get_variable("table", [3, 2]), features["id"])
    hidden = features["x"] * tf.get_variable("scale", [2]) + rows
    fitted = tf.reduce_sum(hidden - tf.reduce_mean(hidden, 0) / 2, 1)  # Depends on who shares the tower.
    outputs = {"serving_default": tf.estimator.export.RegressionOutput(fitted)}
    if mode == "infer":
        return tf.estimator.EstimatorSpec(mode, {"y": fitted}, export_outputs=outputs)
    loss, optimizer = tf.reduce_mean(tf.square(fitted - labels)), tf.train.MomentumOptimizer(0.1, 0.5)
    optimizer = tf.contrib.estimator.TowerOptimizer(optimizer) if wrap else optimizer
    step = optimizer.minimize(loss, tf.train.get_global_step()) if mode == "train" else None
    metrics = {"error": tf.metrics.mean_absolute_error(labels, fitted)}
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step, eval_metric_ops=metrics)


def _spec(tf, mode, count, reduction="weighted_mean", **options):
    def model_fn(features, labels, mode):
        return _model_fn(tf, features, labels, mode, **options)

    tf.train.get_or_create_global_step()
    replicated = tf.contrib.estimator.replicate_model_fn(model_fn, reduction, ["/cpu:0"] * count)
    return replicated({"x": tf.constant(X), "id": tf.constant(IDS)}, tf.constant(X[:, 0]), mode)


def _replicated(tf, **options):
    def outcome(mode, step, result):
        with tf.Session(graph=tf.Graph()) as session:
            spec = _spec(tf, mode, **options)
            kit.initialize(tf, session)
            for _ in range(2):
                session.run(step(spec))
            return session.run([result(spec), {variable.op.name: variable for variable in tf.global_variables()}])

    return [
        outcome("train", lambda spec: spec.train_op, lambda spec: spec.loss),
        outcome("eval", lambda spec: spec.eval_metric_ops["error"][1], lambda spec: spec.eval_metric_ops["error"][0]),
        outcome(
            "infer", lambda spec: [], lambda spec: [spec.predictions, spec.export_outputs["serving_default"].value]
        ),
    ]


PROBES = {
    "one": functools.partial(_replicated, count=1),
    "two_summed": functools.partial(_replicated, count=2, reduction="weighted_sum"),
    "three_averaged": functools.partial(_replicated, count=3),
}


def probe_mistakes(tf):
    def is_refused(**options):
        try:
            with tf.Graph().as_default():
                _spec(tf, "train", **options)
        except ValueError:
            return True
        return False

    return [is_refused(count=4), is_refused(count=2, wrap=False), is_refused(count=1, wrap=False)]


def probe_sequence_columns(tf):
    contrib, core = tf.contrib.feature_column, tf.feature_column
    places = [[0, 0], [0, 1], [1, 0]]
    features = {
        "word": tf.SparseTensor(places, ["b", "a", "z"], [2, 2]),
        "id": tf.SparseTensor(places, np.array([1, 0, 2]), [2, 2]),
        "xy": tf.SparseTensor([[0, 0], [0, 1], [0, 2], [0, 3], [1, 0], [1, 1]], kit.data(6), [2, 4]),
    }
    columns = [
        contrib.sequence_numeric_column("xy", [2], default_value=9.0, normalizer_fn=lambda values: values * 2.0),
        core.embedding_column(contrib.sequence_categorical_column_with_vocabulary_list("word", ["a", "b"]), 2),
        core.indicator_column(contrib.sequence_categorical_column_with_identity("id", 3)),
    ]
    steps, lengths = contrib.sequence_input_layer(features, columns)
    deep = kit.module(tf, "contrib.feature_column.python.feature_column.sequence_feature_column")
    whole = deep.concatenate_context_input(tf.constant(kit.data(2, 1)), steps)
    return [kit.trace(tf, [whole, lengths]), sorted(core.make_parse_example_spec(columns))]
