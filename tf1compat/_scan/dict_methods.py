"""Rewrites the methods of Python 2's dicts, where what surrounds the call makes the successor mean the same."""

import ast
from typing import Any, Optional, Tuple

from tf1compat._scan import calls
from tf1compat._scan.edits import Editor

#: A span of the text, and what takes its place.
Edit = Tuple[Tuple[int, int], str]

_CONSUMERS = frozenset("OrderedDict all any dict enumerate join list max min set sorted sum tuple zip".split())
_LOOSER_THAN_IN = (ast.Assert, ast.Assign, ast.BoolOp, ast.If, ast.IfExp, ast.Return, ast.While, ast.comprehension)
_HAS_KEY = r"""([\w.]+)\.has_key\(\s*([\w.]+|'[^'\\\n]*'|"[^"\\\n]*")\s*\)"""


def _is_only_iterated(call: ast.Call, parent: Any) -> bool:
    """A view does for an iterator, unless `next` is called on it."""
    return getattr(parent, "iter", None) is call or (calls.called_name(parent) in _CONSUMERS and call in parent.args)


def edit(editor: Editor, call: Any, parent: Any) -> Optional[Edit]:
    name = call.func.attr
    if name == "has_key":
        is_negated = isinstance(getattr(parent, "op", None), ast.Not)
        match = editor.match(_HAS_KEY, call) if is_negated or isinstance(parent, _LOOSER_THAN_IN) else None
        is_whole = match and not any(isinstance(part, ast.Call) for part in ast.walk(call.func))
        return (match.span(), f"{match[2]} in {match[1]}") if match and is_whole else None
    span = editor.find_attribute(call.func)
    if span and (name.startswith("view") or (name.startswith("iter") and _is_only_iterated(call, parent))):
        return span, name[4:]
    return None
