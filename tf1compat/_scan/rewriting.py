"""Works out the smallest change after which one file needs no launcher."""

import ast
import re
import sys
from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

from tf1compat._catalog import python_names as table
from tf1compat._catalog.rows import Entry
from tf1compat._scan import calls, imports, parsing, statements, uses, verdicts
from tf1compat._scan.edits import GAP, Editor, dotted
from tf1compat._scan.imports import RESTORED
from tf1compat._scan.project import Project
from tf1compat._scan.scopes import split_chain
from tf1compat._scan.uses import Use

# Supplied at run time only because the right successor depends on the platform.
_SUCCESSORS = {"time.clock": "time.perf_counter" if sys.platform == "win32" else "time.process_time"}
_ODDLY_WRITTEN = "is written in a way that cannot be rewritten safely."


class Leftover(NamedTuple):
    """Something that the user has to change."""

    line: int
    name: str
    message: str
    cell: int = 0


def rewrite(project: Project, path: str, text: str, is_old_project: bool) -> Tuple[str, List[Leftover]]:
    """The new text, and what is left. In an old project, arrays that only may be ragged are provided for too."""
    rewriter = _Rewriter(statements.Walker(project, path), Editor(text), is_old_project)
    python2_syntax = []
    for piece in parsing.pieces(text):
        python2_syntax += [(piece.lines_before + line, what) for line, what in piece.python2_syntax]
        rewriter.rewrite(piece)
    if python2_syntax:
        advice = "is Python 2, so the file is left alone. Port it to Python 3, or use `tf1compat run --python2`."
        return text, [Leftover(line, what, advice) for line, what in sorted(set(python2_syntax))]
    return rewriter.finish(), sorted(set(rewriter.leftovers))


