"""Tells the running Python's byte code from that of releases which store a code object in the same way."""

import dis
import opcode
import sys
from typing import Iterator, List, Tuple

from tf1compat._lambdas.unmarshal import Code

_RUNNING = sys.version_info[:2]
_LAYOUT = max(layout for layout in [(3, 0), (3, 8), (3, 11)] if layout <= _RUNNING)
_NAMES = {number: name for name, number in dis.opmap.items() if name != "CACHE" and "INSTRUMENTED" not in name}
_BEFORE_RESUME = ("COPY_FREE_VARS", "EXTENDED_ARG", "MAKE_CELL", "POP_TOP", "RETURN_GENERATOR")
# The caches of these differ in size between 3.11 and 3.12.
_RESIZED = "BINARY_SUBSCR CALL COMPARE_OP FOR_ITER LOAD_ATTR LOAD_GLOBAL"
#: Instructions whose numbers mean something else in a neighbouring release, and those that rule that release out.
_DOUBTFUL, _TELLING = (
    set(names.split())
    for names in {
        (3, 8): ("CALL_FINALLY POP_FINALLY WITH_CLEANUP_FINISH", "END_FINALLY"),
        (3, 11): ("POP_JUMP_BACKWARD_IF_NONE POP_JUMP_BACKWARD_IF_NOT_NONE", _RESIZED),
        (3, 12): ("LOAD_FROM_DICT_OR_DEREF LOAD_FROM_DICT_OR_GLOBALS", _RESIZED),
    }.get(_RUNNING, ("", ""))
)


def _cache_words(number: int) -> int:
    """The empty words that follow an instruction since 3.11. Each release has its own counts."""
    counts = getattr(opcode, "_inline_cache_entries", {})
    return counts.get(_NAMES.get(number), 0) if isinstance(counts, dict) else counts[number]


def _instructions(raw: bytes) -> Iterator[Tuple[str, int]]:
    """Each name and argument. The name is empty where the running Python has no such instruction."""
    position = argument = 0
    while position < len(raw):
        number, argument = raw[position], argument | raw[position + 1]
        size = 2 * _cache_words(number)
        has_cache = raw[position + 2 : position + 2 + size] == bytes(size)
        yield _NAMES.get(number, "") if has_cache else "", argument
        argument = (argument << 8) & 0xFFFFFFFF if number == dis.EXTENDED_ARG else 0
        position += 2 + size


def _has_line_ranges(code: Code) -> bool:
    """3.10 lists the length of each line. 3.8 and 3.9 list where lines start, the first of them at 0."""
    lengths, steps = code.lines[::2], code.lines[1::2]
    # A step of more than 127 lines is split, in all three, into parts of length 0.
    first = next((length for length, step in zip(lengths, steps) if length or step not in (127, 129)), 0)
    return first > 0 and sum(lengths) == len(code.code)


def _fits_release(code: Code, instructions: List[Tuple[str, int]]) -> bool:
    names = [name for name, _ in instructions]
    if _TELLING.isdisjoint(names) and not _DOUBTFUL.isdisjoint(names):
        return False
    if _RUNNING >= (3, 11):
        return next((name for name in names if name not in _BEFORE_RESUME), "") == "RESUME"
    if _RUNNING == (3, 7):
        # This holds for 3.6 too, whose instructions 3.7 runs alike.
        return code.code.endswith(b"S\0")
    if _has_line_ranges(code) != (_RUNNING == (3, 10)):
        return False
    return all(argument < len(dis.cmp_op) for name, argument in instructions if name == "COMPARE_OP")


def is_native(code: Code) -> bool:
    """A neighbouring release's function passes only if it is made of instructions that mean the same here."""
    if code.layout != _LAYOUT or not code.code or len(code.code) % 2:
        return False
    instructions = list(_instructions(code.code))
    counts = {"LOAD_CONST": len(code.constants), "LOAD_FAST": len(code.variables), "": 0}
    return (
        all(argument < counts[name] for name, argument in instructions if name in counts)
        and _fits_release(code, instructions)
        and all(is_native(inner) for inner in code.constants if isinstance(inner, Code))
    )
