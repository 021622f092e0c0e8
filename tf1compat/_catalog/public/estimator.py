"""tf.estimator, which TensorFlow 2.16 dropped, and the part of tf.tpu that went with it."""

from tf1compat._catalog.rows import Modules, Row, differs, supplied, unsupported

_ESTIMATOR = "tf1compat._legacy.estimator"
_WITH_KERAS = f"{_ESTIMATOR}.with_keras"
_NO_TPU_EMBEDDING = (
    "belongs to TPUEstimator's embedding API, which TensorFlow has removed.",
    "Use tf.feature_column.embedding_column with an ordinary optimizer.",
)


def _borrowed(module: str, names: str) -> Row:
    return supplied(_ESTIMATOR, " ".join(f"{name}={module}.{name}" for name in names.split()))


MODULES: Modules = {
    "data.experimental": [
        unsupported(
            "CheckpointInputPipelineHook",
            "was removed from TensorFlow together with Estimator.",
            "Add tf.data.experimental.make_saveable_from_iterator(iterator) to the SAVEABLE_OBJECTS collection.",
        )
    ],
    "estimator": [
        _borrowed(
            "api",
            """Estimator EstimatorSpec ModeKeys RunConfig WarmStartSettings VocabInfo add_metrics
            EvalSpec TrainSpec train_and_evaluate BestExporter Exporter FinalExporter LatestExporter
            BaselineClassifier BaselineEstimator BaselineRegressor Head
            classifier_parse_example_spec regressor_parse_example_spec""",
        ),
        supplied(
            "tensorflow.compat.v1.train",
            """CheckpointSaverHook CheckpointSaverListener FeedFnHook FinalOpsHook GlobalStepWaiterHook
            LoggingTensorHook NanLossDuringTrainingError NanTensorHook ProfilerHook SecondOrStepTimer SessionRunArgs
            SessionRunContext SessionRunHook SessionRunValues StepCounterHook StopAtStepHook SummarySaverHook""",
        ),
        supplied(
            _WITH_KERAS,
            """DNNClassifier DNNEstimator DNNRegressor LinearClassifier LinearEstimator LinearRegressor
            DNNLinearCombinedClassifier DNNLinearCombinedEstimator DNNLinearCombinedRegressor
            BinaryClassHead LogisticRegressionHead MultiClassHead MultiHead MultiLabelHead PoissonRegressionHead
            RegressionHead""",
        ),
        unsupported(
            "BoostedTreesClassifier BoostedTreesEstimator BoostedTreesRegressor",
            "needs kernels that TensorFlow has removed.",
            "Train gradient-boosted trees with TensorFlow Decision Forests or scikit-learn.",
        ),
        differs("RunConfig", "cannot combine train_distribute with a cluster after TensorFlow 2.15."),
    ],
    "estimator.experimental": [
        _borrowed(
            "api.experimental",
            """InMemoryEvaluatorHook KMeans LinearSDCA build_raw_supervised_input_receiver_fn call_logit_fn
            make_early_stopping_hook make_stop_at_checkpoint_step_hook stop_if_higher_hook stop_if_lower_hook
            stop_if_no_decrease_hook stop_if_no_increase_hook""",
        ),
        supplied(_WITH_KERAS, "dnn_logit_fn_builder linear_logit_fn_builder"),
    ],
    "estimator.export": [
        _borrowed(
            "api.export",
            """ClassificationOutput ExportOutput PredictOutput RegressionOutput ServingInputReceiver
            TensorServingInputReceiver build_parsing_serving_input_receiver_fn build_raw_serving_input_receiver_fn""",
        )
    ],
    "estimator.inputs": [_borrowed("api.inputs", "numpy_input_fn pandas_input_fn")],
    "estimator.tpu": [_borrowed("api.tpu", "InputPipelineConfig RunConfig TPUConfig TPUEstimator TPUEstimatorSpec")],
    "estimator.tpu.experimental": [unsupported("EmbeddingConfigSpec", *_NO_TPU_EMBEDDING)],
    "tpu.experimental": [
        unsupported("AdagradParameters AdamParameters StochasticGradientDescentParameters", *_NO_TPU_EMBEDDING)
    ],
}
