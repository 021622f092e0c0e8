"""Gives a tree that was read from Python 2 source the meaning that it had there."""

import ast
import os
from typing import Any, Iterator, List, Set, Union

from tf1compat._catalog import python_names as table
from tf1compat._neighbours import python2_mixing, python2_syntax, rewrite
from tf1compat._neighbours.trees import (
    RUNTIME,
    SCOPES,
    expression,
    in_scope,
    last_name,
    placed,
    prepend,
    statements,
    string_of,
)


def translate(tree: ast.Module, path: str) -> ast.Module:
    translator = _Translator(tree, path)
    _leak_comprehension_variables(tree)
    _hoist_globals(tree)
    python2_mixing.Escapes().visit(tree)
    translator.rewrite(tree)
    if "numba" not in translator.imported:
        python2_mixing.Mixer(tree).visit(tree)
    builtins = sorted(translator.builtins_used)
    prepend(tree, f"import {table.OURS}python2_runtime as {RUNTIME}\n{RUNTIME}.define({builtins!r})")
    return tree


def translate_expression(tree: ast.Module) -> ast.Expression:
    """For `eval`, whose text is the tree's last statement. It may be given a namespace that has nothing of ours."""
    translator = _Translator(tree, "<string>")
    translator.visit(tree)
    python2_mixing.Mixer(python2_mixing.Escapes().visit(tree)).visit(tree)
    value = tree.body[-1].value  # type: ignore[attr-defined]
    for node in ast.walk(value):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in translator.builtins_used:
            node.func = expression(f"{RUNTIME}.builtin({last_name(node.func)!r}, {{**globals(), **locals()}})", node)
    for node in ast.walk(value):
        if isinstance(node, ast.Attribute) and last_name(node.value) == RUNTIME:
            node.value = expression(f"__import__('{table.OURS}python2_runtime', fromlist='_')", node)
    return ast.Expression(value)


def _blocks(scope: ast.AST) -> Iterator[List[ast.stmt]]:
    for node in [scope, *(node for node in in_scope(scope) if not isinstance(node, SCOPES))]:
        for field in ("body", "orelse", "finalbody"):
            if isinstance(getattr(node, field, None), list):
                yield getattr(node, field)


def _after_docstring(scope: Union[ast.Module, ast.FunctionDef]) -> int:
    return 0 if ast.get_docstring(scope, clean=False) is None else 1


def _hoist_globals(scope: Union[ast.Module, ast.FunctionDef]) -> None:
    """Python 2 let `global` come after the name's first use."""
    declarations = []
    for block in list(_blocks(scope)):
        for index, statement in enumerate(block):
            if isinstance(statement, ast.Global):
                declarations.append(statement)
                block[index] = placed(ast.Pass(), statement)
    if not isinstance(scope, ast.Module):
        scope.body[_after_docstring(scope) : _after_docstring(scope)] = declarations


def _is_float(node: ast.expr) -> bool:
    return type(node).__name__ in ("Constant", "Num") and isinstance(getattr(node, node._fields[0]), float)


def _names(node: ast.AST) -> Set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _read_outside_comprehensions(node: ast.AST) -> Set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    read = {name for child in ast.iter_child_nodes(node) for name in _read_outside_comprehensions(child)}
    return read.difference(*(_names(loop.target) for loop in getattr(node, "generators", ())))


def _leak_comprehension_variables(scope: ast.AST) -> None:
    """The variables of a list comprehension outlived it. Those that are read are assigned after its statement."""
    read = _read_outside_comprehensions(scope)
    for block in list(_blocks(scope)):
        for statement in list(block):
            if not isinstance(statement, (ast.Assign, ast.AugAssign, ast.Expr)):
                continue
            assigned = set().union(*(_names(target) for target in getattr(statement, "targets", ())))
            leaked: Set[str] = set()
            for comprehension in [node for node in in_scope(statement) if isinstance(node, ast.ListComp)]:
                for loop in comprehension.generators:
                    for name in sorted(_names(loop.target) & read - assigned):
                        leaked.add(name)
                        loop.ifs.insert(0, expression(f"not __leaked__.update({name}={name})", loop.target))
            if leaked:
                after = [f"if {name!r} in __leaked__: {name} = __leaked__[{name!r}]" for name in sorted(leaked)]
                index = block.index(statement)
                block[index + 1 : index + 1] = statements("\n".join([*after, "del __leaked__"]), statement)
                block[index:index] = statements("__leaked__ = {}", statement)


