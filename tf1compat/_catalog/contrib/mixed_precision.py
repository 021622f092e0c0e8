"""`tf.contrib.mixed_precision`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

_OURS = f"{LEGACY}.opt.loss_scale"

# On 1.15 too, whose optimizer hides the scale from optimizer_initializer and fails on a missing gradient.
MODULES: Modules = gathered(
    "contrib.mixed_precision",
    "python",
    {
        "loss_scale_manager": [
            supplied(
                _OURS, "ExponentialUpdateLossScaleManager FixedLossScaleManager LossScaleManager", on_original=True
            )
        ],
        "loss_scale_optimizer": [supplied(_OURS, "LossScaleOptimizer", on_original=True)],
    },
)
