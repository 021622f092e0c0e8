"""cuDNN's recurrent kernel, and the marks by which a graph shows where plain ops do that kernel's work."""

import re
from typing import List, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._types import Tensor

#: The name of a mark: its stack's scope, mode and direction, and then its own role and number.
MARK = re.compile(r"((?:.*/)?cudnn_(lstm|gru|rnn_tanh|rnn_relu)_((?:uni|bi)directional)(?:_\d+)?)/([a-z_]+)_mark_(\d+)")


def scope_of_marks(mode: str, direction: str) -> str:
    return f"cudnn_{mode}_{direction}"


def marked(role: str, tensors: Sequence[Tensor]) -> List[Tensor]:
    """A reshape to the same shape copies nothing. Unlike an identity, it leaves an op in each gradient too."""
    marks = [tf.reshape(each, tf.shape(each), f"{role}_mark_{number}") for number, each in enumerate(tensors)]
    for mark, tensor in zip(marks, tensors):
        mark.set_shape(tensor.shape)
    return marks


def run(
    mode: str,
    direction: str,
    weights: Sequence[Tensor],
    inputs: Tensor,
    first: Sequence[Tensor],
    lengths: Optional[Tensor],
) -> Tuple[Tensor, List[Tensor]]:
    """The outputs, which are zero past a length, and the last state. Time comes first.

    `weights` are the pieces of the opaque vector. A state is h, and in an LSTM then c, each [cells, batch, units].
    """
    steps, batch_size = tf.shape(inputs)[0], tf.shape(inputs)[1]
    if lengths is None:
        accepted = tf.fill([batch_size], steps)
    else:
        # cuDNN refuses an empty sequence. Nor is it relied on for what lies past a length, in either pass.
        accepted = tf.maximum(tf.minimum(lengths, steps), 1)
        is_running = (tf.range(steps)[:, tf.newaxis] < lengths)[:, :, tf.newaxis]
        zero = tf.zeros([], inputs.dtype)
        inputs = tf.where_v2(is_running, inputs, zero)
    outputs, *last = tf.raw_ops.CudnnRNNV3(
        input=inputs,
        input_h=first[0],
        input_c=first[1] if mode == "lstm" else tf.zeros([], inputs.dtype),
        params=tf.concat([tf.reshape(piece, [-1]) for piece in weights], 0),
        sequence_lengths=accepted,
        rnn_mode=mode,
        direction=direction,
        is_training=True,
    )[: 1 + len(first)]
    if lengths is None:
        return outputs, last
    has_run = (lengths > 0)[:, tf.newaxis]
    return tf.where_v2(is_running, outputs, zero), [tf.where_v2(has_run, new, old) for new, old in zip(last, first)]
