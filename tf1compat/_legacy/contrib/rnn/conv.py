"""Convolutional LSTMs (Shi et al., 2015). Channels come last."""

from typing import Any, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.cells import LSTMStateTuple, RNNCell, without_autograph
from tf1compat._legacy.contrib.rnn import parts


def convolve(args: Any, filter_size: Sequence[int], num_features: int, bias: bool, bias_start: float = 0.0) -> Any:
    """Convolves tensors joined along their channels. Makes the variables "kernel" and "biases"."""
    rank, dtype = len(filter_size) + 2, args[0].dtype
    channels = sum(parts.known_width(arg.shape, rank) for arg in args)
    kernel = tf.get_variable("kernel", [*filter_size, channels, num_features], dtype)
    features = tf.nn.convolution(tf.concat(args, rank - 1), kernel, "SAME")
    if not bias:
        return features
    return features + tf.get_variable("biases", [num_features], dtype, tf.constant_initializer(bias_start))


class ConvLSTMCell(RNNCell):
    """`input_shape` leaves the batch out. With `skip_connection` the input's channels follow the output's."""

    def __init__(
        self,
        conv_ndims: int,
        input_shape: Any,
        output_channels: int,
        kernel_shape: Sequence[int],
        use_bias: bool = True,
        skip_connection: bool = False,
        forget_bias: float = 1.0,
        initializers: Any = None,
        name: str = "conv_lstm_cell",
    ) -> None:
        super().__init__(name=name)
        if len(input_shape) != conv_ndims + 1:
            raise errors.InvalidValueError(
                f"input_shape {input_shape} does not suit conv_ndims={conv_ndims}.\n"
                f"Give {conv_ndims} spatial dimensions and the channels, without the batch."
            )
        parts.note_unused(self, "initializers", initializers)
        self._conv_ndims, self._input_shape, self._kernel_shape = conv_ndims, input_shape, list(kernel_shape)
        self._output_channels, self._skip_connection = output_channels, skip_connection
        self._use_bias, self._forget_bias = use_bias, forget_bias
        *space, input_channels = input_shape
        memory = tf.TensorShape([*space, output_channels])
        self._state_size = LSTMStateTuple(memory, memory)
        self._output_size = tf.TensorShape([*space, output_channels + input_channels]) if skip_connection else memory

    @property
    def state_size(self) -> Any:
        return self._state_size

    @property
    def output_size(self) -> Any:
        return self._output_size

    @without_autograph
    def call(self, inputs: Any, state: Any, scope: Any = None) -> Tuple[Any, Any]:
        memory, output = state
        joined = convolve([inputs, output], self._kernel_shape, 4 * self._output_channels, self._use_bias)
        memory, output = parts.lstm_step(parts.Gates.split(joined), memory, self._forget_bias)
        if self._skip_connection:
            output = tf.concat([output, inputs], -1)
        return output, LSTMStateTuple(memory, output)


class Conv1DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_1d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(1, name=name, **kwargs)


class Conv2DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_2d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(2, name=name, **kwargs)


class Conv3DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_3d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(3, name=name, **kwargs)
