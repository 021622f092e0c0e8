"""`tf.contrib.resampler`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

MODULES: Modules = gathered(
    "contrib.resampler", "python.ops", {"resampler_ops": [supplied(f"{LEGACY}.image.warps", "resampler")]}
)
