"""Python 2's discrete draws. It scaled `random()` where Python 3 takes bits, so one seed gave other shuffles."""

import math
from random import Random
from typing import Callable, Dict, Iterable, List, MutableSequence, Optional, Sequence, TypeVar

from tf1compat._neighbours.kinds import Number

Item = TypeVar("Item")


def _below(generator: Random, count: int) -> int:
    return int(generator.random() * count) if count < 2**53 else generator.randrange(count)


def randrange(generator: Random, start: Number, stop: Number = None, step: Number = 1) -> int:
    if stop is None:
        start, stop = 0, start
    if any(bound != int(bound) for bound in (start, stop, step)):
        raise ValueError(f"randrange needs whole numbers, not {start}, {stop} and {step}")
    count = -((int(start) - int(stop)) // int(step))
    if count <= 0:
        raise ValueError(f"empty range for randrange({start}, {stop}, {step})")
    return int(start) + int(step) * _below(generator, count)


def randint(generator: Random, a: Number, b: Number) -> int:
    return randrange(generator, a, b + 1)


def choice(generator: Random, seq: Sequence[Item]) -> Item:
    return seq[_below(generator, len(seq))]


def shuffle(generator: Random, x: MutableSequence[Item], random: Optional[Callable[[], float]] = None) -> None:
    draw = random or generator.random
    for last in range(len(x) - 1, 0, -1):
        chosen = int(draw() * (last + 1))
        x[last], x[chosen] = x[chosen], x[last]


def sample(generator: Random, population: Iterable[Item], k: int) -> List[Item]:
    pool = list(population)
    if not 0 <= k <= len(pool):
        raise ValueError("sample larger than population")
    # From a large population it drew until it had k distinct positions; from a small one, without replacement.
    small = 21 + (4 ** math.ceil(math.log(3 * k, 4)) if k > 5 else 0)
    if len(pool) > small and not hasattr(population, "keys"):
        positions: Dict[int, None] = {}
        while len(positions) < k:
            positions[_below(generator, len(pool))] = None
        return [pool[position] for position in positions]
    drawn = []
    for _ in range(k):
        position = _below(generator, len(pool))
        pool[position], pool[-1] = pool[-1], pool[position]
        drawn.append(pool.pop())
    return drawn
