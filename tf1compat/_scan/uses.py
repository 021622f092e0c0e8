"""Walks a syntax tree and reports each use of a library's name, through whatever alias."""

import ast
import functools
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set, Tuple

from tf1compat._catalog import python_names as table
from tf1compat._catalog import releases
from tf1compat._catalog.python_names import defaults
from tf1compat._scan import calls, guards, numbers
from tf1compat._scan.project import followed_packages
from tf1compat._scan.scopes import Paths, Scope, catalog_path, split_chain

# The kinds of use.
NAME = "name"
IMPORT = "import"
IMPORT_BY_STRING = "import by string"
METHOD = "method"  # its path is the bare name of a method that some objects lost
NAMESAKE = "namesake"  # the same, in a file that defines a function of that name
DEFAULT = "default"  # its paths are a function, and the arguments with a changed default that the call leaves out
PATTERN = "pattern"  # its path is one of the following

SHUFFLE_REPEAT = "shuffle().repeat()"
FETCHED_SUM = "adding up fetched values"
ARRAY_OF_TENSORS = "np.array of tensors"
AXIS_FIRST = "tf.concat or tf.split with the axis first"
UNIVERSAL_NEWLINES = "open() with mode U"
WRITING_VALUES = "writing into .values"

#: Attributes that a neighbour's objects lost, and that neighbour.
OF_PACKAGES = {name: package for name, package in releases.ATTRIBUTES}
_METHODS = frozenset([*table.METHODS, *OF_PACKAGES])
_ADAPTED = frozenset(path for path, row in table.NAMES.items() if row.when)
_BY_KEYWORD = {path: row.most_positional for path, row in releases.NAMES.items() if row.most_positional is not None}
_LOADS_BY_NAME = frozenset(
    "execfile load_module load_source locate run_module run_path spec_from_file_location".split()
)
_NOT_CHILDREN = frozenset("ctx op ops attr id arg conversion kind lineno is_async type_comment name".split())
_LEAVES = frozenset([type(None), *(type(ast.parse(text, mode="eval").body) for text in ("1", "''", "b''", "None"))])


class Use(NamedTuple):
    kind: str
    paths: Paths  # more than one where an alias depends on a condition
    node: Any
    guard: int
    need: int = calls.NO  # of a function's adapter; for an import, whether it needs the real thing at once
    root: Paths = ()  # what the leftmost name stands for
    call: Optional[ast.Call] = None
    scope: Optional[Scope] = None


class Import(NamedTuple):
    module: str
    level: int
    names: Tuple[str, ...]  # of `from module import`
    line: int
    guard: int
    cell: int = 0

    @property
    def top(self) -> str:
        return "" if self.level else self.module.partition(".")[0]

    @property
    def is_optional(self) -> bool:
        """Whether the code goes on without it, or it is the second choice."""
        return bool(self.guard & (guards.PROBED | guards.CAUGHT | guards.FALLBACK))


def _find_child_fields(kind: Any) -> Tuple[str, ...]:
    fields = () if kind in _LEAVES else getattr(kind, "_fields", ())
    return tuple(field for field in fields if field not in _NOT_CHILDREN)


_child_fields: Callable[[Any], Tuple[str, ...]] = functools.lru_cache(maxsize=None)(_find_child_fields)


