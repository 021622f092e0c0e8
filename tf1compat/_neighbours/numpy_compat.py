"""`numpy.compat`, from which old code borrowed its bridges between Python 2 and 3."""

import contextlib
import os
import pathlib
import pickle  # noqa: F401
from typing import Any

basestring = unicode = str
bytes = bytes
long = int
integer_types = (int,)
Path = pathlib.Path
contextlib_nullcontext = contextlib.nullcontext
os_fspath, os_PathLike = os.fspath, os.PathLike


def asunicode(s: Any) -> str:
    return s.decode("latin1") if isinstance(s, bytes) else str(s)


def asbytes(s: Any) -> Any:
    return s if isinstance(s, bytes) else str(s).encode("latin1")


def _is_nested(x: Any) -> bool:
    return hasattr(x, "__iter__") and not isinstance(x, (bytes, str))


def asbytes_nested(x: Any) -> Any:
    return [asbytes_nested(item) for item in x] if _is_nested(x) else asbytes(x)


def asunicode_nested(x: Any) -> Any:
    return [asunicode_nested(item) for item in x] if _is_nested(x) else asunicode(x)


def is_pathlib_path(obj: Any) -> bool:
    return isinstance(obj, Path)


asstr = asunicode
