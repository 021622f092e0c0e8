"""Finds the op at which a step's first NaN or Inf arises, by fetching the step's own tensors beside it."""

from typing import Container, Dict, List, Optional, Sequence, Set

import numpy as np

from tf1compat._backend import graphs
from tf1compat._check.findings import Finding, place
from tf1compat._check.step import Step
from tf1compat._graph.accesses import shares_buffer
from tf1compat._graph.ops import VARIABLES
from tf1compat._graph.walks import reachable
from tf1compat._types import Op, Tensor

#: At most this many numbers are fetched in a step, counting an unknown size as `_GUESSED_SIZE`.
_BUDGET = 2**27
_GUESSED_SIZE = 64
_FIX = "Guard that op's input (log, sqrt and division need an epsilon), check the data, or lower the learning rate."


class Probe:
    """The tensors to fetch beside one kind of step."""

    def __init__(self, step: Step, fed: Container[str]) -> None:
        flow = step.flow
        self._position = flow.position
        needed = _needed(step.roots, fed)
        # What is fetched from a ref variable's buffer already shows the step's own write.
        views: Set[Op] = set()
        for op in flow:
            if op.type in VARIABLES or (shares_buffer(op) and op.inputs[0].op in views):
                views.add(op)

        def can_fetch(tensor: Tensor) -> bool:
            op = tensor.op
            is_scratch = op.type.startswith("FusedBatchNorm") and tensor.value_index > 2
            is_certain = not flow.conditions_of(tensor) and not flow.loops[op] and op.graph.is_fetchable(op)
            return tensor.dtype.is_floating and is_certain and not is_scratch and op not in views

        # An Inf that is masked away is no fault: only what reaches a variable or a reported scalar counts.
        ends = [tensor for op in step.writes if op in needed for tensor in op.inputs]
        ends += [tensor for op in step.roots for tensor in op.outputs if tensor.shape.rank in (0, None)]
        self._ends = [tensor for tensor in ends if can_fetch(tensor)]
        inner = sorted((t for op in flow if op in needed for t in op.inputs if can_fetch(t)), key=_size)
        chosen: Dict[str, Tensor] = {}
        total = 0
        for tensor in [*sorted(self._ends, key=_size), *inner]:
            if tensor.name not in chosen and total + _size(tensor) <= _BUDGET:
                chosen[tensor.name] = tensor
                total += _size(tensor)
        self.tensors = list(chosen.values())
        self._fed = fed

    def first_non_finite(self, values: Sequence[np.ndarray], step_number: int) -> Optional[Finding]:
        seen = {tensor.name: value for tensor, value in zip(self.tensors, values)}
        stack = [end for end in self._ends if end.name in seen and not is_finite(seen[end.name])]
        bad, visited = list(stack), {tensor.name for tensor in stack}
        while stack:
            tensor = stack.pop()
            for source in () if tensor.name in self._fed else tensor.op.inputs:
                if source.name not in visited and (source.name not in seen or not is_finite(seen[source.name])):
                    visited.add(source.name)
                    if source.name in seen:
                        bad.append(source)
                    if not (source.dtype.is_integer or source.dtype.is_bool):
                        stack.append(source)
        if not bad:
            return None
        first = min(bad, key=lambda tensor: self._position[tensor.op])
        what = "NaN" if np.isnan(np.asarray(seen[first.name], np.float64)).any() else "Inf"
        return non_finite(first.op, what, step_number, was_fed=first.name in self._fed)


def is_finite(value: np.ndarray) -> bool:
    return bool(np.isfinite(value).all())


def non_finite(op: Op, what: str, step_number: int, was_fed: bool = False) -> Finding:
    forward = graphs.forward_op(op)
    if was_fed:
        source, fix = f"the value fed to {op.name}", "Clean the data before feeding it."
    elif forward is not None:
        source, fix = f"the gradient of {forward.name} ({forward.type})", _FIX
    else:
        source, fix = f"{op.name} ({op.type})", _FIX
    culprit = forward or op
    return Finding(
        "not-finite", *place(culprit), [culprit.name], f"the first {what} is in {source}, at step {step_number}.", fix
    )


def _needed(roots: List[Op], fed: Container[str]) -> Set[Op]:
    """The ops that run. What only leads to a fed tensor does not, and fetching it could demand other feeds."""
    return reachable(roots, lambda op: [t.op for t in op.inputs if t.name not in fed] + op.control_inputs)


def _size(tensor: Tensor) -> int:
    sizes = [None, None] if tensor.shape.rank is None else tensor.shape.as_list()
    return int(np.prod([_GUESSED_SIZE if size is None else size for size in sizes], dtype=np.float64))
