"""Since 2.12, Keras takes a name that ends in `.weights.h5` to ask for a new format, which needs eager mode."""

import importlib
import os
from typing import Union

from tf1compat._backend import RELEASE
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.one_family import Mixin

Path = Union[str, "os.PathLike[str]"]


def _asks_for_new_format(filepath: Path) -> bool:
    return RELEASE >= (2, 12) and str(filepath).endswith(".weights.h5")


def _has_old_format(filepath: Path) -> bool:
    with importlib.import_module("h5py").File(filepath, "r") as file:
        return "layer_names" in file.attrs or "model_weights" in file


class OneWeightsFormat(Mixin):
    """A mixin for a model."""

    def save_weights(self, filepath: Path, *args: object, **kwargs: object) -> None:
        if _asks_for_new_format(filepath):
            return keras2.internal("save", "save_weights")(self, filepath, *args, **kwargs)
        return super().save_weights(filepath, *args, **kwargs)

    def load_weights(self, filepath: Path, *args: object, **kwargs: object) -> object:
        if _asks_for_new_format(filepath) and _has_old_format(filepath):
            return keras2.internal("save", "load_weights")(self, filepath, *args, **kwargs)
        return super().load_weights(filepath, *args, **kwargs)
