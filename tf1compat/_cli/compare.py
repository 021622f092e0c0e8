"""`tf1compat compare`."""

import argparse
import json
import math
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple

from tf1compat import _project, _sandbox, errors
from tf1compat._cli import compare_cause, compare_runs, launch
from tf1compat._compare import judge, page, record, wording
from tf1compat._compare.wording import Report
from tf1compat._redirect import settings

_REPORT_VERSION = 1
_DEFAULT_STEPS = 20
#: Unless the user has chosen the number of steps, recording ends once it has stored this much.
_DEFAULT_BYTES = 2 * 10**9
_MOST_FINDINGS_PRINTED = 8
_STATUS = {"match": 0, "different": 1, "not repeatable": 2}
#: What stands near the start of each kind of file that we write.
_OUR_MARKS = {"--json": b'"tf1compat-compare"', "--html": b"<title>tf1compat compare:"}


def configure(parser: argparse.ArgumentParser) -> None:
    launch.add_script_arguments(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--reference", metavar="PYTHON", help="a Python with TensorFlow 1.4 to 1.15 (default: that of `setup`)"
    )
    source.add_argument("--against", metavar="FILE", help="a reference run kept by --record")
    parser.add_argument("--record", metavar="FILE", help="keep the reference run")
    parser.add_argument("--json", metavar="FILE", help="write the report as JSON")
    parser.add_argument("--html", metavar="FILE", help="write the report as one page")
    steps = f"how many training steps to compare (default: {_DEFAULT_STEPS}, fewer past 2 GB of values)"
    parser.add_argument("--steps", "--max-steps", type=int, metavar="N", help=steps)
    parser.add_argument("--seed", type=int, metavar="N", help="for the draws that the script leaves unseeded")
    parser.add_argument("--verbose", action="store_true", help="show the script's output")


def _check_output(option: str, path: str, inputs: List[str]) -> None:
    """Before the runs, which take a while."""
    real = os.path.realpath(path)
    folder = os.path.dirname(real)
    if real in map(os.path.realpath, inputs):
        raise errors.InvalidValueError(f"{option} {path!r} is named twice on the command line. Choose another file.")
    if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
        return
    if os.path.isdir(real) or not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise errors.InvalidValueError(f"{option}: cannot write {path!r}. Name a file in a folder that exists.")
    if os.path.exists(real) and not _may_replace(option, path):
        raise errors.InvalidValueError(
            f"{option} would overwrite {path!r}, which it did not write. Choose another file, or remove that one."
        )


def _may_replace(option: str, path: str) -> bool:
    """`train.record` may as well be a data set."""
    if path in ("/dev/stdout", "/dev/stderr") or not os.path.getsize(path):
        return True
    if option == "--record":
        return record.is_record(path)
    with open(path, "rb") as file:
        return _OUR_MARKS[option] in file.read(300)


def _check_options(options: argparse.Namespace) -> None:
    if options.target[0] == "-":
        raise errors.InvalidValueError("the script is run several times, so it cannot come from standard input.")
    if options.steps is not None and options.steps < 1:
        raise errors.InvalidValueError(f"--steps must be at least 1, not {options.steps}.")
    settings.validate(settings.Settings(seed=options.seed))
    for option in ("record", "seed"):
        if options.against is not None and getattr(options, option) is not None:
            raise errors.InvalidValueError(f"--{option} needs --reference: --against takes its record as it is.")
    taken = [path for path in (*options.target, options.against, options.reference) if path and os.path.isfile(path)]
    for option in ("record", "json", "html"):
        path = getattr(options, option)
        if path is not None:
            _check_output(f"--{option}", path, taken)
            taken.append(path)


def _portable(folder: str) -> str:
    here = os.path.realpath(os.getcwd())
    return os.path.relpath(folder, here) if (folder + os.sep).startswith(here + os.sep) else folder


def _measurements(outcome: compare_runs.Outcome, steps: int) -> Path:
    """The file of a run that has followed the record, with a last line if it ended too soon."""
    path = outcome.folder / "measured.jsonl"
    with path.open("a") as file:
        if not outcome.failure and not (outcome.folder / "stopped").exists():
            if outcome.steps < steps or not outcome.used_a_session:
                problem = "ends here, but goes on in the reference"
                line = {"step": outcome.steps + 1, "kind": "call", "name": "script", "problem": problem}
                print(json.dumps(line), file=file)
    return path


def _measure_noise(runs: compare_runs.Runs, python: str, name: str, steps: int) -> None:
    nudge = dict(zip(record.NOISE, (0, 1, -1)))[name]
    title = f"measuring the reference's noise ({name.replace('-', ' ')})"
    outcome = runs.follow_in_reference(python, title, name, nudge)
    if outcome.failure and not nudge:
        raise errors.InvalidValueError(
            f"the reference is not repeatable: the second time, the script {outcome.failure}"
        )
    shutil.move(str(_measurements(outcome, steps)), runs.record / f"{name}.jsonl")


def _record(options: argparse.Namespace, runs: compare_runs.Runs, python: str, remarks: List[str]) -> Dict[str, Any]:
    """Makes the reference's runs, and returns the record's header."""
    runs.seed = options.seed or 0
    outcome = runs.record_reference(python, options.steps or _DEFAULT_STEPS, None if options.steps else _DEFAULT_BYTES)
    header = {
        "script": options.target,
        "versions": json.loads((runs.record / "versions.json").read_text()),
        "device": outcome.device,
        "exact_sums": runs.exact_sums,
        "seed": runs.seed,
        "steps": outcome.steps,
        "stopped": (runs.record / "stopped").exists(),
        "visible": [_portable(folder) for folder in runs.visible],
    }
    if header["stopped"] and not options.steps and outcome.steps < _DEFAULT_STEPS:
        remarks.append("Recording ended early, at 2 GB of values. Pass --steps for more.")
    for name in record.NOISE if options.record else record.NOISE[:1]:
        _measure_noise(runs, python, name, outcome.steps)
    if options.record:
        record.pack(runs.record, header, options.record)
        remarks.append(f"The reference run is kept in {options.record}.")
    return header


