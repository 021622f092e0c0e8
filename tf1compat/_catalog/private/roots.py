"""The private packages pass through to the installed release."""

from tf1compat._catalog.rows import Modules, passthrough

MODULES: Modules = {root: [passthrough(f"tensorflow.{root}")] for root in ("compiler", "core", "python", "tools")}
