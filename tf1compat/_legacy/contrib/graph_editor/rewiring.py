"""Changes which tensors ops read and which ops they wait for, in place."""

from typing import Container, List, Optional, Tuple

from tf1compat._backend import graphs, tf
from tf1compat._legacy.contrib.graph_editor import elements, names
from tf1compat._legacy.contrib.graph_editor.elements import ControlOutputs, Selection, make_list_of_op, make_list_of_t
from tf1compat._legacy.contrib.graph_editor.views import SubGraphView, make_view
from tf1compat._legacy.contrib.graph_editor.walks import Waiting, check_cios
from tf1compat._types import Op, Tensor
from tf1compat.errors import InvalidValueError

Pair = Tuple[SubGraphView, SubGraphView]
Detached = Tuple[SubGraphView, List[Tensor]]


def reroute(t0: Tensor, t1: Tensor, can_modify: Optional[Container[Op]] = None) -> int:
    """Makes readers of `t1` read `t0`, and counts the edges moved."""
    readers = [op for op in dict.fromkeys(t1.consumers()) if can_modify is None or op in can_modify]
    edges = [(op, index) for op in readers for index, tensor in enumerate(op.inputs) if tensor is t1]
    for op, index in edges:
        graphs.replace_input(op, index, t0)
    return len(edges)


def _rewire(ts0: Selection, ts1: Selection, swap: bool, only: Selection = None, spared: Selection = None) -> int:
    """Readers of `ts1` read `ts0` instead. The readers are chosen first, then the pairs take turns."""
    news, olds = make_list_of_t(ts0), make_list_of_t(ts1)
    if len(news) != len(olds):
        raise InvalidValueError(f"{len(news)} tensors cannot take the place of {len(olds)}. Pass as many of each.")
    pairs = [(new, old) for new, old in zip(news, olds) if new is not old]
    for new, old in pairs:
        if not (new.dtype.is_compatible_with(old.dtype) and new.shape.is_compatible_with(old.shape)):
            raise InvalidValueError(f"{new} cannot take the place of {old}: the types or the shapes differ.")
    allowed = None if only is None else set(make_list_of_op(only))
    barred = set(make_list_of_op(() if spared is None else spared))
    moves = [move for pair in pairs for move in ([pair, pair[::-1]] if swap else [pair])]
    readers = [[op for op in old.consumers() if op not in barred] for _, old in moves]
    count = 0
    for (new, old), ops in zip(moves, readers):
        count += reroute(new, old, set(ops) if allowed is None else allowed.intersection(ops))
    return count


def reroute_ts(ts0: Selection, ts1: Selection, can_modify: Selection = None, cannot_modify: Selection = None) -> int:
    return _rewire(ts0, ts1, False, can_modify, cannot_modify)


def swap_ts(ts0: Selection, ts1: Selection, can_modify: Selection = None, cannot_modify: Selection = None) -> int:
    return _rewire(ts0, ts1, True, can_modify, cannot_modify)


def _views(sgv0: Selection, sgv1: Selection) -> Pair:
    pair = make_view(sgv0), make_view(sgv1)
    elements.check_graphs(*pair)
    return pair


def _inputs(first: SubGraphView, second: SubGraphView, swap: bool) -> Pair:
    beyond = elements.get_consuming_ops(first.passthroughs + second.passthroughs)
    _rewire(first.inputs, second.inputs, swap, only=first.ops + second.ops + beyond)
    before = list(second.inputs), list(second.passthroughs)
    second.take_inputs(list(first.inputs), list(first.passthroughs))
    if swap:
        first.take_inputs(*before)
    return first, second


def _outputs(first: SubGraphView, second: SubGraphView, swap: bool) -> Pair:
    _rewire(first.outputs, second.outputs, swap, spared=first.ops + second.ops)
    return first, second


def reroute_inputs(sgv0: Selection, sgv1: Selection) -> Pair:
    return _inputs(*_views(sgv0, sgv1), swap=False)


