"""The module `imp`, on importlib."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
import tokenize
from _imp import acquire_lock, is_builtin, is_frozen, lock_held, release_lock  # noqa: F401
from importlib.util import cache_from_source, source_from_cache  # noqa: F401
from types import ModuleType
from typing import Any, Dict, List, Optional, Sequence, Tuple

from tf1compat._neighbours.kinds import File, Function

SEARCH_ERROR, PY_SOURCE, PY_COMPILED, C_EXTENSION, PY_RESOURCE, PKG_DIRECTORY, C_BUILTIN, PY_FROZEN = range(8)

Description = Tuple[str, str, int]

new_module = ModuleType


def get_magic() -> bytes:
    return importlib.util.MAGIC_NUMBER


def get_tag() -> str:
    return sys.implementation.cache_tag


def get_suffixes() -> List[Description]:
    extensions = [(suffix, "rb", C_EXTENSION) for suffix in importlib.machinery.EXTENSION_SUFFIXES]
    return [*extensions, (".py", "r", PY_SOURCE), (".pyc", "rb", PY_COMPILED)]


def find_module(name: str, path: Optional[Sequence[str]] = None) -> Tuple[File, Optional[str], Description]:
    if path is None and (is_builtin(name) or is_frozen(name)):
        return None, None, ("", "", C_BUILTIN if is_builtin(name) else PY_FROZEN)
    for folder in sys.path if path is None else path:
        stem = os.path.join(folder, name)
        if os.path.isfile(os.path.join(stem, "__init__.py")):
            return None, stem, ("", "", PKG_DIRECTORY)
        for suffix, mode, kind in get_suffixes():
            if os.path.isfile(stem + suffix):
                file = tokenize.open(stem + suffix) if kind == PY_SOURCE else open(stem + suffix, mode)
                return file, stem + suffix, (suffix, mode, kind)
    raise ImportError(f"No module named {name!r}", name=name)


def _run(loader: Any) -> ModuleType:
    """Runs a file as the module `loader.name`; as before, in the existing module of that name if there is one."""
    spec: Any = importlib.util.spec_from_file_location(loader.name, loader.path, loader=loader)
    is_new = loader.name not in sys.modules
    if is_new:
        sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    module = sys.modules[loader.name]
    module.__file__, module.__loader__, module.__spec__ = loader.path, loader, spec
    try:
        loader.exec_module(module)
    except BaseException:
        if is_new:
            sys.modules.pop(loader.name, None)
        raise
    return sys.modules[loader.name]


def load_source(name: str, pathname: str, file: File = None) -> ModuleType:
    return _run(importlib.machinery.SourceFileLoader(name, os.fspath(pathname)))


def load_compiled(name: str, pathname: str, file: File = None) -> ModuleType:
    return _run(importlib.machinery.SourcelessFileLoader(name, pathname))


def load_dynamic(name: str, path: str, file: File = None) -> ModuleType:
    return _run(importlib.machinery.ExtensionFileLoader(name, path))


def load_package(name: str, path: str) -> ModuleType:
    return load_source(name, os.path.join(path, "__init__.py") if os.path.isdir(path) else path)


def load_module(name: str, file: File, filename: str, details: Description) -> ModuleType:
    kind = details[2]
    if kind in (C_BUILTIN, PY_FROZEN):
        return importlib.import_module(name)
    loaders: Dict[int, Function] = {
        PY_SOURCE: load_source,
        PY_COMPILED: load_compiled,
        C_EXTENSION: load_dynamic,
        PKG_DIRECTORY: load_package,
    }
    if kind not in loaders:
        raise ImportError(f"cannot load {name!r}: unknown kind of module {kind}", name=name)
    return loaders[kind](name, filename)
