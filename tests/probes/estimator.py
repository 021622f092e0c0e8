"""Estimators, feature columns, tf.contrib.estimator and tf.contrib.tpu."""

import inspect
import os
import tempfile

import numpy as np

from tests.probes import kit

X = kit.data(8, 3)
CLASSES = np.arange(8) % 3
WORDS = np.array(list("abcabcad"))


def _inputs(tf, labels=CLASSES, epochs=1):
    return lambda: tf.data.Dataset.from_tensor_slices(({"x": X, "word": WORDS}, labels)).batch(4).repeat(epochs)


def _linear_model_fn(tf):
    def model_fn(features, labels, mode):
        start = tf.constant_initializer(kit.data(3, 3, seed=1))
        logits = tf.layers.dense(features["x"], 3, kernel_initializer=start, name="out")
        if mode == tf.estimator.ModeKeys.PREDICT:
            return tf.estimator.EstimatorSpec(mode, {"logits": logits})
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        optimizer = tf.contrib.estimator.clip_gradients_by_norm(tf.train.AdamOptimizer(0.1, epsilon=0.1), 0.3)
        train_op = optimizer.minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, {"logits": logits}, loss, train_op)

    return model_fn


def _weights(model):
    return {name: model.get_variable_value(name) for name in model.get_variable_names()}


def _serve(tf, folder):
    with tf.Graph().as_default(), tf.Session() as session:
        signature = tf.saved_model.loader.load(session, ["serve"], folder).signature_def["serving_default"]
        outputs = {key: output.name for key, output in signature.outputs.items()}
        return session.run(outputs, {signature.inputs["x"].name: X[:2]})


def probe_train_evaluate_export_and_warm_start(tf):
    def receiver():
        features = {"x": tf.placeholder(tf.float32, [None, 3])}
        return tf.estimator.export.ServingInputReceiver(features, features)

    with tempfile.TemporaryDirectory() as folder:
        first = os.path.join(folder, "first")
        model = tf.contrib.estimator.forward_features(tf.estimator.Estimator(_linear_model_fn(tf), first), "x")
        never = tf.estimator.experimental.stop_if_lower_hook(model, "loss", -1.0)
        metrics, exports = tf.estimator.train_and_evaluate(
            model,
            tf.estimator.TrainSpec(_inputs(tf, epochs=None), max_steps=3, hooks=[never]),
            tf.estimator.EvalSpec(_inputs(tf), exporters=tf.estimator.FinalExporter("final", receiver)),
        )
        settings = tf.estimator.WarmStartSettings(first, "out/kernel")
        warm = tf.estimator.Estimator(_linear_model_fn(tf), os.path.join(folder, "second"), warm_start_from=settings)
        warm.train(_inputs(tf), steps=1)
        logged = kit.module(tf, "contrib.estimator.python.estimator.early_stopping").read_eval_metrics(model.eval_dir())
        return [metrics, logged, _weights(model), _serve(tf, exports[0]), _weights(warm)]


def probe_mirrored_strategy(tf):
    def model_fn(features, labels, mode):
        loss = tf.reduce_mean(tf.square(features["x"] - tf.get_variable("centre", initializer=[1.0, 2.0, 3.0])))
        train_op = tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)

    with tempfile.TemporaryDirectory() as folder:
        config = tf.estimator.RunConfig(folder, train_distribute=tf.distribute.MirroredStrategy(["/cpu:0"]))
        return _weights(tf.estimator.Estimator(model_fn, config=config).train(_inputs(tf), steps=2))


def _columns(tf):
    columns = tf.feature_column
    number = columns.numeric_column("x", 3)
    word = columns.categorical_column_with_vocabulary_list("word", list("abc"), num_oov_buckets=1)
    embedded = columns.embedding_column(word, 2, initializer=tf.constant_initializer(kit.data(4, 2)))
    crossed = columns.crossed_column([word, columns.bucketized_column(number, [0.0])], 5)
    hashed = columns.indicator_column(columns.categorical_column_with_hash_bucket("word", 3))
    return [number, embedded, hashed], [number, word, crossed]


def probe_feature_columns(tf):
    deep, wide = _columns(tf)
    features = {"x": tf.constant(X), "word": tf.constant(WORDS)}
    return kit.trace(
        tf, [tf.feature_column.input_layer(features, deep), tf.feature_column.linear_model(features, wide, units=2)]
    )


