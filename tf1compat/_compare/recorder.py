"""Runs a script and writes down its op seeds, its feeds, what it fetches and its variables.

    python recorder.py JOB script.py [args]

With the files that it imports, this runs in the reference interpreter, Python 2.7 included, where nothing of ours is
installed. JOB is JSON: {"folder", "seed", "steps", "most_bytes", "exact_sums"}. docs/compare.md describes the files.
"""

import atexit
import contextlib
import hashlib
import json
import os
import platform
import random
import re
import runpy
import sys
import threading
import weakref
import zlib

import numpy as np

if __package__:
    from . import blame, releases, sums
else:
    import blame  # type: ignore[no-redef]
    import releases  # type: ignore[no-redef]
    import sums  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, Iterator, List, MutableMapping, Optional, Set, Tuple  # noqa: F401

    #: Makes a session call: (what to fetch as well, other feeds[, more ops to run]) -> (result, that).
    Run = Callable[..., Tuple[Any, Any]]

#: Of the calls between two training steps, so many are recorded. The rest is an evaluation that goes on and on.
MOST_CALLS_BETWEEN_STEPS = 50
_BYTES_READ_AT_ONCE = 2**26
_OPTIMIZER_KERNEL = re.compile(r"(Resource)?(Sparse)?Apply[A-Z]")
_INCREMENT = re.compile(r"Assign(Add|Sub)|(Resource)?Scatter(Nd)?(Add|Sub)")
_WRITE = re.compile(r"Assign|(Resource)?(Scatter|(Sparse)?Apply|CountUpTo|StridedSliceAssign)")
_GRADIENT_SCOPE = re.compile(r"(^|/)(gradients|gradient_tape)(_\d+)?/")
_PASSES_VARIABLE_ON = re.compile(r"(Ref)?(Enter|Exit|Identity|Merge|Switch)$")
# The most that some ops do towards training.
_NOTHING, _GRADIENTS, _INCREMENTS, _OPTIMIZES = range(4)
#: Each recorded call names the rule by which it is a step or not. Those of release 0.1.0 name none.
STEP_RULE = 2
_CALLS_FUNCTION = ("Case", "If", "StatefulPartitionedCall", "While")
_READS = ("Identity", "ReadVariableOp", "VarHandleOp", "VariableV2")
_OPAQUE_STRING = re.compile(r".*Summary|IteratorToStringHandle|GetSessionHandle|Save")
# TensorFlow's own housekeeping, which varies with the release and with the clock.
_HOUSEKEEPING_MODULES = ("basic_session_run_hooks", "saver", "session_manager")
_HOUSEKEEPING_FUNCTIONS = ("_initialize_variables", "after_create_session", "after_run", "before_run", "end")
_TEXT = (str, type(b"".decode()))
_hidden_modules = []  # type: List[object]


def write_line(file, value):
    # type: (Any, Any) -> None
    file.write(json.dumps(value) + "\n")
    file.flush()


# Seeds


def watch_seeds(choose, folder=None):
    # type: (Callable[[str, Any], Any], Optional[str]) -> None
    """Has `choose(name scope, seeds)` give each new random op its pair of seeds."""
    module = releases.private("framework.random_seed")
    plain, serialize_loops = module.get_seed, releases.op_seeds()["serialize_enclosing_loops"]
    if folder:
        choose, serialize_loops = blame.ours(folder, choose), blame.ours(folder, serialize_loops)

    def get_seed(op_seed):
        # type: (Any) -> Tuple[Any, Any]
        graph = releases.tensorflow().get_default_graph()
        serialize_loops(graph)
        own = plain(op_seed)
        chosen = choose(graph.get_name_scope(), own)
        # An op seed that is a tensor stays one.
        return chosen[0], own[1] if chosen[1] is None else chosen[1]

    module.get_seed = get_seed


# What a session call does


def _components(element):
    # type: (Any) -> Optional[List[Any]]
    """The tensors of a sparse tensor or of slices, in the order of the tuple that stands for their values."""
    if isinstance(element, releases.tensorflow().SparseTensor):
        return [element.indices, element.values, element.dense_shape]
    if isinstance(element, releases.tensorflow().IndexedSlices):
        return [part for part in (element.values, element.indices, element.dense_shape) if part is not None]
    return None


