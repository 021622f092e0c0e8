"""What a training step is. The recorder has the same rule, and one table of cases holds both to it.

A call is a step if it runs an optimizer, be that a kernel, a declared train op, or a write to a weight that waits for a
gradient; or if it computes gradients for SciPy. Only where the graph has no optimizer does less count: adding to a
weight or, if nothing does that either, computing gradients for an optimizer outside the graph.
"""

import enum
import traceback
import weakref
from typing import Collection, Dict, MutableMapping, Tuple

from tf1compat._graph.accesses import variable_behind
from tf1compat._graph.fetches import op_of, roots_of
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import CALLERS, INCREMENT, OPTIMIZER_KERNEL, WRITER, is_gradient
from tf1compat._graph.walks import ancestors, reachable
from tf1compat._types import Fetches, Graph, Op

_MOST_REMEMBERED = 1024


class Training(enum.IntEnum):
    """The most that some ops do towards training."""

    NOTHING = 0
    GRADIENTS = 1
    INCREMENT = 2
    OPTIMIZER = 3


def _training_by(graph: Graph, ops: Collection[Op]) -> Training:
    library = Library(graph)
    types = {op.type for op in ops}.union(*(library.types_called(op.node_def) for op in ops if op.type in CALLERS))
    declared = {op_of(item) for item in graph.get_collection("train_op")}
    if any(map(OPTIMIZER_KERNEL.match, types)) or not declared.isdisjoint(ops):
        return Training.OPTIMIZER
    variables = graph.get_collection("trainable_variables")
    weights = {variable.name.partition(":")[0] for variable in variables}
    initializers = [getattr(variable, "initializer", None) for variable in variables]
    writers = {op for op in ops if WRITER.match(op.type)}.difference(initializers)
    updates = [op for op in writers if getattr(variable_behind(op.inputs[0]), "name", None) in weights]
    if any(map(is_gradient, ancestors(updates))):
        return Training.OPTIMIZER
    if any(INCREMENT.match(op.type) for op in updates):
        return Training.INCREMENT
    return Training.GRADIENTS if any(map(is_gradient, ops)) else Training.NOTHING


class _Known:
    """Holds names alone, so that the graph can be freed."""

    def __init__(self) -> None:
        self.calls: Dict[Tuple[str, ...], Training] = {}
        self.whole, self.version = Training.NOTHING, -1


_known: MutableMapping[Graph, _Known] = weakref.WeakKeyDictionary()


def training_by(graph: Graph, fetches: Fetches) -> Training:
    roots = roots_of(graph, fetches)
    key, calls = tuple(op.name for op in roots), _known.setdefault(graph, _Known()).calls
    found = calls.get(key)
    if found is None:
        if len(calls) >= _MOST_REMEMBERED:
            calls.clear()
        found = calls[key] = _training_by(graph, reachable(roots))
    return found


def _training_in(graph: Graph) -> Training:
    known, version = _known[graph], graph.version
    if known.whole < Training.OPTIMIZER and known.version != version:
        known.whole, known.version = _training_by(graph, graph.get_operations()), version
    return known.whole


def _is_for_scipy() -> bool:
    callers = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(None))
    return any(caller.startswith("scipy.optimize.") for caller in callers)


def is_training_step(graph: Graph, fetches: Fetches) -> bool:
    """To be asked while the call is being made. False for fetches that `run` will refuse."""
    training = training_by(graph, fetches)
    if training in (Training.NOTHING, Training.OPTIMIZER):
        return training == Training.OPTIMIZER
    return training >= _training_in(graph) or (training == Training.GRADIENTS and _is_for_scipy())
