"""Cells that run as a single kernel: for one step, or in the fused LSTM for the whole sequence."""

import abc
from typing import Any, Dict, List, Optional, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.cells import LayerRNNCell, LSTMStateTuple, without_autograph
from tf1compat._legacy.contrib.rnn import block_gradients, parts
from tf1compat._legacy.contrib.rnn.sizes import LSTMSizes
from tf1compat._legacy.layers import InputSpec, Layer
from tf1compat._types import Tensor, TensorLike

block_gradients.register()


def _memory_and_output(state: Any) -> Tuple[Any, Any]:
    if len(state) != 2:
        raise errors.InvalidValueError(f"An LSTM's state has 2 parts, not {len(state)}.\nPass an LSTMStateTuple(c, h).")
    return state[0], state[1]


class _BlockLSTMWeights:
    """The settings and variables that both LSTM kernels take."""

    add_weight: Any

    def _configure(self, num_units: int, forget_bias: float, cell_clip: Optional[float], use_peephole: bool) -> None:
        self._num_units, self._forget_bias, self._use_peephole = num_units, forget_bias, use_peephole
        self._cell_clip = -1 if cell_clip is None else cell_clip

    def _add_weights(self, width: int) -> None:
        units = self._num_units
        self._kernel = self.add_weight("kernel", [width + units, 4 * units])
        self._bias = self.add_weight("bias", [4 * units], initializer=tf.zeros_initializer())
        self._peepholes = [self.add_weight(f"w_{gate}_diag", [units]) for gate in "ifo" if self._use_peephole]
        if self._use_peephole:
            self._w_i_diag, self._w_f_diag, self._w_o_diag = self._peepholes
        self.built = True

    def _kernel_arguments(self, inputs: Any, memory: Any, output: Any) -> Dict[str, Any]:
        peepholes = self._peepholes or [tf.zeros([self._num_units], self._bias.dtype.base_dtype)] * 3
        return dict(
            zip(("wci", "wcf", "wco"), peepholes),
            x=inputs,
            cs_prev=memory,
            h_prev=output,
            w=self._kernel,
            b=self._bias,
            forget_bias=self._forget_bias,
            cell_clip=self._cell_clip,
            use_peephole=self._use_peephole,
        )


class LSTMBlockCell(LSTMSizes, LayerRNNCell, _BlockLSTMWeights):
    """LSTMCell's arithmetic and variable names, in one op a step."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: Optional[float] = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: str = "lstm_cell",
    ) -> None:
        super().__init__(name=name, dtype=dtype, _reuse=reuse)
        self._configure(num_units, forget_bias, cell_clip, use_peephole)
        self.input_spec = InputSpec(ndim=2)

    def build(self, inputs_shape: Any) -> None:
        self._add_weights(parts.width_to_build(inputs_shape))

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        step = tf.raw_ops.LSTMBlockCell(**self._kernel_arguments(inputs, *_memory_and_output(state)))
        return step.h, LSTMStateTuple(step.cs, step.h)


class LSTMBlockWrapper(Layer, metaclass=abc.ABCMeta):
    """Gives the FusedRNNCell interface to an LSTM that runs over a whole time-major sequence."""

    @property
    @abc.abstractmethod
    def num_units(self) -> int:
        """The width of the memory and of the output."""

    @abc.abstractmethod
    def _call_cell(
        self, inputs: Any, initial_cell_state: Any, initial_output: Any, dtype: Any, sequence_length: Any
    ) -> Tuple[Any, Any]:
        """The memory and the output at every step."""

    def _gather_states(self, data: Any, indices: Any, batch_size: Any) -> Any:
        """Of each example in the time-major `data`, the step that `indices` names."""
        return tf.gather_nd(data, tf.stack([tf.cast(indices, tf.int32), tf.range(batch_size)], 1))

    @without_autograph
    def call(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None
    ) -> Tuple[Any, Any]:
        steps = tf.stack(inputs) if isinstance(inputs, list) else inputs
        if initial_state is None:
            if dtype is None:
                raise errors.InvalidValueError("The first state's type is unknown.\nPass initial_state or dtype.")
            initial_state = [tf.zeros([parts.size_of(steps, 1), self.num_units], dtype)] * 2
        memory, output = _memory_and_output(initial_state)
        lengths = None if sequence_length is None else tf.convert_to_tensor(sequence_length)
        memories, outputs = self._call_cell(steps, memory, output, dtype or memory.dtype, lengths)
        if lengths is None:
            state = LSTMStateTuple(memories[-1], outputs[-1])
        else:
            # With the first state in front, since a length may be zero.
            histories = tf.concat([[memory], memories], 0), tf.concat([[output], outputs], 0)
            state = LSTMStateTuple(*(self._gather_states(each, lengths, parts.size_of(steps, 1)) for each in histories))
            outputs *= tf.transpose(tf.sequence_mask(lengths, parts.size_of(steps, 0), outputs.dtype))[:, :, None]
        return tf.unstack(outputs) if isinstance(inputs, list) else outputs, state


class LSTMBlockFusedCell(LSTMBlockWrapper, _BlockLSTMWeights):
    """An LSTM over a whole time-major sequence in one op."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: Optional[float] = None,
        use_peephole: bool = False,
        reuse: Any = None,
        dtype: Any = None,
        name: str = "lstm_fused_cell",
    ) -> None:
        super().__init__(name=name, dtype=dtype, _reuse=reuse)
        self._configure(num_units, forget_bias, cell_clip, use_peephole)
        self.input_spec = InputSpec(ndim=3)

    @property
    def num_units(self) -> int:
        return self._num_units

    def build(self, input_shape: Any) -> None:
        self._add_weights(parts.known_width(input_shape, 3))

    def _call_cell(
        self,
        inputs: Any,
        initial_cell_state: Any = None,
        initial_output: Any = None,
        dtype: Any = None,
        sequence_length: Any = None,
    ) -> Tuple[Any, Any]:
        longest = parts.size_of(inputs, 0) if sequence_length is None else tf.reduce_max(sequence_length)
        arguments = self._kernel_arguments(inputs, initial_cell_state, initial_output)
        steps = tf.raw_ops.BlockLSTM(seq_len_max=tf.cast(longest, tf.int64), **arguments)
        return steps.cs, steps.h


