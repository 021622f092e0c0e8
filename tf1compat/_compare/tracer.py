"""Follows a record up to one difference, and traces the calls that lead to it.

    python tracer.py JOB script.py [args]

Both sides run this, the reference too. JOB is the follower's, with "difference": {"step", "kind", "variable"}.
"""

import functools

if __package__:
    from . import calls, follower, taps, watcher  # noqa: F401
else:
    import calls  # type: ignore[no-redef]  # noqa: F401
    import follower  # type: ignore[no-redef]
    import taps  # type: ignore[no-redef]
    import watcher  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Tuple  # noqa: F401

    import numpy as np  # noqa: F401

    from tf1compat._types import Feeds, Graph, Session  # noqa: F401


class Tracer(follower.Follower):
    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        follower.Follower.__init__(self, job)
        self._wanted = job["difference"]
        self._taps = taps.Taps(self.folder, self._wanted["variable"], self._read)
        #: The latest call that was observed, and where it fetches the value that differs.
        self._fetching = None, []  # type: Tuple[Optional[calls.Call], List[str]]

    def prepare(self, graph):
        # type: (Graph) -> None
        follower.Follower.prepare(self, graph)
        taps.serialize_new_loops(graph)

    def counterpart(self, call):
        # type: (calls.Call) -> Optional[Dict[str, Any]]
        entry = follower.Follower.counterpart(self, call)
        fetched = (entry or {}).get("fetched", {}) if self._wanted["kind"] == "fetch" else {}
        self._fetching = call, [label for label, array in fetched.items() if array["name"] == self._wanted["variable"]]
        return entry

    def running(self, call, run):
        # type: (calls.Call, watcher.Run) -> watcher.Run
        step, run = self.steps + call.trains, follower.Follower.running(self, call, run)
        if step > self._wanted["step"]:
            self.stop()

        def traced(loss, feeds):
            # type: (Optional[str], Feeds) -> Tuple[Any, Any]
            labels = self._fetching[1] if self._fetching[0] is call else []
            return self._taps.run(call, labels, functools.partial(run, loss, feeds))

        return traced if step == self._wanted["step"] else run

    def _read(self, session):
        # type: (Session) -> Optional[np.ndarray]
        variables = [variable for group in calls.variable_groups(session.graph) for variable in group]
        wanted = [variable for variable in variables if variable.op.name == self._wanted["variable"]]
        with self.unwatched():
            return next((array for _, array in calls.read_variables(session, wanted)), None)


def start(job):
    # type: (Dict[str, Any]) -> None
    follower.start(job, Tracer)


if __name__ == "__main__":
    watcher.run_script(start)
