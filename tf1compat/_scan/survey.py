"""The scan of a set of files."""

import ast
import bisect
import collections
import os
import re
from typing import Callable, Counter, Dict, Iterable, Iterator, List, NamedTuple, Sequence, Set, Tuple

from tf1compat import _project
from tf1compat._catalog import python_names as table
from tf1compat._neighbours import depth
from tf1compat._scan import calls, files, guards, installed, notebooks, parsing, statements, uses, verdicts
from tf1compat._scan.files import Unreadable, UnreadableError
from tf1compat._scan.project import TENSORFLOW_ROOTS, Project, added_to_path
from tf1compat._scan.verdicts import Verdict

#: Called with the number of files done, and of all files.
Progress = Callable[[int, int], None]
#: A notebook's cell or 0, a line, and what is used there.
Finding = Tuple[int, int, Verdict]

_IMPORTABLE = re.compile(r"(?!test_|\w*_test\.|setup\.|conf\.)\w+\.py$")
_PREPARES = re.compile(r"DEFINE_|append|insert|filterwarnings|seed|set_|use$")
_DECLARATION = re.compile(rb"[ \t\f]*#.*?coding[:=][ \t]*(?!utf-?8)[-\w.]")
_STARTS_A_PROGRAM = re.compile(rb"__name__\s*==\s*.__main__|\bapp\.run\(")


class FileReport(NamedTuple):
    path: str
    findings: List[Finding]
    is_program: bool
    #: Whether its top level does more than define things.
    acts: bool
    imports: List[uses.Import]
    imports_by_name: bool
    added_to_path: List[str]

    @property
    def imports_relatively(self) -> bool:
        return any(found.level and not found.is_optional for found in self.imports)


class Survey(NamedTuple):
    files: List[FileReport]
    unreadable: List[Unreadable]
    #: How often each verdict was given.
    tally: Counter[Verdict]
    project: Project
    #: For each file, the cell and line of each import of another, and that other.
    links: Dict[str, List[Tuple[Tuple[int, int], str]]]

    def count(self, status: str) -> int:
        return sum(count for verdict, count in self.tally.items() if verdict.status == status)

    def loaded_by(self, paths: Iterable[str], by_name: bool) -> Set[str]:
        """These files and all that they import. `by_name`: a computed name may mean any file that is no test."""
        loaded = _closure(paths, lambda path: (other for _, other in self.links.get(path, ())))
        if by_name and any(report.imports_by_name and report.path in loaded for report in self.files):
            modules = [report.path for report in self.files if _IMPORTABLE.match(os.path.basename(report.path))]
            return self.loaded_by([*loaded, *modules], by_name=False)
        return loaded

    def importers(self, paths: Iterable[str]) -> Set[str]:
        """These files and all that import them."""
        direct = collections.defaultdict(list)
        for path, links in self.links.items():
            for _, other in links:
                direct[other].append(path)
        return _closure(paths, direct.__getitem__)


