"""Functions that the standard library lost after Python 3.7, and adapters for some that it changed."""

import collections
import importlib
import importlib.util
import sys
import time
from collections.abc import Set
from typing import Any, Callable

from tf1compat._neighbours import overlay, python2_random

Function = Callable[..., Any]
Note = Callable[[str], None]

ArgSpec = collections.namedtuple("ArgSpec", ["args", "varargs", "keywords", "defaults"])

clock = time.perf_counter if sys.platform == "win32" else time.process_time


def gcd(a: Any, b: Any) -> Any:
    """Unlike `math.gcd`, it takes any kind of number and has the sign of `b`."""
    while b:
        a, b = b, a % b
    return a


def getargspec(func: Any) -> ArgSpec:
    import inspect

    full = inspect.getfullargspec(func)
    if full.kwonlyargs or full.annotations:
        raise ValueError("getargspec cannot describe keyword-only parameters or annotations: use inspect.signature")
    return ArgSpec(full.args, full.varargs, full.varkw, full.defaults)


def find_loader(name: str) -> Any:
    return getattr(importlib.util.find_spec(name), "loader", None)


def _test_loader(prefix: str) -> Any:
    import unittest

    loader = unittest.TestLoader()
    loader.testMethodPrefix = prefix
    return loader


def makeSuite(testCaseClass: Any, prefix: str = "test") -> Any:
    return _test_loader(prefix).loadTestsFromTestCase(testCaseClass)


def findTestCases(module: Any, prefix: str = "test") -> Any:
    return _test_loader(prefix).loadTestsFromModule(module)


def getTestCaseNames(testCaseClass: Any, prefix: str) -> Any:
    return _test_loader(prefix).getTestCaseNames(testCaseClass)


def reloading(real: Function, note: Note) -> Function:
    def adapted(module: Any) -> Any:
        reloaded = real(overlay.unwrap(module))
        return module if isinstance(module, overlay.Overlay) else reloaded

    return adapted


def reload(module: Any) -> Any:
    # Python 2 code reloads sys only to get `setdefaultencoding` back.
    return module if module is sys else reloading(importlib.reload, print)(module)


def without_encoding(real: Function, note: Note) -> Function:
    def adapted(*arguments: Any, encoding: Any = None, **options: Any) -> Any:
        if encoding is not None:
            note("takes `encoding`, which no Python 3 ever used")
        return real(*arguments, **options)

    return adapted


def whole_floats(real: Function, note: Note) -> Function:
    def as_integer(value: Any) -> Any:
        return int(value) if hasattr(value, "is_integer") and value.is_integer() else value

    def adapted(*arguments: Any, **options: Any) -> Any:
        for value in arguments:
            if not hasattr(value, "__index__"):
                note("takes floats with whole values")
                return real(*map(as_integer, arguments), **options)
        return real(*arguments, **options)

    return adapted


def sample(real: Function, note: Note) -> Function:
    def adapted(population: Any, k: int, **options: Any) -> Any:
        if isinstance(population, Set):
            note("takes a set or the keys of a dict")
            population = tuple(population)
        return real(population, k, **options)

    return adapted


def seed(real: Function, note: Note) -> Function:
    def adapted(a: Any = None, version: int = 2) -> None:
        if not isinstance(a, (type(None), int, float, str, bytes, bytearray)):
            note("takes any hashable seed")
            a = hash(a) % (2 * sys.maxsize + 2)
        real(a, version)

    return adapted


def shuffle(real: Function, note: Note) -> Function:
    def adapted(x: Any, random: Any = None) -> None:
        if random is None:
            real(x)
        else:
            note("takes a source of random numbers")
            python2_random.shuffle(None, x, random)

    return adapted
