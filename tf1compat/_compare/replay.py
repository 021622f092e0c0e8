"""`run --replay`, in the script's process."""

import functools
import sys

from tf1compat._compare import follower, record, watcher


@functools.lru_cache(maxsize=None)
def _say_exhausted() -> None:
    print("tf1compat: the record holds no seeds for the random ops made from here on; they draw anew", file=sys.stderr)


def start(path: str) -> None:
    watcher.watch_seeds(follower.Draws(record.read_draws(path), _say_exhausted))
