"""Gated cells other than the LSTM and the GRU."""

from typing import Any, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.cells import LayerRNNCell, LSTMStateTuple, RNNCell, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.sizes import LSTMSizes, PlainSizes
from tf1compat._legacy.layers import Dense, InputSpec

# The cell that the search found is a binary tree. Each node is (how its two inputs combine, activation).
_NAS_LEAVES = (
    (tf.add, tf.sigmoid),
    (tf.add, tf.nn.relu),
    (tf.add, tf.sigmoid),
    (tf.multiply, tf.nn.relu),
    (tf.add, tf.tanh),
    (tf.add, tf.sigmoid),
    (tf.add, tf.tanh),
    (tf.add, tf.sigmoid),
)
_NAS_BRANCHES = ((tf.multiply, tf.tanh), (tf.add, tf.tanh), (tf.multiply, tf.tanh), (tf.add, tf.sigmoid))


def _tree_level(nodes: Any, lefts: Any, rights: Any) -> Any:
    return [activate(combine(left, right)) for (combine, activate), left, right in zip(nodes, lefts, rights)]


class NASCell(LSTMSizes, LayerRNNCell):
    """The cell found by neural architecture search (Zoph and Le, 2017)."""

    _NAS_BASE = len(_NAS_LEAVES)

    def __init__(
        self, num_units: int, num_proj: Optional[int] = None, use_bias: bool = False, reuse: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(_reuse=reuse, **kwargs)
        self._num_units, self._num_proj, self._use_bias = num_units, num_proj, use_bias

    def build(self, inputs_shape: Any) -> None:
        columns = len(_NAS_LEAVES) * self._num_units
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [self.output_size, columns])
        self.kernel = self.add_weight("kernel", [parts.width_to_build(inputs_shape), columns])
        if self._use_bias:
            self.bias = self.add_weight("bias", [columns], initializer=tf.zeros_initializer())
        if self._num_proj:
            self.projection_weights = self.add_weight("projection_weights", [self._num_units, self._num_proj])
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        memory, output = state
        fresh, recalled = tf.matmul(inputs, self.kernel), tf.matmul(output, self.recurrent_kernel)
        if self._use_bias:
            recalled = tf.nn.bias_add(recalled, self.bias)
        count = len(_NAS_LEAVES)
        leaves = _tree_level(_NAS_LEAVES, tf.split(fresh, count, 1), tf.split(recalled, count, 1))
        first, second, third, fourth = _tree_level(_NAS_BRANCHES, leaves[::2], leaves[1::2])
        memory = tf.tanh(first + memory) * second
        output = tf.tanh(memory * tf.tanh(third + fourth))
        if self._num_proj:
            output = tf.matmul(output, self.projection_weights)
        return output, LSTMStateTuple(memory, output)


