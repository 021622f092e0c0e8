"""The cuDNN layers: a stack of recurrent layers whose weights are one variable, "opaque_kernel"."""

from typing import Any, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.cudnn_rnn import canonical, recurrence
from tf1compat._legacy.contrib.cudnn_rnn import layout as layouts
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._legacy.layers import InputSpec, Layer, without_autograph


@never_calls("_canonical_weight_shape _canonical_bias_shape _update_trainable_weights")
@exposes("num_layers num_units input_mode direction rnn_mode saveable")
class CudnnRNN(Layer):
    """Maps [time, batch, features] to (outputs, state). The state is (h, c) in an LSTM, and (h,) otherwise."""

    _rnn_mode: str
    built: bool
    _saveable_cls: Any

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_mode: str = layouts.CUDNN_INPUT_LINEAR_MODE,
        direction: str = layouts.CUDNN_RNN_UNIDIRECTION,
        dropout: float = 0.0,
        seed: Optional[int] = None,
        dtype: Any = tf.float32,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Optional[str] = None,
    ) -> None:
        layouts.check_direction(direction)
        layouts.check_input_mode(input_mode)
        if tf.as_dtype(dtype) not in (tf.float16, tf.float32, tf.float64):
            raise errors.InvalidValueError(f"dtype is {dtype!r}, but it must be float16, float32 or float64.")
        super().__init__(name=name, dtype=dtype)
        self._num_layers, self._num_units, self._plain_dtype = num_layers, num_units, tf.as_dtype(dtype)
        self._input_mode, self._direction, self._saveable = input_mode, direction, None
        self._dropout, self._seed = dropout, seed
        self._kernel_initializer = kernel_initializer or tf.glorot_uniform_initializer(seed)
        self._bias_initializer = bias_initializer or tf.zeros_initializer()
        self._input_size: Optional[int] = None

    @property
    def input_size(self) -> int:
        if self._input_size is None:
            raise errors.InvalidValueError("The layer's input size is not known yet.\nCall or build the layer first.")
        return self._input_size

    @property
    def num_dirs(self) -> int:
        return 2 if self.direction == layouts.CUDNN_RNN_BIDIRECTION else 1

    @property
    def _num_params_per_layer(self) -> int:
        return 2 * layouts.GATES[self.rnn_mode]

    def _layout(self) -> layouts.Layout:
        sizes = self.num_layers, self.num_units, self.input_size
        return layouts.Layout.of(self.rnn_mode, *sizes, self.input_mode, self.direction)

    @property
    def canonical_weight_shapes(self) -> List[Tuple[int, int]]:
        return self._layout().weight_shapes

    @property
    def canonical_bias_shapes(self) -> List[List[int]]:
        return [[self.num_units]] * (self._num_params_per_layer * self.num_layers * self.num_dirs)

    def state_shape(self, batch_size: Any) -> Tuple[List[Any], ...]:
        count = 2 if self.rnn_mode == layouts.CUDNN_LSTM else 1
        return tuple([self.num_layers * self.num_dirs, batch_size, self.num_units] for _ in range(count))

    def _initial_kernel(self) -> Any:
        """Each gate's matrix is drawn on its own, so that its fans are those of that matrix."""
        dtype = tf.as_dtype(self.dtype)
        matrices = [self._kernel_initializer(shape, dtype=dtype) for shape in self.canonical_weight_shapes]
        biases = [self._bias_initializer(shape, dtype=dtype) for shape in self.canonical_bias_shapes]
        return self._canonical_to_opaque(matrices, biases)

    def _canonical_to_opaque(self, cu_weights: List[Any], cu_biases: List[Any]) -> Any:
        return self._layout().pack(cu_weights, cu_biases)

    def build(self, input_shape: Any) -> None:
        if self.built:
            return
        self._input_size = parts.known_width(input_shape, 3)
        self.input_spec = InputSpec(ndim=3, axes={-1: self._input_size})
        if tf.get_variable_scope().partitioner is not None:
            raise errors.UnsupportedError(
                "A cuDNN layer's weights are one vector, which cannot be partitioned.\n"
                "Build the layer in a variable scope without a partitioner."
            )
        # Drawn even if the variable is reused, so that later random ops get the seeds that they had in 1.15.
        with tf.init_scope():
            start = self._initial_kernel()
        earlier = len(tf.global_variables())
        self.kernel = self.add_weight("opaque_kernel", start.shape, initializer=lambda *_, **__: start)
        if len(tf.global_variables()) > earlier:
            self._create_saveable()
        self.built = True

    def _create_saveable(self) -> None:
        variable = tf.global_variables()[-1]
        settings = {key: getattr(self, key) for key in "num_layers num_units input_size input_mode direction".split()}
        # As in 1.15, the names follow the current scope: the layer's own only if a call is building it.
        scope, name = tf.get_variable_scope(), f"{variable.op.name}_saveable"
        with tf.init_scope():
            self._saveable = self._saveable_cls(opaque_params=variable, scope=scope, name=name, **settings)
        tf.add_to_collection(tf.GraphKeys.SAVEABLE_OBJECTS, self.saveable)

    def _zero_state(self, batch_size: Any) -> Tuple[Any, ...]:
        return tuple(tf.zeros(shape, self.dtype) for shape in self.state_shape(batch_size))

    def _first_state(self, given: Any, inputs: Any, time_major: bool) -> List[Any]:
        batch_size = parts.size_of(inputs, 1 if time_major else 0)
        shapes = self.state_shape(batch_size)
        if given is None:
            zeros = list(self._zero_state(batch_size))
            return zeros if time_major else list(map(parts.swap_batch_and_time, zeros))
        if not isinstance(given, tuple):
            raise errors.InvalidTypeError(f"initial_state must be a tuple, (h, c) or (h,), not {type(given).__name__}.")
        if len(given) != len(shapes):
            raise errors.InvalidValueError(f"initial_state has {len(given)} parts, but this layer's has {len(shapes)}.")
        return [tf.convert_to_tensor(part, self.dtype) for part in given]

    @without_autograph
    def call(
        self,
        inputs: Any,
        initial_state: Any = None,
        sequence_lengths: Any = None,
        time_major: bool = True,
        training: bool = True,
    ) -> Tuple[Any, Any]:
        inputs = tf.convert_to_tensor(inputs, self.dtype)
        state = self._first_state(initial_state, inputs, time_major)
        memory = state[1] if len(state) > 1 else tf.constant([], self.dtype)
        outputs, final = self._forward(inputs, state[0], memory, self.kernel, sequence_lengths, time_major, training)
        return outputs, tuple(final[: len(state)])

    def _forward(
        self, inputs: Any, h: Any, c: Any, opaque_params: Any, sequence_lengths: Any, time_major: bool, training: bool
    ) -> Tuple[Any, Tuple[Any, Any]]:
        """The outputs and (h, c). Only an LSTM uses c."""
        state = [h, c] if self.rnn_mode == layouts.CUDNN_LSTM else [h]
        settings = sequence_lengths, time_major, self._dropout if training else 0.0, self._seed
        outputs, final = recurrence.run(self._layout(), opaque_params, inputs, state, *settings)
        return outputs, (final[0], final[1] if len(final) > 1 else c)


class CudnnLSTM(CudnnRNN):
    _rnn_mode = layouts.CUDNN_LSTM
    _saveable_cls = canonical.CudnnLSTMSaveable


class CudnnGRU(CudnnRNN):
    _rnn_mode = layouts.CUDNN_GRU
    _saveable_cls = canonical.CudnnGRUSaveable


class CudnnRNNTanh(CudnnRNN):
    _rnn_mode = layouts.CUDNN_RNN_TANH
    _saveable_cls = canonical.CudnnRNNTanhSaveable


class CudnnRNNRelu(CudnnRNN):
    _rnn_mode = layouts.CUDNN_RNN_RELU
    _saveable_cls = canonical.CudnnRNNReluSaveable