def _fetched(graph, fetches, path=()):
    # type: (Any, Any, Tuple[Any, ...]) -> List[Tuple[Tuple[Any, ...], Any]]
    """(the keys that lead to its result, tensor or op) for each fetch."""
    parts = _components(fetches) or fetches
    if hasattr(parts, "__attrs_attrs__"):
        return [(path + (None,), leaf) for _, leaf in _fetched(graph, releases.private("util.nest").flatten(parts))]
    if isinstance(parts, (list, tuple)) or hasattr(parts, "items"):
        keyed = parts.items() if hasattr(parts, "items") else enumerate(parts)
        return [leaf for key, part in keyed for leaf in _fetched(graph, part, path + (key,))]
    return [(path, graph.as_graph_element(fetches))]


def with_value(container, path, value):
    # type: (Any, Tuple[Any, ...], Any) -> Any
    """`container`, with `value` at the end of the keys `path`."""
    if not path:
        return value
    changed = list(container) if isinstance(container, tuple) else container
    changed[path[0]] = with_value(container[path[0]], path[1:], value)
    if isinstance(container, tuple):
        return getattr(type(container), "_make", type(container))(changed)
    return changed


def _label(path):
    # type: (Tuple[Any, ...]) -> Optional[str]
    """None for what a hook fetches: a monitored session files that under the hook itself."""
    keys = [getattr(key, "name", key) if hasattr(key, "graph") else key for key in path]
    return json.dumps(keys) if all(isinstance(key, _TEXT + (int,)) for key in keys) else None


def _fed(graph, feed_dict):
    # type: (Any, Any) -> List[Tuple[Any, Any]]
    """(tensor, value) for each feed, in the order in which the tensors were made."""
    pairs = []  # type: List[Tuple[Any, Any]]
    for key, value in releases.private("util.nest").flatten_dict_items(feed_dict or {}).items():
        parts = _components(key)
        pairs += zip(parts, value) if parts else [(graph.as_graph_element(key, allow_operation=False), value)]
    return sorted(pairs, key=lambda pair: (pair[0].op._id, pair[0].value_index))


def upstream(ops, fed=frozenset()):
    # type: (Iterable[Any], Any) -> Set[Any]
    """The ops that run for `ops`, when the tensors named in `fed` are."""
    found = set(ops)
    frontier = found
    while frontier:
        inputs = {tensor.op for op in frontier for tensor in op.inputs if tensor.name not in fed}
        frontier = inputs.union(*(op.control_inputs for op in frontier)) - found
        found |= frontier
    return found


def is_numeric(dtype):
    # type: (Any) -> bool
    return dtype.is_floating or dtype.is_integer or dtype.is_complex or dtype.is_bool


def _is_comparable(element):
    # type: (Any) -> bool
    if not hasattr(element, "dtype") or element.dtype.base_dtype.name != "string":
        return hasattr(element, "dtype") and is_numeric(element.dtype)
    return not any(_OPAQUE_STRING.match(op.type) for op in upstream([element.op]))


def as_array(value, dtype):
    # type: (Any, Any) -> Any
    """A value as it is stored. Strings become their checksums."""
    if dtype.base_dtype.name == "string":
        strings = np.asarray(value, object)
        return np.array([zlib.crc32(item) & 0xFFFFFFFF for item in strings.flat], "int64").reshape(strings.shape)
    array = np.asarray(value, dtype.as_numpy_dtype)
    return array.astype("float32") if dtype.base_dtype.name == "bfloat16" else array


#: For each graph: (the name of a tensor that was differentiated, the names of the ops that give its gradients).
_gradients = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, List[Tuple[str, Set[str]]]]


def _noting_gradients(plain):
    # type: (Callable[..., Any]) -> Callable[..., Any]
    def differentiate(ys, *arguments, **options):
        # type: (Any, *Any, **Any) -> Any
        gradients = plain(ys, *arguments, **options)
        loss = ys[0] if isinstance(ys, (list, tuple)) and ys else ys
        if isinstance(loss, releases.tensorflow().Tensor):
            names = {gradient.op.name for gradient in gradients if hasattr(gradient, "op")}
            _gradients.setdefault(loss.graph, []).append((loss.name, names))
        return gradients

    return differentiate


