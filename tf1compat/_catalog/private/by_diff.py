"""Private names that have moved since 1.15, read from private-1.15.txt. A row in another file overrides it.

There a module is `open` if every release has it, so that its other names pass through, and otherwise `closed`.
Each indented line below it is a verb, a place and names:

    same    the objects that the view has in that module ("." is the top level)
    moved   from the first of these modules that has them
    fading  likewise, but some release has them nowhere
    gone    no later release has them
"""

import os
from typing import List

from tf1compat._catalog.rows import Modules, Row, differs, passthrough, same_as, supplied, unsupported

_FILE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "private-1.15.txt")
_WAY_OUT = "Use the public API in its place, or keep a definition of it in your own code."


def moved(places: str, names: str) -> Row:
    """Names taken from the first module that has them, of several paths below `tensorflow` separated by commas."""
    address = places.replace(".", "/")
    pairs = [(item.partition("=")[0], item.rpartition("=")[2]) for item in names.split()]
    return supplied("tf1compat._backend.moved", " ".join(f"{ours}={address}:{theirs}" for ours, theirs in pairs))


def _rows(verb: str, place: str, names: str) -> List[Row]:
    if verb == "same":
        return [same_as(place.strip("."), names)]
    if verb == "gone":
        return [unsupported(names, "was private to TensorFlow, which has removed it.", _WAY_OUT)]
    remarks = [differs(names, "was private, and some releases have removed it.")] if verb == "fading" else []
    return [moved(place, names), *remarks]


def _read() -> Modules:
    modules: Modules = {}
    with open(_FILE, encoding="ascii") as lines:
        for line in lines:
            if line[0].isalpha():
                path, state = line.split()
                rows = modules[path] = [passthrough(f"tensorflow.{path}")] if state == "open" else []
            elif line[0] == " ":
                rows += _rows(*line.split(None, 2))
    return modules


MODULES = _read()
