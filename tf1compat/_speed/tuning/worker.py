"""A process that verifies and times choices on an exported graph. It answers the requests of `search`."""

import faulthandler
import json
import pickle
import sys
from typing import Any, Dict, Optional, Sequence, Tuple

from tf1compat import _speed
from tf1compat._backend import gpus, tf
from tf1compat._backend.graph_mode import allow_tf32, enter_graph_mode
from tf1compat._speed.tuning import agreement
from tf1compat._speed.tuning.choices import Choices
from tf1compat._speed.tuning.replica import Replica, imported

EXPORT = "export.pickle"
#: Starts each answer, among whatever else gets printed.
ANSWER = "tf1compat answer: "
_REFERENCE, _IN_FLOAT32 = "reference.pickle", "float32.pickle"


def _read(path: str) -> Any:
    with open(path, "rb") as file:
        return pickle.load(file)


def _write(path: str, value: object) -> None:
    with open(path, "wb") as file:
        pickle.dump(value, file, protocol=4)


class _Bench:
    """Its files are in the working directory, which `search` made for the purpose."""

    def __init__(self) -> None:
        self._export = _read(EXPORT)
        if self._export.device.gpus:
            allow_tf32(self._export.device.tf32)
        self._graph = imported(tf.GraphDef.FromString(self._export.graph_def))
        self._replicas: Dict[Choices, Replica] = {}

    def _outcome(self, choices: Choices, variables: agreement.Outcome) -> agreement.Outcome:
        # Always in a new session, whose random streams start from the beginning.
        self._replicas.pop(choices, None)
        self._replicas[choices] = Replica(self._export, self._graph, choices)
        return self._replicas[choices].outcome(variables)

    def note_float32(self, choices: Choices) -> None:
        """For a process of its own, since the kernels that one has picked under TF32 stay picked."""
        allow_tf32(False)
        _write(_IN_FLOAT32, self._outcome(choices, self._export.variables()))

    def set_reference(self, choices: Choices) -> None:
        variables = self._export.variables()
        noisy = [self._outcome(choices, agreement.nudged(variables, seed)) for seed in range(2)]
        if self._export.device.tf32:
            noisy.append(_read(_IN_FLOAT32))
        expected = self._outcome(choices, variables)
        _write(_REFERENCE, (expected, agreement.allowances(variables, expected, noisy)))

    def first_difference(self, choices: Choices) -> Optional[str]:
        return agreement.first_difference(self._outcome(choices, self._export.variables()), *_read(_REFERENCE))

    def gpu_memory(self, choices: Choices) -> int:
        """The most bytes that the steps hold at once, with their variables."""
        variables = sum(value.nbytes for value in self._export.variables().values())
        return variables + gpus.memory_taken_by(self._replicas[choices].make_steps, self._export.device.gpus)

    def time(self, choices: Choices, seconds: float) -> float:
        if choices not in self._replicas:
            self._outcome(choices, self._export.variables())
        return self._replicas[choices].time(seconds)

    def keep_only(self, kept: Sequence[Choices]) -> None:
        self._replicas = {choices: replica for choices, replica in self._replicas.items() if choices in kept}


def main() -> None:
    enter_graph_mode()
    if _speed.is_on():
        _speed.keep_freed_pages()
    bench = None
    answer: Tuple[Any, Optional[str]]
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        patience, method, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(patience, exit=True)
        try:
            bench = bench or _Bench()
            answer = getattr(bench, method)(*arguments), None
        except Exception as error:
            answer = None, f"{type(error).__name__}: {str(error).strip()}".splitlines()[0]
        faulthandler.cancel_dump_traceback_later()
        print(f"\n{ANSWER}{json.dumps(answer)}", flush=True)
