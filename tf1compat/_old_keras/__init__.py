"""The real stand-alone Keras 2.0 to 2.3, kept in a side folder and run over the view as the user's code."""

import os

VARIABLE = "TF1COMPAT_KERAS"
PACKAGES = ("keras", "keras_applications", "keras_preprocessing")
SETUP_COMMAND = "tf1compat setup --keras-only"


def side_folder(prefix: str) -> str:
    """Where the environment at `prefix` keeps it. In site-packages, TensorFlow needs the name for its own Keras."""
    return os.environ.get(VARIABLE) or os.path.join(prefix, "share", "tf1compat", "keras")
