"""The tuner within the user's process: puts cached choices in force, and has a graph without any measured."""

import atexit
import functools
import os
import sys
import threading
from typing import Any, Callable, Dict, List, Optional, Set

from tf1compat._backend import tf
from tf1compat._backend.session import config_of, hook, tuned_session
from tf1compat._graph.fetches import elements_of
from tf1compat._graph.races import is_order_free
from tf1compat._speed import fast_run, scheduling
from tf1compat._speed.tuning import rewriting, search
from tf1compat._speed.tuning.cache import Cache, Record, forget_compiled_code, xla_flags
from tf1compat._speed.tuning.capture import Untunable
from tf1compat._speed.tuning.choices import XLA_FLAGS, Choices
from tf1compat._speed.tuning.fallback import Fallback
from tf1compat._speed.tuning.fingerprint import fingerprint
from tf1compat._speed.tuning.observation import ENOUGH_TRAINING_STEPS, Observation
from tf1compat._types import Feeds, Fetches, Message, Results, Session

#: In one process. A search over architectures would otherwise spend its time measuring.
MOST_MEASUREMENTS = 3
_WATCH, _FALLBACK = "_tf1compat_watch", "_tf1compat_fallback"


class _Watch:
    """One session."""

    def __init__(self, session: Session) -> None:
        self.observation = Observation(session)
        self.is_fresh = tuned_session.is_fresh(session)
        self.key = self.current_key()
        self.has_record = False

    def current_key(self) -> str:
        observation = self.observation
        return fingerprint(observation.graph.as_graph_def(), observation.config, observation.device.key)


def _listed(words: List[str]) -> str:
    return ", ".join(words) or "TensorFlow's defaults for oneDNN, threads, XLA and RNN kernels"


