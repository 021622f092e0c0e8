"""`tf.contrib.copy_graph`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

_ROW = supplied(f"{LEGACY}.copy_graph", "copy_op_to_graph copy_variable_to_graph get_copied_op")

MODULES: Modules = gathered("contrib.copy_graph", "python.util", {"copy_elements": [_ROW]})
