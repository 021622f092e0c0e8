"""Turns a catalog entry into the object that it stands for."""

import contextlib
import functools
import importlib
import types
from typing import Any

from tf1compat import _backend, _catalog, _repairs, errors

ROOT = "tf1compat.v1"


def member(parent: Any, name: str) -> Any:
    """An attribute or, failing that, a submodule that nobody has imported yet."""
    try:
        return getattr(parent, name)
    except errors.Error:
        raise
    except AttributeError:
        if name.startswith("__") or not hasattr(parent, "__path__"):
            raise
        submodule = f"{parent.__name__}.{name}"
        try:
            return importlib.import_module(submodule)
        except ModuleNotFoundError as error:
            if error.name != submodule:
                raise
        raise


def follow(start: Any, path: str) -> Any:
    return functools.reduce(member, filter(None, path.split(".")), start)


def original(module: str, name: str) -> Any:
    """The name in TensorFlow 1.15 itself."""
    path = _catalog.join(module, name)
    # Attributes lead astray below `python`: `tensorflow.python.ops` is framework.ops.
    if path.partition(".")[0] != "python":
        # compat.v1 has the same objects, without a deprecation notice for each.
        for root in (_backend.tf, importlib.import_module("tensorflow")):
            with contextlib.suppress(AttributeError):
                return functools.reduce(getattr, path.split("."), root)
    if module == "python" and not name.startswith("__"):
        with contextlib.suppress(ModuleNotFoundError):
            return importlib.import_module(f"tensorflow.{path}")
    try:
        parent = importlib.import_module(_catalog.join("tensorflow", module).rstrip("."))
    except ModuleNotFoundError:
        parent = original_module(module)
    return member(parent, name)


def original_module(path: str) -> types.ModuleType:
    module, _, name = path.rpartition(".")
    return original(module, name)


def _native(module: str, name: str) -> Any:
    rest = _catalog.members(module).get(_catalog.REST)
    if rest:
        return member(importlib.import_module(rest.source), name)
    path = _catalog.join(module, name)
    try:
        return functools.reduce(getattr, path.split("."), _backend.tf)
    except AttributeError as error:
        raise errors.UnsupportedNameError(
            f"tf.{path} is missing from the installed TensorFlow, {_backend.tf.__version__}.\n"
            "Upgrade tf1compat, or install a release of TensorFlow that it is tested with."
        ) from error


def resolve(module: str, name: str, entry: _catalog.Entry) -> Any:
    """The object for a name that is not a module of the view, on a release after 1.15."""
    path = _catalog.join(module, name)
    if entry.status == _catalog.UNSUPPORTED:
        raise errors.UnsupportedNameError(_catalog.explain(path, entry))
    if entry.alias:
        return follow(importlib.import_module(ROOT), entry.alias)
    if not entry.attribute or (entry.repair and _repairs.is_off(path)):
        return _native(module, name)
    value = follow(importlib.import_module(entry.source), entry.attribute)
    _repairs.note(f"tf.{path}", entry.repair or "supplied as in 1.15")
    return value
