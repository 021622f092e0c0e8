"""Independently recurrent cells, in which each unit sees only its own past (Li et al., 2018)."""

from typing import Any, NamedTuple, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.cells import LayerRNNCell, LSTMStateTuple, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.sizes import LSTMSizes, PlainSizes


class _Weights(NamedTuple):
    """A full matrix for the input and a diagonal one for the state, for `gates` gates side by side."""

    kernel: Any
    diagonal: Any
    bias: Any
    gates: int

    def apply(self, inputs: Any, state: Any) -> Any:
        recalled = tf.tile(state, [1, self.gates]) * self.diagonal
        return tf.nn.bias_add(tf.matmul(inputs, self.kernel) + recalled, self.bias)


class _IndependentCell(LayerRNNCell):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Optional[str] = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(name=name, dtype=dtype, _reuse=reuse)
        self._num_units, self._activation = num_units, activation or tf.tanh
        self._kernel_initializer, self._bias_initializer = kernel_initializer, bias_initializer

    def _add_weights(
        self, inputs_shape: Any, gates: int, prefix: str = "", kernel: str = "kernel_w", bias: float = 0.0
    ) -> _Weights:
        rows, columns = parts.width_to_build(inputs_shape), gates * self._num_units
        bias_initializer = tf.constant_initializer(bias) if self._bias_initializer is None else self._bias_initializer
        return _Weights(
            self.add_weight(prefix + kernel, [rows, columns], initializer=self._kernel_initializer),
            self.add_weight(prefix + "kernel_u", [1, columns], initializer=tf.random_uniform_initializer(-1, 1)),
            self.add_weight(prefix + "bias", [columns], initializer=bias_initializer),
            gates,
        )


class IndRNNCell(PlainSizes, _IndependentCell):
    def __init__(
        self, num_units: int, activation: Any = None, reuse: Any = None, name: Optional[str] = None, dtype: Any = None
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype)

    def build(self, inputs_shape: Any) -> None:
        self._candidate = self._add_weights(inputs_shape, 1)
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        state = self._activation(self._candidate.apply(inputs, state))
        return state, state


class IndyGRUCell(PlainSizes, _IndependentCell):
    def build(self, inputs_shape: Any) -> None:
        self._gates = self._add_weights(inputs_shape, 2, "gates/", bias=1.0)
        self._candidate = self._add_weights(inputs_shape, 1, "candidate/", kernel="kernel")
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        reset, keep = tf.split(tf.sigmoid(self._gates.apply(inputs, state)), 2, 1)
        state = parts.blend(keep, state, self._activation(self._candidate.apply(inputs, reset * state)))
        return state, state


class IndyLSTMCell(LSTMSizes, _IndependentCell):
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Optional[str] = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, kernel_initializer, bias_initializer, name, dtype)
        self._forget_bias = forget_bias

    def build(self, inputs_shape: Any) -> None:
        self._gates = self._add_weights(inputs_shape, 4)
        self.built = True

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        memory, output = state
        gates = parts.Gates.split(self._gates.apply(inputs, output))
        memory, output = parts.lstm_step(gates, memory, self._forget_bias, self._activation)
        return output, LSTMStateTuple(memory, output)
