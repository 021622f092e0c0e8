"""Finds private names that live in different modules on different releases.

The catalog names an attribute of this module: the places to try, with slashes for dots, then a colon and the name.
Other spellings of the name follow it, each after a bar.
"""

import importlib
import itertools
from typing import Any

from tf1compat import errors
from tf1compat._backend import tf


def find(name: str, *modules: str) -> Any:
    """`name` from the first of the `modules`, given as paths below `tensorflow`, that has it. It may be a submodule."""
    spellings = name.split("|")
    for module, spelling in itertools.product(modules, spellings):
        try:
            holder = importlib.import_module(f"tensorflow.{module}")
            if hasattr(holder, "__path__") and not hasattr(holder, spelling):
                return importlib.import_module(f"{holder.__name__}.{spelling}")
            return getattr(holder, spelling)
        except (AttributeError, ImportError):
            continue
    raise errors.UnsupportedNameError(
        f"tensorflow.{modules[0]}.{spellings[0]} was private to TensorFlow, and {tf.__version__} no longer has it.\n"
        "Use the public API in its place, or keep a definition of it in your own code."
    )


def __getattr__(address: str) -> Any:
    places, colon, name = address.partition(":")
    if not colon:
        raise AttributeError(f"module {__name__!r} has no attribute {address!r}")
    return find(name, *places.replace("/", ".").split(","))
