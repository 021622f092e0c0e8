"""`tf.contrib.memory_stats`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, differs, supplied

_ROWS = [
    supplied(f"{LEGACY}.memory_stats", "BytesInUse BytesLimit MaxBytesInUse"),
    differs("BytesInUse MaxBytesInUse", "measures a GPU of this process. Without one it gives 0, where 1.15 failed."),
]

MODULES: Modules = gathered("contrib.memory_stats", "python.ops", {"memory_stats_ops": _ROWS})
