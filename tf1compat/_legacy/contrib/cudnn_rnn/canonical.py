"""Converts between the opaque vector and the canonical weights that checkpoints hold: those of the compatible cells.

Where a cell has one bias for cuDNN's two, it is their sum, and each gets half of it back.
"""

from typing import Any, List, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib import recurrent
from tf1compat._legacy.contrib.cudnn_rnn import layout as layouts
from tf1compat._legacy.contrib.cudnn_rnn.layout import CUDNN_INPUT_LINEAR_MODE, CUDNN_RNN_UNIDIRECTION, Layout, Weights

Canonical = Tuple[List[Any], List[Any]]


class CudnnParamsFormatConverter:
    """As it stands, for cells with a single kernel and bias and cuDNN's order of gates."""

    _rnn_mode: str
    _cell_name = "basic_rnn_cell"
    _parts: Sequence[str] = ("",)

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_size: int,
        num_proj: Any = None,
        input_mode: str = CUDNN_INPUT_LINEAR_MODE,
        direction: str = CUDNN_RNN_UNIDIRECTION,
    ) -> None:
        self._layout = Layout.of(self._rnn_mode, num_layers, num_units, input_size, input_mode, direction, num_proj)

    def _reorder(self, gates: Any) -> Any:
        """Changes between the two orders of gates, along the first axis."""
        return gates

    def _to_cell(self, weights: Weights) -> Canonical:
        kernel = self._reorder(tf.concat(weights[:2], 1))
        return [tf.transpose(kernel)], [self._reorder(weights.input_bias + weights.state_bias)]

    def _from_cell(self, kernels: Sequence[Any], biases: Sequence[Any]) -> Weights:
        from_input, from_state = tf.split(self._reorder(tf.transpose(kernels[0])), [-1, self._layout.num_units], 1)
        half = self._reorder(biases[0]) * 0.5
        return Weights(from_input, from_state, half, half)

    def _names(self) -> List[str]:
        """The canonical weights' names in a checkpoint: all kernels, then all biases."""
        depths = range(self._layout.num_layers)
        if self._layout.num_dirs == 1:
            scopes = [f"rnn/multi_rnn_cell/cell_{depth}" for depth in depths]
        else:
            scopes = [
                f"stack_bidirectional_rnn/cell_{n}/bidirectional_rnn/{way}" for n in depths for way in ("fw", "bw")
            ]
        prefixes = [f"{scope}/{self._cell_name}/{part}" for scope in scopes for part in self._parts]
        return [prefix + kind for kind in ("kernel", "bias") for prefix in prefixes]

    def opaque_to_tf_canonical(self, opaque_param: Any) -> Canonical:
        """Returns (kernels, biases)."""
        kernels, biases = zip(*map(self._to_cell, self._layout.unpack(opaque_param)))
        return sum(kernels, []), sum(biases, [])

    def tf_canonical_to_opaque(self, tf_canonicals: Sequence[Any], weights_proj: Any = None) -> Any:
        """Takes the kernels followed by the biases."""
        if weights_proj is not None or len(tf_canonicals) != len(self._names()):
            raise errors.InvalidValueError(
                f"The canonical weights must be these, in order: {', '.join(self._names())}."
            )
        count = len(self._parts)
        groups = [tf_canonicals[start : start + count] for start in range(0, len(tf_canonicals), count)]
        middle = len(groups) // 2
        return self._layout.pack_weights(list(map(self._from_cell, groups[:middle], groups[middle:])))


class CudnnParamsFormatConverterTanh(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_RNN_TANH


class CudnnParamsFormatConverterRelu(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_RNN_RELU


class CudnnParamsFormatConverterLSTM(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_LSTM
    _cell_name = "cudnn_compatible_lstm_cell"

    def _reorder(self, gates: Any) -> Any:
        first, second, third, fourth = tf.split(gates, 4)
        return tf.concat([first, third, second, fourth], 0)


class CudnnParamsFormatConverterGRU(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_GRU
    _cell_name = "cudnn_compatible_gru_cell"
    _parts = ("gates/", "candidate/input_projection/", "candidate/hidden_projection/")

    def _to_cell(self, weights: Weights) -> Canonical:
        edge = 2 * self._layout.num_units
        kernels, biases = super()._to_cell(Weights(*(piece[:edge] for piece in weights)))
        candidate = [piece[edge:] for piece in weights]
        return kernels + [tf.transpose(kernel) for kernel in candidate[:2]], biases + candidate[2:]

    def _from_cell(self, kernels: Sequence[Any], biases: Sequence[Any]) -> Weights:
        candidate = [*map(tf.transpose, kernels[1:]), *biases[1:]]
        return Weights(*(tf.concat(pair, 0) for pair in zip(super()._from_cell(kernels, biases), candidate)))


class CudnnOpaqueParamsSaveable(recurrent.SaveableObject):
    """Has a Saver write the canonical weights of the variable `opaque_params`, and restore it from them."""

    _format_converter_cls: Any

    def __init__(
        self,
        opaque_params: Any,
        num_layers: int,
        num_units: int,
        input_size: int,
        input_mode: str = CUDNN_INPUT_LINEAR_MODE,
        direction: str = CUDNN_RNN_UNIDIRECTION,
        scope: Any = None,
        name: str = "cudnn_rnn_saveable",
    ) -> None:
        self._variables = opaque_params
        self.format_converter = self._format_converter_cls(
            num_layers, num_units, input_size, input_mode=input_mode, direction=direction
        )
        prefix = getattr(scope, "name", scope)
        names = [f"{prefix}/{each}" if prefix else each for each in self.format_converter._names()]
        kernels, biases = self.format_converter.opaque_to_tf_canonical(opaque_params)
        specs = [recurrent.SaveSpec(tensor, "", key) for tensor, key in zip(kernels + biases, names)]
        # A meta graph lists a saveable by its name, and cannot be imported unless an op bears that name.
        with tf.name_scope(None):
            anchor = tf.identity(opaque_params, name)
        super().__init__(anchor, specs, anchor.op.name)

    def restore(self, restored_tensors: Any, restored_shapes: Any) -> Any:
        checked = [tf.ensure_shape(read, spec.tensor.shape) for read, spec in zip(restored_tensors, self.specs)]
        opaque = self.format_converter.tf_canonical_to_opaque(checked)
        # The Saver holds the variable as well. Its stored copy is laid out as the writer's cuDNN saw fit, and a
        # checkpoint of the compatible cells has none, so the canonical weights alone decide.
        recurrent.replace_restored(restored_tensors[0], self._variables.op.name, opaque)
        return tf.assign(self._variables, opaque, validate_shape=False)


class CudnnLSTMSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterLSTM


class CudnnGRUSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterGRU


class CudnnRNNTanhSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterTanh


class CudnnRNNReluSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterRelu
