"""What NumPy, SciPy, the standard library and Python 3 removed, restored for the user's code only.

Nothing here imports TensorFlow or changes a real module.
"""

from tf1compat._neighbours.hints import hint
from tf1compat._neighbours.modules import load, serves
from tf1compat._neighbours.source import compile_source, prepare_globals, repair_tree

__all__ = ["compile_source", "hint", "load", "prepare_globals", "repair_tree", "serves"]
