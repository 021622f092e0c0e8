"""`tf1compat migrate`."""

import argparse
import json
import os
import sys
from typing import Dict, NamedTuple, Optional

from tf1compat._cli import sources
from tf1compat._cli.sources import counted, printable
from tf1compat._scan import migration

FORMAT_VERSION = 1


class _Outcome(NamedTuple):
    written: bool = False
    backup: Optional[str] = None
    error: Optional[str] = None


def configure(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument(
        "--write", action="store_true", help="change the files, backing up those that git does not have"
    )


def main(options: argparse.Namespace) -> int:
    with sources.working() as progress:
        plan = migration.plan(options.paths, progress)
    outcomes = {change.path: _write(change) if options.write else _Outcome() for change in plan.changes}
    with sources.reader_may_leave():
        if options.format == "json":
            _print_json(plan, outcomes)
        else:
            _print_text(plan, outcomes, options.write)
    if plan.unreadable or any(outcome.error for outcome in outcomes.values()):
        return 2
    return 1 if plan.leftovers or (plan.changes and not options.write) else 0


def _write(change: migration.Change) -> _Outcome:
    try:
        backup = migration.write(change)
    except OSError as error:
        return _Outcome(error=error.strerror or str(error))
    return _Outcome(True, backup and os.path.relpath(backup))


def _print_json(plan: migration.Plan, outcomes: Dict[str, _Outcome]) -> None:
    changes = [
        {
            "file": change.path,
            "diff": migration.diff(change).decode(change.encoding, "replace"),
            **outcomes[change.path]._asdict(),
        }
        for change in plan.changes
    ]
    report = {
        "format": "tf1compat-migrate",
        "version": FORMAT_VERSION,
        "changes": changes,
        "by_hand": [{"file": path, **left._asdict(), "cell": left.cell or None} for path, left in plan.leftovers],
        "unreadable": [sources.unreadable_json(problem) for problem in plan.unreadable],
    }
    print(json.dumps(report, indent=2))


def _print_text(plan: migration.Plan, outcomes: Dict[str, _Outcome], is_writing: bool) -> None:
    # Without --write, standard output is the patch and nothing else.
    notes = sys.stdout if is_writing else sys.stderr
    for change in plan.changes:
        written, backup, error = outcomes[change.path]
        if error:
            print(printable(f"{change.path}: not written: {error}"), file=notes)
        elif written:
            print(printable(f"{change.path}: written; the old one is in {backup or 'git'}"), file=notes)
        else:
            sys.stdout.buffer.write(migration.diff(change))
    sys.stdout.flush()
    for path, left in plan.leftovers:
        print(
            printable(f"{sources.place(path, left.cell, left.line)}: by hand: {left.name} {left.message}"), file=notes
        )
    for problem in plan.unreadable:
        print(sources.unreadable_text(problem), file=notes)
    if is_writing and plan.changes:
        summary = f"Changed {counted(sum(outcome.written for outcome in outcomes.values()), 'file')}."
    else:
        summary = (
            f"--write would change {counted(len(plan.changes), 'file')}." if plan.changes else "No file to change."
        )
    print(
        summary + (f" {counted(len(plan.leftovers), 'use')} to change by hand." if plan.leftovers else ""), file=notes
    )
