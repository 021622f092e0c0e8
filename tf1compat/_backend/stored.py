"""The private parts of TensorFlow's loaders."""

from tensorflow.python.framework import meta_graph, op_def_registry
from tensorflow.python.saved_model.loader_impl import SavedModelLoader

__all__ = ["SavedModelLoader", "is_registered", "meta_graph"]


def is_registered(op_type: str) -> bool:
    """Whether this release, or a library loaded into it, defines the op."""
    return op_def_registry.get(op_type) is not None
