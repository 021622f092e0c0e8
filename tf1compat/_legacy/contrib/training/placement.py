"""Strategies by which tf.train.replica_device_setter picks a parameter server."""

import hashlib
from typing import Any, Callable

from tf1compat._backend import tf
from tf1compat.errors import InvalidValueError


class RandomStrategy:
    """Scatters ops by a hash of their names, so that all workers agree."""

    def __init__(self, num_ps_tasks: int, seed: int = 0) -> None:
        self._count, self._seed = num_ps_tasks, seed

    def __call__(self, op: Any) -> int:
        digest = hashlib.md5(f"{op.name}_{self._seed:d}".encode()).digest()
        return int.from_bytes(digest, "big") % self._count


class GreedyLoadBalancingStrategy:
    """Gives each op to the task that has the least load so far."""

    def __init__(self, num_tasks: int, load_fn: Callable[[Any], float]) -> None:
        self._loads, self._weigh = [0.0] * num_tasks, load_fn

    def __call__(self, op: Any) -> int:
        idlest = self._loads.index(min(self._loads))
        self._loads[idlest] += self._weigh(op)
        return idlest


def byte_size_load_fn(op: Any) -> int:
    """The size of an op's one output."""
    if len(op.outputs) != 1:
        raise InvalidValueError(f"byte_size_load_fn needs an op with one output; {op.name} has {len(op.outputs)}.")
    (value,) = op.outputs
    shape = value.shape if value.shape.is_fully_defined() else tf.TensorShape(op.get_attr("shape"))
    shape.assert_is_fully_defined()
    return value.dtype.size * shape.num_elements()
