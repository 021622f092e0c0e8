"""LSTMs with layer normalization (Ba et al., 2016) or weight normalization (Salimans and Kingma, 2016)."""

from typing import Any, Callable, List, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy import drift
from tf1compat._legacy.cells import LSTMStateTuple, RNNCell, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.sizes import LSTMSizes


def _normalize_gates(gates: parts.Gates, normalize: Callable[[Any, str], Any]) -> parts.Gates:
    return parts.Gates(*map(normalize, gates, gates._fields))


class LayerNormBasicLSTMCell(LSTMSizes, RNNCell):
    """Normalizes the gates and the memory. Dropout acts on the candidate alone (Semeniuta et al., 2016)."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: Any = None,
        activation: parts.Activation = tf.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: Optional[int] = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        parts.note_unused(self, "input_size", input_size)
        self._num_units, self._forget_bias, self._activation = num_units, forget_bias, activation
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed

    def _norm(self, inp: Any, scope: str, dtype: Any = None) -> Any:
        values = inp if dtype is None else tf.cast(inp, dtype)
        return parts.layer_norm(self._norm_gain, self._norm_shift, values, scope)

    def _linear(self, args: Any) -> Any:
        product = parts.linear(args, 4 * self._num_units, False)
        if self._layer_norm:
            return product
        # Unlike other cells' biases, this one starts from the scope's initializer.
        return tf.nn.bias_add(product, tf.get_variable("bias", [4 * self._num_units], args.dtype))

    def _candidate(self, transform: Any) -> Any:
        candidate = self._activation(transform)
        if isinstance(self._keep_prob, float) and self._keep_prob >= 1:
            return candidate
        return drift.dropout(candidate, self._keep_prob, seed=self._seed)

    def _settle(self, memory: Any) -> Any:
        return self._norm(memory, "state") if self._layer_norm else memory

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        memory, output = state
        gates = parts.Gates.split(self._linear(tf.concat([inputs, output], 1)))
        if self._layer_norm:
            gates = _normalize_gates(gates, self._norm)
        memory, output = parts.lstm_step(
            gates, memory, self._forget_bias, self._activation, on_candidate=self._candidate, on_memory=self._settle
        )
        return output, LSTMStateTuple(memory, output)


class _FullLSTMCell(LSTMSizes, RNNCell):
    """An LSTM with peepholes, clipping and a projection. Subclasses say where normalization enters."""

    _use_peepholes: bool
    _cell_clip: Optional[float]
    _proj_clip: Optional[float]
    _initializer: Any
    _forget_bias: float
    _activation: Any

    def _gates(self, operands: List[Any]) -> parts.Gates:
        raise NotImplementedError

    def _project(self, output: Any) -> Any:
        raise NotImplementedError

    def _settle(self, memory: Any) -> Any:
        return parts.clip(memory, self._cell_clip)

    def _step(self, inputs: Any, state: Any, scope: Any) -> Tuple[Any, Any]:
        memory, output = state
        with tf.variable_scope(scope, initializer=self._initializer):
            gates = self._gates([inputs, output])
            names = "w_f_diag w_i_diag w_o_diag"
            peepholes = parts.Peepholes.create(names, gates.input) if self._use_peepholes else None
            memory, output = parts.lstm_step(
                gates, memory, self._forget_bias, self._activation, peepholes, on_memory=self._settle
            )
            if self._num_proj:
                with tf.variable_scope("projection"):
                    output = parts.clip(self._project(output), self._proj_clip)
        return output, LSTMStateTuple(memory, output)


class LayerNormLSTMCell(_FullLSTMCell):
    """LSTMCell with optional layer normalization of the gates and the memory."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: Optional[float] = None,
        initializer: Any = None,
        num_proj: Optional[int] = None,
        proj_clip: Optional[float] = None,
        forget_bias: float = 1.0,
        activation: Any = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._num_proj, self._use_peepholes = num_units, num_proj, use_peepholes
        self._cell_clip, self._proj_clip, self._initializer = cell_clip, proj_clip, initializer
        self._forget_bias, self._activation = forget_bias, activation or tf.tanh
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift

    def _norm(self, values: Any, scope: str) -> Any:
        return parts.layer_norm(self._norm_gain, self._norm_shift, values, scope) if self._layer_norm else values

    def _linear(
        self,
        args: Any,
        output_size: int,
        bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
        layer_norm: bool = False,
    ) -> Any:
        product = parts.linear(args, output_size, False, kernel_initializer=kernel_initializer)
        # Checkpoints hold the bias even where normalization leaves it unused.
        offset = parts.bias_variable(output_size, product.dtype, bias_initializer) if bias else None
        return product if layer_norm or offset is None else tf.nn.bias_add(product, offset)

    def _gates(self, operands: List[Any]) -> parts.Gates:
        joined = self._linear(operands, 4 * self._num_units, True, bias_initializer=None, layer_norm=self._layer_norm)
        return _normalize_gates(parts.Gates.split(joined), self._norm)

    def _project(self, output: Any) -> Any:
        return self._linear(output, self._num_proj, bias=False)

    def _settle(self, memory: Any) -> Any:
        return super()._settle(self._norm(memory, "state"))

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        return self._step(inputs, state, tf.get_variable_scope())


class WeightNormLSTMCell(_FullLSTMCell):
    """LSTMCell whose kernels have unit columns times a learned length, for input and state separately."""

    def __init__(
        self,
        num_units: int,
        norm: bool = True,
        use_peepholes: bool = False,
        cell_clip: Optional[float] = None,
        initializer: Any = None,
        num_proj: Optional[int] = None,
        proj_clip: Optional[float] = None,
        forget_bias: float = 1,
        activation: Any = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(name="wn_lstm_cell", _reuse=reuse)
        self._num_units, self._num_proj, self._norm, self._use_peepholes = num_units, num_proj, norm, use_peepholes
        self._cell_clip, self._proj_clip, self._initializer = cell_clip, proj_clip, initializer
        self._forget_bias, self._activation = forget_bias, activation or tf.tanh

    def _normalize(self, weight: Any, name: str) -> Any:
        return tf.nn.l2_normalize(weight, 0) * tf.get_variable(name, weight.shape[1:], weight.dtype)

    def _linear(
        self,
        args: Any,
        output_size: int,
        norm: bool,
        bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
    ) -> Any:
        operands = tf.nest.flatten(args)
        widths, dtype = [parts.known_width(operand.shape) for operand in operands], operands[0].dtype
        kernel = tf.get_variable("kernel", [sum(widths), output_size], dtype, kernel_initializer)
        if norm:
            # Leaves any enclosing loop, so that the kernel is normalized once and not at each step.
            with tf.control_dependencies(None):
                blocks = enumerate(tf.split(kernel, widths))
                kernel = tf.concat([self._normalize(block, name=f"norm_{index}") for index, block in blocks], 0)
        product = tf.matmul(tf.concat(operands, 1), kernel)
        return tf.nn.bias_add(product, parts.bias_variable(output_size, dtype, bias_initializer)) if bias else product

    def _gates(self, operands: List[Any]) -> parts.Gates:
        return parts.Gates.split(self._linear(operands, 4 * self._num_units, norm=self._norm, bias=True))

    def _project(self, output: Any) -> Any:
        return self._linear(output, self._num_proj, norm=self._norm, bias=False)

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        return self._step(inputs, state, "wn_lstm_cell")
