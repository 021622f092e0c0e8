"""The fast `Session.run`, and the tuner."""

import functools
import os


def is_on() -> bool:
    return os.environ.get("TF1COMPAT_FAST_RUN", "").strip() != "0"


@functools.lru_cache(maxsize=None)
def start() -> None:
    """Gives every session of the process the fast `run`, unless it is switched off."""
    if is_on():
        from tf1compat._backend import patches
        from tf1compat._speed.fast_run import accelerate

        patches.wrap_run(accelerate)
