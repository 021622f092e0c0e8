"""`run --max-steps`."""

import atexit
import ctypes
import os
import sys
import threading
from typing import Optional, Set

from tf1compat._backend.session import hook
from tf1compat._graph.steps import is_training_step
from tf1compat._types import Fetches, Message, Results, Session


class StepLimit:
    """Ends the program when it starts one step too many, so that it has reported on every step it made."""

    def __init__(self, limit: int, owns_process: bool = False) -> None:
        """Without `owns_process`, as in a notebook, nothing is done but to raise in the thread that trains."""
        self._limit, self._made, self._owns_process = limit, 0, owns_process
        self._stopped: Set[threading.Thread] = set()
        self._lock = threading.Lock()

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
        if self._owns_process and is_first:
            _stop_main_thread()
        raise SystemExit(0)


def _end_process() -> None:
    """The way out of a loop with a bare `except:`."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def _stop_main_thread() -> None:
    """Where workers train, it would go on past its `join`, and save the model as if it were trained."""
    main = threading.main_thread()
    if main is not threading.current_thread() and main.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(main.ident or 0), ctypes.py_object(SystemExit))
