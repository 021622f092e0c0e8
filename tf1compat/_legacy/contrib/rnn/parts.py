"""The pieces that cells are assembled from. Those with weights use `get_variable` in the current scope."""

from typing import Any, Callable, List, NamedTuple, Optional, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy import drift

Activation = Callable[[Any], Any]


def size_of(tensor: Any, axis: int) -> Any:
    """A dimension as an int where the graph knows it, and as a tensor otherwise."""
    known = tf.dimension_value(tensor.shape[axis])
    return tf.shape(tensor)[axis] if known is None else known


def known_width(shape: Any, rank: int = 2) -> int:
    """The last dimension of an input that weights are sized by."""
    shape = tf.TensorShape(shape)
    if shape.ndims != rank or shape.as_list()[-1] is None:
        raise errors.InvalidValueError(
            f"Weights need an input of rank {rank} whose last dimension is known, but its shape is {shape}.\n"
            "Reshape the input, or state its shape with set_shape."
        )
    return int(shape.as_list()[-1])


def width_to_build(shape: Any) -> int:
    """The second dimension. `build` may be called by hand with any rank, which only a call checks."""
    return known_width(tf.TensorShape(shape)[:2])


def swap_batch_and_time(tensor: Any) -> Any:
    rank = tensor.shape.ndims
    if rank is None:
        return tf.transpose(tensor, tf.concat([[1, 0], tf.range(2, tf.rank(tensor))], 0))
    return tf.transpose(tensor, [1, 0, *range(2, rank)]) if rank > 1 else tensor


def note_unused(cell: Any, argument: str, value: Any) -> None:
    """Says so when an argument is given that 1.15 accepted and never used. Using it would change the numbers."""
    if value is not None:
        tf.logging.warning("%s: `%s` has no effect, as in TensorFlow 1.15.", type(cell).__name__, argument)


def clip(tensor: Any, limit: Any) -> Any:
    return tensor if limit is None else tf.clip_by_value(tensor, -limit, limit)


def blend(gate: Any, when_open: Any, when_shut: Any) -> Any:
    return gate * when_open + (1.0 - gate) * when_shut


def _operands(args: Any) -> List[Any]:
    operands = [] if args is None else tf.nest.flatten(args)
    if not operands:
        raise errors.InvalidValueError("A linear map has nothing to act on.\nPass a matrix or a list of matrices.")
    return operands


def bias_variable(size: Any, dtype: Any, initializer: Any = None) -> Any:
    """The variable "bias", which stays whole under a partitioner."""
    with tf.variable_scope(tf.get_variable_scope(), auxiliary_name_scope=False) as scope:
        scope.set_partitioner(None)
        return tf.get_variable("bias", [size], dtype, tf.zeros_initializer() if initializer is None else initializer)


class Linear:
    """An affine map of matrices laid side by side. Makes "kernel" and "bias" to fit `args`."""

    def __init__(
        self,
        args: Any,
        output_size: Any,
        build_bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
    ) -> None:
        operands = _operands(args)
        rows, dtype = sum(known_width(operand.shape) for operand in operands), operands[0].dtype
        self._weights = tf.get_variable("kernel", [rows, output_size], dtype, kernel_initializer)
        self._biases = bias_variable(output_size, dtype, bias_initializer) if build_bias else None

    def __call__(self, args: Any) -> Any:
        product = tf.matmul(tf.concat(_operands(args), 1), self._weights)
        return product if self._biases is None else tf.nn.bias_add(product, self._biases)


def linear(
    args: Any, output_size: Any, bias: bool, bias_initializer: Any = None, kernel_initializer: Any = None
) -> Any:
    """Makes or reuses a `Linear` and applies it."""
    return Linear(args, output_size, bias, bias_initializer, kernel_initializer)(args)


def sharded_matrix(name: str, shape: Sequence[int], dtype: Any, num_shards: int) -> Any:
    """A matrix whose rows are spread over the variables `name`_0, `name`_1 and so on."""
    rows, *rest = shape
    if num_shards > rows:
        raise errors.InvalidValueError(f"{name} has {rows} rows, too few for {num_shards} shards.\nUse fewer shards.")
    heights = [len(range(shard, rows, num_shards)) for shard in range(num_shards)]
    return tf.concat([tf.get_variable(f"{name}_{i}", [height, *rest], dtype) for i, height in enumerate(heights)], 0)


def layer_norm(g: float, b: float, inp: Any, scope: str) -> Any:
    """Normalizes each row of `inp`. The variables "gamma" and "beta" start at `g` and `b`."""
    shape, dtype = inp.shape[-1:], inp.dtype.base_dtype
    with tf.variable_scope(scope):
        gamma = tf.get_variable("gamma", shape, dtype, tf.constant_initializer(g))
        beta = tf.get_variable("beta", shape, dtype, tf.constant_initializer(b))
        mean, variance = drift.moments(inp, [1], keep_dims=True)
        return tf.nn.batch_normalization(inp, mean, variance, beta, gamma, 1e-3 if dtype == tf.float16 else 1e-12)


class Gates(NamedTuple):
    """An LSTM's pre-activations, in the order of its kernel's columns. The names are those of layer norm's scopes."""

    input: Any
    transform: Any
    forget: Any
    output: Any

    @classmethod
    def split(cls, joined: Any) -> "Gates":
        return cls(*tf.split(joined, 4, axis=joined.shape.ndims - 1))


class Peepholes(NamedTuple):
    """Weights through which the gates see the memory, in the order that 1.15 creates them."""

    forget: Any
    input: Any
    output: Any

    @classmethod
    def create(cls, names: str, like: Any) -> "Peepholes":
        return cls(*(tf.get_variable(name, like.shape[-1:], like.dtype) for name in names.split()))


def lstm_step(
    gates: Gates,
    memory: Any,
    forget_bias: Any,
    activation: Activation = tf.tanh,
    peepholes: Optional[Peepholes] = None,
    on_candidate: Optional[Activation] = None,
    on_memory: Optional[Activation] = None,
) -> Tuple[Any, Any]:
    """The next memory and output. `on_candidate` stands in for the candidate's activation."""
    admit, keep, emit = gates.input, gates.forget + forget_bias, gates.output
    if peepholes:
        admit, keep = admit + peepholes.input * memory, keep + peepholes.forget * memory
    memory = tf.sigmoid(keep) * memory + tf.sigmoid(admit) * (on_candidate or activation)(gates.transform)
    if on_memory:
        memory = on_memory(memory)
    if peepholes:
        emit = emit + peepholes.output * memory
    return memory, tf.sigmoid(emit) * activation(memory)


def attention_keys(memory: Any, kernel: Any) -> Any:
    """Projects [batch, time, depth] with a kernel that is stored as a 1x1 convolution's."""
    return tf.tensordot(memory, tf.squeeze(kernel, [0, 1]), axes=1)


def attend(memory: Any, keys: Any, vector: Any, query: Any) -> Any:
    """The mean of `memory` over time, weighted by additive attention. Makes a "kernel" and "bias" for the query."""
    projected = tf.cast(linear(query, known_width(keys.shape, 3), True), keys.dtype)
    scores = tf.reduce_sum(vector * tf.tanh(keys + projected[:, None]), 2)
    weights = tf.cast(tf.nn.softmax(tf.cast(scores, tf.float32)), memory.dtype)
    return tf.reduce_sum(weights[:, :, None] * memory, 1)
