"""Says of each TensorFlow 1.15 name whether it is native, supplied or unsupported. Never imports TensorFlow.

Paths are dotted and start below `tf`; "" is the top level.
"""

import functools
import importlib
import os
import pkgutil
from typing import Dict, Iterator, List, Optional, Tuple

from tf1compat._catalog.rows import NATIVE, REST, SUPPLIED, UNSUPPORTED, Entry, Modules

__all__ = ["NATIVE", "REST", "SUPPLIED", "UNSUPPORTED", "Entry", "explain", "join", "lookup", "members", "walk"]

Table = Dict[str, Dict[str, Entry]]

_FOLDER = os.path.dirname(__file__)
_PRIVATE_ROOTS = ("compiler", "core", "python", "tools")


def join(module: str, name: str) -> str:
    return f"{module}.{name}" if module else name


@functools.lru_cache(maxsize=None)
def _files(group: str) -> List[str]:
    return sorted(found.name for found in pkgutil.iter_modules([os.path.join(_FOLDER, group)]))


def _add(table: Table, modules: Modules) -> None:
    for path, rows in modules.items():
        entries = table.setdefault(path, {})
        for row in rows:
            for name, entry in row.items():
                earlier = entries.get(name, Entry(NATIVE))
                difference = entry.difference or earlier.difference
                entries[name] = (entry if entry.status else earlier)._replace(difference=difference)


def _link_modules(table: Table, status: str) -> None:
    """Enters every module in its parent, unless a row there says that it is something else."""
    for path in list(table):
        while path:
            path, _, name = path.rpartition(".")
            entries = table.setdefault(path, {})
            entry = entries.get(name, Entry(status))
            if entry.status != UNSUPPORTED and not entry.alias and not entry.source:
                entries[name] = entry._replace(is_module=True)


def _read(group: str, files: List[str], table: Table, status: str) -> Table:
    for file in files:
        _add(table, importlib.import_module(f"{__name__}.{group}.{file}").MODULES)
    _link_modules(table, status)
    return table


@functools.lru_cache(maxsize=None)
def _public() -> Table:
    native = Entry(NATIVE)
    table: Table = {"": dict.fromkeys(_PRIVATE_ROOTS, Entry(NATIVE, is_module=True))}
    table["contrib"] = {name: Entry(SUPPLIED, is_module=True) for name in _files("contrib")}
    with open(os.path.join(_FOLDER, "public-1.15.txt"), encoding="ascii") as lines:
        for line in lines:
            module, _, name = line.strip().rpartition(".")
            table.setdefault(module, {})[name] = native
    return _read("public", _files("public"), table, SUPPLIED)


@functools.lru_cache(maxsize=None)
def _private() -> Table:
    return _read("private", _files("private"), {}, NATIVE)


@functools.lru_cache(maxsize=None)
def _contrib(namespace: str) -> Table:
    return _read("contrib", [namespace] if namespace in _files("contrib") else [], {}, SUPPLIED)


def members(module: str) -> Dict[str, Entry]:
    """The entries of a module by name, with REST where it passes other names through."""
    root, _, below = module.partition(".")
    if root == "contrib" and below:
        return _contrib(below.partition(".")[0]).get(module, {})
    return (_private() if root in _PRIVATE_ROOTS else _public()).get(module, {})


def lookup(path: str) -> Tuple[str, Optional[Entry]]:
    """The entry that decides `path`, and the part of `path` that it stands for. No entry: 1.15 has no such name.

    What follows a class, a function or an unsupported namespace is decided by that. A name that is an alias reports
    the fate of its target, but counts as supplied where that is native.
    """
    module, entry = "", Entry(NATIVE, is_module=True)
    parts = path.split(".") if path else []
    for index, name in enumerate(parts):
        entries = members(module)
        module = join(module, name)
        found = entries.get(name) or entries.get(REST)
        if found is None:
            return module, None
        entry = found
        if entry.alias:
            rest = parts[index + 1 :]
            decided, target = lookup(".".join([entry.alias, *rest]))
            module += decided[len(entry.alias) :]
            if target is None:
                return module, None
            status = entry.status if target.status == NATIVE else target.status
            return module, target._replace(status=status, difference=entry.difference or target.difference)
        if not entry.is_module:
            break
    return module, entry


def walk(module: str = "") -> Iterator[Tuple[str, Entry]]:
    """Every listed name at or below `module`, parents first."""
    for name, entry in sorted(members(module).items()):
        if name != REST:
            yield join(module, name), entry
            if entry.is_module:
                yield from walk(join(module, name))


def explain(path: str, entry: Entry) -> str:
    """The message for an unsupported name."""
    return f"tf.{path} {entry.reason}\n{entry.way_out}"
