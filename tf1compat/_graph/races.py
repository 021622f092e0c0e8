"""Finds the reads of a variable that have no order against a write in the same step.

`Races` lists those that are sure, to report or to mend. `is_order_free` proves that there is none, before anything
changes the order in which a step's ops run.
"""

from collections import defaultdict
from typing import (
    Collection,
    Container,
    Dict,
    Iterable,
    Iterator,
    List,
    NamedTuple,
    Optional,
    Sequence,
    Set,
    Tuple,
)

from tf1compat._backend import graphs
from tf1compat._graph.accesses import Access, Use, possible_aliases, touches, uses, written_variables
from tf1compat._graph.fetches import op_of
from tf1compat._graph.flow import Flow, exclude_each_other
from tf1compat._graph.functions import Library
from tf1compat._graph.inert import is_inert
from tf1compat._graph.ops import PLACEHOLDERS, VARIABLES, WRITER, has_side_effects
from tf1compat._types import Element, Op


class Race(NamedTuple):
    variable: Op
    use: Use
    readers: List[Op]
    writer: Op
    #: The use through which the writer gets the variable.
    writer_use: Use
    #: The readers are gradient ops that must see the new value, because their forward ops do.
    wants_new_value: bool
    #: The variable's other writers that are ordered before the readers.
    earlier: List[Op]


class Order:
    """Which of some writers come before and after each op, as bit masks."""

    def __init__(self, flow: Flow, writers: Iterable[Op]) -> None:
        self._flow = flow
        self.bit = {writer: 1 << place for place, writer in enumerate(dict.fromkeys(writers))}
        edges = [(parent, op) for op in flow for parent in flow.parents[op]]
        self.before = self._spread(edges)
        self.after = self._spread([(op, parent) for parent, op in reversed(edges)])
        self._needed_by: Optional[Dict[Op, int]] = None

    def _spread(self, edges: Sequence[Tuple[Op, Op]]) -> Dict[Op, int]:
        masks = dict.fromkeys(self._flow, 0)
        changed = True
        while changed:
            changed = False
            for source, target in edges:
                mask = masks[source] | self.bit[source] if source in self.bit else masks[source]
                if mask and mask is not masks[target]:
                    joined = mask | masks[target] if masks[target] else mask
                    if joined != masks[target]:
                        masks[target], changed = joined, self._flow.has_loops
        return masks

    def may_wait_for(self, writer: Op, op: Op) -> bool:
        """Whether `writer`, if it waited for `op`, would need no more feeds and have no more side effects."""
        if self._needed_by is None:
            self._needed_by = {}
            for each in self._flow:
                demands = each.type in PLACEHOLDERS or has_side_effects(each.graph, each.type)
                # What a loop needs through its back edges is not followed, so a loop counts as a demand.
                mask = self.after[each] if demands or each.type == "LoopCond" else -1
                for parent in self._flow.parents[each]:
                    mask &= self._needed_by.get(parent, -1)
                self._needed_by[each] = mask
        return bool(self._needed_by[op] & self.bit[writer])


