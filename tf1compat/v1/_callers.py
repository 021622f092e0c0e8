"""What the code that asks for a name is doing: importing it, and whether it is prepared for a failure.

Read from the bytecode, since `exec`, `python -c` and translated Python 2 have no source to parse.
"""

import dis
import functools
import sys
from types import CodeType, FrameType
from typing import FrozenSet, Iterator, List, NamedTuple, Optional, Set

from tf1compat._redirect import owners

#: Stands for an `except:` that names no error.
BARE = ""

_GO_BETWEENS = (
    "_frozen_importlib",
    "importlib",
    "tf1compat._proxy",
    "tf1compat._redirect.importlib_bootstrap",
    "tf1compat.restored",
    "tf1compat.v1._callers",
    "tf1compat.v1._finder",
    "tf1compat.v1._module",
    "tf1compat.v1._refusal",
)
_LOADS = ("LOAD_ATTR", "LOAD_DEREF", "LOAD_FAST", "LOAD_GLOBAL", "LOAD_NAME")
_PLUMBING = ("BUILD_TUPLE", "DUP_TOP", "EXTENDED_ARG", "NOP", "NOT_TAKEN", "PUSH_EXC_INFO")
_WITHS = ("SETUP_WITH", "WITH_EXCEPT_START")


class Request(NamedTuple):
    takes_from_module: bool = False  # the `x` of `from m import x`, or of `import m.x as y`
    takes_all: bool = False  # `import *`
    catches: FrozenSet[str] = frozenset()  # the names in the `except` clauses around it
    is_import: bool = False
    may_have_default: bool = False  # a call that may swallow the error itself, as `hasattr` does


def _handlers(code: CodeType, instructions: List[dis.Instruction], offset: int) -> Iterator[int]:
    """Where an error at `offset` is sent, and where from there."""
    if sys.version_info < (3, 11):
        setups = [step for step in instructions if step.opname.startswith("SETUP_") and step.opname != "SETUP_LOOP"]
        for setup in setups:
            if setup.arg is not None and setup.offset < offset < setup.argval:
                yield setup.offset if setup.opname in _WITHS else setup.argval
        return
    entries = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    for _ in entries:
        offset = next((entry.target for entry in entries if entry.start <= offset < entry.end), -1)
        if offset >= 0:
            yield offset


def _caught_at(code: CodeType, instructions: List[dis.Instruction], offset: int) -> Iterator[str]:
    """The names in a row of `except` clauses. A `finally` block gives none."""
    names: Set[str] = set()
    is_matching = False
    for step in instructions:
        if step.offset < offset or step.opname in _PLUMBING:
            continue
        if step.opname in _WITHS:
            yield from code.co_names if "suppress" in code.co_names else ()
            return
        if step.opname.startswith(_LOADS):
            names.add(step.argval)
        elif step.opname == "CHECK_EXC_MATCH" or step.argval == "exception match":
            is_matching = True
        elif is_matching or step.opname == "JUMP_IF_NOT_EXC_MATCH":
            yield from names
            names, is_matching, offset = set(), False, step.argval
        else:
            if step.opname == "POP_TOP" and not names:
                yield BARE
            return


def _is_plain_getattr(call: dis.Instruction, before: List[dis.Instruction]) -> bool:
    """Whether the call is surely `getattr(a.b, c)`, without a default."""
    pushed: List[object] = []
    for step in before:
        if step.opname.startswith("LOAD_FAST") and isinstance(step.argval, tuple):
            pushed += step.argval
        elif step.opname.startswith((*_LOADS, "LOAD_CONST")):
            pushed += [] if step.opname == "LOAD_ATTR" else [step.argval]
        elif step.opname not in ("PRECALL", "PUSH_NULL"):
            pushed = []
    return call.arg == 2 and pushed[-3:-2] == ["getattr"]


@functools.lru_cache(maxsize=1024)
def _request_at(code: CodeType, offset: int) -> Request:
    instructions = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    # A frame may point at an instruction's prefix, or since 3.11 into its cache.
    if code.co_code[offset] == dis.EXTENDED_ARG:
        index = sum(step.offset < offset for step in instructions)
    else:
        index = sum(step.offset <= offset for step in instructions) - 1
    current, before = instructions[index], instructions[max(index - 8, 0) : index]
    catches = [_caught_at(code, instructions, handler) for handler in _handlers(code, instructions, current.offset)]
    is_import = current.opname.startswith("IMPORT_")
    is_written_out = is_import or current.opname.startswith(("LOAD_ATTR", "LOAD_METHOD"))
    return Request(
        current.opname == "IMPORT_FROM",
        current.opname == "IMPORT_NAME" and before[-1].argval == ("*",),
        frozenset(name for names in catches for name in names),
        is_import,
        not is_written_out and not _is_plain_getattr(current, before),
    )


def _frames() -> Iterator[FrameType]:
    frame: Optional[FrameType] = sys._getframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def request() -> Optional[Request]:
    """None if it is tf1compat itself that asks."""
    through = ""
    for frame in _frames():
        if not _module_of(frame).startswith(_GO_BETWEENS):
            if _module_of(frame).startswith("tf1compat."):
                return None
            found = _request_at(frame.f_code, frame.f_lasti)
            return found._replace(is_import=True, may_have_default=False) if "importlib" in through else found
        through = _module_of(frame)
    return None


def would_catch(error: type) -> bool:
    """Whether an `except` clause of the asking code, or of the user's code that led to it, takes `error`.

    Those of libraries do not count: pytest, IPython and `tf.app.run` catch every error, only to report it.
    """
    names = {BARE, "StandardError", *(kind.__name__ for kind in error.__mro__)}
    asking = None
    for frame in _frames():
        if _module_of(frame).startswith((*_GO_BETWEENS, "tf1compat.")):
            continue
        package = _module_of(frame).partition(".")[0]
        asking = asking or package
        if package == asking or owners.is_users_frame(frame, by_name=False):
            for name in _request_at(frame.f_code, frame.f_lasti).catches:
                held = frame.f_globals.get(name)  # as in `except MISSING:`
                kinds = held if isinstance(held, tuple) else (held,)
                if name in names or any(kind is base for kind in kinds for base in error.__mro__):
                    return True
    return False


def is_importing_below(module: str) -> bool:
    """Whether `module` is only being imported as the parent of another."""
    importing = (frame.f_locals.get("name") for frame in _frames() if "importlib" in _module_of(frame))
    return any(str(name).startswith(f"{module}.") for name in importing)
