"""What this Python has, found without importing any of it."""

import functools
import importlib.util
import os
from importlib.machinery import ModuleSpec
from typing import Optional

from tf1compat._catalog import python_names as table
from tf1compat._catalog import standard_modules

_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_REMOVED_FROM_PYTHON = frozenset(path for path in table.MODULES if "." not in path) - {"pkg_resources"}


@functools.lru_cache(maxsize=None)
def find(top: str) -> Optional[ModuleSpec]:
    try:
        return importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None


def is_standard(top: str) -> bool:
    """Whether it belongs to the standard library of Python 2 or 3."""
    if top in _REMOVED_FROM_PYTHON or top in standard_modules.NAMES:
        return True
    origin = str(getattr(find(top), "origin", ""))
    is_shipped = os.path.realpath(origin).startswith(_STANDARD_LIBRARY) and "-packages" not in origin
    return is_shipped or origin in ("built-in", "frozen")
