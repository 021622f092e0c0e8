"""A fault, and the user's line that made its op. Imports no TensorFlow."""

import functools
import os
import sysconfig
from typing import Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from tf1compat._old_keras import finding
from tf1compat._types import Op

_OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
_FRAMEWORKS = ("tensorflow", "keras", "tf_keras", "tf_slim", "absl")
_MOST_NAMED = 4


class Finding(NamedTuple):
    kind: str
    file: Optional[str]
    line: Optional[int]
    #: The ops or variables at fault.
    names: List[str]
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{_spelled(self.file, self.line)}: {self.kind}: {self.message}\n    Fix: {self.fix}"


def _spelled(file: Optional[str], line: Optional[int]) -> str:
    if file is None:
        return "(imported graph)"
    inside = file.startswith(os.getcwd() + os.sep)
    return f"{os.path.relpath(file) if inside else file}:{line}"


@functools.lru_cache(maxsize=None)
def _is_of_old_keras(file: str) -> bool:
    folders = filter(None, map(finding.folder_of, ("keras", "keras_applications")))
    return any(file.startswith(folder + os.sep) for folder in folders)


def is_made_by_old_keras(op: Op) -> bool:
    """Whether stand-alone Keras made the op itself, and not a function of the user's that it called."""
    files = [frame[0] for frame in op.traceback or ()]
    return any(
        map(_is_of_old_keras, [file for file in files if _is_of_old_keras(file) or _distance(file) is not None][-1:])
    )


def _distance(file: str) -> Optional[int]:
    """0 for the user's own file, 1 for an installed package, None for the machinery that makes ops."""
    if _is_of_old_keras(file):
        return None
    for folder in ("site-packages", "dist-packages"):
        _, found, inside = file.rpartition(os.sep + folder + os.sep)
        if found:
            return None if inside.startswith((*_FRAMEWORKS, "tf1compat")) else 1
    is_generated = file.startswith("<frozen") or "__autograph_generated" in file
    return None if is_generated or file.startswith((_OURS, _STANDARD_LIBRARY)) else 0


def user_frames(op: Op) -> Tuple[Tuple[str, int], ...]:
    """The user's part of the stack that made the op, outermost first."""
    frames = [(frame[0], frame[1], _distance(frame[0])) for frame in op.traceback or ()]
    nearest = min((distance for _, _, distance in frames if distance is not None), default=0)
    return tuple((file, line) for file, line, distance in frames if distance == nearest)


def place(op: Op) -> Tuple[Optional[str], Optional[int]]:
    for file, line in user_frames(op)[-1:]:
        return file if file.startswith("<") else os.path.abspath(file), line
    return None, None


def where(op: Op) -> str:
    return _spelled(*place(op))


def listing(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def by_line(kind: str, culprits: Iterable[Tuple[Op, str]], message: str, fix: str) -> List[Finding]:
    """One finding per line, from pairs of an op and a name. The names take the place of {} in `message`."""
    lines: Dict[Tuple[Optional[str], Optional[int]], Dict[str, None]] = {}
    for op, name in culprits:
        lines.setdefault(place(op), {})[name] = None
    return [
        Finding(kind, file, line, list(names), message.replace("{}", listing(list(names)), 1), fix)
        for (file, line), names in lines.items()
    ]
