"""slim's convolution and dense layer, and the LSTM cells, with masked weights."""

from typing import Any, Callable, Dict, Optional, Sequence, Union

from tf1compat._backend import tf
from tf1compat._legacy import cells
from tf1compat._legacy.contrib import slim
from tf1compat._legacy.contrib.pruning.masks import masked
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError

Function = Optional[Callable[..., Any]]
Sizes = Union[int, Sequence[int]]

_XAVIER, _ZEROS = slim.initializers.xavier_initializer(), tf.zeros_initializer()


def _layer(
    given: Dict[str, Any], usual_name: str, window: Sequence[int], apply: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """`given` holds the arguments that the two layers share."""

    def parameter(kind: str, shape: Sequence[int]) -> Any:
        return slim.variables.model_variable(
            kind,
            shape,
            inputs.dtype.base_dtype,
            given[f"{kind}_initializer"],
            given[f"{kind}_regularizer"],
            given["trainable"],
            slim.utils.get_variable_collections(given["variables_collections"], kind),
        )

    with tf.variable_scope(given["scope"], usual_name, [given["inputs"]], reuse=given["reuse"]) as scope:
        inputs, layout = tf.convert_to_tensor(given["inputs"]), given.get("data_format")
        depth = inputs.shape.as_list()[1 if layout == "NCHW" else -1]
        if depth is None:
            raise InvalidValueError(f"{scope.name} must know how many channels {inputs.name} has. Call set_shape.")
        weights = parameter("weights", [*window, depth, given["num_outputs"]])
        outputs = apply(inputs, masked(weights, slim.variables.model_variable))
        if given["normalizer_fn"]:
            outputs = given["normalizer_fn"](outputs, **given["normalizer_params"] or {})
        elif given["biases_initializer"]:
            outputs = tf.nn.bias_add(outputs, parameter("biases", [given["num_outputs"]]), layout)
        outputs = given["activation_fn"](outputs) if given["activation_fn"] else outputs
        return slim.utils.collect_named_outputs(given["outputs_collections"], scope.original_name_scope, outputs)


@slim.arg_scope.add_arg_scope
def masked_convolution(
    inputs: TensorLike,
    num_outputs: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: Optional[str] = None,
    rate: Sizes = 1,
    activation_fn: Function = tf.nn.relu,
    normalizer_fn: Function = None,
    normalizer_params: Optional[Dict[str, Any]] = None,
    weights_initializer: Function = _XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = _ZEROS,
    biases_regularizer: Function = None,
    reuse: Optional[bool] = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    given = dict(locals())
    if data_format not in (None, "NHWC", "NCHW") or tf.convert_to_tensor(inputs).shape.ndims != 4:
        raise InvalidValueError("masked_convolution takes images of rank 4, as NHWC or NCHW. For others, apply_mask.")
    window, strides, rates = map(slim.utils.two_element_tuple, (kernel_size, stride, rate))

    def convolve(images: Tensor, weights: Tensor) -> Tensor:
        return tf.nn.convolution(images, weights, padding.upper(), strides, rates, data_format=data_format)

    return _layer(given, "Conv", window, convolve)


@slim.arg_scope.add_arg_scope
def masked_fully_connected(
    inputs: TensorLike,
    num_outputs: int,
    activation_fn: Function = tf.nn.relu,
    normalizer_fn: Function = None,
    normalizer_params: Optional[Dict[str, Any]] = None,
    weights_initializer: Function = _XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = _ZEROS,
    biases_regularizer: Function = None,
    reuse: Optional[bool] = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    return _layer(dict(locals()), "fully_connected", [], _times)


def _times(rows: Tensor, weights: Tensor) -> Tensor:
    return tf.matmul(rows, weights) if rows.shape.ndims == 2 else tf.tensordot(rows, weights, 1)


def _mask_kernel(cell: Any) -> None:
    # Under a second name, or the cell would forget the variable once the first is taken over.
    cell._unmasked_kernel = cell._kernel
    cell.built = False  # A cell that is built only reuses variables.
    cell._kernel = masked(cell._unmasked_kernel, cell.add_weight)
    cell.built = True


class MaskedBasicLSTMCell(cells.BasicLSTMCell):
    def build(self, inputs_shape: Any) -> None:
        super().build(inputs_shape)
        _mask_kernel(self)


class MaskedLSTMCell(cells.LSTMCell):
    def build(self, inputs_shape: Any) -> None:
        super().build(inputs_shape)
        _mask_kernel(self)
