"""`tf.contrib.integrate`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

MODULES: Modules = gathered(
    "contrib.integrate", "python.ops", {"odes": [supplied(f"{LEGACY}.integrate", "odeint odeint_fixed")]}
)
