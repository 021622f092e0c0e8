"""Loads the user's files with their repairs, in memory: neither the files nor their bytecode caches are touched."""

import os
import sys
import types
import warnings
from importlib.machinery import ModuleSpec, SourceFileLoader
from typing import Any, Dict, Optional

from tf1compat import _neighbours, _patches
from tf1compat._redirect import owners, settings

_plain_get_code = SourceFileLoader.get_code
_plain_exec_module = SourceFileLoader.exec_module
_prepared_spawned_main = False
#: The script that the interpreter was started on, if it had to be run from here.
adopted_main: Optional[str] = None


def _is_python2() -> bool:
    return bool(settings.active and settings.active.python2)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def prepare(namespace: Dict[str, Any]) -> None:
    _neighbours.prepare_globals(namespace, _is_python2())


def prepare_spawned_main(namespace: Dict[str, Any]) -> None:
    """multiprocessing runs a `-m` module again without a loader, so its first import is the first we hear of it."""
    global _prepared_spawned_main
    if not _prepared_spawned_main:
        _prepared_spawned_main = True
        prepare(namespace)


def _get_code(loader: SourceFileLoader, name: str) -> Optional[types.CodeType]:
    if not owners.is_users_file(loader.name, loader.path):
        return _plain_get_code(loader, name)
    return _neighbours.compile_source(loader.get_data(loader.path), loader.path, _is_python2())


def _exec_module(loader: SourceFileLoader, module: types.ModuleType) -> None:
    if owners.is_users_file(loader.name, loader.path):
        prepare(vars(module))
    _plain_exec_module(loader, module)


def _needs_repair(path: str) -> bool:
    source = _read(path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            plain = compile(source, path, "exec", dont_inherit=True)
            return plain != _neighbours.compile_source(source, path, _is_python2())
        except (SyntaxError, ValueError):
            return True


class _ScriptFinder:
    """Runs a script file with its repairs.

    The interpreter and `runpy.run_path` both ask the path hooks about a script first, in case it is a zip file, and run
    the `__main__` of whoever answers.
    """

    def __init__(self, path: str) -> None:
        global adopted_main
        if not os.path.isfile(path) or path.endswith(".pyc") or not owners.is_users_file("__main__", path):
            raise ImportError(path)
        if sys._getframe().f_back is None:
            # The interpreter itself asks. Where it can run the script as it is, it should.
            if not _needs_repair(path):
                raise ImportError(path)
            adopted_main = path
        self.path = path

    def find_spec(self, name: str, target: Any = None) -> Optional[ModuleSpec]:
        if name != "__main__":
            return None
        spec = ModuleSpec(name, self, origin=self.path)  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def get_code(self, name: str) -> types.CodeType:
        return compile(f"__import__('sys').modules[{__name__!r}].run_script(globals())", __file__, "exec")


def run_script(namespace: Dict[str, Any]) -> None:
    """Undoes what running as a zip file did to the namespace and to sys.path, and runs the script."""
    path = namespace["__file__"]
    sys.path.remove(path)
    sys.path_importer_cache.pop(path, None)
    if path == adopted_main and namespace["__name__"] == "__main__" and not getattr(sys.flags, "safe_path", False):
        sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    namespace.update(__spec__=None, __package__=None, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    prepare(namespace)
    exec(_neighbours.compile_source(_read(path), path, _is_python2()), namespace)


def install() -> None:
    _patches.replace("source loading", SourceFileLoader, "get_code", _get_code)
    _patches.replace("source loading", SourceFileLoader, "exec_module", _exec_module)
    sys.path_hooks.append(_ScriptFinder)