class UGRNNCell(PlainSizes, RNNCell):
    """A plain RNN with an update gate (Collins et al., 2017)."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        forget_bias: float = 1.0,
        activation: parts.Activation = tf.tanh,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._initializer = num_units, initializer
        self._forget_bias, self._activation = forget_bias, activation

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        joined = parts.linear([inputs, state], 2 * self._num_units, True, kernel_initializer=self._initializer)
        keep, candidate = tf.split(joined, 2, 1)
        state = parts.blend(tf.sigmoid(keep + self._forget_bias), state, self._activation(candidate))
        return state, state


class IntersectionRNNCell(PlainSizes, RNNCell):
    """The +RNN, gated both through time and through depth (Collins et al., 2017)."""

    def __init__(
        self,
        num_units: int,
        num_in_proj: Optional[int] = None,
        initializer: Any = None,
        forget_bias: float = 1.0,
        y_activation: parts.Activation = tf.nn.relu,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._num_input_proj, self._initializer = num_units, num_in_proj, initializer
        self._forget_bias, self._y_activation = forget_bias, y_activation

    def _fit(self, inputs: Any) -> Any:
        width = parts.known_width(inputs.shape)
        if width == self._num_units:
            return inputs
        if not self._num_input_proj:
            raise errors.InvalidValueError(
                f"IntersectionRNNCell mixes its input of {width} into an output of {self._num_units}.\n"
                f"Pass num_in_proj={self._num_units} to project the input first."
            )
        with tf.variable_scope("in_projection"):
            return parts.linear(inputs, self._num_units, True, kernel_initializer=self._initializer)

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        inputs = self._fit(inputs)
        joined = parts.linear([inputs, state], 4 * self._num_units, True, kernel_initializer=self._initializer)
        keep_state, new_state, keep_input, new_output = tf.split(joined, 4, 1)
        return (
            parts.blend(tf.sigmoid(keep_input + self._forget_bias), inputs, self._y_activation(new_output)),
            parts.blend(tf.sigmoid(keep_state + self._forget_bias), state, tf.tanh(new_state)),
        )


class SRUCell(PlainSizes, LayerRNNCell):
    """The simple recurrent unit, whose gates see the input alone (Lei et al., 2017)."""

    def __init__(
        self, num_units: int, activation: Any = None, reuse: Any = None, name: Optional[str] = None, **kwargs: Any
    ) -> None:
        super().__init__(name=name, _reuse=reuse, **kwargs)
        self._num_units, self._activation = num_units, activation or tf.tanh
        self.input_spec = InputSpec(ndim=2)

    def build(self, inputs_shape: Any) -> None:
        self._kernel = self.add_weight("kernel", [parts.width_to_build(inputs_shape), 4 * self._num_units])
        self._bias = self.add_weight("bias", [2 * self._num_units], initializer=tf.zeros_initializer())
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        units = self._num_units
        candidate, gates, shortcut = tf.split(tf.matmul(inputs, self._kernel), [units, 2 * units, units], 1)
        keep, emit = tf.split(tf.sigmoid(tf.nn.bias_add(gates, self._bias)), 2, 1)
        state = parts.blend(keep, state, candidate)
        return parts.blend(emit, self._activation(state), shortcut), state


class _KerasStyleCell(PlainSizes, LayerRNNCell):
    """Takes its activation and initializers as objects or by their Keras names."""

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "ones",
        name: Optional[str] = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, dtype=dtype, **kwargs)
        self.input_spec = InputSpec(ndim=2)
        self.units = self._num_units = units
        # A layer that is never built looks the names up, with or without Keras installed.
        found = Dense(units, activation, True, kernel_initializer, bias_initializer, name="lookup")
        self.activation = found.activation
        self.kernel_initializer, self.bias_initializer = found.kernel_initializer, found.bias_initializer


class MinimalRNNCell(_KerasStyleCell):
    """Moves its state towards a projection of the input (Chen, 2017)."""

    def build(self, inputs_shape: Any) -> None:
        rows = parts.width_to_build(inputs_shape) + 2 * self.units
        self.kernel = self.add_weight("kernel", [rows, self.units], initializer=self.kernel_initializer)
        self.bias = self.add_weight("bias", [self.units], initializer=self.bias_initializer)
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        encoder, gate_kernel = tf.split(self.kernel, [parts.known_width(inputs.shape), 2 * self.units])
        encoded = self.activation(tf.matmul(inputs, encoder))
        keep = tf.sigmoid(tf.nn.xw_plus_b(tf.concat([encoded, state], 1), gate_kernel, self.bias))
        state = parts.blend(keep, state, encoded)
        return state, state


class CFNCell(_KerasStyleCell):
    """The chaos-free network (Laurent and von Brecht, 2016)."""

    def build(self, inputs_shape: Any) -> None:
        units, initializer = self.units, self.kernel_initializer
        self.kernel = self.add_weight(
            "kernel", [parts.width_to_build(inputs_shape), 3 * units], initializer=initializer
        )
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [units, 2 * units], initializer=initializer)
        self.bias = self.add_weight("bias", [2 * units], initializer=self.bias_initializer)
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        gates, candidate = tf.split(tf.matmul(inputs, self.kernel), [2 * self.units, self.units], 1)
        keep, reject = tf.split(tf.sigmoid(gates + tf.nn.xw_plus_b(state, self.recurrent_kernel, self.bias)), 2, 1)
        state = keep * self.activation(state) + (1 - reject) * self.activation(candidate)
        return state, state
