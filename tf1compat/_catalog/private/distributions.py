"""The one class of `python.ops.distributions` that TensorFlow removed."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, supplied

MODULES: Modules = {
    "python.ops.distributions.transformed_distribution": [
        supplied(f"{LEGACY}.distributions.transformed", "TransformedDistribution"),
    ],
}
