"""`tf1compat scan`."""

import argparse
import json
import sys
from typing import Dict, List, Tuple

from tf1compat._cli import sources
from tf1compat._cli.sources import counted
from tf1compat._scan import survey as surveying
from tf1compat._scan.survey import Survey
from tf1compat._scan.verdicts import BLOCKS, DIFFERS, STATUSES, SUPPLIED, WORKS, Verdict

FORMAT_VERSION = 1

# The worst comes last, where the eye rests.
_HEADINGS = {SUPPLIED: "Supplied by tf1compat", DIFFERS: "Behaves differently", BLOCKS: "Blocks"}
_NEEDS_KERAS_2 = ("keras", "tf.keras", "tf.contrib.keras", "tf.python.keras", "tf.estimator.DNN", "tf.estimator.Linear")


def configure(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)


def main(options: argparse.Namespace) -> int:
    with sources.working() as progress:
        survey = surveying.scan(options.paths, progress)
        with sources.reader_may_leave():
            (_print_json if options.format == "json" else _print_text)(survey)
    return 1 if survey.count(BLOCKS) else 2 if survey.unreadable else 0


def _verdict(survey: Survey) -> str:
    return "blocked" if survey.count(BLOCKS) else "incomplete" if survey.unreadable else "ready"


def _fields(verdict: Verdict) -> Dict[str, str]:
    named = {"status": verdict.status, "area": verdict.area, "name": verdict.name}
    return {**named, "message": verdict.sentence, "way_out": verdict.way_out}


def _print_json(survey: Survey) -> None:
    head = {
        "format": "tf1compat-scan",
        "version": FORMAT_VERSION,
        "verdict": _verdict(survey),
        "command": surveying.command(survey) or None,
        "files": len(survey.files),
        "counts": {status: survey.count(status) for status in STATUSES},
        "unreadable": [sources.unreadable_json(problem) for problem in survey.unreadable],
    }
    # Written a file at a time: a large project's findings would not fit in memory as dictionaries.
    tails = {verdict: json.dumps(_fields(verdict))[1:] for verdict in survey.tally}
    sys.stdout.write(f'{json.dumps(head)[:-1]}, "findings": [')
    separator = "\n"
    for report in survey.files:
        file = json.dumps(report.path)
        for cell, line, verdict in report.findings:
            sys.stdout.write(f'{separator}{{"file": {file}, "cell": {cell or "null"}, "line": {line}, {tails[verdict]}')
            separator = ",\n"
    print("\n]}")


def _print_section(survey: Survey, status: str) -> None:
    by_explanation: Dict[Tuple[str, str], List[str]] = {}
    names = {verdict: sources.printable(verdict.name) for verdict in survey.tally if verdict.status == status}
    for report in survey.files:
        path = sources.printable(report.path)
        for cell, line, verdict in report.findings:
            if verdict.status == status:
                lines = by_explanation.setdefault((verdict.sentence, verdict.way_out), [])
                lines.append(f"  {sources.place(path, cell, line)}: {names[verdict]}")
    if not names:
        return
    print(f"{_HEADINGS[status]} ({counted(survey.count(status), 'use')})")
    for explanation in sorted(by_explanation, key=lambda explanation: (not explanation[0], explanation)):
        print("\n".join(by_explanation[explanation]))
        for sentence in filter(None, explanation):
            print(f"      {sources.printable(sentence)}")
    print()


def _print_text(survey: Survey) -> None:
    for status in _HEADINGS:
        _print_section(survey, status)
    for problem in survey.unreadable:
        print(sources.unreadable_text(problem))
    counts = {status: survey.count(status) for status in STATUSES}
    print(
        f"{counted(len(survey.files), 'file')} read. Uses: {counts[WORKS]:,} work, {counts[SUPPLIED]:,} are supplied, "
        f"{counts[DIFFERS]:,} behave differently, {counts[BLOCKS]:,} block."
    )
    if any(verdict.name.startswith(_NEEDS_KERAS_2) for verdict in survey.tally):
        print("On TensorFlow 2.16 and later this code needs Keras 2: install the extra, tf1compat[keras].")
    if counts[BLOCKS]:
        print(f"Verdict: blocked. Change the {counted(counts[BLOCKS], 'use')} under Blocks, if your run reaches them.")
    elif survey.unreadable:
        print(
            f"Verdict: incomplete. Nothing blocks, but {counted(len(survey.unreadable), 'source')} could not be read."
        )
    else:
        print("Verdict: ready. Nothing blocks.")
    command = surveying.command(survey)
    if command:
        print(f"{'In the first cell' if command.startswith('%') else 'Run'}: {sources.printable(command)}")
