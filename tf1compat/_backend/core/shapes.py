"""Shapes and Dimensions that convert, compare and test true as on 1.15.

Anyone may pass what 1.15 took for a size. Where both releases have an answer and the answers differ, the user's code
gets 1.15's, and TensorFlow and other libraries keep the one that they were written for.
"""

import numbers
import sys
from types import FrameType
from typing import Any, Callable, List, Optional

import numpy as np

from tf1compat import _patches, errors
from tf1compat._backend import tf

Dimension, TensorShape = tf.Dimension, tf.TensorShape
IsUsers = Callable[[Optional[FrameType]], bool]

_GO_BETWEENS = frozenset([__name__, Dimension.__module__, "unittest.case"])
_SIZES = (numbers.Real, str, bytes, np.bool_, np.ndarray)


class NotASizeError(errors.Error, ValueError, TypeError):
    """1.15 raised the one and later releases raise the other, and callers of each catch theirs."""


def _is_go_between(module: str) -> bool:
    # The repairs of the user's source evaluate its operators on its behalf.
    return module in _GO_BETWEENS or module.startswith("tf1compat._neighbours.")


def _caller() -> Optional[FrameType]:
    frame: Optional[FrameType] = sys._getframe(2)
    while frame is not None and _is_go_between(str(frame.f_globals.get("__name__"))):
        frame = frame.f_back
    return frame


def _whole(value: Any) -> int:
    try:
        size = int(value.item() if isinstance(value, np.ndarray) else value)
    except (ValueError, OverflowError):
        size = None
    if size is None or not (isinstance(value, (str, bytes)) or size == value):
        raise NotASizeError(f"A dimension must be a whole number or None, not {value!r}.\nRound it, or divide with //.")
    return size


def repair_dimensions(is_users: IsUsers) -> None:
    """Call it once. `is_users` tells whether a frame runs the user's code."""
    initialize, _ = Dimension.__init__, Dimension(1)._value

    def __init__(self: Any, value: Any) -> None:
        if value is None or (type(value) is int and value >= 0):
            self._value = value
        elif type(value) is Dimension:
            self._value = value._value
        elif isinstance(value, _SIZES):
            initialize(self, _whole(value))
        elif isinstance(value, tf.Tensor) and not hasattr(value, "numpy") and is_users(_caller()):
            # Or `shape[0] * tensor` would be a Dimension, on releases that read a constant tensor as an index.
            raise errors.InvalidTypeError(f"A dimension must be a number or None, not the tensor {value.name}.")
        else:
            initialize(self, value)

    def __bool__(self: Any) -> bool:
        return bool(self._value) or is_users(_caller())

    _patches.replace("shapes", Dimension, "__init__", __init__)
    if "__bool__" in vars(Dimension):
        _patches.replace("shapes", Dimension, "__bool__", __bool__)


def _keep_dimensions() -> None:
    """An unknown size equals only itself, so a shape must hold on to the very Dimensions that it was made from."""
    initialize, make_dims, select = TensorShape.__init__, TensorShape.dims.fget, TensorShape.__getitem__
    holds_numbers, _ = isinstance(TensorShape([1])._dims, tuple), Dimension(1)._value

    def __init__(self: Any, dims: Any) -> None:
        if isinstance(dims, (list, tuple)):
            kept = [size if type(size) is Dimension else Dimension(size) for size in dims]
            if holds_numbers:
                self._dims, self._kept = tuple([size._value for size in kept]), kept
            else:
                self._dims = kept
        elif isinstance(dims, (str, bytes)) and dims:
            raise errors.InvalidTypeError(f"A shape is a list of sizes, not the text {dims!r}.")
        else:
            initialize(self, dims)
            if holds_numbers and self._dims is not None:
                self._kept = dims.dims if isinstance(dims, TensorShape) else make_dims(self)

    def dims(self: Any) -> Optional[List[Any]]:
        return make_dims(self) if self._kept is None else self._kept[:]

    def __getitem__(self: Any, key: Any) -> Any:
        return TensorShape(self._kept[key]) if type(key) is slice and self._kept else select(self, key)

    if not holds_numbers:
        _patches.replace("shapes", TensorShape, "__init__", __init__)
    elif hasattr(TensorShape(None), "__dict__"):
        members = {"_kept": None, "__init__": __init__, "dims": property(dims), "__getitem__": __getitem__}
        for name, member in members.items():
            _patches.replace("shapes", TensorShape, name, member)


def _repair_comparisons(is_users: IsUsers) -> None:
    equal = TensorShape.__eq__

    def __eq__(self: Any, other: Any) -> Any:
        verdict = equal(self, other)
        if verdict is True and self._dims and None in self._dims and is_users(_caller()):
            return self.dims == TensorShape(other).dims
        return verdict

    def __ne__(self: Any, other: Any) -> Any:
        verdict = __eq__(self, other)
        if verdict is NotImplemented:
            return verdict
        other_is_unknown = other is None or (isinstance(other, TensorShape) and other._dims is None)
        if (self._dims is None or other_is_unknown) and is_users(_caller()):
            raise errors.InvalidValueError(
                "Whether a shape of unknown rank differs from another cannot be told.\n"
                "Test `shape.ndims is None` first, or use `shape.is_compatible_with`."
            )
        return not verdict

    # The releases that still have 1.15's `!=` have its `==` too.
    if "__ne__" not in vars(TensorShape):
        _patches.replace("shapes", TensorShape, "__eq__", __eq__)
        _patches.replace("shapes", TensorShape, "__ne__", __ne__)


def repair_shapes(is_users: IsUsers) -> None:
    """Call it once. `is_users` tells whether a frame runs the user's code."""
    _keep_dimensions()
    _repair_comparisons(is_users)
