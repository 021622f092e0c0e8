"""The private paths that led into the package tensorflow-estimator."""

from tf1compat._catalog.rows import Modules, Row, passthrough, supplied

_ESTIMATOR = "tf1compat._legacy.estimator"


def _modules(package: str, names: str) -> Row:
    return supplied(_ESTIMATOR, " ".join(f"{name}={package}.{name}" for name in names.split()))


MODULES: Modules = {
    "python.estimator": [
        _modules(
            "library", "canned estimator estimator_lib export exporter gc inputs model_fn run_config training util"
        ),
        supplied(_ESTIMATOR, "keras"),
    ],
    "python.tpu": [
        passthrough("tensorflow.python.tpu"),
        _modules("library.tpu", "_tpu_estimator_embedding error_handling tpu_config tpu_context tpu_estimator util"),
    ],
}
