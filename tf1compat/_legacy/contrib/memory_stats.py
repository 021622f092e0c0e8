"""tf.contrib.memory_stats. Its kernels are gone, so Python asks the allocator when the op runs."""

from typing import Callable, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib import device_memory
from tf1compat._types import Tensor


def _gpu_in_scope() -> Optional[int]:
    """The GPU that an op made here would run on, if any."""
    if not tf.config.list_physical_devices("GPU"):
        return None
    wanted = tf.DeviceSpec.from_string(tf.no_op("device").device)
    return None if wanted.device_type == "CPU" else wanted.device_index or 0


def _gauge(name: str, read: Callable[[int], int], without_gpu: int) -> Tensor:
    with tf.name_scope(name) as scope:
        gpu = _gpu_in_scope()
        with tf.device(None), tf.device("/cpu:0"):
            if gpu is None:
                return tf.constant(without_gpu, tf.int64, name=scope)
            value = tf.py_func(lambda: np.int64(read(gpu)), [], tf.int64, name=scope)
    value.set_shape([])
    return value


def BytesInUse() -> Tensor:
    return _gauge("BytesInUse", lambda gpu: device_memory.usage(gpu)["current"], 0)


def BytesLimit() -> Tensor:
    return _gauge("BytesLimit", device_memory.limit, -1)


def MaxBytesInUse() -> Tensor:
    if not device_memory.HAS_PEAK and _gpu_in_scope() is not None:
        complaint = "This TensorFlow does not tell a GPU's peak memory.\nUse BytesInUse, or TensorFlow 2.5 or newer."
        raise tf.errors.NotFoundError(None, None, complaint)
    return _gauge("MaxBytesInUse", lambda gpu: device_memory.usage(gpu)["peak"], 0)
