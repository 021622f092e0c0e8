"""Recognizes code that is prepared for a name to be missing."""

import ast
import functools
import re
from typing import List, Set

from tf1compat._scan import calls

# Bits, since guards nest.
PROBED = 1  # in a `try` that names the error of a missing name, and goes on
CAUGHT = 2  # in a `try` that goes on after any error
FALLBACK = 4  # in a handler of the error of a missing name
BY_VERSION = 8  # under an `if` about a version, or about whether a name exists
HIDING = 16  # in a `try` under which a name from before 1.15 stays missing

_MISSING = {"AttributeError", "ImportError", "ModuleNotFoundError", "NameError"}
_CATCH_AN_IMPORT = {"BaseException", "Exception", "ImportError", "ModuleNotFoundError"}
_ABOUT_VERSIONS = re.compile(r"(?i)version|^(hasattr|dir)$|py(thon)?_?[23]")


def _caught(handler: ast.ExceptHandler) -> Set[str]:
    kinds = getattr(handler.type, "elts", [handler.type])
    return {"Exception" if kind is None else getattr(kind, "id", "") for kind in kinds}


def _gives_up(block: List[ast.stmt]) -> bool:
    function = getattr(getattr(block[-1], "value", None), "func", None)
    return isinstance(block[-1], ast.Raise) or getattr(function, "id", getattr(function, "attr", "")) == "exit"


def of_try(node: ast.Try) -> int:
    caught = {name for handler in node.handlers if not _gives_up(handler.body) for name in _caught(handler)}
    if caught & _MISSING:
        return PROBED
    if not caught & {"BaseException", "Exception"}:
        return 0
    only_looks = all(
        isinstance(statement, (ast.Import, ast.ImportFrom))
        or isinstance(getattr(statement, "value", None), (ast.Name, ast.Attribute))
        for statement in node.body
    )
    return PROBED if only_looks else CAUGHT


def hides_lost_names(node: ast.Try) -> bool:
    """As at run time: a clause names the error of a missing name, or drops any error unread."""
    return any(
        _caught(handler) & {"AttributeError", "ImportError", "ModuleNotFoundError"}
        or (_caught(handler) & {"BaseException", "Exception", "StandardError"} and not handler.name)
        for handler in node.handlers
    )


def catches_import(node: ast.Try) -> bool:
    """Whether the import of an unsupported name raises in the body, as it does for any handler that would catch it."""
    return any(_caught(handler) & _CATCH_AN_IMPORT for handler in node.handlers)


def suppresses_import(node: ast.With) -> bool:
    suppressing = [item.context_expr for item in node.items if calls.called_name(item.context_expr) == "suppress"]
    return any(
        getattr(kind, "id", "") in _CATCH_AN_IMPORT for call in suppressing for kind in getattr(call, "args", ())
    )


def of_handler(handler: ast.ExceptHandler, of_body: int) -> int:
    return FALLBACK if of_body == PROBED or _caught(handler) & _MISSING else of_body


@functools.lru_cache(maxsize=1 << 12)
def is_about_versions(name: str) -> bool:
    return _ABOUT_VERSIONS.search(name) is not None
