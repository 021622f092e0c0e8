"""Which lines a run may reach, and which it surely does.

Functions are matched by their bare names, so that any mention of a name, even in a string, keeps all its bearers alive.
"""

import ast
import re
from typing import Any, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from tf1compat._scan import calls, files, notebooks, parsing

#: A notebook's cell or 0, and a line.
Place = Tuple[int, int]

_FUNCTIONS = (ast.AsyncFunctionDef, ast.FunctionDef)
_BRANCHING = (ast.BoolOp, ast.DictComp, ast.GeneratorExp, ast.IfExp, ast.Lambda, ast.ListComp, ast.SetComp)
_FINDS_ANY_NAME = frozenset("Fire __init_subclass__ __metaclass__ __subclasses__ getmembers metaclass".split())
_HOLDS_NO_FUNCTIONS = re.compile(r"(?i)(args?|cfg|config|flags|h?params|hps|np|opts?|options|tf)$")
_CALLED_BY_A_RUNNER = re.compile(r"main$|test|.*Test|__\w+__$")
_WORD = re.compile(r"\w+")


class Body:
    """The statements of a function, or of a file, without those of the functions in it."""

    def __init__(self, name: str = "", owner: str = "", is_implicit: bool = False) -> None:
        self.name, self.owner = name, owner
        #: Whether it can be called without being named, as by a decorator or a base class.
        self.is_implicit = is_implicit
        self.places: Set[Place] = set()
        self.mentions: Set[str] = set()
        self.finds_any_name = False
        # What happens whenever the body runs, and what then happens too if its file is the script.
        self.sure_places: Set[Place] = set()
        self.sure_calls: Set[str] = set()
        self.as_script: Optional[Body] = None


def _finds_any_name(node: Any) -> bool:
    """Whether the call may look up a function by a name that is computed."""
    name = getattr(node.func, "id", "")
    if name in ("getattr", "vars") and node.args:
        holder = getattr(node.args[0], "id", None) or getattr(node.args[0], "attr", "")
        is_computed = len(node.args) == 1 or calls.literal(node.args[1]) is None
        return (
            is_computed and not _HOLDS_NO_FUNCTIONS.search(holder) and calls.called_name(node.args[0]) != "parse_args"
        )
    return name in ("eval", "exec", "globals", "locals", "vars")


def _is_main_guard(node: Any) -> bool:
    return type(node) is ast.If and getattr(getattr(node.test, "left", None), "id", "") == "__name__"


class _Outliner:
    def __init__(self) -> None:
        self.top = Body()
        self.top.as_script = Body()
        self.functions: List[Body] = []
        self.cell = self.lines_before = 0

    def add(self, tree: ast.Module) -> None:
        self._collect(tree.body, self.top, None)
        self._note_sure(tree.body, self.top)

    def _place(self, node: Any) -> Place:
        return self.cell, self.lines_before + node.lineno

    def _collect(self, nodes: List[Any], body: Body, owner: Optional[ast.ClassDef]) -> None:
        stack = list(nodes)
        while stack:
            node = stack.pop()
            if hasattr(node, "lineno"):
                body.places.add(self._place(node))
            if isinstance(node, _FUNCTIONS) and body is self.top:
                stack += filter(None, [*node.decorator_list, node.args, node.returns])
                self._add_function(node, owner)
                continue
            if isinstance(node, ast.ClassDef) and body is self.top:
                stack += [*node.decorator_list, *node.bases, *node.keywords]
                body.mentions.update([node.name] if node.decorator_list or owner else [])
                self._collect(node.body, body, node)
                continue
            if isinstance(node, ast.Expr) and isinstance(calls.literal(node.value), str):
                continue  # a docstring, or code that is commented out
            text = calls.literal(node)
            if isinstance(text, str):
                body.mentions.update(_WORD.findall(text))
            elif isinstance(node, ast.alias):
                body.mentions.update([node.name] if node.asname else [])
            else:
                body.mentions.add(getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "arg", ""))
            body.finds_any_name |= isinstance(node, ast.Call) and _finds_any_name(node)
            stack += ast.iter_child_nodes(node)

    def _add_function(self, node: Any, owner: Optional[ast.ClassDef]) -> None:
        plain = ("classmethod", "property", "staticmethod")
        is_decorated = any(getattr(decorator, "id", "") not in plain for decorator in node.decorator_list)
        inherits = owner is not None and any(getattr(base, "id", "") != "object" for base in owner.bases)
        is_implicit = is_decorated or inherits or bool(_CALLED_BY_A_RUNNER.match(node.name))
        function = Body(node.name, owner.name if owner else "", is_implicit)
        self.functions.append(function)
        self._collect(node.body, function, None)
        if not any(isinstance(part, (ast.Yield, ast.YieldFrom)) for part in ast.walk(node)):
            self._note_sure(node.body, function)

    def _note_sure(self, statements: List[Any], body: Body) -> bool:
        """Returns whether the statements that follow are surely run too."""
        for statement in statements:
            if _is_main_guard(statement) and body.as_script:
                self._note_sure(statement.body, body.as_script)
                continue
            is_block = hasattr(statement, "body")
            heads = [getattr(statement, field, None) for field in ("test", "iter")] if is_block else [statement]
            stack = [*filter(None, heads), *getattr(statement, "items", ()), *getattr(statement, "bases", ())]
            while stack:
                node = stack.pop()
                if not isinstance(node, _BRANCHING):
                    body.sure_places.update([self._place(node)] if hasattr(node, "lineno") else [])
                    body.sure_calls.add(self._callee(node))
                    stack += ast.iter_child_nodes(node)
            if isinstance(statement, (ast.ClassDef, ast.With)):
                if not self._note_sure(statement.body, body):
                    return False
            elif not isinstance(statement, _FUNCTIONS) and ast.Return in map(type, ast.walk(statement)):
                return False
        return True

    @staticmethod
    def _callee(node: Any) -> str:
        name = calls.called_name(node)
        runner = getattr(getattr(node, "func", None), "value", None)
        return "main" if name == "run" and "app" in (getattr(runner, "attr", ""), getattr(runner, "id", "")) else name


