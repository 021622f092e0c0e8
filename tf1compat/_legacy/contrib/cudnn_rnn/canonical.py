"""Converts between the opaque vector and the canonical weights that checkpoints hold: those of the compatible cells.

Where a cell has one bias for cuDNN's two, it is their sum, and each gets half of it back.
"""

import itertools
from typing import Any, Dict, List, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib import recurrent
from tf1compat._legacy.contrib.cudnn_rnn import layout as layouts
from tf1compat._legacy.contrib.cudnn_rnn.layout import CUDNN_INPUT_LINEAR_MODE, CUDNN_RNN_UNIDIRECTION, Layout, Weights
from tf1compat._legacy.contrib.subclassing import exposes, never_calls

Canonical = Tuple[List[Any], List[Any]]


@never_calls(
    """_opaque_to_cu_canonical _cu_canonical_to_opaque _cu_canonical_to_tf_canonical _tf_canonical_to_cu_canonical
    _cu_canonical_to_tf_canonical_single_layer _cudnn_to_tf_weights _tf_to_cudnn_weights _cudnn_to_tf_biases
    _tf_to_cudnn_biases _cudnn_to_tf_gate_params _tf_to_cudnn_gate_params"""
)
class CudnnParamsFormatConverter:
    """As it stands, for cells with a single kernel and bias and cuDNN's order of gates."""

    _rnn_mode: str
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

    def opaque_to_tf_canonical(self, opaque_param: Any) -> Canonical:
        """Returns (kernels, biases)."""
        kernels, biases = zip(*map(self._to_cell, self._layout.unpack(opaque_param)))
        return sum(kernels, []), sum(biases, [])

    def tf_canonical_to_opaque(self, tf_canonicals: Sequence[Any], weights_proj: Any = None) -> Any:
        """Takes the kernels followed by the biases."""
        count = len(self._parts)
        needed = 2 * count * self._layout.num_layers * self._layout.num_dirs
        if weights_proj is not None or len(tf_canonicals) != needed:
            raise errors.InvalidValueError(f"The canonical weights must be {needed}: all kernels, then all biases.")
        groups = [tf_canonicals[start : start + count] for start in range(0, len(tf_canonicals), count)]
        middle = len(groups) // 2
        return self._layout.pack_weights(list(map(self._from_cell, groups[:middle], groups[middle:])))


class CudnnParamsFormatConverterTanh(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_RNN_TANH


class CudnnParamsFormatConverterRelu(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_RNN_RELU


class CudnnParamsFormatConverterLSTM(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_LSTM

    def _reorder(self, gates: Any) -> Any:
        first, second, third, fourth = tf.split(gates, 4)
        return tf.concat([first, third, second, fourth], 0)


class CudnnParamsFormatConverterGRU(CudnnParamsFormatConverter):
    _rnn_mode = layouts.CUDNN_GRU
    _parts = ("gates/", "candidate/input_projection/", "candidate/hidden_projection/")

    def _to_cell(self, weights: Weights) -> Canonical:
        edge = 2 * self._layout.num_units
        kernels, biases = super()._to_cell(Weights(*(piece[:edge] for piece in weights)))
        candidate = [piece[edge:] for piece in weights]
        return kernels + [tf.transpose(kernel) for kernel in candidate[:2]], biases + candidate[2:]

    def _from_cell(self, kernels: Sequence[Any], biases: Sequence[Any]) -> Weights:
        candidate = [*map(tf.transpose, kernels[1:]), *biases[1:]]
        return Weights(*(tf.concat(pair, 0) for pair in zip(super()._from_cell(kernels, biases), candidate)))


@never_calls("_trackable_save _trackable_restore _add_trackable_dependencies _trackable_track_params")
@exposes("format_converter")
class CudnnOpaqueParamsSaveable(recurrent.SaveableObject):
    """Has a Saver write the canonical weights of the variable `opaque_params`, and restore it from them."""

    _format_converter_cls: Any
    _rnn_cell_name: str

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
        self._num_layers, self._num_units, self._input_size = num_layers, num_units, input_size
        self._input_mode, self._direction = input_mode, direction
        self._num_dirs = 1 if direction == CUDNN_RNN_UNIDIRECTION else 2
        self._format_converter = self._format_converter_cls(
            num_layers, num_units, input_size, input_mode=input_mode, direction=direction
        )
        self._scope = getattr(scope, "name", scope) or None
        self._weight_names, self._bias_names = self._tf_canonical_names()
        self._param_names = self._weight_names + self._bias_names
        names = [f"{self._scope}/{each}" if self._scope else each for each in self._param_names]
        kernels, biases = self.format_converter.opaque_to_tf_canonical(opaque_params)
        specs = [recurrent.SaveSpec(tensor, "", key) for tensor, key in zip(kernels + biases, names)]
        # A meta graph lists a saveable by its name, and cannot be imported unless an op bears that name.
        with tf.name_scope(None):
            anchor = tf.identity(opaque_params, name)
        super().__init__(anchor, specs, anchor.op.name)

    def _tf_canonical_name_prefix(self, layer: int, is_fwd: bool = True) -> str:
        if self._num_dirs == 1:
            return f"rnn/multi_rnn_cell/cell_{layer}/{self._rnn_cell_name}"
        way = "fw" if is_fwd else "bw"
        return f"stack_bidirectional_rnn/cell_{layer}/bidirectional_rnn/{way}/{self._rnn_cell_name}"

    def _tf_canonical_names_single_layer(
        self, prefix: str, tf_weights_names: List[str], tf_bias_names: List[str]
    ) -> None:
        parts = self.format_converter._parts
        tf_weights_names += [f"{prefix}/{part}kernel" for part in parts]
        tf_bias_names += [f"{prefix}/{part}bias" for part in parts]

    def _tf_canonical_names(self) -> Tuple[List[str], List[str]]:
        """The kernels' and the biases' names in a checkpoint."""
        names: Tuple[List[str], List[str]] = ([], [])
        # An override for one direction need not take `is_fwd`.
        ways: List[Dict[str, bool]] = [{}] if self._num_dirs == 1 else [{"is_fwd": True}, {"is_fwd": False}]
        for layer, way in itertools.product(range(self._num_layers), ways):
            self._tf_canonical_names_single_layer(self._tf_canonical_name_prefix(layer, **way), *names)
        return names

    def restore(self, restored_tensors: Any, restored_shapes: Any) -> Any:
        checked = [tf.ensure_shape(read, spec.tensor.shape) for read, spec in zip(restored_tensors, self.specs)]
        opaque = self.format_converter.tf_canonical_to_opaque(checked)
        # The Saver holds the variable as well. Its stored copy is laid out as the writer's cuDNN saw fit, and a
        # checkpoint of the compatible cells has none, so the canonical weights alone decide.
        recurrent.replace_restored(restored_tensors[0], self._variables.op.name, opaque)
        return tf.assign(self._variables, opaque, validate_shape=False)


class CudnnLSTMSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterLSTM
    _rnn_cell_name = "cudnn_compatible_lstm_cell"


class CudnnGRUSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterGRU
    _rnn_cell_name = "cudnn_compatible_gru_cell"


class CudnnRNNTanhSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterTanh
    _rnn_cell_name = "basic_rnn_cell"


class CudnnRNNReluSaveable(CudnnOpaqueParamsSaveable):
    _format_converter_cls = CudnnParamsFormatConverterRelu
    _rnn_cell_name = "basic_rnn_cell"