class _ClassVariables(ast.NodeTransformer):
    """A list comprehension in a class body saw the variables of the class."""

    def __init__(self) -> None:
        self.bound: Set[str] = set()

    def hand_over(self, scope: ast.ClassDef) -> None:
        for statement in scope.body:
            if isinstance(statement, (ast.ClassDef, ast.FunctionDef)):
                self.bound.add(statement.name)
            elif isinstance(statement, ast.Delete):
                self.bound -= _names(statement)
            else:
                self.visit(statement)

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.ListComp):
            names = ", ".join(sorted(_names(node) & self.bound))
            call = expression(f"(lambda {names}: 0)({names})", node)
            call.func.body = node
            return call if names else node
        if isinstance(node, ast.Assign):
            node.value = self.visit(node.value)  # type: ignore[assignment]
            self.bound.update(*(_names(target) for target in node.targets if not isinstance(target, ast.Subscript)))
            return node
        return node if isinstance(node, SCOPES) else self.generic_visit(node)


class _Translator(rewrite.Repairer):
    attributes = rewrite.ATTRIBUTES | table.PYTHON2_ATTRIBUTES
    builtins = rewrite.BUILTINS | table.PYTHON2_BUILTINS
    modules = table.NEVER_OVERLAID | {"math", "numpy", "operator", "pickle", "random"}

    def __init__(self, tree: ast.Module, path: str) -> None:
        super().__init__(tree)
        self.futures = python2_syntax.futures(tree)
        self.folder = os.path.dirname(os.path.abspath(path))
        self.depth = 0
        #: Code that also runs on Python 3 tells bytes from text by itself.
        self.knows_bytes = any(last_name(node) in ("bytes", "binary_type", "PY2", "PY3") for node in ast.walk(tree))
        self.divisions = 0  # that may be of integers

    def visit_Try(self, node: ast.Try) -> ast.stmt:
        # Here, code that probes for Python 2 is to find it.
        self.generic_visit(node)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        if node.name:  # it outlived the handler
            node.body[:0] = statements(f"{node.name} = __caught__", node.type or node)
            node.name = "__caught__"
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        super().visit_BinOp(node)
        if isinstance(node.op, ast.Div) and "division" not in self.futures:
            self.divisions += not any(_is_float(side) for side in (node.left, node.right))
            return self.call("divide", node, node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div) or "division" in self.futures:
            return node
        self.divisions += not _is_float(node.value)
        if isinstance(node.target, ast.Name):
            quotient = self.call("divide_in_place", node, expression(node.target.id, node.target), node.value)
            return ast.copy_location(ast.Assign(targets=[node.target], value=quotient), node)
        node.target.value = self.call("DividingMembers", node.target.value, node.target.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        super().visit_Call(node)
        name = getattr(node.func, "id", None)
        if name in ("str", "unicode") and len(node.args) == 1:
            node.func = self.call("formatter", node.func, node.func)
        elif name in ("eval", "exec") and node.args and not isinstance(node.args[0], ast.Starred):
            inherited = [expression(repr(value), node) for value in (name, sorted(self.futures))]
            node.args[0] = self.call("executable", node.args[0], node.args[0], expression(name, node), *inherited)
            if name == "exec" and len(node.args) == 1 and self.depth:
                node.args[0] = self.call("in_function", node.args[0], node.args[0])
        elif name == "isinstance" and len(node.args) == 2 and not self.knows_bytes:
            kinds = node.args[1].elts if isinstance(node.args[1], ast.Tuple) else node.args
            kinds[:] = [self.call("string_kinds", kind, kind) if last_name(kind) == "str" else kind for kind in kinds]
        elif name in ("range", "xrange"):
            node.args = [self._whole(argument) for argument in node.args]
        return node

    def _whole(self, node: Any) -> Any:
        """Where only an integer will do, a rounded float is one: Python 3 and NumPy 1.11 both took it."""
        is_rounded = isinstance(node, ast.Call) and last_name(node.func) in ("ceil", "floor", "round")
        return self.call("whole", node, node) if is_rounded else node

    def visit_Slice(self, node: ast.Slice) -> ast.AST:
        self.generic_visit(node)
        node.lower, node.upper = self._whole(node.lower), self._whole(node.upper)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        unpacking = string_of(node.returns)
        if unpacking:
            node.returns = None
            node.body[_after_docstring(node) : _after_docstring(node)] = statements(unpacking, node.body[0])
        _leak_comprehension_variables(node)
        _hoist_globals(node)
        self.depth, earlier_divisions = self.depth + 1, self.divisions
        super().visit_FunctionDef(node)
        self.depth -= 1
        if self.divisions > earlier_divisions:
            node.decorator_list.append(expression(f"{RUNTIME}.keep_from_autograph", node))
        if any(isinstance(part, ast.Yield) for part in in_scope(node)):
            guard: Any = statements("try: pass\nexcept StopIteration: return", node.body[-1])[0]
            guard.body = node.body[_after_docstring(node) :]
            node.body[_after_docstring(node) :] = [guard]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        earlier_divisions = self.divisions
        self.generic_visit(node)
        return self.call("keep_from_autograph", node, node) if self.divisions > earlier_divisions else node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        self.generic_visit(node)
        _ClassVariables().hand_over(node)
        members = {statement.name for statement in node.body if isinstance(statement, ast.FunctionDef)}
        for statement in node.body:
            if isinstance(statement, ast.Assign):
                members.update(getattr(target, "id", "") for target in statement.targets)
        if "__metaclass__" in members:
            node.keywords.append(placed(ast.keyword("metaclass", expression(f"{RUNTIME}.build_class", node)), node))
        if members & table.PYTHON2_PROTOCOLS:
            node.body += statements(f"{RUNTIME}.complete_protocols()", node.body[-1])
        return node

    def _is_sibling(self, module: str) -> bool:
        stem = os.path.join(self.folder, module.partition(".")[0])
        if "absolute_import" in self.futures or not os.path.isfile(os.path.join(self.folder, "__init__.py")):
            return False
        return any(os.path.isfile(stem + ending) for ending in (".py", ".so", os.sep + "__init__.py"))

    @staticmethod
    def _relative_or(relative: str, absolute: ast.stmt) -> ast.stmt:
        """A file in a package's folder is part of the package only when it is imported as such."""
        choice: Any = statements(f"if globals().get('__package__'): {relative}", absolute)[0]
        choice.orelse = [absolute]
        return choice

    def visit_Import(self, node: ast.Import) -> List[ast.stmt]:
        imports: List[ast.stmt] = []
        for alias in node.names:
            single: ast.stmt = ast.copy_location(ast.Import([alias]), node)
            if self._is_sibling(alias.name):
                package, _, module = alias.name.rpartition(".")
                top = alias.name.partition(".")[0]
                relative = f"from .{package} import {module} as {alias.asname or top}"
                if package and not alias.asname:
                    relative += f"; from . import {top}"
                single = self._relative_or(relative, single)
            imports.append(single)
        return imports

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Union[ast.stmt, List[ast.stmt]]:
        module = node.module or ""
        is_sibling = not node.level and self._is_sibling(module)
        if self.depth and node.names[0].name == "*":
            level = "1 if globals().get('__package__') else 0" if is_sibling else node.level
            return statements(f"{RUNTIME}.import_all(__import__({module!r}, globals(), None, ['*'], {level}))", node)
        if module == "math" and not is_sibling and node.names[0].name == "*":
            return [node, *statements(f"ceil, floor = {RUNTIME}.ceil, {RUNTIME}.floor", node)]
        if is_sibling:
            names = ", ".join(f"{alias.name} as {alias.asname}" if alias.asname else alias.name for alias in node.names)
            return self._relative_or(f"from .{module} import {names}", node)
        return super().visit_ImportFrom(node)