def _load(options: argparse.Namespace, runs: compare_runs.Runs, remarks: List[str]) -> Dict[str, Any]:
    runs.record.mkdir()
    header = record.unpack(options.against, runs.record)
    runs.seed, runs.visible = header["seed"], header["visible"]
    runs.exact_sums = header.get("exact_sums", False)
    if options.steps and options.steps > header["steps"] and header["stopped"]:
        raise errors.InvalidValueError(
            f"{options.against!r} holds {wording.counted(header['steps'], 'step')}. Record it again with --steps "
            f"{options.steps}."
        )
    if options.steps and options.steps < header["steps"]:
        record.shorten(runs.record, options.steps)
        header["steps"] = options.steps
    runs.steps = header["steps"]
    if header["script"] != options.target:
        remarks.append(f"The record was made from: {' '.join(header['script'])}")
    return header


def _attempt(options: argparse.Namespace, runs: compare_runs.Runs, python: Optional[str]) -> Tuple[Report, bool]:
    """The report, and whether the rounding of long sums may be all that differs."""
    remarks: List[str] = []
    header = _record(options, runs, python, remarks) if python else _load(options, runs, remarks)
    outcome = runs.follow_here()
    measured = _measurements(outcome, header["steps"])
    if python and not options.record and judge.needs_nudged_runs(measured):
        for name in record.NOISE[1:]:
            _measure_noise(runs, python, name, header["steps"])
    repeat, *nudged = (runs.record / f"{name}.jsonl" for name in record.NOISE)
    judged = judge.judge(measured, repeat, nudged, header["steps"])
    if outcome.failure and judged["verdict"] != "different":
        raise errors.InvalidValueError(f"the script runs under the reference, but here it {outcome.failure}")
    if outcome.failure:
        remarks.append(f"Here, the script then {outcome.failure}")
    first_op, may_be_rounding = compare_cause.first_op(runs, python, judged["differences"], remarks)
    if runs.exact_sums:
        remarks.append(
            "The kernels' own results were apart, so both sides took their long float32 sums, such as batch norm's, "
            "in float64."
        )
    if header.get("device") and outcome.device not in (None, header["device"]):
        remarks.append(
            f"The reference ran on a {header['device']} and this run on a {outcome.device}. Their kernels round "
            "differently, and some random ops draw other numbers from the same seeds."
        )
    remarks += [f"No run resumed from the checkpoints in {_portable(folder)}." for folder in outcome.hidden]
    remarks += [f"The script needs the checkpoints in {folder}; every run read them." for folder in header["visible"]]
    report = {
        "format": "tf1compat-compare",
        "version": _REPORT_VERSION,
        "script": options.target,
        "reference": header["versions"],
        "here": {"python": platform.python_version(), "tensorflow": launch.tensorflow_version()},
        "steps": outcome.steps,
        "remarks": remarks + [str(write) for write in runs.real_writes],
        "real_writes": [write._asdict() for write in runs.real_writes],
        **judged,
        "first_op": first_op,
    }
    return report, may_be_rounding and not outcome.failure


def _compare(options: argparse.Namespace, runs: compare_runs.Runs) -> Report:
    python = None if options.reference is None else compare_runs.interpreter(options.reference)
    report, may_be_rounding = _attempt(options, runs, python)
    if may_be_rounding:
        runs.exact_sums = True
        try:
            return _attempt(options, runs, python)[0]
        except errors.InvalidValueError as error:
            report["remarks"].append(f"The rounding of long sums may be what differs. When made exact: {error}")
    return report


def _strict(value: Any) -> Any:
    """JSON has no NaN and no infinity: they become strings."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def _print(report: Dict[str, Any]) -> None:
    differences = report["differences"]
    lines = [wording.subject(report), *map(wording.finding, differences[:_MOST_FINDINGS_PRINTED])]
    if len(differences) > _MOST_FINDINGS_PRINTED:
        lines.append(f"... and {len(differences) - _MOST_FINDINGS_PRINTED} more; --json and --html list all.")
    lines += [*(f"note: {note}" for note in wording.notes(report)), *wording.cause(report), wording.headline(report)]
    text = "\n".join(lines)
    # Names come from the user's graph, and must not steer the terminal.
    text = "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)
    print(text.encode(sys.stdout.encoding or "utf-8", "backslashreplace").decode(sys.stdout.encoding or "utf-8"))


def _write(path: str, text: str) -> None:
    with record.replacing(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def main(options: argparse.Namespace) -> int:
    wanted = launch.script_settings(options)
    if options.reference is None and options.against is None:
        options.reference = _project.reference_python(options.target[0])
        if options.reference is None:
            raise errors.InvalidValueError(
                "there is nothing to compare with. Pass --reference PYTHON, or run `tf1compat setup --reference`."
            )
    _check_options(options)
    try:
        with _sandbox.unwinding_on_termination(), tempfile.TemporaryDirectory(prefix="tf1compat-compare-") as folder:
            report = _compare(options, compare_runs.Runs(Path(folder), options.target, wanted, options.verbose))
        _print(report)
        if options.json:
            _write(options.json, json.dumps(_strict(report), indent=1) + "\n")
        if options.html:
            _write(options.html, page.render(report))
    except OSError as error:
        raise errors.InvalidValueError(
            f"{error}. Working files go to {tempfile.gettempdir()}; TMPDIR moves them."
        ) from None
    return _STATUS[report["verdict"]]
