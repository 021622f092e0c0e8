"""A set of ops, with an order for the tensors that enter and leave it."""

import copy
from typing import Any, Iterable, List, Optional, Union

from tf1compat._backend import tf
from tf1compat._legacy.contrib.graph_editor import elements, filters
from tf1compat._legacy.contrib.graph_editor.elements import ListView, Selection, unique
from tf1compat._legacy.contrib.graph_editor.walks import get_walks_union_ops
from tf1compat._types import Graph, Op, Tensor
from tf1compat.errors import InvalidValueError

Picks = Iterable[Union[int, Tensor]]


def _position(tensor: Any, among: List[Tensor]) -> int:
    if tensor not in among:
        raise InvalidValueError(f"{getattr(tensor, 'name', tensor)} is not among {[t.name for t in among]}.")
    return among.index(tensor)


def _picked(picks: Picks, among: List[Tensor]) -> List[Tensor]:
    positions = [pick if isinstance(pick, int) else _position(pick, among) for pick in picks]
    if not all(0 <= position < len(among) for position in positions):
        raise InvalidValueError(f"Cannot pick {positions} from {len(among)} tensors.")
    return [among[position] for position in positions]


class SubGraphView:
    """The `remap` methods give a new view and leave the graph alone. A passthrough is both input and output."""

    def __init__(self, inside_ops: Selection = (), passthrough_ts: Selection = ()) -> None:
        self._ops = elements.make_list_of_op(inside_ops)
        loose = elements.make_list_of_t(passthrough_ts)
        self._graph = elements.get_unique_graph([*self._ops, *loose], none_if_empty=True)
        entering, leaving, inside = filters.compute_boundary_ts(self._ops)
        touched = {*entering, *leaving, *inside}
        self._passthrough_ts = [tensor for tensor in loose if tensor not in touched]
        self._input_ts = entering + self._passthrough_ts
        self._output_ts = leaving + self._passthrough_ts

    def __copy__(self) -> "SubGraphView":
        twin = object.__new__(type(self))
        vars(twin).update({key: list(value) if type(value) is list else value for key, value in vars(self).items()})
        return twin

    def copy(self) -> "SubGraphView":
        return copy.copy(self)

    def _with(self, **lists: List[Any]) -> "SubGraphView":
        twin = self.copy()
        vars(twin).update(lists)
        return twin

    def remap(
        self, new_input_indices: Optional[Picks] = None, new_output_indices: Optional[Picks] = None
    ) -> "SubGraphView":
        view = self.copy()
        if new_input_indices is not None:
            view._input_ts = _picked(new_input_indices, self._input_ts)
            if len(set(view._input_ts)) < len(view._input_ts):
                raise InvalidValueError("An input is picked twice. Only outputs may repeat.")
        if new_output_indices is not None:
            view._output_ts = _picked(new_output_indices, self._output_ts)
        return view

    def remap_inputs(self, new_input_indices: Picks) -> "SubGraphView":
        return self.remap(new_input_indices)

    def remap_outputs(self, new_output_indices: Picks) -> "SubGraphView":
        return self.remap(None, new_output_indices)

    def remap_default(self, remove_input_map: bool = True, remove_output_map: bool = True) -> "SubGraphView":
        entering, leaving, _ = filters.compute_boundary_ts(self._ops)
        return self._with(
            _input_ts=entering + self._passthrough_ts if remove_input_map else list(self._input_ts),
            _output_ts=leaving + self._passthrough_ts if remove_output_map else list(self._output_ts),
        )

    def remap_outputs_make_unique(self) -> "SubGraphView":
        return self._with(_output_ts=unique(self._output_ts))

    def remap_outputs_to_consumers(self) -> "SubGraphView":
        return self._with(_output_ts=[tensor for tensor in unique(self._output_ts) for _ in tensor.consumers()])

    def remove_unused_ops(self, control_inputs: bool = True) -> "SubGraphView":
        ends = self.connected_inputs, self.connected_outputs
        used = set(get_walks_union_ops(*ends, within_ops=self._ops, control_inputs=control_inputs))
        return self._with(_ops=[op for op in self._ops if op in used])

    def take_inputs(self, inputs: List[Tensor], passthroughs: List[Tensor]) -> None:
        """Follows a rerouting of the graph, in place."""
        successor = {old: new for old, new in zip(self._input_ts, inputs) if self.is_passthrough(old)}
        self._output_ts = [successor.get(tensor, tensor) for tensor in self._output_ts]
        self._input_ts, self._passthrough_ts = inputs, passthroughs

    @property
    def graph(self) -> Graph:
        return self._graph

    @property
    def ops(self) -> List[Op]:
        return self._ops

    @property
    def inputs(self) -> ListView:
        return ListView(self._input_ts)

    @property
    def outputs(self) -> ListView:
        return ListView(self._output_ts)

    @property
    def passthroughs(self) -> ListView:
        return ListView(self._passthrough_ts)

    @property
    def connected_inputs(self) -> List[Tensor]:
        return [tensor for tensor in self._input_ts if not self.is_passthrough(tensor)]

    @property
    def connected_outputs(self) -> List[Tensor]:
        return [tensor for tensor in self._output_ts if not self.is_passthrough(tensor)]

    def is_passthrough(self, t: Tensor) -> bool:
        return t in self._passthrough_ts

    def input_index(self, t: Tensor) -> int:
        return _position(t, self._input_ts)

    def output_index(self, t: Tensor) -> int:
        return _position(t, self._output_ts)

    def op(self, op_id: int) -> Op:
        return self._ops[op_id]

    def find_op_by_name(self, op_name: str) -> Op:
        for op in self._ops:
            if op.name == op_name:
                return op
        raise InvalidValueError(f"This view has no op called {op_name}.")

    def consumers(self) -> List[Op]:
        members = set(self._ops)
        return [op for op in elements.get_consuming_ops(self._output_ts) if op not in members]

    def __bool__(self) -> bool:
        return self._graph is not None

    def __enter__(self) -> "SubGraphView":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __str__(self) -> str:
        parts: Any = {"ops": self._ops, "inputs": self._input_ts, "outputs": self._output_ts}
        lines = [f"  {title}: {', '.join(item.name for item in items)}" for title, items in parts.items()]
        return "\n".join(["SubGraphView", *lines])


def make_view(*args: Selection, **kwargs: Any) -> SubGraphView:
    ready = len(args) == 1 and isinstance(args[0], SubGraphView)
    view = args[0] if ready else SubGraphView(*filters.select_ops_and_ts(*args, **kwargs))
    graph = kwargs.get("graph")
    if view and graph is not None and view.graph is not graph:
        elements.require(graph, tf.Graph)
        raise InvalidValueError("These ops are not in the graph that was passed as graph=.")
    return view


def make_view_from_scope(scope: str, graph: Graph) -> SubGraphView:
    return SubGraphView(filters.get_name_scope_ops(graph, scope))
