"""Functions that the standard library lost after Python 3.7, and adapters for some that it changed."""

import collections
import importlib
import importlib.util
import sys
import time
from collections.abc import Set
from types import ModuleType
from typing import TYPE_CHECKING, Iterable, MutableSequence, Optional, Sequence

from tf1compat._neighbours import overlay, python2_random
from tf1compat._neighbours.kinds import Function, Note, Number

if TYPE_CHECKING:
    import unittest


ArgSpec = collections.namedtuple("ArgSpec", ["args", "varargs", "keywords", "defaults"])

clock = time.perf_counter if sys.platform == "win32" else time.process_time


def gcd(a: Number, b: Number) -> Number:
    """Unlike `math.gcd`, it takes any kind of number and has the sign of `b`."""
    while b:
        a, b = b, a % b
    return a


def getargspec(func: Function) -> ArgSpec:
    import inspect

    full = inspect.getfullargspec(func)
    if full.kwonlyargs or full.annotations:
        raise ValueError("getargspec cannot describe keyword-only parameters or annotations: use inspect.signature")
    return ArgSpec(full.args, full.varargs, full.varkw, full.defaults)


def find_loader(name: str) -> object:
    return getattr(importlib.util.find_spec(name), "loader", None)


def _test_loader(prefix: str) -> "unittest.TestLoader":
    import unittest

    loader = unittest.TestLoader()
    loader.testMethodPrefix = prefix
    return loader


def makeSuite(testCaseClass: type, prefix: str = "test") -> "unittest.TestSuite":
    return _test_loader(prefix).loadTestsFromTestCase(testCaseClass)


def findTestCases(module: ModuleType, prefix: str = "test") -> "unittest.TestSuite":
    return _test_loader(prefix).loadTestsFromModule(module)


def getTestCaseNames(testCaseClass: type, prefix: str) -> Sequence[str]:
    return _test_loader(prefix).getTestCaseNames(testCaseClass)


def reloading(real: Function, note: Note) -> Function:
    def adapted(module: ModuleType) -> object:
        reloaded = real(overlay.unwrap(module))
        return module if isinstance(module, overlay.Overlay) else reloaded

    return adapted


def reload(module: ModuleType) -> object:
    # Python 2 code reloads sys only to get `setdefaultencoding` back.
    return module if module is sys else reloading(importlib.reload, print)(module)


def without_encoding(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, encoding: object = None, **options: object) -> object:
        if encoding is not None:
            note("takes `encoding`, which no Python 3 ever used")
        return real(*arguments, **options)

    return adapted


def whole_floats(real: Function, note: Note) -> Function:
    def as_integer(value: Number) -> object:
        return int(value) if hasattr(value, "is_integer") and value.is_integer() else value

    def adapted(*arguments: object, **options: object) -> object:
        for value in arguments:
            if not hasattr(value, "__index__"):
                note("takes floats with whole values")
                return real(*map(as_integer, arguments), **options)
        return real(*arguments, **options)

    return adapted


def sample(real: Function, note: Note) -> Function:
    def adapted(population: Iterable[object], k: int, **options: object) -> object:
        if isinstance(population, Set):
            note("takes a set or the keys of a dict")
            population = tuple(population)
        return real(population, k, **options)

    return adapted


def seed(real: Function, note: Note) -> Function:
    def adapted(a: object = None, version: int = 2) -> None:
        if not isinstance(a, (type(None), int, float, str, bytes, bytearray)):
            note("takes any hashable seed")
            a = hash(a) % (2 * sys.maxsize + 2)
        real(a, version)

    return adapted


def shuffle(real: Function, note: Note) -> Function:
    def adapted(x: MutableSequence[object], random: Optional[Function] = None) -> None:
        if random is None:
            real(x)
        else:
            note("takes a source of random numbers")
            python2_random.shuffle(None, x, random)  # type: ignore[arg-type]

    return adapted
