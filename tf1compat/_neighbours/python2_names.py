"""Names of Python 2 that have no exact twin in Python 3. They are served with or without `--python2`."""

import io
import pickle
import sys
from typing import Iterable, Iterator, Optional, Sequence, Union

from tf1compat._neighbours import source
from tf1compat._neighbours.kinds import Argument, File, Function, Namespace, Operand

basestring = (str, bytes)


def apply(function: Function, args: Sequence[object] = (), kwargs: Optional[Namespace] = None) -> object:
    return function(*args, **(kwargs or {}))


def cmp(x: Operand, y: Operand) -> int:
    return 0 if x == y else -1 if x < y else 1


def execfile(filename: str, globals: Optional[Namespace] = None, locals: Optional[Namespace] = None) -> None:
    caller = sys._getframe(1)
    if globals is None:
        globals, locals = caller.f_globals, caller.f_locals
    with open(filename, "rb") as file:
        code = source.compile_source(file.read(), filename, source.PYTHON2_MARK in caller.f_globals)
    exec(code, globals, globals if locals is None else locals)


def join(words: Iterable[str], sep: str = " ") -> str:
    return sep.join(words)


def setdefaultencoding(encoding: str) -> None:
    """It chose how bytes became text unasked, which never happens in Python 3."""


def exc_clear() -> None:
    """Python 3 forgets an exception by itself when its handler ends."""


def _binary(file: File) -> File:
    """Python 2 code opens pickles as text."""
    return file.buffer if isinstance(file, io.TextIOWrapper) else file


# Latin-1 is the one encoding under which Python 2's strings stay text and its NumPy arrays stay intact.


def load(file: File, **options: Argument) -> object:
    return pickle.load(_binary(file), **{"encoding": "latin1", **options})


def loads(data: bytes, **options: Argument) -> object:
    return pickle.loads(data, **{"encoding": "latin1", **options})


def dump(obj: object, file: File, protocol: Optional[int] = None, **options: Argument) -> None:
    pickle.dump(obj, _binary(file), protocol, **options)


class StringIO:
    """A file in memory that holds text or bytes, whichever it is given first."""

    def __init__(self, buf: Union[str, bytes] = "") -> None:
        self._file = self._holding(buf)

    @staticmethod
    def _holding(content: Union[str, bytes]) -> File:
        return io.StringIO(content) if isinstance(content, str) else io.BytesIO(content)

    def write(self, content: Union[str, bytes]) -> int:
        if isinstance(content, str) != isinstance(self._file, io.StringIO) and not self._file.getvalue():
            self._file = self._holding("" if isinstance(content, str) else b"")
        return self._file.write(content)

    def __getattr__(self, name: str) -> object:
        if name == "_file":
            raise AttributeError(name)
        return getattr(self._file, name)

    def __iter__(self) -> Iterator[Union[str, bytes]]:
        return iter(self._file)

    def __enter__(self) -> "StringIO":
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()
