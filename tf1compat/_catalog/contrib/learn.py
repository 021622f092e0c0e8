"""`tf.contrib.learn`: its constants, data sets and preprocessing, but not its estimators."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, differs, same_as, supplied, unsupported

_OURS = f"{LEGACY}.learn"
_MNIST = "tf1compat._legacy.mnist_data"
_HOME = "contrib.learn.python.learn"
_OLD_ESTIMATORS = "belongs to contrib's own estimators, which are not supplied."

_KEYS = supplied(f"{_OURS}.keys", "ModeKeys PredictionKey ProblemType TaskType")
_TEXT = supplied(f"{_OURS}.vocabulary", "ByteProcessor TOKENIZER_RE VocabularyProcessor tokenizer")
_CATEGORICAL = supplied(f"{_OURS}.vocabulary", "CategoricalProcessor")
_VOCABULARY = supplied(f"{_OURS}.vocabulary", "CategoricalVocabulary")
_BUNDLED = [
    supplied(f"{_OURS}.datasets", "load_boston load_iris"),
    differs("load_boston load_iris", "needs data_path, since TensorFlow no longer ships the file."),
]
_UNSUPPORTED = [
    unsupported(
        """BaseEstimator DNNClassifier DNNEstimator DNNLinearCombinedClassifier DNNLinearCombinedEstimator
        DNNLinearCombinedRegressor DNNRegressor DynamicRnnEstimator Estimator Evaluable LinearClassifier LinearEstimator
        LinearRegressor LogisticRegressor NotFittedError RunConfig SKCompat SVM Trainable""",
        _OLD_ESTIMATORS,
        "Use its counterpart in tf.estimator, where fit is called train and takes an input_fn.",
    ),
    unsupported("KMeansClustering", _OLD_ESTIMATORS, "Use tf.estimator.experimental.KMeans."),
    unsupported(
        """Head ModelFnOps binary_svm_head head models multi_class_head multi_head multi_label_head no_op_train_fn ops
        poisson_regression_head regression_head""",
        _OLD_ESTIMATORS,
        "Compute the loss with tf.losses, and return a tf.estimator.EstimatorSpec from the model_fn.",
    ),
    unsupported("Experiment learn_runner", _OLD_ESTIMATORS, "Use tf.estimator.train_and_evaluate."),
    unsupported("MetricSpec", _OLD_ESTIMATORS, "Put tf.metrics results into EstimatorSpec's eval_metric_ops."),
    unsupported("monitors", _OLD_ESTIMATORS, "Use the hooks in tf.train, such as LoggingTensorHook."),
    unsupported(
        "ExportStrategy InputFnOps build_parsing_serving_input_fn make_export_strategy utils",
        _OLD_ESTIMATORS,
        "Use tf.estimator.export and tf.estimator.LatestExporter.",
    ),
    unsupported(
        "evaluate graph_actions infer run_feeds run_n train",
        _OLD_ESTIMATORS,
        "Run the graph in a tf.train.MonitoredTrainingSession.",
    ),
    unsupported(
        "infer_real_valued_columns_from_input infer_real_valued_columns_from_input_fn",
        _OLD_ESTIMATORS,
        "Name the columns with tf.feature_column.numeric_column.",
    ),
    unsupported(
        "extract_dask_data extract_dask_labels extract_pandas_data extract_pandas_labels extract_pandas_matrix io",
        _OLD_ESTIMATORS,
        "Use DataFrame.to_numpy, or tf.estimator.inputs.pandas_input_fn and numpy_input_fn.",
    ),
    unsupported(
        """read_batch_examples read_batch_features read_batch_record_features read_keyed_batch_examples
        read_keyed_batch_examples_shared_queue read_keyed_batch_features read_keyed_batch_features_shared_queue""",
        "is not supplied.",
        "Use tf.contrib.data.read_batch_features, or tf.data.TFRecordDataset.",
    ),
]
_ROWS = [_KEYS, same_as("train", "NanLossDuringTrainingError"), *_UNSUPPORTED]

MODULES: Modules = {
    "contrib.learn": [*_ROWS, same_as(_HOME, "datasets preprocessing")],
    _HOME: _ROWS,
    f"{_HOME}.datasets": [
        *_BUNDLED,
        supplied(_MNIST, "load_dataset"),
        unsupported("DATASETS", "is not supplied.", "Call load_dataset."),
        unsupported("SYNTHETIC make_dataset synthetic", "is not supplied.", "Use sklearn.datasets.make_circles."),
        unsupported("text_datasets", "is not supplied.", "Read a copy of DBpedia with base.load_csv_without_header."),
    ],
    f"{_HOME}.datasets.base": [
        *_BUNDLED,
        supplied(f"{_OURS}.datasets", "Dataset Datasets load_csv_with_header load_csv_without_header"),
        supplied(f"{_OURS}.files", "maybe_download"),
        unsupported("retry urlretrieve_with_retry", "is not supplied.", "Use maybe_download."),
        unsupported("shrink_csv", "is not supplied.", "Slice the arrays after loading them."),
    ],
    f"{_HOME}.datasets.mnist": [
        supplied(
            _MNIST,
            """DEFAULT_SOURCE_URL SOURCE_URL=DEFAULT_SOURCE_URL DataSet dense_to_one_hot extract_images extract_labels
            load_mnist read_data_sets""",
            on_original=True,
        ),
        same_as(f"{_HOME}.datasets", "base"),
    ],
    f"{_HOME}.estimators": [
        _KEYS,
        _UNSUPPORTED[0],
        unsupported("estimator run_config", _OLD_ESTIMATORS, "Use tf.estimator."),
    ],
    f"{_HOME}.estimators.model_fn": [
        supplied(f"{_OURS}.keys", "ModeKeys"),
        unsupported("ModelFnOps", _OLD_ESTIMATORS, "Use tf.estimator.EstimatorSpec."),
    ],
    f"{_HOME}.preprocessing": [_TEXT, _CATEGORICAL, _VOCABULARY],
    f"{_HOME}.preprocessing.categorical": [_CATEGORICAL],
    f"{_HOME}.preprocessing.categorical_vocabulary": [_VOCABULARY],
    f"{_HOME}.preprocessing.text": [_TEXT, _VOCABULARY],
}