def _closure(start: Iterable[str], following: Callable[[str], Iterable[str]]) -> Set[str]:
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(following(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _acts(statement: ast.stmt) -> bool:
    called = calls.called_name(statement.value) if isinstance(statement, ast.Expr) else ""
    return isinstance(statement, (ast.For, ast.While, ast.With)) or bool(called and not _PREPARES.match(called))


class _Reader:
    def __init__(self, project: Project, path: str) -> None:
        self.walker = statements.Walker(project, path)
        self.findings: List[Finding] = []
        self.acts = False

    def read(self, cell: int, text: str) -> None:
        judge, in_notebook, imports = verdicts.judge_here, cell > 0, self.walker.imports
        for tree, lines_before, python2_syntax in parsing.pieces(text):
            for line, what in python2_syntax:
                self.findings.append((cell, lines_before + line, verdicts.of_python2(what, in_notebook)))
            known = len(imports)
            for use in self.walker.uses_in(tree):
                if use.kind == uses.DEFAULT:
                    verdict = verdicts.of_defaults(use.paths, self.walker.date)
                else:
                    verdict = judge(use.kind, use.paths, use.guard, use.need, in_notebook)
                if verdict is not None:
                    self.findings.append((cell, lines_before + use.node.lineno, verdict))
            imports[known:] = [new._replace(line=lines_before + new.line, cell=cell) for new in imports[known:]]
            self.acts = self.acts or in_notebook or any(map(_acts, tree.body))


def scan_file(project: Project, path: str, unreadable: List[Unreadable]) -> FileReport:
    """Raises UnreadableError for the file as a whole; a cell that does not parse goes to `unreadable`."""
    try:
        report, cells = depth.with_room_if_needed(lambda: _scan_file(project, path))
    except RecursionError as error:
        raise UnreadableError("nested too deeply") from error
    unreadable += cells
    return report


def _undeclared_encoding(content: bytes, text: str) -> Iterator[Finding]:
    if any(_DECLARATION.match(line) for line in content.split(b"\n", 2)[:2]):
        return
    lines = re.split(r"\r\n|\r|\n", content.decode(errors="surrogateescape"))
    first = next((number for number, line in enumerate(lines, 1) if re.search("[\udc80-\udcff]", line)), 1)
    # Python overlooks such bytes in the comments of a module that it imports.
    is_in_comments = all(line.partition("#")[0].isascii() for line in text.split("\n"))
    yield 0, first, verdicts.of_encoding(is_in_comments)


def _scan_file(project: Project, path: str) -> Tuple[FileReport, List[Unreadable]]:
    content, reader = files.read(path), _Reader(project, path)
    unreadable = []
    if files.is_notebook(path):
        for cell, code in notebooks.code_cells(content):
            try:
                reader.read(cell, code)
            except UnreadableError as error:
                unreadable.append(Unreadable(path, str(error), error.line, cell))
    else:
        text, encoding = files.decode(content)
        reader.read(0, text)
        reader.findings += _undeclared_encoding(content, text) if encoding == "latin-1" else ()
    is_program = (b"__main__" in content or b"app.run" in content) and bool(_STARTS_A_PROGRAM.search(content))
    walker, findings = reader.walker, sorted(set(reader.findings))
    added = added_to_path(path, content)
    return FileReport(
        path, findings, is_program, reader.acts, walker.imports, walker.imports_by_name, added
    ), unreadable


def _absent(project: Project, report: FileReport) -> Iterator[Finding]:
    for use in report.imports:
        if use.is_optional or use.top in ("", "__main__", "tf1compat", *TENSORFLOW_ROOTS) or use.top in table.MODULES:
            continue
        if not installed.find(use.top) and not project.owns(report.path, use.top):
            if not (use.guard & guards.BY_VERSION and installed.is_standard(use.top)):
                held = project.file_of(report.path)
                without = _project.texts(held.path, _project.environment_of(held), "without") if held else ()
                yield use.cell, use.line, verdicts.of_absent(use.top, without)


def _imported(project: Project, report: FileReport) -> Iterator[Tuple[Tuple[int, int], str]]:
    for use in report.imports:
        for path in project.loaded_by(report.path, use.module, use.level, use.names):
            yield (use.cell, use.line), path
    # Before a module of a package, Python runs the package.
    if report.imports_relatively:
        yield from (((0, 0), path) for path in project.loaded_by(report.path, "", 1, ()))


def scan(paths: Sequence[str], progress: Progress = lambda done, total: None) -> Survey:
    """Reads the named files and folders, and the user's files that those import."""
    found, unreadable = files.find(paths)
    project = Project(found, statements.exports_of)
    survey = Survey([], unreadable, collections.Counter(), project, {})
    shown = {os.path.realpath(path): path for path in found}
    only_files = not any(map(os.path.isdir, paths))

    def follow(path: str, importer: str) -> str:
        real = os.path.realpath(path)
        if real not in shown:
            shown[real] = path if os.path.isabs(importer) else os.path.relpath(path)
            found.append(shown[real])
        return shown[real]

    for done, path in enumerate(found):  # which grows on the way
        progress(done, len(found))
        try:
            report = scan_file(project, path, unreadable)
        except UnreadableError as error:
            unreadable.append(Unreadable(path, str(error), error.line))
            continue
        survey.files.append(report)
        project.search_also(report.added_to_path)
        survey.links[path] = [(place, follow(other, path)) for place, other in _imported(project, report)]
        if report.imports_by_name and only_files:
            only_files = False
            for other in files.find([os.path.dirname(os.path.abspath(paths[0]))])[0]:
                if _IMPORTABLE.match(os.path.basename(other)):
                    follow(other, path)
    for report in survey.files:
        for finding in set(_absent(project, report)):
            bisect.insort(report.findings, finding)
        survey.tally.update([verdict for _, _, verdict in report.findings])
    return survey
