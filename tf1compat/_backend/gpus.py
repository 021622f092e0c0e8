"""What the tuner and the cuDNN layers ask about this machine's GPUs."""

import contextlib
from pathlib import Path
from typing import Callable, List

import tensorflow

from tf1compat._backend import RELEASE, tf
from tf1compat._types import Session

#: The first release that describes a card and counts its memory as we need.
FIRST_RELEASE = (2, 6)
IS_SUPPORTED = RELEASE >= FIRST_RELEASE
_CONFIG = tensorflow.config.experimental


def count_in(session: Session) -> int:
    return sum(device.device_type == "GPU" for device in session.list_devices())


def takes_new_ops() -> bool:
    """Whether an op that is made now goes to a GPU. This starts CUDA, which then ignores CUDA_VISIBLE_DEVICES."""
    return bool(_CONFIG.get_visible_devices("GPU")) and "CPU" not in tf.constant(0.0).device.upper()


def uses_tf32() -> bool:
    return bool(_CONFIG.tensor_float_32_execution_enabled())


def description() -> List[str]:
    """The driver, and the model of each card."""
    found = [repr(sorted(_CONFIG.get_device_details(card).items())) for card in _CONFIG.list_physical_devices("GPU")]
    with contextlib.suppress(OSError):
        found.append(Path("/proc/driver/nvidia/version").read_text(errors="replace"))
    return found


def memory_taken_by(work: Callable[[], object], count: int) -> int:
    """The most bytes that `work` holds at once on any of the first `count` GPUs, beyond what was held before."""
    names = [f"GPU:{number}" for number in range(count)]
    for name in names:
        _CONFIG.reset_memory_stats(name)
    before = [_CONFIG.get_memory_info(name)["current"] for name in names]
    work()
    return max(_CONFIG.get_memory_info(name)["peak"] - held for name, held in zip(names, before))
