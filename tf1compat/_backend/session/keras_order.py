"""Gives the updates of a Keras function one order, the same on every run and release.

Keras only groups them, so Adam may read `iterations` before or after it is raised. Here all that is computed from the
old values comes first, and then the writes, in the order they were made. The writes are copies, since the script's own
ops may serve other functions and may have been run.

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
_known = weakref.WeakKeyDictionary()  # type: MutableMapping[Graph, Dict[Tuple[str, ...], List[str]]]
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


def _to_delay(elements, fed):
    # type: (Sequence[Element], Sequence[Tensor]) -> List[Op]
    """The writes and what follows them. One that a result waits for, or that is under control flow, stays."""
    ops = _upstream(getattr(element, "op", element) for element in elements)
    anchors = [tensor.op for tensor in list(elements) + list(fed) if hasattr(tensor, "op")]
    staying = set(_upstream(anchors + [op for op in ops if _CONTROL_FLOW.match(op.type)]))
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
    for op in ops:
        if not delayed.isdisjoint(_parents(op)):
            delayed.add(op)
    return [op for op in _upstream(delayed) if op in delayed]


def _copy_in_order(graph, elements, delayed):
    # type: (Graph, Sequence[Element], List[Op]) -> List[Element]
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
            # It reads at its own turn. The variable's shared Identity may still hold the buffer from before.
            return tensor.op.inputs[0] if tensor.op.type == "Identity" else tensor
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
        kinds = [tensor.dtype for tensor in op.outputs]
        with graph.control_dependencies(waits_for), graph.device(op.device):
            copies[op] = graph.create_op(
                op.type, inputs, kinds, op._input_types, op.name, dict(op.node_def.attr), op.op_def
            )
        waits_for = [copies[op]]
    changed = {op.name: copy for op, copy in copies.items()}
    changed.update((name, old) for name, old in results.items() if _variable(old.op.inputs[0]) in written)
    return [changed.get(element.name, element) for element in elements]


def _ordered(graph, names, fed):
    # type: (Graph, Sequence[str], Iterable[Any]) -> List[str]
    with _lock:
        known, key = _known.setdefault(graph, {}), tuple(names)
        if key not in known:
            elements = [graph.as_graph_element(name) for name in names]
            delayed = _to_delay(elements, [graph.as_graph_element(one) for one in fed if not hasattr(one, "indices")])
            before, was_final, graph._finalized = graph.version, graph._finalized, False
            try:
                with graph.as_default(), graph.control_dependencies(None), graph.name_scope("ordered/"):
                    known[key] = (
                        [one.name for one in _copy_in_order(graph, elements, delayed)] if delayed else list(key)
                    )
            finally:
                graph._finalized = was_final
                added[graph] = added.get(graph, 0) + graph.version - before
            known[tuple(known[key])] = known[key]
        return known[key]


def of_callable(graph, options):
    # type: (Graph, Message) -> Message
    """Other `CallableOptions`, which Keras uses from 2.2 on."""
    count = len(options.fetch)
    names = _ordered(graph, list(options.fetch) + list(options.target), options.feed)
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


def of_run(graph, fetches, feed_dict):
    # type: (Graph, Fetches, Any) -> Fetches
    """Other fetches for `Session.run`, if a Keras function makes the call."""
    if not isinstance(fetches, list) or not _is_keras_calling(fetches):
        return fetches
    places = [place for place, fetch in enumerate(fetches) if not hasattr(fetch, "indices")]
    names = _ordered(graph, [graph.as_graph_element(fetches[place]).name for place in places], feed_dict or ())
    ordered = dict(zip(places, map(graph.as_graph_element, names)))
    return [ordered.get(place, fetch) for place, fetch in enumerate(fetches)]
