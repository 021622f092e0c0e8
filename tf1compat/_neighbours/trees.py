"""Small tools for the files that rewrite syntax trees."""

import ast
from typing import Any, Iterator, List, Optional, TypeVar

Node = TypeVar("Node", bound=ast.AST)

RUNTIME = "__tf1compat__"
SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef, ast.GeneratorExp, ast.SetComp, ast.DictComp)


def placed(new: Node, where: ast.AST) -> Node:
    """`new`, with the position of `where` on each of its nodes."""
    for node in ast.walk(new):
        if "lineno" in node._attributes:
            ast.copy_location(node, where)
    return new


def statements(code: str, where: ast.AST) -> List[ast.stmt]:
    return [placed(statement, where) for statement in ast.parse(code).body]


def expression(code: str, where: ast.AST) -> Any:
    return placed(ast.parse(code, mode="eval").body, where)


def runtime_call(function: str, where: ast.AST, *arguments: ast.expr) -> ast.Call:
    call = expression(f"{RUNTIME}.{function}()", where)
    call.args = list(arguments)
    return call


def string_of(node: Optional[ast.AST]) -> Optional[str]:
    value = getattr(node, "s" if type(node).__name__ == "Str" else "value", None)
    return value if isinstance(value, str) else None


def prepend(tree: ast.Module, code: str) -> None:
    """Adds statements after the docstring and the `__future__` imports."""
    index = 0 if ast.get_docstring(tree, clean=False) is None else 1
    while index < len(tree.body) and getattr(tree.body[index], "module", None) == "__future__":
        index += 1
    if index < len(tree.body):
        tree.body[index:index] = statements(code, tree.body[index])


def in_scope(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes below `scope`, without the insides of the scopes that it holds."""
    waiting = list(ast.iter_child_nodes(scope))[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, SCOPES):
            waiting += list(ast.iter_child_nodes(node))[::-1]


def key_of(node: ast.Subscript) -> Any:
    return node.slice.value if type(node.slice).__name__ == "Index" else node.slice  # type: ignore[attr-defined]


def last_name(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")
