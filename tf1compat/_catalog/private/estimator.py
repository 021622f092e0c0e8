"""The private paths that led into the package tensorflow-estimator."""

from tf1compat import _catalog
from tf1compat._catalog.rows import Modules, Row, passthrough, supplied

_ESTIMATOR = "tf1compat._legacy.estimator"


def _modules(package: str, names: str) -> Row:
    return supplied(_ESTIMATOR, " ".join(f"{name}={package}.{name}" for name in names.split()))


MODULES: Modules = {
    "python.estimator": [
        _modules("library", "estimator estimator_lib export exporter gc inputs model_fn run_config training util"),
        supplied(_ESTIMATOR, "keras"),
    ],
    "python.estimator.canned": [
        _modules(
            "library.canned",
            """baseline dnn dnn_linear_combined head kmeans linear linear_optimizer metric_keys optimizers parsing_utils
            prediction_keys rnn saved_model_estimator timeseries""",
        ),
        dict.fromkeys(["boosted_trees", "boosted_trees_utils"], _catalog.members("estimator")["BoostedTreesEstimator"]),
    ],
    "python.tpu": [
        passthrough("tensorflow.python.tpu"),
        _modules("library.tpu", "_tpu_estimator_embedding error_handling tpu_config tpu_context tpu_estimator util"),
    ],
}
