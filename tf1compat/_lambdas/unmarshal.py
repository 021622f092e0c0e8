"""Reads a marshalled code object of any Python. `marshal` reads only its own Python's, and may crash on the rest."""

import struct
from typing import Dict, List, NamedTuple, Tuple, TypeVar

from tf1compat import errors

#: The most bytes that are read, where those behind a reference count each time.
MAX_BYTES = 1_000_000
_MAX_DEPTH = 60
_MAX_DIGITS = 1000
_REFERRED_TO = 0x80
_SINGLETONS = {"N": None, "T": True, "F": False, ".": Ellipsis}

#: The integers and then the objects of a code object, by the first Python to write them so. `line` is an integer too.
_OBJECTS = "code constants names variables free cells file name line lines"
_FIELDS = {
    (2, 7): ("arguments locals stack flags", _OBJECTS),
    (3, 0): ("arguments keywords locals stack flags", _OBJECTS),
    (3, 8): ("arguments positional keywords locals stack flags", _OBJECTS),
    (3, 11): (
        "arguments positional keywords stack flags",
        "code constants names variables kinds file name path line lines handlers",
    ),
}
_Kind = TypeVar("_Kind")


class Code(NamedTuple):
    layout: Tuple[int, int]
    name: str
    arguments: int
    keywords: int
    flags: int
    code: bytes
    lines: bytes
    constants: Tuple[object, ...]
    names: Tuple[str, ...]
    variables: Tuple[str, ...]
    cells: Tuple[str, ...]
    free: Tuple[str, ...]


def damaged(detail: str) -> errors.InvalidValueError:
    return errors.InvalidValueError(f"its byte code is damaged ({detail})")


def _expect(value: object, kind: "type[_Kind]") -> _Kind:
    if type(value) is not kind:
        raise damaged(f"{type(value).__name__} in place of {kind.__name__}")
    return value


def _name(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else _expect(value, str)


class _Reader:
    def __init__(self, data: bytes, layout: Tuple[int, int]) -> None:
        self._data, self._layout = data, layout
        self._position = self._spent = 0
        # Where each shared object starts. It is read anew at each use, so that the limits see its true size and depth.
        self._shared: List[int] = []

    def _take(self, size: int) -> bytes:
        if not 0 <= size <= len(self._data) - self._position:
            raise damaged("it ends too soon")
        self._spent += size
        if self._spent > MAX_BYTES:
            raise damaged(f"it unfolds to more than {MAX_BYTES} bytes")
        self._position += size
        return self._data[self._position - size : self._position]

    def _integer(self, size: int = 4) -> int:
        return int.from_bytes(self._take(size), "little", signed=size > 1)

    def _long(self) -> int:
        count = self._integer()
        if abs(count) > _MAX_DIGITS:
            raise damaged("a number is too long")
        value = sum(self._integer(2) << 15 * place for place in range(abs(count)))
        return -value if count < 0 else value

    def _referent(self, depth: int) -> object:
        index = self._integer()
        if not 0 <= index < len(self._shared):
            raise damaged("a reference leads nowhere")
        after, self._position = self._position, self._shared[index]
        value = self.read(depth)
        self._position = after
        return value

    def _code(self, depth: int) -> Code:
        integers, objects = _FIELDS[self._layout]
        numbers = {field: self._integer() for field in integers.split()}
        found: Dict[str, object] = {"cells": (), "free": ()}
        found.update((field, self._integer() if field == "line" else self.read(depth)) for field in objects.split())
        for field in found.keys() & {"kinds", "handlers"}:
            _expect(found[field], bytes)
        _name(found["file"])
        if min(numbers.values()) < 0:
            raise damaged("a count is negative")
        names = (tuple(map(_name, _expect(found[field], tuple))) for field in ("names", "variables", "cells", "free"))
        return Code(
            self._layout,
            _name(found["name"]),
            numbers["arguments"],
            numbers.get("keywords", 0),
            numbers["flags"],
            _expect(found["code"], bytes),
            _expect(found["lines"], bytes),
            _expect(found["constants"], tuple),
            *names,
        )

    def read(self, depth: int = 0) -> object:
        if depth > _MAX_DEPTH:
            raise damaged("it is nested too deeply")
        start, depth, is_python2 = self._position, depth + 1, self._layout == (2, 7)
        mark = self._integer(1)
        kind = chr(mark & ~_REFERRED_TO)
        is_shared = kind == "t" if is_python2 else mark & _REFERRED_TO
        if is_shared and (not self._shared or start > self._shared[-1]):
            self._shared.append(start)
        if kind in _SINGLETONS:
            return _SINGLETONS[kind]
        if kind in "rR":
            return self._referent(depth)
        if kind in "iI":
            return self._integer(4 if kind == "i" else 8)
        if kind == "l":
            return self._long()
        if kind == "g":
            return struct.unpack("<d", self._take(8))[0]
        if kind == "y":
            return complex(*struct.unpack("<dd", self._take(16)))
        if kind == "s" or (kind == "t" and is_python2):
            return self._take(self._integer())
        if kind in "tuaAzZ":
            return self._take(self._integer(1 if kind in "zZ" else 4)).decode("utf-8", "surrogatepass")
        if kind in "()>":
            items = tuple(self.read(depth) for _ in range(self._integer(1 if kind == ")" else 4)))
            return frozenset(items) if kind == ">" else items
        if kind == ":" and self._layout == (3, 11):
            return slice(self.read(depth), self.read(depth), self.read(depth))
        if kind == "c":
            return self._code(depth)
        raise damaged(f"byte {start} starts no object")


def read_code(data: bytes) -> Code:
    """The stream does not say which Python wrote it, but the place of its first string, the instructions, tells."""
    if data[:1] not in (b"c", b"\xe3"):
        raise damaged("it does not start as a function does")
    failure = damaged("it has no instructions")
    for layout, (integers, _) in _FIELDS.items():
        start = 1 + 4 * len(integers.split())
        if data[start : start + 1] in (b"s", b"\xf3"):
            try:
                return _expect(_Reader(data, layout).read(), Code)
            except errors.InvalidValueError as error:
                failure = error
            except (UnicodeDecodeError, TypeError):
                failure = damaged("a constant cannot be read")
    raise failure
