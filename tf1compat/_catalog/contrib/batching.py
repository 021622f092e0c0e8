"""`tf.contrib.batching`."""

from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = {"contrib.batching": [same_as("", "batch_function=nondifferentiable_batch_function")]}
