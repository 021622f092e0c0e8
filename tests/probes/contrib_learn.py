"""tf.contrib.learn's estimators: what they learn, report, store and export."""

import functools
import inspect
import os
import tempfile
import unittest

import numpy as np

from tests.probes import kit

X = kit.data(10, 3)
CLASSES, AMOUNTS = X.argmax(1), X.sum(1)


def _in_a_folder(probe):
    @functools.wraps(probe)
    def run(tf, *args, **kwargs):
        with tempfile.TemporaryDirectory() as folder:
            try:
                return probe(tf, folder, *args, **kwargs)
            finally:
                tf.summary.FileWriterCache.clear()

    return run


def _fixed_start(tf):
    class FixedStart(tf.train.SessionRunHook):
        def after_create_session(self, session, coord):
            for variable in tf.trainable_variables():
                variable.load(0.5 * kit.data(*variable.shape.as_list(), seed=len(variable.op.name)), session)

    return FixedStart()


def _example(tf, kind, **lists):
    features = {name: tf.train.Feature(**{kind: {"value": values}}) for name, values in lists.items()}
    return tf.train.Example(features={"feature": features}).SerializeToString()


def _features(tf):
    words = tf.SparseTensor([[row, 0] for row in range(10)], list("abcabcaabb"), [10, 1])
    return {"x": tf.constant(X), "word": words, "weight": tf.constant(np.abs(AMOUNTS))}


def _canned(tf, folder, kind):
    learn, layers = tf.contrib.learn, tf.contrib.layers
    numbers, word = layers.real_valued_column("x", 3), layers.sparse_column_with_keys("word", list("abc"))
    embedded = layers.embedding_column(word, 2)
    both = dict(linear_feature_columns=[word], dnn_feature_columns=[numbers, embedded], dnn_hidden_units=[2])
    core = [tf.feature_column.numeric_column("x", 3)]
    make, labels, options = {
        "linear": (learn.LinearClassifier, CLASSES[:, None] % 2, dict(feature_columns=[numbers, word])),
        "linear_core_columns": (learn.LinearRegressor, AMOUNTS, dict(feature_columns=core, optimizer="Adam")),
        "deep": (
            learn.DNNClassifier,
            np.array(list("uvw"))[CLASSES[:, None]].tolist(),
            dict(hidden_units=[3, 2], feature_columns=[numbers, embedded], n_classes=3, label_keys=list("uvw")),
        ),
        "deep_clipped": (
            functools.partial(learn.DNNRegressor, [2], [numbers, embedded], activation_fn="tanh"),
            X[:, :2],
            dict(label_dimension=2, gradient_clip_norm=0.1, embedding_lr_multipliers={embedded: 9.0}),
        ),
        "combined": (learn.DNNLinearCombinedRegressor, AMOUNTS, dict(fix_global_step_increment_bug=True, **both)),
    }[kind]
    estimator = make(model_dir=folder, weight_column_name="weight", **options)

    def input_fn():
        return _features(tf), tf.constant(labels)

    estimator.fit(input_fn=input_fn, steps=3, monitors=[_fixed_start(tf)])
    return {
        "scores": estimator.evaluate(input_fn=input_fn, steps=1),
        "predicted": list(estimator.predict(input_fn=input_fn)),
        "stored": {name: estimator.get_variable_value(name) for name in estimator.get_variable_names()},
    }


def _head(tf, kind):
    learn = tf.contrib.learn
    weighted = dict(weight_column_name="weight")
    several = [
        learn.regression_head("amount", head_name="a", enable_centered_bias=True),
        learn.multi_class_head(2, "class", head_name="b", **weighted),
    ]
    head, labels = {
        "poisson": (learn.poisson_regression_head(**weighted), np.abs(AMOUNTS)),
        "hinge": (learn.binary_svm_head(**weighted), CLASSES % 2),
        "binary": (learn.multi_class_head(2, thresholds=[0.3, 0.6], enable_centered_bias=True), CLASSES % 2),
        "softmax": (learn.multi_class_head(3, metric_class_ids=[2], **weighted), CLASSES[:, None]),
        "multi_label": (learn.multi_label_head(3, metric_class_ids=[0], **weighted), (X[::-1] > 0).astype("int64")),
        "several": (learn.multi_head(several, [2.0, 0.5]), {"amount": AMOUNTS, "class": CLASSES[:, None] % 2}),
    }[kind]
    labels = tf.nest.map_structure(tf.constant, labels)
    logits = tf.constant(X[:, : head.logits_dimension])
    trained = head.create_model_fn_ops(_features(tf), "train", labels, learn.no_op_train_fn, logits)
    judged = head.create_model_fn_ops(_features(tf), "eval", labels, logits=logits)
    served = head.create_model_fn_ops(_features(tf), "infer", logits=logits).output_alternatives
    with tf.Session() as session:
        kit.initialize(tf, session)
        session.run(trained.train_op)
        session.run([update for _, update in judged.eval_metric_ops.values()])
        metrics = {name: value for name, (value, _) in judged.eval_metric_ops.items()}
        stored = {variable.op.name: variable for variable in tf.trainable_variables()[:1]}
        offers = [[name, problem, session.run(tensors)] for name, (problem, tensors) in served.items()]
        return [session.run([judged.loss, judged.predictions, metrics, stored]), offers]


