"""Reductions over an axis that is named twice, as in `axis=[1, -1]` for a matrix. Later kernels refuse that."""

import numpy as np

from tf1compat import _patches
from tf1compat._types import TensorLike


def _rank(values: TensorLike) -> int:
    """0 unless `values` says what it is."""
    shape = getattr(values, "shape", None)
    return len(shape) if shape else 0


def accept_repeated_axes() -> None:
    from tensorflow.python.ops import math_ops

    choose_axes = math_ops._ReductionDims

    def _ReductionDims(values: TensorLike, axis: TensorLike) -> TensorLike:
        if isinstance(axis, (list, tuple)) and all(isinstance(each, (int, np.integer)) for each in axis):
            rank = _rank(values) if min(axis, default=0) < 0 <= max(axis, default=0) else 0
            distinct = {each + rank if -rank <= each < 0 else each for each in axis}
            axis = axis if len(distinct) == len(axis) else sorted(distinct)
        return choose_axes(values, axis)

    _patches.replace("reductions", math_ops, "_ReductionDims", _ReductionDims)
