"""What repaired code calls. A repair applies only to an object that really lost the attribute."""

import array
import builtins
import functools
import operator
import re
import sys
from types import ModuleType, SimpleNamespace
from typing import Dict, Iterable, Optional, Union

from tf1compat import _repairs
from tf1compat._catalog import python_names as table
from tf1compat._neighbours import modules
from tf1compat._neighbours.doubtful_division import quotient  # noqa: F401
from tf1compat._neighbours.indexing_runtime import (  # noqa: F401
    REFUSALS,
    TEXT,
    compare_shapes,
    expect_slot,
    only_item,
    slot_value,
    taking_list,
    taking_lists,
    writing_through,
)
from tf1compat._neighbours.kinds import Argument, Array, Function, Getter
from tf1compat._neighbours.one_element import convertible, formattable, scalar  # noqa: F401


def _itemset(values: Array, *arguments: object) -> None:
    if not arguments:
        raise ValueError("itemset must have at least one argument")
    *index, value = arguments
    if not index and values.size != 1:
        raise ValueError("can only convert an array of size 1 to a Python scalar")
    if len(index) == 1 and isinstance(index[0], tuple):
        index = list(index[0])
    if len(index) > 1:
        values[tuple(index)] = value
    else:
        values.flat[index[0] if index else 0] = value


def _newbyteorder(values: Array, new_order: str = "S") -> Array:
    return values[...].view(values.dtype.newbyteorder(new_order))[() if values.ndim == 0 else ...]


def _ptp(values: Array, *arguments: object, **options: object) -> Array:
    return sys.modules["numpy"].ptp(values, *arguments, **options)


def _method(function: Function) -> Getter:
    return lambda instance: functools.partial(function, instance)


def _renamed(name: str) -> Getter:
    successor = table.METHODS[name][1].strip(".()")
    return lambda instance: getattr(instance, successor)


def _iterating(name: str) -> Getter:
    return _method(lambda mapping: iter(getattr(mapping, name)()))


_GETTERS: Dict[str, Getter] = {
    **{name: _renamed(name) for name in table.METHODS},
    **{f"iter{name}": _iterating(name) for name in ("items", "keys", "values")},
    "has_key": _method(operator.contains),
    "xreadlines": _method(iter),
    "itemset": _method(_itemset),
    "newbyteorder": _method(_newbyteorder),
    "ptp": _method(_ptp),
    "A": lambda matrix: matrix.toarray(),
    "H": lambda matrix: matrix.conj().T,
    "getchildren": _method(list),
    "getiterator": _method(lambda element, tag=None: list(element.iter(tag))),
}

# The classes behind the table's owners. None can have an instance before its module is imported.
_CLASSES = {
    "ndarray": ("numpy", "ndarray generic"),
    "array.array": ("array", "array"),
    "spmatrix": ("scipy.sparse", "spmatrix"),
    "dict": ("collections.abc", "Mapping"),
    "file": ("io", "IOBase"),
    "Thread": ("threading", "Thread"),
    "Element": ("xml.etree.ElementTree", "Element ElementTree"),
    "ConfigParser": ("configparser", "RawConfigParser"),
    "TestCase": ("unittest", "TestCase"),
}


@functools.lru_cache(maxsize=1024)
def _lost(kind: type, name: str) -> bool:
    """Whether instances of `kind` once had this attribute and now lack it."""
    module, class_names = _CLASSES[table.METHODS[name][0]]
    owners = tuple(getattr(sys.modules.get(module), class_name, ()) for class_name in class_names.split())
    if not issubclass(kind, owners) and not (name == "tostring" and issubclass(kind, array.array)):
        return False
    # NumPy leaves descriptors that only raise in the place of some methods.
    found = getattr(kind, name, None)
    return found is None or type(found).__name__ == "getset_descriptor"


def _getter(kind: type, name: str) -> Optional[Function]:
    if not _lost(kind, name):
        return None
    _repairs.note(f"{table.METHODS[name][0]}.{name}", "removed method restored")
    return _GETTERS[name]


def holding(name: str, value: object) -> object:
    return SimpleNamespace(**{name: value})


def owner(instance: object, name: str) -> object:
    """What to read the attribute `name` from: `instance` itself, unless it has lost it."""
    if name not in table.METHODS:
        path = f"{instance.__name__}.{name}" if isinstance(instance, ModuleType) else ""
        lost = path in table.NAMES and not hasattr(instance, name)
        return holding(name, modules.restore(path)) if lost else instance
    if isinstance(instance, type):
        unbound = _getter(instance, name)
        if unbound is None:
            return instance
        return holding(name, lambda self, *arguments, **options: unbound(self)(*arguments, **options))
    getter = _getter(type(instance), name)  # type: ignore[arg-type]
    if getter is None or name in getattr(instance, "__dict__", ()):
        return instance
    return holding(name, getter(instance))


def translate(text: Union[str, bytes], table: Argument, deletechars: Union[str, bytes] = "") -> Union[str, bytes]:
    """Python 2's, whose table may be None, and which deletes first."""
    if isinstance(text, bytes):
        return str(translate(text.decode("latin1"), table, deletechars)).encode("latin1")
    kept = text.translate(dict.fromkeys(deletechars if isinstance(deletechars, bytes) else map(ord, deletechars)))
    return kept if table is None else kept.translate(table)


def translating(value: object) -> object:
    """What to call `translate` on, with two arguments."""
    return holding("translate", functools.partial(translate, value)) if isinstance(value, (str, bytes)) else value


def define(names: Iterable[str]) -> None:
    """Gives the calling module the removed builtins that it uses, short of those that it has its own of."""
    namespace = sys._getframe(1).f_globals
    for name in names:
        if name not in namespace and not hasattr(builtins, name):
            namespace[name] = modules.restore(f"__builtin__.{name}")


def has_raw_bytes(text: str) -> bool:
    """Whether it was read from a file that is not UTF-8."""
    return not text.isascii() and re.search("[\udc80-\udcff]", text) is not None


def _decode(value: Union[str, bytes], encoding: str = "ascii", errors: str = "strict") -> str:
    if isinstance(value, str) and not has_raw_bytes(value):
        return value
    return str(value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value, encoding, errors)


def decoder(function: Function) -> Function:
    """For `unicode(text, encoding)`, whose text has usually been decoded already."""
    return _decode if function is str else function


def refuse_import(path: str) -> None:
    """Fails as Python 3 does on importing `path`."""
    module, _, name = path.partition(".")
    if not modules.exists(module):
        raise ModuleNotFoundError(f"No module named {module!r}", name=module)
    if name and not hasattr(modules.resolve(module), name):
        raise ImportError(f"cannot import name {name!r} from {module!r}", name=module)
