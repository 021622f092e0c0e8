"""What the files of 1.15's contrib held, beyond the catalog's rows. `scripts/record_contrib.py` writes the list.

A line of contrib-1.15.txt holds a module below `contrib` ("." is contrib itself), and the names in it. A name that
starts with "!" is a hook: 1.15's own code looked it up there when it ran, and so obeyed a replacement.
"""

import functools
import os
from typing import Dict, List, Optional

from tf1compat._catalog.rows import UNSUPPORTED, Entry, join

HOOK = "!"
_LEFT_OUT = Entry(
    UNSUPPORTED,
    reason="belongs to the insides of TensorFlow 1.15's contrib, and is not supplied.",
    way_out="Use what its namespace in tf.contrib exports, or copy the definition from 1.15's source into your code.",
)


@functools.lru_cache(maxsize=None)
def modules() -> Dict[str, List[str]]:
    with open(os.path.join(os.path.dirname(__file__), "contrib-1.15.txt"), encoding="ascii") as lines:
        return {f"contrib.{module}".rstrip("."): names for module, *names in map(str.split, lines)}


def _names(module: str) -> List[str]:
    return modules().get(module, []) if module.startswith("contrib") else []


def is_hook(module: str, name: str) -> bool:
    return HOOK + name in _names(module)


def left_out(module: str, name: str) -> Optional[Entry]:
    """The entry for a name or a submodule that has no row, if 1.15 had it."""
    if not module.startswith("contrib") or name.startswith("__"):
        return None
    return _LEFT_OUT if name in _names(module) or is_hook(module, name) or join(module, name) in modules() else None
