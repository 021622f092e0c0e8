"""The builtins and statements that Python 3 kept, as they behaved in Python 2."""

import atexit
import builtins
import decimal
import functools
import itertools
import math
import sys
from types import TracebackType
from typing import Dict, Iterable, List, Optional, Sequence, Union

from tf1compat._neighbours import python2_strings
from tf1compat._neighbours.kinds import Argument, File, Function, Number, Operand

# The streams on which a print statement has left a line open.
_OPEN_LINES: Dict[int, File] = {}


def text_of(value: object) -> str:
    """`str(value)`, which showed twelve digits of a float and bytes without quotes."""
    if type(value) is float and math.isfinite(value):
        return format(value, ".12")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _write(sink: File, text: str) -> None:
    try:
        sink.write(text)
    except UnicodeEncodeError:
        sink.flush()
        sink.buffer.write(python2_strings.as_bytes(text))


def print_statement(stream: File, values: Sequence[object], ends_line: bool) -> None:
    stream = sys.stdout if stream is None else stream
    is_open = _OPEN_LINES.pop(id(stream), None) is not None
    sink = python2_strings.taking_text(stream)
    for value in values:
        text = text_of(value)
        _write(sink, " " + text if is_open else text)
        is_open = not (isinstance(value, (str, bytes)) and text[-1:] in tuple("\t\n\r\f\v"))
    if ends_line:
        sink.write("\n")
    elif is_open:
        _OPEN_LINES[id(stream)] = stream


@atexit.register
def _end_open_line() -> None:
    if id(sys.stdout) in _OPEN_LINES:
        sys.stdout.write("\n")


def print(*values: object, **options: Argument) -> None:
    if "file" in options:
        options["file"] = python2_strings.taking_text(options["file"])
    builtins.print(*[text_of(value) for value in values], **options)


def chr(code: int) -> Union[str, bytes]:
    return bytes([code]) if 128 <= code < 256 else builtins.chr(code)


def ord(character: Union[str, bytes, int]) -> int:
    """An item of bytes is a number already."""
    return character if isinstance(character, int) else builtins.ord(character)


def open(name: File, mode: str = "r", buffering: int = -1, *arguments: Argument, **options: Argument) -> File:
    """Text could be unbuffered too, and hold any bytes."""
    if "b" not in mode and not arguments and "encoding" not in options:
        options.setdefault("errors", "surrogateescape")
    return builtins.open(name, mode, 1 if buffering == 0 and "b" not in mode else buffering, *arguments, **options)


def range(*bounds: int) -> List[int]:
    return list(builtins.range(*bounds))


def zip(*iterables: Iterable[object]) -> List[object]:
    return list(builtins.zip(*iterables))


def map(function: Optional[Function], *iterables: Iterable[object]) -> List[object]:
    function = text_of if function is str else function
    if len(iterables) == 1:
        return list(iterables[0] if function is None else builtins.map(function, *iterables))
    rows = itertools.zip_longest(*iterables)
    return list(rows if function is None else itertools.starmap(function, rows))


def filter(function: Optional[Function], iterable: Iterable[Argument]) -> object:
    kept = list(builtins.filter(function, iterable))
    if isinstance(iterable, str):
        return "".join(kept)
    return tuple(kept) if isinstance(iterable, tuple) else kept


def round(number: Number, ndigits: int = 0) -> float:
    """Always a float, with halves rounded away from zero."""
    number = float(number)
    if not math.isfinite(number):
        return number
    context = decimal.Context(prec=1000, rounding=decimal.ROUND_HALF_UP)
    return float(context.quantize(decimal.Decimal(number), decimal.Decimal(f"1e{-int(ndigits)}")))


def sort_key(cmp: Optional[Function], key: Optional[Function]) -> Optional[Function]:
    if cmp is None:
        return key
    compared = functools.cmp_to_key(cmp)
    return compared if key is None else lambda item: compared(key(item))


def sorted(
    iterable: Iterable[Operand], cmp: Optional[Function] = None, key: Optional[Function] = None, reverse: bool = False
) -> List[object]:
    return builtins.sorted(iterable, key=sort_key(cmp, key), reverse=reverse)


def input(prompt: str = "") -> object:
    caller = sys._getframe(1)
    return eval(builtins.input(prompt), caller.f_globals, caller.f_locals)


def exception(kind: Argument, value: object = None, traceback: Optional[TracebackType] = None) -> BaseException:
    """What `raise kind, value, traceback` raised."""
    if not isinstance(kind, type):
        error = kind
    elif isinstance(value, kind):
        error = value
    else:
        error = kind(*(value if isinstance(value, tuple) else [] if value is None else [value]))
    return error if traceback is None else error.with_traceback(traceback)
