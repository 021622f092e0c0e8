"""tf.estimator, borrowed from the package tensorflow-estimator. Importing this makes that package importable."""

import importlib
import importlib.util

from tf1compat._backend import estimator as _backend
from tf1compat._backend.estimator_drift import undo_drift
from tf1compat._legacy import layers as _layers
from tf1compat._legacy.estimator.damage import guard_restores

#: `tensorflow.python.estimator`
library = _backend.load(_layers)
#: `tf.estimator`
api = importlib.import_module(f"{library.__name__}.api._v1.estimator")
guard_restores(api.Estimator)
undo_drift(library, api)

_keras_lib = f"{library.__name__}.keras_lib"
#: `tensorflow.python.estimator.keras`, which was renamed.
keras = importlib.import_module(_keras_lib if importlib.util.find_spec(_keras_lib) else f"{library.__name__}.keras")
