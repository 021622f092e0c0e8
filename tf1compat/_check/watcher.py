"""The half of `tf1compat check` that runs inside the user's script. It leaves a report per process."""

import atexit
import json
import multiprocessing.util
import os
import sys
import threading
import traceback
from typing import Any, Callable, Dict, FrozenSet, List, Optional, Set, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.session import hook
from tf1compat._check import numerics
from tf1compat._check.findings import Finding
from tf1compat._check.graph import faults
from tf1compat._check.growth import Growth
from tf1compat._check.step import Step
from tf1compat._graph import steps
from tf1compat._graph.fetches import elements_of, roots_of
from tf1compat._graph.functions import Library
from tf1compat._types import Feeds, Fetches, Graph, Message, Op, Results, Session

Roots = Tuple[Op, ...]


def start(options: Dict[str, Any]) -> None:
    watcher = Watcher(options["folder"], options["steps"])
    hook.register(hook.Place.CHECKER, watcher.wrap)
    atexit.register(watcher.at_exit)


class Watched:
    """What has been seen of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.growth = Growth(graph)
        self.training: Dict[Roots, None] = {}
        self.other_fetches: Set[Op] = set()
        self._probes: Dict[Tuple[Roots, FrozenSet[str]], numerics.Probe] = {}

    def is_step(self, roots: Roots) -> bool:
        is_step = steps.is_training_step(self.graph, roots)
        if is_step and steps.training_by(self.graph, roots) > steps.Training.GRADIENTS:
            self.training[roots] = None
        else:
            self.other_fetches.update(roots)
        return is_step

    def probe(self, roots: Roots, feeds: Feeds) -> numerics.Probe:
        fed = frozenset(tensor.name for tensor in elements_of(self.graph, list(feeds or ())))
        if (roots, fed) not in self._probes:
            self._probes[roots, fed] = numerics.Probe(Step(roots, Library(self.graph)), fed)
        return self._probes[roots, fed]

    def findings(self, may_run_more: bool) -> List[Finding]:
        static = faults(list(self.training), self.other_fetches, may_run_more) if self.training else []
        return static + self.growth.findings()


class Watcher:
    def __init__(self, folder: str, limit: int) -> None:
        self._folder, self._limit = folder, limit
        self._lock = threading.RLock()
        self._graphs: Dict[Graph, Watched] = {}
        self._steps = 0
        self._non_finite: Optional[Finding] = None
        self._is_done = False
        self._process = os.getpid() if multiprocessing.current_process().name == "MainProcess" else None

    def wrap(self, run: hook.Run) -> hook.Run:
        def watched(session: Session, fetches: Fetches, feed_dict: Feeds, *rest: Optional[Message]) -> Results:
            roots = roots_of(session.graph, fetches)
            if not self._begin(session.graph, roots):
                return run(session, fetches, feed_dict, *rest)
            if isinstance(fetches, hook.Fixed):
                results = self._count(lambda: run(session, fetches, feed_dict, *rest))
                self._look_at(session.graph, fetches, results)
                return results
            probe = self._graphs[session.graph].probe(roots, feed_dict)
            result, values = self._count(lambda: run(session, [fetches, probe.tensors], feed_dict, *rest))
            self._non_finite = self._non_finite or probe.first_non_finite(values, self._steps)
            return result

        return watched

    def _look_at(self, graph: Graph, fetches: hook.Fixed, results: List[Results]) -> None:
        """Keras fixes its fetches in advance, so only its results can be looked at."""
        for fetch, value in zip(fetches, results):
            is_number = isinstance(value, (np.ndarray, np.floating)) and value.dtype.kind == "f" and not value.ndim
            if self._non_finite is None and is_number and not np.isfinite(value):
                self._non_finite = numerics.non_finite(graph.as_graph_element(fetch).op, "NaN or Inf", self._steps)

    def _begin(self, graph: Graph, roots: Roots) -> bool:
        """Whether the call is a step. Ends the script when it starts one too many."""
        with self._lock:
            if self._process != os.getpid():
                # A multiprocessing child runs no atexit functions.
                self._process = os.getpid()
                multiprocessing.util.Finalize(None, self.at_exit, exitpriority=0)
            if graph not in self._graphs:
                self._graphs[graph] = Watched(graph)
            if not self._graphs[graph].is_step(roots):
                return False
            if not self._is_done:
                self._graphs[graph].growth.before_step()
            if self._steps >= self._limit or self._non_finite:
                self._report(stopped=True)
                raise SystemExit(0)
            return True

    def _count(self, step: Callable[[], Results]) -> Results:
        try:
            result = step()
        except tf.errors.InvalidArgumentError as error:
            if error.op is not None and error.op.type.startswith("CheckNumerics"):
                self._non_finite = numerics.non_finite(error.op.inputs[0].op, "NaN or Inf", self._steps + 1)
            raise
        with self._lock:
            self._steps += 1
        return result

    def at_exit(self) -> None:
        if self._graphs:
            self._report(stopped=False)

    def _report(self, stopped: bool) -> None:
        with self._lock:
            if self._is_done:
                return
            self._is_done = True
            report: Dict[str, Any] = {"steps": self._steps, "findings": [], "error": None}
            report["trained"] = any(watched.training for watched in self._graphs.values())
            may_run_more = stopped or self._non_finite is not None or hasattr(sys, "last_value")
            try:
                found = [each for watched in self._graphs.values() for each in watched.findings(may_run_more)]
                report["findings"] = [each._asdict() for each in [*found, self._non_finite] if each]
            except Exception:
                report["error"] = traceback.format_exc()
            sys.stdout.flush()
            path = os.path.join(self._folder, str(os.getpid()))
            with open(path, "w", encoding="utf-8") as file:
                json.dump(report, file)
            os.replace(path, path + (".stopped.json" if stopped else ".json"))
