"""`tf1compat check`."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple

from tf1compat import errors
from tf1compat._check.findings import Finding
from tf1compat._cli import launch, sources
from tf1compat._cli.sources import counted
from tf1compat._redirect import settings
from tf1compat._sandbox import RealWrite, Sandbox, unwinding_on_termination

FORMAT_VERSION = 1
_STANDARD_ERROR = 2


def configure(parser: argparse.ArgumentParser) -> None:
    launch.add_script_arguments(parser)
    parser.add_argument("--steps", type=int, default=10, metavar="N", help="training steps to watch (default 10)")
    parser.add_argument("--format", choices=["text", "json"], default="text")


def main(options: argparse.Namespace) -> int:
    if options.steps < 1:
        raise errors.InvalidValueError(f"--steps is {options.steps}. Give 1 or more.")
    status, reports, real_writes = _watch(options)
    found = [Finding(**each) for report in reports for each in report["findings"]]
    findings = list({(each.kind, each.file, each.line, *each.names): each for each in found}.values())
    steps = sum(report["steps"] for report in reports)
    problem = _problem(status, reports, findings)
    verdict = "incomplete" if problem else "faults" if findings else "clean"

    with sources.reader_may_leave():
        if options.format == "json":
            head = {"format": "tf1compat-check", "version": FORMAT_VERSION, "verdict": verdict, "steps": steps}
            body = {"problem": problem, "findings": [each._asdict() for each in findings]}
            print(json.dumps({**head, **body, "real_writes": [each._asdict() for each in real_writes]}, indent=1))
        else:
            _print_text(findings, steps, any(report["trained"] for report in reports), problem)
    if problem:
        print(f"tf1compat check: {problem}", file=sys.stderr)
    return {"clean": 0, "faults": 1, "incomplete": 2}[verdict]


def _watch(options: argparse.Namespace) -> Tuple[Optional[int], List[Dict[str, Any]], List[RealWrite]]:
    """The script's exit status, or None if it was stopped, a report from each of its processes, and what it wrote."""
    wanted = launch.script_settings(options)
    with unwinding_on_termination(), tempfile.TemporaryDirectory(prefix="tf1compat-check-") as folder:
        plugin = ("tf1compat._check.watcher:start", {"folder": folder, "steps": options.steps})
        environment = settings.environment(wanted._replace(plugins=[plugin]))

        def was_stopped() -> bool:
            return any(Path(folder).glob("*.stopped.json"))

        with Sandbox(shared=folder, arguments=options.target) as sandbox:
            print(f"Watching up to {counted(options.steps, 'training step')}; {sandbox.promise}.", file=sys.stderr)
            # The script's own output shows progress, and stays out of the report.
            status = sandbox.run(
                launch.command(options.target, wanted.python2), environment, was_stopped, stdout=_STANDARD_ERROR
            )
        reports = [json.loads(path.read_text(encoding="utf-8")) for path in sorted(Path(folder).glob("*.json"))]
        return None if was_stopped() else status, reports, sandbox.real_writes


def _problem(status: Optional[int], reports: List[Dict[str, Any]], findings: List[Finding]) -> Optional[str]:
    """Why the check could not be completed."""
    for report in reports:
        if report["error"]:
            return f"the graph could not be analysed. Please report this:\n{report['error']}"
    # Many scripts stop by themselves at a NaN.
    met_nan = any(finding.kind == "not-finite" for finding in findings)
    if status and not met_nan:
        return f"the script failed with exit status {status}. Get it running with `tf1compat run` first."
    if not reports:
        return "the script ran no session, so there was nothing to check. Give it the arguments that make it train."
    if not met_nan and not any(report["steps"] for report in reports):
        return (
            "the script made no training step: none of its session calls ran an optimizer or updated a weight. "
            "Give it the arguments that make it train, and an output folder without a finished run to resume from."
        )
    return None


def _print_text(findings: List[Finding], steps: int, trained: bool, problem: Optional[str]) -> None:
    for finding in findings:
        print("\n".join(map(sources.printable, str(finding).split("\n"))), end="\n\n")
    if findings:
        print(f"{counted(len(findings), 'fault')} in {counted(steps, 'step')}.")
    elif not problem:
        print(f"No faults in {counted(steps, 'step')}.")
    if not trained and not problem:
        print("No train op ran, so updates, races and gradients were not checked.")