def swap_inputs(sgv0: Selection, sgv1: Selection) -> Pair:
    return _inputs(*_views(sgv0, sgv1), swap=True)


def reroute_outputs(sgv0: Selection, sgv1: Selection) -> Pair:
    return _outputs(*_views(sgv0, sgv1), swap=False)


def swap_outputs(sgv0: Selection, sgv1: Selection) -> Pair:
    return _outputs(*_views(sgv0, sgv1), swap=True)


def reroute_ios(sgv0: Selection, sgv1: Selection) -> Pair:
    return reroute_inputs(*reroute_outputs(sgv0, sgv1))


def swap_ios(sgv0: Selection, sgv1: Selection) -> Pair:
    return swap_inputs(*swap_outputs(sgv0, sgv1))


def add_control_inputs(op: Op, cops: Selection) -> None:
    elements.require(op, tf.Operation)
    added = make_list_of_op(cops, allow_graph=False)
    repeated = [before.name for before in added if before in op.control_inputs]
    if repeated:
        raise InvalidValueError(f"{op.name} already waits for {repeated}.")
    for before in added:
        graphs.add_control_input(op, before)


def remove_control_inputs(op: Op, cops: Selection) -> None:
    elements.require(op, tf.Operation)
    removed = make_list_of_op(cops, allow_graph=False)
    strangers = [before.name for before in removed if before not in op.control_inputs]
    if strangers:
        raise InvalidValueError(f"{op.name} does not wait for {strangers}.")
    if removed:
        graphs.set_control_inputs(op, [before for before in op.control_inputs if before not in removed])


def detach_control_inputs(sgv: Selection) -> None:
    members = set(make_view(sgv).ops)
    for op in members:
        remove_control_inputs(op, set(op.control_inputs) - members)


def detach_control_outputs(sgv: Selection, control_outputs: ControlOutputs) -> None:
    elements.require(control_outputs, ControlOutputs)
    members = set(make_view(sgv).ops)
    for op in members:
        for outsider in set(control_outputs.update().get(op)) - members:
            remove_control_inputs(outsider, op)


def detach_inputs(sgv: Selection, control_inputs: bool = False) -> Detached:
    view = make_view(sgv)
    with view.graph.as_default():
        stubs = [tf.placeholder(tensor.dtype, name=names.placeholder_name(tensor)) for tensor in view.inputs]
    swap_inputs(view, stubs)
    if control_inputs:
        detach_control_inputs(view)
    return view, stubs


def detach_outputs(sgv: Selection, control_outputs: Waiting = None) -> Detached:
    whole = make_view(sgv)
    view = whole.remap_outputs([tensor for tensor in whole.outputs if tensor.consumers()])
    with view.graph.as_default():
        stubs = [names.make_placeholder_from_tensor(tensor) for tensor in view.outputs]
    swap_outputs(view, stubs)
    if control_outputs is not None:
        detach_control_outputs(view, control_outputs)
    return view, stubs


def detach(
    sgv: Selection, control_inputs: bool = False, control_outputs: Waiting = None, control_ios: Waiting = None
) -> Tuple[Selection, List[Tensor], List[Tensor]]:
    control, waiting = check_cios(control_inputs, control_outputs, control_ios)
    return sgv, detach_inputs(sgv, control)[1], detach_outputs(sgv, waiting)[1]


def connect(sgv0: Selection, sgv1: Selection, disconnect_first: bool = False) -> Pair:
    source, reader = _views(sgv0, sgv1)
    if disconnect_first:
        detach_outputs(source)
    reroute_inputs(SubGraphView((), source.outputs), reader)
    return source, reader


def bypass(sgv: Selection) -> Detached:
    view = make_view(sgv)
    sources = list(view.inputs)
    detached = detach_inputs(view)
    reroute_ts(sources, view.outputs)
    return detached
