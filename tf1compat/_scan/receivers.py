"""Whose method a call means. A class of the user's, or of any library, may have one of the same name."""

import ast
from typing import Dict, FrozenSet, Iterator, List, Optional, Sequence, Tuple

from tf1compat._scan import calls
from tf1compat._scan.scopes import catalog_path
from tf1compat._scan.uses import NAME, Use

OWN = "own"  # a class of this file
_ARRAY = "ndarray"

_ARRAY_MAKERS = """arange array asarray ascontiguousarray concatenate empty eye float32 float64 frombuffer fromfile
    fromstring full hstack int32 int64 linspace loadtxt ones random.normal random.rand random.randint random.randn
    random.uniform stack uint8 vstack zeros"""
_MAKERS = {
    **{f"numpy.{name}": _ARRAY for name in _ARRAY_MAKERS.split()},
    **{f"scipy.misc.{name}": _ARRAY for name in ("bytescale", "imread", "imresize")},
    **dict.fromkeys(["threading.Thread", "threading.Timer"], "Thread"),
    **dict.fromkeys(["unittest.TestCase", "test.TestCase"], "TestCase"),
    **{
        f"{module}.{kind}ConfigParser": "ConfigParser"
        for module in ("ConfigParser", "configparser")
        for kind in ("", "Raw", "Safe")
    },
}
_KEEP_AN_ARRAY = frozenset("astype clip copy flatten ravel reshape squeeze transpose".split())
_FUNCTIONS = (ast.AsyncFunctionDef, ast.FunctionDef, ast.Lambda)
_NAMING_FIELDS = {"arg": "arg", "MatchMapping": "rest"}


def bindings(tree: ast.AST) -> Iterator[Tuple[str, ast.AST]]:
    """Each name that is bound at or below `tree`, in whichever scope, with the node that binds it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            name = None if isinstance(node.ctx, ast.Load) else node.id
        elif isinstance(node, ast.alias):
            name = node.asname or node.name.partition(".")[0]
        else:
            name = getattr(node, _NAMING_FIELDS.get(type(node).__name__, "name"), None)
        if isinstance(name, str):
            yield name, node


class Receivers:
    def __init__(self, tree: ast.Module, found: Sequence[Use]) -> None:
        self._parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        self._paths = {use.node: use.paths[0] for use in found if use.kind == NAME and len(use.paths) == 1}
        self._globals = {name for node in self._parents if isinstance(node, ast.Global) for name in node.names}
        self._binders: Dict[ast.AST, Dict[str, List[ast.AST]]] = {}

    def owner(self, node: ast.AST, asking: FrozenSet[str] = frozenset()) -> Optional[str]:
        """The class of an expression's value, as the table of methods calls it. None where the file does not show."""
        if isinstance(node, ast.Name):
            if node.id in asking:
                return _ARRAY  # as in `x = x.ravel()`: the other assignments decide
            binders = self._binders_of(node)
            if not any(self._bound_afresh(node.id, binder) for binder in binders):
                return None
            owners = {self._bound_by(binder, asking | {node.id}) for binder in binders}
            return owners.pop() if len(owners) == 1 else None
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and node.func.attr in _KEEP_AN_ARRAY:
                return _ARRAY if self.owner(node.func.value, asking) == _ARRAY else None
            return self._instance_of(node.func)
        if isinstance(node, ast.BinOp) and calls.literal(node.right) is not None:
            return _ARRAY if self.owner(node.left, asking) == _ARRAY else None
        return None

    def parent(self, node: ast.AST) -> Optional[ast.AST]:
        return self._parents.get(node)

    def _instance_of(self, maker: ast.expr) -> Optional[str]:
        path = self._paths.get(maker)
        if path is not None:
            return _MAKERS.get(catalog_path(path) or path.replace("tf1compat.restored.", ""))
        binders = self._binders_of(maker) if isinstance(maker, ast.Name) else []
        return OWN if binders and all(isinstance(binder, ast.ClassDef) for binder in binders) else None

    def _binders_of(self, name: ast.Name) -> List[ast.AST]:
        """Those of the innermost function that has any, or of the file. Inner functions count, for `nonlocal`."""
        scope: ast.AST = name
        while scope in self._parents:
            scope = self._parents[scope]
            if isinstance(scope, (*_FUNCTIONS, ast.Module)):
                if scope not in self._binders:
                    self._binders[scope] = {}
                    for bound, binder in bindings(scope):
                        self._binders[scope].setdefault(bound, []).append(binder)
                if isinstance(scope, ast.Module):
                    return self._with_stars(name.id, self._binders[scope])
                if name.id in self._binders[scope] and name.id not in self._globals:
                    return self._binders[scope][name.id]
        return []

    def _with_stars(self, name: str, binders: Dict[str, List[ast.AST]]) -> List[ast.AST]:
        """A star import may bind any name. One is left out if the top level then binds the name anew."""
        own = binders.get(name, [])
        statements = [self._parents.get(binder) for binder in own if self._bound_afresh(name, binder)]
        at_top = [node.lineno for node in statements if isinstance(node, ast.Assign) and not node.col_offset]
        first = min((getattr(binder, "lineno", 0) for binder in own), default=0)
        settled = first if first in at_top else 0
        return [*own, *(star for star in binders.get("*", ()) if getattr(self._parents[star], "lineno", 0) >= settled)]

    def _bound_afresh(self, name: str, binder: ast.AST) -> bool:
        parent = self._parents.get(binder)
        sources = ast.walk(parent.value) if isinstance(parent, ast.Assign) else iter(())
        return not any(getattr(source, "id", None) == name for source in sources)

    def _bound_by(self, binder: ast.AST, asking: FrozenSet[str]) -> Optional[str]:
        parent = self._parents.get(binder)
        if isinstance(parent, ast.Assign):
            return self.owner(parent.value, asking)
        if isinstance(parent, ast.arguments) and getattr(binder, "arg", "") == "self":
            holder = self._parents[self._parents[parent]]
            if isinstance(holder, ast.ClassDef):
                return self._instance_of(holder.bases[0]) if len(holder.bases) == 1 else None if holder.bases else OWN
        return None
