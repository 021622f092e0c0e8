"""Adapters for NumPy functions that still exist, but no longer take or return what they did in 1.18.

Each takes the real function and a `note` to call when it steps in, and returns the function for the user's code.
"""

import inspect
from collections.abc import Iterable, Sequence
from operator import attrgetter
from types import GeneratorType, SimpleNamespace
from typing import Callable, List, Optional, Tuple

import numpy as np

from tf1compat._neighbours import era
from tf1compat._neighbours.kinds import Argument, Array, ArrayLike, DTypeLike, File, Function, Note

_RAGGED = "ragged sequences become an array of objects"
_TENSORS = "a list of tensors becomes an array of objects"
_COPY_IF_NEEDED = False if np.__version__.startswith("1.") else None


def _is_ragged(error: Exception) -> bool:
    return "inhomogeneous" in str(error)


def _as_array(value: object) -> object:
    """An array of objects for a ragged sequence; anything else as it is."""
    if isinstance(value, Sequence) and not isinstance(value, (str, bytes)):
        try:
            np.asarray(value)
        except ValueError:
            return np.array(value, dtype=object)
    return value


def _holding_tensors(values: object) -> Array:
    """An array of objects for a nested list of graph tensors, whose values NumPy now insists on."""

    def hidden(value: object) -> object:
        return list(map(hidden, value)) if isinstance(value, (list, tuple)) else SimpleNamespace(value=value)

    return np.frompyfunc(attrgetter("value"), 1, 1)(np.array(hidden(values), dtype=object))


def _refuses_tensors(error: Exception, values: object) -> bool:
    return isinstance(values, (list, tuple)) and "convert a symbolic" in str(error)


def ragged(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, **options: object) -> Array:
        try:
            return real(*arguments, **options)
        except (NotImplementedError, ValueError) as error:
            if arguments and _refuses_tensors(error, arguments[0]):
                note(_TENSORS)
                return real(_holding_tensors(arguments[0]), *arguments[1:], **options)
            if not _is_ragged(error):
                raise
        note(_RAGGED)
        return real(*map(_as_array, arguments), **{name: _as_array(value) for name, value in options.items()})

    return adapted


def array(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, **options: object) -> Array:
        if options and not options.get("copy", True) and real.__name__ == "array":
            options["copy"] = _COPY_IF_NEEDED
        try:
            return real(*arguments, **options)
        except (NotImplementedError, OverflowError, TypeError, ValueError) as error:
            repaired = _repair_conversion(error, note, *arguments[:2], **options)
            if repaired is None:
                raise
        rest = {name: value for name, value in options.items() if name not in ("a", "object", "dtype")}
        return real(*repaired, *arguments[2:], **rest)

    return adapted


def _repair_conversion(
    error: Exception, note: Note, a: ArrayLike = None, dtype: DTypeLike = None, **options: object
) -> Optional[Tuple[ArrayLike, DTypeLike]]:
    """The values and dtype with which the conversion does what it did, or None if it failed then too."""
    values = options.get("object", a)
    if _refuses_tensors(error, values) and dtype in (None, object):
        note(_TENSORS)
        return _holding_tensors(values), object
    if _is_ragged(error) and dtype is None:
        note(_RAGGED)
        return values, object
    if _is_ragged(error):
        # Arrays of one element passed for numbers.
        items = np.array(values, dtype=object)
        if all(np.isscalar(item) or getattr(item, "size", 0) == 1 for item in items.flat):
            return np.reshape([np.asarray(item).item() for item in items.flat], items.shape), dtype
    elif isinstance(error, OverflowError) and "out of bounds for" in str(error):
        note("integers out of range wrap around")
        return np.asarray(values).astype(dtype), dtype
    elif isinstance(dtype, str) and dtype.rstrip("0123456789") in ("Bool", "Float", "Int", "UInt"):
        note("takes capitalized dtype names")
        return values, dtype.lower()
    return None


