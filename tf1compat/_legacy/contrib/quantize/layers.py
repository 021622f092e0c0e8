"""Finds the layers of a graph: a product with weights, then a bias, a shortcut and an activation where it has them."""

from typing import Dict, List, NamedTuple, Optional, Union

from tf1compat._legacy.contrib.quantize.patterns import GraphMatcher, MatchResult, OneofPattern, OpTypePattern, Pattern
from tf1compat._types import Graph, Op


def _op(types: str, *inputs: Union[Pattern, str]) -> Pattern:
    return OpTypePattern(types, inputs=inputs)


def _reading(types: str, operand: Pattern) -> Pattern:
    """An op with two inputs, either of which is `operand`."""
    return OpTypePattern(types, inputs=[operand, "*"], ordered_inputs=False)


def _either(*choices: Pattern) -> Pattern:
    return OneofPattern(choices)


_PRODUCTS, _SUMS = "Conv2D|DepthwiseConv2dNative|MatMul", "Add|AddV2"
_VARIABLE = _op("Variable|VariableV2")
_SHARD = _op("Identity", _VARIABLE)
_READ = _op("Identity", _either(_SHARD, _op("ConcatV2", _SHARD, "*", "*"), _VARIABLE))
_RESOURCE_READ, _FOLDED_WEIGHTS = _op("ReadVariableOp"), _op("Mul")
_PRODUCT = OpTypePattern(_PRODUCTS, inputs=["*", _either(_READ, _RESOURCE_READ, _FOLDED_WEIGHTS)], ordered_inputs=False)
_OUTPUT = _either(_op("BatchToSpaceND", _PRODUCT, "*", "*"), _PRODUCT)
_BIAS = _reading(f"{_SUMS}|BiasAdd", _OUTPUT)
_FOLDED_BIAS = _reading(_SUMS, _reading(_SUMS, _reading("Mul", _OUTPUT)))
_BIASED = _either(_BIAS, _FOLDED_BIAS, _op("Identity", _FOLDED_BIAS))
_SHORTCUT = _reading(_SUMS, _BIASED)
_ACTIVATION = _op("Identity|Relu|Relu6", _either(_BIASED, _SHORTCUT, _PRODUCT))
_LATE_SHORTCUT = OpTypePattern(_SUMS, inputs=["*", _ACTIVATION], ordered_inputs=False)
_SEPARABLE = _reading(_PRODUCTS, _OUTPUT)


class Layer(NamedTuple):
    product: Op
    weights: Optional[Op]
    result: Op
    bias: Optional[Op] = None
    shortcut: Optional[Op] = None  # added before the activation
    late_shortcut: Optional[Op] = None  # added after it


def _first(found: MatchResult, *parts: Pattern) -> Optional[Op]:
    return next(filter(None, map(found.get_op, parts)), None)


def _only_names_a_batch_norms_input(op: Op) -> bool:
    readers = [reader.type for reader in op.outputs[0].consumers()]
    return op.type == "Identity" and readers in (["FusedBatchNorm"], ["FusedBatchNormV3"])


def find_layers(graph: Graph) -> List[Layer]:
    """Each product counts once, in the longest pattern that it is part of."""
    layers: Dict[Op, Layer] = {}
    for pattern in (_LATE_SHORTCUT, _ACTIVATION, _either(_BIAS, _FOLDED_BIAS), _SEPARABLE):
        for found in GraphMatcher(pattern).match_graph(graph):
            product, bias = found.get_op(_PRODUCT), _first(found, _BIAS, _FOLDED_BIAS)
            result = found.get_op(_ACTIVATION) or bias or product
            if not product or not result or (pattern is _ACTIVATION and _only_names_a_batch_norms_input(result)):
                continue
            weights = _first(found, _READ, _RESOURCE_READ, *([] if pattern is _SEPARABLE else [_FOLDED_WEIGHTS]))
            shortcuts = found.get_op(_SHORTCUT), found.get_op(_LATE_SHORTCUT)
            layers.setdefault(product, Layer(product, weights, result, bias, *shortcuts))
    return list(layers.values())
