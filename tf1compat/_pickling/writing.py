"""Gives the view's functions and classes names that pickle can write, and that 1.15 can import.

pickle writes `__module__` and `__qualname__`, once it has found the very object under them in `sys.modules`. The real
modules must keep their own objects, so the name has to be one that later releases do not have.
"""

import functools
import sys
from types import FunctionType

from tf1compat import _backend, _catalog, _patches
from tf1compat._backend.core.signatures import as_inspected_on_original
from tf1compat._catalog import homes
from tf1compat._pickling import instances
from tf1compat._pickling.reading import PUBLIC, stand_in_module

_MAKERS = ("keras", "tensorflow", "tf1compat", "tf_keras", "tf_slim", "tsl", "xla")
_CONTRIB = "tensorflow.contrib."


def _if_loaded(module: str, name: str) -> object:
    return getattr(sys.modules.get(module), "__dict__", {}).get(name)


def _is_known_to_original(address: homes.Address) -> bool:
    return address.module.startswith((PUBLIC, _CONTRIB)) or (
        address.module.startswith("tensorflow.") and address in homes.paths()
    )


def _old_address(module: str, name: str, home: homes.Address) -> homes.Address:
    if home.module.startswith(_CONTRIB):
        return home
    root = "tensorflow" if module.startswith("contrib") else PUBLIC
    return homes.Address(f"{root}.{module}".rstrip("."), name)


def _rename(module: str, name: str, value: object) -> None:
    home = homes.of_members(module).get(name)
    if not home or not isinstance(value, (type, FunctionType)):
        return
    if isinstance(value, type):
        instances.adapt(module, value, was_function=home.name.islower())
    present = homes.Address(value.__module__ or __name__, value.__qualname__)  # made messages may have none
    if present.module.partition(".")[0] not in _MAKERS:
        return
    if _if_loaded(*present) is value and (present == home or _is_known_to_original(present)):
        return
    address = _old_address(module, name, home)
    # Two objects of ours may stand for one of 1.15's. The first keeps the name.
    if vars(stand_in_module(address.module)).setdefault(address.name, value) is value:
        _patches.replace("pickles", value, "__module__", address.module)
        _patches.replace("pickles", value, "__qualname__", address.name)


@functools.lru_cache(maxsize=None)
def _rename_neighbours(module: str, source: str) -> None:
    """A script may hold a cell's state or a decoder's output without ever naming its class. Once for each `source`."""
    for namespace in (module, "nn.rnn_cell"):
        for name, entry in _catalog.members(namespace).items():
            _rename(namespace, name, as_inspected_on_original(_if_loaded(entry.source, entry.attribute)))


def as_at_home(value: object) -> object:
    """TensorFlow wraps some functions after exporting them, so that `tf.sigmoid` would not be `tf.nn.sigmoid`."""
    if (
        _backend.IS_ORIGINAL
        or not isinstance(value, FunctionType)
        or not str(value.__module__).startswith("tensorflow.")
    ):
        return value
    at_home = _if_loaded(value.__module__, value.__qualname__)
    return at_home if isinstance(at_home, FunctionType) and vars(at_home).get("__wrapped__") is value else value


def give_old_name(module: str, name: str, entry: _catalog.Entry, value: object) -> None:
    """`value` is what the view's `module` gives for `name`."""
    if _backend.IS_ORIGINAL:
        return
    _rename(module, name, value)
    if entry.source:
        _rename_neighbours(module, entry.source)