class Outlines:
    """The bodies of each file, read when they are first asked for."""

    def __init__(self) -> None:
        self._known: Dict[str, _Outliner] = {}

    def _of(self, path: str) -> _Outliner:
        if path not in self._known:
            outliner = self._known[path] = _Outliner()
            try:
                content = files.read(path)
                texts = notebooks.code_cells(content) if files.is_notebook(path) else [(0, files.decode(content)[0])]
                for outliner.cell, text in texts:
                    for tree, outliner.lines_before, _ in parsing.pieces(text):
                        outliner.add(tree)
            except (files.UnreadableError, RecursionError):
                outliner.top.finds_any_name = True
        return self._known[path]

    def dead(self, paths: Iterable[str], libraries: Iterable[str]) -> Dict[str, Set[Place]]:
        """The lines that no run of these files reaches. Every function of the `libraries` may be called."""
        outlines = {path: self._of(path) for path in paths}
        called = {function for path in libraries for function in self._of(path).functions}
        waiting = {function for outline in outlines.values() for function in outline.functions} - called
        woken = [*called, *(outline.top for outline in outlines.values())]
        mentions: Set[str] = set()
        while woken:
            mentions.update(*(body.mentions for body in woken))
            if any(body.finds_any_name for body in woken) or not _FINDS_ANY_NAME.isdisjoint(mentions):
                return {}
            woken = [
                function
                for function in waiting
                if (function.is_implicit or function.name in mentions)
                and (not function.owner or function.owner in mentions or "Test" in function.owner)
            ]
            waiting.difference_update(woken)
        return {
            path: set().union(*(body.places for body in outline.functions if body in waiting)) - outline.top.places
            for path, outline in outlines.items()
        }

    def sure(self, scripts: Iterable[str], imports: Dict[str, List[Tuple[Place, str]]]) -> Dict[str, Set[Place]]:
        """The lines that every run of one of the scripts comes to. `imports` has each file that they may load."""
        by_name: Dict[str, List[Tuple[str, Body]]] = {}
        for path in imports:
            for function in self._of(path).functions:
                name = function.owner if function.name == "__init__" else function.name
                by_name.setdefault(name, []).append((path, function))
        tops = [(script, self._of(script).top) for script in scripts]
        waiting, seen = [*tops, *((script, top.as_script) for script, top in tops if top.as_script)], set()
        found: Dict[str, Set[Place]] = {}
        while waiting:
            path, body = waiting.pop()
            if body not in seen:
                seen.add(body)
                found.setdefault(path, set()).update(body.sure_places)
                waiting += [(other, self._of(other).top) for place, other in imports[path] if place in body.sure_places]
                waiting += self._callees(path, body, by_name)
        return found

    @staticmethod
    def _callees(path: str, body: Body, by_name: Dict[str, List[Tuple[str, Body]]]) -> Iterator[Tuple[str, Body]]:
        for name in body.sure_calls:
            bearers = by_name.get(name, [])
            nearest = [bearer for bearer in bearers if bearer[0] == path] or bearers
            if len(nearest) == 1:
                yield nearest[0]
