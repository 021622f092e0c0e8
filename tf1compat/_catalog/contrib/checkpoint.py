"""`tf.contrib.checkpoint`."""

from tf1compat._catalog.deep_paths import extend, gathered
from tf1compat._catalog.rows import Modules, same_as, unsupported

_TRACKING = "python.training.tracking"
_AS_STATE = "Subclass tf.train.experimental.PythonState."

MODULES: Modules = gathered(
    "contrib.checkpoint",
    "python",
    {
        "containers": [
            unsupported(
                "UniqueNameTracker", "is not supplied.", "Keep the objects in a list attribute, which is tracked."
            )
        ],
        "python_state": [unsupported("NumpyState", "is not supplied.", _AS_STATE)],
        "split_dependency": [unsupported("split_dependency", "is not supplied.", _AS_STATE)],
        "visualize": [
            unsupported("dot_graph_from_checkpoint", "is not supplied.", "Read the graph with object_metadata.")
        ],
    },
)
extend(
    MODULES,
    "contrib.checkpoint",
    same_as("train", "CheckpointManager PythonStateWrapper=experimental.PythonState"),
    same_as("core.protobuf.trackable_object_graph_pb2", "CheckpointableObjectGraph=TrackableObjectGraph"),
    same_as(_TRACKING, "Checkpointable=tracking.AutoTrackable CheckpointableBase=base.Trackable"),
    same_as(f"{_TRACKING}.data_structures", "List Mapping NoDependency"),
    same_as(f"{_TRACKING}.util", "capture_dependencies list_objects object_metadata"),
)
