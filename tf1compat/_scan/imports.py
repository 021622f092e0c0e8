"""Rewrites import statements."""

import ast
import re
from typing import Dict, List, Optional, Tuple

from tf1compat._catalog import python_names as table
from tf1compat._catalog.rows import Entry
from tf1compat._scan.edits import GAP, Editor, dotted
from tf1compat._scan.project import TENSORFLOW_ROOTS
from tf1compat._scan.scopes import catalog_path

RESTORED = "tf1compat.restored"

_MODULES_WITH_ROWS = frozenset(path.rpartition(".")[0] for path in table.NAMES)
_ONE_ALIAS = rf"(?P<module>\w+(?:{GAP}\.{GAP}\w+)*)(?:{GAP}\bas\b{GAP}\w+)?{GAP},?{GAP}"


# Successors that SciPy 1.1 lacks: code that names them would stop working there.
_TOO_NEW = re.compile(r"scipy\.(datasets\.|.*(trapezoid|gibrat)$)")


def successor(row: Entry) -> str:
    """What can be written for a removed name on every release, if anything."""
    return row.target if row.is_moved and not _TOO_NEW.match(row.target) else ""


def module_of(target: str) -> Optional[str]:
    """The module that a moved name is to be imported from, if one serves on every release."""
    module = target.rpartition(".")[0]
    is_importable = "." not in module or module.startswith(("collections.", "http.", "scipy.", "urllib.", "xml"))
    return module if module and is_importable and "._" not in module else None


def removed(path: str) -> Optional[Entry]:
    """The row for a path that no longer imports, and that we can bring back."""
    _, row = table.lookup(path)
    return row if row is not None and row.is_restored else None


def _in_view(path: str) -> Optional[str]:
    if path.partition(".")[0] not in TENSORFLOW_ROOTS or f"{path}.".startswith("tensorflow.compat.v2."):
        return None
    return f"{RESTORED}.{path}" if path.startswith("keras") else f"tf1compat.v1.{catalog_path(path)}".rstrip(".")


def new_module(path: str) -> Optional[str]:
    """What to import in the place of a module, if anything."""
    row = removed(path)
    if row is None:
        return _in_view(path)
    is_renamed = row.is_moved and path not in _MODULES_WITH_ROWS and not row.target.startswith("numpy")
    return row.target if is_renamed else f"{RESTORED}.{path}"


def _new_alias(alias: ast.alias, restores_numpy: bool) -> Optional[str]:
    """What to write in the place of the module's name in `import module` or `import module as name`."""
    top = alias.name.partition(".")[0]
    if alias.name == "numpy" and restores_numpy:
        return f"{RESTORED}.numpy" + ("" if alias.asname else " as numpy")
    if alias.asname:
        return new_module(alias.name)
    # Without `as`, the statement binds the top package.
    replacement = new_module(top)
    if replacement is not None:
        return f"{replacement} as {top}"
    row = removed(alias.name)
    if row is None or alias.name == "scipy.misc":  # that one still imports, empty
        return None
    return row.target if row.is_moved else top


def rewrite_import(editor: Editor, node: ast.Import, wanted: List[str], restores_numpy: bool) -> bool:
    """Rewrites the `wanted` modules of the statement. False if its text is not as expected."""
    keyword = editor.match(f"import{GAP}", node)
    position = keyword.end() if keyword else len(editor.text)
    for alias in node.names:
        match = re.compile(_ONE_ALIAS).match(editor.text, position)
        if match is None:
            return False
        new = _new_alias(alias, restores_numpy) if alias.name in wanted else None
        if new is not None:
            editor.replace(match.span("module"), new)
        position = match.end()
    return True


def _new_home(module: str, name: str) -> Tuple[str, str]:
    path = f"{module}.{name}"
    row = removed(path)
    if row is None:
        return module, name
    home = module_of(successor(row)) if path not in table.MODULES else None
    return (home, row.target.rpartition(".")[2]) if home else (f"{RESTORED}.{module}", name)


def _by_new_module(node: ast.ImportFrom) -> Dict[str, List[str]]:
    groups: Dict[str, List[str]] = {}
    for alias in node.names:
        module, name = _new_home(str(node.module), alias.name)
        bound = alias.asname or alias.name
        groups.setdefault(module, []).append(name if name == bound else f"{name} as {bound}")
    return groups


def rewrite_import_from(editor: Editor, node: ast.ImportFrom, restores_star: bool) -> bool:
    module = str(node.module)
    head = editor.match(rf"from{GAP}({dotted(*module.split('.'))})", node)
    if head is None:
        return False
    in_view = _in_view(module)
    if in_view is not None or node.names[0].name == "*":
        new = in_view or new_module(module) or (f"{RESTORED}.{module}" if restores_star else None)
        if new is not None:
            editor.replace(head.span(1), new)
        return True
    if not any(removed(f"{module}.{alias.name}") for alias in node.names):
        return True
    groups = _by_new_module(node)
    keeps_names = all(_new_home(module, alias.name)[1] == alias.name for alias in node.names)
    whole = editor.match(r"from [\w.]+ import [\w, ]*\w(?=[ \t]*(?:[#\r\n]|$))", node)
    indent = editor.text[editor.line_start(editor.line_of(node)) : head.start()]
    if len(groups) == 1 and keeps_names:
        editor.replace(head.span(1), *groups)
    elif whole and not indent.strip():
        lines = [f"from {home} import {', '.join(names)}" for home, names in groups.items()]
        editor.replace(whole.span(), (editor.line_end + indent).join(lines))
    else:
        # Splitting a statement of several lines would lose its layout and comments.
        editor.replace(head.span(1), f"{RESTORED}.{module}")
    return True
