"""The import hook: the user's imports get the view and the old Python, a library's get the real thing.

`warnings` skips frames whose file name holds both "importlib" and "_bootstrap". This file is named so that a warning
raised on import still points at the importer.
"""

import builtins
import importlib
import importlib.util
import operator
import sys
import types
from importlib.machinery import PathFinder
from typing import Any, Optional, Sequence

from tf1compat import _neighbours, _old_keras, _patches
from tf1compat._old_keras import finding
from tf1compat._old_keras.names import Name
from tf1compat._redirect import owners, sources

_VIEW = "tf1compat.v1"
_VIEWS = {"tensorflow": _VIEW, "keras": f"{_VIEW}._keras"}
# Libraries behind the view, which load with their repairs when this name of the view is used.
_BORROWED = {"tf_slim": "contrib.slim.arg_scope", "tensorflow_estimator": "estimator.Estimator"}

_plain_import = builtins.__import__
_plain_import_module = importlib.import_module


def is_served(name: str) -> bool:
    top = name.partition(".")[0]
    if top in _VIEWS or top in _BORROWED or top == "matplotlib":
        return True
    return finding.has(top) if top in _old_keras.PACKAGES else _neighbours.serves(top)


def _is_shadowed(top: str) -> bool:
    """Whether the user has a `keras.py`, say, beside their script."""
    found = PathFinder.find_spec(top, sys.path[:1]) if top != "tensorflow" else None
    if found is None or (top == "keras" and finding.is_on_path()):
        return False
    return found.has_location and owners.is_users_file("", str(found.origin))


def old_keras(name: str) -> Optional[types.ModuleType]:
    """The module of the real stand-alone Keras, or of a companion. None if that has no such module, or is absent."""
    return _load_old_keras(name) if finding.has(name) else None


def _load_old_keras(name: str) -> types.ModuleType:
    _plain_import_module(_VIEW)
    return _plain_import_module("tf1compat._old_keras.loading").load(name)


def _load(name: str) -> types.ModuleType:
    top = name.partition(".")[0]
    if top == "matplotlib":
        _plain_import_module("tf1compat._neighbours.old_matplotlib")
        return _plain_import_module(name)
    if top not in _VIEWS and top not in _BORROWED and top not in _old_keras.PACKAGES:
        return _neighbours.load(name)
    if _is_shadowed(top):
        return _plain_import_module(name)
    if finding.has(top):
        return _load_old_keras(name)
    if _VIEW not in sys.modules:
        _plain_import_module(_VIEW)
    if top in _BORROWED:
        operator.attrgetter(_BORROWED[top])(sys.modules[_VIEW])
    return _plain_import_module(_VIEWS.get(top, top) + name[len(top) :])


def _load_members(name: str, module: types.ModuleType, members: Any) -> None:
    """Imports those of `from name import members` that are submodules."""
    for member in members if hasattr(module, "__path__") else ():
        if member != "*" and not hasattr(module, member):
            try:
                _load(f"{name}.{member}")
            except ModuleNotFoundError as error:
                if not str(error.name).endswith(f".{member}"):
                    raise


def _import_for_unpickling(name: str) -> types.ModuleType:
    """pickle and C code ignore the result and look in sys.modules: only a module that is gone can stand in there."""
    if finding.has(name) and finding.is_name_free(name.partition(".")[0]):
        return _load(name)
    try:
        return _plain_import_module(name)
    except ModuleNotFoundError:
        if name.startswith(("tensorflow.contrib.", "tensorflow._api.v1.")):
            _load("tensorflow")
            return _plain_import_module("tf1compat._pickling").stand_in_module(name)
        return sys.modules.setdefault(name, _load(name))


def _calls_import(frame: Optional[types.FrameType]) -> bool:
    return frame is not None and "__import__" in frame.f_code.co_names


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if globals and globals.get("__name__") == "__mp_main__":
        sources.prepare_spawned_main(globals)
    if level or not isinstance(name, str) or not is_served(name):
        return _plain_import(name, globals, locals, fromlist, level)
    if isinstance(name, Name):  # pickle is writing a class of old Keras
        return sys.modules[name]
    frame = sys._getframe().f_back
    # PyImport_Import passes an empty list, and the globals twice.
    from_c = fromlist == [] and globals is not None and globals is locals
    from_pickle = globals is None and frame is not None and frame.f_globals.get("__name__") == "pickle"
    is_users = owners.is_users_frame(frame, by_name=globals is None)
    if (from_c or from_pickle) and (is_users or name.startswith("tensorflow.") or finding.has(name)):
        _import_for_unpickling(name)
        if not is_users or not _calls_import(frame):
            return sys.modules.get(name.partition(".")[0])
    if not is_users:
        return _plain_import(name, globals, locals, fromlist, level)
    return import_for_user(name, fromlist)


def import_for_user(name: str, fromlist: Optional[Sequence[str]]) -> types.ModuleType:
    """What `__import__` gives the user's code for an absolute name that `is_served`."""
    module = _load(name)
    if not fromlist:
        return _load(name.partition(".")[0])
    _load_members(name, module, fromlist)
    return module


def _import_module(name: str, package: Optional[str] = None) -> types.ModuleType:
    """Import a module. `package` is the anchor of a relative name."""
    if isinstance(name, str) and name.startswith(".") and package:
        name = importlib.util.resolve_name(name, package)
    if isinstance(name, str) and is_served(name) and owners.is_users_frame(sys._getframe().f_back, by_name=True):
        return _load(name)
    return _plain_import_module(name, package)


def install() -> None:
    _patches.replace("imports", builtins, "__import__", _import)
    _patches.replace("imports", importlib, "import_module", _import_module)
