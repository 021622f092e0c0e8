"""Finds, by their marks, the plain ops of `contrib.cudnn_rnn`, as regions for the kernel that they stand for."""

import collections
from typing import Dict, List, Tuple

from tf1compat._backend import cudnn, tf
from tf1compat._graph.flow import Flow
from tf1compat._speed.tuning.regions import Backward, GradientCall, Region, Tensors
from tf1compat._types import Graph, Tensor

_SOURCES = ("inputs", "lengths", "weights", "first_h", "first_c")
_RESULTS = ("outputs", "last_h", "last_c")


def _region(mode: str, direction: str, marks: Dict[str, List[Tensor]], calls: List[GradientCall]) -> Region:
    sources, results = ([mark for role in roles for mark in marks[role]] for roles in (_SOURCES, _RESULTS))

    def build(given: Tensors) -> Tensors:
        (inputs,), lengths, weights, *state = ([given[mark] for mark in marks[role]] for role in _SOURCES)
        first = [tf.stack(part) for part in state if part]
        outputs, last = cudnn.run(mode, direction, weights, inputs, first, lengths[0] if lengths else None)
        return dict(zip(results, [outputs, *(cell for part in last for cell in tf.unstack(part, len(state[0])))]))

    def backward(call: GradientCall) -> Backward:
        found = {mark: list(filter(None, [call.find(mark.op, "Reshape")])) for mark in sources + results}
        seeds = {mark: [op.inputs[0]] for mark in results for op in found[mark]}
        return Backward(seeds, {mark: found[mark] for mark in sources})

    return Region(marks["inputs"][0].op, {mark: mark for mark in sources}, build, list(map(backward, calls)))


def find(graph: Graph, flow: Flow, calls: List[GradientCall]) -> List[Region]:
    """Stacks in a loop or a branch are left out. `flow` holds the whole graph."""
    stacks: Dict[Tuple[str, ...], Dict[str, List[Tensor]]] = {}
    found = [(parts, op) for op in graph.get_operations() for parts in [cudnn.MARK.fullmatch(op.name)] if parts]
    for parts, op in sorted(found, key=lambda pair: int(pair[0].group(5))):
        if op.type == "Reshape" and not flow.loops[op] and not flow.conditions[op]:
            marks = stacks.setdefault(parts.group(1, 2, 3), collections.defaultdict(list))
            marks[parts.group(4)].append(op.outputs[0])
    # A frozen graph has lost the marks of what it does not return.
    return [
        _region(mode, direction, marks, calls)
        for (_, mode, direction), marks in stacks.items()
        if marks["outputs"] and all(len(marks[f"first_{part}"]) == len(marks[f"last_{part}"]) for part in "hc")
    ]
