"""Private names that have moved since 1.15, read from private-1.15.txt. A row in another file overrides it.

There a module is `open` if every release has it, so that its other names pass through, and otherwise `closed`.
Each indented line below it is a verb, a place and names:

    same    the objects that the view has in that module ("." is the top level)
    moved   from the first of these modules that has them
    fading  likewise, but some release has them nowhere
    gone    no later release has them

spellings-1.15.txt lists the private paths of each public name. Where the catalog replaces one, its spellings follow.
"""

import os
from typing import List

from tf1compat import _catalog
from tf1compat._catalog.rows import NATIVE, Modules, Row, differs, passthrough, same_as, supplied, unsupported

_FILE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "private-1.15.txt")
_SPELLINGS = os.path.join(os.path.dirname(_FILE), "spellings-1.15.txt")
REMOVED = "was private to TensorFlow, which has removed it."
FADED = "was private, and some releases have removed it."
WAY_OUT = "Use the public API in its place, or keep a definition of it in your own code."


def moved(places: str, names: str) -> Row:
    """Names taken from the first module that has them, of several paths below `tensorflow` separated by commas."""
    address = places.replace(".", "/")
    pairs = [(item.partition("=")[0], item.rpartition("=")[2]) for item in names.split()]
    return supplied("tf1compat._backend.moved", " ".join(f"{ours}={address}:{theirs}" for ours, theirs in pairs))


def _rows(verb: str, place: str, names: str) -> List[Row]:
    if verb == "same":
        return [same_as(place.strip("."), names)]
    if verb == "gone":
        return [unsupported(names, REMOVED, WAY_OUT)]
    remarks = [differs(names, FADED)] if verb == "fading" else []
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


def _open_up(modules: Modules, path: str) -> List[Row]:
    """The rows of a module. One that the diff does not mention is on every release."""
    if path not in modules:
        modules[path] = [passthrough(f"tensorflow.{path}")]
        if "." in path:
            _open_up(modules, path.rpartition(".")[0])
    return modules[path]


def _follow_public_names(modules: Modules) -> Modules:
    with open(_SPELLINGS, encoding="ascii") as lines:
        for public, *spellings in map(str.split, lines):
            parent, _, public_name = public.rpartition(".")
            entry = _catalog.members(parent).get(public_name)
            for spelling in spellings if entry and entry.status != NATIVE else ():
                module, _, name = spelling.rpartition(".")
                rows = _open_up(modules, module)
                if not any(name in row for row in rows):
                    rows.append(same_as(parent, f"{name}={public_name}"))
    return modules


MODULES = _follow_public_names(_read())
