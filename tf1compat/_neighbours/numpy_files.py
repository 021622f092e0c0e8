"""Adapters for NumPy's readers of files. See `numpy_calls` for the form."""

import contextlib
import os
from typing import Optional, Union

import numpy as np

from tf1compat._neighbours import consent
from tf1compat._neighbours.kinds import Argument, Array, DTypeLike, File, Function, Note

# A delimiter of one character that text does not hold.
_UNUSED = "\x01"


def load(real: Function, note: Note) -> Function:
    if not consent.to_pickles:
        return real

    def adapted(
        file: File,
        mmap_mode: Optional[str] = None,
        allow_pickle: bool = True,
        fix_imports: bool = True,
        encoding: str = "latin1",  # reads all that ASCII does, and Python 2's arrays
        **options: object,
    ) -> Array:
        note("reads pickles")
        return real(file, mmap_mode, allow_pickle, fix_imports, encoding, **options)

    return adapted


def _as_parsed(dtype: DTypeLike) -> DTypeLike:
    """Integers of up to 32 bits were parsed as floats."""
    if dtype.names:
        return np.dtype([(name, _as_parsed(dtype[name])) for name in dtype.names])
    return np.dtype(float) if dtype.kind in "iu" and dtype.itemsize < 8 else dtype


def _text(value: Union[str, bytes], encoding: Optional[str] = None) -> str:
    return value.decode(encoding or "latin1") if isinstance(value, bytes) else value


def loadtxt(real: Function, note: Note) -> Function:
    names = "converters skiprows usecols unpack ndmin encoding max_rows".split()

    def adapted(
        fname: File,
        dtype: DTypeLike = float,
        comments: object = "#",
        delimiter: Optional[str] = None,
        *arguments: Argument,
        **options: Argument,
    ) -> Array:
        options.update(zip(names, arguments))
        encoding = None if options.get("encoding") == "bytes" else options.get("encoding")
        if isinstance(options.get("converters"), dict):
            options.setdefault("encoding", "bytes")
        delimiter = delimiter and _text(delimiter)
        with contextlib.ExitStack() as opened:
            if delimiter and (len(delimiter) > 1 or delimiter in "\r\n"):
                note("takes any delimiter")
                if isinstance(fname, (str, os.PathLike)):
                    fname = opened.enter_context(np.lib.npyio.DataSource().open(os.fspath(fname), "rt", encoding))
                old, delimiter = delimiter, _UNUSED
                fname = (_text(line, encoding).strip("\r\n").replace(old, _UNUSED) for line in fname)
            wanted = np.dtype(dtype)
            parsed = _as_parsed(wanted)
            values = real(fname, dtype if parsed == wanted else parsed, comments, delimiter, **options)
        if parsed == wanted:
            return values
        if isinstance(values, list):  # the fields, unpacked
            return [_whole(field, wanted[index]) for index, field in enumerate(values)]
        return _whole(values, wanted)

    return adapted


def _whole(values: Array, dtype: DTypeLike) -> Array:
    if dtype.kind not in "iu":
        return values.astype(dtype)
    if not np.isfinite(values).all():
        raise ValueError("cannot convert float NaN or infinity to integer")
    return values.astype(np.int64).astype(dtype)


def genfromtxt(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, encoding: Optional[str] = "bytes", **options: object) -> Array:
        return real(*arguments, encoding=encoding, **options)

    return adapted
