"""Puts a process, and its children, inside the sandbox. Any Python may get here, Python 2 too."""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
if "TF1COMPAT_SANDBOX" in os.environ:
    __import__("tf1compat_sandbox").install(os.environ["TF1COMPAT_SANDBOX"])
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]

# Give the sitecustomize that this one shadows its turn.
_ours = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules["sitecustomize"] = _ours
