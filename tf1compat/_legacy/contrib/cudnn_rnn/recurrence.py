"""The arithmetic of cuDNN's recurrent layers, in plain ops."""

from typing import Any, Callable, Dict, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._legacy import drift
from tf1compat._legacy.contrib.cudnn_rnn import layout as layouts
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.fused import reverse_time

#: The output, followed in an LSTM by the memory.
State = Tuple[Any, ...]


def _lstm(fresh: Any, recalled: Any, state: State) -> State:
    admit, keep, candidate, emit = tf.split(fresh + recalled, 4, 1)
    return parts.lstm_step(parts.Gates(admit, candidate, keep, emit), state[1], forget_bias=0.0)[::-1]


def _gru(fresh: Any, recalled: Any, state: State) -> State:
    """Unlike GRUCell, resets the state's contribution after its matrix and bias."""
    reset, update, candidate = zip(tf.split(fresh, 3, 1), tf.split(recalled, 3, 1))
    proposed = tf.tanh(candidate[0] + tf.sigmoid(tf.add(*reset)) * candidate[1])
    return (parts.blend(tf.sigmoid(tf.add(*update)), state[0], proposed),)


_STEPS: Dict[str, Callable[[Any, Any, State], State]] = {
    layouts.CUDNN_LSTM: _lstm,
    layouts.CUDNN_GRU: _gru,
    layouts.CUDNN_RNN_TANH: lambda fresh, recalled, state: (tf.tanh(fresh + recalled),),
    layouts.CUDNN_RNN_RELU: lambda fresh, recalled, state: (tf.nn.relu(fresh + recalled),),
}


def _sweep(mode: str, weights: layouts.Weights, inputs: Any, initial: State, lengths: Any) -> Tuple[Any, State]:
    """One layer in one direction. The input's share of the gates is one product for all steps."""
    fresh = tf.tensordot(inputs, weights.input_kernel, [[2], [1]]) + weights.input_bias
    state_kernel, times = tf.transpose(weights.state_kernel), tf.range(tf.shape(inputs)[0])

    def step(state: State, now: Tuple[Any, Any]) -> State:
        updated = _STEPS[mode](now[0], tf.nn.xw_plus_b(state[0], state_kernel, weights.state_bias), state)
        if lengths is not None:
            updated = tuple(tf.where(now[1] < lengths, new, old) for new, old in zip(updated, state))
        for new, old in zip(updated, state):
            new.set_shape(old.shape)
        return updated

    history = tf.scan(step, (fresh, times), initial)
    outputs = history[0]
    if lengths is not None:
        outputs *= tf.cast(times[:, None] < lengths, outputs.dtype)[:, :, None]
    outputs.set_shape(inputs.shape[:2].concatenate(weights.state_kernel.shape[1:]))
    return outputs, tuple(part[-1] for part in history)


def run(
    layout: layouts.Layout,
    opaque: Any,
    inputs: Any,
    initial: Sequence[Any],
    lengths: Any = None,
    time_major: bool = True,
    dropout: float = 0.0,
    seed: Optional[int] = None,
) -> Tuple[Any, State]:
    """Runs the stack, with dropout between its layers. Outputs past an example's length are zero.

    A state's parts are shaped [layers * directions, batch, units]; the first two swap places unless `time_major`.
    """
    if not time_major:
        inputs, initial = parts.swap_batch_and_time(inputs), [parts.swap_batch_and_time(part) for part in initial]
        outputs, final = run(layout, opaque, inputs, initial, lengths, True, dropout, seed)
        return parts.swap_batch_and_time(outputs), tuple(map(parts.swap_batch_and_time, final))

    cells = layout.unpack(opaque)
    shape = [len(cells), tf.dimension_value(inputs.shape[1]), layout.num_units]
    starts = zip(*(tf.unstack(tf.ensure_shape(part, shape)) for part in initial))
    lengths = None if lengths is None else tf.cast(lengths, tf.int32)
    waiting, finals = zip(cells, starts), []
    for depth in range(layout.num_layers):
        if depth and dropout:
            inputs = drift.dropout(inputs, rate=dropout, seed=None if seed is None else seed + depth)
        directions = []
        for orient in [lambda sequence, _: sequence, reverse_time][: layout.num_dirs]:
            weights, start = next(waiting)
            outputs, final = _sweep(layout.mode, weights, orient(inputs, lengths), start, lengths)
            directions.append(orient(outputs, lengths))
            finals.append(final)
        inputs = tf.concat(directions, 2)
    return inputs, tuple(tf.stack(part) for part in zip(*finals))
