"""Finds the updates of Keras layers, which are made in the graph but added to no collection.

An op's traceback tells whether a layer's call made it; its name scope tells which call.
"""

from collections import defaultdict
from typing import Container, Dict, Iterator, List, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._graph.accesses import variable_behind, written_variables
from tf1compat._graph.flow import Flow, copy_op
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import MERGES, PLACEHOLDERS, SWITCHES, VARIABLES
from tf1compat._graph.walks import ancestors
from tf1compat._train.frames import frames_of
from tf1compat._types import Op

CallSite = Tuple[Tuple[str, int], ...]

_LAYER_FILES = ("/layer.py", "/base_layer.py", "/base_layer_v1.py")
_NOT_UPDATING = frozenset({"_maybe_build", "add_weight", "update_state"})
_NO_RESULT = VARIABLES | SWITCHES | MERGES | {"Const", "Identity", "NoOp", "ReadVariableOp", "VarIsInitializedOp"}


def _call_site(op: Op) -> Optional[CallSite]:
    """The stack from which the innermost Keras layer was called, if the op is one of its updates."""
    frames = frames_of(op)
    calls = [place for place, (_, _, function) in enumerate(frames) if function == "__call__"]
    of_layers = [place for place in calls if "keras/" in frames[place][0] and frames[place][0].endswith(_LAYER_FILES)]
    if not of_layers:
        return None
    innermost = of_layers[-1]
    if any(function in _NOT_UPDATING for _, _, function in frames[innermost:]):
        return None
    callers = [frames[place][0] for place in calls if place < innermost]
    if callers and callers[-1].endswith("layers/base.py"):
        return None  # A tf.layers layer, which uses UPDATE_OPS.
    return tuple((file, line) for file, line, _ in frames[:innermost])


def _made_at(op: Op, site: CallSite) -> bool:
    return tuple((file, line) for file, line, _ in frames_of(op)[: len(site)]) == site


def _scopes(name: str) -> Iterator[str]:
    """The name scopes around a name, outermost first."""
    end = name.find("/")
    while end >= 0:
        yield name[:end]
        end = name.find("/", end + 1)


def layer_updates(ops: Sequence[Op], step: Container[Op], library: Library) -> List[Op]:
    """The updates, among a graph's `ops`, of the layer calls that `step` uses, in the order they were made."""
    writers = {op: written_variables(op, library) for op in ops}
    writers = {op: variables for op, variables in writers.items() if variables}
    sites = {}
    for op, variables in writers.items():
        is_initializer = op.name.startswith(variables[0].name + "/Assign")
        site = None if is_initializer or op in step else _call_site(op)
        if site is not None:
            sites[op] = site
    if not sites:
        return []

    members: Dict[str, List[Op]] = defaultdict(list)
    for op in ops:
        for scope in _scopes(op.name):
            members[scope].append(op)

    verdicts: Dict[str, bool] = {}
    updates = []
    for op, site in sites.items():
        own = (s for s in _scopes(op.name) if _made_at(members[s][0], site) and _made_at(members[s][-1], site))
        call = next(own, None)
        if call is not None and call not in verdicts:
            verdicts[call] = _is_used(members[call], step, writers)
        if (call is None or verdicts[call]) and not any(map(_takes_input, ancestors([op], skip=step))):
            updates.append(op)
    return updates


def _takes_input(op: Op) -> bool:
    return op.type in PLACEHOLDERS or op.type.startswith(("IteratorGetNext", "QueueDequeue"))


def _is_used(call: List[Op], step: Container[Op], writers: Container[Op]) -> bool:
    """Whether the step uses the call's result, or the call has none and only passes its input on."""
    if any(op in step and op.type not in VARIABLES for op in call):
        return True
    for_updates = set(ancestors((op for op in call if op in writers), skip=step))
    return all(op.type in _NO_RESULT or (op in for_updates and "FusedBatchNorm" not in op.type) for op in call)


def is_hidden(op: Op) -> bool:
    """Whether the op is a Keras 3 assignment. Keras 3 hands those to nobody, so they can be made again."""
    return op.type == "AssignVariableOp" and any(function == "_direct_assign" for _, _, function in frames_of(op))


def make_again(assignments: Sequence[Op], after: Op, forward: Container[Op], flow: Flow) -> List[Op]:
    """Copies of Keras 3 assignments that wait for `after`, and for earlier ones of the same variable.

    Keras 3 overwrites a variable with a value computed from it, so of two unordered calls one would be lost.
    """
    latest: Dict[Optional[Op], Op] = {}
    copies = []
    for assignment in assignments:
        variable = variable_behind(assignment.inputs[0])
        wait_for = flow.finished(latest[variable]) if variable in latest else after
        flow.add([assignment])
        changed: Dict[Op, Op] = {}
        for op in sorted(ancestors([assignment], skip=forward), key=flow.position.__getitem__):
            rereads = variable in latest and op.type == "ReadVariableOp" and variable_behind(op.inputs[0]) is variable
            if op is assignment or rereads or any(tensor.op in changed for tensor in op.inputs):
                inputs = [changed[t.op].outputs[t.value_index] if t.op in changed else t for t in op.inputs]
                with tf.control_dependencies(None), tf.control_dependencies([wait_for, *op.control_inputs]):
                    changed[op] = copy_op(op, inputs, f"{op.name}_in_order")
        latest[variable] = changed[assignment]
        copies.append(changed[assignment])
    return copies