@kit.options(needs="keras")
def probe_canned(tf):
    deep, wide = _columns(tf)

    class SetWeights(tf.train.SessionRunHook):
        def after_create_session(self, session, coord):
            for variable in sorted(session.graph.get_collection("trainable_variables"), key=lambda v: v.name):
                variable.load(kit.data(*variable.shape.as_list()) / 4, session)

    with tempfile.TemporaryDirectory() as folder:
        model = tf.estimator.DNNLinearCombinedClassifier(
            folder, wide, dnn_feature_columns=deep, dnn_hidden_units=[2], n_classes=3, batch_norm=True
        )
        model.train(_inputs(tf), hooks=[SetWeights()])
        return [model.evaluate(_inputs(tf)), _weights(model)]


def probe_heads(tf):
    heads = tf.contrib.estimator
    fractions = np.abs(X[:, :1]) / 3
    cases = [
        (heads.multi_class_head(3), X, CLASSES),
        (heads.binary_classification_head(), X[:, :1], CLASSES % 2),
        (heads.regression_head(label_dimension=3), X, X[::-1]),
        (heads.poisson_regression_head(), X[:, 1:2], CLASSES.astype("float32")),
        (heads.logistic_regression_head(), X[:, 1:2], fractions),
    ]
    outputs, sources = [], []
    for head, logits, labels in cases:
        sources.append(tf.constant(logits))
        outputs.append(head.create_loss({}, "train", sources[-1], tf.constant(labels)).training_loss)
        predictions = head.create_estimator_spec({}, "infer", sources[-1]).predictions
        outputs.append(predictions.get("predictions", predictions.get("probabilities")))
    return kit.trace(tf, outputs, wrt=sources)


def probe_signatures(tf):
    names = """binary_classification_head clip_gradients_by_norm export_all_saved_models export_saved_model_for_mode
        forward_features logistic_regression_head multi_class_head poisson_regression_head regression_head"""
    signatures = {name: inspect.signature(getattr(tf.contrib.estimator, name)) for name in names.split()}
    return {
        name: [[each.name, repr(each.default)] for each in signature.parameters.values()]
        for name, signature in signatures.items()
    }


def probe_one_family_of_classes(tf):
    return [
        kit.module(tf, "python.estimator.estimator").Estimator is tf.estimator.Estimator,
        kit.module(tf, "python.estimator.model_fn").ModeKeys is tf.estimator.ModeKeys,
        kit.module(tf, "python.estimator.export.export_output").PredictOutput is tf.estimator.export.PredictOutput,
        kit.module(tf, "contrib.tpu.python.tpu.tpu_estimator").TPUEstimator is tf.contrib.tpu.TPUEstimator,
        kit.module(tf, "contrib.tpu.python.tpu.tpu_config").RunConfig is tf.estimator.tpu.RunConfig,
        kit.module(tf, "contrib.tpu.python.tpu.tpu_optimizer").CrossShardOptimizer is tf.tpu.CrossShardOptimizer,
        tf.estimator.SessionRunHook is tf.train.SessionRunHook,
    ]


def probe_best_export_outlives_a_restart(tf):
    def receiver():
        features = {"x": tf.placeholder(tf.float32, [None, 3])}
        return tf.estimator.export.ServingInputReceiver(features, features)

    def is_exported(loss):
        exporter = tf.estimator.BestExporter(serving_input_receiver_fn=receiver, exports_to_keep=1)
        return bool(exporter.export(model, exports, model.latest_checkpoint(), {"loss": loss}, False))

    with tempfile.TemporaryDirectory() as folder:
        model, exports = tf.estimator.Estimator(_linear_model_fn(tf), folder), os.path.join(folder, "best")
        best = model.train(_inputs(tf)).evaluate(_inputs(tf))["loss"]
        return [is_exported(best - 0.1), is_exported(best + 1)]


def probe_early_stopping_under_a_strategy(tf):
    with tempfile.TemporaryDirectory() as folder:
        config = tf.estimator.RunConfig(folder, train_distribute=tf.distribute.OneDeviceStrategy("/cpu:0"))
        model = tf.estimator.Estimator(_linear_model_fn(tf), config=config)
        hooks = [
            tf.estimator.experimental.stop_if_no_decrease_hook(model, "loss", 10),
            tf.estimator.experimental.make_early_stopping_hook(model, lambda: True),
        ]
        return [[type(hook).__name__ for hook in hooks], model.config.train_distribute is not None]
