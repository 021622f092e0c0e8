"""How cuDNN packs a stack of recurrent layers into one flat "opaque" vector.

The vector holds every matrix and then every bias. Both go by layer, then by direction, then the input's before the
state's, then by gate. A matrix has a row for each unit. The gates are (input, forget, candidate, output) in an LSTM
and (reset, update, candidate) in a GRU.
"""

from typing import Any, List, NamedTuple, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._types import Tensor

CUDNN_RNN_UNIDIRECTION = "unidirectional"
CUDNN_RNN_BIDIRECTION = "bidirectional"
CUDNN_INPUT_LINEAR_MODE = "linear_input"
CUDNN_INPUT_SKIP_MODE = "skip_input"
CUDNN_INPUT_AUTO_MODE = "auto_select"
CUDNN_LSTM = "lstm"
CUDNN_GRU = "gru"
CUDNN_RNN_RELU = "rnn_relu"
CUDNN_RNN_TANH = "rnn_tanh"
CUDNN_LSTM_PARAMS_PER_LAYER = 8
CUDNN_GRU_PARAMS_PER_LAYER = 6
CUDNN_RNN_RELU_PARAMS_PER_LAYER = CUDNN_RNN_TANH_PARAMS_PER_LAYER = 2

GATES = {CUDNN_LSTM: 4, CUDNN_GRU: 3, CUDNN_RNN_RELU: 1, CUDNN_RNN_TANH: 1}


def _check_choice(name: str, value: Any, *choices: str) -> None:
    if value not in choices:
        raise errors.InvalidValueError(f"{name} is {value!r}, but it must be one of {', '.join(choices)}.")


def check_direction(direction: str) -> None:
    _check_choice("direction", direction, CUDNN_RNN_UNIDIRECTION, CUDNN_RNN_BIDIRECTION)


def check_input_mode(input_mode: str) -> None:
    _check_choice("input_mode", input_mode, CUDNN_INPUT_LINEAR_MODE, CUDNN_INPUT_SKIP_MODE, CUDNN_INPUT_AUTO_MODE)


class Weights(NamedTuple):
    """The weights of one layer in one direction, with the gates stacked along the first axis."""

    input_kernel: Any
    state_kernel: Any
    input_bias: Any
    state_bias: Any


def pieces_of(cells: Sequence[Weights]) -> List[Tensor]:
    """In the order of the opaque vector."""
    return [piece for cell in cells for piece in cell[:2]] + [piece for cell in cells for piece in cell[2:]]


def cells_of(pieces: Sequence[Tensor]) -> List[Weights]:
    matrices, biases = pieces[: len(pieces) // 2], pieces[len(pieces) // 2 :]
    return list(map(Weights, matrices[::2], matrices[1::2], biases[::2], biases[1::2]))


class Layout(NamedTuple):
    mode: str
    num_layers: int
    num_units: int
    input_size: int
    num_dirs: int

    @classmethod
    def of(
        cls, mode: str, layers: Any, units: Any, input_size: Any, input_mode: str, direction: str, num_proj: Any = None
    ) -> "Layout":
        _check_choice("rnn_mode", mode, *GATES)
        check_direction(direction)
        check_input_mode(input_mode)
        if input_mode == CUDNN_INPUT_SKIP_MODE or (input_mode == CUDNN_INPUT_AUTO_MODE and input_size == units):
            raise errors.UnsupportedError(
                f"input_mode={input_mode!r} drops the first layer's input weights here, which is not supplied.\n"
                "Pass input_mode='linear_input'."
            )
        if num_proj:
            raise errors.UnsupportedError(
                "A cuDNN LSTM with num_proj is not supplied.\nUse tf.nn.rnn_cell.LSTMCell(num_units, num_proj=...)."
            )
        return cls(mode, int(layers), int(units), int(input_size), 1 + (direction == CUDNN_RNN_BIDIRECTION))

    @property
    def direction(self) -> str:
        return CUDNN_RNN_UNIDIRECTION if self.num_dirs == 1 else CUDNN_RNN_BIDIRECTION

    @property
    def gates(self) -> int:
        return GATES[self.mode]

    @property
    def widths(self) -> List[int]:
        """The columns of the input's and the state's matrix, for each layer and direction in turn."""
        inputs = [self.input_size] + [self.num_units * self.num_dirs] * (self.num_layers - 1)
        return [columns for width in inputs for columns in [width, self.num_units] * self.num_dirs]

    @property
    def weight_shapes(self) -> List[Tuple[int, int]]:
        """One for each gate of each matrix."""
        return [(self.num_units, width) for width in self.widths for _ in range(self.gates)]

    @property
    def size(self) -> int:
        return self.gates * self.num_units * sum(width + 1 for width in self.widths)

    def pack(self, matrices: Sequence[Any], biases: Sequence[Any]) -> Any:
        """The opaque vector of pieces in its order, whether gate by gate or with the gates stacked."""
        return tf.ensure_shape(tf.concat([tf.reshape(piece, [-1]) for piece in (*matrices, *biases)], 0), [self.size])

    def pack_weights(self, cells: Sequence[Weights]) -> Any:
        return self.pack(pieces_of(cells), [])

    def unpack(self, opaque: Any) -> List[Weights]:
        rows, widths = self.gates * self.num_units, self.widths
        pieces = tf.split(opaque, [rows * width for width in widths] + [rows] * len(widths))
        matrices = [tf.reshape(piece, [rows, width]) for piece, width in zip(pieces, widths)]
        return cells_of(matrices + pieces[len(widths) :])

    def unpack_by_gate(self, opaque: Any) -> Tuple[List[Any], List[Any]]:
        cells = self.unpack(opaque)
        matrices = [gate for cell in cells for piece in cell[:2] for gate in tf.split(piece, self.gates)]
        return matrices, [gate for cell in cells for piece in cell[2:] for gate in tf.split(piece, self.gates)]
