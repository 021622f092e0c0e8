"""TensorFlow's neighbours and the standard library as old code knows them, for use without the launcher.

Put `tf1compat.restored` before the old path. Old `_pb2` modules load too, once this is imported.

    from tf1compat.restored.scipy.misc import imresize
    from tf1compat.restored import numpy as np
"""

import importlib as _importlib
import sys as _sys
from types import ModuleType as _ModuleType

from tf1compat._neighbours import modules as _modules
from tf1compat._neighbours.source import GeneratedModules as _GeneratedModules
from tf1compat._proxy import AliasFinder as _AliasFinder

__all__: list = []
__path__: list = []


def _is_served(top_level_name: str) -> bool:
    return top_level_name == "keras" or _modules.is_listed(top_level_name)


def _load(old_path: str) -> _ModuleType:
    if old_path.partition(".")[0] == "keras":
        return _importlib.import_module(f"tf1compat.v1._{old_path}")
    return _modules.load(old_path)


def __getattr__(name: str) -> _ModuleType:
    if not _is_served(name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _load(name)


def _resolve(name: str) -> "_ModuleType | None":
    old_path = name[len(__name__) + 1 :]
    if not name.startswith(f"{__name__}.") or not _is_served(old_path.partition(".")[0]):
        return None
    try:
        return _load(old_path)
    except ModuleNotFoundError as error:
        if not str(error.name).endswith(old_path):
            raise
        return None


_sys.meta_path[:0] = [_AliasFinder(_resolve), _GeneratedModules]
