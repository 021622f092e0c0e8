"""Builds the modules that the user's code imports from the table of removed names."""

import functools
import importlib
import importlib.util
import os
import re
import sys
import warnings
from types import ModuleType
from typing import Any, Dict, List, Optional, Set, Tuple, cast

from tf1compat import _proxy, _repairs, errors
from tf1compat._catalog import python_names as table
from tf1compat._catalog.rows import Entry
from tf1compat._neighbours import overlay

_ROWS: Dict[str, Dict[str, Entry]] = {}
_CHILDREN: Dict[str, Set[str]] = {}
#: What `sys.modules` held under a name, and what the user's code got for it.
_LOADED: Dict[str, Tuple[Optional[ModuleType], ModuleType]] = {}


def _index() -> None:
    for path, row in table.NAMES.items():
        module, _, name = path.rpartition(".")
        _ROWS.setdefault(module, {})[name] = row
    for path in [*_ROWS, *table.MODULES, *table.MEMBERS]:
        _CHILDREN.setdefault(path, set())
        while path:
            path, _, name = path.rpartition(".")
            _CHILDREN.setdefault(path, set()).add(name)


_index()


def exists(top_level_name: str) -> bool:
    """Whether Python itself can import this name."""
    return top_level_name in sys.modules or importlib.util.find_spec(top_level_name) is not None


def is_listed(top_level_name: str) -> bool:
    return top_level_name in _CHILDREN[""]


def serves(top_level_name: str) -> bool:
    """Whether the user's imports of this package go through `load`."""
    if not is_listed(top_level_name) or top_level_name in table.NEVER_OVERLAID:
        return False
    return top_level_name not in table.MODULES or not exists(top_level_name) or _is_stdlib(top_level_name)


def _is_stdlib(top_level_name: str) -> bool:
    module = sys.modules.get(top_level_name)
    spec = getattr(module, "__spec__", None) if module else importlib.util.find_spec(top_level_name)
    origin = getattr(spec, "origin", None)
    if origin in ("built-in", "frozen"):
        return True
    folder = os.path.dirname(origin or "")
    if os.path.basename(folder) in (top_level_name, "lib-dynload"):
        folder = os.path.dirname(folder)
    return folder == os.path.dirname(os.__file__)


def load(dotted_name: str) -> ModuleType:
    """The module that the user's code gets under this absolute name."""
    known = _LOADED.get(dotted_name)
    if known is not None and known[0] is sys.modules.get(dotted_name):
        return known[1]
    top = dotted_name.partition(".")[0]
    if top != dotted_name:
        load(dotted_name.rpartition(".")[0])
    if dotted_name not in _CHILDREN:
        return importlib.import_module(dotted_name)
    module = _import(dotted_name)
    if top in table.PACKAGES or not exists(top) or _is_stdlib(top):
        module = _lay_over(dotted_name, module)
    _LOADED[dotted_name] = (sys.modules.get(dotted_name), module)
    if dotted_name in table.MEMBERS and _release(dotted_name):
        importlib.import_module(table.OURS + table.MEMBERS[dotted_name])
    return module


