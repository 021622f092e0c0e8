"""Repairs in the syntax tree for what NumPy's operators once took: a list as an index of several axes, an array of one
element stored in a slot, and a comparison with a list of another shape. Also pandas's chained assignment.

An ordinary subscript stays as it is, and an ordinary store only gains a `try`, which costs nothing.
"""

import ast
import copy
import sys
from typing import Any, Dict, List, Optional, Set, Tuple, Union

from tf1compat._neighbours.trees import RUNTIME, expression, key_of, last_name, runtime_call, statements, string_of

_GIVE_LISTS = frozenset("broadcast_arrays list map meshgrid tolist zip".split())
_EFFECTS = ("Await", "Call", "NamedExpr", "Yield", "YieldFrom")
_LITERALS = ("Bytes", "Constant", "Dict", "JoinedStr", "NameConstant", "Num", "Str")
# The NumPy that refuses the store needs Python 3.11, before which a `try` is not free.
_GUARDS_STORES = sys.version_info >= (3, 11)


def _is_list(node: Optional[ast.AST]) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_list(node.left) or _is_list(node.right)
    if isinstance(node, ast.Call):
        return last_name(node.func) in _GIVE_LISTS
    return isinstance(node, (ast.List, ast.ListComp))


def _names_of_lists(tree: ast.Module) -> Set[str]:
    """The variables, attributes and parameters that are given a list somewhere in the file."""
    given: List[Tuple[str, Optional[ast.AST]]] = []
    functions: Dict[str, ast.FunctionDef] = {}
    calls = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                pairs = zip(getattr(target, "elts", ()), getattr(node.value, "elts", ()))
                given += [(last_name(name), value) for name, value in [(target, node.value), *pairs]]
        elif isinstance(node, ast.FunctionDef):
            functions[node.name] = node
            given.append((f"{node.name}()", getattr(node.body[-1], "value", None)))
        elif isinstance(node, ast.Call):
            calls.append(node)
    for call in calls:
        function = functions.get(last_name(call.func))
        if function is not None:
            given += zip([parameter.arg for parameter in function.args.args if parameter.arg != "self"], call.args)
            given += [(keyword.arg or "", keyword.value) for keyword in call.keywords]
    names = {name for name, value in given if name and _is_list(value)}
    return names | {name for name, value in given if name and _label(value) in names}


def _label(node: Any) -> str:
    return f"{last_name(node.func)}()" if isinstance(node, ast.Call) else last_name(node)


def _is_repeatable(node: ast.AST) -> bool:
    effects = [part for part in ast.walk(node) if type(part).__name__ in _EFFECTS]
    return all(
        isinstance(part, ast.Call) and last_name(getattr(part.func, "value", part)) == RUNTIME for part in effects
    )


def _is_slot(target: ast.AST) -> bool:
    if not isinstance(target, ast.Subscript):
        return False
    parts = getattr(target.slice, "elts", [target.slice])
    return not any(isinstance(part, ast.Slice) or isinstance(getattr(part, "value", None), str) for part in parts)


