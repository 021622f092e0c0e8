"""`run --max-steps`."""

import sys
import threading
from typing import Any

from tf1compat._backend.session import hook
from tf1compat._graph.steps import is_training_step
from tf1compat._types import Fetches, Session


class StepLimit:
    """Ends the program when it starts one step too many, so that it has reported on every step it made."""

    def __init__(self, limit: int) -> None:
        self._limit, self._made = limit, 0
        self._has_said = False
        self._lock = threading.Lock()

    def wrap(self, run: hook.Run) -> hook.Run:
        def limited(session: Session, fetches: Fetches, *rest: Any) -> Any:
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
            if not self._has_said:
                self._has_said = True
                steps = f"{self._limit} training step{'s' * (self._limit != 1)}"
                print(f"tf1compat: stopped after {steps}", file=sys.stderr)
        raise SystemExit(0)
