"""The half of `tf1compat check` that runs inside the user's script. It leaves a report per process."""

import atexit
import json
import multiprocessing.util
import os
import sys
import threading
import traceback
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

import numpy as np

from tf1compat._backend import patches, tf
from tf1compat._check import numerics
from tf1compat._check.findings import Finding
from tf1compat._check.graph import faults
from tf1compat._check.growth import Growth
from tf1compat._check.step import Step, is_gradient
from tf1compat._graph import steps
from tf1compat._graph.functions import Library
from tf1compat._graph.walks import ancestors
from tf1compat._train.arguments import flatten

Roots = Tuple[Any, ...]


def start(options: Dict[str, Any]) -> None:
    watcher = Watcher(options["folder"], options["steps"])
    patches.wrap_run(watcher.wrap_run)
    patches.wrap_callables(watcher.wrap_callable)
    atexit.register(watcher.at_exit)


class Watched:
    """What has been seen of one graph."""

    def __init__(self, graph: Any) -> None:
        self.graph = graph
        self.growth = Growth(graph)
        self.training: Dict[Roots, None] = {}
        self.other_fetches: Set[Any] = set()
        self._is_step: Dict[Roots, bool] = {}
        self._probes: Dict[Any, numerics.Probe] = {}

    def is_step(self, roots: Roots) -> bool:
        """Fetching gradients counts too, since SciPy's optimizers do nothing else."""
        if roots not in self._is_step:
            trains = steps.is_training_step(self.graph, list(roots))
            if trains:
                self.training[roots] = None
            else:
                self.other_fetches.update(roots)
            self._is_step[roots] = trains or any(map(is_gradient, ancestors(roots)))
        return self._is_step[roots]

    def probe(self, roots: Roots, feeds: Any) -> numerics.Probe:
        fed = frozenset(tensor.name for tensor in _elements(self.graph, list(feeds or ())))
        if (roots, fed) not in self._probes:
            self._probes[roots, fed] = numerics.Probe(Step(roots, Library(self.graph)), fed)
        return self._probes[roots, fed]

    def findings(self, may_run_more: bool) -> List[Finding]:
        static = faults(list(self.training), self.other_fetches, may_run_more) if self.training else []
        return static + self.growth.findings()


def _elements(graph: Any, things: Any) -> List[Any]:
    """The ops and tensors in fetches or feed keys, leaving what `run` will refuse for it to refuse."""
    found = []
    for thing in flatten(things):
        is_composite = isinstance(thing, (tf.SparseTensor, tf.IndexedSlices, tf.RaggedTensor))
        for part in tf.nest.flatten(thing, expand_composites=True) if is_composite else [thing]:
            try:
                found.append(graph.as_graph_element(part))
            except (KeyError, TypeError, ValueError):
                continue
    return found


def _roots(graph: Any, fetches: Any) -> Roots:
    return tuple(dict.fromkeys(getattr(element, "op", element) for element in _elements(graph, fetches)))


class Watcher:
    def __init__(self, folder: str, limit: int) -> None:
        self._folder, self._limit = folder, limit
        self._lock = threading.RLock()
        self._graphs: Dict[Any, Watched] = {}
        self._steps = 0
        self._non_finite: Optional[Finding] = None
        self._is_done = False
        self._process = os.getpid() if multiprocessing.current_process().name == "MainProcess" else None

    def wrap_run(self, run: Any) -> Any:
        def watched_run(session: Any, fetches: Any, feed_dict: Any = None, *rest: Any, **options: Any) -> Any:
            roots = _roots(session.graph, fetches)
            if not self._begin(session.graph, roots):
                return run(session, fetches, feed_dict, *rest, **options)
            probe = self._graphs[session.graph].probe(roots, feed_dict)
            result, values = self._count(lambda: run(session, [fetches, probe.tensors], feed_dict, *rest, **options))
            self._non_finite = self._non_finite or probe.first_non_finite(values, self._steps)
            return result

        return watched_run

    def wrap_callable(self, session: Any, wanted: Any, call: Any) -> Any:
        """Keras fixes its fetches in advance, so only its results can be looked at."""
        roots, tensors = _roots(session.graph, [*wanted.fetch, *wanted.target]), list(wanted.fetch)

        def watched_call(*arguments: Any, **options: Any) -> Any:
            if not self._begin(session.graph, roots):
                return call(*arguments, **options)
            results = self._count(lambda: call(*arguments, **options))
            for name, value in zip(tensors, map(np.asarray, results)):
                if self._non_finite is None and value.dtype.kind == "f" and not value.ndim and not np.isfinite(value):
                    op = session.graph.as_graph_element(name).op
                    self._non_finite = numerics.non_finite(op, "NaN or Inf", self._steps)
            return results

        return watched_call

    def _begin(self, graph: Any, roots: Roots) -> bool:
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

    def _count(self, step: Callable[[], Any]) -> Any:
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
