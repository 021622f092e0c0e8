"""Notices a line that keeps adding ops to the graph while training."""

from typing import Dict, List, Optional, Tuple

from tf1compat._check.findings import Finding, place
from tf1compat._types import Graph

_TIMES_TO_BE_A_HABIT = 3


class Growth:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._known: Optional[int] = None
        self._steps = 0
        #: For each line, the steps before which it added ops, and one such op.
        self._lines: Dict[Tuple[Optional[str], Optional[int]], Dict[int, str]] = {}

    def before_step(self) -> None:
        self._steps += 1
        ops = self._graph.get_operations()
        for op in () if self._known is None else ops[self._known :]:
            self._lines.setdefault(place(op), {})[self._steps] = op.name
        self._known = len(ops)

    def findings(self) -> List[Finding]:
        found = []
        for (file, line), added in self._lines.items():
            steps = list(added)
            # With several train ops in turn, "every step" is every few. A line that has stopped is no fault.
            if len(steps) >= _TIMES_TO_BE_A_HABIT and self._steps - steps[-1] < steps[-1] - steps[-2] + 1:
                name = added[steps[-1]]
                message = (
                    f"the graph grows at every step: this line added ops, such as {name}, before {len(steps)} "
                    f"of {self._steps} steps. Training gets ever slower and memory runs out."
                )
                fix = "Build the op once, before the loop, and feed what changes. graph.finalize() enforces that."
                found.append(Finding("growing-graph", file, line, [name], message, fix))
        return found