def stack(real: Function, note: Note) -> Function:
    def adapted(*arguments: Argument, **options: object) -> Array:
        if not arguments:
            return real(**options)
        arrays, *rest = arguments
        if isinstance(arrays, Iterable) and not hasattr(arrays, "__getitem__"):
            note("takes an iterator")
            arrays = list(arrays)
        try:
            return real(arrays, *rest, **options)
        except ValueError as error:
            if not _is_ragged(error):
                raise
        note(_RAGGED)
        return real([_as_array(part) for part in arrays], *rest, **options)

    return adapted


def total(real: Function, note: Note) -> Function:
    of_sequence = ragged(real, note)

    def adapted(a: ArrayLike, *arguments: object, **options: object) -> Array:
        if not isinstance(a, GeneratorType):
            return of_sequence(a, *arguments, **options)
        note("takes a generator")
        return sum(a)

    return adapted


def save(real: Function, note: Note) -> Function:
    def adapted(file: File, arr: ArrayLike, allow_pickle: bool = True, fix_imports: bool = True) -> None:
        # Converted first, because the real one opens the file before it looks at the values. Newer pickle protocols
        # are closed to Python 2, which is all that `fix_imports` was for.
        values = _as_array(arr)
        if values is not arr:
            note(_RAGGED)
        real(file, values, allow_pickle)

    return adapted


def fromstring(real: Function, note: Note) -> Function:
    def adapted(string: object, dtype: DTypeLike = float, count: int = -1, sep: str = "") -> Array:
        if sep:
            return real(string, dtype, count, sep=sep)
        note("binary mode restored")
        return np.frombuffer(
            string.encode("utf-8", "surrogateescape") if isinstance(string, str) else string, dtype, count
        ).copy()

    return adapted


def issubdtype(real: Function, note: Note) -> Function:
    def adapted(arg1: DTypeLike, arg2: DTypeLike) -> bool:
        if arg2 is float or arg2 is int or arg2 is complex:
            note("float, int and complex stand for every width")
            arg2 = np.dtype(arg2).type.__mro__[1]
        return real(arg1, arg2)

    return adapted


def _renaming(old: str, new: str) -> Callable[[Function, Note], Function]:
    def adapter(real: Function, note: Note) -> Function:
        def adapted(*arguments: object, **options: object) -> Array:
            if old in options:
                note(f"takes `{old}` for `{new}`")
                options[new] = options.pop(old)
            return real(*arguments, **options)

        return adapted

    return adapter


quantile = _renaming("interpolation", "method")
unravel_index = _renaming("dims", "shape")


def histogram(real: Function, note: Note) -> Function:
    names = [name for name in inspect.signature(real).parameters if name not in ("density", "weights")]
    names += ["normed", "weights", "density"]

    def adapted(*arguments: object, **options: object) -> Array:
        options.update(zip(names, arguments))
        normed = options.pop("normed", None)
        if not normed or options.get("density") is not None:
            return real(**options)
        note("takes `normed`")
        if real.__name__ != "histogram":
            return real(**{**options, "density": True})
        counts, edges = real(**options)
        # Unlike `density`, it divided every bin by the same area.
        return counts / np.sum(counts * np.diff(edges).astype(float)), edges

    return adapted


def reshape(real: Function, note: Note) -> Function:
    def adapted(a: ArrayLike, newshape: ArrayLike = None, order: str = "C", **options: object) -> Array:
        shape = options.pop("shape", newshape)
        try:
            return real(a, shape, order=order, **options)
        except ValueError as error:
            if not _is_ragged(error):
                raise
        note(_RAGGED)
        return real(_as_array(a), shape, order=order, **options)

    return adapted


def corrcoef(real: Function, note: Note) -> Function:
    def adapted(
        x: ArrayLike,
        y: ArrayLike = None,
        rowvar: bool = True,
        bias: object = None,
        ddof: object = None,
        **options: object,
    ) -> Array:
        return real(x, y, rowvar, **options)  # `bias` and `ddof` cancel out of a correlation

    return adapted


