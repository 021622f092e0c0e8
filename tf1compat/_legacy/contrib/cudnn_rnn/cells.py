"""Ordinary cells that compute what cuDNN does, and whose variables are named as its checkpoints' canonical weights."""

from typing import Any, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.cells import GRUCell, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.block import LSTMBlockCell


class CudnnCompatibleLSTMCell(LSTMBlockCell):
    """An LSTM without a forget bias."""

    def __init__(self, num_units: int, reuse: Any = None) -> None:
        super().__init__(num_units, forget_bias=0, reuse=reuse, name="cudnn_compatible_lstm_cell")


class CudnnCompatibleGRUCell(GRUCell):
    """A GRU that resets the state's contribution after its matrix and bias."""

    def __init__(self, num_units: int, reuse: Any = None, kernel_initializer: Any = None) -> None:
        super().__init__(num_units, reuse=reuse, kernel_initializer=kernel_initializer)

    def build(self, inputs_shape: Any) -> None:
        width, units = parts.known_width(inputs_shape), self.output_size

        def kernel(part: str, shape: Any) -> Any:
            return self.add_weight(f"{part}/kernel", shape, initializer=self._kernel_initializer)

        def bias(part: str, size: int, start: float) -> Any:
            return self.add_weight(f"{part}/bias", [size], initializer=tf.constant_initializer(start))

        self._gates = kernel("gates", [width + units, 2 * units]), bias("gates", 2 * units, 1.0)
        projections = {"candidate/input_projection": width, "candidate/hidden_projection": units}
        kernels = [kernel(part, [rows, units]) for part, rows in projections.items()]
        self._from_input, self._from_state = zip(kernels, [bias(part, units, 0.0) for part in projections])
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        reset, keep = tf.split(tf.sigmoid(tf.nn.xw_plus_b(tf.concat([inputs, state], 1), *self._gates)), 2, 1)
        fresh, recalled = tf.nn.xw_plus_b(inputs, *self._from_input), tf.nn.xw_plus_b(state, *self._from_state)
        state = parts.blend(keep, state, tf.tanh(fresh + reset * recalled))
        return state, state
