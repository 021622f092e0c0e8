"""Gradients of the LSTMBlockCell and GRUBlockCell ops. TensorFlow 2 ships their kernels but registers neither."""

from typing import Any, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib import recurrent

_LSTM_INPUTS = ("x", "cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b")
_LSTM_GATES = ("i", "cs", "f", "o", "ci", "co")
_GRU_INPUTS = ("x", "h_prev", "w_ru", "w_c", "b_ru", "b_c")
_GRU_GATES = ("r", "u", "c")


def _affine_gradients(inputs: Any, hidden: Any, upstream: Any) -> Tuple[Any, Any]:
    """Gradients to the kernel and the bias of `[inputs, hidden] @ kernel + bias`."""
    return tf.matmul(tf.concat([inputs, hidden], 1), upstream, transpose_a=True), tf.reduce_sum(upstream, 0)


def _lstm(op: Any, *upstream: Any) -> Tuple[Any, ...]:
    known = {**dict(zip(_LSTM_INPUTS, op.inputs)), **dict(zip(_LSTM_GATES, op.outputs))}
    to_memory, to_gates, *to_peepholes = tf.raw_ops.LSTMBlockCellGrad(
        cs_grad=upstream[1], h_grad=upstream[-1], use_peephole=op.get_attr("use_peephole"), **known
    )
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
