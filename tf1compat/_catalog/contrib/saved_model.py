"""`tf.contrib.saved_model`."""

from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = {
    "contrib.saved_model": [
        same_as("keras.experimental", "load_keras_model=load_from_saved_model save_keras_model=export_saved_model")
    ],
}
