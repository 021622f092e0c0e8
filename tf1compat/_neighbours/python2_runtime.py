"""What code that was translated from Python 2 calls."""

import ast
import codecs
import dis
import functools
import math
import numbers
import operator
import pickle
import random
import re
import sys
import types
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from typing import Callable, Dict, Iterable, List, Optional, Set, Tuple, Union

from tf1compat import errors
from tf1compat._catalog import python_names as table
from tf1compat._neighbours import (
    modules,
    overlay,
    python2_builtins,
    python2_names,
    python2_random,
    python2_rewrite,
    python2_syntax,
    runtime,
    source,
)
from tf1compat._neighbours import python2_sets as sets  # noqa: F401
from tf1compat._neighbours import python2_strings as strings
from tf1compat._neighbours.indexing_runtime import (  # noqa: F401
    REFUSALS,
    TEXT,
    expect_slot,
    only_item,
    slot_value,
    taking_list,
    taking_lists,
    writing_through,
)
from tf1compat._neighbours.kinds import File, Function, Getter, Namespace, Operand
from tf1compat._neighbours.one_element import convertible, formattable, scalar  # noqa: F401
from tf1compat._neighbours.python2_builtins import exception, print_statement  # noqa: F401
from tf1compat._neighbours.runtime import decoder, translating  # noqa: F401


def define(names: Iterable[str]) -> None:
    """Gives the calling module the builtins of Python 2 that it uses."""
    namespace = sys._getframe(1).f_globals
    namespace.update({source.PYTHON2_MARK: True, "__tf1compat__": sys.modules[__name__]})
    strings.say_what_is_left(str(namespace.get("__name__")))
    for name in names:
        if name not in namespace:
            namespace[name] = builtin(name, namespace)


def builtin(name: str, namespace: Namespace) -> object:
    """A builtin of Python 2 in the text of an `eval`, unless the namespace has its own."""
    if name in namespace:
        return namespace[name]
    return getattr(python2_builtins, name) if name in table.PYTHON2_BUILTINS else modules.restore(f"__builtin__.{name}")


def compare_shapes(left: Operand, right: Operand, equal: bool) -> object:
    left, right = strings.comparable(left, right)
    return runtime.compare_shapes(left, right, equal)


def formatter(function: Function) -> Function:
    """For `str(value)`."""
    return _str if function is str else function


def _str(*arguments: object, **options: object) -> str:
    return python2_builtins.text_of(*arguments) if len(arguments) == 1 and not options else str(*arguments, **options)


def executable(code: Union[str, bytes, File], function: Function, mode: str, futures: List[str]) -> object:
    """For `eval` and `exec`, whose text has the `__future__` of its caller. `exec` took an open file too."""
    if function is not eval and function is not exec:
        return code
    code = strings.as_text(code.read() if hasattr(code, "read") else code)
    if not isinstance(code, str):
        return code
    future = f"from __future__ import {', '.join(futures)}\n" if futures else ""
    if mode == "exec":
        return source.compile_source((future + code).encode(), "<string>", True)
    return _evaluable(future, code.strip())


def _operands(code: types.CodeType, operation: str) -> Set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname == operation}


def in_function(code: object) -> object:
    """For `exec` without a namespace, whose assignments no longer reach the variables of its function."""
    if isinstance(code, types.CodeType):
        caller = sys._getframe(1).f_code
        seen = {*caller.co_varnames, *caller.co_cellvars, *_operands(caller, "LOAD_GLOBAL")} - {"__tf1compat__"}
        lost = ", ".join(sorted(_operands(code, "STORE_NAME") & seen))
        if lost:
            raise errors.UnsupportedError(
                f"In Python 3, `exec` cannot set a function's variables ({lost}). Write `name = eval(...)`, or give "
                "`exec` a dict and read them from that."
            )
    return code


def string_kinds(kind: object) -> object:
    """For `isinstance(value, str)`."""
    return (str, bytes) if kind is str else kind


@functools.lru_cache(maxsize=256)
def _evaluable(future: str, text: str) -> object:
    try:
        if not re.search(r"[/`<=%]|\d[lL]|\b0\d|\.[a-z]|\bin\b|\bur|\b(filter|long|map|x?range|round|zip)\b", text):
            return text
        tree, _ = python2_syntax.parse(future + text, "<string>")
    except SyntaxError:
        return text
    if len(tree.body) != 1 + bool(future) or not isinstance(tree.body[-1], ast.Expr):
        return text  # for `eval` to refuse
    return compile(python2_rewrite.translate_expression(tree), "<string>", "eval", dont_inherit=True)