class _Rewriter:
    def __init__(self, walker: statements.Walker, editor: Editor, is_old_project: bool) -> None:
        self.walker, self.editor = walker, editor
        self.least_need = calls.PERHAPS if is_old_project else calls.YES
        self.leftovers: List[Leftover] = []
        self.bound: Set[str] = set()  # by anything but an import of the module of that name
        self.wanted_imports: Set[str] = set()
        self.top_imports: Dict[str, int] = {}  # by offset
        self.import_places: List[int] = []
        self.restores_numpy = False

    def rewrite(self, piece: parsing.Piece) -> None:
        self.editor.lines_before = piece.lines_before
        found = self.walker.uses_in(piece.tree)
        self._survey(piece.tree)
        imports_numpy = any(isinstance(use.node, ast.Import) and use.paths == ("numpy",) for use in found)
        imports_numpy &= not self.walker.gets_numpy_from_neighbour  # `import *` would undo the change
        # One changed import is a smaller diff than every call that may meet a ragged list.
        self.restores_numpy |= imports_numpy and any(
            use.need == self.least_need == calls.PERHAPS and use.root == ("numpy",) for use in found
        )
        statements_to_rewrite: Dict[Any, List[str]] = {}
        for use in found:
            verdict = verdicts.judge(use.kind, use.paths, use.guard, use.need, False)
            if verdict is not None and (verdict.status == verdicts.BLOCKS or verdict.needs_python2_flag):
                self._leave(
                    use,
                    verdict.subject or verdict.name,
                    f"{verdict.message} {verdict.way_out or 'Port it to Python 3.'}",
                )
            if use.kind != uses.IMPORT:
                self._rewrite_use(use)
            elif not self._is_idle(use):
                statements_to_rewrite.setdefault(use.node, []).append(use.paths[0])
        starred = {use.paths[0].rpartition(".")[0] for use in found if use.kind == uses.NAME and self._row(use)}
        for node, paths in statements_to_rewrite.items():
            if isinstance(node, ast.Import):
                is_done = imports.rewrite_import(self.editor, node, paths, self.restores_numpy)
            else:
                is_done = imports.rewrite_import_from(self.editor, node, node.module in ("numpy", "scipy", *starred))
            if not is_done:
                self.leftovers.append(Leftover(self.editor.line_of(node), paths[0], _ODDLY_WRITTEN))

    def _survey(self, tree: ast.Module) -> None:
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self.bound.add(node.id)
            elif isinstance(node, ast.ImportFrom):
                self.bound.update(alias.asname or alias.name for alias in node.names)
            elif isinstance(node, (ast.arg, ast.alias, ast.ClassDef, ast.FunctionDef)):
                self.bound.add(getattr(node, {ast.arg: "arg", ast.alias: "asname"}.get(type(node), "name")))
        for node in tree.body:
            is_preamble = isinstance(calls.literal(getattr(node, "value", None)), str) and isinstance(node, ast.Expr)
            if is_preamble or getattr(node, "module", None) == "__future__" or node.col_offset:
                continue
            first_line = min(self.editor.line_of(part) for part in [node, *getattr(node, "decorator_list", ())])
            if isinstance(node, (ast.Import, ast.ImportFrom)) or not self.import_places:
                self.import_places.append(self.editor.line_start(first_line))
            for alias in node.names if isinstance(node, ast.Import) else ():
                if not alias.asname:
                    self.top_imports.setdefault(alias.name, self.editor.start(node))

    def finish(self) -> str:
        first_change = self.editor.first_change()
        missing = [name for name in self.wanted_imports if self.top_imports.get(name, sys.maxsize) > first_change]
        if missing:
            place = max((place for place in self.import_places if place <= first_change), default=first_change)
            self.editor.replace(
                (place, place), "".join(f"import {name}{self.editor.line_end}" for name in sorted(missing))
            )
        return self.editor.result()

    def _leave(self, use: Use, name: str, message: str) -> None:
        self.leftovers.append(Leftover(self.editor.line_of(use.node), name, message))

    @staticmethod
    def _is_idle(use: Use) -> bool:
        _, row = table.lookup(use.paths[0])
        return row is not None and verdicts.is_idle(row, use.guard)

    def _row(self, use: Use) -> Optional[Entry]:
        """The row of a use that has to change."""
        _, row = table.lookup(use.paths[0])
        if row is None or row.is_unsupported or self._is_idle(use):
            return None
        return row if not row.repair or use.need >= self.least_need else None

    def _rewrite_use(self, use: Use) -> None:
        if use.kind == uses.IMPORT_BY_STRING:
            new = imports.new_module(use.paths[0])
            if new is not None and not self._is_idle(use):
                self._leave(use, use.paths[0], f"is imported by name. Write importlib.import_module({new!r}).")
        elif use.kind == uses.METHOD and use.paths[0] in table.METHODS:
            self._rewrite_method(use)
        elif use.paths == (uses.UNIVERSAL_NEWLINES,):
            mode = self.editor.match(r"""\w?['"](\w+)""", use.node)
            if mode and mode[1] in table.UNIVERSAL_MODES:
                self.editor.replace(mode.span(1), table.UNIVERSAL_MODES[mode[1]])
        elif use.kind == uses.NAME:
            row = self._row(use)
            if row is not None:
                self._rewrite_name(use, row)

    def _rewrite_name(self, use: Use, row: Entry) -> None:
        old, _ = table.lookup(use.paths[0])
        root: Any
        root, attributes = split_chain(use.node)
        root_path = use.root[0] if use.root else ""
        is_builtin = root_path.startswith("__builtin__.") and getattr(root, "id", "") not in self.bound
        if not row.repair and not is_builtin and imports.removed(root_path):
            return  # put right where the name is bound
        if not row.is_moved and self.restores_numpy and root_path == "numpy":
            return
        if old == "__builtin__.unicode" and use.call and len(use.call.args) + len(use.call.keywords) > 1:
            self._leave(use, "unicode", "decodes here. Write str(data, encoding) for bytes; text needs nothing.")
            return
        written = attributes[: old.count(".") - root_path.count(".")]
        is_plain = isinstance(root, ast.Name) and len(use.paths) == 1 and f"{old}.".startswith(f"{root_path}.")
        match = self.editor.match(dotted(root.id, *written), root) if is_plain else None
        if match is None:
            self._leave(use, old, f"{_ODDLY_WRITTEN} Use {row.target if row.is_moved else f'{RESTORED}.{old}'}.")
            return
        target = _SUCCESSORS.get(old, row.target if row.is_moved else "")
        new = self._spell(target, root.id, root_path) if target else None
        if new is None:
            self.wanted_imports.add(RESTORED)
        self.editor.replace(match.span(), new or f"{RESTORED}.{old}")

    def _spell(self, target: str, root: str, root_path: str) -> Optional[str]:
        """How this file can write `target`, where `root` stands for `root_path`."""
        top, _, rest = target.partition(".")
        if top == "builtins":
            return None if rest.partition(".")[0] in self.bound else rest
        if target.rpartition(".")[0] == root_path or (root_path == top == "numpy"):
            return root + target[len(root_path) :]
        aliases = [name for name, paths in self.walker.scope.aliases.items() if paths == (top,) and name != top]
        if top == "numpy" and aliases:
            return f"{aliases[0]}.{rest}"
        module = imports.module_of(target) if rest else target
        if module is None or top in self.bound:
            return None
        self.wanted_imports.add(module)
        return target

    def _rewrite_method(self, use: Use) -> None:
        name = use.paths[0]
        owner, successor = table.METHODS[name]
        renamed = re.fullmatch(r"\.(\w+)\(\)", successor)
        span = self.editor.find_attribute(use.node) if renamed and use.call and name != "fromstring" else None
        if renamed and span:
            self.editor.replace(span, renamed[1])
        elif name != "ptp" or not self._rewrite_ptp(use):
            self._leave(use, f"{owner}.{name}", f"was removed. If the object here is one, write {successor}.")

    def _rewrite_ptp(self, use: Use) -> bool:
        root, attributes = split_chain(use.node.value)
        if not isinstance(root, ast.Name):
            return False
        match = self.editor.match(rf"({dotted(root.id, *attributes)})\.ptp\(({GAP}\))?", root)
        function = self._spell("numpy.ptp", "", "") if match else None
        if match and function:
            self.editor.replace(match.span(), f"{function}({match[1]}{match[2] or ', '}")
        return bool(function)
