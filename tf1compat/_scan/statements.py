"""Walks a file's statements in order, binding names as Python would."""

import ast
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

from tf1compat import _project
from tf1compat._catalog import python_names as table
from tf1compat._neighbours import depth
from tf1compat._scan import calls, files, guards, numbers, parsing, uses
from tf1compat._scan.project import Exports, Project, followed_packages
from tf1compat._scan.scopes import Paths, Scope, catalog_path
from tf1compat._scan.uses import Use

_BLOCK_FIELDS = ("body", "orelse", "cases")


class Walker(uses.ExpressionWalker):
    """One per file. Feed it the file's trees in order."""

    def __init__(self, project: Project, path: str) -> None:
        super().__init__()
        self.project, self.path = project, path
        self.functions_defined: Set[str] = set()
        self.gets_numpy_from_neighbour = False
        self._is_conditional = False
        self._pending: List[Tuple[Any, Scope, int]] = []
        self._handlers: Dict[type, Callable[[Any], None]] = {
            ast.Assign: self._assign,
            ast.AnnAssign: self._annotated,
            ast.AugAssign: self._augmented,
            ast.ClassDef: self._class,
            ast.AsyncFunctionDef: self._function,
            ast.FunctionDef: self._function,
            ast.Global: lambda node: self.scope.globals.update(node.names),
            ast.If: self._if,
            ast.Import: self._import,
            ast.ImportFrom: self._import_from,
            ast.Try: self._try,
            ast.With: self._with,
            getattr(ast, "TryStar", ast.Try): self._try,
        }

    @property
    def date(self) -> str:
        return _project.date_of(self.project.file_of(self.path))

    def uses_in(self, tree: ast.Module) -> List[Use]:
        module = self.scope
        self._block(tree.body)
        # A function's body sees what is bound after its `def`, so it waits. One that binds globals goes first.
        while self._pending:
            waiting, self._pending = self._pending, []
            waiting.sort(key=lambda entry: not any(type(node) is ast.Global for node in entry[0].body[:3]))
            for function, parent, self.guard in waiting:
                self.enter_function(function.args, parent)
                self.numbers.enter(function, self.scope)
                self._block(function.body)
        self.numbers.forget_trees()
        self.scope, self.guard = module, 0
        found, self.uses = self.uses, []  # they hold on to the tree
        return [
            use._replace(kind=uses.NAMESAKE)
            if use.kind == uses.METHOD and use.paths[0] in self.functions_defined
            else use
            for use in found
            if use.kind != uses.METHOD or self._may_apply(use)
        ]

    def _may_apply(self, use: Use) -> bool:
        """A method's name says little about its object: leaves out what is plainly something else."""
        name, receiver = use.paths[0], use.node.value
        receiver_name = getattr(receiver, "id", None) or getattr(receiver, "attr", None) or calls.called_name(receiver)
        if name in uses.OF_PACKAGES:
            return self._is_of_package(use)
        if name in ("A", "H"):
            is_sparse_file = any("sparse" in path for paths in self.scope.aliases.values() for path in paths)
            return is_sparse_file and receiver_name not in ("self", "todense", "sum", "mean", "mat", "matrix")
        if use.call is None:
            return False
        if name in table.PYTHON2_METHODS:
            return len(use.call.args) == (name == "has_key")
        if name == "newbyteorder":
            return not receiver_name.startswith("dt")
        if name == "tostring":
            return all(isinstance(calls.literal(argument), str) for argument in use.call.args)
        return name != "fromstring" or "array" in self.scope.aliases

    def _is_of_package(self, use: Use) -> bool:
        name, receiver = use.paths[0], use.node.value
        receiver_name = getattr(receiver, "id", None) or getattr(receiver, "attr", "")
        is_ours = receiver_name == "self" or receiver_name.lower().endswith(("def", "proto"))
        return not is_ours and self.has_imported(uses.OF_PACKAGES[name])

    def _block(self, statements: List[Any]) -> None:
        for statement in statements:
            handler = self._handlers.get(type(statement))
            if handler is not None:
                handler(statement)
            elif type(statement) is ast.Expr:
                self.walk(statement.value)
            else:
                fields = statement._fields
                self.walk(*[getattr(statement, field) for field in fields if field not in _BLOCK_FIELDS])
                if type(statement) is ast.For:
                    self.numbers.iterate(statement.target, statement.iter, self.scope)
                for field in _BLOCK_FIELDS:
                    if field in fields:
                        self._branch(getattr(statement, field), 0)

    def _branch(self, statements: List[Any], guard: int) -> None:
        outer = self.guard, self._is_conditional
        self.guard, self._is_conditional = self.guard | guard, True
        self._block(statements)
        self.guard, self._is_conditional = outer

    def _bind(self, name: str, paths: Paths) -> None:
        self.scope.bind(name, paths, self._is_conditional)

    def _if(self, node: ast.If) -> None:
        guard = 0
        while True:  # a long chain of elif is a deep tree
            self.walk(node.test)
            guard |= self.guard_of_test(node.test)
            self._branch(node.body, guard)
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
        self._branch(node.orelse, guard)

    def _watched(self, statements: List[Any], guard: int, catches_import: bool) -> None:
        outer = self.import_need
        self.import_need = calls.YES if catches_import else outer
        self._branch(statements, guard)
        self.import_need = outer

    def _with(self, node: ast.With) -> None:
        self.walk(node.items)
        is_suppressed = guards.suppresses_import(node)
        self._watched(node.body, (guards.PROBED | guards.HIDING) * is_suppressed, is_suppressed)

    def _try(self, node: ast.Try) -> None:
        guard = guards.of_try(node)
        self.tries += bool(node.handlers)
        self._watched(node.body, guard | guards.HIDING * guards.hides_lost_names(node), guards.catches_import(node))
        for handler in node.handlers:
            self.walk(handler.type)
            if handler.name:
                self.scope.bind(handler.name, (), True)
            self._branch(handler.body, guards.of_handler(handler, guard))
        self._branch(node.orelse, guard & guards.PROBED)
        self.tries -= bool(node.handlers)
        self._block(node.finalbody)

    def _function(self, node: ast.FunctionDef) -> None:
        self.walk(node.decorator_list, node.args, node.returns)
        self._bind(node.name, ())
        self.numbers.define(node)
        self.functions_defined.add(node.name)
        self._pending.append((node, self.scope, self.guard & (guards.BY_VERSION | guards.FALLBACK)))

    def _class(self, node: ast.ClassDef) -> None:
        self.walk(node.decorator_list, node.bases, node.keywords)
        outer, self.scope = self.scope, Scope(self.scope, is_class=True)
        self._block(node.body)
        self.scope = outer
        self._bind(node.name, ())

    def _value_of(self, node: ast.expr) -> Paths:
        if isinstance(node, ast.IfExp):
            return (*self.paths_of(node.body), *self.paths_of(node.orelse))
        if type(node).__name__ in ("Constant", "NameConstant") and calls.literal(node) is None:
            return (calls.NOTHING,)
        if type(node) is ast.Call:
            name = calls.called_name(node)
            if name not in ("__import__", "import_module"):
                return calls.result_of(node, name)
        paths = self.imported_by_string(node) if type(node) is ast.Call else self.paths_of(node)
        if paths:
            # A flag or a constant is a value, not a namespace: `FLAGS = tf.flags.FLAGS` ends the trail.
            return tuple(path for path in paths if not path.rpartition(".")[2].isupper() and "FLAGS" not in path)
        kind = calls.holds(node, self.scope.lookup)
        return (kind,) if kind else ()

    def _assign_to(self, target: Any, value: Any, paths: Paths) -> None:
        if type(target) is ast.Name:
            self._bind(target.id, paths)
            if type(value) is ast.IfExp:
                self.scope.rebound.add(target.id)
        elif isinstance(target, (ast.Tuple, ast.List)):
            items = getattr(value, "elts", ())
            fetched = paths if paths == (calls.FETCHED,) else ()
            parts = [self._value_of(item) for item in items] if len(items) == len(target.elts) else None
            for index, part in enumerate(target.elts):
                self._assign_to(part, None, parts[index] if parts else fetched)
        else:
            self.walk(target)
            if isinstance(target, ast.Subscript):
                self.writes_into(target.value)
            owner = getattr(getattr(target, "value", None), "id", None)
            if isinstance(target, ast.Attribute) and owner and paths and _is_namespace(paths[0]):
                self.scope.members[owner, target.attr] = paths

    def _assign(self, node: ast.Assign) -> None:
        known = len(self.uses)
        self.walk(node.value)
        # Most lines of a model assign the result of an op, and that is quick to see.
        first = self.uses[known] if known < len(self.uses) else None
        is_op = first is not None and first.call is node.value and first.paths[0].startswith("tensorflow.")
        paths = self._value_of(node.value)
        for target in node.targets:
            if is_op and type(target) is ast.Name:
                self.scope.numbers[target.id] = numbers.TENSOR
            else:
                self.numbers.assign(target, node.value, self.scope)
            self._assign_to(target, node.value, paths)

    def _annotated(self, node: ast.AnnAssign) -> None:
        self.walk(node.annotation, node.value)
        if node.value is not None:
            self._assign_to(node.target, node.value, self._value_of(node.value))

    def _augmented(self, node: ast.AugAssign) -> None:
        self.walk(node.value, None if isinstance(node.target, ast.Name) else node.target)
        term = node.value.left if isinstance(node.value, ast.BinOp) else node.value
        if isinstance(node.op, ast.Add) and calls.holds(term, self.scope.lookup) == calls.FETCHED:
            self.pattern(uses.FETCHED_SUM, node)
        # In place, an array keeps its dtype.
        elif self.numbers.in_arithmetic(node.target, node.op, node.value, self.scope) == numbers.SMALL_INTEGERS:
            self.pattern(numbers.SMALL_INTEGERS, node)

    def _is_followed(self, module: str) -> bool:
        top = module.partition(".")[0]
        return top in followed_packages() and self.project.find(self.path, top) is None

    def _import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.imports.append(uses.Import(alias.name, 0, (), node.lineno, self.guard))
            top = alias.name.partition(".")[0]
            if self._is_followed(top):
                self.uses.append(Use(uses.IMPORT, (alias.name,), node, self.guard, self.import_need))
                self._bind(alias.asname or top, (alias.name if alias.asname else top,))
            else:
                self._bind(alias.asname or top, ())

    def _import_from(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        names = tuple(alias.name for alias in node.names)
        self.imports.append(uses.Import(module, node.level, names, node.lineno, self.guard))
        if node.level or not self._is_followed(module):
            self._import_from_neighbour(node)
            return
        for alias in node.names:
            path = module if alias.name == "*" else f"{module}.{alias.name}"
            self.uses.append(
                Use(uses.IMPORT, (path,), node, self.guard, calls.YES if alias.name == "*" else self.import_need)
            )
            if alias.name == "*":
                self.scope.module.starred.append(module)
            else:
                self._bind(alias.asname or alias.name, (path,))

    def _import_from_neighbour(self, node: ast.ImportFrom) -> None:
        neighbour = self.project.find(self.path, node.module or "", node.level)
        names = [alias.name for alias in node.names]
        exports = (
            self.project.exports(neighbour) if neighbour and not self.project.defines(neighbour, names) else Exports()
        )
        if names != ["*"]:
            for alias in node.names:
                self._bind(alias.asname or alias.name, exports.aliases.get(alias.name, ()))
            return
        for name in exports.public:
            self._bind(name, exports.aliases[name])
        self.scope.starred += exports.starred
        self.scope.is_open |= exports.is_open
        self.gets_numpy_from_neighbour |= exports.is_open or any(
            path.endswith("numpy") for name in exports.public for path in exports.aliases[name]
        )


def _is_namespace(path: str) -> bool:
    return catalog_path(path) is not None and path.islower() or path in ("numpy", "scipy")


def _declared_public(tree: ast.Module) -> Optional[List[str]]:
    """The names in `__all__`, with "*" for those that are computed. None without one."""
    declared = None
    for node in tree.body:
        value = getattr(node, "value", None)
        targets = [getattr(node, "target", None), getattr(getattr(value, "func", None), "value", None)]
        if any(getattr(target, "id", "") == "__all__" for target in getattr(node, "targets", targets)):
            declared = (declared or []) + [calls.literal(item) or "*" for item in getattr(value, "elts", [None])]
    return declared


def _exports_of(project: Project, path: str) -> Exports:
    walker, declared = Walker(project, path), None
    for piece in parsing.pieces(files.decode(files.read(path))[0]):
        walker.uses_in(piece.tree)
        declared = _declared_public(piece.tree) or declared
    scope = walker.scope
    # An alias with two meanings keeps both, so that nobody takes it for sure.
    aliases = {name: paths * (1 + (name in scope.rebound)) for name, paths in scope.aliases.items()}
    if declared is None:
        public = frozenset(name for name in aliases if not name.startswith("_"))
        return Exports(aliases, public, tuple(scope.starred), scope.is_open)
    return Exports(aliases, frozenset(declared).intersection(aliases), (), "*" in declared)


def exports_of(project: Project, path: str) -> Exports:
    return depth.with_room_if_needed(lambda: _exports_of(project, path))
