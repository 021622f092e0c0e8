"""`numpy.compat`, from which old code borrowed its bridges between Python 2 and 3."""

import contextlib
import os
import pathlib
import pickle  # noqa: F401

from tf1compat._neighbours.kinds import Argument

basestring = unicode = str
bytes = bytes
long = int
integer_types = (int,)
Path = pathlib.Path
contextlib_nullcontext = contextlib.nullcontext
os_fspath, os_PathLike = os.fspath, os.PathLike


def asunicode(s: object) -> str:
    return s.decode("latin1") if isinstance(s, bytes) else str(s)


def asbytes(s: object) -> object:
    return s if isinstance(s, bytes) else str(s).encode("latin1")


def _is_nested(x: Argument) -> bool:
    return hasattr(x, "__iter__") and not isinstance(x, (bytes, str))


def asbytes_nested(x: Argument) -> object:
    return [asbytes_nested(item) for item in x] if _is_nested(x) else asbytes(x)


def asunicode_nested(x: Argument) -> object:
    return [asunicode_nested(item) for item in x] if _is_nested(x) else asunicode(x)


def is_pathlib_path(obj: object) -> bool:
    return isinstance(obj, Path)


asstr = asunicode
