"""`tf.contrib.sparsemax`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

MODULES: Modules = gathered(
    "contrib.sparsemax",
    "python.ops",
    {name: [supplied(f"{LEGACY}.nn", name)] for name in ("sparsemax", "sparsemax_loss")},
)
