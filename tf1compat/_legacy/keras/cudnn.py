"""`CuDNNLSTM` and `CuDNNGRU` of `tf.keras` in plain ops, where there is no GPU."""

from typing import List, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._backend.keras.keras_hooks import CudnnHook
from tf1compat._legacy.contrib.cudnn_rnn import layout, recurrence
from tf1compat._types import Tensor


class _WithoutGpu(CudnnHook):
    _mode: str
    #: Where Keras keeps each of cuDNN's gates.
    _gate_order: Sequence[int]

    def _gates(self, weight: Tensor) -> List[Tensor]:
        gates = tf.split(weight, len(self._gate_order), axis=-1)
        return [gates[position] for position in self._gate_order]

    def run_without_gpu(self, inputs: Tensor, initial_state: Sequence[Tensor]) -> Tuple[Tensor, List[Tensor]]:
        sizes = layout.Layout(self._mode, 1, self.units, int(self.kernel.shape[0]), 1)
        matrices = self._gates(self.kernel) + self._gates(self.recurrent_kernel)
        biases = [gate for half in tf.split(self.bias, 2) for gate in self._gates(half)]
        steps = inputs if self.time_major else tf.transpose(inputs, [1, 0, 2])
        start = [tf.expand_dims(part, 0) for part in initial_state]
        outputs, final = recurrence.run(sizes, sizes.pack(matrices, biases), steps, start)
        if not self.return_sequences:
            outputs = outputs[-1]
        elif not self.time_major:
            outputs = tf.transpose(outputs, [1, 0, 2])
        return outputs, [part[0] for part in final]


class Lstm(_WithoutGpu):
    _mode, _gate_order = layout.CUDNN_LSTM, (0, 1, 2, 3)


class Gru(_WithoutGpu):
    _mode, _gate_order = layout.CUDNN_GRU, (1, 0, 2)
