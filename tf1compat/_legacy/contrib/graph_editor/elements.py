"""Turns what callers pass (one element, a collection, a whole graph) into lists of ops and tensors."""

from collections import abc
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional, Sequence, TypeVar

from tf1compat._backend import tf
from tf1compat._types import Element, Graph, Op, Tensor
from tf1compat.errors import InvalidTypeError, InvalidValueError

Item = TypeVar("Item")
#: An op or a tensor, any collection of them, or a graph for all that it holds.
Selection = Any
#: Elements in dicts, lists and tuples, to any depth.
Tree = Any


def unique(items: Iterable[Item]) -> List[Item]:
    return list(dict.fromkeys(items))


def require(value: object, kind: Any) -> None:
    if not isinstance(value, kind):
        wanted = " or ".join(one.__name__ for one in (kind if isinstance(kind, tuple) else [kind]))
        raise InvalidTypeError(f"The graph editor needs a {wanted} here, and was given a {type(value).__name__}.")


def concatenate_unique(la: List[Item], lb: Iterable[Item]) -> List[Item]:
    present = set(la)
    la.extend(item for item in unique(lb) if item not in present)
    return la


class ListView:
    """A list that can be read but not changed."""

    def __init__(self, list_: List[Tensor]) -> None:
        require(list_, list)
        self._items = list_

    def __iter__(self) -> Iterator[Tensor]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, i: int) -> Tensor:
        return self._items[i]

    def __add__(self, other: Iterable[Tensor]) -> List[Tensor]:
        return [*self, *other]


def is_iterable(obj: object) -> bool:
    return isinstance(obj, abc.Iterable) and not isinstance(obj, (tf.Tensor, tf.Variable))


def flatten_tree(tree: Tree, leaves: Optional[List[Element]] = None) -> List[Element]:
    leaves = [] if leaves is None else leaves
    transform_tree(tree, leaves.append)
    return leaves


def transform_tree(tree: Tree, fn: Callable[[Element], Any], iterable_type: type = tuple) -> Tree:
    if isinstance(tree, str) or not is_iterable(tree):
        return fn(tree)
    if isinstance(tree, dict):
        return type(tree)((key, transform_tree(branch, fn)) for key, branch in tree.items())
    branches = [transform_tree(branch, fn) for branch in tree]
    if hasattr(tree, "_fields"):
        return type(tree)(*branches)
    return (type(tree) if isinstance(tree, abc.Sequence) else iterable_type)(branches)


def check_graphs(*args: Any) -> None:
    if len({holder.graph for holder in args} - {None}) > 1:
        raise InvalidValueError("These belong to different graphs. Bring them into one with graph_editor.copy.")


def get_unique_graph(tops: Selection, check_types: Any = None, none_if_empty: bool = False) -> Any:
    if isinstance(tops, tf.Graph):
        return tops
    if not is_iterable(tops):
        raise InvalidTypeError(f"Pass a graph or a list of its ops and tensors, not a {type(tops).__name__}.")
    kinds = check_types or (tf.Operation, tf.Tensor)
    elements = list(tops)
    for element in elements:
        require(element, tuple(kinds) if is_iterable(kinds) else kinds)
    check_graphs(*elements)
    if not elements and not none_if_empty:
        raise InvalidValueError("An empty list belongs to no graph.")
    return elements[0].graph if elements else None


def _listed(selection: Selection, kind: type, check_graph: bool, allow_graph: bool, ignore_others: bool) -> List[Any]:
    if isinstance(selection, tf.Graph):
        if not allow_graph:
            raise InvalidTypeError("A whole graph cannot be used here. List its ops or tensors.")
        return selection.get_operations() if kind is tf.Operation else get_tensors(selection)
    elements = list(selection) if is_iterable(selection) else [selection]
    if check_graph:
        get_unique_graph(elements, None if ignore_others else kind, none_if_empty=True)
    return [element for element in elements if isinstance(element, kind)]


def make_list_of_op(
    ops: Selection, check_graph: bool = True, allow_graph: bool = True, ignore_ts: bool = False
) -> List[Op]:
    return _listed(ops, tf.Operation, check_graph, allow_graph, ignore_ts)


def make_list_of_t(
    ts: Selection, check_graph: bool = True, allow_graph: bool = True, ignore_ops: bool = False
) -> List[Tensor]:
    return _listed(ts, tf.Tensor, check_graph, allow_graph, ignore_ops)


def inputs_of(ops: Selection) -> List[Tensor]:
    return unique(tensor for op in make_list_of_op(ops) for tensor in op.inputs)


def outputs_of(ops: Selection) -> List[Tensor]:
    return [tensor for op in make_list_of_op(ops) for tensor in op.outputs]


def get_tensors(graph: Graph) -> List[Tensor]:
    require(graph, tf.Graph)
    return outputs_of(graph)


def get_generating_ops(ts: Selection) -> List[Op]:
    return [tensor.op for tensor in make_list_of_t(ts, allow_graph=False)]


def get_consuming_ops(ts: Selection) -> List[Op]:
    return unique(op for tensor in make_list_of_t(ts, allow_graph=False) for op in tensor.consumers())


class ControlOutputs:
    """For each op of a graph, the ops that wait for it."""

    def __init__(self, graph: Graph) -> None:
        require(graph, tf.Graph)
        self._graph = graph
        self._version = -1
        self._waiting: Dict[Op, List[Op]] = {}
        self.update()

    @property
    def graph(self) -> Graph:
        return self._graph

    def update(self) -> "ControlOutputs":
        if self._version != self._graph.version:
            self._version = self._graph.version
            self._waiting.clear()
            for op in self._graph.get_operations():
                for before in unique(op.control_inputs):
                    self._waiting.setdefault(before, []).append(op)
        return self

    def get_all(self) -> Dict[Op, List[Op]]:
        return self._waiting

    def get(self, op: Op) -> Sequence[Op]:
        return self._waiting.get(op, ())
