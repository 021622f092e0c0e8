"""Loads old Keras as the user's code, with the view and the repairs, whether or not the launcher is there."""

import builtins
import functools
import glob
import importlib
import importlib.abc
import importlib.util
import os
import sys
import warnings
import zlib
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, Mapping, Optional, Sequence

from tf1compat import _backend, _neighbours, _patches
from tf1compat._old_keras import finding, repairs
from tf1compat._old_keras.names import PARENT, Name, NameOfModule
from tf1compat._redirect import importlib_bootstrap, randomness


def load(name: str) -> ModuleType:
    """The module that old code knows as `name`."""
    # 1.15 comes with the companions, and shares them with stand-alone Keras.
    if _backend.IS_ORIGINAL and (finding.is_on_path() or name.partition(".")[0] != "keras"):
        module = importlib.import_module(name)
        repairs.apply_beside_original()
        return module
    try:
        if f"{PARENT}.{name}" in sys.modules:
            return importlib.import_module(f"{PARENT}.{name}")
        with randomness.undisturbed():
            return importlib.import_module(f"{PARENT}.{name}")
    except ModuleNotFoundError as error:
        if not str(error.name).startswith(f"{PARENT}."):
            raise
        missing = _shown(str(error.name))
        raise ModuleNotFoundError(f"No module named {missing!r}", name=missing) from None


def _shown(key: str) -> str:
    return key[len(PARENT) + 1 :]


def _import(
    name: str,
    globals: Optional[Mapping[str, Any]] = None,
    locals: Optional[Mapping[str, object]] = None,
    fromlist: Optional[Sequence[str]] = (),
    level: int = 0,
) -> ModuleType:
    """The `__import__` of old Keras's modules. Python would resolve a relative name into TensorFlow's Keras."""
    if level and globals:
        name = _shown(importlib.util.resolve_name("." * level + name, globals["__package__"]))
    is_from_c = fromlist == []
    if is_from_c or not importlib_bootstrap.is_served(name):
        return builtins.__import__(name, globals, locals, fromlist or [], 0)
    return importlib_bootstrap.import_for_user(name, fromlist)


@functools.lru_cache(maxsize=None)
def _cache_suffix() -> str:
    """Changes with the code that repairs the source."""
    folder = glob.escape(os.path.dirname(os.path.dirname(_neighbours.__file__)))
    files = [*glob.glob(f"{folder}/_neighbours/*.py"), *glob.glob(f"{folder}/_catalog/python_names/*.py")]
    stamps = sorted((status.st_size, status.st_mtime_ns) for status in map(os.stat, files))
    return f".tf1compat-{zlib.crc32(repr(stamps).encode()):08x}.pyc"


def _own_cache(path: str) -> str:
    """Repaired byte code lies beside the plain one, which an installer may have written."""
    stem, extension = os.path.splitext(path)
    return stem + _cache_suffix() if extension == ".pyc" else path


class _Loader(SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        return super().get_data(_own_cache(path))

    def set_data(self, path: str, data: Any, *, _mode: int = 0o666) -> None:
        super().set_data(_own_cache(path), data, _mode=_mode)

    def source_to_code(self, data: bytes, path: str) -> CodeType:  # type: ignore[override]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # `is 1` and "\d", which the user cannot mend
            return _neighbours.compile_source(data, path, python2=False)

    def get_code(self, fullname: str) -> Optional[CodeType]:
        return importlib.abc.SourceLoader.get_code(self, self.name)  # type: ignore[arg-type]

    def exec_module(self, module: ModuleType) -> None:
        name, code = _shown(self.name), self.get_code(self.name)
        assert code is not None
        vars(module).update(__name__=Name(name), __builtins__={**vars(builtins), "__import__": _import})
        exec(code, vars(module))
        module.__name__ = NameOfModule(name)
        repairs.apply(module)
        if finding.is_name_free(name.partition(".")[0]):
            sys.modules[name] = module


class Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Optional[Sequence[str]] = None, target: Optional[ModuleType] = None
    ) -> Optional[ModuleSpec]:
        if not fullname.startswith(f"{PARENT}."):
            return None
        _patches.record("real Keras")
        folder = None if path else finding.folder_of(_shown(fullname))
        spec = PathFinder.find_spec(fullname, [os.path.dirname(folder)] if folder else path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(fullname, spec.loader.path)
        return spec
