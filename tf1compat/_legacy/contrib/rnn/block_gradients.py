"""Gradients of the LSTMBlockCell and GRUBlockCell ops. TensorFlow 2 ships their kernels but registers neither.

With peepholes, the GPU's kernels add the share of the input and forget gates to the gradient of the memory twice:
`lstm_gates_bprop` does so, and then its caller. So no GPU kernel gets to see those two weights.
"""

from typing import Any, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib import gradient_devices, recurrent
from tf1compat._types import Op

_LSTM_INPUTS = ("x", "cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b")
_LSTM_GATES = ("i", "cs", "f", "o", "ci", "co")
_GRU_INPUTS = ("x", "h_prev", "w_ru", "w_c", "b_ru", "b_c")
_GRU_GATES = ("r", "u", "c")


def _affine_gradients(inputs: Any, hidden: Any, upstream: Any) -> Tuple[Any, Any]:
    """Gradients to the kernel and the bias of `[inputs, hidden] @ kernel + bias`."""
    return tf.matmul(tf.concat([inputs, hidden], 1), upstream, transpose_a=True), tf.reduce_sum(upstream, 0)


def _has_peepholes(op: Op) -> bool:
    return bool(op.get_attr("use_peephole"))


def _lstm(op: Any, *upstream: Any) -> Tuple[Any, ...]:
    known = {**dict(zip(_LSTM_INPUTS, op.inputs)), **dict(zip(_LSTM_GATES, op.outputs))}
    has_peepholes, admit_weight, keep_weight = _has_peepholes(op), known["wci"], known["wcf"]
    if has_peepholes:
        known["wci"] = known["wcf"] = tf.zeros_like(admit_weight)
    to_memory, to_gates, *to_peepholes = tf.raw_ops.LSTMBlockCellGrad(
        cs_grad=upstream[1], h_grad=upstream[-1], use_peephole=has_peepholes, **known
    )
    if has_peepholes:
        admit, _, keep, _ = tf.split(to_gates, 4, axis=1)
        to_memory = to_memory + admit * admit_weight + keep * keep_weight
    inputs, hidden = known["x"], known["h_prev"]
    widths = [tf.shape(inputs)[1], tf.shape(hidden)[1]]
    to_inputs, to_hidden = tf.split(tf.matmul(to_gates, known["w"], transpose_b=True), widths, axis=1)
    to_kernel, to_bias = _affine_gradients(inputs, hidden, to_gates)
    return (to_inputs, to_memory, to_hidden, to_kernel, *to_peepholes, to_bias)


def _gru(op: Any, *upstream: Any) -> Tuple[Any, ...]:
    known = {**dict(zip(_GRU_INPUTS, op.inputs)), **dict(zip(_GRU_GATES, op.outputs))}
    to_inputs, to_hidden, to_candidate, to_gates = tf.raw_ops.GRUBlockCellGrad(d_h=upstream[-1], **known)
    inputs, hidden = known["x"], known["h_prev"]
    to_gate_kernel, to_gate_bias = _affine_gradients(inputs, hidden, to_gates)
    to_candidate_kernel, to_candidate_bias = _affine_gradients(inputs, hidden * known["r"], to_candidate)
    return to_inputs, to_hidden, to_gate_kernel, to_candidate_kernel, to_gate_bias, to_candidate_bias


def register() -> None:
    """Registers both gradients, unless TensorFlow or an earlier call has."""
    recurrent.register_missing_gradient("LSTMBlockCell", _lstm)
    recurrent.register_missing_gradient("GRUBlockCell", _gru)
    # This kernel passes the memory's gradient from step to step within itself, where nothing can be added.
    gradient_devices.keep_on_cpu("BlockLSTM", _has_peepholes)
