"""Keeps a short step in the calling thread, if that cannot change its results and proves to be faster.

Waking TensorFlow's threads can cost more than such a step's work. The script's own steps are timed, both ways.
"""

import itertools
import statistics
import time
from typing import Any, Dict, Iterable, List, Optional, Sequence

from tf1compat._backend.session import caller_thread
from tf1compat._backend.session.prepared_run import Arrays, Options, PreparedRun
from tf1compat._graph import ops
from tf1compat._graph.fetches import op_of
from tf1compat._graph.races import is_order_free
from tf1compat._graph.walks import ancestors
from tf1compat._types import Fetches, Op, Session

#: A trial begins at this call, and again whenever the calls have grown by `_SPACING`: a machine's load changes.
FIRST_TRIAL = 16
_SPACING = 8
_TURN, _TURNS = 8, 8
_LONGEST_STEP = 0.005
#: A larger step is not analysed. Its threads cost little beside its work.
_MOST_OPS = 3000
_DECIDED = "_tf1compat_inline_steps"


def decide(session: Session, steps: Iterable[List[str]], inline: bool) -> None:
    """Settles it without a trial, for calls that are prepared from now on and fetch the names of one of `steps`."""
    setattr(session, _DECIDED, {frozenset(names): inline for names in steps})


def _needs_no_threads(op: Op) -> bool:
    """False for whatever loops, calls a function or may wait on the world."""
    kind = op.type
    if ops.WRITER.match(kind) or ops.RANDOM.match(kind) or kind in ("Assert", "CheckNumerics", "CheckNumericsV2"):
        return True
    is_opaque = kind in ops.ENTERS or kind in ops.CALLERS or kind == "Print" or ops.OUTSIDE.match(kind)
    return not (is_opaque or ops.has_side_effects(op.graph, kind))


class ScheduledRun(PreparedRun):
    """Threads may share one. At worst they spoil a trial, and either verdict gives the same results."""

    def __init__(self, session: Session, fetches: Sequence[Fetches], feed_keys: Sequence[Fetches]) -> None:
        super().__init__(session, fetches, feed_keys)
        decided = getattr(session, _DECIDED, {}).get(frozenset(element.name for element in self.fetched))
        self.is_inline = bool(decided)
        self._calls = 0
        self._next_trial = FIRST_TRIAL if decided is None else float("inf")
        self._is_safe: Optional[bool] = None
        self._seconds: Dict[bool, List[float]] = {False: [], True: []}

    def run(self, session: Session, arrays: Arrays, options: Options, run_metadata: Options) -> List[Any]:
        self._calls += 1
        if self._calls < self._next_trial:
            return self.execute(session, arrays, options, run_metadata, self.is_inline)
        seconds = self._seconds
        timed = len(seconds[False]) + len(seconds[True])
        inline = bool(self._is_safe and timed // _TURN % 2)
        start = time.perf_counter()
        results = self.execute(session, arrays, options, run_metadata, inline)
        seconds[inline].append(time.perf_counter() - start)
        if timed + 1 >= _TURN * (_TURNS if self._is_safe else 1):
            self._judge(session, seconds[False], seconds[True])
        return results

    def _gives_the_same_inline(self) -> bool:
        fed = {tensor.name for tensor in self.fed}
        step = list(itertools.islice(ancestors(map(op_of, self.fetched), fed=fed), _MOST_OPS))
        return len(step) < _MOST_OPS and all(map(_needs_no_threads, step)) and is_order_free(self.fetched, fed)

    def _judge(self, session: Session, pooled: List[float], inline: List[float]) -> None:
        if self._is_safe is None and statistics.median(pooled) < _LONGEST_STEP:
            self._is_safe = caller_thread.is_possible(session, False) and self._gives_the_same_inline()
            if self._is_safe:
                return
        self.is_inline = bool(inline) and statistics.median(inline) < statistics.median(pooled)
        self._seconds = {False: [], True: []}
        self._next_trial = self._calls * _SPACING
