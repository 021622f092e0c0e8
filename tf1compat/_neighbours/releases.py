"""Finds the neighbour whose newer release has likely caused an error."""

import linecache
import re
import sys
from traceback import walk_tb
from types import FrameType, ModuleType
from typing import List, Optional

from tf1compat._catalog import python_names as table

SETUP = "`tf1compat setup` builds an environment with releases from the code's own time."

#: Packages that old code imports, and that have changed since.
_NEIGHBOURS = table.PACKAGES | frozenset(
    """Box2D ale_py atari_py cv2 gensim gym imageio imgaug joblib librosa matplotlib moviepy mujoco_py networkx nltk
    numba pyglet seaborn skimage soundfile spacy tables""".split()
)
#: How a change of interface shows, whichever package it is in.
_CHANGED = re.compile(
    r"has no attribute|cannot import name|No module named|unexpected keyword|positional argument|was removed"
    r"|no longer|deprecated|parameter of .* must be|Invalid frequency|binary incompatib|compiled using NumPy 1"
    r"|'\w+View' object",
    re.IGNORECASE,
)


def _package_of(value: object) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", type(value).__module__)
    return str(module).partition(".")[0]


def _named_in(frame: FrameType, words: List[str]) -> List[object]:
    """The variables in a line of code, and their attributes that it names."""
    variables = {**frame.f_globals, **frame.f_locals}
    named = [variables[word] for word in words if word in variables]
    return named + [vars(value)[word] for value in named for word in words if word in getattr(value, "__dict__", ())]


def _suspects(error: BaseException, message: str) -> List[str]:
    """The packages that the error points at, likeliest first."""
    frames = list(walk_tb(error.__traceback__))
    if not frames:
        return []
    frame, line = frames[-1]
    words = re.findall(r"\w+", linecache.getline(frame.f_code.co_filename, line))
    # gym's `step` and `reset` give more values than they did.
    if _package_of(error) == "gym" or ("values to unpack" in message and {"step", "reset"} & set(words)):
        return ["gym"]
    if not _CHANGED.search(message):
        return []
    running = str(frame.f_globals.get("__name__")).partition(".")[0]
    if isinstance(error, ImportError):
        return [running, str(error.name).partition(".")[0]]
    named = _named_in(frame, words)
    if not isinstance(error, AttributeError):
        return [running, *sorted(map(_package_of, named), key="numpy".__eq__)]
    owners = [value for value in [getattr(error, "obj", None), *named] if f"'{type(value).__name__}'" in message]
    return [running, *re.findall(r"^module '?(\w+)", message), *map(_package_of, owners)]


def hint(error: BaseException, message: str) -> Optional[str]:
    for package in _suspects(error, message):
        if package in _NEIGHBOURS and package in sys.modules:
            release = f"{package} {getattr(sys.modules[package], '__version__', '')}".strip()
            return f"The code may have been written for a release before {release}. {SETUP}"
        if package in _NEIGHBOURS and isinstance(error, ImportError):
            return f"{package} is missing, or does not fit the other packages. {SETUP}"
    return None
