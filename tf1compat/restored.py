"""NumPy, SciPy, stand-alone Keras and the standard library as old code knows them, for use without the launcher.

Put `tf1compat.restored` before the old path. The real modules are not changed.

    from tf1compat.restored.scipy.misc import imresize
    from tf1compat.restored import numpy as np
"""

import importlib as _importlib
import importlib.machinery as _machinery
import sys as _sys
from types import ModuleType as _ModuleType
from typing import Any as _Any

from tf1compat._neighbours import modules as _modules

__all__: list = []
__path__: list = []


def _is_served(top_level_name: str) -> bool:
    return top_level_name == "keras" or _modules.is_listed(top_level_name)


def _load(old_path: str) -> _ModuleType:
    if old_path.partition(".")[0] == "keras":
        return _importlib.import_module(f"tf1compat.v1._{old_path}")
    return _modules.load(old_path)


def __getattr__(name: str) -> _Any:
    if not _is_served(name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _load(name)


class _Forwarder(_ModuleType):
    """What `sys.modules` holds here. The import system writes to a module and to its parent, so it gets no real one."""

    __spec__: _Any

    @property
    def __dict__(self) -> _Any:  # type: ignore[override]
        # Patchers look here for the value to put back.
        return vars(self.__spec__.loader_state)

    def __getattr__(self, name: str) -> _Any:
        return getattr(self.__spec__.loader_state, name)

    def __setattr__(self, name: str, value: _Any) -> None:
        if not isinstance(value, _Forwarder):
            setattr(self.__spec__.loader_state, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.__spec__.loader_state, name)

    def __dir__(self) -> _Any:
        return dir(self.__spec__.loader_state)


class _Importer:
    """Makes the old paths importable below this module."""

    @classmethod
    def find_spec(cls, name: str, path: _Any = None, target: _Any = None) -> _Any:
        old_path = name[len(__name__) + 1 :]
        if not name.startswith(f"{__name__}.") or not _is_served(old_path.partition(".")[0]):
            return None
        try:
            restored = _load(old_path)
        except ModuleNotFoundError as error:
            if not str(error.name).endswith(old_path):
                raise
            return None
        return _machinery.ModuleSpec(name, cls, loader_state=restored, is_package=True)  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: _Any) -> None:
        return None

    @staticmethod
    def exec_module(module: _Any) -> None:
        module.__class__ = _Forwarder


_sys.meta_path.insert(0, _Importer)
