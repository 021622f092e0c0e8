"""Puts a kernel in the place of a region of a graph, and the kernel's gradients in the place of the region's.

The ops that led out of the region keep their names and become copies of the new results. The others stay in the
graph, where no step reaches them any more.
"""

import collections
import re
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._types import Graph, Message, Op, Tensor

#: Starts the name of each new op.
SCOPE = "tf1compat_fused"
_GRADIENT_OP = re.compile(r"((?:.*/)?gradients(?:_\d+)?)/(.*)")

Tensors = Dict[Tensor, Tensor]


class GradientCall(NamedTuple):
    """The ops of one call of `tf.gradients`. In an imported graph, only their names tell what they are for."""

    scope: str
    by_forward_name: Dict[str, List[Op]]

    def ops_for(self, forward: Op) -> List[Op]:
        return self.by_forward_name.get(forward.name, [])

    def find(self, forward: Op, kind: str) -> Optional[Op]:
        return next((op for op in reversed(self.ops_for(forward)) if op.type == kind), None)


def gradient_calls(graph: Graph) -> List[GradientCall]:
    calls: Dict[str, Dict[str, List[Op]]] = collections.defaultdict(lambda: collections.defaultdict(list))
    for op in graph.get_operations():
        parts = _GRADIENT_OP.match(op.name)
        if parts:
            for end in re.finditer("_grad/", parts.group(2)):
                calls[parts.group(1)][parts.group(2)[: end.start()]].append(op)
    return [GradientCall(scope, ops) for scope, ops in calls.items()]


class Backward(NamedTuple):
    """Where one call of `tf.gradients` passes through a region."""

    #: For each result, the terms of the gradient that comes to it from outside.
    seeds: Dict[Tensor, List[Tensor]]
    #: For each source, the ops whose outputs add up to its gradient from the region.
    receivers: Dict[Tensor, List[Op]]
    control_inputs: Sequence[Op] = ()
    #: Ops that carry no value out, but whatever waited for them would keep the region running.
    flows: Sequence[Op] = ()


class Region(NamedTuple):
    #: Runs whenever the region does, and on its device.
    anchor: Op
    #: For each source, the tensor outside the region that has its value. A variable's handle stands for its value.
    sources: Tensors
    #: From a new tensor for each source, builds one for each result.
    build: Callable[[Tensors], Tensors]
    backwards: List[Backward]
    control_inputs: Sequence[Op] = ()
    #: Tensors within it that a script can get at. The kernel would ignore a value that is fed to one.
    unfeedable: Sequence[Tensor] = ()


def _make_identity(node: Message, inputs: List[str], dtype: tf.DType) -> None:
    node.op = "Identity"
    node.input[:] = inputs
    node.ClearField("attr")
    node.attr["T"].type = dtype.as_datatype_enum


class _Patch:
    """New ops, built in a graph of their own, with what they read from the old graph and replace in it."""

    def __init__(self, region: Region) -> None:
        self._stand_ins: List[Tuple[Tensor, List[str]]] = []
        self._replacements: Dict[str, Tensor] = {}
        given = {key: self._value_of(source, region.control_inputs) for key, source in region.sources.items()}
        with tf.device(region.anchor.device):
            results = region.build(given)
            self._replacements.update({old.op.name: new for old, new in results.items()})
            for number, backward in enumerate(each for each in region.backwards if each.seeds):
                # cuDNN's backward pass overwrites what its forward pass kept, so no two may share one.
                self._add_gradients(backward, given, region.build(given) if number else results)

    def _borrow(self, tensor: Tensor, control_inputs: Sequence[Op]) -> Tensor:
        with tf.device(None):
            stand_in = tf.placeholder(tensor.dtype.base_dtype)
        self._stand_ins.append((stand_in, [tensor.name, *(f"^{op.name}" for op in control_inputs)]))
        return stand_in

    def _value_of(self, source: Tensor, control_inputs: Sequence[Op]) -> Tensor:
        value = self._borrow(source, control_inputs)
        return tf.raw_ops.ReadVariableOp(resource=value, dtype=tf.float32) if value.dtype == tf.resource else value

    def _add_gradients(self, backward: Backward, given: Tensors, results: Tensors) -> None:
        seeds = [
            tf.add_n([self._borrow(term, backward.control_inputs) for term in terms])
            for terms in backward.seeds.values()
        ]
        wanted = [source for source, receivers in backward.receivers.items() if receivers]
        gradients = tf.gradients(
            [results[result] for result in backward.seeds],
            [given[source] for source in wanted],
            seeds,
            unconnected_gradients=tf.UnconnectedGradients.ZERO,
        )
        for source, gradient in zip(wanted, gradients):
            first, *others = backward.receivers[source]
            self._replacements[first.name] = gradient
            if others:
                self._replacements.update(dict.fromkeys((op.name for op in others), tf.zeros_like(gradient)))
        self._replacements.update({flow.name: tf.constant(0.0) for flow in backward.flows})

    def apply(self, graph_def: Message) -> None:
        graph_def.node.extend(tf.get_default_graph().as_graph_def().node)
        nodes = {node.name: node for node in graph_def.node}
        for stand_in, inputs in self._stand_ins:
            _make_identity(nodes[stand_in.op.name], inputs, stand_in.dtype)
        for name, tensor in self._replacements.items():
            _make_identity(nodes[name], [tensor.name], tensor.dtype)


def replace(regions: List[Region], graph_def: Message) -> None:
    """Edits `graph_def`, which was made from the regions' graph."""
    for number, region in enumerate(regions):
        with tf.Graph().as_default(), tf.name_scope(f"{SCOPE}_{number}"):
            _Patch(region).apply(graph_def)
