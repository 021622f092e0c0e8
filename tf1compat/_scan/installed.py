"""What this Python has, found without importing any of it."""

import functools
import glob
import importlib.util
import itertools
import os
import re
import sys
from importlib.machinery import ModuleSpec
from typing import Iterable, List, Optional, Set

from tf1compat._catalog import packages, releases, standard_modules
from tf1compat._catalog import python_names as table
from tf1compat._scan import files

_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_FILES_SAMPLED = 200
_NEWEST = (sys.maxsize,)
_TENSORFLOW1 = re.compile(
    rb"\btf\.(contrib\.|(get_variable|placeholder|Session|variable_scope)\()|tensorflow\.contrib\b"
)
_IMPORTED = re.compile(rb"(?m)^(?:from|import) (\w+)")


@functools.lru_cache(maxsize=None)
def find(top: str) -> Optional[ModuleSpec]:
    try:
        found = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None
    # Under `python -m`, any folder in the working one passes for a package.
    is_mere_folder = (
        found and not found.has_location and [*(found.submodule_search_locations or ())] == [os.path.abspath(top)]
    )
    return None if is_mere_folder else found


def is_standard(top: str) -> bool:
    """Whether it belongs to the standard library of Python 2 or 3."""
    if top in standard_modules.NAMES or (top in table.MODULES and top not in (*table.PACKAGES, *packages.PROVIDERS)):
        return True
    origin = str(getattr(find(top), "origin", ""))
    is_shipped = os.path.realpath(origin).startswith(_STANDARD_LIBRARY) and "-packages" not in origin
    return is_shipped or origin in ("built-in", "frozen")


def _location(top: str) -> str:
    """A package's folder, or a module's file."""
    found = find(top)
    return next(iter(found.submodule_search_locations or [found.origin or ""]), "") if found else ""


@functools.lru_cache(maxsize=None)
def release(top: str) -> Optional[releases.Release]:
    """That of the package which provides the import, or of Python. None if it is missing or does not say."""
    if top not in packages.PROVIDERS and is_standard(top):
        return sys.version_info[:2]
    if find(top) is None:
        return None
    wanted = re.escape(packages.PROVIDERS.get(top, top).replace("-", "_"))
    # An editable install keeps its metadata apart from its code.
    for folder in filter(os.path.isdir, [os.path.dirname(_location(top)), *sys.path]):
        for name in os.listdir(folder):
            match = re.match(rf"(?i){wanted}-(\d+(?:\.\d+)*).*-info$", name)
            if match:
                return tuple(map(int, match[1].split(".")))
    return None


def is_before(top: str, since: releases.Release) -> bool:
    """Whether an earlier release is installed. What is missing counts as the newest, which pip would fetch."""
    found = release(top)
    return found is not None and found < since


def _sources(top: str) -> List[bytes]:
    location = _location(top)
    inside = glob.iglob(os.path.join(glob.escape(location), "**", "*.py"), recursive=True)
    found = []
    for path in itertools.islice(inside, _FILES_SAMPLED) if os.path.isdir(location) else [location]:
        try:
            found.append(files.read(path) if path.endswith(".py") and "test" not in os.path.basename(path) else b"")
        except files.UnreadableError:
            continue
    return found


def needing_include(tops: Iterable[str]) -> List[str]:
    """The installed libraries among these, and among what those import, that only work as the user's own code."""
    found: List[str] = []
    waiting, seen = list(tops), {"keras", "tensorflow", "tf1compat"}
    while waiting:
        top = waiting.pop()
        if top in seen or is_standard(top) or "-packages" not in _location(top):
            continue
        seen.add(top)
        if top in releases.MAY_NEED_REPAIRS:
            is_bare = is_before("numpy", (1, 24)) and sys.version_info < (3, 9)
            own, numpy = (release(name) or _NEWEST for name in (top, "numpy"))
            found += [top] if releases.needs_repairs(top, own, numpy) and not is_bare else []
        elif packages.provider(top) in ("", *packages.TF1_LIBRARIES):
            sources = _sources(top)
            if _is_for_tensorflow1(top, sources):
                found.append(top)
                imported: Set[bytes] = {name for source in sources for name in _IMPORTED.findall(source)}
                waiting += [name.decode() for name in imported]
    return sorted(found)


def _is_for_tensorflow1(top: str, sources: List[bytes]) -> bool:
    last = packages.TF1_LIBRARIES.get(packages.provider(top))
    if last:
        major, minor = map(int, last.split(".")[:2])
        return is_before(top, (major, minor + 1))
    importing = [
        source for source in sources if re.search(rb"(?m)^(import tensorflow as|from tensorflow\.contrib)", source)
    ]
    return any(_TENSORFLOW1.search(source) for source in importing)
