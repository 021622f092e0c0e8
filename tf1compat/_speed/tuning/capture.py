"""Takes from one of the script's own steps what another process needs to repeat it. Runs nothing that has an effect."""

import re
from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Set

import numpy as np

from tf1compat._backend import graphs, tf
from tf1compat._backend.session.prepared_run import flatten_feeds
from tf1compat._graph.fetches import roots_of
from tf1compat._graph.ops import ENTERS, LOOPS, OUTSIDE, RANDOM, VARIABLES
from tf1compat._graph.walks import parents, reachable
from tf1compat._types import Element, Feeds, Graph, Message, Op, Tensor

MOST_BYTES = 2 << 30
# Stateful, but with no state beyond the variables and the step itself.
SELF_CONTAINED = re.compile(
    r"(Destroy)?(Temporary)?Variable|VarHandleOp|VarIsInitializedOp|IsVariableInitialized|ReadVariableOp|Assign|CountUpTo"
    r"|Resource(Gather|Scatter|Apply|SparseApply|StridedSlice|CountUpTo)|(Sparse)?Apply|Scatter|TensorArray|Stack"
    r"|Assert$|Print$|CheckNumerics"
)


class Untunable(Exception):
    """Says why."""


class Step(NamedTuple):
    fetches: List[str]
    feeds: Dict[str, np.ndarray]
    #: The outputs of each op that reaches outside the graph: iterators, queues, tables, Python functions, files.
    outside: Dict[str, List[np.ndarray]]
    #: The value of each variable that the step uses.
    variables: Dict[str, np.ndarray]
    has_loops: bool


def _functions_called(node: Message, library: Dict[str, Message]) -> Iterator[str]:
    named = (function.name for value in node.attr.values() for function in (value.func, *value.list.func))
    return (name for name in (node.op, *named) if name in library)


def plain_read(variable: Op) -> Tensor:
    if variable.type != "VarHandleOp":
        return variable.outputs[0]
    for reader in variable.outputs[0].consumers():
        if reader.type == "ReadVariableOp" and not reader.control_inputs and variable.graph.is_fetchable(reader):
            return reader.outputs[0]
    raise Untunable(f"the graph has no plain read of {variable.name}")


def bytes_of(tensors: Iterable[Tensor]) -> int:
    return sum((tensor.shape.num_elements() or 0) * tensor.dtype.size for tensor in tensors)


class Capture:
    """Is made before a step, which must then fetch `extra_fetches` too, and finished after it."""

    def __init__(self, graph: Graph, fetched: List[Element], feed_dict: Feeds) -> None:
        self._graph = graph
        self._library = {function.signature.name: function for function in graph.as_graph_def().library.function}
        self._fetches = sorted(element.name for element in fetched)
        try:
            self._feeds = {graph.as_graph_element(key): value for key, value in flatten_feeds(feed_dict or {}).items()}
        except (KeyError, TypeError, ValueError) as error:
            raise Untunable(f"its feeds cannot be copied ({error})") from None
        self._fed = {tensor.name for tensor in self._feeds}
        roots = roots_of(graph, [name for name in self._fetches if name not in self._fed])
        self._outside: Set[Op] = set()
        self.ops = reachable(roots, self._needs)
        self.extra_fetches = {op.name: self._fetchable_outputs(op) for op in self._outside}
        self._reads = {op.name: plain_read(op) for op in self.ops if op.type in VARIABLES}
        if bytes_of(self._reads.values()) > MOST_BYTES:
            raise Untunable(f"its variables take more than {MOST_BYTES >> 30} GiB")

    def _stays_inside(self, node: Message) -> bool:
        is_stateful = graphs.is_stateful(self._graph, node.op)
        return not OUTSIDE.match(node.op) and (not is_stateful or bool(SELF_CONTAINED.match(node.op)))

    def _needs(self, op: Op) -> List[Op]:
        node = op.node_def
        called = reachable(_functions_called(node, self._library), self._nested_functions)
        for inner in (inner for name in called for inner in self._library[name].node_def):
            # A function's kernels are not shared between calls that fetch different things.
            if not (self._stays_inside(inner) or any(_functions_called(inner, self._library))):
                raise Untunable(f"{op.name} calls a function that holds a {inner.op} op")
        if not (called or self._stays_inside(node) or RANDOM.match(op.type)):
            self._outside.add(op)
            return []
        return parents(op, self._fed)

    def _nested_functions(self, name: str) -> List[str]:
        return [called for node in self._library[name].node_def for called in _functions_called(node, self._library)]

    def _fetchable_outputs(self, op: Op) -> List[Tensor]:
        branch = reachable([op], lambda op: [] if op.type in ("Merge", "Exit") else parents(op))
        if not self._graph.is_fetchable(op) or any(source.type.endswith("Switch") for source in branch):
            raise Untunable(f"{op.name} ({op.type}) reaches outside the graph from within a loop or a branch")
        if any(t.dtype in (tf.resource, tf.variant) or t.dtype != t.dtype.base_dtype for t in op.outputs):
            raise Untunable(f"the state behind {op.name} ({op.type}) cannot be copied")
        return list(op.outputs)

    def finish(
        self, extra_results: Dict[str, List[np.ndarray]], read: Callable[[Dict[str, Tensor]], Dict[str, np.ndarray]]
    ) -> Step:
        """`read(fetches)` runs the session."""
        try:
            feeds = {key.name: np.array(value, key.dtype.as_numpy_dtype) for key, value in self._feeds.items()}
            variables = read(self._reads) if self._reads else {}
        except (TypeError, ValueError, OverflowError, tf.errors.OpError) as error:
            raise Untunable(f"its feeds or variables cannot be copied ({type(error).__name__})") from None
        outside = {name: [np.array(value) for value in values] for name, values in extra_results.items()}
        has_loops = any(op.type in ENTERS | LOOPS for op in self.ops)
        return Step(self._fetches, feeds, outside, variables, has_loops)
