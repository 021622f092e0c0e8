"""Which file starts the program, and the command that starts it."""

import contextlib
import glob
import os
import re
import shlex
import shutil
import sys
from typing import Collection, List, Sequence, Set, Tuple

from tf1compat import _project
from tf1compat._scan import files, installed, numbers, verdicts
from tf1compat._scan.project import repository_of
from tf1compat._scan.survey import FileReport, Survey

_TEST = re.compile(r"(^|[/_])tests?(/|_\w*\.py$)|_test\.py$|(^|/)(conf|conftest|setup|__init__)\.py$")
_COMMAND = re.compile(rb"\bpython[\d.]* +(?:-\w +)*(?:[\w.-]*[/.])*?(\w+)(?:\.py\b|\s)")
_RELATIVE_PATH = re.compile(rb"""['"]((?:\.\.?/)+[\w-]+|\w[\w-]*(?=/))[^'"\s]*['"]""")


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _content(path: str) -> bytes:
    with contextlib.suppress(files.UnreadableError):
        return files.read(path)
    return b""


def is_auxiliary(path: str, folder: str) -> bool:
    """Whether it is a test, or serves packaging."""
    return bool(_TEST.search(os.path.relpath(path, folder).replace(os.sep, "/")))


def rank_of_name(path: str) -> int:
    stem = _stem(path).lower()
    if stem in ("__main__", "main", "run", "train"):
        return 2
    is_namesake = stem == os.path.basename(os.path.dirname(os.path.abspath(path))).lower()
    return int(is_namesake or not {"main", "run", "train", "trainer", "training"}.isdisjoint(re.split("[-_]", stem)))


def likeliest(survey: Survey, candidates: Sequence[FileReport], folder: str) -> FileReport:
    """The one that a user of `folder` would start. Its README and shell scripts have a say."""
    manuals = [
        path for name in ("[Rr][Ee][Aa][Dd]*", "*.sh") for path in glob.glob(os.path.join(glob.escape(folder), name))
    ]
    mentioned = {os.fsdecode(stem) for path in manuals for stem in _COMMAND.findall(_content(path))}
    with_tensorflow = survey.importers(
        report.path
        for report in survey.files
        if report.imports_by_name or any(verdict.area == verdicts.TENSORFLOW for _, _, verdict in report.findings)
    )

    def likelihood(report: FileReport) -> Tuple[float, ...]:
        depth = os.path.relpath(report.path, folder).count(os.sep)
        score = rank_of_name(report.path) + (_stem(report.path) in mentioned) - depth / 2
        is_script = not files.is_notebook(report.path)
        return report.path in with_tensorflow, is_script, score, _stem(report.path) == "train", report.is_program

    return max(candidates, key=likelihood)


def _working_folder(script: str, loaded: Collection[str], fallback: str) -> str:
    """The folder from which most of the code's relative paths lead somewhere."""
    home = os.path.dirname(script)
    paths = {os.fsdecode(path) for file in loaded for path in _RELATIVE_PATH.findall(_content(file))}

    def votes(folder: str) -> int:
        # A path that begins by going up was not written for the top of a repository.
        going_up = sum(path.startswith("../") for path in paths) if folder == home else 0
        return going_up + sum(os.path.exists(os.path.join(folder, path)) for path in paths)

    return max([fallback, repository_of(home) or fallback, home], key=votes)


def _missing_roots(survey: Survey, script: str, loaded: Collection[str]) -> Tuple[Set[str], bool]:
    """The folders that must be put on `sys.path`, and whether the script's own folder must be there."""
    home = os.path.dirname(script)
    reports = [report for report in survey.files if report.path in loaded]
    added = {folder for report in reports for folder in report.added_to_path}
    missing, needs_home = set(), False
    for report in reports:
        beside = os.path.dirname(os.path.abspath(report.path))
        for use in report.imports:
            roots = [] if use.level or use.is_optional else survey.project.roots_of(report.path, use.module)
            needs_home |= roots == [home]
            if roots and added.isdisjoint(roots) and home not in roots and beside not in roots:
                missing.add(roots[0])
    return missing, needs_home


def _package_root(script: str) -> str:
    folder = os.path.dirname(os.path.dirname(script))
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder):
        folder = os.path.dirname(folder)
    return folder


def _python(has_project_file: bool, folder: str) -> str:
    """`python`, unless this is an environment of the project's and that word would start another."""
    is_nearby = sys.prefix.startswith(os.path.join(os.getcwd(), ""))
    is_active = os.path.dirname(shutil.which("python") or "") == os.path.dirname(sys.executable)
    if is_active or not (is_nearby or has_project_file):
        return "python"
    return shlex.quote(os.path.relpath(sys.executable, folder) if is_nearby else sys.executable)


def _flags(survey: Survey, loaded: Collection[str], held: _project.Project) -> List[str]:
    reports = [report for report in survey.files if report.path in loaded]
    given = {verdict for report in reports for _, _, verdict in report.findings}
    flags = ["--python2"] if not held.python2 and any(verdict.needs_python2_flag for verdict in given) else []
    if any(verdict.name == numbers.PICKLED_LOAD and verdict.status != verdicts.WORKS for verdict in given):
        flags.append("--allow-pickle")
    tops = {
        use.top
        for report in reports
        for use in report.imports
        if use.top and not survey.project.owns(report.path, use.top)
    }
    for top in installed.needing_include(tops):
        flags += [] if top in (*held.include, *held.exclude) else ["--include", top]
    return flags


def command(survey: Survey, entry: FileReport) -> str:
    """A shell command, or what a notebook's first cell needs."""
    script, loaded = os.path.abspath(entry.path), survey.loaded_by([entry.path], by_name=False)
    held = survey.project.file_of(script)
    flags = _flags(survey, loaded, held or _project.Project(""))
    if files.is_notebook(script):
        include = [flag for flag in flags if not flag.startswith("--")]
        arguments = ", ".join(
            [f"include={include}"] * bool(include) + ["allow_pickle=True"] * ("--allow-pickle" in flags)
        )
        return "%load_ext tf1compat" + f"\nimport tf1compat; tf1compat.install({arguments})" * bool(arguments)
    home, here = os.path.dirname(script), os.getcwd()
    repository = repository_of(home)
    start = here if not repository or os.path.join(here, "").startswith(os.path.join(repository, "")) else repository
    missing, needs_home = _missing_roots(survey, script, loaded)
    above = [root for root in missing if script.startswith(os.path.join(root, ""))]
    root = min(above, key=len) if above else _package_root(script)
    module = os.path.relpath(os.path.splitext(script)[0], root).replace(os.sep, ".")
    as_module = entry.imports_relatively or bool(
        above and not needs_home and all(map(str.isidentifier, module.split(".")))
    )
    folder = _working_folder(script, loaded, root if as_module else start)
    if as_module and (entry.imports_relatively or folder != home):
        missing = {*missing, root, *([home] if needs_home else [])} - {folder}
        target = ["-m", module]
    else:
        name = entry.path if folder == here else os.path.relpath(script, folder)
        target = ["--"] * name.startswith("-") + [name]
    way = os.path.relpath(folder)
    words = ["cd", *["--"] * way.startswith("-"), shlex.quote(way), "&&"] if folder != here else []
    if missing:
        words.append(
            "PYTHONPATH=" + shlex.quote(os.pathsep.join(sorted(os.path.relpath(root, folder) for root in missing)))
        )
    return " ".join([*words, _python(held is not None, folder), "-m tf1compat run", *flags, *map(shlex.quote, target)])