def _filled(code: str, where: ast.AST, **parts: ast.AST) -> List[ast.stmt]:
    """The statements `code`, with a copy of each of `parts` in the place of its name."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            if node.id not in parts:
                return node
            part: Any = copy.copy(parts[node.id])
            if hasattr(part, "ctx"):
                part.ctx = node.ctx
            return part

    return [Filler().visit(statement) for statement in statements(code, where)]


class Indexer(ast.NodeTransformer):
    def __init__(self, tree: ast.Module, meets_frames: bool) -> None:
        self.meets_frames = meets_frames
        self.has_changed = False
        self.lists = _names_of_lists(tree)

    def _call(self, function: str, where: ast.AST, *arguments: ast.expr) -> ast.Call:
        self.has_changed = True
        return runtime_call(function, where, *arguments)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node  # `Callable[[int], int]` is no index

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        key = key_of(node)
        is_flat = isinstance(key, ast.List) and all(type(item).__name__ in _LITERALS for item in key.elts)
        if last_name(key) in self.lists and _is_repeatable(key):
            node.value = self._call("taking_list", node.value, node.value, key)
        elif (_is_list(key) and not is_flat) or _label(key) in self.lists:
            node.value = self._call("taking_lists", node.value, node.value)
        if isinstance(node.ctx, ast.Store):
            is_indexer = getattr(node.value, "attr", "") in ("at", "iat", "iloc", "ix", "loc")
            self._write_through(node.value.value if is_indexer else node.value)  # type: ignore[attr-defined]
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and any(keyword.arg == "inplace" for keyword in node.keywords):
            self._write_through(node.func.value)
        return node

    def _write_through(self, column: ast.expr) -> None:
        """`column` is about to be changed, and may be `frame[name]` or `frame.name`."""
        if self.meets_frames and isinstance(column, (ast.Attribute, ast.Subscript)):
            if getattr(column.value, "id", "") != "self":
                column.value = self._call("writing_through", column.value, column.value)

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        """A failing `assert a == b` fails either way, and pytest can only explain it as it is written."""
        is_equality = isinstance(node.test, ast.Compare) and isinstance(node.test.ops[0], ast.Eq)
        self.generic_visit(node.test if is_equality else node)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        sides = [node.left, *node.comparators]
        if len(sides) > 2 or not isinstance(node.ops[0], (ast.Eq, ast.NotEq)):
            return node
        if any(isinstance(getattr(side, "value", getattr(side, "n", None)), (int, float)) for side in sides):
            return node
        has_list = any(isinstance(side, ast.List) or last_name(side) in self.lists for side in sides)
        has_word = isinstance(node.left, ast.Name) and node.left.id != "__name__" and string_of(sides[1]) is not None
        if not has_list and not has_word:
            return node
        call = self._call("compare_shapes", node, *sides, expression(repr(isinstance(node.ops[0], ast.Eq)), node))
        if has_list:
            return call
        is_other = expression(f"{last_name(node.left)}.__class__ is not {RUNTIME}.TEXT", node)
        return ast.copy_location(ast.IfExp(is_other, call, node), node)

    def _store(self, target: ast.expr, value: str, where: ast.stmt) -> List[ast.stmt]:
        """Stores the variable `value`."""
        if not _is_slot(target) or not _is_repeatable(target):
            return _filled(f"TARGET = {value}", where, TARGET=target)
        self.has_changed = True
        code = f"try: TARGET = {value}\nexcept {RUNTIME}.REFUSALS: TARGET = {RUNTIME}.slot_value({value})"
        return _filled(code, where, TARGET=target)

    def visit_Assign(self, node: ast.Assign) -> Union[ast.stmt, List[ast.stmt]]:
        self.generic_visit(node)
        if not _GUARDS_STORES or len(node.targets) > 1 or type(node.value).__name__ in _LITERALS:
            return node
        targets = getattr(node.targets[0], "elts", node.targets)
        if not any(map(_is_slot, targets)) or any(isinstance(target, ast.Starred) for target in targets):
            return node
        if targets is node.targets and isinstance(node.value, ast.Name):
            return self._store(targets[0], node.value.id, node)
        names = [f"__stored{index}__" for index in range(len(targets))]
        pattern = names[0] if targets is node.targets else f"[{', '.join(names)}]"
        stores = [line for target, name in zip(targets, names) for line in self._store(target, name, node)]
        unpacking = _filled(f"{pattern} = VALUE", node, VALUE=node.value)
        return [*unpacking, *stores, *statements(f"del {', '.join(names)}", node)]

    def visit_AugAssign(self, node: ast.AugAssign) -> Union[ast.stmt, List[ast.stmt]]:
        self.generic_visit(node)
        target: Any = node.target
        if not _GUARDS_STORES or not _is_slot(target) or type(node.value).__name__ in _LITERALS:
            return node
        self.has_changed = True
        if _is_repeatable(node):
            code = f"try: pass\nexcept {RUNTIME}.REFUSALS: {RUNTIME}.expect_slot(); pass"
            guard: Any = statements(code, node)[0]
            again = ast.AugAssign(target, node.op, runtime_call("only_item", node, node.value))
            guard.body, guard.handlers[0].body[1] = [node], ast.copy_location(again, node)
            return guard
        if isinstance(target.value, ast.Subscript):  # pandas counts references to notice a chained assignment
            return node
        code = "__owner__ = OWNER; __key__ = KEY; __stored__ = __owner__[__key__]"
        reading = _filled(code, node, OWNER=target.value, KEY=key_of(target))
        storing = self._store(expression("__owner__[__key__]", node), "__stored__", node)
        node.target = ast.copy_location(ast.Name("__stored__", ast.Store()), target)
        return [*reading, node, *storing, *statements("del __owner__, __key__, __stored__", node)]
