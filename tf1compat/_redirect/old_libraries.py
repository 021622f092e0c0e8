"""Tells from a traceback that an installed library is old code too, and needs `--include`."""

import linecache
import re
from traceback import walk_tb
from types import FrameType
from typing import Optional

from tf1compat._redirect import owners, settings

_ABOUT_TENSORFLOW = re.compile(r"(module|named|from) '(tensorflow|tf_keras|keras)\b")
_TENSORFLOW1 = re.compile(r"\btf\.(contrib\.|(get_variable|placeholder|Session|variable_scope)\()")
_TOO_NEW_FOR_IT = re.compile(r"eager execution|unexpected keyword|required positional|has no attribute|is deprecated")
_NEVER_OLD = frozenset(
    """IPython absl google keras numpy scipy six tensorflow tensorflow_core tensorflow_estimator tf1compat tf_keras
    tf_slim""".split()
)
_PLACEHOLDER = "--include PACKAGE"


def _innermost_library(error: BaseException) -> Optional[FrameType]:
    """The last frame of a library that could be included, unless the user's own code comes after it."""
    found = None
    for frame, _ in walk_tb(error.__traceback__):
        name, path = str(frame.f_globals.get("__name__")), frame.f_globals.get("__file__")
        if not isinstance(path, str) or owners.is_standard_library(path):
            continue
        if owners.is_users_file(name, path):
            found = None
        elif name.partition(".")[0] not in _NEVER_OLD:
            found = frame
    return found


def _is_tensorflow1(frame: FrameType, message: str) -> bool:
    if _ABOUT_TENSORFLOW.search(message):
        return True
    source = "".join(linecache.getlines(frame.f_code.co_filename)) if _TOO_NEW_FOR_IT.search(message) else ""
    return "import tensorflow as tf" in source and bool(_TENSORFLOW1.search(source))


def hint(error: Exception, general: Optional[str], in_notebook: bool) -> Optional[str]:
    """Advice that names the library, or else the `general` advice."""
    frame = _innermost_library(error)
    package = str(frame.f_globals["__name__"]).partition(".")[0] if frame else ""
    if frame is None or package in (settings.active or settings.Settings()).exclude:
        return general
    if general and _PLACEHOLDER in general:
        cause = f"{general.partition(':')[0]}, and {package} needs it"
    elif _is_tensorflow1(frame, " ".join(part for part in error.args if isinstance(part, str))):
        cause = f"{package} is installed, so it got the real TensorFlow, but it looks like TensorFlow 1 code"
    else:
        return general
    if in_notebook:
        return f"{cause}. Restart, and before importing it, call tf1compat.install(include={package!r})."
    return f"{cause}. Run with `--include {package}`."
