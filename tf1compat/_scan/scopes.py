"""Tracks what the names of a file stand for."""

import ast
import functools
from typing import Dict, List, Optional, Set, Tuple

from tf1compat import _catalog
from tf1compat._catalog import python_names as table
from tf1compat._scan import calls
from tf1compat._scan.project import PYTHON2_BUILTINS, TENSORFLOW_ROOTS, Aliases

Paths = Tuple[str, ...]

_IN_CATALOG = {"tensorflow": "", "keras": "_keras", "tf_slim": "contrib.slim"}
_CUSTOMARY = {"np": ("numpy",), "numpy": ("numpy",), "scipy": ("scipy",), "tf": ("tensorflow",)}
_SPELLINGS = [
    ("tf1compat.v1", "tensorflow"),
    ("tf1compat.restored.keras", "keras"),
    ("tensorflow.compat.v1", "tensorflow"),
]


def catalog_path(path: str) -> Optional[str]:
    """Where the TensorFlow catalog has this absolute path, if it is TensorFlow's at all."""
    for spelling, plain in _SPELLINGS:
        while f"{path}.".startswith(f"{spelling}."):
            path = plain + path[len(spelling) :]
    root, _, rest = path.partition(".")
    return f"{_IN_CATALOG[root]}.{rest}".strip(".") if root in TENSORFLOW_ROOTS else None


def split_chain(node: ast.expr) -> Tuple[ast.expr, Tuple[str, ...]]:
    """`a` and ("b", "c") for `a.b.c`."""
    attributes: Tuple[str, ...] = ()
    while type(node) is ast.Attribute:
        attributes = (node.attr, *attributes)
        node = node.value
    return node, attributes


def _star_brings(module: str, name: str) -> bool:
    in_catalog = catalog_path(module)
    if in_catalog is not None:
        return name in _catalog.members(in_catalog)
    hidden = table.NOT_STARRED.get("numpy" if module == "scipy" else module, "").split()
    return name not in hidden and any(f"{home}.{name}" in table.NAMES for home in (module, table.home_of(module, name)))


@functools.lru_cache(maxsize=1 << 14)
def _extended(roots: Paths, attributes: Tuple[str, ...]) -> Paths:
    return tuple(".".join((root, *attributes)) for root in roots if root[0] != "<")


class Scope:
    def __init__(self, parent: Optional["Scope"] = None, is_class: bool = False) -> None:
        # What a class body binds is not seen by the scopes inside it.
        self.parent: Optional[Scope] = parent.parent if parent and parent.is_class else parent
        self.module: Scope = parent.module if parent else self
        self.is_class: bool = is_class
        self.aliases: Aliases = {}
        #: What `numbers` knows of each variable.
        self.numbers: Dict[str, str] = {}
        self.globals: Set[str] = set()
        self.starred: List[str] = []
        #: Whether an `import *` may have brought names that cannot be seen.
        self.is_open = False
        #: The names that stand for one thing here and another there.
        self.rebound: Set[str] = set()
        #: Aliases kept in attributes, such as `self.slim`.
        self.members: Dict[Tuple[str, str], Paths] = parent.members if parent else {}

    def bind(self, name: str, paths: Paths, is_conditional: bool) -> None:
        holder = self.module if name in self.globals else self
        aliases = holder.aliases
        if name in aliases and aliases[name] not in (paths, (calls.NOTHING,)):
            if paths == (calls.NOTHING,):
                return  # as for a package that is not installed
            holder.rebound.add(name)
        if name in aliases and (is_conditional or name in self.globals):
            earlier = [path for path in aliases[name] if path not in paths and path[0] != "<"]
            paths = (*paths, *earlier[:4])
        aliases[name] = paths

    def holder(self, name: str) -> Optional["Scope"]:
        scope: Optional[Scope] = self
        while scope is not None and name not in scope.aliases:
            scope = scope.parent
        return scope

    def lookup(self, name: str) -> Paths:
        scope: Optional[Scope] = self
        while scope is not None:
            paths = scope.aliases.get(name)
            if paths is not None:
                return paths
            scope = scope.parent
        for module in reversed(self.module.starred):
            if _star_brings(module, name):
                return (f"{module}.{name}",)
        if self.module.is_open and name in _CUSTOMARY:
            return _CUSTOMARY[name]
        return (f"__builtin__.{name}",) if name in PYTHON2_BUILTINS else ()

    def resolve(self, name: str, roots: Paths, attributes: Tuple[str, ...]) -> Paths:
        """The paths that `name.attributes` may stand for, where `name` stands for `roots`."""
        if self.members and attributes and (name, attributes[0]) in self.members:
            roots, attributes = self.members[name, attributes[0]], attributes[1:]
        return _extended(roots, attributes)
