"""Repairs in the syntax tree: removed methods, removed builtins, and code that probes for Python 2."""

import ast
from types import CodeType
from typing import Any, Iterable, List, Optional, Set, Union

from tf1compat._catalog import python_names as table
from tf1compat._neighbours import doubtful_division, indexing, one_element
from tf1compat._neighbours.trees import RUNTIME, expression, in_scope, prepend, runtime_call, statements, string_of

_PYTHON2_NAMES = {path for path, row in table.NAMES.items() if row.python2}
_PYTHON2_MODULES = {path for path, row in table.MODULES.items() if row.python2}


def _names_in(modules: Iterable[str]) -> Set[str]:
    return {path.rpartition(".")[2] for path in _PYTHON2_NAMES if path.rpartition(".")[0] in modules}


BUILTINS = _names_in(["__builtin__"])
ATTRIBUTES = {*table.METHODS, *_names_in(table.NEVER_OVERLAID)}
_TRIGGERS = BUILTINS | ATTRIBUTES | _PYTHON2_MODULES | _names_in(["itertools", "urllib"]) | {"translate"}


def may_need_repair(code: CodeType) -> bool:
    """A quick look at the names in compiled code, which spares most files the walk over their tree."""
    return one_element.is_at_home_in(code.co_names) or _uses_removed_name(code)


def _uses_removed_name(code: CodeType) -> bool:
    if not _TRIGGERS.isdisjoint(code.co_names):
        return True
    for constant in code.co_consts:
        if type(constant) is str and constant in table.UNIVERSAL_MODES:
            return True
        if type(constant) is CodeType and _uses_removed_name(constant):
            return True
    return False


def _local_names(function: ast.FunctionDef) -> Set[str]:
    bound = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    outside = [function.args, *function.decorator_list]
    also_global = {getattr(node, "id", "") for part in outside for node in ast.walk(part)}
    for node in in_scope(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, ast.Global):
            also_global.update(node.names)
    return bound - also_global


def _catches(handler: ast.ExceptHandler, *names: str) -> bool:
    return handler.type is not None and any(getattr(node, "id", None) in names for node in ast.walk(handler.type))


def _has_fallback(handler: ast.ExceptHandler) -> bool:
    if handler.type is not None and not _catches(handler, "ImportError", "ModuleNotFoundError", "Exception"):
        return False
    return any(isinstance(node, (ast.Import, ast.ImportFrom, ast.Assign)) for node in ast.walk(handler))


