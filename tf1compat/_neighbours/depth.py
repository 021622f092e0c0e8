"""Room for walks over deep syntax trees: a sum of n terms, or a chain of n `elif`, is n levels deep."""

import sys
import threading
from typing import Callable, TypeVar

Result = TypeVar("Result")

# Python compiles a few thousand levels, and a walk takes up to four frames for each.
_FRAMES = 30_000
_STACK_BYTES = 128 << 20
_ONE_AT_A_TIME = threading.Lock()
_THREAD_NAME = "tf1compat-deep"


def with_room(work: Callable[[], Result]) -> Result:
    """Runs `work` under a higher recursion limit, on a stack that is large enough for it."""
    from concurrent.futures import ThreadPoolExecutor

    if threading.current_thread().name.startswith(_THREAD_NAME):
        return work()
    with _ONE_AT_A_TIME:
        limit, stack_bytes = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
        sys.setrecursionlimit(max(limit, _FRAMES))
        try:
            with ThreadPoolExecutor(1, _THREAD_NAME) as thread:
                return thread.submit(work).result()
        finally:
            sys.setrecursionlimit(limit)
            threading.stack_size(stack_bytes)


def with_room_if_needed(work: Callable[[], Result]) -> Result:
    """For work that may be started over."""
    try:
        return work()
    except RecursionError:
        pass
    return with_room(work)
