"""The arithmetic of cuDNN's recurrent layers, in plain ops or by its kernel."""

from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

from tf1compat._backend import cudnn, gpus, tf
from tf1compat._legacy import drift
from tf1compat._legacy.contrib.cudnn_rnn import layout as layouts
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.fused import reverse_time
from tf1compat._types import Tensor

#: Whether a layer on a GPU takes cuDNN's kernel without `--tune`, and so without its check of agreement.
KERNEL_BY_DEFAULT = False

#: The output, followed in an LSTM by the memory.
State = Tuple[Any, ...]
Cells = Sequence[layouts.Weights]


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


def _by_plain_ops(
    layout: layouts.Layout, cells: Cells, starts: Sequence[State], inputs: Tensor, lengths: Optional[Tensor]
) -> Tuple[Tensor, List[State]]:
    waiting, finals = zip(cells, starts), []
    for _ in range(len(cells) // layout.num_dirs):
        directions = []
        for orient in [lambda sequence, _: sequence, reverse_time][: layout.num_dirs]:
            weights, start = next(waiting)
            outputs, final = _sweep(layout.mode, weights, orient(inputs, lengths), start, lengths)
            directions.append(orient(outputs, lengths))
            finals.append(final)
        inputs = tf.concat(directions, 2)
    return inputs, finals


def _marked_states(role: str, states: Sequence[State]) -> List[State]:
    return list(zip(*(cudnn.marked(f"{role}_{name}", part) for name, part in zip("hc", zip(*states)))))


def _by_marked_ops(
    layout: layouts.Layout, cells: Cells, starts: Sequence[State], inputs: Tensor, lengths: Optional[Tensor]
) -> Tuple[Tensor, List[State]]:
    """Between marks, by which the tuner finds the plain ops and tries the kernel in their place."""
    with tf.name_scope(cudnn.scope_of_marks(layout.mode, layout.direction)):
        cells = layouts.cells_of(cudnn.marked("weights", layouts.pieces_of(cells)))
        (inputs,) = cudnn.marked("inputs", [inputs])
        lengths = None if lengths is None else cudnn.marked("lengths", [lengths])[0]
        outputs, finals = _by_plain_ops(layout, cells, _marked_states("first", starts), inputs, lengths)
        return cudnn.marked("outputs", [outputs])[0], _marked_states("last", finals)


def _by_kernel(
    layout: layouts.Layout, cells: Cells, starts: Sequence[State], inputs: Tensor, lengths: Optional[Tensor]
) -> Tuple[Tensor, List[State]]:
    first = [tf.stack(part) for part in zip(*starts)]
    outputs, last = cudnn.run(layout.mode, layout.direction, layouts.pieces_of(cells), inputs, first, lengths)
    return outputs, list(zip(*(tf.unstack(part, len(cells)) for part in last)))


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
    starts = list(zip(*(tf.unstack(tf.ensure_shape(part, shape)) for part in initial)))
    lengths = None if lengths is None else tf.cast(lengths, tf.int32)
    finals: List[State] = []
    # The kernel's own dropout draws other numbers, so with dropout each layer is a stack of its own.
    height = layout.num_dirs if dropout else len(cells)
    for depth, start in enumerate(range(0, len(cells), height)):
        if depth:
            inputs = drift.dropout(inputs, rate=dropout, seed=None if seed is None else seed + depth)
        stack = _by_kernel if KERNEL_BY_DEFAULT and gpus.takes_new_ops() else _by_marked_ops
        inputs, last = stack(layout, cells[start : start + height], starts[start : start + height], inputs, lengths)
        finals += last
    return inputs, tuple(tf.stack(part) for part in zip(*finals))
