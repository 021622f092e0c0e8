"""What the code that `indexing` has rewritten calls."""

import functools
import sys
from collections.abc import Sequence

from tf1compat import _repairs
from tf1compat._neighbours.kinds import Array, Operand

REFUSALS = (TypeError, ValueError)
TEXT = str
_SLOT_REFUSALS = ("setting an array element with a sequence", "only 0-dimensional arrays can be converted")
_MOST_AXES = 32


def _is_array(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("numpy"), "ndarray", ()))


def expect_slot() -> None:
    """In a handler: raises its error again, unless that is NumPy's refusal to store an array in a slot."""
    if not str(sys.exc_info()[1]).startswith(_SLOT_REFUSALS):
        raise


def only_item(value: Array) -> object:
    if not _is_array(value) or value.size != 1:
        raise
    _repairs.note("array[index] = array", "stores an array of one element as a number")
    return value.ravel()[0] if type(value).__name__ != "matrix" else value.item()


def slot_value(value: Array) -> object:
    expect_slot()
    return only_item(value)


@functools.lru_cache(maxsize=256)
def _spans_an_axis(kind: type) -> bool:
    return issubclass(kind, (slice, Sequence, type(None), type(...))) or any(
        base.__name__ == "ndarray" for base in kind.__mro__
    )


def _is_of_axes(key: Operand) -> bool:
    if type(key) is list and len(key) <= _MOST_AXES:
        for item in key:
            if type(item) is not int and _spans_an_axis(type(item)):  # type: ignore[arg-type]
                return True
    return False


class _TakingLists:
    def __init__(self, array: Array) -> None:
        self.array = array

    def _index(self, key: Operand) -> object:
        if not _is_of_axes(key):
            return key
        if sum(item is not None and item is not ... for item in key) > self.array.ndim:
            return key  # it was an error, so this code means what NumPy does today
        _repairs.note("array[list]", "a list of sequences or slices indexes several axes")
        return tuple(key)

    def __getitem__(self, key: object) -> Array:
        return self.array[self._index(key)]

    def __setitem__(self, key: object, value: object) -> None:
        self.array[self._index(key)] = value


def taking_lists(container: object) -> object:
    return _TakingLists(container) if _is_array(container) else container


def taking_list(container: object, key: object) -> object:
    """The quicker way, for a key that can be evaluated twice."""
    return taking_lists(container) if _is_of_axes(key) else container


@functools.lru_cache(maxsize=None)
def _false_when_empty() -> type:
    array = sys.modules["numpy"].ndarray
    return type("ndarray", (array,), {"__bool__": lambda self: self.size > 0 and array.__bool__(self)})


def compare_shapes(left: Operand, right: Operand, equal: bool) -> object:
    """`left == right` or `left != right`. Shapes that do not broadcast were unequal, and so were numbers and a word."""
    if type(right) is str and _is_array(left) and left.dtype.kind in "biufc":
        return not equal
    try:
        result = left == right if equal else left != right
    except ValueError as error:
        if "could not be broadcast" not in str(error):
            raise
        _repairs.note("array == list", "shapes that do not fit are unequal")
        return not equal
    if type(result) is not bool and _is_array(result) and not result.size:
        return result.view(_false_when_empty())
    return result


class _Changed:
    """Stands for a column, or for its `loc` or `iloc`. After a change, it puts the column back into its frame."""

    def __init__(self, part: Operand, frame: Operand, name: object, column: Operand) -> None:
        self._part, self._frame, self._name, self._column = part, frame, name, column

    def _put_back(self) -> None:
        _repairs.note("frame[column][row] = value", "changes the frame")
        self._frame[self._name] = self._column

    def __getattr__(self, name: str) -> object:
        return _Changed(getattr(self._part, name), self._frame, self._name, self._column)

    def __getitem__(self, key: object) -> object:
        return self._part[key]

    def __setitem__(self, key: object, value: object) -> None:
        self._part[key] = value
        self._put_back()

    def __call__(self, *arguments: object, **options: object) -> object:
        result = self._part(*arguments, **options)
        if not options.get("inplace"):
            return result
        if self._column.index.equals(self._frame.index):  # dropping or sorting rows never reached the frame
            self._put_back()
        return None


class _WritingThrough:
    def __init__(self, frame: Operand) -> None:
        self.__frame = frame

    def __getitem__(self, name: object) -> object:
        column = self.__frame[name]
        if column.ndim != 1:
            return column
        column = column.copy()
        return _Changed(column, self.__frame, name, column)

    def __getattr__(self, name: str) -> object:
        is_column = name in self.__frame.columns and not hasattr(type(self.__frame), name)
        return self[name] if is_column else getattr(self.__frame, name)


def writing_through(frame: object) -> object:
    """Before pandas 3, a change to `frame[name]` was a change to the frame."""
    if type(frame).__name__ != "DataFrame" or int(sys.modules["pandas"].__version__.partition(".")[0]) < 3:
        return frame
    return _WritingThrough(frame)
