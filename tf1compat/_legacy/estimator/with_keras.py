"""The names of tf.estimator that need Keras 2. Without it they fail at once, and say how to get it."""

from typing import Any

from tf1compat import errors
from tf1compat._backend.estimator import keras_needed
from tf1compat._legacy.estimator import api


def __getattr__(name: str) -> Any:
    found = getattr(api if hasattr(api, name) else api.experimental, name)
    complaint = keras_needed(f"tf.estimator.{name}")
    if complaint:
        raise errors.UnsupportedImportError(complaint)
    return found
