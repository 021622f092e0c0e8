"""What importing the view does to the process."""

import sys

from tf1compat._backend.graph_mode import enter_graph_mode
from tf1compat.v1._finder import ViewFinder
from tf1compat.v1._module import ViewModule


def start(root: str) -> None:
    enter_graph_mode()
    sys.modules[root].__class__ = ViewModule
    sys.meta_path.insert(0, ViewFinder())
