"""Migrated code imports the view before any package that `tf1compat.toml` includes, since that starts their repairs."""

import ast
from typing import List, Sequence

from tf1compat._scan import parsing
from tf1compat._scan.edits import Editor

_VIEW = "tf1compat.v1"


def _modules(node: ast.stmt) -> List[str]:
    if isinstance(node, ast.ImportFrom) and not node.level:
        return [f"{node.module}.{alias.name}." for alias in node.names]
    return [f"{alias.name}." for alias in node.names] if isinstance(node, ast.Import) else []


def with_the_view_first(text: str, include: Sequence[str]) -> str:
    editor, packages = Editor(text), tuple(f"{name}." for name in include)
    for piece in parsing.pieces(text) if include else ():
        editor.lines_before = piece.lines_before
        for node in () if piece.python2_syntax else piece.tree.body:
            if any(module.startswith(packages) for module in _modules(node)):
                start = editor.start(node)
                ending = "; " if node.col_offset else f"  # noqa: F401{editor.line_end}"
                editor.replace((start, start), f"import {_VIEW}{ending}")
                return editor.result()
            if any(module.startswith(f"{_VIEW}.") for module in _modules(node)):
                return text
    return text
