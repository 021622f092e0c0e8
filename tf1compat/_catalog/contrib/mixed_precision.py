"""`tf.contrib.mixed_precision`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

_OURS = f"{LEGACY}.opt.loss_scale"

MODULES: Modules = gathered(
    "contrib.mixed_precision",
    "python",
    {
        "loss_scale_manager": [
            supplied(_OURS, "ExponentialUpdateLossScaleManager FixedLossScaleManager LossScaleManager")
        ],
        "loss_scale_optimizer": [supplied(_OURS, "LossScaleOptimizer")],
    },
)
