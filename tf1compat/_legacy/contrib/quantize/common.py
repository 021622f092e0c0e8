"""What folding and inserting share."""

import collections
from typing import DefaultDict, Set

from tf1compat._backend import tf
from tf1compat._types import Graph, Op, Tensor

#: Ops under these names serve training or summaries, and go on reading unquantized values.
SKIPPED_PREFIXES = ("Adagrad/", "Const_", "HistogramSummary", "RMSProp/", "ScalarSummary", "gradients/")
_STEP = "fake_quantization_step"


class InputToOps:
    """Who read what when this was made."""

    def __init__(self, graph: Graph) -> None:
        self.mapping: DefaultDict[Tensor, Set[Op]] = collections.defaultdict(set)
        for op in graph.get_operations():
            for tensor in () if op.name.startswith(SKIPPED_PREFIXES) else op.inputs:
                self.mapping[tensor].add(op)

    def ConsumerOperations(self, producer_op: Op) -> Set[Op]:
        return {reader for tensor in producer_op.outputs for reader in self.mapping[tensor]}


def quantization_step() -> Tensor:
    """Counts the runs that use it. A graph has one."""
    graph = tf.get_default_graph()
    try:
        return graph.get_tensor_by_name(f"{_STEP}/Identity:0")
    except KeyError:
        pass
    with graph.name_scope(None):
        shared = tf.VariableAggregation.ONLY_FIRST_REPLICA
        count = tf.get_variable(_STEP, [], tf.int64, tf.zeros_initializer(), trainable=False, aggregation=shared)
        with graph.name_scope(f"{count.op.name}/"):
            return tf.identity(tf.assign_add(count, 1))


def scope_of(name: str) -> str:
    return name.rpartition("/")[0]
