"""Gives the updates of a Keras function one order, the same on every run and release.

Keras only groups them, so Adam may read `iterations` before or after it is raised: 1.15 mostly after, and later
releases before. Here that counter comes first. In the full order, all that is computed from the other variables comes
next, and then the writes, in the order they were made. What has to wait is a copy, since the script's own ops may serve
other functions and may have been run.

The recorder reads this file too, so it imports nothing of ours and runs on Python 2.7.
"""

import collections
import re
import sys
import threading
import weakref

from tensorflow.python.ops import gen_array_ops

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterable, List, MutableMapping, Optional, Sequence, Set, Tuple  # noqa: F401

    from tf1compat._types import Element, Fetches, Graph, Message, Op, Tensor  # noqa: F401

_WRITE = re.compile(r"Assign|(Resource)?Scatter(Nd)?(Add|Div|Max|Min|Mul|Sub|Update)")
_CONTROL_FLOW = re.compile(r"(Ref)?(Enter|Exit|Merge|Switch)$")
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_VIEWS = ("ExpandDims", "Identity", "Reshape", "Squeeze", "StopGradient")

_lock = threading.Lock()
#: For each graph: the names that a function fetches, and those to fetch in their place.
_known = weakref.WeakKeyDictionary()  # type: MutableMapping[Graph, Dict[Tuple[bool, Tuple[str, ...]], List[str]]]
#: How many ops each graph has gained here.
added = weakref.WeakKeyDictionary()  # type: MutableMapping[Graph, int]


def _parents(op):
    # type: (Op) -> List[Op]
    return [tensor.op for tensor in op.inputs] + list(op.control_inputs)


def _upstream(ops):
    # type: (Iterable[Op]) -> List[Op]
    """Each op after its parents, short of loops, and otherwise in the order they were made."""
    found, seen = [], set()  # type: List[Op], Set[Op]
    stack = [(op, False) for op in sorted(ops, key=lambda op: -op._id)]
    while stack:
        op, is_ready = stack.pop()
        if is_ready:
            found.append(op)
        elif op not in seen:
            seen.add(op)
            stack += [(op, True)] + [(parent, False) for parent in sorted(_parents(op), key=lambda op: -op._id)]
    return found


def _variable(tensor):
    # type: (Tensor) -> Optional[Op]
    """The variable whose handle or buffer the tensor is."""
    op = tensor.op
    while op.type in _VIEWS or _WRITE.match(op.type):
        op = op.inputs[0].op
    return op if op.type in _VARIABLES else None


def _own_reads(write, users):
    # type: (Op, Dict[Op, Set[Op]]) -> List[Op]
    """The ops that read a variable only to compute this write of it, as a moving average does."""
    own = [write]
    for op in own:
        own += {one.op for one in op.inputs if len(users[one.op]) == 1 and _variable(one) is None}
    return [op for op in own if _variable(write.inputs[0]) in map(_variable, op.inputs)]


def _ops_of(elements, fed):
    # type: (Sequence[Element], Sequence[Element]) -> Tuple[List[Op], Set[Op]]
    """All that run, and those that stay as they are: a result or control flow waits for them."""
    ops = _upstream(getattr(element, "op", element) for element in elements)
    anchors = [tensor.op for tensor in list(elements) + list(fed) if hasattr(tensor, "op")]
    return ops, set(_upstream(anchors + [op for op in ops if _CONTROL_FLOW.match(op.type)]))


def _downstream(first, ops):
    # type: (Iterable[Op], List[Op]) -> List[Op]
    found = set(first)
    for op in ops:
        if not found.isdisjoint(_parents(op)):
            found.add(op)
    return [op for op in _upstream(found) if op in found]


def _copy(op, inputs, waits_for):
    # type: (Op, List[Tensor], List[Op]) -> Op
    kinds = [tensor.dtype for tensor in op.outputs]
    with op.graph.control_dependencies(waits_for), op.graph.device(op.device):
        return op.graph.create_op(op.type, inputs, kinds, op._input_types, op.name, dict(op.node_def.attr), op.op_def)


def _current(tensor):
    # type: (Tensor) -> Tensor
    """A variable's shared Identity may hold its buffer from before a write."""
    return tensor.op.inputs[0] if tensor.op.type == "Identity" else tensor


def _counts(op):
    # type: (Op) -> bool
    """Whether it adds a constant to a variable, and waits for nothing."""
    if not op.type.startswith("AssignAdd") or op.control_inputs:
        return False
    return op.inputs[0].op.type in _VARIABLES and op.inputs[1].op.type == "Const" and not _parents(op.inputs[1].op)


def _counters_first(elements, fed):
    # type: (List[Element], Sequence[Element]) -> List[Element]
    """Has a bias correction, which takes a power of the step count, wait until that is raised."""
    ops, staying = _ops_of(elements, fed)
    counters = {op.inputs[0].op: op for op in ops if _counts(op) and op not in staying}  # type: Dict[Any, Op]
    casts = [op for op in ops if op.type == "Cast"]
    readers = [op.inputs[0].op if op.inputs[0].op.type == "ReadVariableOp" else op for op in casts]
    reads = {op: counters.get(_variable(op.inputs[0])) for op in readers if op not in staying}  # type: Dict[Op, Any]
    reads = {op: counter for op, counter in reads.items() if counter and counter not in _parents(op)}
    if not any(op.type == "Pow" for op in _downstream(reads, ops)):
        return elements
    copies = {}  # type: Dict[Any, Op]
    for op in _downstream(reads, ops):
        inputs = [copies.get(tensor.op, tensor.op).outputs[tensor.value_index] for tensor in op.inputs]
        waits_for = [copies.get(parent, parent) for parent in op.control_inputs]
        if op in reads:
            inputs, waits_for = [reads[op].inputs[0]], waits_for + [reads[op]]
        copies[op] = _copy(op, inputs, waits_for)
    return [element if hasattr(element, "op") else copies.get(element) or element for element in elements]