def whole(number: Operand) -> Operand:
    return int(number) if isinstance(number, float) and number.is_integer() else number


def ceil(number: float) -> float:
    return math.copysign(math.ceil(number), number) if math.isfinite(number) else float(number)


def floor(number: float) -> float:
    return math.copysign(math.floor(number), number) if math.isfinite(number) else float(number)


def import_all(module: types.ModuleType) -> None:
    """For `from module import *` inside a function."""
    names = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    sys._getframe(1).f_globals.update({name: getattr(module, name) for name in names})


# Division


def _is_integral(value: Operand) -> bool:
    if isinstance(value, numbers.Integral):
        return True
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, (numpy.ndarray, numpy.bool_)) and value.dtype.kind in "biu"


def _floors(left: Operand, right: Operand) -> bool:
    if isinstance(left, (list, tuple)) or isinstance(right, (list, tuple)):  # beside an array, they become one
        numpy = sys.modules.get("numpy")
        left, right = (
            numpy.asarray(side) if numpy and isinstance(side, (list, tuple)) else side for side in (left, right)
        )
    return _is_integral(left) and _is_integral(right)


def divide(left: Operand, right: Operand) -> Operand:
    """`left / right`: integers and arrays of them round down, and tensors and the user's classes have `__div__`."""
    if type(left) is float and type(right) is float:
        return left / right
    if (type(left) is int and type(right) is int) or _floors(left, right):
        return left // right
    for operand, method, other in ((left, "__div__", right), (right, "__rdiv__", left)):
        if hasattr(type(operand), method):
            quotient = getattr(operand, method)(other)
            if quotient is not NotImplemented:
                return quotient
    return left / right


def divide_in_place(left: Operand, right: Operand) -> Operand:
    if _floors(left, right):
        return operator.ifloordiv(left, right)
    if hasattr(type(left), "__idiv__"):
        return left.__idiv__(right)
    return operator.itruediv(left, right) if hasattr(type(left), "__itruediv__") else divide(left, right)


def keep_from_autograph(function: Function) -> Function:
    """AutoGraph would compile the function anew from its file, with Python 3's division. It skips one so marked."""
    vars(function)["autograph_info__"] = None
    return function


class _Dividend:
    def __init__(self, value: Operand) -> None:
        self.value = value

    def __itruediv__(self, divisor: Operand) -> Operand:
        return divide_in_place(self.value, divisor)


class DividingMembers:
    """Stands for `a` in `a[i] /= b` and `a.x /= b`, so that each part is still evaluated once."""

    def __init__(self, container: Operand) -> None:
        object.__setattr__(self, "container", container)

    def __getattribute__(self, name: str) -> _Dividend:
        return _Dividend(getattr(object.__getattribute__(self, "container"), name))

    def __setattr__(self, name: str, value: Operand) -> None:
        setattr(object.__getattribute__(self, "container"), name, value)

    def __getitem__(self, key: object) -> _Dividend:
        return _Dividend(object.__getattribute__(self, "container")[key])

    def __setitem__(self, key: object, value: Operand) -> None:
        object.__getattribute__(self, "container")[key] = value


# Classes

_RENAMED_METHODS = {"next": "__next__", "__nonzero__": "__bool__", "__unicode__": "__str__"}


def _comparison(holds: Callable[[int, int], bool]) -> Function:
    def compare(self: Operand, other: Operand) -> object:
        order = self.__cmp__(other)
        return order if order is NotImplemented else holds(order, 0)

    return compare


def complete_protocols() -> None:
    """Called at the end of a class body: adds the special methods that Python 3 looks for."""
    members = sys._getframe(1).f_locals
    for old, new in _RENAMED_METHODS.items():
        if isinstance(members.get(old), types.FunctionType):
            members.setdefault(new, members[old])
    if "__cmp__" in members:
        for name in ("eq", "ne", "lt", "le", "gt", "ge"):
            members.setdefault(f"__{name}__", _comparison(getattr(operator, name)))
    if "__eq__" in members:
        members.setdefault("__hash__", object.__hash__)


def build_class(name: str, bases: Tuple[type, ...], members: Namespace) -> type:
    return members["__metaclass__"](name, bases, members)


# Attributes. Each function gives the attribute's value for an object that it concerns, and otherwise None.


def _dict_method(name: str, function: Function) -> Getter:
    def getter(instance: object) -> object:
        if isinstance(instance, type) and issubclass(instance, dict) and not hasattr(instance, name):
            return function
        return (
            functools.partial(function, instance) if hasattr(instance, "keys") and not hasattr(instance, name) else None
        )

    return getter


