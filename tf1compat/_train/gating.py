"""Makes an optimizer's step wait, but not the other things that it builds on the way, such as initial values."""

from typing import Iterable, List, Sequence, Set, Union

from tf1compat._backend import graphs, optimizers, tf
from tf1compat._graph.walks import parents, reachable
from tf1compat._types import Op, Tensor, Variable


def collected_variables() -> List[Variable]:
    return tf.get_collection(tf.GraphKeys.GLOBAL_VARIABLES) + tf.get_collection(tf.GraphKeys.LOCAL_VARIABLES)


class Additions:
    """What the default graph gains from now on. Nothing, unless it is a graph that sessions run."""

    def __init__(self) -> None:
        self._graph = tf.get_default_graph() if graphs.in_session_graph() else None
        self._op_count = len(self._graph.get_operations()) if self._graph else 0
        self._known = {id(variable) for variable in collected_variables()}

    def ops(self) -> List[Op]:
        return self._graph.get_operations()[self._op_count :] if self._graph else []

    def variables(self) -> List[Variable]:
        return [variable for variable in collected_variables() if id(variable) not in self._known]


def free_initial_values(made: Additions, gates: Sequence[Union[Op, Tensor]]) -> None:
    """New variables start without `gates`. Whatever else uses their initial values waits in their place."""
    new = set(made.ops())
    variables = [variable for variable in made.variables() if new and optimizers.graph_of(variable) is not None]
    roots = [getattr(part, "op", part) for v in variables for part in (v.initializer, v.initial_value)]
    initial = _needed_by(roots, new)
    for gate in (each if isinstance(each, tf.Operation) else each.op for each in gates if initial):
        held = {op for op in initial if gate in op.control_inputs}
        for op in held:
            graphs.remove_control_input(op, gate)
        held = reachable(held, lambda op: {user for out in op.outputs for user in out.consumers()} & initial)
        # TensorFlow gave these no dependency of their own, as an input had it.
        for op in (op for op in new - initial if held and not held.isdisjoint(parents(op))):
            graphs.add_control_input(op, gate)


def free_side_ops(made: Additions, gate: Op, step: Iterable[Op]) -> None:
    """An op that is no part of the step, such as a summary or a reset, must not run the gradients and updates."""
    new = set(made.ops())
    for op in new - _needed_by(step, new):
        if gate in op.control_inputs:
            graphs.remove_control_input(op, gate)


def _needed_by(roots: Iterable[Op], among: Set[Op]) -> Set[Op]:
    return reachable(among.intersection(roots), lambda op: among.intersection(parents(op)))
