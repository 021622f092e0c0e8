"""`tf.contrib.staging`."""

from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = {"contrib.staging": [same_as("python.ops.data_flow_ops", "StagingArea")]}
