"""tf.contrib.estimator."""

from tf1compat._catalog.rows import Modules, same_as, supplied, unsupported

_ESTIMATOR = "tf1compat._legacy.estimator"
_DEEP = "contrib.estimator.python.estimator"

_EARLY_STOPPING = [
    same_as(
        "estimator.experimental",
        """make_early_stopping_hook stop_if_higher_hook stop_if_lower_hook stop_if_no_decrease_hook
        stop_if_no_increase_hook""",
    ),
    supplied(_ESTIMATOR, "read_eval_metrics=library.early_stopping.read_eval_metrics"),
]
_EXPORT = [supplied(f"{_ESTIMATOR}.extenders", "export_all_saved_models export_saved_model_for_mode")]
_EXTENDERS = [
    same_as("estimator", "add_metrics"),
    supplied(f"{_ESTIMATOR}.extenders", "clip_gradients_by_norm forward_features"),
]
_HEADS = [
    supplied(
        f"{_ESTIMATOR}.heads",
        "binary_classification_head logistic_regression_head multi_class_head poisson_regression_head regression_head",
    ),
    unsupported("multi_label_head", "is not supplied.", "Use tf.estimator.MultiLabelHead."),
]
_HOOKS = [same_as("estimator.experimental", "InMemoryEvaluatorHook make_stop_at_checkpoint_step_hook")]
_LOGIT_FNS = [same_as("estimator.experimental", "call_logit_fn dnn_logit_fn_builder linear_logit_fn_builder")]
_MULTI_HEAD = [unsupported("multi_head", "is not supplied.", "Use tf.estimator.MultiHead.")]
_TOWERS = supplied(f"{_ESTIMATOR}.towers", "TowerOptimizer replicate_model_fn")
_TREES = ("needs kernels that TensorFlow has removed.", "Use TensorFlow Decision Forests or scikit-learn.")
_ANNOTATIONS = ("is not supplied.", "Use tf.estimator.DNNClassifier or DNNRegressor, which train the same model.")
_RNN = ("is not supplied.", "Write a model_fn around tf.nn.dynamic_rnn.")
_SAVED_MODEL = ("is not supplied.", "Predict with tf.contrib.predictor, or train on with WarmStartSettings.")

MODULES: Modules = {
    "contrib.estimator": [
        *_EXPORT,
        *_EXTENDERS,
        *_HEADS,
        *_LOGIT_FNS,
        *_MULTI_HEAD,
        same_as("estimator.experimental", "build_raw_supervised_input_receiver_fn"),
        same_as("python.estimator.export.export", "build_supervised_input_receiver_fn_from_input_fn"),
        _TOWERS,
        unsupported("boosted_trees_classifier_train_in_memory boosted_trees_regressor_train_in_memory", *_TREES),
        unsupported("DNNClassifierWithLayerAnnotations DNNRegressorWithLayerAnnotations", *_ANNOTATIONS),
        unsupported("RNNClassifier RNNEstimator", *_RNN),
        unsupported("SavedModelEstimator", *_SAVED_MODEL),
    ],
    _DEEP: [
        unsupported("boosted_trees", *_TREES),
        unsupported("dnn_with_layer_annotations", *_ANNOTATIONS),
        unsupported("rnn", *_RNN),
        unsupported("saved_model_estimator", *_SAVED_MODEL),
        unsupported("exporter", "is not supplied.", "Use tf.estimator.LatestExporter."),
        *_MULTI_HEAD,
    ],
    f"{_DEEP}.early_stopping": _EARLY_STOPPING,
    f"{_DEEP}.export": _EXPORT,
    f"{_DEEP}.extenders": _EXTENDERS,
    f"{_DEEP}.head": _HEADS,
    f"{_DEEP}.hooks": _HOOKS,
    f"{_DEEP}.logit_fns": _LOGIT_FNS,
    f"{_DEEP}.replicate_model_fn": [_TOWERS],
}
