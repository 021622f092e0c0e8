"""Runs a script with its op seeds and its session calls in our hands. This runs in the reference interpreter too."""

import contextlib
import json
import os
import random
import runpy
import sys
import threading
import weakref

import numpy as np

if __package__:
    from . import blame, calls, releases, sums
else:
    import blame  # type: ignore[no-redef]
    import calls  # type: ignore[no-redef]
    import releases  # type: ignore[no-redef]
    import sums  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, Iterator, List, MutableMapping, Optional, Tuple  # noqa: F401

    #: Makes a session call: (what to fetch as well, other feeds[, more ops to run]) -> (result, that).
    Run = Callable[..., Tuple[Any, Any]]

#: Of the calls between two training steps, so many are recorded. The rest is an evaluation that goes on and on.
MOST_CALLS_BETWEEN_STEPS = 50
_hidden_modules = []  # type: List[object]


def write_line(file, value):
    # type: (Any, Any) -> None
    file.write(json.dumps(value) + "\n")
    file.flush()


def watch_seeds(choose, folder=None):
    # type: (Callable[[str, Any], Any], Optional[str]) -> None
    """Has `choose(name scope, seeds)` give each new random op its pair of seeds."""
    module, ordering_ops = releases.private("framework.random_seed"), releases.keras_order()["added"]
    plain, serialize_loops = module.get_seed, releases.op_seeds()["serialize_enclosing_loops"]
    if folder:
        choose, serialize_loops = blame.ours(folder, choose), blame.ours(folder, serialize_loops)

    def get_seed(op_seed):
        # type: (Any) -> Tuple[Any, Any]
        graph = releases.tensorflow().get_default_graph()
        serialize_loops(graph)
        ours = sums.added_to(graph) + ordering_ops.get(graph, 0)
        if ours and op_seed is None and graph.seed is not None and releases.release() < (2, 0):
            # 1.15 counts the graph's ops for a seed, which is not to shift with those of ours.
            op_seed = graph._last_id - ours
        own = plain(op_seed)
        chosen = choose(graph.get_name_scope(), own)
        # An op seed that is a tensor stays one.
        return chosen[0], own[1] if chosen[1] is None else chosen[1]

    module.get_seed = get_seed


class Watcher(object):
    """Sends the training steps, and the script's other calls that fetch values, through `observe`."""

    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        self.folder, self._exact_sums = job["folder"], job["exact_sums"]
        self.steps, self.step_rule = 0, calls.STEP_RULE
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
        # type: (calls.Call, Callable[[Any], Tuple[Any, Any]]) -> Any
        """Makes the call with `run(other feeds, or None)`, which gives (result, loss). Returns the result."""
        raise NotImplementedError

    def prepare(self, graph):
        # type: (Any) -> None
        """Called before each session call, when the ops made since the last can still be changed."""
        if self._exact_sums:
            sums.correct_new_ops(graph)

    def running(self, call, run):
        # type: (calls.Call, Run) -> Run
        """What makes a call, be it observed or not."""
        fed = {tensor.name for tensor, _ in call.feeds}
        results = [(path, tensor) for _, path, tensor in call.values if tensor.name not in fed]
        corrected = [(path, sums.exact(tensor)) for path, tensor in results if sums.exact(tensor) is not tensor]

        def run_exactly(loss, feeds, more=()):
            # type: (Optional[str], Any, Iterable[Any]) -> Tuple[Any, Any]
            result, added = run([loss or [], [tensor for _, tensor in corrected]], feeds, more)
            for (path, _), value in zip(corrected, added[1] if added else ()):
                result = calls.with_value(result, path, value)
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
        # type: (calls.Call) -> bool
        if call.trains:
            return True
        is_own_thread = getattr(self._thread, "trains", False) or threading.current_thread().name == "MainThread"
        has_room = self._calls_since_step < MOST_CALLS_BETWEEN_STEPS
        return bool(call.values or call.plan.accumulates) and is_own_thread and has_room and not calls.is_housekeeping()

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
            call = calls.Call(session, fetches, feed_dict, self.step_rule)  # type: Optional[calls.Call]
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
        # type: (calls.Call, Run) -> Any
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
        releases.wrap_gradients(calls.noting_gradients)

    def _ordered(self, way, *call):
        # type: (str, *Any) -> Any
        """What to fetch so that the updates of a Keras function do not race."""
        return blame.ours(self.folder, releases.keras_order()[way])(*call)

    def _watched_run(self, inner, base):
        # type: (Any, Any) -> Callable[..., Any]
        def watched(session, fetches, feed_dict=None, options=None, run_metadata=None):
            # type: (Any, Any, Any, Any, Any) -> Any
            fetches = self._ordered("of_run", session.graph, fetches, feed_dict)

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
            wanted = self._ordered("of_callable", session.graph, wanted)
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
