"""What the code that asks for a name is doing: importing it, and whether it is prepared for a failure.

Read from the bytecode, since `exec`, `python -c` and translated Python 2 have no source to parse.
"""

import dis
import functools
import sys
from types import CodeType, FrameType
from typing import FrozenSet, Iterator, List, NamedTuple, Optional, Set, Tuple

from tf1compat._redirect import importlib_bootstrap, owners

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
_CATCH_ALL = frozenset([BARE, "BaseException", "Exception", "StandardError"])
_WITHS = ("SETUP_WITH", "WITH_EXCEPT_START")


class Request(NamedTuple):
    takes_from_module: bool = False  # the `x` of `from m import x`, or of `import m.x as y`
    takes_all: bool = False  # `import *`
    catches: FrozenSet[str] = frozenset()  # the names in the `except` clauses around it
    ignores: FrozenSet[str] = frozenset()  # those of them whose clause has no `as`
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


def _caught_at(code: CodeType, instructions: List[dis.Instruction], offset: int) -> Iterator[Tuple[str, bool]]:
    """The names in a row of `except` clauses, and whether each binds the error. A `finally` block gives none."""
    names: Set[str] = set()
    is_matching = False
    for index, step in enumerate(instructions):
        if step.offset < offset or step.opname in _PLUMBING:
            continue
        if step.opname in _WITHS:
            yield from ((name, False) for name in code.co_names if "suppress" in code.co_names)
            return
        if step.opname.startswith(_LOADS):
            names.add(step.argval)
        elif step.opname == "CHECK_EXC_MATCH" or step.argval == "exception match":
            is_matching = True
        elif is_matching or step.opname == "JUMP_IF_NOT_EXC_MATCH":
            # Before 3.11, the error's class is dropped first.
            body = [each.opname for each in instructions[index + 1 : index + 4] if each.opname not in _PLUMBING]
            binds = body[sys.version_info < (3, 11)].startswith("STORE_")
            yield from ((name, binds) for name in names)
            names, is_matching, offset = set(), False, step.argval
        else:
            if step.opname == "POP_TOP" and not names:
                yield BARE, False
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
    handlers = _handlers(code, instructions, current.offset)
    clauses = [clause for handler in handlers for clause in _caught_at(code, instructions, handler)]
    is_import = current.opname.startswith("IMPORT_")
    is_written_out = is_import or current.opname.startswith(("LOAD_ATTR", "LOAD_METHOD"))
    return Request(
        current.opname == "IMPORT_FROM",
        current.opname == "IMPORT_NAME" and before[-1].argval == ("*",),
        frozenset(name for name, _ in clauses),
        frozenset(name for name, binds in clauses if not binds),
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


def expects(error: type) -> bool:
    """Whether an `except` clause of the asking code, or of the user's code that led to it, is there for `error`.

    One for every error is only there to report it, unless it stands right around the request and drops it unread.
    """
    kinds = [kind for kind in error.__mro__ if kind.__name__ not in _CATCH_ALL and kind is not object]
    asking = None
    for frame in _frames():
        if _module_of(frame).startswith((*_GO_BETWEENS, "tf1compat.")):
            continue
        found, package = _request_at(frame.f_code, frame.f_lasti), _module_of(frame).partition(".")[0]
        if asking is None and found.ignores & _CATCH_ALL:
            return True
        asking = asking or package
        if package == asking or owners.is_users_frame(frame, by_name=False):
            for name in found.catches:
                held = frame.f_globals.get(name)  # as in `except MISSING:`
                named = held if isinstance(held, tuple) else (held,)
                if any(name == kind.__name__ or any(each is kind for each in named) for kind in kinds):
                    return True
    return False


def user_tries_attribute(frame: FrameType) -> bool:
    """Whether `frame` is the user's, and is only finding out if an attribute exists."""
    if not owners.is_users_frame(frame, by_name=False):
        return False
    found = _request_at(frame.f_code, frame.f_lasti)
    return found.may_have_default or "AttributeError" in found.catches


def is_redirected() -> bool:
    """Whether the import under way was written with `tensorflow` or `keras`, and not with the view's own name."""
    machinery = ("_frozen_importlib", "importlib", "tf1compat.v1.")
    asking = next((frame for frame in _frames() if not _module_of(frame).startswith(machinery)), None)
    return asking is not None and asking.f_code is importlib_bootstrap._load.__code__


def is_importing_below(module: str) -> bool:
    """Whether `module` is only being imported as the parent of another."""
    importing = (frame.f_locals.get("name") for frame in _frames() if "importlib" in _module_of(frame))
    return any(str(name).startswith(f"{module}.") for name in importing)
