"""Core names that later releases still have, but changed."""

from tf1compat._catalog.rows import Modules, repaired

_DRIFT = "tf1compat._legacy.drift"
_ADD = repaired(_DRIFT, "add", "emits Add, not AddV2")

MODULES: Modules = {
    "": [_ADD, repaired(_DRIFT, "clip_by_norm", "takes a limit that broadcasts")],
    "math": [_ADD],
    "nn": [
        repaired(_DRIFT, "moments", "stops the gradient through the mean"),
        repaired(_DRIFT, "fused_batch_norm", "raises epsilon to 1.001e-5"),
        repaired(_DRIFT, "dropout", "multiplies by its mask, and draws no seed when it drops nothing"),
    ],
}
