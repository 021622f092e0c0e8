"""A saved `Lambda` opens whichever Python wrote it, and its function finds 1.15's names."""

import functools
import sys
from typing import Dict, Mapping, Optional

from tf1compat import _lambdas, _patches
from tf1compat._legacy.keras.stand_ins import Mixin
from tf1compat._types import Layer


def _missing_globals(config: _lambdas.Config) -> Dict[str, object]:
    """Keras takes a function's globals from the module that defined it, if that is loaded, and the rest from its own.

    Its own are TensorFlow 2's, and mark the function as a library's, whose imports do not get the view.
    """
    view = sys.modules["tf1compat.v1"]
    ours = {"K": view.keras.backend, "tf": view, "__name__": "__main__", "__file__": None}
    module = sys.modules.get(str(config.get("module")))
    return {name: value for name, value in ours.items() if name not in getattr(module, "__dict__", ())}


class LoadsOldFunctions(Mixin):
    @classmethod
    def from_config(cls, config: _lambdas.Config, custom_objects: Optional[Mapping[str, object]] = None) -> Layer:
        objects = {**_missing_globals(config), **(custom_objects or {})}
        return super().from_config(_lambdas.for_this_python(config, objects), objects)

    def get_config(self) -> _lambdas.Config:
        return _lambdas.for_saving(self, super().get_config())


@functools.lru_cache(maxsize=None)
def save_functions_whole(layer: type) -> None:
    """For a class of which the user gets the real one, and no stand-in."""
    plain = vars(layer)["get_config"]
    get_config = functools.wraps(plain)(lambda self: _lambdas.for_saving(self, plain(self)))
    _patches.replace("saved Lambdas", layer, "get_config", get_config)
