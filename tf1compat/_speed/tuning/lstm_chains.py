"""Recognises plain LSTM cells that are unrolled over time, by `static_rnn` or by a script's own loop."""

import collections
from typing import Dict, List, NamedTuple, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._graph.flow import Flow
from tf1compat._graph.ops import is_gradient
from tf1compat._speed.tuning import lstm_cells
from tf1compat._speed.tuning.lstm_kernels import Layer
from tf1compat._speed.tuning.patterns import is_zero, match, op, scalar_value
from tf1compat._types import Graph, Op, Tensor

# Given lengths, a step is two conds: one for when all sequences have ended, and one for when none has.
_HAS_ENDED = op("LessEqual", "lengths", "time")
_SOME_HAVE_ENDED = op("Select", "has ended", "old", "new")
_HELD = op(
    "Merge", op("Merge", _SOME_HAVE_ENDED, op("Switch", name="none", output=1)), op("Switch", name="all", output=1)
)


class Step(NamedTuple):
    """One layer, or with lengths a whole stack. Its layers' first and last states are those around this step."""

    layers: List[Layer]
    inputs: Tensor
    outputs: Tensor
    #: Computes the lowest layer's new c, which every result of the step needs.
    anchor: Op
    #: These three are None without lengths.
    lengths: Optional[Tensor] = None
    zeros: Optional[Tensor] = None
    time: Optional[float] = None


class _Choice(NamedTuple):
    """Of `new` for the sequences that go on at this time, and of `old` for the others."""

    new: Tensor
    old: Tensor
    lengths: Tensor
    time: Optional[float]


def _outside_conds(tensor: Tensor) -> Tensor:
    while tensor.op.type == "Switch":
        tensor = tensor.op.inputs[0]
    return tensor


def _weight(tensor: Tensor) -> Tensor:
    """The variable's handle, where each step reads it anew."""
    tensor = _outside_conds(tensor)
    is_own_read = tensor.op.type == "ReadVariableOp" and sum(not is_gradient(each) for each in tensor.consumers()) == 1
    return _outside_conds(tensor.op.inputs[0]) if is_own_read else tensor


def _is_decided_by(switch: Tensor, comparison: str, extreme: str, choice: _Choice) -> bool:
    found = match(switch.op.inputs[1], op("Identity", op(comparison, "bound", "time")))
    if found is None or scalar_value(found["time"]) != choice.time:
        return False
    return match(_outside_conds(found["bound"]), op(extreme, "lengths"), {"lengths": choice.lengths}) is not None


def _choice(tensor: Tensor) -> Optional[_Choice]:
    found = match(tensor, _HELD)
    found = found and match(_outside_conds(found["has ended"]), _HAS_ENDED, found)
    if not found:
        return None
    new, old, lengths, if_none, if_all = (
        _outside_conds(found[key]) for key in ("new", "old", "lengths", "none", "all")
    )
    choice = _Choice(new, old, lengths, scalar_value(found["time"]))
    is_shortcut = _is_decided_by(found["none"], "Greater", "Min", choice) and _is_decided_by(
        found["all"], "LessEqual", "Max", choice
    )
    return choice if is_shortcut and if_none is new and if_all is old else None


def _cell(new_h: Tensor) -> Optional[Tuple[Layer, Tensor]]:
    """The layer that computes it, and that layer's input."""
    cell = lstm_cells.match_cell(new_h, "c", "h")
    if cell is None or new_h.dtype != tf.float32:
        return None
    weights = _weight(cell["kernel"]), _weight(cell["bias"]), lstm_cells.forget_bias(cell)
    return Layer(*weights, _outside_conds(cell["c"]), _outside_conds(cell["h"]), cell["new c"], new_h), cell["x"]


def _step_with_lengths(outputs: Tensor, choice: _Choice, merged: Dict[_Choice, Tensor]) -> Optional[Step]:
    layers: List[Layer] = []
    below = choice.new
    # The inputs come into the cond through a Switch.
    while below.op.type != "Switch":
        cell = _cell(below)
        if cell is None:
            return None
        layer, below = cell
        anchor = layer.last_c.op
        last_c = merged.get(choice._replace(new=layer.last_c, old=layer.first_c))
        last_h = merged.get(choice._replace(new=layer.last_h, old=layer.first_h))
        if last_c is None or last_h is None:
            return None
        layers.insert(0, layer._replace(last_c=last_c, last_h=last_h))
    # The top layer's h may start as zeros too, but is no output.
    if not layers or outputs is layers[-1].last_h:
        return None
    return Step(layers, _outside_conds(below), outputs, anchor, choice.lengths, choice.old, choice.time)


def _steps(ops: List[Op]) -> List[Step]:
    cells = filter(None, (_cell(each.outputs[0]) for each in ops if each.type == "Mul"))
    steps = [Step([layer], inputs, layer.last_h, layer.last_c.op) for layer, inputs in cells]
    merges = (each.outputs[0] for each in ops if each.type == "Merge")
    merged = {choice: tensor for tensor in merges for choice in [_choice(tensor)] if choice}
    with_lengths = (
        _step_with_lengths(tensor, choice, merged) for choice, tensor in merged.items() if is_zero(choice.old)
    )
    return steps + list(filter(None, with_lengths))


def _link(step: Step, is_after: bool) -> Tuple[object, ...]:
    """What one step has after it, and the next one before it."""
    time = None if step.time is None else step.time + is_after
    states = [(each.last_c, each.last_h) if is_after else (each.first_c, each.first_h) for each in step.layers]
    return (step.lengths, time, *states, *((each.kernel, each.bias, each.forget_bias) for each in step.layers))


def find(graph: Graph, flow: Flow) -> List[List[Step]]:
    """Chains in a loop or a branch are left out, and one ends where it forks. `flow` holds the whole graph."""
    steps = _steps([each for each in graph.get_operations() if not flow.loops[each] and not flow.conditions[each]])
    starting: Dict[object, List[Step]] = collections.defaultdict(list)
    for step in steps:
        starting[_link(step, False)].append(step)
    following = {step.outputs: starting[_link(step, True)] for step in steps}
    continuations = {later[0].outputs for later in following.values() if len(later) == 1}
    chains = [[step] for step in steps if step.outputs not in continuations and not step.time]
    for chain in chains:
        while len(following[chain[-1].outputs]) == 1:
            chain += following[chain[-1].outputs]
    return [chain for chain in chains if len(chain) > 1]
