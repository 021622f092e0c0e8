"""Takes the rounding out of long float32 sums. Like the recorder, this runs in the reference interpreter too.

Batch norm adds up a whole batch of images one number after another, and each release's kernel errs in its own way, by
enough to flip ReLUs. The kernel still runs. Its result gives way to the one in float64 only if rounding can explain the
gap, so a kernel that computes something else still shows.
"""

import functools
import weakref

import numpy as np

if __package__:
    from . import probes, releases
else:
    import probes  # type: ignore[no-redef]
    import releases  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, MutableMapping, Optional, Sequence, Tuple  # noqa: F401

    from numpy import ndarray as Array  # noqa: F401

    from tf1compat._types import Graph, Op, Tensor  # noqa: F401

    #: For each output: its value in float64, and the magnitude that its rounding is in proportion to.
    Exact = List[Tuple[Array, Array]]

#: A sum of fewer terms is left alone: the nudged runs cover its rounding.
LONG = 1024
#: Each addition may err by half a last digit, but no more than this is ever put down to rounding.
_PER_TERM, _AT_MOST = 2.0**-24, 0.02
_GRADIENT = "Tf1compatExactSums"
#: For each graph: the name of each op that we have added, and that of the op whose results it corrects.
_added = weakref.WeakKeyDictionary()  # type: MutableMapping[Graph, Dict[str, str]]


def _all_but_channels(settings, array):
    # type: (Dict[str, Any], Array) -> Tuple[int, ...]
    channels = 1 if settings["data_format"].startswith(b"NC") else array.ndim - 1
    return tuple(axis for axis in range(array.ndim) if axis != channels)


def _total(terms, axes):
    # type: (Array, Tuple[int, ...]) -> Tuple[Array, Array]
    return terms.sum(axes, "float64", keepdims=True), np.abs(terms).sum(axes, "float64", keepdims=True)


def _sum(settings, terms, axes):
    # type: (Dict[str, Any], Array, Array) -> Exact
    return [_total(terms, tuple({int(axis) % terms.ndim for axis in np.ravel(axes)}))]


def _mean(settings, terms, axes):
    # type: (Dict[str, Any], Array, Array) -> Exact
    total, magnitude = _sum(settings, terms, axes)[0]
    return [(total * total.size / terms.size, magnitude * total.size / terms.size)]


def _bias_gradient(settings, gradient):
    # type: (Dict[str, Any], Array) -> Exact
    return [_total(gradient, _all_but_channels(settings, gradient))]


def _standardized(settings, x):
    # type: (Dict[str, Any], Array) -> Tuple[Array, Array, Array, Array]
    """x as batch norm scales it, its mean, its variance, and what it was divided by."""
    axes = _all_but_channels(settings, x)
    mean = x.mean(axes, "float64", keepdims=True)
    centered = x - mean
    variance = np.square(centered).mean(axes, keepdims=True)
    spread = np.sqrt(variance + settings["epsilon"])
    centered /= spread
    return centered, mean, variance, spread


def _batch_norm(settings, x, scale, offset, old_mean, old_variance):
    # type: (Dict[str, Any], Array, Array, Array, Array, Array) -> Exact
    y, mean, variance, spread = _standardized(settings, x)
    y *= scale.reshape(mean.shape)
    y += offset.reshape(mean.shape)
    count, share = x.size // mean.size, settings.get("exponential_avg_factor", 1.0)
    variance = variance * count / (count - 1)
    if share != 1:
        mean = share * mean + (1 - share) * old_mean.reshape(mean.shape)
        variance = share * variance + (1 - share) * old_variance.reshape(mean.shape)
    return [(y, y), (mean, np.abs(mean) + spread), (variance, variance)]


def _batch_norm_gradient(settings, gradient, x, scale):
    # type: (Dict[str, Any], Array, Array, Array) -> Exact
    standard, mean, _, spread = _standardized(settings, x)
    axes, count = _all_but_channels(settings, x), x.size // mean.size
    of_scale, of_offset = _total(gradient * standard, axes), _total(gradient, axes)
    factor = scale.reshape(mean.shape) / spread
    of_x = (gradient - (of_offset[0] + standard * of_scale[0]) / count) * factor
    return [(of_x, gradient * factor), of_scale, of_offset]


