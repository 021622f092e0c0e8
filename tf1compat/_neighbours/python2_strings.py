"""Operations in which Python 2 took bytes for text. Bytes stand for the text that they spell in UTF-8."""

import csv
import functools
import io
import operator
import re
import sys
import warnings
from types import SimpleNamespace
from typing import Any, Iterable, List

from tf1compat._neighbours.kinds import Argument, File, Function, Operand

_STRINGS = (str, bytes)
_MIXED = re.compile(r"\bbytes\b|must be encoded|string pattern|'str' does not support the buffer")
#: Calls that fail on a mixture before they have any effect, so that they can be tried again.
_RETRIED = frozenset(
    """_hashlib _io _socket _struct base64 builtins codecs gzip json ntpath numpy posixpath re socket tempfile tf1compat
    yaml zlib""".split()
)


def say_what_is_left(module: str) -> None:
    """Under `python -b`, Python itself reports the comparisons that are not repaired. They matter in `module`."""
    if sys.flags.bytes_warning == 1:
        warnings.filterwarnings("default", category=BytesWarning, module=f"{re.escape(module)}$")


if sys.flags.bytes_warning == 1:
    warnings.filterwarnings("ignore", category=BytesWarning)


def as_text(value: Operand) -> Operand:
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if type(value) in (list, tuple):
        return type(value)(map(as_text, value))
    if isinstance(value, dict) and type(value).__name__ in ("dict", "OrderedDict"):
        return {as_text(key): as_text(item) for key, item in value.items()}
    return value


def as_bytes(value: Operand) -> Operand:
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape")
    return type(value)(map(as_bytes, value)) if type(value) in (list, tuple) else value


def _like(model: object, value: Operand) -> Operand:
    """`value` as the kind of string that `model` is."""
    if isinstance(model, str):
        return as_text(value) if isinstance(value, bytes) else value
    return as_bytes(value) if isinstance(model, bytes) and isinstance(value, str) else value


def _first(values: Operand) -> object:
    """A sequence or an array holds one kind of string, as a rule."""
    if type(values) in (list, tuple):
        return values[0] if values else None
    return values.flat[0] if type(values).__name__ == "ndarray" and values.size and values.dtype.kind in "OSU" else None


def comparable(left: Operand, right: Operand) -> Operand:
    if isinstance(left, _STRINGS):
        return (left, _like(left, right)) if isinstance(right, _STRINGS) else (_like(_first(right), left), right)
    if isinstance(right, _STRINGS):
        return left, _like(_first(left), right)
    if type(left) is type(right) and isinstance(_first(left), _STRINGS):
        return as_text(left), as_text(right)
    return left, right


_ALIKE = frozenset([bool, bytes, float, int, str])


def equal(left: Operand, right: Operand) -> Operand:
    if type(left) is type(right) and type(left) in _ALIKE:
        return left == right
    return operator.eq(*comparable(left, right))


def unequal(left: Operand, right: Operand) -> Operand:
    if type(left) is type(right) and type(left) in _ALIKE:
        return left != right
    return operator.ne(*comparable(left, right))


_HASHED: Any = (dict, set, frozenset, type({}.keys()))


def spelled(key: Operand, container: Operand) -> Operand:
    """`key` as `container` has it."""
    if not isinstance(key, _STRINGS):
        return key
    if not isinstance(container, _HASHED):
        return _like(container if isinstance(container, _STRINGS) else _first(container), key)
    if key in container:
        return key
    twin = as_bytes(key) if isinstance(key, str) else as_text(key)
    return twin if twin in container else key


def is_in(key: Operand, container: Operand) -> bool:
    try:
        if key in container:
            return True
    except TypeError:
        if not isinstance(container, _STRINGS) or not isinstance(key, _STRINGS):
            raise
    if not isinstance(key, _STRINGS):
        return False
    twin = spelled(key, container)
    return twin is not key and twin in container


def finding(*call: Argument, **options: object) -> object:
    """A method and its arguments, of which the first may be looked up."""
    method, *arguments = call
    if arguments and isinstance(arguments[0], _STRINGS):
        owner = method.args[0] if type(method) is functools.partial and method.args else getattr(method, "__self__", 0)
        arguments[0] = spelled(arguments[0], owner)
    return method(*arguments, **options)


def get(container: Operand, key: object, *default: object) -> object:
    """`container.get(key)`, which is too common for the way through `finding`."""
    if type(container) is dict and key in container:
        return container[key]
    return container.get(spelled(key, container), *default)


class _Keyed:
    def __init__(self, container: Operand) -> None:
        self.container = container

    def __getitem__(self, key: Operand) -> object:
        if isinstance(self.container, dict):
            return self.container[spelled(key, self.container)]
        item = self.container[key]
        return bytes([item]) if isinstance(item, int) else item

    def __setitem__(self, key: object, value: object) -> None:
        self.container[spelled(key, self.container)] = value

    def __delitem__(self, key: object) -> None:
        del self.container[spelled(key, self.container)]


def keyed(container: object) -> object:
    return _Keyed(container) if isinstance(container, (dict, bytes)) else container


def characters(values: Iterable[object]) -> Iterable[object]:
    return [values[at : at + 1] for at in range(len(values))] if isinstance(values, bytes) else values


def _alike(left: Operand, right: Operand) -> Operand:
    """A mixture becomes text if it is ASCII, where nothing tells the two apart, and otherwise bytes."""
    if isinstance(left, _STRINGS) and isinstance(right, _STRINGS) and isinstance(left, str) != isinstance(right, str):
        convert = as_text if left.isascii() and right.isascii() else as_bytes
        return convert(left), convert(right)
    return left, right


