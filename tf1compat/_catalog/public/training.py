"""`tf.train`, apart from its loaders."""

from tf1compat._catalog.rows import Modules, repaired

_OURS = "tf1compat._legacy.training"

MODULES: Modules = {
    "train": [
        repaired(_OURS, "checkpoints_iterator", "asks timeout_fn only after a timeout"),
        repaired(_OURS, "global_step", "returns an int for a float variable"),
    ],
}