PROBES = {
    **{
        kind: functools.partial(_in_a_folder(_canned), kind=kind)
        for kind in "linear linear_core_columns deep deep_clipped combined".split()
    },
    **{
        f"head_{kind}": functools.partial(_head, kind=kind)
        for kind in "poisson hinge binary softmax multi_label several".split()
    },
}


def _line(tf, folder, **config):
    def model_fn(features, labels, params):
        inputs = features["x"] if isinstance(features, dict) else features
        labels = tf.zeros_like(inputs[:, 0]) if labels is None else labels
        fitted, loss = tf.contrib.learn.models.linear_regression_zero_init(inputs, labels)
        step = tf.train.GradientDescentOptimizer(params["rate"]).minimize(loss, tf.train.get_global_step())
        return {"y": fitted, "twice": 2 * fitted}, loss, step

    config = tf.contrib.learn.RunConfig(model_dir=folder, **config)
    return tf.contrib.learn.Estimator(model_fn, config=config, params={"rate": 0.1})


@_in_a_folder
def probe_arrays_in_shuffled_batches(tf, folder):
    estimator = _line(tf, folder)
    try:
        estimator.predict(X)
    except tf.contrib.learn.NotFittedError:
        wrapped = tf.contrib.learn.SKCompat(estimator).fit(X, AMOUNTS[:, None], batch_size=4, steps=5)
    estimator.fit(X, AMOUNTS, max_steps=5).partial_fit(iter(X), iter(AMOUNTS), steps=9, batch_size=6)
    metrics = {
        ("again", "twice"): tf.contrib.metrics.streaming_mean_squared_error,
        ("bare", "y"): lambda predictions, labels: tf.contrib.metrics.streaming_mean(predictions - labels),
    }
    specs = {"spec": tf.contrib.learn.MetricSpec(tf.metrics.mean_absolute_error, "twice")}
    one_by_one = list(estimator.predict(X[:3], batch_size=2, outputs=["twice"]))
    return [
        *(wrapped.score(X, AMOUNTS, 3, metrics=asked) for asked in (metrics, specs)),
        wrapped.predict(X, 4),
        one_by_one,
    ]


@_in_a_folder
def probe_monitors(tf, folder):
    monitors, seen = tf.contrib.learn.monitors, []

    class Noting(monitors.EveryN):
        def every_n_post_step(self, step, session):
            seen.append(int(step))

    worse = monitors.ValidationMonitor(X, -AMOUNTS, every_n_steps=2, early_stopping_rounds=2, check_interval_secs=None)
    _line(tf, folder, save_checkpoints_steps=1).fit(X, AMOUNTS, steps=20, monitors=[Noting(2), worse])
    # A monitor reads the step while that is being counted, so its numbers may lag by one.
    return [seen[0], 2 <= len(seen) <= 4, worse.early_stopped, sorted(worse.best_metrics), worse.best_step <= 3]


@_in_a_folder
def probe_experiment(tf, folder):
    learn = tf.contrib.learn
    columns = [tf.contrib.layers.real_valued_column("x", 3)]
    serving = learn.build_parsing_serving_input_fn(tf.contrib.layers.create_feature_spec_for_parsing(columns))

    def input_fn():
        return {"x": tf.constant(X)}, tf.constant(CLASSES)

    def experiment_fn(output_dir):
        estimator = learn.LinearClassifier(columns, output_dir, 3)
        options = dict(min_eval_frequency=0, export_strategies=learn.make_export_strategy(serving))
        return learn.Experiment(estimator, input_fn, input_fn, train_steps=4, eval_steps=1, **options)

    scores, [path] = learn.learn_runner.run(experiment_fn, folder)
    example = _example(tf, "float_list", x=X[0])
    with tf.Session() as session:
        signatures = tf.saved_model.loader.load(session, ["serve"], path).signature_def
        usual = signatures["serving_default"]
        outputs = {key: info.name for key, info in usual.outputs.items()}
        served = session.run(outputs, {usual.inputs["inputs"].name: [example]})
    return [scores, os.path.relpath(os.path.dirname(path.decode()), folder), sorted(signatures), served]


