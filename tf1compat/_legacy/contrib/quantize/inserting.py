"""Puts quantizers on the weights and the results of layers, and on the arithmetic that follows them."""

import functools
from typing import Any, Collection, Optional, Set

from tf1compat._backend import tf
from tf1compat._graph.walks import reachable
from tf1compat._legacy.contrib.graph_editor.rewiring import reroute
from tf1compat._legacy.contrib.quantize import quantizers
from tf1compat._legacy.contrib.quantize.common import InputToOps, quantization_step, scope_of
from tf1compat._legacy.contrib.quantize.layers import find_layers
from tf1compat._types import Graph, Op
from tf1compat.errors import InvalidValueError

_ARITHMETIC = {"Add", "AddV2", "Mul"}
_CLIPS = {"Relu", "Relu6"}
_KEEP_LEVELS = {"BatchToSpaceND", "Identity", "Max", "MaxPool", "Reshape", "SpaceToBatchND"}


def _is_quantized_later(producer: Op) -> bool:
    def onward(op: Op) -> Any:
        return op.outputs[0].consumers() if op is producer or op.type in ("Identity", "Reshape") else ()

    later = reachable([producer], onward) - {producer}
    return any(op.type.startswith("FakeQuantWithMinMax") and not op.type.endswith("Gradient") for op in later)


def insert_quantizer(
    context: str,
    name: str,
    producer: Op,
    consumers: Collection[Op],
    is_training: bool,
    moving_avg: bool = True,
    init_min: float = -6.0,
    init_max: float = 6.0,
    bits: int = 8,
    symmetric: bool = False,
    ema_decay: float = 0.999,
    quant_delay: Optional[int] = None,
    vars_collection: str = tf.GraphKeys.GLOBAL_VARIABLES,
    narrow_range: bool = False,
    producer_scope: Optional[str] = None,
    consumer_scope: Optional[str] = None,
) -> None:
    """Does nothing if one of the ops lies outside its scope."""
    placed = [(producer, producer_scope), *((op, consumer_scope) for op in consumers)]
    if not all(op.name.startswith(scope or "") for op, scope in placed) or _is_quantized_later(producer):
        return
    name, current = f"{context}/{name}".lstrip("/"), f"{tf.get_default_graph().get_name_scope()}/"
    name = name[len(current) :] if name.startswith(current) else name
    exact = producer.outputs[0]
    settings: Any = dict(is_training=is_training, num_bits=bits, narrow_range=narrow_range, symmetric=symmetric)
    settings.update(init_min=init_min, init_max=init_max, vars_collection=vars_collection, name_prefix=name)
    if moving_avg:
        result = rounded = quantizers.MovingAvgQuantize(exact, ema_decay=ema_decay, **settings)
    else:
        result = rounded = quantizers.LastValueQuantize(exact, **settings)
    if quant_delay and quant_delay > 0:
        has_begun = tf.greater_equal(quantization_step(), quant_delay, f"{name}/activate_quant")
        result = tf.cond(has_begun, lambda: rounded, lambda: exact, name=f"{name}/delayed_quant")
    if reroute(result, exact, consumers) < len(consumers):
        raise InvalidValueError(f"Not all of {[op.name for op in consumers]} read {exact.name}, so {name} is cut off.")


def _works_on_quantized(op: Op, done: Set[Op]) -> bool:
    """Whether `op` is arithmetic on quantized values whose result neither a quantizer nor a relu takes care of."""
    if op in done or op.type not in _ARITHMETIC:
        return False
    readers = op.outputs[0].consumers()
    if len(readers) == 1 and readers[0].type in _CLIPS:
        return False
    for operand in op.inputs:
        source = operand.op
        while source.type in _KEEP_LEVELS:
            source = source.inputs[0].op
        if source.type == "FakeQuantWithMinMaxVars" or "delayed_quant/Merge" in source.name:
            return True
        if source.type in _ARITHMETIC and any(_works_on_quantized(tensor.op, done) for tensor in source.inputs):
            return True
    return False


def Quantize(
    graph: Graph,
    is_training: bool,
    weight_bits: int = 8,
    activation_bits: int = 8,
    symmetric: bool = False,
    ema_decay: float = 0.999,
    quant_delay: Optional[int] = None,
    vars_collection: str = tf.GraphKeys.GLOBAL_VARIABLES,
    scope: Optional[str] = None,
) -> None:
    scope = scope and scope.rstrip("/") + "/"
    common: Any = dict(ema_decay=ema_decay, quant_delay=quant_delay, vars_collection=vars_collection)
    readers = InputToOps(graph).ConsumerOperations
    done: Set[Op] = set()

    def after(op: Op, context: str, name: str, **options: Any) -> None:
        options = {"bits": activation_bits, "symmetric": symmetric, "producer_scope": scope, **common, **options}
        insert_quantizer(context, name, op, readers(op), is_training, **options)

    for layer in find_layers(graph):
        own = scope_of(layer.product.name)
        outer = scope_of(own) if layer.shortcut else own
        if layer.weights:
            for_weights = functools.partial(after, moving_avg=False, narrow_range=True, bits=weight_bits)
            for_weights(layer.weights, own, "weights_quant", producer_scope=None, consumer_scope=scope)
        after(layer.result, outer, "act_quant", init_min=0.0)
        done.add(layer.result)
        if layer.shortcut and layer.bias:
            after(layer.bias, own, "conv_quant", consumer_scope=scope)
            done.add(layer.bias)
            if not any(op.type in _CLIPS or op.type == "Identity" for op in readers(layer.shortcut)):
                after(layer.shortcut, outer, "add_quant", consumer_scope=scope)
                done.add(layer.shortcut)
        if layer.late_shortcut and not any(op.type in _CLIPS for op in readers(layer.late_shortcut)):
            after(layer.late_shortcut, scope_of(layer.late_shortcut.name), "post_activation_bypass_quant")
            done.add(layer.late_shortcut)
    readers = InputToOps(graph).ConsumerOperations
    for op in graph.get_operations():
        if _works_on_quantized(op, done):
            after(op, op.name, f"activation_{op.type}_quant", symmetric=False)
