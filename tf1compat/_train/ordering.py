"""Removes races by editing the graph.

A writer is made to wait for the racing read. Where that would make it need more feeds, it waits for
a copy of the variable instead, and the reader is given the copy, by ops that an export can take.
"""

import functools
import warnings
from typing import Callable, Dict, List, Set, Tuple

from tf1compat import errors
from tf1compat._backend import graphs, tf
from tf1compat._graph.flow import Flow, implies
from tf1compat._graph.races import Race, Races
from tf1compat._train import copies
from tf1compat._types import Op, Tensor


def remove_races(races: Races, flow: Flow, sessions: graphs.Sessions) -> None:
    """Makes all the edits, or raises before making any."""
    editor = _Editor(races, flow, sessions)
    edits = [editor.plan(race) for race in races]
    with tf.control_dependencies(None), tf.name_scope("before_update"):
        for edit in edits:
            edit()
    for found in races.uses.values():
        _lock([write.op for use in found for write in use.writes], sessions)


def _lock(writers: List[Op], sessions: graphs.Sessions) -> None:
    """Two unlocked additions to a ref variable can overwrite each other."""
    unlocked = [op for op in writers if op.type.startswith(("Assign", "Scatter")) and _is_unlocked(op)]
    if len(unlocked) < 2:
        return
    copied = [op for op in unlocked if sessions.have_copied(op)]
    for op in unlocked:
        if op not in copied:
            graphs.set_flag(op, "use_locking", True)
    if copied:
        warnings.warn(
            f"The updates {unlocked[0].name!r} and {unlocked[1].name!r} write one variable, and a session has already "
            "run this graph, so they cannot be locked: if they run at once, one may be lost. "
            "Build the train op before opening the session, or use resource variables.",
            RuntimeWarning,
            stacklevel=4,
        )


def _is_unlocked(op: Op) -> bool:
    return op.inputs[0].dtype != tf.resource and not op.get_attr("use_locking")


class _Editor:
    def __init__(self, races: Races, flow: Flow, sessions: graphs.Sessions) -> None:
        self._order, self._flow, self._sessions = races.order, flow, sessions
        self._copies: Dict[Tuple[Op, ...], Tensor] = {}
        self._redirected: Set[Tuple[Op, int]] = set()

    def plan(self, race: Race) -> Callable[[], None]:
        loops = self._flow.loops
        if race.wants_new_value:
            waiters = [op if loops[op] == loops[race.writer] else race.use.op for op in race.readers]
            if not loops[race.writer] and not any(map(self._sessions.have_copied, waiters)):
                return functools.partial(self._wait, waiters, [race.writer])
            raise self._refusal(race)

        # From outside its loop, a writer can only be held back where the variable enters the loop.
        gate = race.writer_use.op if loops[race.writer] else race.writer
        can_copy = not race.use.writes and not any(loops[op] for op in race.earlier)
        # A view can hide where it is not expected, as when the graph optimizer drops `* 1`. A copy cannot leak.
        prefers_copy = race.variable.type != "VarHandleOp" and not race.use.op.type.startswith("Gather")
        can_wait = all(self._can_wait(race.writer, reader) for reader in race.readers)
        if can_copy and (prefers_copy or not can_wait):
            if not self._sessions.have_copied(gate) and not self._sessions.have_copied(race.use.op):
                return functools.partial(self._give_copy, race, gate)
        if can_wait and not self._sessions.have_copied(race.writer):
            return functools.partial(self._wait, [race.writer], race.readers)
        raise self._refusal(race)

    def _can_wait(self, writer: Op, reader: Op) -> bool:
        flow = self._flow
        if flow.loops[writer] != flow.loops[reader]:
            return False
        if flow.loops[writer] and not implies(flow.conditions[writer], flow.conditions[reader]):
            return False
        return self._order.may_wait_for(writer, reader)

    def _wait(self, waiters: List[Op], firsts: List[Op]) -> None:
        for waiter in waiters:
            for first in firsts:
                same_branch = implies(self._flow.conditions[waiter], self._flow.conditions[first])
                graphs.add_control_input(waiter, first if same_branch else self._flow.finished(first))

    def _give_copy(self, race: Race, gate: Op) -> None:
        key = (race.variable, *race.earlier)
        if key not in self._copies:
            with tf.control_dependencies([self._flow.finished(op) for op in race.earlier]):
                self._copies[key] = copies.value_of(race.variable)
        graphs.add_control_input(gate, self._copies[key].op)

        edge = race.use.op, race.use.position
        if edge not in self._redirected:
            self._redirected.add(edge)
            copies.redirect(race.use, race.variable, self._copies[key], self._flow)

    def _refusal(self, race: Race) -> errors.InvalidValueError:
        cause = (
            f"{race.readers[0].name!r} reads the variable {race.variable.name!r} "
            f"and the update {race.writer.name!r} writes it, with no order between the two"
        )
        if any(map(self._sessions.have_copied, (race.writer, race.use.op))):
            return errors.InvalidValueError(
                f"{cause}. A session has already run this graph and would ignore the edit that removes the race. "
                "Build the train op before opening the session."
            )
        return errors.InvalidValueError(
            f"{cause}, inside control flow that cannot be reordered. Order them with tf.control_dependencies."
        )
