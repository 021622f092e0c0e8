"""`tf.contrib.saved_model`."""

from tf1compat._catalog.deep_paths import gathered
from tf1compat._catalog.rows import Modules, same_as

_KERAS = same_as("keras.experimental", "load_keras_model=load_from_saved_model save_keras_model=export_saved_model")

MODULES: Modules = gathered("contrib.saved_model", "python.saved_model", {"keras_saved_model": [_KERAS]})
MODULES["contrib.saved_model.python.saved_model.reader"] = [
    same_as("python.tools.saved_model_utils", "get_saved_model_tag_sets read_saved_model")
]
