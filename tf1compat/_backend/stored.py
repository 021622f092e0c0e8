"""The private parts of TensorFlow's loaders."""

from typing import Any

from tensorflow.python.framework import meta_graph, op_def_registry
from tensorflow.python.saved_model import load_v1_in_v2
from tensorflow.python.saved_model.loader_impl import SavedModelLoader

__all__ = ["SavedModelLoader", "is_registered", "load_as_object", "meta_graph"]


def is_registered(op_type: str) -> bool:
    """Whether this release, or a library loaded into it, defines the op."""
    return op_def_registry.get(op_type) is not None


def load_as_object(export_dir: str, meta_graph_def: Any) -> Any:
    """What `tf.saved_model.load_v2` makes of a session's SavedModel, with this graph in place of the stored one."""
    loader = load_v1_in_v2._EagerSavedModelLoader(export_dir)
    tags = list(meta_graph_def.meta_info_def.tags)
    loader.get_meta_graph_def_from_tags(tags).CopyFrom(meta_graph_def)
    return loader.load(tags)
