"""Which findings stand in the way of a run: those that its scripts can reach."""

import os
from typing import Collection, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from tf1compat._scan import entries, files, installed, verdicts
from tf1compat._scan.files import Unreadable
from tf1compat._scan.liveness import Outlines, Place
from tf1compat._scan.survey import FileReport, Survey
from tf1compat._scan.verdicts import BLOCKS

#: A file, and a finding's cell, line and verdict.
Located = Tuple[str, int, int, verdicts.Verdict]


class Assessment(NamedTuple):
    command: str
    #: The files that the judged scripts may load, and the lines of theirs that are known to be dead.
    loaded: Set[str]
    dead: Dict[str, Set[Place]]
    stoppers: Set[Located]
    unreadable: List[Unreadable]
    #: Scripts that the verdict is not about, and that are blocked.
    blocked_scripts: List[str]

    @property
    def verdict(self) -> str:
        return "blocked" if self.stoppers else "incomplete" if self.unreadable else "ready"

    def reaches(self, path: str, cell: int, line: int) -> bool:
        return path in self.loaded and (cell, line) not in self.dead.get(path, ())


class _Choice(NamedTuple):
    entry: Optional[FileReport]
    judged: List[FileReport]
    others: List[FileReport]


def _is_below(path: str, folder: str) -> bool:
    return os.path.abspath(path).startswith(os.path.join(os.path.abspath(folder), ""))


def _choose(survey: Survey, named: str, by_real_path: Dict[str, FileReport]) -> _Choice:
    """A file is judged for itself, and a folder by its likeliest script and the programs beside that."""
    if not os.path.isdir(named):
        found = by_real_path.get(os.path.realpath(named))
        return _Choice(found, [found] if found else [], [])
    inside = [report for report in survey.files if _is_below(report.path, named)]
    imported = {other for path, links in survey.links.items() for _, other in links if other != path}
    scripts = [
        report
        for report in inside
        if (report.is_program or (report.acts and report.path not in imported))
        and not entries.is_auxiliary(report.path, named)
    ]
    entry = entries.likeliest(survey, scripts or inside, named) if inside else None
    if entry is None or not scripts:
        return _Choice(entry, inside, [])
    is_one_of_many = not entries.rank_of_name(entry.path)
    beside = [report for report in scripts if os.path.dirname(report.path) == os.path.dirname(entry.path)]
    judged = [report for report in beside if report is entry or report.is_program or is_one_of_many]
    paths = {report.path for report in judged}
    return _Choice(entry, judged, [report for report in scripts if report.path not in paths])


class _Judge:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._outlines = survey, Outlines()
        is_the_environment = installed.find("tensorflow") is not None
        self._blockers = {
            report.path: [
                (report.path, cell, line, verdict)
                for cell, line, verdict in report.findings
                if verdict.status == BLOCKS and (is_the_environment or verdict.proviso != verdicts.ABSENT)
            ]
            for report in survey.files
        }

    def _blockers_in(self, loaded: Set[str], with_packages: bool) -> List[Located]:
        found = (blocker for path in loaded for blocker in self._blockers.get(path, ()))
        return [blocker for blocker in found if with_packages or blocker[3].proviso not in verdicts.ABOUT_PACKAGES]

    def dead(self, scripts: Collection[FileReport], loaded: Set[str]) -> Dict[str, Set[Place]]:
        """Empty where nothing blocks, since it takes a second reading."""
        libraries = [script.path for script in scripts if not script.is_program and not script.acts]
        return self._outlines.dead(loaded, libraries) if self._blockers_in(loaded, True) else {}

    def stoppers(self, scripts: Collection[FileReport], by_name: bool, with_packages: bool) -> Iterator[Located]:
        paths = {script.path for script in scripts}
        loaded = self._survey.loaded_by(paths, by_name)
        blockers = self._blockers_in(loaded, with_packages)
        if not blockers:
            return
        dead = self.dead(scripts, loaded)
        sure = self._outlines.sure(paths, {path: self._survey.links.get(path, []) for path in loaded})
        for path, cell, line, verdict in blockers:
            if verdict.proviso == verdicts.AS_A_SCRIPT:
                stops = path in paths
            elif verdict.proviso in (verdicts.ABSENT, verdicts.FAILED_BEFORE):
                stops = (cell, line) in sure.get(path, ())
            else:
                stops = verdict.area == verdicts.SOURCE or (cell, line) not in dead.get(path, ())
            if stops:
                yield path, cell, line, verdict


def assess(survey: Survey, named: Sequence[str]) -> Assessment:
    by_real_path = {os.path.realpath(report.path): report for report in survey.files}
    choices, judge = [_choose(survey, path, by_real_path) for path in named], _Judge(survey)
    firsts = [choice.entry for choice in choices if choice.entry]
    judged = {report.path: report for choice in choices for report in choice.judged}
    # A package that only a side script needs does not hold up the main one.
    stoppers = set(judge.stoppers(firsts, by_name=True, with_packages=True))
    stoppers.update(judge.stoppers(judged.values(), by_name=True, with_packages=False))
    others = {report.path: report for choice in choices for report in choice.others if report.path not in judged}
    blocked = [
        path for path, script in others.items() if any(judge.stoppers([script], by_name=False, with_packages=False))
    ]
    loaded = survey.loaded_by(judged, by_name=True)
    # What could not be read may be the very script that is meant.
    homes = {os.path.dirname(path) for path in judged}
    unreadable = [
        problem
        for problem in survey.unreadable
        if not others
        or problem.file in (*loaded, *named)
        or os.path.dirname(problem.file) in homes
        or (entries.rank_of_name(problem.file) and not files.is_notebook(problem.file))
    ]
    command = entries.command(survey, entries.likeliest(survey, firsts, os.curdir)) if firsts else ""
    return Assessment(command, loaded, judge.dead(judged.values(), loaded), stoppers, unreadable, blocked)
