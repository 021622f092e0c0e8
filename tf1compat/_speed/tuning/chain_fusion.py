"""An unrolled LSTM as a region for cuDNN. No op bounds it, so its gradients are told from the others term by term."""

import re
from typing import Dict, List, Optional, Set

from tf1compat._backend import tf
from tf1compat._graph.ops import is_gradient
from tf1compat._graph.walks import ancestors, reachable
from tf1compat._speed.tuning import lstm_kernels
from tf1compat._speed.tuning.lstm_chains import Step
from tf1compat._speed.tuning.regions import Backward, GradientCall, Region, Tensors
from tf1compat._types import Op, Tensor

#: What may stand between the op that computes a gradient and the end of its scope.
_PASSING = ("Sum", "Reshape", "Identity")


class _Unclear(Exception):
    """A gradient is not built as expected, so the chain is left as it is."""


def _incoming(call: GradientCall, forward: Op) -> Optional[Tensor]:
    """The whole gradient of the op's output."""
    ops = call.ops_for(forward)
    if not ops:
        # The gradient of a sum may be passed on without any op.
        return _incoming(call, forward.inputs[0].op) if forward.type in ("Add", "AddV2") else None
    taken = {tensor for op in ops for tensor in op.inputs if tensor.dtype == tf.float32 and tensor.op not in ops}
    taken = {tensor for tensor in taken if tensor.name.startswith(f"{call.scope}/")}
    if len(taken) != 1 or any(op.type == "UnsortedSegmentSum" for op in ops):
        raise _Unclear
    return taken.pop()


def _terms(call: GradientCall, gradient: Tensor) -> List[Tensor]:
    terms, waiting = [], [gradient]
    while waiting:
        term = waiting.pop()
        if re.fullmatch(rf"{re.escape(call.scope)}/(.*_gradient_sum/)?AddN(_\d+)?", term.op.name):
            waiting += term.op.inputs
        else:
            terms.append(term)
    return terms


def _computes_gradient(op: Op, forward: Op, index: int) -> bool:
    if forward.type == "ConcatV2":
        return op.type == "Slice" and op.inputs[1].value_index == index
    if forward.type in ("Mul", "MatMul"):
        return op.type == forward.type and any(tensor is forward.inputs[1 - index] for tensor in op.inputs)
    return (forward.type, op.type) in (("BiasAdd", "BiasAddGrad"), ("Switch", "Merge"))


def _receivers(call: GradientCall, source: Tensor, members: Set[Op]) -> List[Op]:
    receivers = []
    for forward in sorted(members.intersection(source.consumers()), key=lambda op: op.name):
        ops = call.ops_for(forward)
        if forward.type == "ReadVariableOp":
            receivers += _receivers(call, forward.outputs[0], members)
        for index in (index for index, tensor in enumerate(forward.inputs) if ops and tensor is source):
            last = [op for op in ops if _computes_gradient(op, forward, index)]
            if len(last) != 1:
                raise _Unclear
            while last:
                receiver = last[0]
                last = [op for op in ops if op.type in _PASSING and op.inputs[0] is receiver.outputs[0]]
            receivers.append(receiver)
    return receivers


def _backward(call: GradientCall, sources: List[Tensor], results: List[Tensor], members: Set[Op]) -> Backward:
    own = {op for member in members for op in call.ops_for(member)}
    if own and len(re.findall(r"(?:^|/)gradients", call.scope)) > 1:
        raise _Unclear  # The gradient of a gradient, which the kernel lacks.
    seeds: Dict[Tensor, List[Tensor]] = {}
    for result in results:
        whole = _incoming(call, result.op)
        terms = [] if whole is None else [term for term in _terms(call, whole) if term.op not in own]
        if terms:
            seeds[result] = terms
    return Backward(seeds, {source: _receivers(call, source, members) for source in sources})


def _stands_alone(sources: List[Tensor], results: List[Tensor], members: Set[Op]) -> bool:
    """Whether nothing but results leaves it, no result comes back into it, and it waits for nothing but its conds."""
    inner = {tensor for op in members if op.inputs for tensor in op.outputs if tensor.dtype == tf.float32} - set(
        results
    )
    leaks = any(op not in members and not is_gradient(op) for tensor in inner for op in tensor.consumers())
    waited_for = (before for op in members for before in op.control_inputs)
    waits = any(before.type != "Identity" or before.inputs[0].op.type != "Switch" for before in waited_for)
    feeds_back = not {result.op for result in results}.isdisjoint(ancestors(source.op for source in sources))
    return not (leaks or waits or feeds_back)


def region_of(chain: List[Step], calls: List[GradientCall]) -> Optional[Region]:
    ends = zip(chain[0].layers, chain[-1].layers)
    layers = [first._replace(last_c=last.last_c, last_h=last.last_h) for first, last in ends]
    lengths = chain[0].lengths

    def build(given: Tensors) -> Tensors:
        sequence, built = tf.stack([given[step.inputs] for step in chain]), {}
        for layer in layers:
            sequence, built[layer.last_c], built[layer.last_h] = lstm_kernels.by_cudnn(
                layer, given, sequence, None if lengths is None else given[lengths]
            )
        return {**built, **dict(zip((step.outputs for step in chain), tf.unstack(sequence, len(chain))))}

    sources = [*(step.inputs for step in chain), *(source for layer in layers for source in layer.sources())]
    sources += [] if lengths is None else [lengths]
    results = [*(step.outputs for step in chain), *(last for layer in layers for last in (layer.last_c, layer.last_h))]
    edge = {*sources, *(step.zeros for step in chain)}
    members = reachable((each.op for each in results), lambda op: (each.op for each in op.inputs if each not in edge))
    if not _stands_alone(sources, results, members):
        return None
    try:
        backwards = [_backward(call, sources, results, members) for call in calls]
    except _Unclear:
        return None
    between = [state for step in chain[:-1] for layer in step.layers for state in (layer.last_c, layer.last_h)]
    return Region(chain[-1].anchor, {source: source for source in sources}, build, backwards, unfeedable=between)
