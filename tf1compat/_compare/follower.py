"""Runs a script in the steps of a record, and writes down how far it strays at each.

    python follower.py JOB script.py [args]

After each measurement the run is put back on the record: it gets the recorded feeds, variables and results. So every
step starts from a common state, and rounding does not pile up. This runs in the reference interpreter too, to measure
its noise. JOB is JSON: {"folder", "record", "seed", "nudge", "exact_sums"}.
"""

import collections
import json
import os
import sys
import traceback
import weakref

if __package__:
    from . import blame, calls, distance, probes, releases, watcher
else:
    import blame  # type: ignore[no-redef]
    import calls  # type: ignore[no-redef]
    import distance  # type: ignore[no-redef]
    import probes  # type: ignore[no-redef]
    import releases  # type: ignore[no-redef]
    import watcher  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, List, MutableMapping, Optional, Tuple  # noqa: F401

    Entry = Dict[str, Any]

_OLD_KERAS = os.environ.get("TF1COMPAT_KERAS") or os.path.join(sys.prefix, "share", "tf1compat", "keras")
_NOT_THE_USERS = (
    os.path.dirname(os.__file__),
    os.path.dirname(os.path.dirname(os.path.abspath(__file__))),
    os.path.abspath(_OLD_KERAS),
)


class Draws(object):
    """Hands out recorded seeds in their order. Name scopes tell where one run has a random op that the other lacks."""

    def __init__(self, draws, on_exhausted=lambda: None):
        # type: (List[List[Any]], Callable[[], None]) -> None
        self._draws, self._next, self._on_exhausted = draws, 0, on_exhausted
        self._unused = collections.defaultdict(list)  # type: Dict[str, List[int]]
        for position, draw in enumerate(draws):
            self._unused[draw[0]].append(position)
        self._unrecorded = 0

    def __call__(self, scope, seeds):
        # type: (str, Any) -> Any
        namesakes = self._unused[scope]
        if namesakes:
            self._next = next((position for position in namesakes if position >= self._next), namesakes[0])
            namesakes.remove(self._next)
        if self._next < len(self._draws):
            self._next += 1
            return self._draws[self._next - 1][1:]
        self._on_exhausted()
        self._unrecorded += 1
        return (1, self._unrecorded) if seeds[1] is None else seeds


def frames_of(stack):
    # type: (Iterable[Any]) -> List[Tuple[str, int, str]]
    """(file, line, function) for each."""
    return [(one.filename, one.lineno, one.name) if hasattr(one, "filename") else tuple(one[:3]) for one in stack]


def is_users(path):
    # type: (str) -> bool
    is_installed = "site-packages" in path or "dist-packages" in path or path.startswith("<")
    return not is_installed and not os.path.abspath(path).startswith(tuple(top + os.sep for top in _NOT_THE_USERS))


def _users_line(stack):
    # type: (Iterable[Any]) -> Optional[str]
    return next((path + ":" + str(line) for path, line, _ in reversed(frames_of(stack)) if is_users(path)), None)


class _Loader(object):
    """Sets variables. Their initializers will not do: some share an input, and some restore from a file."""

    def __init__(self):
        # type: () -> None
        self._ops = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Dict[str, Tuple[str, str]]]

    def _make(self, graph, variable):
        # type: (Any, Any) -> Tuple[str, str]
        with probes.reopened(graph), graph.colocate_with(variable.op):
            value = releases.tensorflow().placeholder(variable.dtype.base_dtype)
            op = releases.assignment(variable, value)
        return value.name, op.name

    def load(self, session, pairs):
        # type: (Any, List[Tuple[Any, Any]]) -> None
        known = self._ops.setdefault(session.graph, {})
        for variable, _ in pairs:
            if variable.op.name not in known:
                known[variable.op.name] = self._make(session.graph, variable)
        names = [known[variable.op.name] for variable, _ in pairs]
        session.run([op for _, op in names], {value: pair[1] for (value, _), pair in zip(names, pairs)})