# What a training step is: the rule of tf1compat/_graph/steps.py, to which one table of cases holds both.


def _is_gradient(op):
    # type: (Any) -> bool
    return op._original_op is not None or bool(_GRADIENT_SCOPE.search(op.name))


def _types_called(graph, node):
    # type: (Any, Any) -> Set[str]
    types = set()  # type: Set[str]
    for value in node.attr.values() if node.op in _CALLS_FUNCTION else ():
        for name in filter(None, [value.func.name] + [function.name for function in value.list.func]):
            function = graph._get_function(name)
            for inner in (getattr(function, "cached_definition", None) or function.definition).node_def:
                types |= _types_called(graph, inner) | {inner.op}
    return types


def written_variable(op):
    # type: (Any) -> str
    while _WRITE.match(op.type) or _PASSES_VARIABLE_ON.match(op.type):
        op = op.inputs[0].op
    return op.name


def writers(ops):
    # type: (Iterable[Any]) -> Set[Any]
    return {op for op in ops if _WRITE.match(op.type) and op.inputs[0].dtype.name.endswith(("_ref", "resource"))}


def _training_by(graph, ops):
    # type: (Any, Set[Any]) -> int
    called = (_types_called(graph, op.node_def) for op in ops if op.type in _CALLS_FUNCTION)
    declared = {getattr(item, "op", item) for item in graph.get_collection("train_op")}
    if declared & ops or any(map(_OPTIMIZER_KERNEL.match, {op.type for op in ops}.union(*called))):
        return _OPTIMIZES
    variables = graph.get_collection("trainable_variables")
    weights = {variable.name.partition(":")[0] for variable in variables}
    initializers = {getattr(variable, "initializer", None) for variable in variables}
    updates = [op for op in writers(ops) - initializers if written_variable(op) in weights]
    if any(map(_is_gradient, upstream(updates))):
        return _OPTIMIZES
    if any(_INCREMENT.match(op.type) for op in updates):
        return _INCREMENTS
    return _GRADIENTS if any(map(_is_gradient, ops)) else _NOTHING


#: For each graph: (its version, what all its ops did towards training then).
_whole_graphs = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Tuple[int, int]]


def _training_in(graph):
    # type: (Any) -> int
    version, training = _whole_graphs.get(graph, (-1, _NOTHING))
    if training < _OPTIMIZES and version != graph.version:
        _whole_graphs[graph] = _, training = graph.version, _training_by(graph, set(graph.get_operations()))
    return training


def _frames():
    # type: () -> Iterator[Tuple[str, str]]
    """(module, function) for each caller."""
    frame = sys._getframe()  # type: Any
    while frame is not None:
        yield str(frame.f_globals.get("__name__")), frame.f_code.co_name
        frame = frame.f_back


def _is_training_step(graph, training):
    # type: (Any, int) -> bool
    if training in (_NOTHING, _OPTIMIZES):
        return training == _OPTIMIZES
    is_for_scipy = training == _GRADIENTS and any(module.startswith("scipy.optimize.") for module, _ in _frames())
    return is_for_scipy or training >= _training_in(graph)


def _was_training_step(graph, ops, has_gradients, writes):
    # type: (Any, Set[Any], bool, bool) -> bool
    """The rule of release 0.1.0, by which its records are followed."""
    declared = {getattr(item, "op", item) for item in graph.get_collection("train_op")}
    if declared & ops or any(_OPTIMIZER_KERNEL.match(op.type) for op in ops) or (has_gradients and writes):
        return True
    if has_gradients:
        applied = {op.name for op in upstream(op for op in graph.get_operations() if _WRITE.match(op.type))}
        return not any(gradients & applied for _, gradients in _gradients[graph])
    weights = {variable.op for variable in graph.get_collection("trainable_variables")}
    has_optimizer = declared or _gradients.get(graph)
    return not has_optimizer and any(_INCREMENT.match(op.type) and op.inputs[0].op in weights for op in ops)


