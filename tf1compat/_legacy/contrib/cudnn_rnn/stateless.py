"""cuDNN's older interface, in which the caller keeps the opaque vector in a variable of its own."""

from typing import Any, List, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.contrib.cudnn_rnn import layout as layouts
from tf1compat._legacy.contrib.cudnn_rnn import recurrence
from tf1compat._legacy.contrib.cudnn_rnn.layout import CUDNN_INPUT_LINEAR_MODE, CUDNN_RNN_UNIDIRECTION
from tf1compat._legacy.contrib.subclassing import exposes


@exposes("num_layers num_units input_size num_proj input_mode direction rnn_mode")
class _Model:
    _rnn_mode: str

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_size: int,
        input_mode: str = CUDNN_INPUT_LINEAR_MODE,
        direction: str = CUDNN_RNN_UNIDIRECTION,
        dtype: Any = tf.float32,
        dropout: float = 0.0,
        seed: Optional[int] = 0,
        num_proj: Optional[int] = None,
    ) -> None:
        self._num_layers, self._num_units, self._input_size = num_layers, num_units, input_size
        self._num_proj, self._input_mode, self._direction = num_proj, input_mode, direction
        self._dtype, self._dropout, self._seed = dtype, dropout, seed
        sizes = num_layers, num_units, input_size
        self._layout = layouts.Layout.of(self._rnn_mode, *sizes, input_mode, direction, num_proj)

    def params_size(self) -> Any:
        return tf.constant(self._layout.size)

    def params_to_canonical(self, params: Any) -> Tuple[List[Any], List[Any]]:
        """The matrices and the biases, gate by gate, in cuDNN's order."""
        return self._layout.unpack_by_gate(params)

    def canonical_to_params(self, weights: Any, biases: Any) -> Any:
        return self._layout.pack(weights, biases)

    def _run(self, tensors: List[Any], params: Any, lengths: Any, time_major: bool, is_training: bool) -> Any:
        inputs, *state = (tf.convert_to_tensor(tensor, self._dtype) for tensor in tensors)
        dropout = self._dropout if is_training else 0.0
        outputs, final = recurrence.run(self._layout, params, inputs, state, lengths, time_major, dropout, self._seed)
        return (outputs, *final)


class CudnnLSTM(_Model):
    _rnn_mode = layouts.CUDNN_LSTM

    def __call__(
        self,
        input_data: Any,
        input_h: Any,
        input_c: Any,
        params: Any,
        sequence_lengths: Any = None,
        time_major: bool = True,
        is_training: bool = True,
    ) -> Tuple[Any, Any, Any]:
        return self._run([input_data, input_h, input_c], params, sequence_lengths, time_major, is_training)


class _ModelWithoutMemory(_Model):
    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_size: int,
        input_mode: str = CUDNN_INPUT_LINEAR_MODE,
        direction: str = CUDNN_RNN_UNIDIRECTION,
        dtype: Any = tf.float32,
        dropout: float = 0.0,
        seed: Optional[int] = 0,
    ) -> None:
        super().__init__(num_layers, num_units, input_size, input_mode, direction, dtype, dropout, seed)

    def __call__(
        self,
        input_data: Any,
        input_h: Any,
        params: Any,
        sequence_lengths: Any = None,
        time_major: bool = True,
        is_training: bool = True,
    ) -> Tuple[Any, Any]:
        return self._run([input_data, input_h], params, sequence_lengths, time_major, is_training)


class CudnnGRU(_ModelWithoutMemory):
    _rnn_mode = layouts.CUDNN_GRU


class CudnnRNNTanh(_ModelWithoutMemory):
    _rnn_mode = layouts.CUDNN_RNN_TANH


class CudnnRNNRelu(_ModelWithoutMemory):
    _rnn_mode = layouts.CUDNN_RNN_RELU
