"""Copies ops within a graph or into another. Callers may replace each of a Transformer's handlers."""

import functools
from typing import Any, Callable, Dict, List, Mapping, Optional, Tuple

from tf1compat._backend import graphs, tf
from tf1compat._backend.contrib import editing
from tf1compat._legacy.contrib.graph_editor import elements, names
from tf1compat._legacy.contrib.graph_editor.elements import ControlOutputs, Selection, Tree
from tf1compat._legacy.contrib.graph_editor.views import SubGraphView, make_view
from tf1compat._legacy.contrib.graph_editor.walks import get_walks_intersection_ops
from tf1compat._types import Element, Graph, Message, Op, Tensor
from tf1compat.errors import InvalidTypeError, InvalidValueError

Fallback = Optional[Callable[[Element], Any]]


class Progress:
    """What handlers are told. The names are 1.15's: a trailing underscore means the destination."""

    def __init__(self, sgv: SubGraphView, graph_: Graph, scope_: str, scope: str) -> None:
        self.sgv, self.graph, self.scope = sgv, sgv.graph, scope
        self.graph_, self.scope_ = graph_, scope_
        self.ops, self.sgv_inputs_set = frozenset(sgv.ops), frozenset(sgv.inputs)
        self.transformed_ops: Dict[Op, Op] = {}
        self.transformed_ts: Dict[Tensor, Tensor] = {}
        self.collections = {key: self.graph.get_collection(key) for key in self.graph.get_all_collection_keys()}
        #: The collections of each member, by its id.
        self.memberships: Dict[int, List[Any]] = {}
        for key, members in self.collections.items():
            for member in set(map(id, members)):
                self.memberships.setdefault(member, []).append(key)

    @property
    def control_outputs(self) -> ControlOutputs:
        return ControlOutputs(self.graph)

    def new_name(self, name: str) -> str:
        return names.rescoped(name, self.scope, self.scope_)


def replace_t_with_placeholder_handler(info: Progress, t: Tensor) -> Tensor:
    with info.graph_.as_default():
        return names.make_placeholder_from_tensor(t, info.scope_)


def keep_t_if_possible_handler(info: Progress, t: Tensor) -> Tensor:
    return t if info.graph_ is info.graph else replace_t_with_placeholder_handler(info, t)


def assign_renamed_collections_handler(info: Progress, elem: Element, elem_: Element) -> None:
    for key in info.memberships.get(id(elem), ()):
        is_standard = key in names.get_predefined_collection_names()
        info.graph_.add_to_collection(key if is_standard else info.new_name(key), elem_)


def transform_op_if_inside_handler(info: Progress, op: Op, keep_if_possible: bool = True) -> Optional[Op]:
    return info.transformed_ops.get(op, op if keep_if_possible and info.graph_ is info.graph else None)


def copy_op_handler(
    info: Progress,
    op: Op,
    new_inputs: List[Tensor],
    copy_shape: bool = False,
    nodedef_fn: Optional[Callable[[Message], Message]] = None,
) -> Tuple[Op, List[Tensor]]:
    if isinstance(new_inputs, bool):
        raise InvalidTypeError("The third argument of copy_op_handler is the list of new inputs, not copy_shape.")
    node = tf.NodeDef()
    node.CopyFrom(op.node_def)
    node.name = info.graph_.unique_name(info.new_name(op.name))
    twin = editing.op_like(op, nodedef_fn(node) if nodedef_fn else node, info.graph_, new_inputs)
    if copy_shape:
        for old, new in zip(op.outputs, twin.outputs):
            new.set_shape(old.shape)
    return twin, twin.outputs


class TransformerInfo:
    """Leads from originals to their copies and back."""

    def __init__(self, info: Progress) -> None:
        # Gradient checkpointing, and all that descends from it, reads these two.
        self._transformed_ops, self._transformed_ts = info.transformed_ops, info.transformed_ts

    def transformed(self, original: Tree, missing_fn: Fallback = None) -> Tree:
        return _translated(original, self._transformed_ops, self._transformed_ts, missing_fn)

    def original(self, transformed: Tree, missing_fn: Fallback = None) -> Tree:
        ops = {new: old for old, new in self._transformed_ops.items()}
        return _translated(transformed, ops, {new: old for old, new in self._transformed_ts.items()}, missing_fn)

    def __str__(self) -> str:
        return "".join(f"{old.name} => {new.name}\n" for old, new in self._transformed_ops.items())


def _translated(tree: Tree, ops: Dict[Op, Op], tensors: Dict[Tensor, Tensor], missing_fn: Fallback) -> Tree:
    def find(element: Any) -> Any:
        elements.require(element, (tf.Operation, tf.Tensor))
        found = tensors.get(element) if isinstance(element, tf.Tensor) else ops.get(element)
        return missing_fn(element) if found is None and missing_fn else found

    return elements.transform_tree(tree, find)


Copy = Tuple[SubGraphView, TransformerInfo]


