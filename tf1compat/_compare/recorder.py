"""Runs a script and writes down its op seeds, its feeds, what it fetches and its variables.

    python recorder.py JOB script.py [args]

With the files that it imports, this runs in the reference interpreter, Python 2.7 included, where nothing of ours is
installed. JOB is JSON: {"folder", "seed", "steps", "most_bytes", "exact_sums"}. docs/compare.md describes the files.
"""

import atexit
import hashlib
import os
import platform

import numpy as np

if __package__:
    from . import calls, releases, watcher
else:
    import calls  # type: ignore[no-redef]
    import releases  # type: ignore[no-redef]
    import watcher  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Tuple  # noqa: F401

Call = calls.Call


class Recorder(watcher.Watcher):
    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        watcher.Watcher.__init__(self, job)
        self._job, self._first_op_seed = job, releases.op_seeds()["FIRST_OP_SEED"]
        self._draws = []  # type: List[List[Any]]
        self._latest = {}  # type: Dict[Tuple[str, str], Tuple[bytes, int]]

    def draw(self, scope, seeds):
        # type: (str, Any) -> List[Any]
        """The script's own seeds, and ours where it has none."""
        if seeds[1] is None:
            seeds = self._job["seed"], self._first_op_seed + len(self._draws)
        pair = [int(seeds[0]), None if isinstance(seeds[1], releases.tensorflow().Tensor) else int(seeds[1])]
        self._draws.append([scope] + pair)  # type: ignore[operator]
        return pair

    def begin(self):
        # type: () -> None
        self._values = open(self.path("values.bin"), "wb")
        self._calls = open(self.path("calls.jsonl"), "w")
        self._draws_file, self._draws_written = open(self.path("draws.jsonl"), "w"), 0
        atexit.register(self._write_draws)
        with open(self.path("versions.json"), "w") as file:
            versions = platform.python_version(), releases.tensorflow().__version__, np.__version__
            watcher.write_line(file, dict(zip(("python", "tensorflow", "numpy"), versions)))

    def _write_draws(self):
        # type: () -> None
        if self._owner == os.getpid():
            for draw in self._draws[self._draws_written :]:
                watcher.write_line(self._draws_file, draw)
            self._draws_written = len(self._draws)

    def _store(self, kind, name, dtype, array):
        # type: (str, str, Any, Any) -> Dict[str, Any]
        """A value that has not changed since the last time is not stored again."""
        flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view("uint8")
        digest = hashlib.sha256(flat.data).digest()
        if self._latest.get((kind, name), (None,))[0] != digest:
            self._latest[kind, name] = digest, self._values.tell()
            self._values.write(flat.data)
        offset = self._latest[kind, name][1]
        return {"name": name, "dtype": dtype.base_dtype.name, "shape": [int(n) for n in array.shape], "offset": offset}

    def _variables(self, session):
        # type: (Any) -> List[Dict[str, Any]]
        if self.current.get(session) is None:
            self.current[session] = [
                self._store("variable", variable.op.name, variable.dtype, array)
                for group in calls.variable_groups(session.graph)
                for variable, array in calls.read_variables(session, group)
            ]
        return self.current[session]

    def observe(self, call, run):
        # type: (Call, Callable[[Any], Tuple[Any, Any]]) -> Any
        entry = {"trains": call.trains, "rule": calls.STEP_RULE}  # type: Dict[str, Any]
        entry["before"] = self._variables(call.session)
        entry["inputs"] = [self._store("input", tensor.name, tensor.dtype, array) for tensor, array in call.inputs]
        entry["labels"] = call.labels()
        if call.plan.writes:
            self.current[call.session] = None
        try:
            result, added = run(None)
        except releases.tensorflow().errors.OpError as error:
            self._write_call(dict(entry, raised=type(error).__name__))
            raise
        entry["fetched"] = {
            label: self._store("fetch", tensor.name, tensor.dtype, array)
            for label, tensor, array in call.outputs(result)
        }
        if call.trains:
            entry.update(after=self._variables(call.session), loss=call.loss(result, added))
            self.count_step()
        self._write_call(entry)
        is_large = self._job["most_bytes"] and self._values.tell() > self._job["most_bytes"] and self.steps >= 2
        if call.trains and (self.steps >= self._job["steps"] or is_large):
            self.finish()
        return result

    def _write_call(self, entry):
        # type: (Dict[str, Any]) -> None
        self._values.flush()
        self._write_draws()
        watcher.write_line(self._calls, entry)


def start(job):
    # type: (Dict[str, Any]) -> None
    # A reference on a recent GPU multiplies in float32 too. NVIDIA's switch serves its own build of 1.15 as well.
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")
    recorder = Recorder(job)
    recorder.install(recorder.draw)


if __name__ == "__main__":
    watcher.run_script(start)
