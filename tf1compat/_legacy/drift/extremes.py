"""1.15's `maximum` and `minimum` gave their first operand where the second was NaN; later releases give NaN.

Old code leans on that to floor a quotient: `tf.maximum(1e-10, a / b)`. Only a constant is worth the two extra ops.
"""

from typing import Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.drift._common import in_force
from tf1compat._types import Tensor, TensorLike


def _is_constant(x: TensorLike) -> bool:
    if isinstance(x, tf.Tensor):
        return x.shape.rank == 0 if tf.executing_eagerly() else x.op.type == "Const"
    return isinstance(x, (int, float, list, tuple, np.number, np.ndarray))


def _bound_for_nan(path: str, x: TensorLike, y: TensorLike) -> TensorLike:
    if not (isinstance(y, tf.Tensor) and y.dtype.is_floating and _is_constant(x)):
        return y
    if not in_force(path, "gives a constant first operand where the second is NaN"):
        return y
    with tf.name_scope("skip_nan"):
        return tf.where_v2(tf.is_nan(y), x, y)


def maximum(x: TensorLike, y: TensorLike, name: Optional[str] = None) -> Tensor:
    """The larger of the two, element by element."""
    return tf.maximum(x, _bound_for_nan("maximum", x, y), name)


def minimum(x: TensorLike, y: TensorLike, name: Optional[str] = None) -> Tensor:
    """The smaller of the two, element by element."""
    return tf.minimum(x, _bound_for_nan("minimum", x, y), name)
