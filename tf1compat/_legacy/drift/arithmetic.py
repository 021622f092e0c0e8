"""Addition, clipping and other arithmetic."""

from typing import Any, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.drift._common import in_force
from tf1compat._legacy.drift.factoring import cholesky
from tf1compat._types import TensorLike


def add(x: Any, y: Any, name: Optional[str] = None) -> Any:
    """`x + y` as an op of type Add, the key that old code gives to `gradient_override_map`."""
    if tf.executing_eagerly() or not in_force("add", "emits Add, not AddV2"):
        return tf.add(x, y, name)
    if isinstance(x, (tf.RaggedTensor, tf.ragged.RaggedTensorValue)) or isinstance(y, tf.RaggedTensor):
        return tf.add(x, y, name)
    return tf.raw_ops.Add(x=x, y=y, name=name)


def divide(x: TensorLike, y: TensorLike, name: Optional[str] = None) -> TensorLike:
    """`x / y`, which for numbers and arrays is no tensor."""
    is_plain = all(isinstance(operand, (int, float, complex, np.number, np.ndarray)) for operand in (x, y))
    return x / y if is_plain and name is None else tf.divide(x, y, name)


def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: Optional[str] = None) -> Any:
    """Scales `t` down to an L2 norm of at most `clip_norm`, which may be anything that broadcasts to it."""
    with tf.name_scope(name, "clip_by_norm", [t, clip_norm]) as scope:
        is_sparse = isinstance(t, tf.IndexedSlices)
        dense = tf.convert_to_tensor(t.values if is_sparse else t, name="t")
        squares = tf.reduce_sum(dense * dense, axes, True)
        # The square root has no gradient at 0, so it never sees one.
        nonzero = squares > 0
        norm = tf.where(nonzero, tf.sqrt(tf.where(nonzero, squares, tf.ones_like(squares))), squares)
        stretched = dense * clip_norm
        dense.shape.assert_is_compatible_with(stretched.shape)
        clipped = tf.identity(stretched / tf.maximum(norm, clip_norm), scope)
    return tf.IndexedSlices(clipped, t.indices, t.dense_shape) if is_sparse else clipped


def linspace(start: Any, stop: Any, num: Any, name: Optional[str] = None) -> Any:
    """Evenly spaced values from one op, through which no gradient reaches `start` or `stop`."""
    if not in_force("linspace", "passes no gradient to its ends"):
        return tf.linspace(start, stop, num, name)
    return tf.raw_ops.LinSpace(start=start, stop=stop, num=num, name=name)


def logdet(matrix: Any, name: Optional[str] = None) -> Any:
    """The log-determinant of a positive definite matrix. Only its lower triangle is read."""
    if not in_force("linalg.logdet", "uses the Cholesky factor"):
        return tf.linalg.logdet(matrix, name)
    with tf.name_scope(name, "logdet", [matrix]):
        pivots = tf.real(tf.matrix_diag_part(cholesky(matrix)))
        return 2.0 * tf.reduce_sum(tf.log(pivots), -1)