def _to_delay(elements, fed):
    # type: (Sequence[Element], Sequence[Element]) -> List[Op]
    """The writes and what follows them."""
    ops, staying = _ops_of(elements, fed)
    staying.update(filter(_counts, _upstream(op for op in ops if op.type == "Pow")))
    users = collections.defaultdict(set)  # type: Dict[Op, Set[Op]]
    for op in ops:
        for parent in _parents(op):
            users[parent].add(op)
    writes = [op for op in ops if _WRITE.match(op.type) and op not in staying and _variable(op.inputs[0])]
    counts = collections.Counter(_variable(op.inputs[0]) for op in writes)
    delayed = set(writes)
    for write in writes:
        if counts[_variable(write.inputs[0])] > 1:
            delayed.update(op for op in _own_reads(write, users) if op not in staying)
    return _downstream(delayed, ops)


def _writes_last(elements, fed):
    # type: (List[Element], Sequence[Element]) -> List[Element]
    delayed = _to_delay(elements, fed)
    if not delayed:
        return elements
    copies = dict.fromkeys(delayed)  # type: Dict[Op, Any]
    written = {_variable(op.inputs[0]) for op in delayed if _WRITE.match(op.type)}
    old_values = collections.OrderedDict()  # type: Dict[str, Tensor]

    def old_value(tensor):
        # type: (Tensor) -> Tensor
        if tensor.name not in old_values:
            is_buffer = _variable(tensor) in written
            take = getattr(gen_array_ops, "deep_copy", gen_array_ops.identity) if is_buffer else gen_array_ops.identity
            old_values[tensor.name] = take(tensor, name="old_value")
        return old_values[tensor.name]

    def operand(op, tensor, expected):
        # type: (Op, Tensor, Any) -> Optional[Tensor]
        """None for one that is still to be copied."""
        variable = _variable(tensor)
        if tensor.op in copies:
            return None
        if expected.name.endswith(("_ref", "resource")):
            return tensor
        if variable in written and not _WRITE.match(op.type):
            return _current(tensor)
        taken = old_value(tensor)
        return taken if variable in written else tensor

    operands = {op: [operand(op, *pair) for pair in zip(op.inputs, op._input_types)] for op in delayed}
    tensors = [one for one in elements if hasattr(one, "op")]  # type: List[Any]
    results = {one.name: old_value(one) for one in tensors if one.dtype.name != "resource"}
    waits_for = [tensor.op for tensor in old_values.values()]
    waits_for += [parent for op in delayed for parent in op.control_inputs if parent not in copies]
    for op in delayed:
        inputs = [
            copies[own.op].outputs[own.value_index] if given is None else given
            for own, given in zip(op.inputs, operands[op])
        ]
        copies[op] = _copy(op, inputs, waits_for)
        waits_for = [copies[op]]
    changed = {op.name: copy for op, copy in copies.items()}
    changed.update((name, old) for name, old in results.items() if _variable(old.op.inputs[0]) in written)
    return [changed.get(element.name, element) for element in elements]


def _ordered(graph, names, feeds, fully):
    # type: (Graph, Sequence[str], Iterable[Any], bool) -> List[str]
    with _lock:
        known, key = _known.setdefault(graph, {}), (fully, tuple(names))
        if key not in known:
            fed = [graph.as_graph_element(one) for one in feeds if not hasattr(one, "indices")]
            before, was_final, graph._finalized = graph.version, graph._finalized, False
            try:
                with graph.as_default(), graph.control_dependencies(None), graph.name_scope("ordered/"):
                    elements = _counters_first([graph.as_graph_element(name) for name in names], fed)
                    known[key] = [one.name for one in (_writes_last(elements, fed) if fully else elements)]
            finally:
                graph._finalized = was_final
                added[graph] = added.get(graph, 0) + graph.version - before
            known[fully, tuple(known[key])] = known[key]
        return known[key]


def of_callable(graph, options, fully=True):
    # type: (Graph, Message, bool) -> Message
    """Other `CallableOptions`, which Keras uses from 2.2 on."""
    count = len(options.fetch)
    names = _ordered(graph, list(options.fetch) + list(options.target), options.feed, fully)
    ordered = type(options)()
    ordered.CopyFrom(options)
    ordered.fetch[:], ordered.target[:] = names[:count], names[count:]
    return ordered


def _is_keras_calling(fetches):
    # type: (List[Fetches]) -> bool
    groups = [id(fetch) for fetch in fetches if getattr(fetch, "type", None) == "NoOp"]
    frame = sys._getframe() if groups else None  # type: Any
    while frame is not None:
        if frame.f_code.co_name in ("__call__", "_legacy_call") and "updates_op" in frame.f_code.co_names:
            return id(getattr(frame.f_locals.get("self"), "updates_op", None)) in groups
        frame = frame.f_back
    return False


def of_run(graph, fetches, feed_dict, fully=True):
    # type: (Graph, Fetches, Any, bool) -> Fetches
    """Other fetches for `Session.run`, if a Keras function makes the call."""
    if not isinstance(fetches, list) or not _is_keras_calling(fetches):
        return fetches
    places = [place for place, fetch in enumerate(fetches) if not hasattr(fetch, "indices")]
    names = _ordered(graph, [graph.as_graph_element(fetches[place]).name for place in places], feed_dict or (), fully)
    ordered = dict(zip(places, map(graph.as_graph_element, names)))
    return [ordered.get(place, fetch) for place, fetch in enumerate(fetches)]
