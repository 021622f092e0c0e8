"""Walks along the edges of a graph. Nearer ops come first."""

from typing import Callable, Iterable, List, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.contrib.graph_editor import elements
from tf1compat._legacy.contrib.graph_editor.elements import ControlOutputs, Selection, make_list_of_op, unique
from tf1compat._types import Op
from tf1compat.errors import InvalidValueError

Test = Optional[Callable[[Op], bool]]
Waiting = Optional[ControlOutputs]
Step = Callable[[Op], Iterable[Op]]


def check_cios(
    control_inputs: bool = False, control_outputs: Waiting = None, control_ios: Waiting = None
) -> Tuple[bool, Waiting]:
    """`control_ios` is short for both of the others."""
    given = [waiting for waiting in (control_ios, control_outputs) if waiting is not None]
    if not given:
        return control_inputs, None
    elements.require(given[0], ControlOutputs)
    if len(given) > 1:
        raise InvalidValueError("control_ios includes control_outputs. Pass only one of them.")
    return control_inputs or control_ios is not None, given[0].update()


def _upstream(control: bool, stop_at_ts: Selection = ()) -> Step:
    cut = set(elements.make_list_of_t(stop_at_ts))
    return lambda op: [*(t.op for t in op.inputs if t not in cut), *(op.control_inputs if control else ())]


def _downstream(waiting: Waiting, stop_at_ts: Selection = ()) -> Step:
    cut = set(elements.make_list_of_t(stop_at_ts))

    def step(op: Op) -> List[Op]:
        readers = [reader for tensor in op.outputs if tensor not in cut for reader in tensor.consumers()]
        return [*readers, *(waiting.get(op) if waiting else ())]

    return step


def _spread(seeds: List[Op], step: Step) -> List[Op]:
    """Unlike `_graph.walks.reachable`, in an order that is the same in every run."""
    order = unique(seeds)
    seen = set(order)
    for op in order:
        new = [other for other in unique(step(op)) if other not in seen]
        seen.update(new)
        order += new
    return order


def _walk(
    start: Selection, ops_at: Callable[..., List[Op]], step: Step, inclusive: bool, within: Selection, test: Test
) -> List[Op]:
    given = list(start) if elements.is_iterable(start) else [start]
    seeds = ops_at(given) if given and isinstance(given[0], tf.Tensor) else make_list_of_op(given)
    allowed = None if within is None else set(make_list_of_op(within, allow_graph=False))
    seeds = unique(op for op in seeds if not allowed or op in allowed)

    def admits(op: Op) -> bool:
        return (allowed is None or op in allowed) and (test is None or test(op))

    return _spread(seeds, lambda op: filter(admits, step(op)))[0 if inclusive else len(seeds) :]


def get_forward_walk_ops(
    seed_ops: Selection,
    inclusive: bool = True,
    within_ops: Selection = None,
    within_ops_fn: Test = None,
    stop_at_ts: Selection = (),
    control_outputs: Waiting = None,
) -> List[Op]:
    step = _downstream(check_cios(False, control_outputs)[1], stop_at_ts)
    return _walk(seed_ops, elements.get_consuming_ops, step, inclusive, within_ops, within_ops_fn)


def get_backward_walk_ops(
    seed_ops: Selection,
    inclusive: bool = True,
    within_ops: Selection = None,
    within_ops_fn: Test = None,
    stop_at_ts: Selection = (),
    control_inputs: bool = False,
) -> List[Op]:
    step = _upstream(control_inputs, stop_at_ts)
    return _walk(seed_ops, elements.get_generating_ops, step, inclusive, within_ops, within_ops_fn)


def _both_walks(name: str, combine: Callable[[List[Op], List[Op]], List[Op]]) -> Callable[..., List[Op]]:
    def walks(
        forward_seed_ops: Selection,
        backward_seed_ops: Selection,
        forward_inclusive: bool = True,
        backward_inclusive: bool = True,
        within_ops: Selection = None,
        within_ops_fn: Test = None,
        control_inputs: bool = False,
        control_outputs: Waiting = None,
        control_ios: Waiting = None,
    ) -> List[Op]:
        control, waiting = check_cios(control_inputs, control_outputs, control_ios)
        return combine(
            get_forward_walk_ops(forward_seed_ops, forward_inclusive, within_ops, within_ops_fn, (), waiting),
            get_backward_walk_ops(backward_seed_ops, backward_inclusive, within_ops, within_ops_fn, (), control),
        )

    walks.__name__ = walks.__qualname__ = name
    return walks


def _common(first: List[Op], second: List[Op]) -> List[Op]:
    return list(filter(set(second).__contains__, first))


get_walks_intersection_ops = _both_walks("get_walks_intersection_ops", _common)
get_walks_union_ops = _both_walks("get_walks_union_ops", elements.concatenate_unique)


def _around(control: bool, waiting: Waiting) -> Step:
    data, after = _upstream(False), _downstream(waiting)
    return lambda op: [*data(op), *after(op), *(op.control_inputs if control else ())]


def get_ops_ios(
    ops: Selection, control_inputs: bool = False, control_outputs: Waiting = None, control_ios: Waiting = None
) -> List[Op]:
    step = _around(*check_cios(control_inputs, control_outputs, control_ios))
    return unique(other for op in make_list_of_op(ops) for other in step(op))


def get_within_boundary_ops(
    ops: Selection,
    seed_ops: Selection,
    boundary_ops: Selection = (),
    inclusive: bool = True,
    control_inputs: bool = False,
    control_outputs: Waiting = None,
    control_ios: Waiting = None,
) -> List[Op]:
    step = _around(*check_cios(control_inputs, control_outputs, control_ios))
    seeds, fence = make_list_of_op(seed_ops, allow_graph=False), set(make_list_of_op(boundary_ops))
    if fence.intersection(seeds):
        raise InvalidValueError("An op is both a seed and part of the boundary. Take it out of one of them.")
    reached = _spread(seeds, lambda op: () if op in fence else step(op))
    return _common(make_list_of_op(ops), [op for op in reached if inclusive or op not in fence])
