"""Op seeds that are the same on every release: random ops are numbered in the order they are made."""

import itertools
import weakref
from typing import Iterator, MutableMapping, Optional, Tuple

from tensorflow.python.framework import random_seed

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._backend.session import hook, op_seeds
from tf1compat._types import Graph, TensorLike

_SEED_LIMIT = 2**31 - 1


def get_seed(op_seed: TensorLike) -> Tuple[Optional[int], TensorLike]:
    """`tf.get_seed`, as replaced."""
    return random_seed.get_seed(op_seed)


def _outermost(graph: Graph) -> Graph:
    while graph.building_function:
        graph = getattr(graph, "outer_graph", None) or graph._outer_graph
    return graph


def fix_seeds(seed: int) -> None:
    """Overrides every graph's seed. An op seed that the script gives is kept."""
    counters: MutableMapping[Graph, Iterator[int]] = weakref.WeakKeyDictionary()

    def derive(op_seed: TensorLike) -> Tuple[int, TensorLike]:
        graph = tf.get_default_graph()
        op_seeds.serialize_enclosing_loops(graph)
        if op_seed is None:
            op_seed = next(counters.setdefault(_outermost(graph), itertools.count(op_seeds.FIRST_OP_SEED)))
        op_seed %= _SEED_LIMIT
        # Kernels take a pair of zeros to mean "no seed".
        return (0, _SEED_LIMIT) if seed == 0 and not tf.is_tensor(op_seed) and op_seed == 0 else (seed, op_seed)

    if "seeds" not in _patches.applied:
        op_seeds.unfuse_shuffle_and_repeat()
    _patches.replace("seeds", random_seed, "get_seed", derive)
    hook.order_keras(fully=True)
