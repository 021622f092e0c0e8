"""The scan of a set of files."""

import collections
import os
import re
import shlex
from typing import Callable, Counter, Iterator, List, NamedTuple, Sequence, Tuple

from tf1compat._neighbours import depth
from tf1compat._scan import files, notebooks, parsing, statements, verdicts
from tf1compat._scan.files import Unreadable, UnreadableError
from tf1compat._scan.project import Project
from tf1compat._scan.verdicts import Verdict

#: Called with the number of files done, and of all files.
Progress = Callable[[int, int], None]
#: A notebook's cell or 0, a line, and what is used there.
Finding = Tuple[int, int, Verdict]

_STARTS_A_PROGRAM = re.compile(rb"__name__\s*==\s*.__main__|\bapp\.run\(")


class FileReport(NamedTuple):
    path: str
    findings: List[Finding]
    is_program: bool
    imports: List[statements.Import]

    @property
    def imports_relatively(self) -> bool:
        return any(found.level for found in self.imports)


class Survey(NamedTuple):
    files: List[FileReport]
    unreadable: List[Unreadable]
    #: How often each verdict was given.
    tally: Counter[Verdict]
    project: Project

    def count(self, status: str) -> int:
        return sum(count for verdict, count in self.tally.items() if verdict.status == status)


def _findings(walker: statements.Walker, cell: int, text: str) -> Iterator[Finding]:
    judge, in_notebook = verdicts.judge, cell > 0
    for tree, lines_before, python2_syntax in parsing.pieces(text):
        for line, what in python2_syntax:
            yield cell, lines_before + line, verdicts.of_python2(what, in_notebook)
        known = len(walker.imports)
        found = walker.uses_in(tree)
        walker.imports[known:] = [
            new._replace(line=lines_before + new.line, cell=cell) for new in walker.imports[known:]
        ]
        for use in found:
            verdict = judge(use.kind, use.paths, use.guard, use.need, in_notebook)
            if verdict is not None:
                yield cell, lines_before + use.node.lineno, verdict


def scan_file(project: Project, path: str, unreadable: List[Unreadable]) -> FileReport:
    """Raises UnreadableError for the file as a whole; a cell that does not parse goes to `unreadable`."""
    try:
        report, cells = depth.with_room_if_needed(lambda: _scan_file(project, path))
    except RecursionError as error:
        raise UnreadableError("nested too deeply") from error
    unreadable += cells
    return report


def _scan_file(project: Project, path: str) -> Tuple[FileReport, List[Unreadable]]:
    content, walker = files.read(path), statements.Walker(project, path)
    findings: List[Finding] = []
    unreadable = []
    if files.is_notebook(path):
        for cell, code in notebooks.code_cells(content):
            try:
                findings += _findings(walker, cell, code)
            except UnreadableError as error:
                unreadable.append(Unreadable(path, str(error), error.line, cell))
    else:
        findings += _findings(walker, 0, files.decode(content)[0])
    is_program = (b"__main__" in content or b"app.run" in content) and bool(_STARTS_A_PROGRAM.search(content))
    return FileReport(path, sorted(set(findings)), is_program, walker.imports), unreadable


def scan(paths: Sequence[str], progress: Progress = lambda done, total: None) -> Survey:
    found, unreadable = files.find(paths)
    project = Project(found, statements.exports_of)
    survey = Survey([], unreadable, collections.Counter(), project)
    for done, path in enumerate(found):
        progress(done, len(found))
        try:
            report = scan_file(project, path, unreadable)
        except UnreadableError as error:
            unreadable.append(Unreadable(path, str(error), error.line))
        else:
            survey.files.append(report)
            survey.tally.update([verdict for _, _, verdict in report.findings])
    return survey


def _likelihood_of_being_run(report: FileReport) -> Tuple[bool, ...]:
    stem = os.path.splitext(os.path.basename(report.path))[0]
    uses_tensorflow = any(verdict.area == verdicts.TENSORFLOW for _, _, verdict in report.findings)
    is_entry = stem in ("main", "train") and (report.is_program or not report.imports_relatively)
    return is_entry, "test" not in stem, uses_tensorflow, report.is_program, stem.startswith(("run", "train"))


def _as_module(path: str) -> Tuple[str, str]:
    """The folder to start in, and the module's name there."""
    folder, name = os.path.split(os.path.splitext(os.path.abspath(path))[0])
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    return os.path.relpath(folder), name


def command(survey: Survey) -> str:
    """How to start the likeliest script, or a notebook if there are only those."""
    scripts = [report for report in survey.files if not files.is_notebook(report.path)]
    if not scripts:
        return "%load_ext tf1compat" if survey.files else ""
    script = max(scripts, key=lambda report: (_likelihood_of_being_run(report), -report.path.count(os.sep)))
    launcher = "python -m tf1compat run" + " --python2" * any(verdict.needs_python2_flag for verdict in survey.tally)
    if not script.imports_relatively:
        return f"{launcher} {'-- ' * script.path.startswith('-')}{shlex.quote(script.path)}"
    folder, module = _as_module(script.path)
    return f"cd {shlex.quote(folder)} && " * (folder != ".") + f"{launcher} -m {shlex.quote(module)}"