def add(left: Operand, right: Operand) -> Operand:
    return left + right if type(left) is type(right) else operator.add(*_alike(left, right))


def add_in_place(left: Operand, right: Operand) -> Operand:
    if type(left) is not type(right):
        left, right = _alike(left, right)
    left += right
    return left


def interpolate(form: Operand, values: Operand) -> Operand:
    if isinstance(form, bytes):
        return as_bytes(as_text(form) % as_text(values))
    if isinstance(form, str) and not (isinstance(values, dict) and type(values) is not dict):
        if type(values) is tuple:
            values = tuple([as_text(value) if isinstance(value, bytes) else value for value in values])
        elif type(values) is dict:
            values = {name: _like("", value) for name, value in values.items()}
        else:
            values = _like("", values)
    return form % values


def format(*call: Argument, **options: object) -> object:
    method, *arguments = call
    if not isinstance(getattr(method, "__self__", None), str):
        return method(*arguments, **options)
    return method(*[_like("", value) for value in arguments], **{name: _like("", v) for name, v in options.items()})


def _is_binary(file: object) -> bool:
    return isinstance(file, (io.BufferedIOBase, io.RawIOBase))


class _Sink:
    """A binary file that takes text."""

    encoding = "utf-8"

    def __init__(self, file: File) -> None:
        self.file = file

    def write(self, text: str) -> int:
        return self.file.write(as_bytes(text))

    def flush(self) -> None:
        self.file.flush()


def taking_text(file: File) -> File:
    return _Sink(file) if _is_binary(file) else file


def mixing(_function: Function, *arguments: Argument, **options: Argument) -> object:
    """If the function refuses the mixture of its arguments, it gets them all as text, or else all as bytes."""
    try:
        return _function(*arguments, **options)
    except TypeError as error:
        owner = getattr(_function, "__self__", None)
        home = getattr(_function, "__module__", None) or type(owner).__module__
        if not _MIXED.search(str(error)) or home.partition(".")[0] not in _RETRIED:
            raise
        refusal = str(error)  # the error itself would keep a file open that nobody closes
    if isinstance(owner, io.TextIOWrapper) and _function.__name__ == "write":
        owner.flush()
        return owner.buffer.write(*arguments)
    for convert in (as_bytes, as_text) if isinstance(owner, (bytes, io.BufferedIOBase)) else (as_text, as_bytes):
        try:
            return _function(*map(convert, arguments), **options)
        except TypeError:
            pass
    raise TypeError(refusal)


def consuming(_function: Function, *arguments: Argument, **options: Argument) -> object:
    """`join`, `writelines` or `dump`, which cannot be tried twice on the same arguments."""
    owner = getattr(_function, "__self__", None)
    if isinstance(owner, _STRINGS) and len(arguments) == 1:
        parts = list(arguments[0])
        try:
            return _function(parts)
        except TypeError:
            return _function([_like(owner, part) for part in parts])
    if isinstance(owner, io.IOBase):
        return _function(map(as_bytes if _is_binary(owner) else as_text, *arguments))
    if getattr(_function, "__module__", "") in ("json", "yaml"):
        return _function(*[as_text(taking_text(argument)) for argument in arguments], **options)
    return mixing(_function, *arguments, **options)


class _Bytes:
    def __init__(self, value: bytes) -> None:
        self._value = value

    def __getattr__(self, name: str) -> Function:
        method = getattr(self._value, name)
        return lambda *arguments: method(*map(as_bytes, arguments))


def given_text(value: object) -> object:
    """What to call a method of strings on, when its arguments are written out as text."""
    return _Bytes(value) if type(value) is bytes else value


def _split(pattern: Argument, string: Operand, maxsplit: int = 0, flags: int = 0) -> List[object]:
    """An empty match did not split."""
    search, parts, start, position, splits = re.compile(pattern, flags).search, [], 0, 0, 0
    while position < len(string) and (not maxsplit or splits < maxsplit):
        match = search(string, position)
        if match is None:
            break
        position = match.end() + (not match[0])
        if match[0]:
            parts += [string[start : match.start()], *match.groups()]
            start, splits = position, splits + 1
    return [*parts, string[start:]]


def splitting(owner: object) -> object:
    """What to call `split` on, where that may be the one of `re`."""
    if isinstance(owner, re.Pattern):
        return SimpleNamespace(split=lambda *arguments, **options: _split(owner, *arguments, **options))
    return SimpleNamespace(split=_split) if owner is re else owner


class _RowWriter:
    def __init__(self, writer: Argument) -> None:
        self._writer = writer

    def __getattr__(self, name: str) -> object:
        return getattr(self._writer, name)

    def writerow(self, row: Iterable[object]) -> object:
        return self._writer.writerow(as_text(row))

    def writerows(self, rows: Iterable[Iterable[object]]) -> None:
        self._writer.writerows(map(as_text, rows))


def with_text_file(*call: Argument, **options: Argument) -> object:
    """One of the readers and writers of `csv`, which took binary files, and its arguments."""
    function, arguments = call[0], call[1:]
    if function is csv.reader or function is csv.DictReader:
        return function(map(as_text, arguments[0]), *arguments[1:], **options)
    if function is csv.writer or function is csv.DictWriter:
        return _RowWriter(function(taking_text(arguments[0]), *arguments[1:], **options))
    return function(*arguments, **options)