@_in_a_folder
def probe_records(tf, folder):
    path = os.path.join(folder, "records")
    with tf.python_io.TFRecordWriter(path) as writer:
        for count in range(5):
            writer.write(_example(tf, "int64_list", n=[count], ids=range(count)))
    spec = {"n": tf.FixedLenFeature([], tf.int64), "ids": tf.VarLenFeature(tf.int64)}
    options = dict(randomize_input=False, num_epochs=1, num_enqueue_threads=1)
    batch = tf.contrib.learn.read_batch_features(path, 2, spec, tf.TFRecordReader, **options)
    return tf.contrib.learn.run_n({"n": batch["n"], "ids": tf.sparse_tensor_to_dense(batch["ids"], -1)}, n=3)


def probe_cluster_settings(tf):
    def settings(described):
        os.environ["TF_CONFIG"] = described
        try:
            config = tf.contrib.learn.RunConfig(save_checkpoints_steps=5).replace(tf_random_seed=1)
        except ValueError:
            return None
        finally:
            del os.environ["TF_CONFIG"]
        names = "master is_chief num_ps_replicas num_worker_replicas task_id save_checkpoints_secs tf_random_seed"
        return [getattr(config, name) for name in names.split()]

    cluster = '{"cluster": {"ps": ["localhost:1"], "worker": ["localhost:2", "localhost:3"]}, "task": %s}'
    tasks = ['{"type": "worker", "index": %d}' % index for index in range(3)]
    return [settings("{}"), *(settings(cluster % task) for task in tasks)]


@_in_a_folder
def probe_logistic_regressor_fed_by_a_generator(tf, folder):
    def examples():
        yield from ({"x": row, "y": np.float32(label % 2)} for row, label in zip(X, CLASSES))

    def model_fn(features, labels, mode):
        chances = tf.sigmoid(tf.tensordot(features["x"], tf.Variable([1.0, -1.0, 0.5]), 1))
        loss = tf.constant(0.0) if labels is None else tf.losses.log_loss(labels, chances)
        optimizer = tf.train.GradientDescentOptimizer(0.5)
        return chances, loss, optimizer.minimize(loss, tf.train.get_global_step()) if mode == "train" else None

    learn, inputs = tf.contrib.learn, kit.module(tf, "contrib.learn.python.learn.learn_io.generator_io")
    input_fn = inputs.generator_input_fn(examples, "y", batch_size=4, shuffle=False)
    estimator = learn.LogisticRegressor(model_fn, [0.4], folder).fit(input_fn=input_fn)
    serving = learn.utils.build_default_serving_input_fn({"x": tf.placeholder(tf.float32, [None, 3], "x")})
    predictor = tf.contrib.predictor.from_contrib_estimator(estimator, serving)
    written = tf.contrib.testing.simple_values_from_events
    scores = estimator.evaluate(input_fn=input_fn)
    return [scores, predictor({"x": X}), written(tf.contrib.testing.latest_events(f"{folder}/eval"), ["auc"])]


def probe_scikit_helpers(tf):
    helpers = kit.module(tf, "contrib.learn.python.learn.estimators._sklearn")
    parts = helpers.train_test_split(X, CLASSES, test_size=0.35, random_state=3)
    return [parts, helpers.accuracy_score(CLASSES, CLASSES % 2), helpers.mean_squared_error(X[:, :1], AMOUNTS)]


def probe_fake_summary_writer(tf):
    fake = tf.contrib.testing.FakeSummaryWriter
    step = tf.assign_add(tf.train.get_or_create_global_step(), 1)
    fake.install()
    try:
        hook = tf.train.SummarySaverHook(1, output_dir="nowhere", summary_op=tf.summary.scalar("twice", 2 * step))
        with tf.train.MonitoredSession(hooks=[hook]) as session:
            session.run(step)
        writer = tf.summary.FileWriterCache.get("nowhere")
    finally:
        fake.uninstall()
        tf.summary.FileWriterCache.clear()
    ((at, _),) = writer.summaries.items()

    def holds(value):
        try:
            writer.assert_summaries(unittest.TestCase(), "nowhere", expected_summaries={at: {"twice": value}})
        except AssertionError:
            return False
        return True

    return [holds(2.0), holds(3.0), os.path.exists("nowhere")]


