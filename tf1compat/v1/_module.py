"""A module of the view: it resolves each name from the catalog on first use."""

import importlib
import types
from typing import Any, List

from tf1compat import _backend, _catalog, errors
from tf1compat.v1 import _resolve


def _path(module: types.ModuleType) -> str:
    return module.__name__[len(_resolve.ROOT) + 1 :]


def _find(module: types.ModuleType, name: str) -> Any:
    path = _path(module)
    entries = _catalog.members(path)
    entry = entries.get(name)
    if entry and entry.is_module:
        return importlib.import_module(f"{module.__name__}.{name}")
    if _backend.IS_ORIGINAL and not (entry and entry.on_original):
        return _resolve.original(path, name)
    if entry is None and not name.startswith("__"):
        entry = entries.get(_catalog.REST)
    if entry is None:
        raise AttributeError(f"module {_catalog.join('tensorflow', path).rstrip('.')!r} has no attribute {name!r}")
    return _resolve.resolve(path, name, entry)


def _passes_through(module: types.ModuleType, name: str) -> bool:
    entries = _catalog.members(_path(module))
    return _catalog.REST in entries and name not in entries and not name.startswith("__")


def _source(module: types.ModuleType) -> types.ModuleType:
    """The module whose names pass through this one."""
    if _backend.IS_ORIGINAL:
        return _resolve.original_module(_path(module))
    return importlib.import_module(_catalog.members(_path(module))[_catalog.REST].source)


def _owns_state(module: types.ModuleType, name: str) -> bool:
    """Whether a write to `name` is meant for the private module behind this one, as in `ops._SOME_FLAG = True`."""
    return _path(module).startswith("python.") and _passes_through(module, name)


def _hides_submodule(module: types.ModuleType, name: str) -> bool:
    """Whether a function has the name of a submodule, as `arg_scope` does. Importing the latter must not replace it."""
    entry = _catalog.members(_path(module)).get(name)
    return bool(entry and not entry.is_module and _catalog.members(_catalog.join(_path(module), name)))


def _starred(module: types.ModuleType) -> List[str]:
    """The names for `import *`. Raises if most of them wait for a package, rather than leave a NameError for later."""
    found, wanting = [], []
    for name in dir(module):
        try:
            if not name.startswith("_"):
                getattr(module, name)
                found.append(name)
        except AttributeError as error:
            if isinstance(error.__cause__, errors.UnsupportedImportError):
                wanting.append(error.__cause__)
    if len(wanting) > len(found):
        raise wanting[0]
    return found


class ViewModule(types.ModuleType):
    # No helpers as methods: every attribute of this class would hide a name of TensorFlow's.

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return _starred(self)
        try:
            value = _find(self, name)
        except errors.UnsupportedImportError as error:
            raise errors.UnsupportedNameError(str(error)) from error
        if not _owns_state(self, name):
            self.__dict__[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if _owns_state(self, name) and not isinstance(value, types.ModuleType):
            setattr(_source(self), name, value)
        elif not (isinstance(value, ViewModule) and _hides_submodule(self, name)):
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if name not in self.__dict__ and _owns_state(self, name):
            delattr(_source(self), name)
        else:
            super().__delattr__(name)

    def __dir__(self) -> List[str]:
        entries = _catalog.members(_path(self))
        names = {name for name in self.__dict__ if name.startswith("__") or not name.startswith("_")}
        names.update(name for name, entry in entries.items() if entry.status != _catalog.UNSUPPORTED)
        if _catalog.REST in entries:
            try:
                names.update(name for name in dir(_source(self)) if name not in entries)
            except ImportError:
                pass
        return sorted(names - {_catalog.REST})
