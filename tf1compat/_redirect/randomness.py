"""Seeds Python and NumPy, and keeps imports from drawing on them."""

import contextlib
import importlib
import random
import sys
import threading
from typing import Iterator

from tf1compat._redirect import settings


def seed(value: int) -> None:
    for name in ("random", "numpy.random"):
        importlib.import_module(name).seed(value)


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """Takes back what is drawn inside. Importing 1.15 drew nothing; some packages that later releases load do."""
    is_seeded = settings.active is not None and settings.active.seed is not None
    if threading.active_count() > 1 and not is_seeded:
        # Another thread's draws would be repeated.
        yield
        return
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        numpy = sys.modules.get("numpy.random")
        if numpy is not None:
            stack.callback(numpy.set_state, numpy.get_state())
        yield