class Plan(object):
    """What running some fetches with some feeds does."""

    def __init__(self, graph, elements, fed, step_rule):
        # type: (Any, List[Any], Set[str], int) -> None
        ops = upstream([getattr(element, "op", element) for element in elements if element.name not in fed], fed)
        names = {op.name for op in ops}
        losses = [loss for loss, gradients in _gradients.get(graph, ()) if gradients & names]
        self.writes = any(_WRITE.match(op.type) or op.type in _CALLS_FUNCTION for op in ops)
        #: Whether it stores gradients. If it is no step, it is recorded all the same, for the sake of its feeds.
        self.accumulates = self.writes and bool(losses)
        if step_rule == STEP_RULE:
            self.training = _training_by(graph, upstream(getattr(element, "op", element) for element in elements))
        else:
            self.training = _OPTIMIZES if _was_training_step(graph, ops, bool(losses), self.writes) else _NOTHING
        #: The variables, if the call only reads some. Libraries do that in an order that varies with the release.
        self.reads = sorted(op.name for op in ops if not op.inputs) if all(op.type in _READS for op in ops) else []
        self.comparable = [_is_comparable(element) for element in elements]
        #: The name of the loss, if fetching it as well changes nothing.
        self.loss = None  # type: Optional[str]
        if self.training and losses and losses[-1] not in fed:
            loss = graph.get_tensor_by_name(losses[-1])
            added = (op for op in upstream([loss.op], fed) - ops if "Var" not in op.type)
            if graph.is_fetchable(loss) and not any(op.type == "Placeholder" or op.op_def.is_stateful for op in added):
                self.loss = loss.name


class Call(object):
    """One call of a session."""

    _plans = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Dict[Any, Plan]]

    def __init__(self, session, fetches, feed_dict, step_rule=STEP_RULE):
        # type: (Any, Any, Any, int) -> None
        self.session, graph = session, session.graph
        leaves = _fetched(graph, fetches)
        self.elements = [element for _, element in leaves]
        self.feeds = _fed(graph, feed_dict)
        # Now, so that a feed that is no array of its type counts among the script's mistakes.
        numeric = [(tensor, value) for tensor, value in self.feeds if is_numeric(tensor.dtype)]
        #: (tensor, array) for each numeric feed. Strings are paths and handles, which belong to their own run.
        self.inputs = [(one, as_array(value, one.dtype)) for one, value in numeric if not hasattr(value, "handle")]
        key = tuple(element.name for _, element in leaves), frozenset(tensor.name for tensor, _ in self.feeds)
        plans = self._plans.setdefault(graph, {})
        if key not in plans:
            plans[key] = Plan(graph, self.elements, set(key[1]), step_rule)
        self.plan = plans[key]
        self.trains = _is_training_step(graph, self.plan.training)
        #: (label, path, tensor) for each result that is compared.
        self.values = [
            (_label(path), path, element)
            for (path, element), is_comparable in zip(leaves, self.plan.comparable)
            if is_comparable and _label(path)
        ]

    def labels(self):
        # type: () -> List[str]
        """What tells this call from another kind. Not the tensors' names: releases number those differently."""
        return sorted(label or "" for label, _, _ in self.values) + self.plan.reads

    def outputs(self, result):
        # type: (Any) -> Iterator[Tuple[Any, Any, Any]]
        """(label, tensor, array) for each value in `result`."""
        for label, path, tensor in self.values:
            value = result
            for key in path:
                value = value[key]
            yield label, tensor, as_array(value, tensor.dtype)

    def loss(self, result, added):
        # type: (Any, Any) -> Optional[List[Any]]
        """[name, value]: what was differentiated or, failing that, the first fetched number."""
        if added is not None and np.size(added):
            return [self.plan.loss, float(np.mean(np.real(added)))]
        numbers = (item for item in self.outputs(result) if item[1].dtype.is_floating and item[2].size == 1)
        return next(([tensor.name, float(array.sum())] for _, tensor, array in numbers), None)


def _is_housekeeping():
    # type: () -> bool
    return any(
        module.rpartition(".")[2] in _HOUSEKEEPING_MODULES or function in _HOUSEKEEPING_FUNCTIONS
        for module, function in _frames()
        if module.startswith(("tensorflow", "tf_keras.", "keras.", "tf1compat._legacy."))
    )


# Variables


