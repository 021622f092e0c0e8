"""The runs of the user's script that `compare` makes, one after the other, each in a sandbox of its own."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple

from tf1compat import errors
from tf1compat._cli import launch
from tf1compat._compare import blame, follower, recorder, tracer
from tf1compat._redirect import settings
from tf1compat._sandbox import RealWrite, Sandbox

_LAST_BYTES, _LAST_LINES = 16384, 25
_SECONDS_BETWEEN_LOG_LINES = 10
_WANTED = "Name the python of an environment that has TensorFlow 1.15, or another release from 1.4 on."


class OwnFailure(errors.InvalidValueError):
    """Our hooks broke a run."""

    def __init__(self, title: str, details: str) -> None:
        super().__init__(f"tf1compat itself failed while {title}; this is not the script's fault.{details}")


class Outcome(NamedTuple):
    folder: Path
    #: Why the script failed, with the end of its output; None if it finished or was stopped.
    failure: Optional[str]
    #: Where it looked for a checkpoint that was hidden from it.
    hidden: List[str]
    seconds: float

    @property
    def device(self) -> Optional[str]:
        """`CPU` or `GPU`."""
        return (self.folder / "device").read_text() if (self.folder / "device").exists() else None

    @property
    def steps(self) -> int:
        return _steps_made(self.folder)

    @property
    def used_a_session(self) -> bool:
        return (self.folder / "claimed").exists()


def _steps_made(folder: Path) -> int:
    return (folder / "steps").stat().st_size if (folder / "steps").exists() else 0


class _Progress:
    """One line that is redrawn on a terminal, and a line now and then in a log."""

    def __init__(self, title: str, most_steps: int, redraws: bool) -> None:
        self._title, self._most_steps, self._redraws = title, most_steps, redraws
        self._start = self._last = time.monotonic()
        if not redraws:
            print(f"tf1compat: {title}", file=sys.stderr, flush=True)

    def show(self, steps: int) -> None:
        now = time.monotonic()
        stage = f"step {steps} of {self._most_steps}" if steps else "no training step yet"
        line = f"tf1compat: {self._title}: {stage}, {now - self._start:.0f} s"
        if self._redraws:
            print(f"\r{line[: shutil.get_terminal_size().columns - 1]}\033[K", end="", file=sys.stderr, flush=True)
        elif now - self._last > _SECONDS_BETWEEN_LOG_LINES:
            self._last = now
            print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._redraws:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _ending(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LAST_BYTES))
        last = file.read().decode(errors="replace").splitlines()[-_LAST_LINES:]
    return "".join(f"\n  | {line}" for line in last)


class Runs:
    def __init__(self, workspace: Path, target: List[str], wanted: settings.Settings, verbose: bool) -> None:
        self._workspace, self._target, self._wanted, self._verbose = workspace, target, wanted, verbose
        self.record = workspace / "record"
        self.seed = 0
        #: Whether the runs take the rounding out of long sums.
        self.exact_sums = False
        #: How many training steps a run is to make.
        self.steps = 0
        #: The folders whose checkpoints the script cannot do without.
        self.visible: List[str] = []
        self.real_writes: List[RealWrite] = []
        self._has_warned = False

    def _run(
        self, title: str, folder: Path, command: Sequence[str], environment: Dict[str, str], patience: float = math.inf
    ) -> Outcome:
        title += ", with exact sums" * self.exact_sums
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        log, start = folder / "output", time.monotonic()

        def is_done() -> bool:
            progress.show(_steps_made(folder))
            return (folder / "stopped").exists() or time.monotonic() - start > patience

        # No window may wait to be closed, and a set of words must have the same order each time.
        environment = dict(environment, MPLBACKEND="Agg", PYTHONHASHSEED=str(self.seed), PYTHONUNBUFFERED="1")
        # Whatever started us may have imported TensorFlow 2, which sets this and so would make 1.15 eager.
        environment.pop("TF2_BEHAVIOR", None)
        shared = str(self._workspace)
        with Sandbox(shared, hide_checkpoints=True, visible=self.visible, arguments=self._target) as sandbox:
            if not sandbox.is_all_covered and not self._has_warned:
                self._has_warned = True
                print(f"tf1compat: {sandbox.promise}.", file=sys.stderr)
            progress = _Progress(title, self.steps, redraws=sys.stderr.isatty() and not self._verbose)
            with log.open("wb") as file:
                output = sys.stderr if self._verbose else file
                try:
                    status = sandbox.run(
                        command, environment, is_done, stdin=subprocess.DEVNULL, stdout=output, stderr=output
                    )
                finally:
                    progress.close()
            hidden = sandbox.hidden()
        self.real_writes += [write for write in sandbox.real_writes if write not in self.real_writes]
        seconds = time.monotonic() - start
        if (folder / blame.FILE).exists():
            raise OwnFailure(title, _ending(folder / blame.FILE))
        if (folder / "enough").exists():
            # Whatever became of the script after the last step that is compared does not count.
            (folder / "stopped").touch()
        if not status or (folder / "stopped").exists():
            return Outcome(folder, None, hidden, seconds)
        how = f"was killed by signal {-status}" if status < 0 else f"failed with exit status {status}"
        return Outcome(folder, f"{how} after {_steps_made(folder)} training steps.{_ending(log)}", hidden, seconds)

    def _in_reference(self, title: str, folder: Path, python: str, program: str, **job: Any) -> Outcome:
        job.update(folder=str(folder), seed=self.seed, exact_sums=self.exact_sums)
        command = [python, program, json.dumps(job), *self._target]
        return self._run(title, folder, command, settings.plain_environment())

    def _fails_by_itself(self, python: str, seconds: float) -> bool:
        """Whether a script that failed after `seconds` does so with no recorder about."""
        title, command = "trying the script by itself", [python, "-B", *self._target]
        folder, patience = self._workspace / "alone", 3 * seconds + 10
        return bool(self._run(title, folder, command, settings.plain_environment(), patience).failure)

    def record_reference(self, python: str, steps: int, most_bytes: Optional[int]) -> Outcome:
        """Starts over with more of the user's checkpoints in sight for as long as the script fails without them."""
        self.steps, title = steps, "recording the reference"
        while True:
            outcome = self._in_reference(
                title, self.record, python, recorder.__file__, steps=steps, most_bytes=most_bytes
            )
            if outcome.used_a_session and not outcome.failure:
                self.steps = outcome.steps
                return outcome
            if not (self.record / "imported").exists():
                raise errors.InvalidValueError(
                    f"the TensorFlow of the reference {python} does not start.{_ending(self.record / 'output')}"
                )
            if outcome.hidden and outcome.hidden[-1] not in self.visible:
                self.visible.append(outcome.hidden[-1])
            elif outcome.failure and not self._fails_by_itself(python, outcome.seconds):
                raise OwnFailure(title, f" By itself the script gets further. Recorded, it {outcome.failure}")
            elif outcome.failure:
                raise errors.InvalidValueError(f"under the reference {python}, the script {outcome.failure}")
            else:
                raise errors.InvalidValueError(
                    "under the reference, the script made no training step and fetched no value, so there is nothing "
                    "to compare. Give it the arguments that make it train; if it starts another script to do so, name "
                    f"that one.{_ending(self.record / 'output')}"
                )

    def follow_in_reference(self, python: str, title: str, name: str, nudge: int) -> Outcome:
        folder = self._workspace / name
        return self._in_reference(title, folder, python, follower.__file__, record=str(self.record), nudge=nudge)

    def _here(self, title: str, folder: Path, program: str, **job: Any) -> Outcome:
        job.update(folder=str(folder), record=str(self.record), nudge=0, exact_sums=self.exact_sums)
        environment = settings.environment(self._wanted._replace(seed=self.seed, plugins=[(f"{program}:start", job)]))
        return self._run(title, folder, launch.command(self._target), environment)

    def follow_here(self) -> Outcome:
        return self._here("running here", self._workspace / "here", follower.__name__)

    def trace(self, python: str, difference: Dict[str, Any]) -> Tuple[Outcome, Outcome]:
        """The reference's run, and the one here."""
        self.steps = difference["step"]
        title, job = f"tracing step {self.steps}", {"record": str(self.record), "nudge": 0, "difference": difference}
        return (
            self._in_reference(f"{title} in the reference", self._workspace / "traced", python, tracer.__file__, **job),
            self._here(f"{title} here", self._workspace / "traced-here", tracer.__name__, **job),
        )


def interpreter(name: str) -> str:
    """The reference's path. A link is not followed: it is what makes a virtual environment's Python that one's."""
    inside = [os.path.join(name, *parts) for parts in (("bin", "python"), ("Scripts", "python.exe"))]
    found = next(filter(None, map(shutil.which, inside if os.path.isdir(name) else [os.path.expanduser(name)])), None)
    if found is None:
        raise errors.InvalidValueError(f"cannot start the reference {name!r}: no such program. {_WANTED}")
    ask = "import pkgutil; print(any(module[1] == 'tensorflow' for module in pkgutil.iter_modules()))"
    try:
        answer = subprocess.run(
            [found, "-c", ask], env=settings.plain_environment(), input=b"", capture_output=True, timeout=120
        ).stdout.split()[-1:]
    except (OSError, subprocess.TimeoutExpired):
        answer = []
    if answer != [b"True"]:
        fault = "has no TensorFlow" if answer == [b"False"] else "is not a Python interpreter"
        raise errors.InvalidValueError(f"the reference {name!r} {fault}. {_WANTED}")
    return os.path.abspath(found)
