"""LSTMs with coupled gates, grouped weights or a time gate."""

from typing import Any, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.cells import LSTMStateTuple, RNNCell, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.sizes import LSTMSizes


class CoupledInputForgetGateLSTMCell(LSTMSizes, RNNCell):
    """An LSTM that admits exactly as much as it forgets (Greff et al., 2015)."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        initializer: Any = None,
        num_proj: Optional[int] = None,
        proj_clip: Optional[float] = None,
        num_unit_shards: int = 1,
        num_proj_shards: int = 1,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: parts.Activation = tf.tanh,
        reuse: Any = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
    ) -> None:
        super().__init__(_reuse=reuse)
        parts.note_unused(self, "initializer", initializer)
        self._initializer = initializer
        self._num_units, self._num_proj, self._proj_clip = num_units, num_proj, proj_clip
        self._num_unit_shards, self._num_proj_shards = num_unit_shards, num_proj_shards
        self._use_peepholes, self._state_is_tuple = use_peepholes, state_is_tuple
        self._forget_bias, self._activation = forget_bias, activation
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift

    @property
    def state_size(self) -> Any:
        return super().state_size if self._state_is_tuple else sum(super().state_size)

    def _norm(self, values: Any, scope: str) -> Any:
        return parts.layer_norm(self._norm_gain, self._norm_shift, values, scope) if self._layer_norm else values

    def _peephole(self, name: str, dtype: Any) -> parts.Activation:
        if not self._use_peepholes:
            return lambda memory: 0.0
        weights = tf.get_variable(name, [self._num_units], dtype)
        return lambda memory: weights * memory

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        units, dtype = self._num_units, inputs.dtype
        memory, output = state if self._state_is_tuple else tf.split(state, [units, self.output_size], 1)
        rows = parts.known_width(inputs.shape) + self.output_size
        kernel = parts.sharded_matrix("W", [rows, 3 * units], dtype, self._num_unit_shards)
        bias = tf.get_variable("B", [3 * units], dtype, tf.zeros_initializer())
        product = tf.matmul(tf.concat([inputs, output], 1), kernel)
        thirds = tf.split(product if self._layer_norm else tf.nn.bias_add(product, bias), 3, 1)
        transform, forget, emit = map(self._norm, thirds, ("transform", "forget", "output"))

        peek_to_forget, peek_to_emit = self._peephole("W_F_diag", dtype), self._peephole("W_O_diag", dtype)
        keep = tf.sigmoid(forget + self._forget_bias + peek_to_forget(memory))
        memory = self._norm(parts.blend(keep, memory, self._activation(transform)), "state")
        output = tf.sigmoid(emit + peek_to_emit(memory)) * self._activation(memory)
        if self._num_proj:
            projection = parts.sharded_matrix("W_P", [units, self._num_proj], dtype, self._num_proj_shards)
            output = parts.clip(tf.matmul(output, projection), self._proj_clip)
        return output, LSTMStateTuple(memory, output) if self._state_is_tuple else tf.concat([memory, output], 1)


class GLSTMCell(LSTMSizes, RNNCell):
    """An LSTM whose kernel is block diagonal (Kuchaiev and Ginsburg, 2017)."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        num_proj: Optional[int] = None,
        number_of_groups: int = 1,
        forget_bias: float = 1.0,
        activation: parts.Activation = tf.tanh,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._num_proj, self._number_of_groups = num_units, num_proj, number_of_groups
        self._initializer, self._forget_bias, self._activation = initializer, forget_bias, activation
        self._check_divisible("num_units", num_units)
        self._check_divisible("num_proj", num_proj or 0)

    def _check_divisible(self, what: str, size: int) -> None:
        if size % self._number_of_groups:
            raise errors.InvalidValueError(
                f"{what} ({size}) must be divisible by number_of_groups ({self._number_of_groups})."
            )

    def _get_input_for_group(self, inputs: Any, group_id: int, group_size: int) -> Any:
        return inputs[:, group_id * group_size : (group_id + 1) * group_size]

    def _gates(self, inputs: Any, output: Any) -> parts.Gates:
        count, groups = self._number_of_groups, []
        self._batch_size = parts.size_of(inputs, 0)
        sized = (inputs, parts.known_width(inputs.shape) // count), (output, self.output_size // count)
        for index in range(count):
            operands = [self._get_input_for_group(whole, index, size) for whole, size in sized]
            with tf.variable_scope(f"group{index}"):
                groups.append(parts.Gates.split(parts.linear(operands, 4 * self._num_units // count, False)))
        zeros = tf.zeros_initializer()
        biases = [tf.get_variable(f"bias_{gate}", [self._num_units], inputs.dtype, zeros) for gate in "ijfo"]
        return parts.Gates(*(tf.concat(pieces, 1) + bias for pieces, bias in zip(zip(*groups), biases)))

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        self._check_divisible("The input size", parts.known_width(inputs.shape))
        memory, output = state
        with tf.variable_scope(tf.get_variable_scope(), initializer=self._initializer):
            gates = self._gates(inputs, output)
        memory, output = parts.lstm_step(gates, memory, self._forget_bias, self._activation, on_candidate=tf.tanh)
        if self._num_proj:
            with tf.variable_scope("projection"):
                output = parts.linear(output, self._num_proj, False)
        return output, LSTMStateTuple(memory, output)


class PhasedLSTMCell(LSTMSizes, RNNCell):
    """An LSTM whose units update only during part of a learned cycle (Neil et al., 2016).

    Its input is the pair (time, features).
    """

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        leak: Any = 0.001,
        ratio_on: float = 0.1,
        trainable_ratio_on: bool = True,
        period_init_min: float = 1.0,
        period_init_max: float = 1000.0,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._use_peepholes, self._leak = num_units, use_peepholes, leak
        self._ratio_on, self._trainable_ratio_on = ratio_on, trainable_ratio_on
        self._period_range = (period_init_min, period_init_max)

    def _log_uniform(self, shape: Any, dtype: Any = tf.float32, partition_info: Any = None) -> Any:
        low, high = (tf.log(tf.cast(bound, dtype)) for bound in self._period_range)
        return tf.exp(tf.random_uniform(shape, low, high, dtype))

    def _mod(self, x: Any, y: Any) -> Any:
        """The remainder. The whole cycles that have passed count as a constant."""
        return x + tf.stop_gradient(tf.floormod(x, y) - x)

    def _get_cycle_ratio(self, time: Any, phase: Any, period: Any) -> Any:
        elapsed, length = time - tf.cast(phase, time.dtype), tf.cast(period, time.dtype)
        return tf.cast(self._mod(elapsed, length) / length, tf.float32)

    def _openness(self, time: Any) -> Any:
        shape = [self._num_units]
        period = tf.get_variable("period", shape, initializer=self._log_uniform)
        phase = tf.get_variable("phase", shape, initializer=tf.random_uniform_initializer(0.0, period.initial_value))
        start = tf.constant_initializer(self._ratio_on)
        ratio_on = tf.get_variable("ratio_on", shape, initializer=start, trainable=self._trainable_ratio_on)
        position = self._get_cycle_ratio(time, phase, period)
        rising = 2 * position / ratio_on
        after_peak = tf.where(position < ratio_on, 2 - rising, self._leak * position)
        return tf.where(position < 0.5 * ratio_on, rising, after_peak)

    def _dense(self, scope: str, operands: Any, multiple: int = 1) -> Any:
        with tf.variable_scope(scope):
            return parts.linear(operands, multiple * self._num_units, True)

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        (time, features), (old_memory, old_output) = inputs, state

        def seeing(memory: Any) -> Any:
            return [features, old_output, memory] if self._use_peepholes else [features, old_output]

        admit, keep = tf.split(tf.sigmoid(self._dense("mask_gates", seeing(old_memory), 2)), 2, 1)
        memory = keep * old_memory + admit * tf.tanh(self._dense("new_input", [features, old_output]))
        output = tf.tanh(memory) * tf.sigmoid(self._dense("output_gate", seeing(memory)))
        openness = self._openness(time)
        state = LSTMStateTuple(parts.blend(openness, memory, old_memory), parts.blend(openness, output, old_output))
        return state.h, state