def variable_groups(graph):
    # type: (Any) -> List[List[Any]]
    """The graph's variables in the order they were made, in groups that are small enough to hold at once."""
    listed = graph.get_collection("variables") + graph.get_collection("trainable_variables")
    parts = [part for variable in listed for part in getattr(variable, "_values", None) or [variable]]
    groups, room = [], 0  # type: List[List[Any]], int
    for variable in sorted({part.op: part for part in parts}.values(), key=lambda part: part.op._id):
        size = variable.shape.num_elements() or 0
        if is_numeric(variable.dtype) or variable.dtype.base_dtype.name == "string":
            if not groups or 4 * size > room:
                groups.append([])
                room = _BYTES_READ_AT_ONCE
            groups[-1].append(variable)
            room -= 4 * size
    return groups


def read_variables(session, variables):
    # type: (Any, List[Any]) -> List[Tuple[Any, Any]]
    """(variable, array) for those that are initialized. No op is made for it: on 1.15 that would shift the seeds."""
    errors = releases.tensorflow().errors
    try:
        values = session.run(variables)
    except (errors.FailedPreconditionError, errors.NotFoundError):
        half = len(variables) // 2
        return read_variables(session, variables[:half]) + read_variables(session, variables[half:]) if half else []
    return [(variable, as_array(value, variable.dtype)) for variable, value in zip(variables, values)]


# Watching sessions


