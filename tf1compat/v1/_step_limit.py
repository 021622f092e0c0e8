"""`run --max-steps`."""

import atexit
import os
import signal
import sys
import threading
from typing import Optional, Set

from tf1compat import _patches
from tf1compat._backend.session import eager_steps, hook
from tf1compat._graph.steps import is_training_step
from tf1compat._types import Fetches, Message, Results, Session


class StepLimit:
    """Ends the program when it starts one step too many, so that it has reported on every step it made."""

    def __init__(self, limit: int, owns_process: bool = False) -> None:
        """Without `owns_process`, as in a notebook, nothing is done but to raise in the thread that trains."""
        self._limit, self._made, self._owns_process = limit, 0, owns_process
        self._stopped: Set[threading.Thread] = set()
        self._lock = threading.Lock()
        self._main = _MainThread() if owns_process and _MainThread.can_be_reached() else None

    def enforce(self) -> None:
        hook.register(hook.Place.STEP_LIMIT, self.wrap)
        if self._owns_process:  # a notebook sets one limit after another, and this patch cannot be taken back
            eager_steps.call_before_each(self._begin_step)

    def wrap(self, run: hook.Run) -> hook.Run:
        def limited(session: Session, fetches: Fetches, *rest: Optional[Message]) -> Results:
            if not is_training_step(session.graph, fetches):
                return run(session, fetches, *rest)
            self._begin_step()
            try:
                return run(session, fetches, *rest)
            except Exception:
                # The end of an epoch's data is no step.
                with self._lock:
                    self._made -= 1
                raise

        return limited

    def _begin_step(self) -> None:
        with self._lock:
            if self._made < self._limit:
                self._made += 1
                return
            thread, is_first = threading.current_thread(), not self._stopped
            if is_first:
                steps = f"{self._limit} training step{'s' * (self._limit != 1)}"
                print(f"tf1compat: stopped after {steps}", file=sys.stderr)
            has_swallowed_a_stop = thread in self._stopped
            self._stopped.add(thread)
        if self._owns_process and has_swallowed_a_stop:
            _end_process()
        if self._main and is_first:
            self._main.stop()
        raise SystemExit(0)


def _end_process() -> None:
    """The way out of a loop with a bare `except:`."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


class _MainThread:
    """Where workers train, it would go on past its `join`, and save the model as if it were trained."""

    @staticmethod
    def can_be_reached() -> bool:
        return hasattr(signal, "pthread_kill") and threading.current_thread() is threading.main_thread()

    def __init__(self) -> None:
        self._is_wanted, self._has_heard = False, threading.Event()
        _patches.record("stop signal")
        signal.signal(signal.SIGURG, self._on_signal)

    def _on_signal(self, number: int, frame: object) -> None:
        if self._is_wanted:
            self._has_heard.set()
            raise SystemExit(0)

    def stop(self) -> None:
        main = threading.main_thread()
        if main.ident and main is not threading.current_thread() and main.is_alive():
            self._is_wanted = True
            signal.pthread_kill(main.ident, signal.SIGURG)
            # Before Python 3.10, an exception just as `join` succeeds leaves the exit hanging.
            self._has_heard.wait(timeout=5)
