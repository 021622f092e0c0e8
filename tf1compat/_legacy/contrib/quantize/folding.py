"""Moves each batch norm's scale into the weights before it, as an inference engine will, so that those get quantized.

The names of the new ops are 1.15's, because the quantizers' variables are named after them.
"""

import re
from typing import Any, List, NamedTuple, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib import editing
from tf1compat._legacy.contrib.graph_editor.rewiring import reroute
from tf1compat._legacy.contrib.quantize.common import SKIPPED_PREFIXES, quantization_step, scope_of
from tf1compat._legacy.contrib.quantize.patterns import GraphMatcher, OneofPattern, OpTypePattern
from tf1compat._legacy.drift import add
from tf1compat._types import Graph, Op, Tensor
from tf1compat.errors import InvalidValueError

_LAYER = OpTypePattern("Conv2D|DepthwiseConv2dNative|MatMul")
_SPREAD = OpTypePattern("BatchToSpaceND", inputs=[_LAYER, "*", "*"])
_LAYER_OUTPUT = OneofPattern([_LAYER, _SPREAD])
_NAMED_OUTPUT = OneofPattern([OpTypePattern("Identity", inputs=[_LAYER_OUTPUT]), _LAYER_OUTPUT])
_AS_IMAGE = OpTypePattern("Reshape", inputs=[_NAMED_OUTPUT, "*"])
_FUSED = OpTypePattern("FusedBatchNorm|FusedBatchNormV3", inputs=[OneofPattern([_AS_IMAGE, _NAMED_OUTPUT]), *"****"])
_RESHAPED = OpTypePattern("Reshape", inputs=[_FUSED, "*"])
_UNFUSED_END = re.compile(r"(.*)BatchNorm/batchnorm(_\d+)?/add_1")
_GRADIENT = "FoldFusedBatchNormGrad"


