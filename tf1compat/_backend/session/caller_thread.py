"""What it takes to run kernels in the thread that called `run`, and get the bits that TensorFlow's threads give.

Those threads round to nearest and flush subnormal numbers to zero, so the caller's must do so for the while.
"""

import contextlib
import ctypes
import os
import platform
from typing import Any, Callable

from tf1compat._backend import IS_ORIGINAL, tf
from tf1compat._backend.session import config_of
from tf1compat._types import Session

#: Serialized `RunOptions`.
OPTIONS: bytes = tf.RunOptions(inter_op_thread_pool=-1).SerializeToString()

# glibc's femode_t on x86-64: the x87 control word, then the SSE one. These are the defaults, and flushing.
_Mode = ctypes.c_uint32 * 2
_POOL_MODE = _Mode(0x037F, 0x1F80 | 0x8040)


def _mode_functions() -> Any:
    """Both are None on a platform where the mode cannot be set."""
    if (platform.system(), platform.machine(), ctypes.sizeof(ctypes.c_void_p)) == ("Linux", "x86_64", 8):
        with contextlib.suppress(OSError, AttributeError):
            # PyDLL, as these calls are too short to be worth releasing the GIL.
            library = ctypes.PyDLL("libm.so.6")
            return library.fegetmode, library.fesetmode
    return None, None


_get_mode, _set_mode = _mode_functions()


def call_as_pool(function: Callable[..., Any], *arguments: Any) -> Any:
    saved = _Mode()
    _get_mode(saved)
    try:
        _set_mode(_POOL_MODE)
        return function(*arguments)
    finally:
        _set_mode(saved)


def is_possible(session: Session, has_loops: bool) -> bool:
    """A timeout needs a second thread, and 1.15 would recurse once for each op of each iteration of a loop."""
    try:
        config = config_of(session)
    except AttributeError:
        return False
    is_there_already = config.inter_op_parallelism_threads < 0 or "-" in os.environ.get("TF_NUM_INTEROP_THREADS", "")
    has_own_rules = config.operation_timeout_in_ms or config.session_inter_op_thread_pool or is_there_already
    return not (session.sess_str or has_own_rules or (IS_ORIGINAL and has_loops)) and _set_mode is not None
