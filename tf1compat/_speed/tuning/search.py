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
from typing import Any, Dict, List, NamedTuple, Optional, Set

from tf1compat._backend import tf
from tf1compat._speed.tuning import cache, worker
from tf1compat._speed.tuning.capture import Untunable
from tf1compat._speed.tuning.choices import GPU_GROWTH, XLA_FLAGS, Choices
from tf1compat._speed.tuning.device import Device
from tf1compat._speed.tuning.replica import Export

#: No further change is tried after this many seconds.
BUDGET = 180
#: A change must be this much faster, and in most rounds, to be kept.
MARGIN = 1.04
#: A change may take this many times the plain step's GPU memory, or so many bytes more.
MOST_MEMORY, _SPARE_BYTES = 1.3, 32 << 20
_ROUNDS = 11
_TURN_SECONDS = 0.03
#: Seconds for an answer, beyond what the plain step needs. Compiling for a GPU takes long.
_PATIENCE, _PATIENCE_ON_GPU = 60, 180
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
        self._processes.clear()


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


def _check(workers: Workers, choices: Choices, plain_memory: Optional[int]) -> None:
    """Raises Untunable unless they give the plain step's results, in about its share of a GPU."""
    difference = workers.ask("first_difference", choices)
    if difference is not None:
        raise Untunable(f"it changes {difference} by more than rounding")
    if plain_memory is not None:
        memory = workers.ask("gpu_memory", choices)
        if memory > max(MOST_MEMORY * plain_memory, plain_memory + _SPARE_BYTES):
            raise Untunable(f"it takes {memory >> 20} MiB of the GPU, where the plain step takes {plain_memory >> 20}")


def climb(workers: Workers, start: Choices, changes: List[Change], on_gpu: bool) -> Finding:
    began = time.monotonic()
    workers.ask("set_reference", start)
    workers.patience = (_PATIENCE_ON_GPU if on_gpu else _PATIENCE) + 5 * (time.monotonic() - began)
    plain_memory = workers.ask("gpu_memory", start) if on_gpu else None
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
            _check(workers, challenger, plain_memory)
            if _wins(_duel(workers, best, challenger)):
                if challenger.gpu_xla and not best.gpu_xla:
                    # A new process loads the code that this one compiled, as later runs of the script will.
                    workers.close()
                    _check(workers, challenger, plain_memory)
                best = challenger
        except Untunable as error:
            notes.append(f"dropped {' with '.join(Choices(**change).departures())}: {error}")
            changes.remove(change)
            if on_gpu:
                # After a fault on a GPU, all that the process does there may fail.
                workers.close()
        workers.keep_only(start, best)
    if best == start:
        return Finding(start, 1.0, notes)
    # Measured afresh, so that a run of lucky duels does not count.
    gain = statistics.median(_duel(workers, start, best))
    return Finding(best, gain, notes) if gain > MARGIN else Finding(start, 1.0, notes)


def _beside_the_script(environment: Dict[str, str], device: Device) -> Dict[str, str]:
    """Scripts often choose their cards after importing TensorFlow, and so after `environment` was taken."""
    chosen = {name: value for name, value in os.environ.items() if name.startswith(("CUDA_", "NVIDIA_", "TF_CUDNN_"))}
    return {XLA_FLAGS: cache.xla_flags(tf.__version__, device.key), **environment, **chosen, GPU_GROWTH: "true"}


def search(export: Export, start: Choices, changes: List[Change], environment: Dict[str, str]) -> Finding:
    """Raises Untunable if the steps cannot be repeated even as they are."""
    with tempfile.TemporaryDirectory(prefix="tf1compat-tune-") as folder:
        with open(os.path.join(folder, worker.EXPORT), "wb") as file:
            pickle.dump(export, file, protocol=4)
        if export.device.gpus:
            environment = _beside_the_script(environment, export.device)
        if export.device.tf32:
            with contextlib.closing(Workers(folder, {**environment, "NVIDIA_TF32_OVERRIDE": "0"})) as workers:
                workers.ask("note_float32", start)
        with contextlib.closing(Workers(folder, environment)) as workers:
            return climb(workers, start, changes, bool(export.device.gpus))