class Transformer:
    def __init__(self) -> None:
        self.transform_op_handler = copy_op_handler
        self.assign_collections_handler = assign_renamed_collections_handler
        self.transform_control_input_handler = self.transform_original_op_handler = transform_op_if_inside_handler
        self.transform_external_input_handler = replace_t_with_placeholder_handler
        self.transform_external_hidden_input_handler = keep_t_if_possible_handler

    def __call__(
        self, sgv: Selection, dst_graph: Graph, dst_scope: str, src_scope: str = "", reuse_dst_scope: bool = False
    ) -> Copy:
        view = make_view(sgv)
        elements.require(dst_graph, tf.Graph)
        scope = names.scope_finalize(dst_scope)
        if scope and not reuse_dst_scope:
            scope = dst_graph.unique_name(scope[:-1]) + "/"
        info = Progress(view, dst_graph, scope, names.scope_finalize(src_scope))
        oldest_first = sorted(view.ops, key=editing.age)
        early_reads = [(op, index) for op in oldest_first for index in self._copy(info, op)]
        for op, index in early_reads:
            graphs.replace_input(info.transformed_ops[op], index, info.transformed_ts[op.inputs[index]])
        for op in oldest_first:
            self._link(info, op)
        copied = SubGraphView(info.transformed_ops.values())
        twins = [info.transformed_ts[t] for t in view.outputs if t in info.transformed_ts]
        # As on 1.15, the new view lists no inputs until `remap_default` is called.
        return copied.remap([], filter(set(copied.outputs).__contains__, twins)), TransformerInfo(info)

    def _copy(self, info: Progress, op: Op) -> List[int]:
        """Returns the positions of the inputs whose producers have no copy yet, as in a loop."""
        early = [index for index, t in enumerate(op.inputs) if t.op in info.ops and t not in info.transformed_ts]
        twin, outputs = self.transform_op_handler(info, op, [self._input(info, op, t) for t in op.inputs])
        if twin is op:
            raise InvalidValueError(f"transform_op_handler gave back {op.name} itself. It must make a new op.")
        info.transformed_ops[op] = twin
        info.transformed_ts.update(zip(op.outputs, outputs))
        self.assign_collections_handler(info, op, twin)
        for old, new in zip(op.outputs, outputs):
            self.assign_collections_handler(info, old, new)
        return early

    def _input(self, info: Progress, reader: Op, tensor: Tensor) -> Tensor:
        if tensor in info.transformed_ts:
            return info.transformed_ts[tensor]
        if tensor in info.sgv_inputs_set:
            return self.transform_external_input_handler(info, tensor)
        if tensor.op not in info.ops:
            return self.transform_external_hidden_input_handler(info, tensor)
        # Anything of the right type serves until the producer is copied. A loop has one at hand.
        if reader.type == "Merge" and tensor is not reader.inputs[0]:
            return self._input(info, reader, reader.inputs[0])
        if tensor.op.type == "Enter":
            return self._input(info, tensor.op, tensor.op.inputs[0])
        with info.graph_.as_default():
            return names.make_placeholder_from_tensor(tensor, info.scope_, "geph_tmp")

    def _link(self, info: Progress, op: Op) -> None:
        twin, forward = info.transformed_ops[op], graphs.forward_op(op)
        if forward is not None:
            editing.set_forward_op(twin, self.transform_original_op_handler(info, forward) or forward)
        for before in op.control_inputs:
            counterpart = self.transform_control_input_handler(info, before)
            if counterpart is not None:
                graphs.add_control_input(twin, counterpart)


def copy(
    sgv: Selection,
    dst_graph: Optional[Graph] = None,
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> Copy:
    view = make_view(sgv)
    return Transformer()(view, dst_graph or view.graph, dst_scope, src_scope, reuse_dst_scope)


def copy_with_input_replacements(
    sgv: Selection,
    replacement_ts: Mapping[Tensor, Tensor],
    dst_graph: Optional[Graph] = None,
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> Copy:
    def replace(info: Progress, t: Tensor) -> Tensor:
        return replacement_ts[t] if t in replacement_ts else keep_t_if_possible_handler(info, t)

    view, transformer = make_view(sgv), Transformer()
    transformer.transform_external_input_handler = replace
    return transformer(view, dst_graph or view.graph, dst_scope, src_scope, reuse_dst_scope)


def graph_replace(
    target_ts: Tree,
    replacement_ts: Mapping[Tensor, Tensor],
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> Tree:
    targets = elements.flatten_tree(target_ts)
    waiting = ControlOutputs(elements.get_unique_graph(targets, tf.Tensor))
    between = functools.partial(get_walks_intersection_ops, control_ios=waiting)
    ops = between(list(replacement_ts), targets)
    if not ops:
        raise InvalidValueError("No target is computed from a tensor that is to be replaced. Check the dict's keys.")
    for entries, exits in editing.loop_ends(ops):  # A loop only works as a whole.
        elements.concatenate_unique(ops, between(entries, exits))
    _, info = copy_with_input_replacements(ops, replacement_ts, None, dst_scope, src_scope, reuse_dst_scope)
    return info.transformed(target_ts, lambda untouched: untouched)
