"""Where TensorFlow 1.15 defined each function and class, which is what its pickles name.

A line of homes-1.15.txt holds a module of the view ("." is the top level), the home (relative to `tensorflow` if it
starts with a dot), and names. `ours=theirs` had another name at home.
"""

import functools
import os
from typing import Dict, List, NamedTuple

from tf1compat._catalog.rows import join


class Address(NamedTuple):
    module: str  # absolute
    name: str


@functools.lru_cache(maxsize=None)
def _lines() -> Dict[str, List[str]]:
    by_module: Dict[str, List[str]] = {}
    with open(os.path.join(os.path.dirname(__file__), "homes-1.15.txt"), encoding="ascii") as lines:
        for line in lines:
            module, _, rest = line.partition(" ")
            by_module.setdefault(module.strip("."), []).append(rest)
    return by_module


@functools.lru_cache(maxsize=None)
def of_members(module: str) -> Dict[str, Address]:
    return {
        item.partition("=")[0]: Address(f"tensorflow{home}" if home[0] == "." else home, item.rpartition("=")[2])
        for home, *names in map(str.split, _lines().get(module, ()))
        for item in names
    }


@functools.lru_cache(maxsize=None)
def paths() -> Dict[Address, str]:
    """The shortest path in the view of what lived at each address, outside contrib if there is one."""
    found = [(join(module, name), home) for module in _lines() for name, home in of_members(module).items()]
    found.sort(key=lambda pair: (pair[0].startswith("contrib."), pair[0].count(".")), reverse=True)
    return {home: path for path, home in found}
