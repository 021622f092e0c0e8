"""`tf.contrib.batching`."""

from tf1compat._catalog.deep_paths import gathered
from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = gathered(
    "contrib.batching", "python.ops", {"batch_ops": [same_as("", "batch_function=nondifferentiable_batch_function")]}
)