class Races:
    """The races against `writers` among the ops of `flow`. `forward` holds the ops that the loss needs."""

    def __init__(self, flow: Flow, writers: Sequence[Op], forward: Container[Op], library: Library) -> None:
        self._flow, self._writers, self._forward, self._library = flow, set(writers), forward, library
        variables = dict.fromkeys(variable for op in writers for variable in written_variables(op, library))
        self.uses = {variable: uses(variable, flow, library) for variable in variables}
        self.order = Order(flow, (write.op for found in self.uses.values() for use in found for write in use.writes))

    def __iter__(self) -> Iterator[Race]:
        for variable, found in self.uses.items():
            writes = [(write, use) for use in found for write in use.writes]
            all_writers = sum({self.order.bit[write.op] for write, _ in writes})
            updates = sum({self.order.bit[write.op] for write, _ in writes if write.op in self._writers})
            for use in found:
                reads = [read for read in use.reads if not self._only_updates_itself(read.op, updates)]
                if not reads:
                    continue
                earlier = all_writers
                for read in reads:
                    earlier &= self._meant_before(read.op)
                earlier_ops = [write.op for write, _ in writes if self.order.bit[write.op] & earlier]
                for write, writer_use in writes:
                    if write.op in self._writers:
                        for wants_new_value, readers in self._unordered(reads, write, earlier).items():
                            yield Race(variable, use, readers, write.op, writer_use, wants_new_value, earlier_ops)

    def _only_updates_itself(self, reader: Op, writers: int) -> bool:
        # Two updates of one variable, as from a batch norm used twice, cannot be ordered:
        # running the second alone would then run the first.
        feeds_writer = (self.order.after[reader] | self.order.bit.get(reader, 0)) & writers
        return bool(feeds_writer) and reader not in self._forward and graphs.forward_op(reader) is None

    def _meant_before(self, reader: Op) -> int:
        """The writers whose result the reader is meant to see. A gradient op follows its forward op."""
        forward = graphs.forward_op(reader)
        return self.order.before[forward if forward and forward in self._flow else reader]

    def _unordered(self, reads: List[Access], write: Access, earlier: int) -> Dict[bool, List[Op]]:
        order, bit = self.order, self.order.bit[write.op]
        found: Dict[bool, List[Op]] = {}
        for read in reads:
            wants_new_value = bool(self._meant_before(read.op) & bit)
            if read.op is write.op or order.after[read.op] & bit or (wants_new_value and order.before[read.op] & bit):
                continue
            if not wants_new_value and earlier & ~order.before[write.op]:
                continue  # The read follows another update, which itself has no order against this one.
            if exclude_each_other(read.conditions, write.conditions):
                continue
            if not is_inert(write.op, read.conditions, self._flow, self._library):
                found.setdefault(wants_new_value, []).append(read.op)
        return found


def _storage(variable: Op) -> Tuple[bytes, bytes]:
    """Variable ops with one shared name are one variable."""
    return variable.get_attr("container"), variable.get_attr("shared_name") or variable.name.encode()


def is_order_free(fetched: Sequence[Element], fed: Collection[str] = ()) -> bool:
    """True only if all that touches a variable is ordered against each change to it. `fed` names tensors."""
    roots = [op_of(element) for element in fetched if element.name not in fed]
    if not roots:
        return True
    flow, library = Flow(roots, fed), Library(roots[0].graph)
    writers: Dict[Tuple[bytes, bytes], Set[Op]] = defaultdict(set)
    touching: Dict[Tuple[bytes, bytes], Set[Op]] = defaultdict(set)
    for variable in (op for op in flow if op.type in VARIABLES):
        storage = _storage(variable)
        touching[storage].add(variable)
        for use in touches(variable, flow, library):
            writers[storage].update(write.op for write in use.writes)
            touching[storage].update(access.op for access in use.reads + use.writes)
    all_writers = set().union(*writers.values())
    has_unknown_target = any(WRITER.match(op.type) and op not in all_writers for op in flow)
    # The order within one iteration says nothing about the next.
    if has_unknown_target or any(flow.loops[op] for op in all_writers):
        return False

    order = Order(flow, all_writers)
    returned = {op_of(element) for element in fetched if op_of(element) is not element}

    def ordered_against(op: Op) -> int:
        # A buffer that is returned is read when the step ends.
        is_read_last = op in returned and _may_return_its_variable(op)
        return order.before[op] | order.bit.get(op, 0) | (0 if is_read_last else order.after[op])

    masks = {storage: sum(order.bit[op] for op in ops) for storage, ops in writers.items()}
    return not any(
        mask & ~ordered_against(op)
        for storage, mask in masks.items()
        for op in touching[storage]
        if op.type not in VARIABLES or op in returned
    )


def _may_return_its_variable(op: Op) -> bool:
    return op.type in VARIABLES or any(possible_aliases(op, index) for index in range(len(op.inputs)))
