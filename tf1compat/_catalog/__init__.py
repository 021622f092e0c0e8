"""Says of each TensorFlow 1.15 name whether it is native, supplied or unsupported. Never imports TensorFlow.

Paths are dotted and start below `tf`; "" is the top level.
"""

import functools
import importlib
import os
import pkgutil
from typing import Dict, Iterator, List, Optional, Tuple

from tf1compat._catalog import contrib_files, lost_names
from tf1compat._catalog.merging import Table, merge
from tf1compat._catalog.rows import NATIVE, REST, SUPPLIED, UNSUPPORTED, Entry, Modules, join

__all__ = ["NATIVE", "REST", "SUPPLIED", "UNSUPPORTED", "Entry", "explain", "join", "lookup", "members", "walk"]

_FOLDER = os.path.dirname(__file__)
_PRIVATE_ROOTS = ("compiler", "core", "python", "tools")


@functools.lru_cache(maxsize=None)
def _files(group: str) -> List[str]:
    return sorted(found.name for found in pkgutil.iter_modules([os.path.join(_FOLDER, group)]))


def _link_modules(table: Table, status: str) -> Table:
    """Enters every module in its parent, unless a row there says that it is something else."""
    for path in list(table):
        while path:
            path, _, name = path.rpartition(".")
            entries = table.setdefault(path, {})
            entry = entries.get(name, Entry(status))
            if entry.status != UNSUPPORTED and not entry.alias and not entry.source:
                entries[name] = entry._replace(is_module=True)
    return table


def _read(group: str, files: List[str]) -> Dict[str, Modules]:
    return {f"{group}/{file}.py": importlib.import_module(f"{__name__}.{group}.{file}").MODULES for file in files}


@functools.lru_cache(maxsize=None)
def _public() -> Table:
    native = Entry(NATIVE)
    recorded: Table = {"": dict.fromkeys(_PRIVATE_ROOTS, Entry(NATIVE, is_module=True))}
    with open(os.path.join(_FOLDER, "public-1.15.txt"), encoding="ascii") as lines:
        for line in lines:
            module, _, name = line.strip().rpartition(".")
            recorded.setdefault(module, {})[name] = native
    # A file of contrib is read only when its namespace is used.
    unread = {
        name: Entry(SUPPLIED, is_module=True, is_lost=name in lost_names.NAMESPACES) for name in _files("contrib")
    }
    namespaces: Dict[str, Modules] = {f"contrib/{name}.py": {"contrib": [{name: unread[name]}]} for name in unread}
    return _link_modules(
        merge({**namespaces, **_read("public", _files("public")), **lost_names.within("")}, recorded), SUPPLIED
    )


@functools.lru_cache(maxsize=None)
def _private() -> Table:
    recorded = merge(_read("private", ["by_diff"]), {})
    by_hand = _read("private", [file for file in _files("private") if file != "by_diff"])
    return _link_modules(merge(by_hand, recorded), NATIVE)


@functools.lru_cache(maxsize=None)
def _contrib(namespace: str) -> Table:
    files = _read("contrib", [namespace] if namespace in _files("contrib") else [])
    return _link_modules(merge({**files, **lost_names.within(namespace)}, {}), SUPPLIED)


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
        found = entries.get(name) or entries.get(REST) or contrib_files.left_out(module, name)
        module = join(module, name)
        if found is None:
            return module, None
        entry = found._replace(is_lost=True) if entry.is_lost else found
        if entry.alias:
            rest = parts[index + 1 :]
            decided, target = lookup(".".join([entry.alias, *rest]))
            module += decided[len(entry.alias) :]
            if target is None:
                return module, None
            status = entry.status if target.status == NATIVE else target.status
            difference = entry.difference or target.difference
            return module, target._replace(status=status, difference=difference, is_lost=entry.is_lost)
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
