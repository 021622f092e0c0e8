"""An array of one element where a number is wanted, which NumPy once allowed: `float(x)` and `"%.3f" % x`."""

import ast
import re
import sys
from typing import Any, Iterable, Set

from tf1compat._neighbours.kinds import Array

CONVERSIONS = frozenset(["complex", "float", "int"])
_OF_MATH = frozenset("ceil exp fabs floor isfinite isinf isnan log log10 log2 pow sqrt".split())
_NUMBER_FORMAT = re.compile(r"%[-+ #0]*\d*(\.\d+)?[deEfFgGi]")


def formats_a_number(text: object) -> bool:
    return type(text) is str and _NUMBER_FORMAT.search(text) is not None


def calls_math(call: Any) -> bool:
    """Whether it is `math.sqrt(x)` or the like, on a Python whose NumPy may refuse an array there."""
    is_of_math = (
        getattr(getattr(call.func, "value", None), "id", "") == "math" and getattr(call.func, "attr", "") in _OF_MATH
    )
    return is_of_math and sys.version_info >= (3, 11) and bool(call.args) and not isinstance(call.args[0], ast.Starred)


def is_at_home_in(imported: Iterable[str]) -> bool:
    """Whether a file with these imports may meet arrays. Numba compiles bytecode, and could not follow the repair."""
    packages = {name.partition(".")[0] for name in imported}
    return "numba" not in packages and not packages.isdisjoint(["keras", "numpy", "pandas", "tensorflow"])


def imported_by(tree: ast.Module) -> Set[str]:
    imported: Set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module or "")
    return imported


class _Number:
    """A number to whatever converts it, and the array to whatever prints it."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __int__(self) -> int:
        return int(self._array.item())

    def __float__(self) -> float:
        return float(self._array.item())

    def __str__(self) -> str:
        return str(self._array)

    def __repr__(self) -> str:
        return repr(self._array)


def _is_one(value: Array) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray) and value.size == 1 and value.ndim > 0


def convertible(function: object, value: Array) -> object:
    """The argument for `function`, which may be the user's own `float`."""
    return value.item() if _is_one(value) and function in (int, float, complex) else value


def scalar(value: Array) -> object:
    """The argument for a function of `math`."""
    return value if type(value) is float or not _is_one(value) else value.item()


def formattable(values: object) -> object:
    """The right side of `"..." % values`."""
    if type(values) is tuple:
        return tuple([_Number(value) if _is_one(value) else value for value in values])
    return _Number(values) if _is_one(values) else values