def _product(settings, a, b):
    # type: (Dict[str, Any], Array, Array) -> Exact
    a, b = (one.T if settings["transpose_" + name] else one for one, name in ((a, "a"), (b, "b")))
    return [(np.dot(a.astype("float64"), b.astype("float64")), np.dot(np.abs(a), np.abs(b)))]


def _filter_gradient(settings, x, shape, gradient):
    # type: (Dict[str, Any], Array, Array, Array) -> Exact
    """Of a convolution: for each place in the filter, what it saw times the gradient, summed over all the images."""
    axes = _all_but_channels(settings, x)
    order, padding = axes + tuple(set(range(x.ndim)) - set(axes)), [(0, 0)] * x.ndim
    strides, dilations = settings["strides"], settings.get("dilations", [1] * x.ndim)
    for axis, size in zip(axes[1:], shape):
        lacking = (gradient.shape[axis] - 1) * strides[axis] + (size - 1) * dilations[axis] + 1 - x.shape[axis]
        padding[axis] = max(lacking, 0) // 2, max(lacking + 1, 0) // 2
    x = np.pad(x, np.reshape(settings.get("explicit_paddings") or padding, (-1, 2)), "constant")
    rows = gradient.transpose(order).astype("float64").reshape(-1, shape[-1])
    total, magnitudes = np.zeros(shape), np.abs(rows).sum(0)
    for place in np.ndindex(*shape[:-2]):
        window = [slice(None)] * x.ndim
        for axis, offset in zip(axes[1:], place):
            start = offset * dilations[axis]
            window[axis] = slice(start, start + gradient.shape[axis] * strides[axis], strides[axis])
        seen = x[tuple(window)].transpose(order).astype("float64").reshape(len(rows), -1, shape[-2])
        # Each group of output channels has its own group of input channels.
        groups = np.split(rows, seen.shape[1], 1)
        total[place] = np.hstack([np.dot(seen[:, number].T, group) for number, group in enumerate(groups)])
    return [(total, np.broadcast_to(np.abs(x).mean() * magnitudes, total.shape))]


#: Type of op: its arithmetic, and how many of its inputs and outputs that has.
_KERNELS = {
    "BiasAddGrad": (_bias_gradient, 1, 1),
    "Conv2DBackpropFilter": (_filter_gradient, 3, 1),
    "Conv3DBackpropFilterV2": (_filter_gradient, 3, 1),
    "MatMul": (_product, 2, 1),
    "Mean": (_mean, 2, 1),
    "Sum": (_sum, 2, 1),
}  # type: Dict[str, Tuple[Callable[..., Exact], int, int]]
for _version in ("", "V2", "V3"):
    _KERNELS["FusedBatchNorm" + _version] = _batch_norm, 5, 3
    _KERNELS["FusedBatchNormGrad" + _version] = _batch_norm_gradient, 3, 3
_SETTINGS = (
    "data_format dilations epsilon explicit_paddings exponential_avg_factor is_training strides transpose_a transpose_b"
).split()


def _settings(op):
    # type: (Op) -> Dict[str, Any]
    present = op.node_def.attr
    return dict({name: op.get_attr(name) for name in _SETTINGS if name in present}, type=op.type)


def _operands(op):
    # type: (Op) -> List[Tensor]
    """The inputs of its arithmetic, and then the outputs."""
    _, inputs, outputs = _KERNELS[op.type]
    return list(op.inputs)[:inputs] + op.outputs[:outputs]


def _terms(settings, shapes):
    # type: (Dict[str, Any], Sequence[Sequence[int]]) -> float
    """How many go into each sum, by the shapes of the operands."""
    if settings["type"] == "MatMul":
        return shapes[0][not settings["transpose_a"]]
    if "strides" in settings:
        return np.prod(shapes[2], dtype=float) / max(shapes[-1][-1], 1)
    return np.prod(shapes[0], dtype=float) / max(np.prod(shapes[-1], dtype=float), 1)


