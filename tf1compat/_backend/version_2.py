"""`tf.compat.v2.keras`. On 1.15 its layers go into the models of `tf.keras`, which those of Keras 3 cannot."""

import importlib
import importlib.util

import tensorflow

from tf1compat._backend import RELEASE

_HAS_BOTH = RELEASE >= (2, 16) and importlib.util.find_spec("tf_keras") is not None

keras = importlib.import_module("tf_keras.api._v2.keras") if _HAS_BOTH else tensorflow.compat.v2.keras