def _python2_import(statement: ast.stmt) -> Optional[str]:
    """The first name that the statement imports and only Python 2 had."""
    paths = []
    if isinstance(statement, ast.Import):
        paths = [alias.name for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        paths = [statement.module, *(f"{statement.module}.{alias.name}" for alias in statement.names)]
    return next((path for path in paths if path in _PYTHON2_MODULES or path in _PYTHON2_NAMES), None)


def _probed_methods(node: ast.Try) -> List[ast.Attribute]:
    """The methods of Python 2 whose absence the statement is ready for."""
    parts = [part for statement in node.body for part in ast.walk(statement)] if node.handlers else []
    is_expected = any(_catches(handler, "AttributeError") for handler in node.handlers)
    called = set() if is_expected else {part.func for part in parts if isinstance(part, ast.Call)}
    attributes = [part for part in parts if isinstance(part, ast.Attribute)]
    return [part for part in attributes if part.attr in table.PYTHON2_METHODS and part not in called]


class Repairer(ast.NodeTransformer):
    """Routes what may have been removed through the run-time module, which decides by the object at hand."""

    attributes = ATTRIBUTES
    builtins = BUILTINS
    #: The modules that have some of `attributes`.
    modules = table.NEVER_OVERLAID

    def __init__(self, tree: ast.Module) -> None:
        self.imported = one_element.imported_by(tree)
        self.meets_arrays = one_element.is_at_home_in(self.imported)
        self.uses_runtime = self.has_python2_method = False
        self.builtins_used: Set[str] = set()
        self.builtins_probed: Set[str] = set()
        self.attributes_probed: Set[ast.AST] = set()

    def rewrite(self, tree: ast.Module) -> None:
        self.visit(tree)
        if self.meets_arrays:
            indexer = indexing.Indexer(tree, "pandas" in self.imported)
            indexer.visit(tree)
            self.uses_runtime |= indexer.has_changed

    def call(self, function: str, where: ast.AST, *arguments: ast.expr) -> ast.Call:
        self.uses_runtime = True
        return runtime_call(function, where, *arguments)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.builtins and isinstance(node.ctx, ast.Load):
            self.builtins_used.add(node.id)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        """A local variable named `file` is no reason to define the builtin, which `import *` would spread."""
        outside, self.builtins_used = self.builtins_used, set()
        self.generic_visit(node)
        if self.builtins_used:
            self.builtins_used -= _local_names(node)
        self.builtins_used |= outside
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if node.attr in self.attributes and isinstance(node.ctx, ast.Load) and node not in self.attributes_probed:
            self.has_python2_method |= node.attr in table.PYTHON2_METHODS
            node.value = self.call("owner", node.value, node.value, expression(repr(node.attr), node.value))
        return node

    def visit_match_case(self, node: Any) -> Any:
        # A pattern admits dotted names, but no calls.
        pattern, node.pattern = node.pattern, None
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = getattr(node.func, "id", None)
        if name == "unicode" and len(node.args) + len(node.keywords) > 1:
            node.func = self.call("decoder", node.func, node.func)
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "translate" and len(node.args) == 2:
            node.func.value = self.call("translating", node.func.value, node.func.value)
        elif name in ("open", "file") or getattr(getattr(node.func, "value", None), "id", None) in ("io", "codecs"):
            self._drop_universal_newlines(node)
        elif self.meets_arrays and name in one_element.CONVERSIONS and len(node.args) == 1:
            if not isinstance(node.args[0], ast.Starred):
                node.args = [self.call("convertible", node.args[0], expression(name, node.func), node.args[0])]
        elif self.meets_arrays and one_element.calls_math(node):
            node.args[0] = self.call("scalar", node.args[0], node.args[0])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if self.meets_arrays and isinstance(node.op, ast.Mod) and one_element.formats_a_number(string_of(node.left)):
            node.right = self.call("formattable", node.right, node.right)
        return node

    def _drop_universal_newlines(self, call: ast.Call) -> None:
        modes = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
        for mode in modes:
            text = string_of(mode)
            if text in table.UNIVERSAL_MODES:
                setattr(mode, mode._fields[0], table.UNIVERSAL_MODES[text])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Union[ast.stmt, List[ast.stmt]]:
        names = {alias.name for alias in node.names}
        if node.level or node.module not in self.modules or names.isdisjoint(self.attributes):
            return node
        self.uses_runtime = True
        lines = []
        for alias in node.names:
            owner = f"__import__({node.module!r}, globals(), None, [{alias.name!r}])"
            if alias.name in self.attributes:
                owner = f"{RUNTIME}.owner({owner}, {alias.name!r})"
            lines.append(f"{alias.asname or alias.name} = {owner}.{alias.name}")
        return statements("\n".join(lines), node)

    def visit_Try(self, node: ast.Try) -> ast.stmt:
        """Code that tries the Python 2 way and has another at hand must go on finding Python 3."""
        if any(_catches(handler, "NameError") for handler in node.handlers) or self._only_names_one(node):
            for statement in node.body:
                self.builtins_probed.update(getattr(part, "id", "") for part in ast.walk(statement))
        self.attributes_probed.update(_probed_methods(node))
        if any(_has_fallback(handler) for handler in node.handlers):
            for index, statement in enumerate(node.body):
                path = _python2_import(statement)
                if path is not None:
                    self.uses_runtime = True
                    node.body[index:index] = statements(f"{RUNTIME}.refuse_import({path!r})", statement)
                    break
        self.generic_visit(node)
        return node

    @staticmethod
    def _only_names_one(node: ast.Try) -> bool:
        first = node.body[0]
        return isinstance(first, (ast.Expr, ast.Assign)) and isinstance(first.value, ast.Name) and bool(node.handlers)


def repair(tree: ast.Module) -> ast.Module:
    repairer = Repairer(tree)
    repairer.rewrite(tree)
    builtins = sorted(repairer.builtins_used - repairer.builtins_probed)
    if builtins or repairer.has_python2_method:
        repairer.uses_runtime |= doubtful_division.watch(tree, builtins, repairer.attributes_probed)
    if repairer.uses_runtime or builtins:
        lines = [f"import {table.OURS}runtime as {RUNTIME}"]
        if builtins:
            lines.append(f"{RUNTIME}.define({builtins!r})")
        prepend(tree, "\n".join(lines))
    return tree
