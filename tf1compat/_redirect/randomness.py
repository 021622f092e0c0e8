"""Seeds Python and NumPy."""

import contextlib
import importlib
from typing import Iterator

from tf1compat._redirect import settings


def seed(value: int) -> None:
    for name in ("random", "numpy.random"):
        importlib.import_module(name).seed(value)


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """Takes back, under a seed, what is drawn inside: each release of TensorFlow draws another amount on import."""
    if settings.active is None or settings.active.seed is None:
        yield
        return
    python, numpy = importlib.import_module("random"), importlib.import_module("numpy.random")
    states = python.getstate(), numpy.get_state()
    try:
        yield
    finally:
        python.setstate(states[0])
        numpy.set_state(states[1])
