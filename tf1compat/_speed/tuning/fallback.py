"""Takes a rewrite for a GPU back if it fails in the script, though it passed its trial.

A failed step may have made some of its updates and used up a batch. So it is made again, by the plain graph, only
where a copy of the variables from before it is all the state that there was.
"""

import collections
import contextlib
import re
from typing import Callable, Dict, List, Optional, Set, Tuple

import numpy as np

from tf1compat import errors
from tf1compat._backend import graphs, tf
from tf1compat._backend.session import hook, tuned_session
from tf1compat._graph.fetches import elements_of
from tf1compat._graph.ops import RANDOM, VARIABLES
from tf1compat._speed import fast_run
from tf1compat._speed.tuning import capture, regions
from tf1compat._types import Feeds, Fetches, Graph, Message, Op, Results, Session, Tensor

#: A step is compiled, or loaded from the cache, within its first calls. The variables are copied before these.
_GUARDED_CALLS = 2
#: A run may never make one of the steps.
_MOST_CALLS_WATCHED = 1000
_OF_THE_MACHINE = (tf.errors.InternalError, tf.errors.ResourceExhaustedError)
_NAMES_A_REWRITE = re.compile(rf"{regions.SCOPE}|\bcluster_\w+/xla_|CudnnRNN|_Xla")
_LEAVES_NO_STATE = re.compile(r"Save|Restore|MergeV2Checkpoints")

Values = Dict[str, np.ndarray]


def _assignment(variable: Op) -> Op:
    for op in variable.outputs[0].consumers():
        if op.type in ("Assign", "AssignVariableOp") and op.name.startswith(f"{variable.name}/Assign"):
            return op
    raise capture.Untunable(f"{variable.name} has no initializer")


def _accesses(graph: Graph) -> Optional[Dict[str, Tuple[Tensor, Op]]]:
    """How to read and to set each variable. None if the graph has other state too."""
    ops = graph.get_operations()
    kinds = {op.type for op in ops if graphs.is_stateful(graph, op.type)}
    if not all(
        capture.SELF_CONTAINED.match(kind) or RANDOM.match(kind) or _LEAVES_NO_STATE.match(kind) for kind in kinds
    ):
        return None
    try:
        accesses = {op.name: (capture.plain_read(op), _assignment(op)) for op in ops if op.type in VARIABLES}
    except capture.Untunable:
        return None
    is_settable = all(graph.is_feedable(write.inputs[1]) for _, write in accesses.values())
    return (
        accesses
        if is_settable and capture.bytes_of(read for read, _ in accesses.values()) <= capture.MOST_BYTES
        else None
    )


def _copy_of_state(session: Session) -> Optional[Values]:
    accesses = _accesses(session.graph)
    if accesses is not None:
        with contextlib.suppress(tf.errors.OpError):
            return tuned_session.run_unseen(session, {name: read for name, (read, _) in accesses.items()})
    return None


class Fallback:
    """For one session, which runs a substitute."""

    def __init__(self, steps: List[List[str]], unfeedable: Set[Tensor], withdraw: Callable[[str], None]) -> None:
        self._guarded = collections.Counter({frozenset(step): _GUARDED_CALLS for step in steps})
        self._calls_to_watch = _MOST_CALLS_WATCHED
        self._unfeedable, self._withdraw = unfeedable, withdraw
        self._is_plain = False

    def run(
        self, run: hook.Run, session: Session, fetches: Fetches, feed_dict: Feeds, *more: Optional[Message]
    ) -> Results:
        if self._is_plain:
            return run(session, fetches, feed_dict, *more)
        # Such a call was set up with the substitute, and cannot be made on another graph.
        is_fixed = isinstance(fetches, hook.Fixed)
        if self._unfeedable and not self._unfeedable.isdisjoint(elements_of(session.graph, list(feed_dict or ()))):
            cause = "the script feeds a state from the middle of an unrolled LSTM"
            if not self._give_way(cause, session, None if is_fixed else _copy_of_state(session)):
                raise errors.UnsupportedError(f"Under --tune, {cause}, which cuDNN would ignore.\nRun it again.")
            return run(session, fetches, feed_dict, *more)
        before = _copy_of_state(session) if not is_fixed and self._is_guarded(session, fetches) else None
        try:
            return run(session, fetches, feed_dict, *more)
        except tf.errors.OpError as error:
            cause = f"the tuned graph failed ({type(error).__name__})"
            if not (self._may_be_ours(error) and self._give_way(cause, session, before)):
                raise
        return run(session, fetches, feed_dict, *more)

    def _is_guarded(self, session: Session, fetches: Fetches) -> bool:
        if not self._guarded or not self._calls_to_watch:
            return False
        self._calls_to_watch -= 1
        step = frozenset(element.name for element in elements_of(session.graph, fetches))
        is_guarded = step in self._guarded
        self._guarded -= collections.Counter([step])
        return is_guarded

    def _may_be_ours(self, error: tf.errors.OpError) -> bool:
        # The kernel needs the inputs of all the steps that it does, even for the output of the first.
        lacks_inputs = bool(self._unfeedable) and "must feed a value" in error.message
        return lacks_inputs or isinstance(error, _OF_THE_MACHINE) or bool(_NAMES_A_REWRITE.search(error.message))

    def _give_way(self, cause: str, session: Session, values: Optional[Values]) -> bool:
        """Whether the session could go back to the plain graph."""
        if values is None:
            self._withdraw(f"{cause}, so its choice is withdrawn. This run cannot go back: run the script again")
            return False
        self._withdraw(f"{cause}, so its choice is withdrawn, and the plain graph takes over")
        self._is_plain = True
        tuned_session.drop_substitute(session)
        fast_run.cache_of(session).clear()
        # One by one, since several variables may start from the same tensor.
        for name, (_, write) in (_accesses(session.graph) or {}).items():
            tuned_session.run_unseen(session, write, {write.inputs[1]: values[name]})
        return True
