"""Puts Python functions into a finished graph, loops and conds included. This runs in the reference interpreter too."""

import contextlib
import weakref

if __package__:
    from . import releases
else:
    import releases  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Callable, Dict, Iterator, List, MutableMapping, Sequence  # noqa: F401

    from tf1compat._types import DType, Graph, Op, Tensor  # noqa: F401

_seen = weakref.WeakKeyDictionary()  # type: MutableMapping[Graph, Dict[str, int]]


@contextlib.contextmanager
def reopened(graph):
    # type: (Graph) -> Iterator[None]
    """New ops go into `graph`, even if it is finalized, and into none of the script's loops, conds or scopes."""
    was_finalized, graph._finalized = graph._finalized, False
    try:
        with graph.as_default(), graph.control_dependencies(None), graph.name_scope("tf1compat_compare/"):
            with graph.colocate_with(None, ignore_existing=True), graph.device(None):
                yield
    finally:
        graph._finalized = was_finalized


def attach(function, inputs, types=()):
    # type: (Callable[..., object], Sequence[Tensor], Sequence[DType]) -> Op
    """An op that calls `function` each time that `inputs` are computed. They must lie in the same loop or branch."""
    contexts = {tensor.op: tensor.op._control_flow_context for tensor in inputs}
    try:
        # Only Python minds an op that reaches into a loop. The executor runs it wherever its inputs are.
        for op in contexts:
            op._control_flow_context = None
        with reopened(inputs[0].graph):
            made = releases.tensorflow().py_func(function, list(inputs), list(types), stateful=not types)
    finally:
        for op, context in contexts.items():
            op._control_flow_context = context
    return made[0].op if types else made


def new_ops(graph, purpose):
    # type: (Graph, str) -> List[Op]
    """Those made since the last time that was asked for `purpose`."""
    seen = _seen.setdefault(graph, {})
    last, seen[purpose] = seen.get(purpose, -1), graph.version
    return [op for op in graph.get_operations() if op._id > last] if last != graph.version else []
