"""`tf.contrib.predictor`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied, unsupported

MODULES: Modules = gathered(
    "contrib.predictor",
    "",
    {
        "predictor_factories": [
            supplied(f"{LEGACY}.predictor", "from_estimator from_saved_model"),
            unsupported(
                "from_contrib_estimator",
                "needs one of contrib's own estimators, which are not supplied.",
                "Use from_saved_model on the estimator's export.",
            ),
        ]
    },
)
