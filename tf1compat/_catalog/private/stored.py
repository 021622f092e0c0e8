"""The loaders that have no public name."""

from tf1compat._catalog.rows import Modules, passthrough, supplied

_STORED = "tf1compat._legacy.stored"

MODULES: Modules = {
    path: [passthrough(f"tensorflow.{path}"), supplied(f"{_STORED}.{source}", names)]
    for path, source, names in [
        ("python.framework.meta_graph", "graphs", "import_scoped_meta_graph read_meta_graph_file"),
        ("python.saved_model.loader_impl", "graphs", "SavedModelLoader"),
        ("python.tools.freeze_graph", "freezing", "freeze_graph freeze_graph_with_def_protos"),
    ]
}
MODULES["python.tools"] = [passthrough("tensorflow.python.tools")]
