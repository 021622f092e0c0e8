"""Op seeds that are the same on every release: random ops are numbered in the order they are made."""

import itertools
import weakref
from typing import Any, Iterator, MutableMapping, Tuple

from tensorflow.core.framework.attr_value_pb2 import AttrValue

from tf1compat._backend import patches, tf

_SEED_LIMIT = 2**31 - 1
# Far from the small numbers that scripts choose as op seeds.
_FIRST_NUMBER = 2**30


def _outermost(graph: Any) -> Any:
    while graph.building_function:
        graph = getattr(graph, "outer_graph", None) or graph._outer_graph
    return graph


def serialize_enclosing_loops(graph: Any) -> None:
    """Iterations that overlap take a random op's draws in whichever order they reach it."""
    context = graph._get_control_flow_context()
    while context is not None:
        if context.IsWhileContext() and context.parallel_iterations != 1:
            context._parallel_iterations = 1
            for op in graph.get_operations():
                if op.type in ("Enter", "RefEnter") and op.get_attr("frame_name").decode() == context.name:
                    op._set_attr("parallel_iterations", AttrValue(i=1))
        context = context.outer_context


def fix_seeds(seed: int) -> None:
    """Overrides every graph's seed. An op seed that the script gives is kept."""
    counters: MutableMapping[Any, Iterator[int]] = weakref.WeakKeyDictionary()

    def derive(op_seed: Any) -> Tuple[int, Any]:
        graph = tf.get_default_graph()
        serialize_enclosing_loops(graph)
        if op_seed is None:
            op_seed = next(counters.setdefault(_outermost(graph), itertools.count(_FIRST_NUMBER)))
        op_seed %= _SEED_LIMIT
        # Kernels take a pair of zeros to mean "no seed".
        return (0, _SEED_LIMIT) if seed == 0 and not tf.is_tensor(op_seed) and op_seed == 0 else (seed, op_seed)

    patches.replace_seed_derivation(derive)
    patches.unfuse_shuffle_and_repeat()
