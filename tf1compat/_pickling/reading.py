"""Gives the view's objects for the names in a pickle of 1.15. TensorFlow has lost some, and changed others."""

import functools
import importlib
import io
import pickle
import sys
from types import ModuleType
from typing import IO, Any, Callable, Optional

from tf1compat import _patches
from tf1compat._backend import pickled_state
from tf1compat._catalog import homes

VIEW = "tf1compat.v1"
#: All of the public names, under a path that 1.15 can import and that no later release has.
PUBLIC = "tensorflow._api.v1.compat.v1"

_ROOTS = ("keras_preprocessing", "tensorflow", "tensorflow_core", "tensorflow_estimator")
_Real: Any = pickle.Unpickler
_InPython: Any = pickle._Unpickler  # type: ignore[attr-defined]
#: Gives the module of stand-alone Keras that has this name, if there is one.
_old_keras: Callable[[str], Optional[ModuleType]]


def _path_in_view(module: str, name: str) -> Optional[str]:
    if f"{module}.".startswith(f"{PUBLIC}."):
        return f"{module}.{name}"[len(PUBLIC) + 1 :]
    return homes.paths().get(homes.Address(module, name))


def _in_view(path: str) -> Any:
    return functools.reduce(getattr, path.split("."), importlib.import_module(VIEW))


def _find(find_plainly: Callable[[str, str], Any], module: str, name: str) -> Any:
    of_old_keras = _old_keras(module)
    if of_old_keras and hasattr(of_old_keras, name.partition(".")[0]):
        return functools.reduce(getattr, name.split("."), of_old_keras)
    root, _, below = module.partition(".")
    if root not in _ROOTS or not below:
        return find_plainly(module, name)
    module = module.replace("tensorflow_core.", "tensorflow.")
    outermost, dot, inner = name.partition(".")
    path = _path_in_view(module, outermost)
    if path:
        return _in_view(path + dot + inner)
    try:
        return find_plainly(module, name)
    except (AttributeError, ImportError):
        if not module.startswith("tensorflow."):
            raise
        # A private name that has moved.
        return find_plainly(f"{VIEW}.{below}", name)


def stand_in_module(module: str) -> ModuleType:
    """Enters in `sys.modules`, where pickle looks, a module that TensorFlow no longer has."""

    def find(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _in_view(_path_in_view(module, name) or f"{module.partition('.')[2]}.{name}")

    made = ModuleType(module, "Holds what pickles look for under this name.")
    vars(made)["__getattr__"] = find
    return sys.modules.setdefault(module, made)


class Unpickler(_Real):
    __doc__, __module__ = _Real.__doc__, pickle.__name__

    def find_class(self, module: str, name: str) -> Any:
        return _find(super().find_class, module, name)


def load(file: IO[bytes], **options: Any) -> Any:
    """Reads one object from a pickle file."""
    return Unpickler(file, **options).load()


def loads(data: bytes, **options: Any) -> Any:
    """Reads one object from the bytes of a pickle."""
    return Unpickler(io.BytesIO(data), **options).load()


def _let_old_numpy_read_arrays() -> None:
    """NumPy 2 names `numpy._core`, which no NumPy beside 1.15 has. It still reads the old name."""
    new = sys.modules.get("numpy._core.multiarray")
    for name in ("_reconstruct", "scalar") if new else ():
        function = getattr(new, name)
        if function.__module__ == "numpy._core.multiarray":
            importlib.import_module("numpy.core.multiarray")
            _patches.replace("pickles", function, "__module__", "numpy.core.multiarray")


def install(old_keras: Callable[[str], Optional[ModuleType]]) -> None:
    global _old_keras
    _old_keras = old_keras
    find_in_python = _InPython.find_class  # joblib's base

    def find_class(self: pickle.Unpickler, module: str, name: str) -> Any:
        return _find(functools.partial(find_in_python, self), module, name)

    _patches.replace("pickles", _InPython, "find_class", find_class)
    for ours in (Unpickler, load, loads):
        ours.__module__ = pickle.__name__
        _patches.replace("pickles", pickle, ours.__name__, ours)
    _let_old_numpy_read_arrays()
    pickled_state.supply_defaults()
