"""A file with Python 2's names runs without `--python2`. If it divides integers, it may mean to round down."""

import ast
import warnings
from typing import Collection

from tf1compat._catalog import python_names as table
from tf1compat._neighbours.kinds import Operand
from tf1compat._neighbours.trees import expression, runtime_call

_TELLING_BUILTINS = frozenset("basestring raw_input unichr unicode xrange".split())


def quotient(dividend: Operand, divisor: Operand, sign: str) -> Operand:
    if type(dividend) is type(divisor) is int and divisor and dividend % divisor:
        advice = f"Python 2 rounded this division down, and the file uses its {sign}. You may need --python2."
        warnings.warn(advice, RuntimeWarning, stacklevel=2)
    return dividend / divisor


def _sign_of_python2(tree: ast.Module, builtins: Collection[str], probed: Collection[ast.AST]) -> str:
    names = set(_TELLING_BUILTINS.intersection(builtins))
    methods, bound = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            bound |= {node.name.partition(".")[0], node.asname}
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in table.PYTHON2_METHODS:
            takes_the_dict = node.args and node.func.attr != "has_key"  # type: ignore[attr-defined]
            if not takes_the_dict and node.func not in probed:
                methods.add(node.func.attr)  # type: ignore[attr-defined]
    if "pandas" in bound:
        methods.discard("iteritems")
    return "" if "division" in bound else min((names - bound) | methods, default="")


class _Watcher(ast.NodeTransformer):
    def __init__(self, sign: str) -> None:
        self.sign, self.has_changed = sign, False

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        self.has_changed = True
        return runtime_call("quotient", node, node.left, node.right, expression(repr(self.sign), node))


def watch(tree: ast.Module, builtins: Collection[str], probed: Collection[ast.AST]) -> bool:
    """Has each `/` of such a file warn where the two Pythons differ. Whether the tree has changed."""
    watcher = _Watcher(_sign_of_python2(tree, builtins, probed))
    if watcher.sign:
        watcher.visit(tree)
    return watcher.has_changed
