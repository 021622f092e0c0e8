"""The fast `Session.run`, and the tuner."""

import contextlib
import functools
import os

#: What importing a module raises if TensorFlow no longer has a private name that it needs.
LOST_NAME = (AttributeError, ImportError)


def is_on() -> bool:
    return os.environ.get("TF1COMPAT_FAST_RUN", "").strip() != "0"


def keep_freed_pages() -> None:
    """Spares each step the page faults of getting its tensors' memory from the system anew.

    glibc keeps freed memory up to twice the largest block, of at most 32 MiB, that a program has ever freed. This
    block is never touched, so it costs nothing, and other allocators take no notice of it.
    """
    import numpy

    numpy.empty(31 << 20, numpy.uint8)


@functools.lru_cache(maxsize=None)
def start() -> None:
    """Gives every session of the process the fast `run`, unless it is switched off."""
    if is_on():
        from tf1compat._backend.session import hook

        keep_freed_pages()
        # It rests on private names. Where one is gone, the plain `run` gives the same results.
        with contextlib.suppress(*LOST_NAME):
            from tf1compat._speed.fast_run import accelerate

            hook.register(hook.Place.FAST_PATH, accelerate)