@_in_a_folder
def probe_saving_and_counting_monitors(tf, folder):
    monitors, step = tf.contrib.learn.monitors, tf.train.get_or_create_global_step()
    watchers = [monitors.CheckpointSaver(folder, save_steps=3, saver=tf.train.Saver()), monitors.StepCounter(2, folder)]
    with tf.Session() as session:
        session.run(step.initializer)
        for watcher in watchers:
            watcher.begin()
            for count in range(1, 7):
                watcher.step_begin(count)
                watcher.step_end(count, {})
                watcher.post_step(count, session)
            watcher.end(session)
    tf.summary.FileWriterCache.get(folder).flush()
    saved = tf.train.get_checkpoint_state(folder).all_model_checkpoint_paths
    return [list(map(os.path.basename, saved)), [event.step for event in tf.contrib.testing.latest_summaries(folder)]]


def probe_only_the_best_is_exported(tf):
    class Exporter:
        def export_savedmodel(self, folder, serving_input_fn, checkpoint_path, **options):
            return [os.path.basename(folder), checkpoint_path]

    exporting = kit.module(tf, "contrib.learn.python.learn.utils.saved_model_export_utils")
    strategy = exporting.make_best_model_export_strategy(None, exports_to_keep=None)
    return [strategy.export(Exporter(), "out", f"run/ckpt-{loss}", {"loss": loss}) for loss in (2, 3, 1, 1)]


def probe_signatures_of_estimator(tf):
    return [inspect.getfullargspec(getattr(tf.estimator.Estimator, name)).args for name in ("train", "predict")]


def _stored(estimator):
    """The layout of a hash table is left out."""
    names = estimator.get_variable_names()
    return {name: "table" if "HashTable" in name else estimator.get_variable_value(name) for name in names}


@_in_a_folder
def probe_k_means(tf, folder):
    config = tf.contrib.learn.RunConfig(tf_random_seed=1)
    options = dict(random_seed=5, use_mini_batch=False, relative_tolerance=1e-4, config=config)
    estimator = tf.contrib.learn.KMeansClustering(3, folder, "kmeans_plus_plus", **options)

    def input_fn():
        return {"b": tf.constant(X[:, :1]), "a": tf.constant(X[:, 1:])}, None

    estimator.fit(input_fn=input_fn, steps=20)
    return [_stored(estimator), estimator.transform(input_fn)]


@_in_a_folder
def probe_svm_by_dual_ascent(tf, folder):
    layers = tf.contrib.layers
    numbers = layers.real_valued_column("x", 3)
    columns = [numbers, layers.bucketized_column(numbers, [0.0]), layers.sparse_column_with_keys("word", list("ab"))]

    def input_fn():
        # With more examples, the kernel's threads and its sampling decide their order.
        words = tf.SparseTensor([[0, 0], [0, 1], [0, 2]], list("bzb"), [1, 3])
        return {"id": tf.constant(["one"]), "x": tf.constant(X[:1]), "word": words}, tf.constant([[1]])

    estimator = tf.contrib.learn.SVM("id", columns, model_dir=folder, l1_regularization=0.01, l2_regularization=0.5)
    return _stored(estimator.fit(input_fn=input_fn, steps=2))


@_in_a_folder
def probe_dynamic_rnn_estimator(tf, folder):
    learn, column = tf.contrib.learn, tf.contrib.layers.real_valued_column
    options = dict(num_classes=2, num_units=2, optimizer="Adam", predict_probabilities=True, model_dir=folder)
    span = kit.module(tf, "contrib.learn.python.learn.estimators.rnn_common").PredictionType.MULTIPLE_VALUE
    estimator = learn.DynamicRnnEstimator(
        learn.ProblemType.CLASSIFICATION, span, [column("x", 3)], [column("context", 3)], **options
    )

    def input_fn():
        features = dict(x=X.reshape(2, 5, 3), context=X[:2], rnn_cell_state_0=X[2:4, :2], sequence_length=[5, 2])
        return {key: tf.constant(value) for key, value in features.items()}, tf.constant(CLASSES.reshape(2, 5) % 2)

    estimator.fit(input_fn=input_fn, steps=2, monitors=[_fixed_start(tf)])
    return [_stored(estimator), estimator.predict(input_fn=input_fn, as_iterable=False)]


def probe_optional_libraries_are_known(tf):
    flags = kit.module(tf, "contrib.learn.python.learn.learn_io")
    return [type(flag).__name__ for flag in (flags.HAS_PANDAS, flags.HAS_DASK)]
