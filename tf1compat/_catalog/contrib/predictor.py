"""`tf.contrib.predictor`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

_ROW = supplied(f"{LEGACY}.predictor", "from_contrib_estimator from_estimator from_saved_model")

MODULES: Modules = gathered("contrib.predictor", "", {"predictor_factories": [_ROW]})
