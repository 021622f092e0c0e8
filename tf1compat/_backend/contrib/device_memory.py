"""What the allocator of a GPU reports, in bytes."""

from typing import Dict

from tensorflow.python.client import device_lib

from tf1compat._backend import tf

_CONFIG = tf.config.experimental
#: The peak came to Python with TensorFlow 2.5.
HAS_PEAK = hasattr(_CONFIG, "get_memory_info")


def usage(gpu: int) -> Dict[str, int]:
    """Has the key "current", and "peak" if HAS_PEAK."""
    name = f"GPU:{gpu}"
    return _CONFIG.get_memory_info(name) if HAS_PEAK else {"current": _CONFIG.get_memory_usage(name)}


def limit(gpu: int) -> int:
    return [device for device in device_lib.list_local_devices() if device.device_type == "GPU"][gpu].memory_limit
