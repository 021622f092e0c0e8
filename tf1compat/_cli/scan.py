"""`tf1compat scan`."""

import argparse
import collections
import json
import os
import sys
from typing import Dict, Iterator, List, Sequence, Tuple

from tf1compat import _project
from tf1compat._cli import sources
from tf1compat._cli.sources import counted, printable
from tf1compat._scan import assessment, installed, verdicts
from tf1compat._scan import survey as surveying
from tf1compat._scan.assessment import Assessment, Located
from tf1compat._scan.survey import Survey
from tf1compat._scan.verdicts import BLOCKS, DIFFERS, STATUSES, SUPPLIED, WORKS, Verdict

FORMAT_VERSION = 1

_SUPPLIED, _UNREACHED, _DIFFERS, _PERHAPS, _BLOCKS = _HEADINGS = (
    "Supplied by tf1compat",
    "Not reached",
    "Behaves differently",
    "Fails if the run comes to it",
    "Blocks",  # the worst comes last, where the eye rests
)
_SCREEN = 36
#: From the fullest on: how many places to show for one explanation, and how many explanations under one heading.
_ABRIDGEMENTS = ((_SCREEN, _SCREEN), (5, _SCREEN), (3, _SCREEN), (1, _SCREEN), (1, 6), (1, 4))
_NEEDS_KERAS_2 = ("keras", "tf.keras", "tf.contrib.keras", "tf.python.keras", "tf.estimator.DNN", "tf.estimator.Linear")

#: Under each heading, the findings that share an explanation.
Sections = Dict[str, Dict[Tuple[str, str], List[Located]]]


