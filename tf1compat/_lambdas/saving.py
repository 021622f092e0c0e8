"""Lets a repaired function be saved. Keras stores its byte code, and not the globals that our repairs gave its module.

So it is saved inside a function that brings them along. Saved models call `namespace`, and through it the run-time
modules of `_neighbours` by name: those names are a stored format.
"""

import dis
import inspect
import itertools
import sys
from types import CodeType, FunctionType
from typing import Dict, Iterator, List, Sequence, Set

from tf1compat._catalog import python_names as table
from tf1compat._lambdas import dumps
from tf1compat._lambdas.spelling import BUILTINS, CLASSIC_DIVISION, OURS
from tf1compat._neighbours import python2_runtime, rewrite, runtime, source
from tf1compat._neighbours.trees import RUNTIME

_INNER = f"{OURS}saved"
_ATTRIBUTE_READS = ("LOAD_ATTR", "LOAD_METHOD")
_UNCHANGED = "lambda value, *_: value"
#: What does for each of the run-time modules' names where there is no tf1compat.
_PLAIN = {
    **dict.fromkeys("formattable keep_from_autograph owner scalar taking_list taking_lists".split(), _UNCHANGED),
    "convertible": "lambda function, value: value",
    "compare_shapes": "lambda a, b, equal: a == b if equal else a != b",
    "quotient": "lambda a, b, sign: a / b",
    "divide": f"lambda a, b: a // b if {OURS}is_whole([a, b]) else a / b",
    "divide_in_place": f"lambda a, b: a // b if {OURS}is_whole([a, b]) else a / b",
    # No refusal is caught, so the handlers' calls are never made.
    **dict.fromkeys("REFUSALS expect_slot only_item slot_value".split(), "()"),
    "TEXT": f"{BUILTINS}.str",
    **{
        f"strings.{name}": f"lambda a, b: a {sign} b"
        for name, sign in {"add": "+", "equal": "==", "interpolate": "%", "is_in": "in", "unequal": "!="}.items()
    },
}
_PLAIN_BUILTINS = {
    "long": f"{BUILTINS}.int",
    "xrange": f"{BUILTINS}.range",
    **{name: f"lambda *given: [*{BUILTINS}.{name}(*given)]" for name in ("map", "range", "zip")},
}


def namespace(is_python2: bool, builtins: Sequence[str]) -> Dict[str, object]:
    """The globals that repaired code counts on."""
    restored = {name: python2_runtime.builtin(name, {}) for name in builtins}
    if is_python2:
        return {**restored, RUNTIME: python2_runtime, source.PYTHON2_MARK: True}
    return {**restored, RUNTIME: runtime}


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _globals_read(code: CodeType) -> Dict[str, Set[str]]:
    """Each global's name, with the dotted paths that are read from it."""
    found: Dict[str, Set[str]] = {}
    for part in _codes(code):
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                path = itertools.takewhile(lambda one: one.opname in _ATTRIBUTE_READS, steps[place + 1 : place + 3])
                found.setdefault(step.argval, set()).add(".".join(one.argval for one in path))
    return found


def _with_constants(code: CodeType, constants: List[object], name: str) -> CodeType:
    if sys.version_info >= (3, 8):
        return code.replace(co_consts=tuple(constants), co_name=name)
    fields = "argcount kwonlyargcount nlocals stacksize flags code consts names varnames filename name firstlineno"
    changed = {"consts": tuple(constants), "name": name}
    names = [*fields.split(), "lnotab", "freevars", "cellvars"]
    return CodeType(*[changed.get(field, getattr(code, f"co_{field}")) for field in names])


def _globals_source(is_python2: bool, calls: Set[str], builtins: List[str]) -> str:
    ours = f"__import__({__name__!r}, None, None, ['_']).namespace({is_python2}, {builtins})"
    if not calls <= _PLAIN.keys() or not set(builtins) <= _PLAIN_BUILTINS.keys():
        return ours
    members: Dict[str, List[str]] = {"": [], "strings": []}
    for path in sorted(calls):
        owner, _, name = path.rpartition(".")
        members[owner].append(f"{name}={_PLAIN[path]}")
    holding = "__import__('types').SimpleNamespace({})".format
    strings = f"strings={holding(', '.join(members['strings']))}"
    plain = [f"{RUNTIME!r}: {holding(', '.join([*members[''], strings]))}"]
    plain += [f"{name!r}: {_PLAIN_BUILTINS[name]}" for name in builtins]
    return f"{ours} if 'tf1compat' in __import__('sys').modules else {{{', '.join(plain)}}}"


def _around(function: FunctionType, more_globals: str) -> CodeType:
    """Code with the function's parameters and closure, which calls it with more globals."""
    code = function.__code__
    bare = inspect.signature(FunctionType(code, {}, closure=function.__closure__))
    passed = [f"{one}={one}" if one.kind == one.KEYWORD_ONLY else str(one) for one in bare.parameters.values()]
    body = [
        *(CLASSIC_DIVISION.splitlines() if f"{OURS}is_whole" in more_globals else []),
        f"def {_INNER}(): return [{', '.join(code.co_freevars)}]",
        f"{OURS}names = {_INNER}.__globals__.copy()",
        f"{OURS}names.update({more_globals})",
        f"{OURS}call = {_INNER}.__class__({_INNER}.__code__, {OURS}names, None, None, {_INNER}.__closure__)",
        f"return {OURS}call({', '.join(passed)})",
    ]
    lines = [f"def closure({', '.join(code.co_freevars)}):", f" def outer{bare}:", *(f"  {line}" for line in body)]
    _, _, outer, *_ = _codes(compile("\n".join(lines), "<saved Lambda>", "exec", dont_inherit=True))
    constants = [code if getattr(constant, "co_name", "") == _INNER else constant for constant in outer.co_consts]
    return _with_constants(outer, constants, code.co_name)


def self_contained(function: FunctionType, text: str) -> str:
    """What to store for the function, given the `text` that Keras made of its code."""
    read, names = _globals_read(function.__code__), function.__globals__
    is_python2 = names.get(RUNTIME) is python2_runtime
    restorable = (rewrite.BUILTINS | table.PYTHON2_BUILTINS) & read.keys() & names.keys()
    builtins = sorted(name for name in restorable if names[name] is python2_runtime.builtin(name, {}))
    if _INNER in function.__code__.co_varnames or not (builtins or RUNTIME in read):
        return text
    code = _around(function, _globals_source(is_python2, read.get(RUNTIME, set()), builtins))
    return dumps.as_text(code, like=text)
