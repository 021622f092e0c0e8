"""The builtins and statements that Python 3 kept, as they behaved in Python 2."""

import atexit
import builtins
import decimal
import functools
import itertools
import math
import sys
from typing import Any, Dict, Iterable, List, Optional, Sequence

# The streams on which a print statement has left a line open.
_OPEN_LINES: Dict[int, Any] = {}


def text_of(value: Any) -> str:
    """`str(value)`, which showed twelve digits of a float and bytes without quotes."""
    if type(value) is float and math.isfinite(value):
        return format(value, ".12")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def print_statement(stream: Any, values: Sequence[Any], ends_line: bool) -> None:
    stream = sys.stdout if stream is None else stream
    is_open = _OPEN_LINES.pop(id(stream), None) is not None
    for value in values:
        text = text_of(value)
        stream.write(" " + text if is_open else text)
        is_open = not (isinstance(value, (str, bytes)) and text[-1:] in tuple("\t\n\r\f\v"))
    if ends_line:
        stream.write("\n")
    elif is_open:
        _OPEN_LINES[id(stream)] = stream


@atexit.register
def _end_open_line() -> None:
    if id(sys.stdout) in _OPEN_LINES:
        sys.stdout.write("\n")


def print(*values: Any, **options: Any) -> None:
    builtins.print(*[text_of(value) for value in values], **options)


def range(*bounds: int) -> List[int]:
    return list(builtins.range(*bounds))


def zip(*iterables: Iterable[Any]) -> List[Any]:
    return list(builtins.zip(*iterables))


def map(function: Any, *iterables: Iterable[Any]) -> List[Any]:
    if len(iterables) == 1:
        return list(iterables[0] if function is None else builtins.map(function, *iterables))
    rows = itertools.zip_longest(*iterables)
    return list(rows if function is None else itertools.starmap(function, rows))


def filter(function: Any, iterable: Any) -> Any:
    kept = list(builtins.filter(function, iterable))
    if isinstance(iterable, str):
        return "".join(kept)
    return tuple(kept) if isinstance(iterable, tuple) else kept


def round(number: Any, ndigits: int = 0) -> float:
    """Always a float, with halves rounded away from zero."""
    number = float(number)
    if not math.isfinite(number):
        return number
    context = decimal.Context(prec=1000, rounding=decimal.ROUND_HALF_UP)
    return float(context.quantize(decimal.Decimal(number), decimal.Decimal(f"1e{-int(ndigits)}")))


def sort_key(cmp: Any, key: Any) -> Any:
    if cmp is None:
        return key
    compared = functools.cmp_to_key(cmp)
    return compared if key is None else lambda item: compared(key(item))


def sorted(iterable: Iterable[Any], cmp: Any = None, key: Any = None, reverse: bool = False) -> List[Any]:
    return builtins.sorted(iterable, key=sort_key(cmp, key), reverse=reverse)


def input(prompt: str = "") -> Any:
    caller = sys._getframe(1)
    return eval(builtins.input(prompt), caller.f_globals, caller.f_locals)


def exception(kind: Any, value: Any = None, traceback: Optional[Any] = None) -> BaseException:
    """What `raise kind, value, traceback` raised."""
    if not isinstance(kind, type):
        error = kind
    elif isinstance(value, kind):
        error = value
    else:
        error = kind(*(value if isinstance(value, tuple) else [] if value is None else [value]))
    return error if traceback is None else error.with_traceback(traceback)
