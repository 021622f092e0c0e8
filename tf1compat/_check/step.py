"""What one `Session.run` does: its writes, its gradients and its loss."""

from typing import Dict, Iterable, List, Sequence, Set

from tf1compat._backend import graphs
from tf1compat._graph.accesses import written_variables
from tf1compat._graph.flow import Flow
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import OPTIMIZER_KERNEL, is_gradient
from tf1compat._graph.walks import ancestors
from tf1compat._types import Graph, Op

_SUMS = frozenset({"Add", "AddN", "AddV2", "Identity", "Sub"})


def trainable_ops(graph: Graph) -> List[Op]:
    """The variable ops of the graph's trainable variables. Integers cannot be trained, whatever their flag says."""
    return [v.op for v in graph.get_collection("trainable_variables") if v.dtype.is_floating and v.graph is graph]


class Step:
    def __init__(self, roots: Sequence[Op], library: Library) -> None:
        self.roots = list(roots)
        self.flow = Flow(roots)
        writes = {op: written_variables(op, library) for op in self.flow}
        self.writes: Dict[Op, List[Op]] = {op: variables for op, variables in writes.items() if variables}

        gradients = [op for op in self.flow if is_gradient(op)]
        from_gradients = set(gradients)
        for op in self.flow:
            if any(parent in from_gradients for parent in self.flow.parents[op]):
                from_gradients.add(op)
        #: The writes that wait for a gradient: the optimizer's.
        self.learning = {op for op in self.writes if op in from_gradients or OPTIMIZER_KERNEL.match(op.type)}
        #: The ops that were differentiated. The step itself often does not need the last of them.
        self.differentiated = _with_final_sums(filter(None, map(graphs.forward_op, gradients)), from_gradients)
        self.loss_ops = set(ancestors(self.differentiated))

    def written(self, writers: Iterable[Op]) -> Set[Op]:
        return {variable for op in writers for variable in self.writes[op]}


def _with_final_sums(forward: Iterable[Op], backward: Set[Op]) -> List[Op]:
    """Adds the sums of scalars that end a loss. Their gradient needs no op, so no gradient op points to them."""
    found = list(dict.fromkeys(forward))
    seen = set(found)
    for op in found:
        scalars = [tensor for tensor in op.outputs if tensor.dtype.is_floating and tensor.shape.rank == 0]
        for user in (user for tensor in scalars for user in tensor.consumers()):
            if user.type in _SUMS and user not in seen and user not in backward and not is_gradient(user):
                seen.add(user)
                found.append(user)
    return found
