"""Works out the smallest change after which one file needs no launcher."""

import ast
import re
import sys
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from tf1compat._catalog import python_names as table
from tf1compat._catalog import releases
from tf1compat._catalog.rows import Entry
from tf1compat._scan import calls, dict_methods, imports, numbers, parsing, receivers, statements, uses, verdicts
from tf1compat._scan.edits import GAP, Editor, dotted
from tf1compat._scan.imports import RESTORED
from tf1compat._scan.project import Project
from tf1compat._scan.scopes import catalog_path, split_chain
from tf1compat._scan.uses import Use

# Supplied at run time only because the right successor depends on the platform.
_SUCCESSORS = {"time.clock": "time.perf_counter" if sys.platform == "win32" else "time.process_time"}
_ODDLY_WRITTEN = "is written in a way that cannot be rewritten safely."
# Methods whose successor takes the same arguments and gives the same result.
_RENAMED = re.compile(r"\.(tobytes|is_alive|read_file|assert\w+)\(\)")
_BINDS_UNSEEN = re.compile(r"(?<![\w.])(exec\(|globals\(\)(\.update|\[.*\] *=(?!=)))")
_ONLY_IN_GRAPH_CODE = re.compile(
    r"(\w*Session|app|contrib|flags|get_default_graph|get_variable|layers|placeholder|train\.\w+(Optimizer|Session)"
    r"|train\.Saver|variable_scope)\b"
)


class Leftover(NamedTuple):
    """Something that the user has to change."""

    line: int
    name: str
    message: str
    cell: int = 0


class Habits(NamedTuple):
    """What holds of the files as a whole."""

    uses_tensorflow: bool  # if so, arrays that only may be ragged are provided for too
    goes_eager: bool


def rewrite(project: Project, path: str, text: str, habits: Habits) -> Tuple[str, List[Leftover]]:
    """The new text, and what is left."""
    rewriter = _Rewriter(statements.Walker(project, path), Editor(text), habits)
    python2_syntax = []
    for piece in parsing.pieces(text):
        python2_syntax += [(piece.lines_before + line, what) for line, what in piece.python2_syntax]
        rewriter.rewrite(piece)
    if python2_syntax:
        advice = "is Python 2, so the file is left alone. Port it to Python 3, or use `tf1compat run --python2`."
        return text, [Leftover(line, what, advice) for line, what in sorted(set(python2_syntax))]
    return rewriter.finish(), sorted(set(rewriter.leftovers))


def _lists_as_indices(tree: ast.Module) -> Iterator[ast.List]:
    for node in ast.walk(tree):
        index = getattr(node.slice, "value", node.slice) if isinstance(node, ast.Subscript) else None
        if isinstance(index, ast.List) and any(
            calls.called_name(item) in ("arange", "range", "slice") for item in index.elts
        ):
            yield index


