"""The scopes that a graph's ops were made in: variable scopes, v1 branches and loops, and XLA."""

import contextlib
from typing import Iterator, Set

from tf1compat._backend import moved, tf
from tf1compat._types import Graph, Tensor

_VARIABLE_SCOPE, _CONTROL_FLOW = "python.ops.variable_scope", "python.ops.control_flow_util"


def variable_scopes() -> Set[str]:
    """The full names of the default graph's variable scopes."""
    parts = [name.split("/") for name in names_from_get_variable()]
    around_variables = {"/".join(each[:depth]) for each in parts for depth in range(1, len(each))}
    return around_variables | set(moved.find("get_variable_scope_store", _VARIABLE_SCOPE)().variable_scopes_count)


def names_from_get_variable() -> Set[str]:
    """Of the default graph. Unlike those of `tf.Variable`, these follow variable scopes and not name scopes."""
    return set(moved.find("_get_default_variable_store", _VARIABLE_SCOPE)()._vars)


def times_asked_for(graph: Graph, name: str) -> int:
    """How many ops and name scopes wanted this name. All but the first got a number added."""
    return graph._names_in_use.get(name.lower(), 0)


def _context_of(tensor: Tensor) -> object:
    return moved.find("GetOutputContext", _CONTROL_FLOW)(tensor.op)


def is_in_v1_control_flow(tensor: Tensor) -> bool:
    return _context_of(tensor) is not None


@contextlib.contextmanager
def beside(tensor: Tensor) -> Iterator[None]:
    """New ops go into the v1 branch or loop body that holds `tensor`, where gradients and exports expect them."""
    graph = tensor.graph
    with tf.control_dependencies(None):
        outside = graph._get_control_flow_context()
        graph._set_control_flow_context(_context_of(tensor))
        try:
            yield
        finally:
            graph._set_control_flow_context(outside)


def compiling_for_xla() -> bool:
    is_in_xla = moved.find("GraphOrParentsInXlaContext", _CONTROL_FLOW)
    return not tf.executing_eagerly() and is_in_xla(tf.get_default_graph())