class GRUBlockCell(LayerRNNCell):
    """GRUCell's arithmetic in one op a step. `cell_size` is an older name of `num_units`."""

    _VARIABLE_NAMES = ("w_ru", "b_ru", "w_c", "b_c")

    def __init__(
        self,
        num_units: Optional[int] = None,
        cell_size: Optional[int] = None,
        reuse: Any = None,
        name: str = "gru_cell",
    ) -> None:
        super().__init__(name=name, _reuse=reuse)
        sizes = [size for size in (num_units, cell_size) if size is not None]
        if len(sizes) != 1:
            raise errors.InvalidValueError("num_units and cell_size name the same size.\nPass exactly one of them.")
        self._cell_size = sizes[0]
        self.input_spec = InputSpec(ndim=2)

    @property
    def state_size(self) -> int:
        return self._cell_size

    output_size = state_size

    def build(self, input_shape: Any) -> None:
        units = self._cell_size
        rows = parts.width_to_build(input_shape) + units
        gate_kernel, gate_bias, candidate_kernel, candidate_bias = self._VARIABLE_NAMES
        self._gate_kernel = self.add_weight(gate_kernel, [rows, 2 * units])
        self._gate_bias = self.add_weight(gate_bias, [2 * units], initializer=tf.ones_initializer())
        self._candidate_kernel = self.add_weight(candidate_kernel, [rows, units])
        self._candidate_bias = self.add_weight(candidate_bias, [units], initializer=tf.zeros_initializer())
        self.built = True

    @without_autograph
    def call(self, inputs: Any, h_prev: Any) -> Tuple[Any, Any]:
        h_prev.shape.assert_is_compatible_with([None, self._cell_size])
        output = tf.raw_ops.GRUBlockCell(
            x=inputs,
            h_prev=h_prev,
            w_ru=self._gate_kernel,
            b_ru=self._gate_bias,
            w_c=self._candidate_kernel,
            b_c=self._candidate_bias,
        ).h
        return output, output


class GRUBlockCellV2(GRUBlockCell):
    """GRUBlockCell under GRUCell's variable names, so that the two share checkpoints."""

    _VARIABLE_NAMES = ("gates/kernel", "gates/bias", "candidate/kernel", "candidate/bias")


def block_lstm(
    seq_len_max: TensorLike,
    x: Sequence[Tensor],
    w: Tensor,
    b: Tensor,
    cs_prev: Optional[Tensor] = None,
    h_prev: Optional[Tensor] = None,
    wci: Optional[Tensor] = None,
    wcf: Optional[Tensor] = None,
    wco: Optional[Tensor] = None,
    forget_bias: Optional[float] = None,
    cell_clip: Optional[float] = None,
    use_peephole: Optional[bool] = None,
    name: Optional[str] = None,
) -> Tuple[List[Tensor], ...]:
    """The fused kernel over a list of steps: each of its seven outputs as a list. What is left out is zero."""
    vector = tf.zeros([parts.known_width(b.shape, 1) // 4], x[0].dtype)
    blank = tf.tile(vector[None], [parts.size_of(x[0], 0), 1])
    starts = {key: blank if value is None else value for key, value in dict(cs_prev=cs_prev, h_prev=h_prev).items()}
    peepholes = {key: vector if value is None else value for key, value in dict(wci=wci, wcf=wcf, wco=wco).items()}
    settings = dict(
        forget_bias=forget_bias, cell_clip=-1 if cell_clip is None else cell_clip, use_peephole=use_peephole
    )
    outputs = tf.raw_ops.BlockLSTM(
        seq_len_max=seq_len_max, x=tf.stack(x), w=w, b=b, name=name, **starts, **peepholes, **settings
    )
    return tuple(map(tf.unstack, outputs))
