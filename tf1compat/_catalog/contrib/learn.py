"""`tf.contrib.learn`."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, Row, differs, same_as, supplied, unsupported

_OURS = f"{LEGACY}.learn"
_MNIST = "tf1compat._legacy.mnist_data"
_HOME = "contrib.learn.python.learn"

_TEXT = supplied(f"{_OURS}.vocabulary", "ByteProcessor TOKENIZER_RE VocabularyProcessor tokenizer")
_CATEGORICAL = supplied(f"{_OURS}.vocabulary", "CategoricalProcessor")
_VOCABULARY = supplied(f"{_OURS}.vocabulary", "CategoricalVocabulary")
_BUNDLED = [
    supplied(f"{_OURS}.datasets", "load_boston load_iris"),
    differs("load_boston", "needs data_path, since TensorFlow no longer ships the file."),
    differs("load_iris", "needs data_path or scikit-learn, since TensorFlow no longer ships the file."),
]


def _ours(file: str, names: str) -> Row:
    return supplied(f"{_OURS}.{file}", names)


def _missing(names: str, way_out: str) -> Row:
    return unsupported(names, "is not supplied.", way_out)


_OWN_RNN = "Call tf.nn.dynamic_rnn in the model_fn of an Estimator."
_HEADS = "binary_svm_head multi_class_head multi_head multi_label_head poisson_regression_head regression_head"
#: The files of `estimators`, whose names it also holds itself.
_ESTIMATORS = {
    "_sklearn": [_ours("common", "NotFittedError")],
    "constants": [_ours("keys", "ProblemType")],
    "dnn": [_ours("canned", "DNNClassifier DNNEstimator DNNRegressor")],
    "dnn_linear_combined": [
        _ours("canned", "DNNLinearCombinedClassifier DNNLinearCombinedEstimator DNNLinearCombinedRegressor")
    ],
    "dynamic_rnn_estimator": [_ours("recurrent", "DynamicRnnEstimator"), _ours("keys", "PredictionType")],
    "estimator": [
        _ours(
            "estimator",
            """BaseEstimator Estimator SKCompat infer_real_valued_columns_from_input
            infer_real_valued_columns_from_input_fn""",
        ),
        _ours("exporting", "GraphRewriteSpec"),
        differs("Estimator", "refuses `export`, which wrote a session bundle, and `graph_rewrite_specs`."),
    ],
    "head": [_ours("heads", f"{_HEADS} Head loss_only_head no_op_train_fn")],
    "kmeans": [_ours("kmeans", "KMeansClustering")],
    "linear": [_ours("canned", "LinearClassifier LinearEstimator LinearRegressor")],
    "logistic_regressor": [_ours("canned", "LogisticRegressor")],
    "metric_key": [_ours("keys", "MetricKey")],
    "model_fn": [_ours("keys", "ModeKeys"), _ours("results", "ModelFnOps")],
    "prediction_key": [_ours("keys", "PredictionKey")],
    "rnn_common": [_ours("keys", "PredictionType")],
    "run_config": [_ours("config", "ClusterConfig RunConfig"), _ours("keys", "Environment TaskType")],
    "svm": [_ours("canned", "SVM")],
}
_ALL_ESTIMATORS = [row for rows in _ESTIMATORS.values() for row in rows]
_IO = {
    "dask_io": [_missing("extract_dask_data extract_dask_labels", "Call .compute().")],
    "graph_io": [
        _ours(
            "reading",
            """queue_parsed_features read_batch_examples read_batch_features read_batch_record_features
            read_keyed_batch_examples read_keyed_batch_features""",
        ),
        _missing(
            "read_keyed_batch_examples_shared_queue read_keyed_batch_features_shared_queue",
            "Give each worker its own files, and call the function without _shared_queue.",
        ),
    ],
    "pandas_io": [_ours("feeding", "extract_pandas_data extract_pandas_labels extract_pandas_matrix")],
}
_ALL_IO = [row for rows in _IO.values() for row in rows]
_INSTALLED = _ours("installed", "HAS_DASK HAS_PANDAS")
_INPUT_FNS = _ours("reading", "generator_input_fn numpy_input_fn pandas_input_fn")
_SERVING = _ours("exporting", "InputFnOps build_default_serving_input_fn build_parsing_serving_input_fn")
_STRATEGY = _ours("exporting", "make_export_strategy")
_FILES = {
    "evaluable": [_ours("estimator", "Evaluable")],
    "experiment": [_ours("experiment", "Experiment")],
    "export_strategy": [_ours("exporting", "ExportStrategy")],
    "graph_actions": [
        _ours("models", "infer run_feeds run_n"),
        _missing("evaluate train", "Run the graph in a tf.train.MonitoredTrainingSession."),
    ],
    "metric_spec": [_ours("results", "MetricSpec")],
    "trainable": [_ours("estimator", "Trainable")],
}
_DIVERGED = same_as("train", "NanLossDuringTrainingError")
_ROWS = [
    *_ALL_ESTIMATORS,
    *_ALL_IO,
    *(row for rows in _FILES.values() for row in rows),
    _DIVERGED,
    _SERVING,
    _STRATEGY,
    same_as(_HOME, "io=learn_io"),
    same_as(f"{_HOME}.estimators", "head"),
]

MODULES: Modules = {
    "contrib.learn": [
        *_ROWS,
        same_as(_HOME, "datasets graph_actions learn_runner models monitors ops preprocessing utils"),
    ],
    _HOME: [
        *_ROWS,
        _INPUT_FNS,
        _INSTALLED,
        same_as(f"{_HOME}.estimators", " ".join(set(_ESTIMATORS) - {"_sklearn", "head"})),
    ],
    **{f"{_HOME}.{file}": rows for file, rows in _FILES.items()},
    **{f"{_HOME}.learn_io.{file}": rows for file, rows in _IO.items()},
    **{f"{_HOME}.estimators.{file}": rows for file, rows in _ESTIMATORS.items()},
    f"{_HOME}.estimators": [*_ALL_ESTIMATORS, _missing("state_saving_rnn_estimator", _OWN_RNN)],
    f"{_HOME}.estimators.dynamic_rnn_estimator": [
        *_ESTIMATORS["dynamic_rnn_estimator"],
        _ours("recurrent", "build_sequence_input construct_rnn dict_to_state_tuple state_tuple_to_dict"),
        _ours("recurrent", "_get_state_name=state_name"),
    ],
    f"{_HOME}.estimators.rnn_common": [
        _ours("keys", "PredictionType RNNKeys"),
        _missing(
            """apply_dropout construct_rnn_cell get_eval_metric_ops mask_activations_and_labels multi_value_predictions
            select_last_activations""",
            _OWN_RNN,
        ),
    ],
    f"{_HOME}.basic_session_run_hooks": [
        same_as("train", "CheckpointSaverHook LoggingTensorHook NanTensorHook StepCounterHook StopAtStepHook"),
        same_as("train", "SummarySaverHook"),
        _DIVERGED,
    ],
    f"{_HOME}.monitored_session": [
        same_as("train", "ChiefSessionCreator MonitoredSession Scaffold SessionCreator WorkerSessionCreator")
    ],
    f"{_HOME}.session_run_hook": [same_as("train", "SessionRunArgs SessionRunContext SessionRunHook SessionRunValues")],
    f"{_HOME}.estimators.head": [*_ESTIMATORS["head"], _ours("heads", " ".join(f"_{n}={n}" for n in _HEADS.split()))],
    f"{_HOME}.estimators._sklearn": [
        *_ESTIMATORS["_sklearn"],
        _ours("estimator", "BaseEstimator=Parameters"),
        _ours("scikit", "accuracy_score mean_squared_error train_test_split"),
    ],
    f"{_HOME}.estimators.estimator_test_utils": [_ours("scikit", "assert_estimator_contract assert_in_range")],
    f"{_HOME}.estimators.test_data": [
        _ours(
            "scikit",
            """get_quantile_based_buckets iris_input_logistic_fn iris_input_multiclass_fn
            prepare_iris_data_for_logistic_regression""",
        )
    ],
    f"{_HOME}.learn_io.generator_io": [_ours("reading", "generator_input_fn")],
    f"{_HOME}.learn_io.numpy_io": [_ours("reading", "numpy_input_fn")],
    f"{_HOME}.learn_io.pandas_io": [
        *_IO["pandas_io"],
        _ours("reading", "pandas_input_fn"),
        _ours("installed", "HAS_PANDAS"),
    ],
    f"{_HOME}.learn_io.dask_io": [*_IO["dask_io"], _ours("installed", "HAS_DASK")],
    f"{_HOME}.learn_io": [
        *_ALL_IO,
        _INPUT_FNS,
        _INSTALLED,
        _missing("data_feeder", "Pass x and y to fit, or use numpy_input_fn."),
    ],
    f"{_HOME}.learn_runner": [_ours("experiment", "run"), _missing("tune", "Call run once for each trial.")],
    f"{_HOME}.models": [
        _ours(
            "models", "linear_regression linear_regression_zero_init logistic_regression logistic_regression_zero_init"
        ),
        _missing("bidirectional_rnn get_rnn_model", "Use tf.nn.static_rnn or static_bidirectional_rnn."),
    ],
    f"{_HOME}.monitors": [
        _ours(
            "monitors",
            """BaseMonitor CaptureVariable CheckpointSaver EveryN LoggingTrainable NanLoss PrintTensor StepCounter
            RunHookAdapterForMonitors StopAtStep SummarySaver ValidationMonitor replace_monitors_with_hooks""",
        ),
        _DIVERGED,
        _missing("get_default_monitors", "Leave it out: fit does that, as RunConfig says."),
        _missing("ExportMonitor", "Give an Experiment export_strategies and checkpoint_and_export=True."),
        _missing("GraphDump", "Use CaptureVariable for the tensors that you want."),
    ],
    f"{_HOME}.ops": [
        _ours("models", "categorical_variable embedding_lookup mean_squared_error_regressor softmax_classifier"),
        _missing("rnn_decoder rnn_seq2seq seq2seq_inputs sequence_classifier", "Use tf.contrib.legacy_seq2seq."),
        _missing("seq2seq_ops", "Use tf.contrib.legacy_seq2seq."),
    ],
    f"{_HOME}.ops.embeddings_ops": [_ours("models", "categorical_variable embedding_lookup")],
    f"{_HOME}.ops.losses_ops": [_ours("models", "mean_squared_error_regressor softmax_classifier")],
    f"{_HOME}.utils": [_SERVING, _STRATEGY, _missing("export export_estimator", "Call export_savedmodel.")],
    f"{_HOME}.utils.input_fn_utils": [_SERVING],
    f"{_HOME}.utils.saved_model_export_utils": [
        _STRATEGY,
        _ours(
            "exporting",
            """BestModelSelector DEFAULT_INPUT_ALTERNATIVE_KEY=DEFAULT_INPUTS build_standardized_signature_def
            garbage_collect_exports get_input_alternatives get_output_alternatives make_best_model_export_strategy
            make_parsing_export_strategy""",
        ),
        same_as("python.estimator.export.export", "get_temp_export_dir get_timestamped_export_dir"),
        _missing("build_all_signature_defs", "Call build_standardized_signature_def for each signature."),
        _missing("extend_export_strategy", "Write an export_fn that calls the other strategy, for an ExportStrategy."),
        _missing("get_most_recent_export", "Take the highest of the folders' names, which are time stamps."),
    ],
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
    f"{_HOME}.preprocessing": [_TEXT, _CATEGORICAL, _VOCABULARY],
    f"{_HOME}.preprocessing.categorical": [_CATEGORICAL],
    f"{_HOME}.preprocessing.categorical_vocabulary": [_VOCABULARY],
    f"{_HOME}.preprocessing.text": [_TEXT, _VOCABULARY],
}