class Watcher(object):
    """Sends the training steps, and the script's other calls that fetch values, through `observe`."""

    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        self.folder, self._exact_sums = job["folder"], job["exact_sums"]
        self.steps, self.step_rule = 0, STEP_RULE
        #: For each session, the recorded variables that it holds; None once a call may have changed them.
        self.current = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Any]
        self._calls_since_step, self._has_enough = 0, False
        self._owner = None  # type: Optional[int]
        self._lock, self._graph_lock = threading.Lock(), threading.Lock()
        self._thread = threading.local()

    def begin(self):
        # type: () -> None
        """Called in the one process that is watched: the first to use a session."""
        raise NotImplementedError

    def observe(self, call, run):
        # type: (Call, Callable[[Any], Tuple[Any, Any]]) -> Any
        """Makes the call with `run(other feeds, or None)`, which gives (result, loss). Returns the result."""
        raise NotImplementedError

    def prepare(self, graph):
        # type: (Any) -> None
        """Called before each session call, when the ops made since the last can still be changed."""
        if self._exact_sums:
            sums.correct_new_ops(graph)

    def running(self, call, run):
        # type: (Call, Run) -> Run
        """What makes a call, be it observed or not."""
        fed = {tensor.name for tensor, _ in call.feeds}
        results = [(path, tensor) for _, path, tensor in call.values if tensor.name not in fed]
        corrected = [(path, sums.exact(tensor)) for path, tensor in results if sums.exact(tensor) is not tensor]

        def run_exactly(loss, feeds, more=()):
            # type: (Optional[str], Any, Iterable[Any]) -> Tuple[Any, Any]
            result, added = run([loss or [], [tensor for _, tensor in corrected]], feeds, more)
            for (path, _), value in zip(corrected, added[1] if added else ()):
                result = with_value(result, path, value)
            return result, added[0] if added and loss else None

        return run_exactly if corrected else run

    @contextlib.contextmanager
    def unwatched(self):
        # type: () -> Iterator[None]
        """For session calls of our own."""
        was_inside, self._thread.is_inside = getattr(self._thread, "is_inside", False), True
        try:
            yield
        finally:
            self._thread.is_inside = was_inside

    def path(self, name):
        # type: (str) -> str
        return os.path.join(self.folder, name)

    def count_step(self):
        # type: () -> None
        self.steps += 1
        self._calls_since_step = 0
        with open(self.path("steps"), "ab") as tally:
            tally.write(b".")

    def stop(self):
        # type: () -> None
        """Ends the script here and now. An exception might be caught, or wait for threads that never end."""
        open(self.path("stopped"), "w").close()
        for stream in (sys.stdout, sys.stderr):
            getattr(stream, "flush", lambda: None)()
        os._exit(0)

    def finish(self):
        # type: () -> None
        """Records no more, but lets the script report on its last step: it is stopped as it starts the next."""
        open(self.path("enough"), "w").close()
        self._has_enough = True

    def _is_watched_process(self, session):
        # type: (Any) -> bool
        if self._owner is None:
            try:
                os.close(os.open(self.path("claimed"), os.O_CREAT | os.O_EXCL))
            except OSError:
                return False
            self._owner = os.getpid()
            with open(self.path("device"), "w") as file:
                file.write(releases.kind_of_device(session))
            self.begin()
        return self._owner == os.getpid()

    def _wants(self, call):
        # type: (Call) -> bool
        if call.trains:
            return True
        is_own_thread = getattr(self._thread, "trains", False) or threading.current_thread().name == "MainThread"
        has_room = self._calls_since_step < MOST_CALLS_BETWEEN_STEPS
        return bool(call.values or call.plan.accumulates) and is_own_thread and has_room and not _is_housekeeping()

    def _dispatch(self, session, fetches, feed_dict, run):
        # type: (Any, Any, Any, Run) -> Any
        if getattr(self._thread, "is_inside", False) or self._owner not in (None, os.getpid()):
            return run(None, None)[0]
        return blame.ours(self.folder, self._route)(session, fetches, feed_dict, blame.the_scripts(run))

    def _route(self, session, fetches, feed_dict, run):
        # type: (Any, Any, Any, Run) -> Any
        with self._graph_lock:
            self.prepare(session.graph)
        try:
            call = Call(session, fetches, feed_dict, self.step_rule)  # type: Optional[Call]
        except (KeyError, NotImplementedError, OverflowError, TypeError, ValueError):
            call = None
        if call is None:
            # Most likely a mistake, for which the session has the better words.
            self.current[session] = None
            return run(None, None)[0]
        run = self.running(call, run)
        if self._has_enough:
            self._calls_since_step += 1
            if call.trains or self._calls_since_step > MOST_CALLS_BETWEEN_STEPS:
                self.stop()
        elif self._wants(call):
            with self._lock:
                if not self._has_enough and self._is_watched_process(session):
                    return self._observe(call, run)
        try:
            return run(None, None)[0]
        finally:
            if call.plan.writes:
                self.current[session] = None

    def _observe(self, call, run):
        # type: (Call, Run) -> Any
        self._thread.trains = call.trains or getattr(self._thread, "trains", False)
        self._calls_since_step += 1
        with self.unwatched():
            return self.observe(call, lambda feeds: run(call.plan.loss if call.trains else None, feeds))

    def install(self, choose_seeds):
        # type: (Callable[[str, Any], Any]) -> None
        if self._exact_sums:
            sums.install()
        watch_seeds(choose_seeds, self.folder)
        sessions = releases.private("client.session")
        for kind in (sessions.Session, sessions.InteractiveSession):
            # On the subclasses, to stay outside whatever wraps BaseSession.run.
            kind.run = self._watched_run(vars(kind).get("run"), sessions.BaseSession)
            kind.make_callable = _callable_through_run
            kind.partial_run = self._watched_partial_run(sessions.BaseSession)
            if hasattr(kind, "_make_callable_from_options"):
                kind._make_callable_from_options = self._watched_callables(sessions.BaseSession)
        releases.wrap_gradients(_noting_gradients)

    def _watched_run(self, inner, base):
        # type: (Any, Any) -> Callable[..., Any]
        def watched(session, fetches, feed_dict=None, options=None, run_metadata=None):
            # type: (Any, Any, Any, Any, Any) -> Any
            def run(loss, feeds, more=()):
                # type: (Optional[str], Any, Iterable[Any]) -> Tuple[Any, Any]
                feeds = feed_dict if feeds is None else {tensor.name: value for tensor, value in feeds}
                if not loss and not more:
                    return (inner or base.run)(session, fetches, feeds, options, run_metadata), None
                result = (inner or base.run)(session, [fetches, loss or [], list(more)], feeds, options, run_metadata)
                return result[0], result[1] if loss else None

            return self._dispatch(session, fetches, feed_dict, run)

        return watched

    def _watched_partial_run(self, base):
        # type: (Any) -> Callable[..., Any]
        def watched(session, handle, fetches, feed_dict=None):
            # type: (Any, str, Any, Any) -> Any
            def run(loss, feeds, more=()):
                # type: (Optional[str], Any, Iterable[Any]) -> Tuple[Any, None]
                feeds = feed_dict if feeds is None else {tensor.name: value for tensor, value in feeds}
                return base.partial_run(session, handle, fetches, feeds), None

            return self._dispatch(session, fetches, feed_dict, run)

        return watched

    def _watched_callables(self, base):
        # type: (Any) -> Callable[..., Any]
        """Keras does not go through `run`."""

        def make(session, wanted):
            # type: (Any, Any) -> Callable[..., Any]
            with self._graph_lock:
                blame.ours(self.folder, self.prepare)(session.graph)
            plain = base._make_callable_from_options(session, wanted)
            fed = [session.graph.as_graph_element(name).name for name in wanted.feed]

            def watched(*values, **options):
                # type: (*Any, **Any) -> Any
                def run(loss, feeds, more=()):
                    # type: (Optional[str], Any, Iterable[Any]) -> Tuple[Any, None]
                    other = {tensor.name: value for tensor, value in feeds or ()}
                    given = [other.get(name, value) for name, value in zip(fed, values)]
                    if more:
                        everything = [list(wanted.fetch), list(wanted.target), list(more)]
                        return base.run(session, everything, dict(zip(fed, given)))[0], None
                    return plain(*given, **options), None

                return self._dispatch(session, list(wanted.fetch) + list(wanted.target), dict(zip(fed, values)), run)

            return watched

        return make