@tf.RegisterGradient(_GRADIENT)
def _gradient_of_moments(op: Op, _: Any, to_mean: Tensor, to_variance: Tensor, *unused: Any) -> Any:
    """Once folded, a fused batch norm only supplies the batch's mean and unbiased variance."""
    values, mean = op.inputs[0], op.outputs[1]
    count = tf.cast(tf.size(values) // tf.size(mean), tf.float32)
    return [to_mean / count + (values - mean) * (2 * to_variance / (count - 1)), *[None] * 4]


class _Correction(NamedTuple):
    """Weights are scaled by the moving variance, which is steady. The output is then set right for the batch."""

    weights: Tensor
    factor: Tensor
    offset: Tensor


def _moving(statistic: Tensor) -> Optional[Tuple[Tensor, Op]]:
    """The moving average that follows `statistic`, and the product `(average - statistic) * rate` that moves it."""
    gaps = [op for op in statistic.consumers() if op.type == "Sub" and op.inputs[1] is statistic]
    steps = [(gap.inputs[0], op) for gap in gaps for op in gap.outputs[0].consumers() if op.type == "Mul"]
    return steps[-1] if steps else None


def _correction(
    name: str, moments: List[Tensor], followed: List[Tensor], gamma: Any, epsilon: Any, freeze_after: Optional[int]
) -> _Correction:
    averages = [found for found in map(_moving, followed) if found]
    if len(averages) != 2:
        raise InvalidValueError(
            f"The batch norm that reads {followed[0].op.inputs[0].name} trains, but its moving averages were not found."
            "\nBuild it with slim.batch_norm or tf.layers.batch_normalization, and a Python bool for training."
        )
    (moving_mean, _), (moving_variance, _) = averages
    with tf.name_scope(name):
        steady, current = tf.rsqrt(moving_variance + epsilon), tf.rsqrt(moments[1] + epsilon)
        ratio = tf.identity(tf.divide(steady, current, "scale_compute"), "correction_scale")
        inverse = tf.reciprocal(ratio, "reciprocal_compute")
        if freeze_after is None:
            return _Correction(ratio, inverse, tf.zeros(ratio.shape))
        shift = tf.multiply(gamma, moments[0] * current - moving_mean * steady, "offset_compute")
        frozen = tf.greater_equal(quantization_step(), freeze_after, "use_moving_average")

        def once_frozen(then: Any, before: Any, name: str) -> Tensor:
            return tf.cond(frozen, lambda: then, lambda: before, name=name)

        for (_, step), label in zip(averages, ("mean", "var")):
            rate = step.inputs[1]
            reroute(once_frozen(0.0, rate, f"freeze_moving_{label}"), rate, [step])
        factor = once_frozen(tf.ones(ratio.shape), inverse, "correction_recip")
        return _Correction(ratio, factor, once_frozen(shift, tf.zeros(ratio.shape), "correction_offset"))


def _per_weight(layer: Op, vector: Tensor, name: str = "scale_reshape") -> Tensor:
    return tf.reshape(vector, layer.inputs[1].shape[2:], name) if layer.type == "DepthwiseConv2dNative" else vector


def _fold(
    layer: Op, spread: Optional[Op], scale: Tensor, bias: Tensor, fix: Optional[_Correction], at: str, flat: bool
) -> Tensor:
    """The layer again, with scaled weights. The new ops lie in the scope `at`; if `flat`, directly in it."""

    def again(op: Op, *inputs: Tensor) -> Tensor:
        below = op.name[len(at) :] if op.name.startswith(at) and not flat else op.name.rpartition("/")[2]
        name = op.graph.unique_name(f"{below}_Fold")
        node = tf.NodeDef(name=name, op=op.type, device=op.device, attr=op.node_def.attr)
        return editing.op_like(op, node, op.graph, inputs).outputs[0]

    weights = layer.inputs[1]
    with tf.name_scope(at):
        if fix:
            weights = tf.multiply(_per_weight(layer, fix.weights, "correction_reshape"), weights, "correction_mult")
        output = again(layer, layer.inputs[0], tf.multiply(weights, scale, "mul_fold"))
        if spread:
            output = again(spread, output, *spread.inputs[1:])
        if fix:
            output = add(tf.multiply(fix.factor, output, "post_conv_mul"), fix.offset, "correction_add")
        return add(output, bias, "add_fold")


def _fold_fused(norm: Op, layer: Op, spread: Optional[Op], output: Tensor, freeze_after: Optional[int]) -> None:
    _, gamma, beta, mean, variance = norm.inputs
    epsilon, fix = norm.get_attr("epsilon"), None
    at = "".join(layer.name.rpartition("/")[:2])
    if norm.get_attr("is_training"):
        editing.set_gradient(norm, _GRADIENT)
        mean, unbiased = followed = norm.outputs[1:3]
        with tf.name_scope("".join(norm.name.rpartition("/")[:2])):
            count = tf.cast(tf.size(layer.outputs[0]) / tf.size(mean), tf.float32)
            variance = tf.multiply(unbiased, (count - 1) / count, "Undo_Bessel_Correction")
    with tf.name_scope(f"{at}BatchNorm_Fold/"):
        scale = gamma * tf.rsqrt(variance + epsilon)
        bias = tf.subtract(beta, mean * scale, "bias")
        if norm.get_attr("is_training"):
            fix = _correction("batch_norm_correction", [mean, variance], followed, gamma, epsilon, freeze_after)
        scale = _per_weight(layer, scale)
    reroute(_fold(layer, spread, scale, bias, fix, at, flat=True), output)


def _fold_unfused(end: Op, at: str, is_training: bool, freeze_after: Optional[int]) -> None:
    """`end` is the sum in `x * scale + (beta - mean * scale)`, where `scale = rsqrt(variance + epsilon) * gamma`."""
    scaled, bias = end.inputs
    values, scale = scaled.op.inputs
    below = _NAMED_OUTPUT.match(values.op, values)
    layer = below and below.get_op(_LAYER)
    if not below or not layer:
        raise InvalidValueError(
            f"{scope_of(scope_of(end.name))} follows a {values.op.type}, into which it cannot be folded.\n"
            "Put it right after a convolution or a matmul without a bias, or pass fused=True."
        )
    root, gamma = scale.op.inputs if scale.op.type == "Mul" else (scale, 1.0)
    variance, epsilon = root.op.inputs[0].op.inputs
    # Without a beta, the bias is `-mean * scale`.
    mean = bias.op.inputs[1].op.inputs[0] if bias.op.type == "Sub" else bias.op.inputs[0].op.inputs[0]
    fix = None
    if is_training and _moving(mean):
        moments = [mean, variance]
        fix = _correction(f"{at}batch_norm_correction", moments, moments, gamma, epsilon, freeze_after)
    with tf.name_scope(at):
        scale = _per_weight(layer, scale)
    reroute(_fold(layer, below.get_op(_SPREAD), scale, bias, fix, at, flat=False), end.outputs[0])


def FoldBatchNorms(graph: Graph, is_training: bool, freeze_batch_norm_delay: Optional[int] = None) -> None:
    folded = set()
    with graph.as_default():
        for found in list(GraphMatcher(OneofPattern([_RESHAPED, _FUSED])).match_graph(graph)):
            norm, layer = found.get_op(_FUSED), found.get_op(_LAYER)
            last = found.get_op(_RESHAPED) if layer and layer.type == "MatMul" else norm
            if norm and layer and last and layer not in folded and last.outputs[0].consumers():
                folded.add(layer)
                _fold_fused(norm, layer, found.get_op(_SPREAD), last.outputs[0], freeze_batch_norm_delay)
        for op in graph.get_operations():
            name = _UNFUSED_END.fullmatch(op.name)
            if name and not op.name.startswith(SKIPPED_PREFIXES) and op.outputs[0].consumers():
                _fold_unfused(op, name.group(1), is_training, freeze_batch_norm_delay)