class ExpressionWalker:
    def __init__(self) -> None:
        self.scope = Scope()
        self.guard = 0
        self.tries = 0  # how many `try` statements are around, handlers included
        self.import_need = calls.NO
        self.uses: List[Use] = []
        self.imports: List[Import] = []
        #: Whether it loads a module whose name is computed.
        self.imports_by_name = False
        self.numbers = numbers.Numbers(self.paths_of)
        self.assigned_paths: Set[str] = set()
        self._special: Dict[type, Callable[[Any, List[Any]], None]] = {
            ast.Attribute: self._attribute,
            ast.Call: self._call,
            ast.BinOp: self._arithmetic,
            ast.FormattedValue: self._field,
            ast.IfExp: self._choice,
            ast.Lambda: self._lambda,
            **dict.fromkeys([ast.DictComp, ast.GeneratorExp, ast.ListComp, ast.SetComp], self._comprehension),
        }

    def walk(self, *nodes: Any) -> None:
        """With a stack of its own: this is where the time goes, and a sum of many terms is a deep tree."""
        stack, special, lookup, Name = list(nodes), self._special, self.scope.lookup, ast.Name
        while stack:
            node = stack.pop()
            kind = type(node)
            if kind is Name:
                if type(node.ctx) is not ast.Load:
                    self.scope.bind(node.id, (), True)
                    continue
                known = lookup(node.id)
                if known and known[-1][0] != "<":
                    self._chain(node, None, stack)
            elif kind in _LEAVES:
                continue
            elif kind in special:
                special[kind](node, stack)
            elif kind is list:
                stack += node
            else:
                for field in _child_fields(kind):
                    stack.append(getattr(node, field))

    def paths_of(self, node: ast.expr) -> Paths:
        root, attributes = split_chain(node)
        return self.scope.resolve(root.id, self.scope.lookup(root.id), attributes) if type(root) is ast.Name else ()

    def pattern(self, which: Optional[str], node: ast.AST) -> None:
        if which:
            self.uses.append(Use(PATTERN, (which,), node, self.guard))

    def _attribute(self, node: ast.Attribute, stack: List[Any]) -> None:
        if type(node.ctx) is ast.Load:
            self._chain(node, None, stack)
        else:
            self.assigned_paths.update(self.paths_of(node))
            stack.append(node.value)

    def _chain(self, node: Any, call: Optional[ast.Call], stack: List[Any]) -> Paths:
        root: Any
        root, attributes = split_chain(node)
        paths: Paths = ()
        if type(root) is ast.Name:
            roots = self.scope.lookup(root.id)
            if roots or self.scope.members:
                paths = self.scope.resolve(root.id, roots, attributes)
        else:
            stack.append(root)
        if paths:
            need = calls.needs_adapter(paths[0], call, self.scope.lookup) if paths[0] in _ADAPTED else calls.NO
            if call and paths[0] in _BY_KEYWORD:
                need = calls.YES if len(call.args) > _BY_KEYWORD[paths[0]] else calls.NO
            if paths[0] not in self.assigned_paths:
                self.uses.append(Use(NAME, paths, node, self.guard, need, roots, call, self.scope))
        elif not _METHODS.isdisjoint(attributes):
            part = node
            while part is not root:
                if part.attr in _METHODS:
                    self.uses.append(Use(METHOD, (part.attr,), part, self.guard, call=call if part is node else None))
                part = part.value
        return paths

    def _call(self, node: ast.Call, stack: List[Any]) -> None:
        stack += node.args
        for keyword in node.keywords:
            stack.append(keyword.value)
        function: Any = node.func
        paths = self._chain(function, node, stack)
        name = function.attr if type(function) is ast.Attribute else getattr(function, "id", "")
        if name in _TELLING_CALLS and (node.args or name == "repeat"):
            _TELLING_CALLS[name](self, node, paths)
        if paths and paths[0] in defaults.DEFAULTS:
            self._leans_on_defaults(paths[0], node)
        self.imports_by_name |= name in _LOADS_BY_NAME
        if not paths:
            self.pattern(self.numbers.in_call(node, name, self.scope), node)

    def has_imported(self, package: str) -> bool:
        return any(found.top == package for found in self.imports)

    def _leans_on_defaults(self, path: str, call: ast.Call) -> None:
        rows = defaults.left_out(path, len(call.args), [str(keyword.arg) for keyword in call.keywords])
        if rows:
            self.uses.append(Use(DEFAULT, (path, *(row.argument for row in rows)), call, self.guard))

    def _resize(self, call: ast.Call, paths: Paths) -> None:
        if not paths and isinstance(call.func, ast.Attribute) and self.has_imported("PIL"):
            self._leans_on_defaults(defaults.RESIZE, call)

    def writes_into(self, array: ast.expr) -> None:
        if getattr(array, "attr", "") == "values" and self.has_imported("pandas"):
            self.pattern(WRITING_VALUES, array)

    def _shuffle(self, call: ast.Call, paths: Paths) -> None:
        if paths == ("numpy.random.shuffle",):
            self.writes_into(call.args[0])

    def _repeat(self, call: Any, paths: Paths) -> None:
        if calls.called_name(getattr(call.func, "value", None)) == "shuffle":
            self.pattern(SHUFFLE_REPEAT, call)

    def _append(self, call: Any, paths: Paths) -> None:
        name = getattr(getattr(call.func, "value", None), "id", "")
        holder = self.scope.holder(name)
        if holder and holder.aliases[name] == (calls.SEQUENCE,) and calls.may_be_row(call.args[0], self.scope.lookup):
            holder.aliases[name] = (calls.ROWS,)

    def _array(self, call: ast.Call, paths: Paths) -> None:
        items = getattr(call.args[0], "elts", ()) if paths[:1] == ("numpy.array",) else ()
        makers = [path for item in items if isinstance(item, ast.Call) for path in self.paths_of(item.func)]
        if any(path.startswith("tensorflow.") for path in makers):
            self.pattern(ARRAY_OF_TENSORS, call)

    def _axis_first(self, call: ast.Call, paths: Paths) -> None:
        first = call.args[0].operand if isinstance(call.args[0], ast.UnaryOp) else call.args[0]
        if type(calls.literal(first)) is int and not self.guard and not self.tries:
            if any(catalog_path(path) in ("concat", "split") for path in paths):
                self.pattern(AXIS_FIRST, call)

    def _open(self, call: ast.Call, paths: Paths) -> None:
        for mode in (*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")):
            if calls.literal(mode) in table.UNIVERSAL_MODES:
                self.uses.append(Use(PATTERN, (UNIVERSAL_NEWLINES,), mode, self.guard, root=paths, call=call))

    def _load(self, call: ast.Call, paths: Paths) -> None:
        # Only a pickle has an encoding.
        if paths == ("numpy.load",) and any(keyword.arg == "encoding" for keyword in call.keywords):
            self.pattern(None if numbers.allows_pickle(call) else numbers.PICKLED_LOAD, call)

    def _getattr(self, call: ast.Call, paths: Paths) -> None:
        name = calls.literal(call.args[1]) if len(call.args) == 2 else None
        owners = self.paths_of(call.args[0])
        if isinstance(name, str) and name.isidentifier() and owners:
            self.uses.append(Use(NAME, tuple(f"{owner}.{name}" for owner in owners), call, self.guard))

    def _import_module(self, call: ast.Call, paths: Paths) -> None:
        name, imported = calls.literal(call.args[0]), self.imported_by_string(call)
        if isinstance(name, str) and all(part.isidentifier() for part in name.split(".")):
            # It may well be written on the way, so it is followed but not asked for.
            self.imports.append(Import(name, 0, (), call.lineno, self.guard | guards.CAUGHT))
        else:
            self.imports_by_name = True
        if imported:
            self.uses.append(Use(IMPORT_BY_STRING, (name,), call, self.guard, self.import_need))

    @staticmethod
    def imported_by_string(node: Any) -> Paths:
        function = calls.called_name(node)
        name = calls.literal(node.args[0]) if function in ("__import__", "import_module") and node.args else None
        if not isinstance(name, str) or name.partition(".")[0] not in followed_packages():
            return ()
        return (
            name if function == "import_module" or len(node.args) + len(node.keywords) > 1 else name.partition(".")[0],
        )

    def _arithmetic(self, node: ast.BinOp, stack: List[Any]) -> None:
        stack += (node.left, node.right)
        self.pattern(self.numbers.in_arithmetic(node.left, node.op, node.right, self.scope), node)

    def _field(self, node: ast.FormattedValue, stack: List[Any]) -> None:
        stack += (node.value, node.format_spec)
        self.pattern(self.numbers.in_field(node, self.scope), node)

    def guard_of_test(self, test: ast.expr) -> int:
        stack: List[Any] = [test]
        while stack:
            node = stack.pop()
            kind = type(node)
            if kind is list:
                stack += node
            elif kind in (ast.Name, ast.Attribute) and guards.is_about_versions(getattr(node, "id", "") or node.attr):
                return guards.BY_VERSION
            else:
                stack += [getattr(node, field) for field in _child_fields(kind)]
        return 0

    def _choice(self, node: ast.IfExp, stack: List[Any]) -> None:
        stack.append(node.test)
        outer = self.guard
        self.guard |= self.guard_of_test(node.test)
        self.walk(node.body, node.orelse)
        self.guard = outer

    def enter_function(self, parameters: ast.arguments, parent: Scope) -> None:
        self.scope = Scope(parent)
        named = [*getattr(parameters, "posonlyargs", ()), *parameters.args, *parameters.kwonlyargs]
        for parameter in filter(None, [*named, parameters.vararg, parameters.kwarg]):
            self.scope.aliases[parameter.arg] = (calls.PARAMETER,)

    def _lambda(self, node: ast.Lambda, stack: List[Any]) -> None:
        stack += (node.args.defaults, node.args.kw_defaults)
        outer = self.scope
        self.enter_function(node.args, outer)
        self.walk(node.body)
        self.scope = outer

    def _comprehension(self, node: Any, stack: List[Any]) -> None:
        stack.append(node.generators[0].iter)
        outer, self.scope = self.scope, Scope(self.scope)
        for index, loop in enumerate(node.generators):
            self.walk(loop.ifs, loop.target, loop.iter if index else None)
            self.numbers.iterate(loop.target, loop.iter, self.scope)
        self.walk(*([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]))
        self.scope = outer


_TELLING_CALLS: Dict[str, Callable[[ExpressionWalker, ast.Call, Paths], None]] = {
    "__import__": ExpressionWalker._import_module,
    "append": ExpressionWalker._append,
    "array": ExpressionWalker._array,
    "concat": ExpressionWalker._axis_first,
    "file": ExpressionWalker._open,
    "getattr": ExpressionWalker._getattr,
    "import_module": ExpressionWalker._import_module,
    "load": ExpressionWalker._load,
    "open": ExpressionWalker._open,
    "repeat": ExpressionWalker._repeat,
    "resize": ExpressionWalker._resize,
    "shuffle": ExpressionWalker._shuffle,
    "split": ExpressionWalker._axis_first,
}