def _callable_through_run(session, fetches, feed_list=None, accept_options=False):
    # type: (Any, Any, Any, bool) -> Callable[..., Any]
    if feed_list is None:
        return lambda *options, **named: session.run(fetches, None, *options, **named)
    return lambda *values, **named: session.run(fetches, dict(zip(feed_list, values)), **named)


# Recording


class Recorder(Watcher):
    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        Watcher.__init__(self, job)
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
            write_line(file, dict(zip(("python", "tensorflow", "numpy"), versions)))

    def _write_draws(self):
        # type: () -> None
        if self._owner == os.getpid():
            for draw in self._draws[self._draws_written :]:
                write_line(self._draws_file, draw)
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
                for group in variable_groups(session.graph)
                for variable, array in read_variables(session, group)
            ]
        return self.current[session]

    def observe(self, call, run):
        # type: (Call, Callable[[Any], Tuple[Any, Any]]) -> Any
        entry = {"trains": call.trains, "rule": STEP_RULE}  # type: Dict[str, Any]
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
        write_line(self._calls, entry)


def run_script(start):
    # type: (Callable[[Dict[str, Any]], None]) -> None
    """Calls `start(job)`, then runs the rest of the command line as `python` would."""
    job, target = json.loads(sys.argv[1]), sys.argv[2:]
    ours = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != ours]
    # The script may have modules of these names. Python 2 empties a module that nothing holds.
    for name in sorted(os.path.splitext(file)[0] for file in os.listdir(ours) if file.endswith(".py")):
        if os.path.dirname(os.path.realpath(getattr(sys.modules.get(name), "__file__", os.sep))) == ours:
            _hidden_modules.append(sys.modules.pop(name))
    if releases.release() < releases.OLDEST:
        sys.exit("TensorFlow " + releases.tensorflow().__version__ + " is too old. The reference may be 1.4 to 1.15.")
    open(os.path.join(job["folder"], "imported"), "w").close()
    blame.ours(job["folder"], lambda: releases.op_seeds()["unfuse_shuffle_and_repeat"]())()
    blame.ours(job["folder"], start)(job)
    # After TensorFlow's import, which draws numbers of its own.
    random.seed(job["seed"])
    np.random.seed(job["seed"])
    sys.dont_write_bytecode = True
    if target[0] == "-m":
        sys.argv[:] = target[1:]
        sys.path.insert(0, os.getcwd())
        runpy.run_module(target[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv[:] = target
        sys.path.insert(0, os.path.dirname(os.path.realpath(target[0])))
        runpy.run_path(target[0], run_name="__main__")


def start(job):
    # type: (Dict[str, Any]) -> None
    # A reference on a recent GPU multiplies in float32 too. NVIDIA's switch serves its own build of 1.15 as well.
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")
    recorder = Recorder(job)
    recorder.install(recorder.draw)


if __name__ == "__main__":
    run_script(start)
