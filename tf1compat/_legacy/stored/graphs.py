"""The calls that import frozen graphs, meta graphs and SavedModels."""

from typing import Any, Optional

from google.protobuf.message import DecodeError

from tf1compat._backend import stored, tf
from tf1compat._legacy.stored.checkpoints import Saver
from tf1compat._legacy.stored.damage import DamagedFileError, as_text, naming_damage, unreadable
from tf1compat._legacy.stored.upgrade import upgraded

# A file that is not a binary message is tried as text, which fails in several ways.
_PARSE_ERRORS = (DecodeError, OSError, UnicodeDecodeError)


def import_graph_def(
    graph_def: Any,
    input_map: Any = None,
    return_elements: Any = None,
    name: Optional[str] = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> Any:
    """Adds a GraphDef's ops to the default graph."""
    if isinstance(graph_def, tf.GraphDef):
        graph_def = upgraded(graph_def, "The graph")
    return tf.import_graph_def(graph_def, input_map, return_elements, name, op_dict, producer_op_list)


def read_meta_graph_file(filename: Any) -> Any:
    file = as_text(filename)
    try:
        meta_graph = stored.meta_graph.read_meta_graph_file(file)
    except _PARSE_ERRORS as error:
        if not tf.gfile.Exists(file):
            raise
        raise unreadable(file, "it cannot be read as a meta graph", error) from None
    if not meta_graph.HasField("graph_def"):
        raise DamagedFileError(file, "it holds no graph")
    return meta_graph


def _importable(meta_graph_or_file: Any) -> Any:
    if isinstance(meta_graph_or_file, tf.MetaGraphDef):
        return upgraded(meta_graph_or_file, "The meta graph")
    return upgraded(read_meta_graph_file(meta_graph_or_file), as_text(meta_graph_or_file))


def import_meta_graph(
    meta_graph_or_file: Any, clear_devices: bool = False, import_scope: Optional[str] = None, **kwargs: Any
) -> Any:
    """Adds a meta graph's ops and collections to the default graph. Returns its Saver, or None if it needs none."""
    saver = tf.train.import_meta_graph(_importable(meta_graph_or_file), clear_devices, import_scope, **kwargs)
    if saver is not None:
        saver.__class__ = Saver
    return saver


def import_scoped_meta_graph(meta_graph_or_file: Any, *args: Any, **kwargs: Any) -> Any:
    return stored.meta_graph.import_scoped_meta_graph(_importable(meta_graph_or_file), *args, **kwargs)


class SavedModelLoader(stored.SavedModelLoader):
    """Loads the graphs and variables of a SavedModel."""

    def __init__(self, export_dir: Any) -> None:
        files = [f"{as_text(export_dir)}/saved_model.{suffix}" for suffix in ("pb", "pbtxt")]
        self.file = next(filter(tf.gfile.Exists, files), "")
        try:
            super().__init__(as_text(export_dir))
        except _PARSE_ERRORS as error:
            if not self.file:
                raise
            raise unreadable(self.file, "it cannot be read as a SavedModel", error) from None
        if not self.saved_model.meta_graphs:
            raise DamagedFileError(self.file, "it holds no graph")

    def load_graph(self, graph: Any, tags: Any, import_scope: Optional[str] = None, **saver_kwargs: Any) -> Any:
        meta_graph = self.get_meta_graph_def_from_tags(tags)
        importable = upgraded(meta_graph, self.file)
        if importable is not meta_graph:
            meta_graph.CopyFrom(importable)
        return super().load_graph(graph, tags, import_scope, **saver_kwargs)

    def restore_variables(self, sess: Any, saver: Any, import_scope: Optional[str] = None) -> None:
        with naming_damage(self.variables_path):
            super().restore_variables(sess, saver, import_scope)


def load(sess: Any, tags: Any, export_dir: Any, import_scope: Optional[str] = None, **saver_kwargs: Any) -> Any:
    """Loads a SavedModel into the session, and returns its meta graph."""
    return SavedModelLoader(export_dir).load(sess, tags, import_scope, **saver_kwargs)


def load_v2(export_dir: Any, tags: Any = None) -> Any:
    """Loads a SavedModel as an object with `signatures`."""
    loader = SavedModelLoader(export_dir)
    meta_graphs = loader.saved_model.meta_graphs
    if tags is not None:
        meta_graphs = [loader.get_meta_graph_def_from_tags(tags if isinstance(tags, set) else tf.nest.flatten(tags))]
    with naming_damage(loader.variables_path):
        if len(meta_graphs) == 1 and not meta_graphs[0].HasField("object_graph_def"):
            meta_graph = upgraded(meta_graphs[0], loader.file)
            with tf.init_scope():
                return stored.load_as_object(loader.export_dir, meta_graph)
        return tf.saved_model.load_v2(loader.export_dir, tags)