def _listing(name: str) -> Getter:
    def listed(mapping: object, *arguments: object, **options: object) -> object:
        result = getattr(mapping, name)(*arguments, **options)
        return list(result) if isinstance(result, (KeysView, ValuesView, ItemsView)) else result

    def getter(instance: object) -> object:
        is_method = isinstance(instance, Mapping) and callable(getattr(type(instance), name, None))
        return functools.partial(listed, instance) if is_method else None

    return getter


def _renamed(old: str, new: str) -> Getter:
    return lambda instance: None if hasattr(instance, old) else getattr(instance, new, None)


def _sort(
    items: List[object], cmp: Optional[Function] = None, key: Optional[Function] = None, reverse: bool = False
) -> None:
    items.sort(key=python2_builtins.sort_key(cmp, key), reverse=reverse)


def _decode(text: str, encoding: str = "ascii", errors: str = "strict") -> Union[str, bytes]:
    name = encoding.replace("-", "_")
    if name in ("string_escape", "unicode_escape"):
        return text.encode("latin1", "backslashreplace").decode("unicode_escape", errors)
    if name in ("base64", "hex"):
        return codecs.decode(text.encode(), name)
    return strings.as_bytes(text).decode(encoding, errors) if runtime.has_raw_bytes(text) else text


def _encode(value: Union[str, bytes], encoding: str = "utf-8", errors: str = "strict") -> Union[str, bytes]:
    if encoding in ("base64", "hex", "zlib"):
        encoded = codecs.encode(strings.as_bytes(value), encoding)  # type: ignore[call-overload]
        return encoded if encoding == "zlib" else encoded.decode()
    return strings.as_text(value).encode(encoding, errors)


def _numpy_divide(left: Operand, right: Operand, *arguments: object, **options: object) -> Operand:
    numpy = sys.modules["numpy"]
    return (numpy.floor_divide if _floors(left, right) else numpy.divide)(left, right, *arguments, **options)


def _of_module(module: str, value: Operand) -> Getter:
    return lambda instance: value if isinstance(instance, types.ModuleType) and instance.__name__ == module else None


def _draw(name: str) -> Getter:
    def getter(instance: object) -> object:
        is_generator = type(instance) is random.Random or overlay.unwrap(instance) is random
        return functools.partial(getattr(python2_random, name), instance) if is_generator else None

    return getter


def _message(error: object) -> object:
    if isinstance(error, BaseException) and not hasattr(error, "message"):
        return error.args[0] if len(error.args) == 1 else ""
    return None


ATTRIBUTES: Dict[str, Getter] = {
    "has_key": _dict_method("has_key", operator.contains),
    "next": _renamed("next", "__next__"),
    "xreadlines": _renamed("xreadlines", "__iter__"),
    "message": _message,
    "sort": lambda instance: functools.partial(_sort, instance) if type(instance) is list else None,
    "decode": lambda instance: functools.partial(_decode, instance) if isinstance(instance, str) else None,
    "encode": lambda instance: functools.partial(_encode, instance) if type(instance) in (str, bytes) else None,
    "divide": _of_module("numpy", _numpy_divide),
    "ceil": _of_module("math", ceil),
    "floor": _of_module("math", floor),
    "div": _of_module("operator", divide),
}
for _name in ("keys", "values", "items"):
    ATTRIBUTES[_name] = _listing(_name)
    _view = operator.methodcaller(_name)
    ATTRIBUTES[f"view{_name}"] = _dict_method(f"view{_name}", _view)
    ATTRIBUTES[f"iter{_name}"] = _dict_method(f"iter{_name}", lambda mapping, view=_view: iter(view(mapping)))
for _name in ("choice", "randint", "randrange", "sample", "shuffle"):
    ATTRIBUTES[_name] = _draw(_name)
for _name in ("dump", "load", "loads"):
    ATTRIBUTES[_name] = _of_module(pickle.__name__, getattr(python2_names, _name))
for _name in "func_code func_defaults func_doc func_globals func_name im_func im_self".split():
    ATTRIBUTES[_name] = _renamed(_name, f"__{_name.partition('_')[2]}__")


def owner(instance: object, name: str) -> object:
    """What to read the attribute `name` from."""
    if name not in ATTRIBUTES:
        return runtime.owner(instance, name)
    value = ATTRIBUTES[name](instance)
    return instance if value is None else runtime.holding(name, value)