def configure(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("--all", action="store_true", help="also list what is supplied or not reached, and every place")


def main(options: argparse.Namespace) -> int:
    with sources.working() as progress:
        survey = surveying.scan(options.paths, progress)
        result = assessment.assess(survey, options.paths)
        with sources.reader_may_leave():
            if options.format == "json":
                _print_json(survey, result)
            else:
                _print_text(survey, result, options.all)
    return {"ready": 0, "blocked": 1, "incomplete": 2}[result.verdict]


def _fields(verdict: Verdict) -> Dict[str, str]:
    named = {"status": verdict.status, "area": verdict.area, "name": verdict.name}
    return {**named, "message": verdict.sentence, "way_out": verdict.way_out}


def _print_json(survey: Survey, result: Assessment) -> None:
    head = {
        "format": "tf1compat-scan",
        "version": FORMAT_VERSION,
        "verdict": result.verdict,
        "command": result.command or None,
        "files": len(survey.files),
        "counts": {status: survey.count(status) for status in STATUSES},
        "blocked_scripts": result.blocked_scripts,
        "unreadable": [sources.unreadable_json(problem) for problem in survey.unreadable],
    }
    # Written a file at a time: a large project's findings would not fit in memory as dictionaries.
    tails = {verdict: json.dumps(_fields(verdict))[1:] for verdict in survey.tally}
    sys.stdout.write(f'{json.dumps(head)[:-1]}, "findings": [')
    separator = "\n"
    for report in survey.files:
        file = json.dumps(report.path)
        for cell, line, verdict in report.findings:
            is_stopper = verdict.status == BLOCKS and (report.path, cell, line, verdict) in result.stoppers
            place = f'"file": {file}, "cell": {cell or "null"}, "line": {line}'
            sys.stdout.write(f'{separator}{{{place}, "stops_the_run": {str(is_stopper).lower()}, {tails[verdict]}')
            separator = ",\n"
    print("\n]}")


def _heading(result: Assessment, finding: Located) -> str:
    path, cell, line, verdict = finding
    if verdict.status == SUPPLIED:
        return _SUPPLIED
    if finding in result.stoppers:
        return _BLOCKS
    if not result.reaches(path, cell, line) or verdict.proviso == verdicts.AS_A_SCRIPT:
        return _UNREACHED
    return _DIFFERS if verdict.status == DIFFERS else _PERHAPS


def _sections(survey: Survey, result: Assessment, headings: Sequence[str]) -> Sections:
    sections: Sections = {heading: collections.defaultdict(list) for heading in headings}
    listed = STATUSES[1 if _SUPPLIED in headings else 2 :]
    for report in survey.files:
        for cell, line, verdict in report.findings:
            heading = _heading(result, (report.path, cell, line, verdict)) if verdict.status in listed else ""
            if heading in sections:
                is_absent = verdict.message == verdicts.NOT_INSTALLED
                sentence = "Not installed." if is_absent else verdict.sentence
                sections[heading][sentence, verdict.way_out].append((report.path, cell, line, verdict))
    return sections


def _places(findings: List[Located], most: int) -> List[str]:
    lines = [f"  {sources.place(path, cell, line)}: {verdict.name}" for path, cell, line, verdict in findings[:most]]
    shown = {verdict.name for _, _, _, verdict in findings[:most]}
    names = sorted({verdict.name for _, _, _, verdict in findings[most:]} - shown)
    if findings[most:]:
        lines[-1] += f", and {len(findings) - most:,} more" + (f" ({_some(names, 8)})" if names else "")
    return lines


def _some(names: Sequence[str], most: int) -> str:
    return ", ".join([*names[:most], *["..."] * (len(names) > most)])


def _lines(sections: Sections, most_places: int, most_kinds: int) -> Iterator[str]:
    for heading, kinds in sections.items():
        if not kinds:
            continue
        yield f"{heading} ({counted(sum(map(len, kinds.values())), 'use')})"
        # What TensorFlow does differently has been measured and is mostly small; a neighbour's change may be gross.
        order = sorted(kinds, key=lambda kind: (not kind[0], kinds[kind][0][3].area == verdicts.TENSORFLOW, kind))
        for explanation in order[:most_kinds]:
            yield from _places(kinds[explanation], most_places)
            if any(explanation):
                yield "      " + " ".join(filter(None, explanation))
        if order[most_kinds:]:
            yield f"  and {_some([kinds[kind][0][3].name for kind in order[most_kinds:]], 5)}"
        yield ""


def _remarks(survey: Survey, result: Assessment, shows_all: bool) -> Iterator[str]:
    problems = survey.unreadable if shows_all else result.unreadable
    yield from map(sources.unreadable_text, problems if shows_all else problems[:8])
    counts = {status: survey.count(status) for status in STATUSES}
    idle = counts[BLOCKS] - len(result.stoppers)
    yield (
        f"{counted(len(survey.files), 'file')} read. Uses: {counts[WORKS]:,} work, {counts[SUPPLIED]:,} are supplied, "
        f"{counts[DIFFERS]:,} behave differently, {len(result.stoppers):,} block"
        + f", {idle:,} would if reached" * bool(idle)
        + ("." if shows_all else ". --all lists them.")
    )
    if result.blocked_scripts:
        shown = _some(result.blocked_scripts, len(result.blocked_scripts) if shows_all else 2)
        yield f"Blocked, but outside this verdict: {counted(len(result.blocked_scripts), 'other script')} ({shown})."
    environment = os.path.join(_project.DEFAULT_ENVIRONMENT, "")
    if os.path.isdir(environment) and not os.path.samefile(environment, sys.prefix):
        yield f"This is about the packages of {sys.executable}. For those in {environment}, scan with its Python."
    elif not installed.find("tensorflow"):
        yield "This Python has no TensorFlow, so no missing package blocks. `tf1compat setup` builds an environment."
    if any(verdict.name.startswith(_NEEDS_KERAS_2) for verdict in survey.tally):
        if not installed.is_before("tensorflow", (2, 16)) and not installed.find("tf_keras"):
            yield "On TensorFlow 2.16 and later this code needs Keras 2: install the extra, tf1compat[keras]."


def _conclusion(result: Assessment, may_fail: bool) -> str:
    if result.stoppers:
        return f"blocked. See the {counted(len(result.stoppers), 'use')} under Blocks."
    if result.unreadable:
        return f"incomplete. Nothing blocks, but {counted(len(result.unreadable), 'source')} could not be read."
    return "ready, unless the run comes to a line that fails: see above." if may_fail else "ready. Nothing blocks."


def _print_text(survey: Survey, result: Assessment, shows_all: bool) -> None:
    sections = _sections(survey, result, _HEADINGS if shows_all else _HEADINGS[2:])
    for limits in [(sys.maxsize, sys.maxsize)] if shows_all else _ABRIDGEMENTS:
        lines = list(_lines(sections, *limits))
        if len(lines) <= _SCREEN:
            break
    for line in (*lines, *_remarks(survey, result, shows_all)):
        print(printable(line))
    print(f"Verdict: {_conclusion(result, bool(sections[_PERHAPS]))}")
    if result.command.startswith("%"):
        print("In the first cell: " + "\n    then: ".join(map(printable, result.command.splitlines())))
    elif result.command:
        print(f"Run: {printable(result.command)}")
