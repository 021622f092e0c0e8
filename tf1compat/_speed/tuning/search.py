"""Finds the fastest choices that give the same results, one change at a time, by duels in child processes."""

import contextlib
import json
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any, Dict, List, NamedTuple, Set

from tf1compat._speed.tuning import worker
from tf1compat._speed.tuning.capture import Untunable
from tf1compat._speed.tuning.choices import Choices
from tf1compat._speed.tuning.replica import Export

#: No further change is tried after this many seconds.
BUDGET = 180
#: A change must be this much faster, and in most rounds, to be kept.
MARGIN = 1.04
_ROUNDS = 11
_TURN_SECONDS = 0.03
_ROOT = os.path.abspath(os.path.join(os.path.dirname(__file__), *[os.pardir] * 3))
_START = f"import sys; sys.path.append({_ROOT!r}); from {worker.__name__} import main; main()"

Change = Dict[str, Any]


class Finding(NamedTuple):
    choices: Choices
    gain: float
    #: What was dropped for another reason than its speed.
    notes: List[str]


class Workers:
    """A process for each setting that is fixed at start. One that crashed or hung is replaced."""

    def __init__(self, folder: str, environment: Dict[str, str]) -> None:
        self._folder = folder
        # Otherwise the first session of a process decides the threads of all.
        self._environment = {**environment, "TF_OVERRIDE_GLOBAL_THREADPOOL": "1"}
        self._processes: Dict[Choices, Any] = {}
        self.patience = 3600.0

    def start(self, choices: Choices) -> Any:
        kind = choices.of_process()._replace(threads=0)
        if kind not in self._processes or self._processes[kind].poll() is not None:
            self._processes[kind] = subprocess.Popen(
                [sys.executable, "-c", _START],
                cwd=self._folder,
                env={**self._environment, **kind.environment()},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._processes[kind]

    def _ask(self, process: Any, method: str, *arguments: Any) -> Any:
        with contextlib.suppress(OSError):
            pickle.dump((self.patience, method, arguments), process.stdin)
            process.stdin.flush()
        for line in process.stdout:
            if line.startswith(worker.ANSWER.encode()):
                answer, error = json.loads(line[len(worker.ANSWER) :])
                if error:
                    raise Untunable(error)
                return answer
        raise Untunable(f"the measuring process crashed or took too long (status {process.wait()})")

    def ask(self, method: str, choices: Choices, *arguments: Any) -> Any:
        return self._ask(self.start(choices), method, choices, *arguments)

    def keep_only(self, *kept: Choices) -> None:
        for process in self._processes.values():
            if process.poll() is None:
                self._ask(process, "keep_only", kept)

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
            with contextlib.suppress(OSError), process:
                pass


def _duel(workers: Workers, holder: Choices, challenger: Choices) -> List[float]:
    """How much faster the challenger was in each round, sorted. They take turns, so both meet the same noise."""
    ratios: List[float] = []
    for number in range(_ROUNDS):
        order = (holder, challenger) if number % 2 else (challenger, holder)
        seconds = {choices: workers.ask("time", choices, _TURN_SECONDS) for choices in order}
        ratios.append(seconds[holder] / seconds[challenger])
        if len(ratios) >= 4 and (max(ratios) < 1 or min(ratios) > 1.3):
            break
    return sorted(ratios)


def _wins(ratios: List[float]) -> bool:
    return statistics.median(ratios) > MARGIN and ratios[len(ratios) // 4] > 1


def climb(workers: Workers, start: Choices, changes: List[Change]) -> Finding:
    began = time.monotonic()
    workers.ask("set_reference", start)
    workers.patience = 60 + 5 * (time.monotonic() - began)
    best, notes = start, []
    tried: Set[Choices] = {start}
    changes = list(changes)
    # Twice over, since one change can make another worth while, or worth taking back.
    for change in changes * 2:
        challenger = best._replace(**change)
        if challenger == best:
            challenger = best._replace(**{name: getattr(start, name) for name in change})
        if challenger in tried or change not in changes:
            continue
        if time.monotonic() - began > BUDGET:
            notes.append(f"stopped trying after {BUDGET} seconds")
            break
        tried.add(challenger)
        try:
            difference = workers.ask("first_difference", challenger)
            if difference is not None:
                raise Untunable(f"it changes {difference} by more than rounding")
            if _wins(_duel(workers, best, challenger)):
                best = challenger
        except Untunable as error:
            notes.append(f"dropped {' with '.join(Choices(**change).departures())}: {error}")
            changes.remove(change)
        workers.keep_only(start, best)
    if best == start:
        return Finding(start, 1.0, notes)
    # Measured afresh, so that a run of lucky duels does not count.
    gain = statistics.median(_duel(workers, start, best))
    return Finding(best, gain, notes) if gain > MARGIN else Finding(start, 1.0, notes)


def search(export: Export, start: Choices, changes: List[Change], environment: Dict[str, str]) -> Finding:
    """Raises Untunable if the steps cannot be repeated even as they are."""
    with tempfile.TemporaryDirectory(prefix="tf1compat-tune-") as folder:
        with open(os.path.join(folder, worker.EXPORT), "wb") as file:
            pickle.dump(export, file, protocol=4)
        with contextlib.closing(Workers(folder, environment)) as workers:
            return climb(workers, start, changes)