def may_be_long(op):
    # type: (Op) -> bool
    """By what is known before it runs."""
    if op.type not in _KERNELS or op.outputs[0].dtype.name != "float32" or not _settings(op).get("is_training", True):
        return False
    shapes = [tensor.shape.as_list() if tensor.shape.ndims is not None else [None, None] for tensor in _operands(op)]
    at_most = [[LONG if length is None else length for length in shape] for shape in shapes[:-1]]
    return _terms(_settings(op), at_most + [[length or 1 for length in shapes[-1]]]) >= LONG


def when_long(op, tell):
    # type: (Op, Callable[[], None]) -> Op
    """An op that calls `tell` if the sums of `op` turn out long."""
    settings = _settings(op)

    def look(*arrays):
        # type: (*Array) -> None
        if _terms(settings, [np.shape(array) for array in arrays]) >= LONG:
            tell()

    return probes.attach(look, _operands(op))


def _length(array):
    # type: (Array) -> float
    return float(np.sqrt(np.square(array, dtype="float64").sum()))


def _corrected(settings, *arrays):
    # type: (Dict[str, Any], *Array) -> List[Array]
    """The outputs of a kernel, given its operands."""
    arithmetic, count, _ = _KERNELS[settings["type"]]
    inputs, outputs = arrays[:count], [np.array(output) for output in arrays[count:]]
    terms = _terms(settings, [np.shape(array) for array in arrays])
    if terms < LONG or not outputs[0].size:
        return outputs
    with np.errstate(all="ignore"):
        wide = [(value.reshape(own.shape), size) for own, (value, size) in zip(outputs, arithmetic(settings, *inputs))]
        share = min(terms * _PER_TERM, _AT_MOST)
        if all(_length(own - value) <= share * _length(size) for own, (value, size) in zip(outputs, wide)):
            return [value.astype("float32") for value, _ in wide]
    return outputs


def _correct(op):
    # type: (Op) -> None
    own = op.outputs[: _KERNELS[op.type][2]]
    consumers = {consumer for tensor in own for consumer in tensor.consumers()}
    function = functools.partial(_corrected, _settings(op))
    with op.graph.gradient_override_map({"PyFuncStateless": _GRADIENT}):
        added = probes.attach(function, _operands(op), [tensor.dtype for tensor in own])
    added._control_flow_context = op._control_flow_context
    _added.setdefault(op.graph, {})[added.name] = op.name
    for old, new in zip(own, added.outputs):
        new.set_shape(old.shape)
    for consumer in consumers:
        for position, tensor in enumerate(list(consumer.inputs)):
            if tensor.op is op and tensor.value_index < len(own):
                consumer._update_input(position, added.outputs[tensor.value_index])


def correct_new_ops(graph):
    # type: (Graph) -> None
    """To be called before a session has seen them."""
    for op in filter(may_be_long, probes.new_ops(graph, "sums")):
        _correct(op)


def origin(op):
    # type: (Op) -> Op
    """The script's op, given one that corrects it."""
    name = _added.get(op.graph, {}).get(op.name)
    return op.graph.get_operation_by_name(name) if name else op


def exact(tensor):
    # type: (Tensor) -> Tensor
    """What stands for one of the script's tensors: a corrected one, or itself."""
    if tensor.graph in _added and tensor.op.type in _KERNELS:
        for consumer in tensor.consumers():
            if origin(consumer) is tensor.op:
                return consumer.outputs[tensor.value_index]
    return tensor


def install():
    # type: () -> None
    """For what a script builds after its first session call: gradients pass our ops."""
    tf = releases.tensorflow()
    tf.RegisterGradient(_GRADIENT)(lambda op, *gradients: [None] * (len(op.inputs) - len(gradients)) + list(gradients))


def added_to(graph):
    # type: (Graph) -> int
    return len(_added.get(graph, ()))
