"""The helpers that benchmarks of cells import."""

import itertools
import timeit
from typing import Dict, Iterable, Iterator, Mapping

from tf1compat._backend import tf
from tf1compat._types import Op

_WARM_UP_RUNS = 2


def dict_product(dicts: Mapping[str, Iterable[object]]) -> Iterator[Dict[str, object]]:
    """Every way to choose one of the values for each key."""
    return (dict(zip(dicts, choice)) for choice in itertools.product(*dicts.values()))


def seconds_per_run(op: Op, sess: tf.Session, num_runs: int = 50) -> float:
    timer = timeit.Timer(lambda: sess.run(op))
    timer.timeit(_WARM_UP_RUNS)
    return timer.timeit(num_runs) / num_runs
