"""One layer of plain LSTM cells over a whole time-major sequence, by either of two kernels."""

from typing import Callable, NamedTuple, Optional, Tuple

from tf1compat._backend import cudnn, tf
from tf1compat._speed.tuning.regions import Tensors
from tf1compat._types import Tensor


class Layer(NamedTuple):
    kernel: Tensor
    bias: Tensor
    forget_bias: float
    first_c: Tensor
    first_h: Tensor
    last_c: Tensor
    last_h: Tensor

    def sources(self) -> Tuple[Tensor, ...]:
        return self.kernel, self.bias, self.first_c, self.first_h


#: Takes a layer, the new tensors for its sources, its inputs and their lengths. Returns its outputs, last c and last h.
Kernel = Callable[[Layer, Tensors, Tensor, Optional[Tensor]], Tuple[Tensor, Tensor, Tensor]]


def _last_state(first: Tensor, states: Tensor, lengths: Optional[Tensor]) -> Tensor:
    if lengths is None:
        return states[-1]
    history = tf.concat([first[tf.newaxis], states], 0)
    ends = tf.clip_by_value(lengths, 0, tf.shape(states)[0])
    return tf.gather_nd(history, tf.stack([ends, tf.range(tf.size(ends))], axis=1))


def by_block(layer: Layer, given: Tensors, inputs: Tensor, lengths: Optional[Tensor]) -> Tuple[Tensor, Tensor, Tensor]:
    kernel, bias, first_c, first_h = (given[source] for source in layer.sources())
    steps = tf.shape(inputs)[0]
    block = tf.raw_ops.BlockLSTM(
        seq_len_max=tf.cast(steps if lengths is None else tf.clip_by_value(tf.reduce_max(lengths), 1, steps), tf.int64),
        x=inputs,
        cs_prev=first_c,
        h_prev=first_h,
        w=kernel,
        b=bias,
        **dict.fromkeys(("wci", "wcf", "wco"), tf.zeros(tf.shape(first_c)[1:])),
        forget_bias=layer.forget_bias,
        cell_clip=-1.0,
    )
    return block.h, _last_state(first_c, block.cs, lengths), _last_state(first_h, block.h, lengths)


def zero_past(lengths: Optional[Tensor], outputs: Tensor) -> Tensor:
    if lengths is None:
        return outputs
    is_running = tf.range(tf.shape(outputs)[0])[:, tf.newaxis] < lengths
    return tf.where_v2(is_running[:, :, tf.newaxis], outputs, 0.0)


def by_cudnn(layer: Layer, given: Tensors, inputs: Tensor, lengths: Optional[Tensor]) -> Tuple[Tensor, Tensor, Tensor]:
    """cuDNN has a row for each unit, the forget gate before the candidate, two biases and no forget bias."""
    kernel, bias, first_c, first_h = (given[source] for source in layer.sources())
    admit, candidate, keep, emit = tf.split(tf.transpose(kernel), 4)
    matrices = tf.split(tf.concat([admit, keep, candidate, emit], 0), [-1, tf.shape(first_h)[1]], axis=1)
    admit, candidate, keep, emit = tf.split(bias, 4)
    weights = [*matrices, admit, keep + layer.forget_bias, candidate, emit, tf.zeros_like(bias)]
    first = [tf.expand_dims(part, 0) for part in (first_h, first_c)]
    outputs, (last_h, last_c) = cudnn.run("lstm", "unidirectional", weights, inputs, first, lengths)
    return outputs, tf.squeeze(last_c, 0), tf.squeeze(last_h, 0)