class Follower(watcher.Watcher):
    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        watcher.Watcher.__init__(self, job)
        self._record, self._nudge = job["record"], job["nudge"]
        with open(os.path.join(self._record, "calls.jsonl")) as file:
            self.step_rule = json.loads(file.readline() or "{}").get("rule", 1)
        self._ahead = []  # type: List[Entry]
        self._loader = _Loader()
        #: For each session, the entries that its variables were last set to.
        self._loaded = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Dict[str, Entry]]

    def begin(self):
        # type: () -> None
        self._values = distance.Values(os.path.join(self._record, "values.bin"))
        self._calls = open(os.path.join(self._record, "calls.jsonl"))
        self._out = open(self.path("measured.jsonl"), "w")

    def _write(self, step, kind, name, **facts):
        # type: (int, str, str, **Any) -> None
        watcher.write_line(self._out, dict(facts, step=step, kind=kind, name=name))

    def _problem(self, step, kind, name, problem, op=None):
        # type: (int, str, str, str, Any) -> None
        where = _users_line(op.traceback if op else ()) or _users_line(traceback.extract_stack())
        self._write(step, kind, name, problem=problem, where=where)

    def _measure(self, step, kind, element, array, entry, base=None, direction=0):
        # type: (int, str, Any, Any, Entry, Optional[Entry], int) -> Optional[float]
        """The largest difference, or None where the recorded value cannot take this one's place."""
        own = element.dtype.base_dtype.name, list(array.shape)
        if own != (entry["dtype"], entry["shape"]):
            problem = "is {} {} here and {} {} in the reference".format(own[0], own[1], entry["dtype"], entry["shape"])
            self._problem(step, kind, entry["name"], problem, element.op)
            return None
        if base and (base["dtype"], base["shape"]) != own:
            base = None
        facts = self._values.distance(array, entry, base, direction)
        if facts["error"][0]:
            facts["where"] = _users_line(element.op.traceback)
        self._write(step, kind, entry["name"], dtype=entry["dtype"], **facts)
        return facts["largest"] if calls.is_numeric(element.dtype) else None

    def _align_variables(self, session, step, entries):
        # type: (Any, int, List[Entry]) -> None
        if self.current.get(session) == entries:
            return
        waiting = collections.OrderedDict((entry["name"], entry) for entry in entries)
        loaded = self._loaded.setdefault(session, {})
        weights = {variable.op for variable in session.graph.get_collection("trainable_variables")}
        extra = []
        for group in calls.variable_groups(session.graph):
            usable, is_apart = [], bool(self._nudge)
            for variable, array in calls.read_variables(session, group):
                name, direction = variable.op.name, self._nudge * (variable.op in weights)
                entry = waiting.pop(name, None)
                if entry is None:
                    extra.append(variable)
                    continue
                largest = self._measure(step, "variable", variable, array, entry, loaded.get(name), direction)
                if largest is not None:
                    usable.append((variable, entry, direction))
                    loaded[name] = entry
                    is_apart = is_apart or largest > 0
            array = None
            if usable and is_apart:
                self._loader.load(session, [(one, self._values.read(entry, way)) for one, entry, way in usable])
        for name in waiting:
            self._problem(step, "variable", name, "exists only in the reference")
        for variable in extra:
            self._problem(step, "variable", variable.op.name, "exists only here", variable.op)
        self.current[session] = entries

    def _align_inputs(self, call, step, entries):
        # type: (Any, int, List[Entry]) -> List[Tuple[Any, Any]]
        inputs = call.inputs
        # Releases number some tensors differently, but make them in the same order.
        in_order = [tensor.dtype.base_dtype.name for tensor, _ in inputs] == [entry["dtype"] for entry in entries]
        by_name = {entry["name"]: entry for entry in entries}
        if in_order and set(by_name) != {tensor.name for tensor, _ in inputs}:
            by_name = {tensor.name: entry for (tensor, _), entry in zip(inputs, entries)}
        recorded = {}
        for tensor, array in inputs:
            entry = by_name.get(tensor.name)
            if entry and distance.size_of(entry) == array.size:
                # What stands in for a library's code may feed the same numbers in another shape.
                entry = dict(entry, shape=list(array.shape))
            if entry:
                self._measure(step, "input", tensor, array, entry)
                if entry["dtype"] == tensor.dtype.base_dtype.name and tensor.shape.is_compatible_with(entry["shape"]):
                    value = self._values.read(entry, self._nudge if entry["shape"] else 0)
                    recorded[tensor.name] = value.astype(tensor.dtype.as_numpy_dtype, copy=False)
        return [(tensor, recorded.get(tensor.name, value)) for tensor, value in call.feeds]

    def _align_results(self, call, step, entries, result):
        # type: (Any, int, Dict[str, Entry], Any) -> Any
        for (label, tensor, array), (_, path, _) in zip(list(call.outputs(result)), call.values):
            if label in entries and self._measure(step, "fetch", tensor, array, entries[label]):
                value = self._values.read(entries[label]).astype(tensor.dtype.as_numpy_dtype, copy=False)
                result = calls.with_value(result, path, value[()])
        return result

    def _read_ahead(self):
        # type: () -> None
        """Reads the recorded calls up to the next training step."""
        while not (self._ahead and self._ahead[-1]["trains"]):
            line = self._calls.readline()
            if not line:
                return
            self._ahead.append(json.loads(line))

    def counterpart(self, call):
        # type: (Any) -> Optional[Entry]
        """The next recorded call of this kind. Scripts that evaluate by the clock do not make the same calls."""
        self._read_ahead()
        labels = call.labels()
        for position, entry in enumerate(self._ahead):
            if entry["trains"] == call.trains and (entry["trains"] or entry["labels"] == labels):
                for _ in range(position):
                    self._write(self.steps, "unpaired", "reference")
                del self._ahead[: position + 1]
                return entry
        return None

    def observe(self, call, run):
        # type: (Any, Callable[[Any], Tuple[Any, Any]]) -> Any
        entry, step = self.counterpart(call), self.steps + call.trains
        if entry is None and call.trains:
            self._problem(step, "call", "training step", "is made here, but the reference has finished")
            self.stop()
        if entry is None:
            self._write(step, "unpaired", "here")
            self.current[call.session] = None
            return run(None)[0]
        self._align_variables(call.session, self.steps, entry["before"])
        feeds = self._align_inputs(call, step, entry["inputs"])
        if call.plan.writes:
            self.current[call.session] = None
        try:
            result, added = run(feeds)
        except releases.tensorflow().errors.OpError as error:
            if isinstance(error, releases.tensorflow().errors.OutOfRangeError) and "raised" not in entry:
                self._problem(step, "call", "input pipeline", "is exhausted here, but not in the reference")
                self.stop()
            raise
        if "raised" in entry:
            self._problem(step, "call", "session call", "succeeds here, but raised " + entry["raised"] + " there")
            self.stop()
        if call.trains:
            loss = call.loss(result, added)
            if entry["loss"]:
                self._write(step, "loss", entry["loss"][0], reference=entry["loss"][1], here=loss and loss[1])
            self._align_variables(call.session, step, entry["after"])
        result = self._align_results(call, step, entry["fetched"], result)
        if call.trains:
            self.count_step()
            self._read_ahead()
            if not self._ahead and os.path.exists(os.path.join(self._record, "stopped")):
                self.finish()
        return result


def start(job, kind=Follower):
    # type: (Dict[str, Any], Callable[[Dict[str, Any]], Follower]) -> None
    with open(os.path.join(job["record"], "draws.jsonl")) as file:
        draws = Draws([json.loads(line) for line in file])
    blame.ours(job["folder"], lambda: kind(job).install(draws))()


if __name__ == "__main__":
    watcher.run_script(start)
