"""The fast `Session.run`, and the tuner."""

import functools
import os

SWITCH = "TF1COMPAT_FAST_RUN"


@functools.lru_cache(maxsize=None)
def start() -> None:
    """Gives every session of the process the fast `run`, unless TF1COMPAT_FAST_RUN is 0."""
    if os.environ.get(SWITCH, "").strip() != "0":
        from tf1compat._backend import patches
        from tf1compat._speed.fast_run import accelerate

        patches.wrap_run(accelerate)
