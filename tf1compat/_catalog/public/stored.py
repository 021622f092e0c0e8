"""The calls that load checkpoints, graphs and SavedModels."""

from tf1compat._catalog.rows import Modules, Row, differs, repaired

_STORED = "tf1compat._legacy.stored"


def _loaders(names: str) -> Row:
    return repaired(f"{_STORED}.graphs", names, "imports the graphs that 1.15 wrote")


MODULES: Modules = {
    "": [_loaders("import_graph_def")],
    "graph_util": [_loaders("import_graph_def")],
    "saved_model": [
        _loaders("load load_v2"),
        differs("load_v2", "may leave ref variables uninitialized in a session: use tf.saved_model.load there."),
    ],
    "saved_model.loader": [_loaders("load")],
    "train": [
        _loaders("import_meta_graph"),
        repaired(
            f"{_STORED}.checkpoints",
            """MonitoredTrainingSession NewCheckpointReader Saver Supervisor
            init_from_checkpoint list_variables load_checkpoint load_variable warm_start""",
            "names a damaged checkpoint",
        ),
    ],
}