def cross(real: Function, note: Note) -> Function:
    def adapted(
        a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: Optional[int] = None
    ) -> Array:
        if axis is not None:
            axisa = axisb = axisc = axis
        pair = [np.moveaxis(np.asarray(a), axisa, -1), np.moveaxis(np.asarray(b), axisb, -1)]
        planar = [vectors.shape[-1] == 2 for vectors in pair]
        if any(planar):
            note("takes vectors of two components")
            pair = [np.insert(vectors, 2, 0, axis=-1) if flat else vectors for vectors, flat in zip(pair, planar)]
        return real(*pair)[..., 2] if all(planar) else real(*pair, axisc=axisc)

    return adapted


def bincount(real: Function, note: Note) -> Function:
    def adapted(x: ArrayLike, weights: ArrayLike = None, minlength: int = 0) -> Array:
        return real(np.array(x, np.intp) if isinstance(x, (list, tuple)) else x, weights, minlength or 0)

    return adapted


def nonzero(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, **options: object) -> Array:
        if len(arguments) == 1 and np.ndim(arguments[0]) == 0:
            note("takes a scalar")
            return real(np.atleast_1d(arguments[0]))
        return real(*arguments, **options)

    return adapted


def unique(real: Function, note: Note) -> Function:
    of_sequence = ragged(real, note)

    def adapted(
        ar: ArrayLike, return_index: bool = False, return_inverse: bool = False, *rest: object, **options: object
    ) -> Array:
        found = of_sequence(ar, return_index, return_inverse, *rest, **options)
        if not return_inverse:
            return found
        parts: List[Array] = list(found)
        position = 2 if return_index else 1
        if parts[position].ndim != 1:
            note("the inverse is flat")
            parts[position] = parts[position].ravel()
        return tuple(parts)

    return adapted


def listed(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, **options: object) -> Array:
        result = real(*arguments, **options)
        return list(result) if type(result) is tuple else result

    return adapted


def eig(real: Function, note: Note) -> Function:
    def adapted(a: ArrayLike) -> Array:
        result = real(a)
        values = result[0] if isinstance(result, tuple) else result
        if np.iscomplexobj(a) or not np.iscomplexobj(values) or values.imag.any():
            return result
        note("real eigenvalues have a real dtype")
        return type(result)(*(part.real for part in result)) if isinstance(result, tuple) else values.real

    return adapted


def lstsq(real: Function, note: Note) -> Function:
    def adapted(a: ArrayLike, b: ArrayLike, rcond: float = -1) -> Array:
        return real(a, b, rcond)

    return adapted


def solve(real: Function, note: Note) -> Function:
    def adapted(a: ArrayLike, b: ArrayLike) -> Array:
        if np.ndim(b) > 1 and np.ndim(b) == np.ndim(a) - 1:
            note("takes a stack of vectors")
            return real(a, np.asarray(b)[..., None])[..., 0]
        return real(a, b)

    return adapted


def in_double_precision(real: Function, note: Note) -> Function:
    def adapted(a: ArrayLike, *arguments: object, **options: object) -> Array:
        a = np.asarray(a)
        if a.dtype.char in "efF":
            note("computes in double precision")
            a = a.astype(np.promote_types(a.dtype, np.float64))
        return real(a, *arguments, **options)

    return adapted


def linspace(real: Function, note: Note) -> Function:
    """Before 1.16, an end that was an array of one element added no axis."""

    def adapted(start: ArrayLike, stop: ArrayLike, *arguments: object, **options: object) -> Array:
        shapes = {np.shape(start), np.shape(stop)} if era.is_before("2019-01-14") else set()
        if "axis" not in options and shapes - {()} == {(1,)}:
            note("an array of one element is a number")
            start, stop = np.ravel(start)[0], np.ravel(stop)[0]
        return real(start, stop, *arguments, **options)

    return adapted