class _Rewriter:
    def __init__(self, walker: statements.Walker, editor: Editor, habits: Habits) -> None:
        self.walker, self.editor, self.habits = walker, editor, habits
        self.least_need = calls.PERHAPS if habits.uses_tensorflow else calls.YES
        self.leftovers: List[Leftover] = []
        self.bound: Set[str] = set()  # by anything but an import at the top level
        self.imported: Dict[str, Set[str]] = {}  # what each name is bound to by such imports
        self.first_bound: Dict[str, int] = {}  # by offset
        self.uses_numba = False
        self.sign_of_tensorflow2 = ""
        self.wanted_imports: Set[str] = set()
        self.top_imports: Dict[str, int] = {}  # by offset
        self.import_places: List[int] = []
        self.restores_numpy = False
        self.first_member = sys.maxsize  # the offset of the first use of a restored member

    def rewrite(self, piece: parsing.Piece) -> None:
        self.editor.lines_before = piece.lines_before
        found = self.walker.uses_in(piece.tree)
        self._survey(piece.tree)
        imports_numpy = any(isinstance(use.node, ast.Import) and use.paths == ("numpy",) for use in found)
        imports_numpy &= not self.walker.gets_numpy_from_neighbour  # `import *` would undo the change
        imports_numpy &= not self.uses_numba and not self.walker.project.namesake("numpy")
        imports_numpy &= not any(name.startswith("numpy.") for name in self.top_imports)  # and so would these
        self.sign_of_tensorflow2 = self.sign_of_tensorflow2 or self._sign_of_tensorflow2(piece.tree, found)
        has_methods = any(use.kind in (uses.METHOD, uses.NAMESAKE) for use in found)
        objects = receivers.Receivers(piece.tree, found) if has_methods else None
        # One changed import is a smaller diff than every call that may meet a ragged list.
        self.restores_numpy |= imports_numpy and any(
            use.need == self.least_need == calls.PERHAPS and use.root == ("numpy",) for use in found
        )
        statements_to_rewrite: Dict[Any, List[str]] = {}
        for use in found:
            verdict = verdicts.judge(use.kind, use.paths, use.guard, use.need, False)
            if verdict is not None and verdict.needs_an_edit:
                self._leave(
                    use,
                    verdict.subject or verdict.name,
                    f"{verdict.message} {verdict.way_out or 'Port it to Python 3.'}",
                )
            if objects and use.paths[0] in table.PYTHON2_METHODS:
                self._rewrite_python2_method(use, objects)
            elif objects and use.kind in (uses.METHOD, uses.NAMESAKE):
                self._rewrite_method(use, objects.owner(use.node.value))
            elif use.kind != uses.IMPORT:
                self._rewrite_use(use)
            elif not self._is_idle(use) and not self._is_in_doubt(use):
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
        at_top = {alias: node for node in tree.body if isinstance(node, ast.Import) for alias in node.names}
        for name, binder in receivers.bindings(tree):
            if isinstance(binder, ast.alias) and binder in at_top:
                self.imported.setdefault(name, set()).add(binder.name if binder.asname else name)
                self.first_bound.setdefault(name, self.editor.start(at_top[binder]))
            else:
                self.bound.add(name)
        for index in _lists_as_indices(tree) if "[[" in self.editor.text else ():
            advice = "means one index for each axis only under `tf1compat run`. If that is meant, write a tuple."
            self.leftovers.append(Leftover(self.editor.line_of(index), "a list as an index", advice))
        self.uses_numba = bool(re.search(r"(?m)^\s*(from|import) numba\b", self.editor.text))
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

    def _sign_of_tensorflow2(self, tree: ast.Module, found: List[Use]) -> str:
        """What shows that the file works as it is, and would not in graph mode."""
        paths = [(use, catalog_path(use.paths[0])) for use in found if use.kind in (uses.NAME, uses.IMPORT)]
        if any(path and _ONLY_IN_GRAPH_CODE.match(path) for _, path in paths):
            return ""
        judged = (verdicts.judge(use.kind, use.paths, use.guard, use.need, False) for use, path in paths if path)
        signs = [verdict.name for verdict in judged if verdict and verdict.message == verdicts.NOT_IN_1_15]
        if not signs and not self.habits.goes_eager and ".numpy(" in self.editor.text and "torch" not in self.imported:
            signs = [".numpy()" for node in ast.walk(tree) if calls.called_name(node) == "numpy"]
        return signs[0] if signs else ""

    def _is_in_doubt(self, use: Use) -> bool:
        """Lists a use of a module that may not be the one that we take it for."""
        path = use.paths[0]
        if not (imports.new_module(path) or self._row(use)):
            return False
        top = path.partition(".")[0]
        namesake = self.walker.project.namesake(top)
        if namesake:
            self._leave(use, top, f"may be your own {namesake}, and is left alone. If it is not, rename yours.")
        elif self.sign_of_tensorflow2 and catalog_path(path) is not None:
            advice = f"is left alone: {self.sign_of_tensorflow2} looks like TensorFlow 2. If it is not, import "
            self._leave(use, top, f"{advice}{imports.new_module(top)} instead.")
        else:
            return False
        return True

    def _is_free(self, name: str) -> bool:
        """Whether nothing can hide the builtin or the module of this name."""
        module = self.walker.scope
        if name in self.bound or module.is_open or self.imported.get(name, {name}) != {name}:
            return False
        return module.lookup(name) in [(name,), ()] and module.aliases.get(name) != ()

    def finish(self) -> str:
        first_change = self.editor.first_change(at_most=self.first_member)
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
        return row if not row.repair or (use.kind == uses.NAME and use.need >= self.least_need) else None

    def _rewrite_use(self, use: Use) -> None:
        if use.kind == uses.IMPORT_BY_STRING:
            new = imports.new_module(use.paths[0])
            if new is not None and not self._is_idle(use):
                self._leave(use, use.paths[0], f"is imported by name. Write importlib.import_module({new!r}).")
        elif use.kind == uses.DEFAULT:
            verdict = verdicts.of_defaults(use.paths, self.walker.date)
            if verdict and verdict.status == verdicts.SUPPLIED:
                self._leave(use, verdict.name, f"{verdict.message} Only `tf1compat run` gives that unasked.")
        elif use.paths == (numbers.PICKLED_LOAD,):
            self._leave(use, numbers.PICKLED_LOAD, "is refused. Pass allow_pickle=True if you trust the file.")
        elif use.paths == (uses.UNIVERSAL_NEWLINES,):
            self._rewrite_mode(use)
        elif use.kind == uses.NAME:
            row = self._row(use)
            if row is not None:
                self._rewrite_name(use, row)

    def _rewrite_mode(self, use: Use) -> None:
        is_builtin = getattr(use.call and use.call.func, "id", "") == "open" and self._is_free("open")
        is_pythons = is_builtin or use.root in [("__builtin__.file",), ("codecs.open",), ("io.open",)]
        mode = self.editor.match(r"""\w?['"](\w+)""", use.node)
        if is_pythons and mode and mode[1] in table.UNIVERSAL_MODES:
            self.editor.replace(mode.span(1), table.UNIVERSAL_MODES[mode[1]])
        else:
            self._leave(use, uses.UNIVERSAL_NEWLINES, "was removed. If this opens a file, drop the U.")

    def _rewrite_name(self, use: Use, row: Entry) -> None:
        old, _ = table.lookup(use.paths[0])
        root: Any
        root, attributes = split_chain(use.node)
        root_path = use.root[0] if use.root else ""
        name, scope = getattr(root, "id", ""), use.scope or self.walker.scope
        holder = scope.holder(name)
        is_bound_later = holder is not None and holder.aliases[name] != use.root
        is_builtin = root_path.startswith("__builtin__.") and (holder is None or is_bound_later)
        if not row.repair and not is_builtin and imports.removed(root_path):
            return  # put right where the name is bound
        if not row.is_moved and self.restores_numpy and root_path == "numpy":
            return
        advice = f"{imports.successor(row).replace('builtins.', '') or f'{RESTORED}.{old}'}"
        is_unsure = is_bound_later or name in holder.rebound if holder else scope.module.is_open or name in self.bound
        if is_unsure or (is_builtin and _BINDS_UNSEEN.search(self.editor.text)):
            self._leave(
                use, old.replace("__builtin__.", ""), f"may be meant, or another `{name}`. If it is, use {advice}."
            )
            return
        if self._is_patched(old):
            self._leave(use, old.replace("__builtin__.", ""), f"is set by your code. If not on purpose, use {advice}.")
            return
        if self._is_in_doubt(use):
            return
        if old == "__builtin__.unicode" and use.call and len(use.call.args) + len(use.call.keywords) > 1:
            self._leave(use, "unicode", "decodes here. Write str(data, encoding) for bytes; text needs nothing.")
            return
        written = attributes[: old.count(".") - root_path.count(".")]
        is_plain = isinstance(root, ast.Name) and len(use.paths) == 1 and f"{old}.".startswith(f"{root_path}.")
        match = self.editor.match(dotted(root.id, *written), root) if is_plain else None
        if match is None:
            self._leave(use, old, f"{_ODDLY_WRITTEN} Use {advice}.")
            return
        target = _SUCCESSORS.get(old, imports.successor(row))
        new = self._spell(target, root, root_path) if target else None
        if new is None and self.uses_numba:
            if not row.repair or use.need == calls.YES:
                self._leave(use, old, f"has changed or gone. Outside of what Numba compiles, use {RESTORED}.{old}.")
            return
        if new is None:
            self.wanted_imports.add(RESTORED)
        self.editor.replace(match.span(), new or f"{RESTORED}.{old}")

    def _is_patched(self, path: str) -> bool:
        module, _, name = path.rpartition(".")
        owners = self.walker.project.patched_on(name)
        return any("builtin" in owner for owner in owners) if module == "__builtin__" else bool(owners)

    def _spell(self, target: str, root: ast.Name, root_path: str) -> Optional[str]:
        """How this file can write `target` in the place of `root`, which stands for `root_path`."""
        top, _, rest = target.partition(".")
        if top == "builtins":
            return rest if self._is_free(rest.partition(".")[0]) else None
        if target.rpartition(".")[0] == root_path or (root_path == top == "numpy"):
            return root.id + target[len(root_path) :]
        for name, modules in self.imported.items() if top == "numpy" else ():
            if modules == {top} and name not in self.bound and self.first_bound[name] < self.editor.start(root):
                return f"{name}.{rest}"
        module = imports.module_of(target) if rest else target
        # A package that is imported late, or only if it is there, must stay so.
        is_optional = top in ("numpy", "scipy") and not any(top in modules for modules in self.imported.values())
        if module is None or is_optional or self.walker.project.namesake(top):
            return None
        if not (root.id == root_path == top or self._is_free(top)):
            return None
        self.wanted_imports.add(module)
        return target

    def _rewrite_method(self, use: Use, known_owner: Optional[str]) -> None:
        name = use.paths[0]
        change = releases.ATTRIBUTES.get((name, uses.OF_PACKAGES.get(name, "")))
        if change and change.restored_by and f"import {RESTORED}.{change.restored_by}" not in self.editor.text:
            # The import alone gives the package's classes their old members.
            self.wanted_imports.add(f"{RESTORED}.{change.restored_by}")
            self.first_member = min(self.first_member, self.editor.start(use.node))
        if name not in table.METHODS:
            return
        owner, successor = table.METHODS[name]
        if use.kind == uses.NAMESAKE and (known_owner == receivers.OWN or getattr(use.node.value, "id", "") == "self"):
            return
        if known_owner == owner and use.call and not self.walker.project.patched_on(name):
            renamed = _RENAMED.fullmatch(successor)
            span = self.editor.find_attribute(use.node) if renamed and not use.call.keywords else None
            if renamed and span:
                self.editor.replace(span, renamed[1])
                return
            if name == "ptp" and self._rewrite_ptp(use.node.value):
                return
        self._leave(use, f"{owner}.{name}", f"was removed. If the object here is one, write {successor}.")

    def _rewrite_python2_method(self, use: Use, objects: receivers.Receivers) -> None:
        name, project = use.paths[0], self.walker.project
        if use.kind == uses.NAMESAKE or use.guard & verdicts.FOR_ANOTHER_PYTHON or use.call is None:
            return
        is_a_dicts = not project.has_function(name) and not project.patched_on(name)
        edit = dict_methods.edit(self.editor, use.call, objects.parent(use.call)) if is_a_dicts else None
        if edit:
            self.editor.replace(*edit)
        else:
            self._leave(use, f".{name}()", f"is Python 2. If it is not your own, write {table.METHODS[name][1]}.")

    def _rewrite_ptp(self, array: ast.expr) -> bool:
        if not isinstance(array, ast.Name):
            return False
        match = self.editor.match(rf"{array.id}\.ptp\(({GAP}\))?", array)
        function = self._spell("numpy.ptp", array, "") if match else None
        if match and function:
            self.editor.replace(match.span(), f"{function}({array.id}{match[1] or ', '}")
        return bool(function)