def _import(path: str) -> ModuleType:
    row = table.MODULES.get(path)
    if row is None:
        return importlib.import_module(path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        module = _proxy.import_if_present(path)
    if module is not None:
        return cast(ModuleType, overlay.unwrap(module))
    if row.is_unsupported:
        raise ModuleNotFoundError(f"No module named {path!r}", name=path)
    _repairs.note(path, "removed module restored")
    return importlib.import_module(row.target)


def resolve(target: str) -> Any:
    """The object at a dotted path, importing what is needed."""
    parts = target.split(".")
    found = importlib.import_module(parts[0])
    for index, name in enumerate(parts[1:], 2):
        found = getattr(found, name) if hasattr(found, name) else importlib.import_module(".".join(parts[:index]))
    return found


def restore(path: str, original: Any = None) -> object:
    """What the table gives for `path`, whose present value is `original`."""
    row = table.NAMES[path]
    try:
        value = resolve(row.target)
    except ImportError as error:
        raise errors.UnsupportedNameError(f"{path} was removed, and its replacement is missing: {error}") from error
    if not row.repair:
        _repairs.note(path, f"is now {row.target}" if row.is_moved else "removed name restored")
        return value
    module, _, name = path.rpartition(".")
    adapted = value(original, functools.partial(_repairs.note, path))
    if isinstance(adapted, type) or adapted is original:
        return adapted
    stand_in = overlay.stand_in_class if isinstance(original, type) else overlay.stand_in
    return stand_in(original, adapted, (getattr, (load(module), name)))


def _release(path: str) -> Tuple[int, ...]:
    top = path.partition(".")[0]
    if top not in table.PACKAGES:
        return tuple(sys.version_info[:2])
    version = getattr(sys.modules[top], "__version__", "")  # the user's own yaml.py has none
    return tuple(int(part) for part in re.findall(r"\d+", version)[:2])


def _lay_over(path: str, module: ModuleType) -> ModuleType:
    descriptors: Dict[str, object] = {}
    for name, row in _ROWS.get(path, {}).items():
        make = functools.partial(restore, f"{path}.{name}")
        if name in vars(module):
            if row.since and _release(path) >= row.since:
                descriptors[name] = overlay.Replaced(name, vars(module)[name], make)
        elif row.is_restored:
            descriptors[name] = overlay.Added(name, functools.partial(_removed, path, module, name))
    restored = list(descriptors)
    for name in _CHILDREN[path]:
        child = table.MODULES.get(f"{path}.{name}")
        if child is None or not child.is_unsupported:
            descriptors[name] = overlay.Submodule(name, functools.partial(_submodule, path, name))
    if not descriptors and (path not in table.MODULES or table.MODULES[path].python2):
        return module
    return overlay.build(module, descriptors, _OldNames(path, module, restored, list(descriptors)), (load, (path,)))


class _OldNames(_proxy.Names):
    def __init__(self, path: str, module: ModuleType, restored: List[str], laid_over: List[str]) -> None:
        self.path, self.module, self.restored, self.laid_over = path, module, restored, laid_over

    def find(self, name: str) -> object:
        return _fallback(self.path, self.module, name)

    def listed(self) -> List[str]:
        return [*dir(self.module), *self.laid_over]

    def starred(self) -> List[str]:
        return _starred(self.path, self.module, self.restored)


def _removed(path: str, module: ModuleType, name: str) -> object:
    try:
        return restore(f"{path}.{name}")
    except errors.UnsupportedNameError:
        if hasattr(module, name):  # only deprecated on this release, which lacks the successor
            return getattr(module, name)
        raise


def _submodule(path: str, name: str) -> object:
    """A function hides the submodule that it is named after, as `lsqr` did in `isolve`."""
    row = table.MODULES.get(path)
    namesake = vars(importlib.import_module(row.target)).get(name) if row else None
    return namesake if callable(namesake) else load(f"{path}.{name}")


def _fallback(path: str, module: ModuleType, name: str) -> object:
    try:
        return getattr(module, name)
    except AttributeError:
        full = f"{path}.{name}"
        row = table.NAMES.get(full) or table.MODULES.get(full)
        if row is not None and row.is_unsupported:
            raise errors.UnsupportedNameError(f"{full} was removed. {row.way_out}") from None
        if full in table.NAMES:
            return restore(full)
        home = table.home_of(path, name)
        if not home or name.startswith("__"):
            raise
        if not hasattr(load(home), name) and f"{home}.{name}" not in table.NAMES:
            raise
        value = getattr(load(home), name)
        # A submodule that is not imported yet must not be mistaken for its namesake in another package.
        if isinstance(value, ModuleType) and value.__name__ != "math":
            raise
    _repairs.note(full, f"is now {home}.{name}")
    return value


def _starred(path: str, module: ModuleType, restored: List[str]) -> List[str]:
    own = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    names = [*own, *restored]
    if path in ("scipy", "numpy.matlib"):
        names += [name for name in load("numpy").__all__ if hasattr(load(path), name)]
    hidden = table.NOT_STARRED.get("numpy" if path in ("scipy", "numpy.matlib") else path, "").split()
    return [name for name in dict.fromkeys(names) if name not in hidden]
