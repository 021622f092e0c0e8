"""Picks ops and tensors by name or by a test."""

import re
from typing import Any, Callable, List, Pattern, Tuple, Union

from tf1compat._backend import tf
from tf1compat._legacy.contrib.graph_editor import elements
from tf1compat._legacy.contrib.graph_editor.elements import Selection, inputs_of, make_list_of_op, outputs_of, unique
from tf1compat._types import Op, Tensor
from tf1compat.errors import InvalidValueError

Regex = Union[str, Pattern]
#: A function of an element, or True to keep them all.
Filter = Any

_OPTIONS = {"graph", "positive_filter", "restrict_ops_regex", "restrict_ts_regex"}


def can_be_regex(obj: object) -> bool:
    return isinstance(obj, (str, re.Pattern))


def make_regex(obj: Regex) -> Pattern:
    if not can_be_regex(obj):
        raise InvalidValueError(f"A {type(obj).__name__} is neither a string nor a compiled pattern.")
    return re.compile(obj)


def _named(regex: Regex) -> Filter:
    pattern = make_regex(regex)
    return lambda element: pattern.search(element.name)


def filter_ops(ops: Selection, positive_filter: Filter) -> List[Op]:
    return [op for op in make_list_of_op(ops) if positive_filter is True or positive_filter(op)]


def filter_ts(ops: Selection, positive_filter: Filter) -> List[Tensor]:
    ops = make_list_of_op(ops)
    return [t for t in unique(inputs_of(ops) + outputs_of(ops)) if positive_filter is True or positive_filter(t)]


def filter_ops_from_regex(ops: Selection, regex: Regex) -> List[Op]:
    return filter_ops(ops, _named(regex))


def filter_ts_from_regex(ops: Selection, regex: Regex) -> List[Tensor]:
    return filter_ts(ops, _named(regex))


def get_name_scope_ops(ops: Selection, scope: str) -> List[Op]:
    bare = scope[:-1] if scope.endswith("/") else scope
    return filter_ops_from_regex(ops, f"^{bare}(/.*)?$")


def compute_boundary_ts(ops: Selection) -> Tuple[List[Tensor], List[Tensor], List[Tensor]]:
    """The tensors that come in, those that go out or are never read, and those that pass between the ops."""
    ops = make_list_of_op(ops)
    members, read = set(ops), inputs_of(ops)
    inside = [tensor for tensor in read if tensor.op in members]
    private = {tensor for tensor in inside if members.issuperset(tensor.consumers())}
    return [t for t in read if t.op not in members], [t for t in outputs_of(ops) if t not in private], inside


def _select(args: Any, options: Any, kind: str, by_name: Callable[..., Any], listed: Callable[..., Any]) -> List[Any]:
    """A pattern that starts with (?#ops) or (?#ts) is for that kind alone."""
    if set(options) - _OPTIONS:
        raise InvalidValueError(f"Unknown options {sorted(set(options) - _OPTIONS)}. There are {sorted(_OPTIONS)}.")
    graph, found = options.get("graph"), []
    if graph is not None:
        elements.require(graph, tf.Graph)
    for arg in args:
        if not can_be_regex(arg):
            found += listed(arg, True, True, True)
            continue
        if graph is None:
            raise InvalidValueError(f"To search for {arg!r}, say where: pass graph=.")
        tag = re.match(r"\(\?#(ops|ts)\)", make_regex(arg).pattern)
        if tag.group(1) == kind if tag else not options.get(f"restrict_{kind}_regex"):
            found += by_name(graph, arg)
    return list(filter(options.get("positive_filter") or (lambda element: True), unique(found)))


def select_ops(*args: Selection, **kwargs: Any) -> List[Op]:
    return _select(args, kwargs, "ops", filter_ops_from_regex, make_list_of_op)


def select_ts(*args: Selection, **kwargs: Any) -> List[Tensor]:
    return _select(args, kwargs, "ts", filter_ts_from_regex, elements.make_list_of_t)


def select_ops_and_ts(*args: Selection, **kwargs: Any) -> Tuple[List[Op], List[Tensor]]:
    return select_ops(*args, **kwargs), select_ts(*args, restrict_ts_regex=True, **kwargs)
