"""The four calls of tf.contrib.quantize."""

import re
from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._legacy.contrib.quantize.folding import FoldBatchNorms
from tf1compat._legacy.contrib.quantize.inserting import Quantize
from tf1compat._types import Graph
from tf1compat.errors import InvalidValueError

_UPDATE = re.compile(r"(Resource)?(Sparse)?Apply[A-Z]")


def _rewrite(graph: Optional[Graph], is_training: bool, freeze_bn_delay: Optional[int], **options: Any) -> None:
    graph = graph or tf.get_default_graph()
    updates = sorted({op.type for op in graph.get_operations() if _UPDATE.match(op.type)})
    if updates:
        raise InvalidValueError(
            f"The graph already has the training ops {updates}, whose gradients would pass the quantizers by.\n"
            "Quantize after building the loss, and before calling minimize."
        )
    with graph.as_default():
        FoldBatchNorms(graph, is_training, freeze_bn_delay)
        Quantize(graph, is_training, **options)


def create_training_graph(input_graph: Optional[Graph] = None, quant_delay: Optional[int] = 0) -> None:
    _rewrite(input_graph, True, None, quant_delay=quant_delay)


def create_eval_graph(input_graph: Optional[Graph] = None) -> None:
    _rewrite(input_graph, False, None)


def experimental_create_training_graph(
    input_graph: Optional[Graph] = None,
    weight_bits: int = 8,
    activation_bits: int = 8,
    symmetric: bool = False,
    quant_delay: Optional[int] = 0,
    freeze_bn_delay: Optional[int] = None,
    scope: Optional[str] = None,
) -> None:
    levels = dict(weight_bits=weight_bits, activation_bits=activation_bits, symmetric=symmetric)
    _rewrite(input_graph, True, freeze_bn_delay, quant_delay=quant_delay, scope=scope, **levels)


def experimental_create_eval_graph(
    input_graph: Optional[Graph] = None,
    weight_bits: int = 8,
    activation_bits: int = 8,
    symmetric: bool = False,
    quant_delay: Optional[int] = None,
    scope: Optional[str] = None,
) -> None:
    levels = dict(weight_bits=weight_bits, activation_bits=activation_bits, symmetric=symmetric)
    _rewrite(input_graph, False, None, quant_delay=quant_delay, scope=scope, **levels)