class Tuner:
    def __init__(
        self, cache: Cache, launch_keys: List[str], launched: Choices, environment: Dict[str, str], say: Callable
    ) -> None:
        """`launched` is what the launcher put in force, and `environment` is as it would have been without."""
        self._cache, self._launch_keys, self._launched = cache, launch_keys, launched
        self._environment = environment
        self._say_aloud = say
        self._said: Set[str] = set()
        self._lock = threading.RLock()
        self._process = os.getpid()
        #: A process has one set of these, so the first graph that trains decides them.
        self._for_process: Optional[Choices] = None
        self._measurements = 0
        #: The latest session that has steps to measure, though too few to have been measured yet.
        self._unfinished: Optional[_Watch] = None

    def start(self) -> None:
        tuned_session.track_sessions()
        hook.register(hook.Place.TUNER, self.wrap)
        atexit.register(self.finish)

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._say_aloud(message)

    def wrap(self, run: hook.Run) -> hook.Run:
        def watched(
            session: Session,
            fetches: Fetches,
            feed_dict: Feeds = None,
            options: Optional[Message] = None,
            run_metadata: Optional[Message] = None,
        ) -> Results:
            watch: Any = getattr(session, _WATCH, False)
            is_fixed = isinstance(fetches, hook.Fixed)
            if watch is False and not is_fixed:
                watch = self._open(session)
            fallback = getattr(session, _FALLBACK, None)
            inner = functools.partial(fallback.run, run) if fallback else run
            # Keras's steps are followed on a GPU only, where they may hold cuDNN layers.
            if not watch or (is_fixed and not watch.observation.device.gpus):
                return inner(session, fetches, feed_dict, options, run_metadata)
            results = watch.observation.run(inner, session, fetches, feed_dict, options, run_metadata)
            self._advance(session, watch)
            return results

        return watched

    def _open(self, session: Session) -> Optional[_Watch]:
        with self._lock:
            if not hasattr(session, _WATCH):
                watch = None
                try:
                    watch = self._begin(session)
                except Exception as error:
                    self._give_up(error)
                setattr(session, _WATCH, watch)
            return getattr(session, _WATCH)

    def _begin(self, session: Session) -> Optional[_Watch]:
        watch = _Watch(session)
        record = self._cache.load(watch.key)
        if record is None:
            return watch
        self._adopt(session, watch.key, record, watch.is_fresh, "cached choice")
        # The same graph may be trained this time.
        watch.has_record = True
        return None if record.trains else watch

    def _give_up(self, error: Exception) -> None:
        reason = error if isinstance(error, Untunable) else f"{type(error).__name__}: {error}"
        self._say(f"this graph runs untuned: {reason}")

    def _advance(self, session: Session, watch: _Watch) -> None:
        steps = watch.observation.training_steps
        if steps >= ENOUGH_TRAINING_STEPS:
            with self._lock:
                if getattr(session, _WATCH) is watch:
                    setattr(session, _WATCH, None)
                    self._unfinished = None
                    self._conclude(session, watch)
        elif self._unfinished is not watch and (steps > 1 or not watch.has_record):
            rival = self._unfinished.observation.training_steps if self._unfinished else 0
            if steps >= rival and (watch.observation.steps() or watch.observation.refusal):
                self._unfinished = watch

    def finish(self) -> None:
        """Measures a script that ended before it had made enough training steps."""
        has_failed = hasattr(sys, "last_value")
        if has_failed or os.getpid() != self._process or self._for_process is not None:
            return
        if self._unfinished:
            self._conclude(None, self._unfinished)
        elif not self._said:
            self._say("nothing to tune: no step was repeated through Session.run")

    def _conclude(self, session: Optional[Session], watch: _Watch) -> None:
        try:
            if not watch.observation.steps():
                raise watch.observation.refusal or Untunable("no training step was made twice")
            key = watch.key if watch.observation.was_complete() else watch.current_key()
            trains = watch.observation.training_steps > 1
            record = self._cache.load(key)
            if record and (record.trains or not trains):
                self._adopt(session, key, record, False, "cached choice")
                return
            record = self._measure(watch, trains)
            if self._cache.store([key], record):
                self._adopt(session, key, record, False, "chose")
        except Exception as error:
            self._give_up(error)

    def _measure(self, watch: _Watch, trains: bool) -> Record:
        self._measurements += 1
        if self._measurements > MOST_MEASUREMENTS:
            raise Untunable(f"one run measures at most {MOST_MEASUREMENTS} graphs")
        observation = watch.observation
        changes = observation.changes_to_process(self._environment, self._launched) if self._for_process is None else []
        changes += observation.changes_to_session(watch.is_fresh, XLA_FLAGS in self._environment)
        self._say_aloud("measuring a copy of this graph in other processes")
        finding = search.search(observation.export(), self._for_process or Choices(), changes, self._environment)
        for note in finding.notes:
            self._say(note)
        steps = [step.fetches for step in observation.steps()]
        return Record(finding.choices, steps, trains, finding.gain, observation.device.key)

    def _adopt(self, session: Optional[Session], key: str, record: Record, may_rewrite: bool, verb: str) -> None:
        """Puts the choices in force together, as they were verified, or leaves the session as it is."""
        choices, wanted = record.choices, record.choices.of_process()
        if session is not None and (choices.inline or choices.xla):
            # Release 0.1.0 cached these two for steps that race, too.
            if not all(is_order_free(elements_of(session.graph, step)) for step in record.steps):
                choices = choices._replace(inline=False, xla=False)
        if self._for_process is None:
            self._cache.store(self._launch_keys, record)
            self._for_process = wanted if record.trains else None
        gain = f" (steps {record.gain:.2f} times as fast; results agree)" if record.gain > 1 else ""
        self._say(f"{verb}: {_listed(choices.departures())}{gain}")
        if choices.gpu_xla and XLA_FLAGS not in self._environment:
            # The launcher may have pointed XLA to the code for another card.
            may_rewrite &= os.environ.get(XLA_FLAGS, "") in ("", xla_flags(tf.__version__, record.device))
        if wanted == self._launched and (may_rewrite or not choices.rewrites_graph()):
            if choices.rewrites_graph() and session is not None:
                self._rewrite(session, key, record._replace(choices=choices))
            if choices.inline and session is not None:
                scheduling.decide(session, record.steps, inline=True)
                fast_run.cache_of(session).clear()
        elif self._for_process not in (None, wanted):
            self._say("not in force: this process keeps the settings chosen for its first graph")
        else:
            in_force = self._launched.departures()
            waiting = [word for word in choices.departures() if word not in in_force]
            self._say(f"in force only from the next run with --tune: {_listed(waiting)}")

    def _rewrite(self, session: Session, key: str, record: Record) -> None:
        def withdraw(message: str) -> None:
            self._cache.store([key, *self._launch_keys], record._replace(choices=Choices(), gain=1.0))
            forget_compiled_code(record.device)
            self._say(message)

        graph_def = rewriting.rewritten(session.graph, record.choices, record.steps)
        tuned_session.substitute(session, graph_def, rewriting.configured(config_of(session), record.choices))
        if record.choices.rewrites_for_gpu():
            fused = rewriting.regions_for_cudnn(session.graph, record.steps) if record.choices.cudnn else []
            unfeedable = {tensor for region in fused for tensor in region.unfeedable}
            setattr(session, _FALLBACK, Fallback(record.steps, unfeedable, withdraw))
