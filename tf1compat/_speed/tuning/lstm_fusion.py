"""Replaces an LSTM's while loop, and the loops of its gradients, by the BlockLSTM kernels.

The ops that led out of the loops keep their names and become copies of the new results. The loops stay in the
graph, where no step reaches them any more.
"""

import collections
import re
from typing import Dict, List, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._speed.tuning.lstm_loops import Layer, Loop
from tf1compat._types import Graph, Message, Op, Tensor

_GRADIENT_OP = re.compile(r"((?:.*/)?gradients(?:_\d+)?)/(.*)_grad/")
#: For one call of `tf.gradients`: its ops, by the name of the op they differentiate and their own type.
Gradients = Dict[Tuple[str, str], Op]


def _gradient_calls(graph: Graph) -> List[Gradients]:
    calls: Dict[str, Gradients] = collections.defaultdict(dict)
    for op in graph.get_operations():
        parts = _GRADIENT_OP.match(op.name)
        if parts:
            calls[parts.group(1)][parts.group(2), op.type] = op
    return list(calls.values())


class _Patch:
    """New ops, built in a graph of their own, with what they read from the old graph and replace in it."""

    def __init__(self) -> None:
        self._stand_ins: Dict[Tuple[str, str], Tuple[Tensor, Sequence[Op]]] = {}
        self.replacements: Dict[str, Tensor] = {}

    def borrow(self, tensor: Tensor, control_inputs: Sequence[Op], role: str = "") -> Tensor:
        """One tensor may play several roles, such as both initial states, each with a gradient of its own."""
        if (tensor.name, role) not in self._stand_ins:
            self._stand_ins[tensor.name, role] = tf.placeholder(tensor.dtype.base_dtype), control_inputs
        return self._stand_ins[tensor.name, role][0]

    def apply(self, graph_def: Message) -> None:
        graph_def.node.extend(tf.get_default_graph().as_graph_def().node)
        nodes = {node.name: node for node in graph_def.node}
        for (source, _), (stand_in, control_inputs) in self._stand_ins.items():
            inputs = [source, *(f"^{op.name}" for op in control_inputs)]
            _make_identity(nodes[stand_in.op.name], inputs, stand_in.dtype)
        for name, tensor in self.replacements.items():
            _make_identity(nodes[name], [tensor.name], tensor.dtype)


def _make_identity(node: Message, inputs: List[str], dtype: tf.DType) -> None:
    node.op = "Identity"
    node.input[:] = inputs
    node.ClearField("attr")
    node.attr["T"].type = dtype.as_datatype_enum


def _last_state(first: Tensor, states: Tensor, lengths: Optional[Tensor]) -> Tensor:
    if lengths is None:
        return states[-1]
    history = tf.concat([first[tf.newaxis], states], 0)
    ends = tf.clip_by_value(lengths, 0, tf.shape(states)[0])
    return tf.gather_nd(history, tf.stack([ends, tf.range(tf.size(ends))], axis=1))


class _FusedLoop:
    def __init__(self, loop: Loop, patch: _Patch) -> None:
        self._loop, self._patch = loop, patch
        # The new tensor for each Enter op, and for each op by which a result left the loop.
        self._entering: Dict[Op, Tensor] = {}
        self._leaving: Dict[Op, Tensor] = {}
        self._lengths = None if loop.lengths is None else self._borrow(loop.lengths)
        sequence = self._inputs = self._borrow(loop.inputs)
        for layer in loop.layers:
            sequence = self._add_layer(layer, sequence)
        if self._lengths is not None:
            is_running = tf.range(tf.shape(sequence)[0])[:, tf.newaxis] < self._lengths
            sequence = tf.where_v2(is_running[:, :, tf.newaxis], sequence, 0.0)
        self._leaving[loop.outputs.op] = sequence
        patch.replacements.update({op.name: tensor for op, tensor in self._leaving.items()})

    def _borrow(self, tensor: Tensor, role: str = "") -> Tensor:
        return self._patch.borrow(tensor, self._loop.control_inputs, role)

    def _enter(self, entered: Tensor) -> Tensor:
        if entered.op not in self._entering:
            value = self._borrow(entered.op.inputs[0], entered.name)
            if value.dtype == tf.resource:
                value = tf.raw_ops.ReadVariableOp(resource=value, dtype=tf.float32)
            self._entering[entered.op] = value
        return self._entering[entered.op]

    def _add_layer(self, layer: Layer, sequence: Tensor) -> Tensor:
        first_c, first_h = self._enter(layer.first_c), self._enter(layer.first_h)
        no_peephole = tf.zeros(tf.shape(first_c)[1:])
        block = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.cast(self._borrow(self._loop.bound), tf.int64),
            x=sequence,
            cs_prev=first_c,
            h_prev=first_h,
            w=self._enter(layer.kernel),
            b=self._enter(layer.bias),
            **dict.fromkeys(("wci", "wcf", "wco"), no_peephole),
            forget_bias=layer.forget_bias,
            cell_clip=-1.0,
        )
        self._leaving[layer.last_c.op] = _last_state(first_c, block.cs, self._lengths)
        self._leaving[layer.last_h.op] = _last_state(first_h, block.h, self._lengths)
        return block.h

    def add_gradients(self, old: Gradients) -> None:
        results, seeds = [], []
        for op, result in self._leaving.items():
            is_outputs = op is self._loop.outputs.op
            receiver = old.get((op.name, "TensorArrayScatterV3" if is_outputs else "Enter"))
            if receiver is not None:
                results.append(result)
                seeds.append(self._patch.borrow(receiver.inputs[2 if is_outputs else 0], receiver.control_inputs))
        if not results:
            return
        wanted = [(old.get((op.name, "Exit")), source) for op, source in self._entering.items()]
        wanted.append((old.get((self._loop.scatter.name, "TensorArrayGatherV3")), self._inputs))
        gradients = tf.gradients(results, [source for _, source in wanted], seeds)
        for (replaced, _), gradient in zip(wanted, gradients):
            if replaced is not None:
                self._patch.replacements[replaced.name] = gradient
        # Carries no value, but whatever waited for it would keep the old loops running.
        flow = old.get((self._loop.input_flow.name, "Exit"))
        if flow is not None:
            self._patch.replacements[flow.name] = tf.constant(0.0)


def fuse(graph: Graph, loops: List[Loop], graph_def: Message) -> None:
    """Edits `graph_def`, which was made from `graph`."""
    calls = _gradient_calls(graph)
    for number, loop in enumerate(loops):
        with tf.Graph().as_default(), tf.name_scope(f"tf1compat_fused_lstm_{number}"):
            patch = _Patch()
            fused = _FusedLoop(loop, patch)
            for call in calls:
                fused.add_gradients(call)
            patch.apply(graph_def)
