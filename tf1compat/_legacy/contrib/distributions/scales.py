"""The linear operators that scale a vector."""

from typing import Optional, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import Operator
from tf1compat._legacy.contrib.distributions import base
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError


def scale_operator(
    loc: TensorLike,
    multiplier: TensorLike = None,
    diag: TensorLike = None,
    tril: TensorLike = None,
    factor: TensorLike = None,
    factor_diag: TensorLike = None,
    size: TensorLike = None,
    validate_args: bool = False,
    is_positive: bool = False,
) -> Operator:
    """`multiplier * I + diag + tril + factor @ factor_diag @ factor.T`. I stands in for an absent first three."""
    loc, multiplier, diag, tril, factor, factor_diag = map(
        base.optional, (loc, multiplier, diag, tril, factor, factor_diag)
    )
    if factor is None and factor_diag is not None:
        raise InvalidValueError("scale_perturb_diag weighs the columns of scale_perturb_factor. Give that too.")

    def valid(diagonal: Tensor) -> Tensor:
        return base.checked(validate_args, diagonal, tf.assert_positive if is_positive else base.assert_nonzero)

    hints = {"is_non_singular": True, "is_positive_definite": is_positive or None}
    diagonal = [part for part in (diag, None if multiplier is None else multiplier[..., None]) if part is not None]
    if tril is not None:
        if diagonal or validate_args:
            tril = tf.matrix_set_diag(tril, valid(sum(diagonal, tf.matrix_diag_part(tril))))
        scale = tf.linalg.LinearOperatorLowerTriangular(tril, **hints)
    elif diag is not None:
        scale = tf.linalg.LinearOperatorDiag(valid(sum(diagonal[1:], diag)), **hints)
    else:
        vector = loc if factor is None else factor[..., 0]
        if size is None:
            if vector is None:
                raise InvalidValueError("The event's size is unknown. Give loc, or a scale that is not a multiplier.")
            size = vector.shape.with_rank_at_least(1)[-1:].num_elements() or tf.shape(vector)[-1]
        if multiplier is None:
            scale = tf.linalg.LinearOperatorIdentity(size, dtype=None if vector is None else vector.dtype.base_dtype)
        else:
            scale = tf.linalg.LinearOperatorScaledIdentity(size, valid(multiplier), **hints)
    if factor is None:
        return scale
    return tf.linalg.LinearOperatorLowRankUpdate(scale, factor, factor_diag, is_non_singular=True, is_square=True)


def make_tril_scale(
    loc: TensorLike = None,
    scale_tril: TensorLike = None,
    scale_diag: TensorLike = None,
    scale_identity_multiplier: TensorLike = None,
    shape_hint: TensorLike = None,
    validate_args: bool = False,
    assert_positive: bool = False,
    name: Optional[str] = None,
) -> Operator:
    with tf.name_scope(name, "make_tril_scale"):
        parts = scale_identity_multiplier, scale_diag, scale_tril
        return scale_operator(loc, *parts, size=shape_hint, validate_args=validate_args, is_positive=assert_positive)


def make_diag_scale(
    loc: TensorLike = None,
    scale_diag: TensorLike = None,
    scale_identity_multiplier: TensorLike = None,
    shape_hint: TensorLike = None,
    validate_args: bool = False,
    assert_positive: bool = False,
    name: Optional[str] = None,
) -> Operator:
    checks = validate_args, assert_positive
    return make_tril_scale(
        loc, None, scale_diag, scale_identity_multiplier, shape_hint, *checks, name or "make_diag_scale"
    )


def is_diagonal_scale(scale: Operator) -> bool:
    if not isinstance(scale, tf.linalg.LinearOperator):
        raise InvalidTypeError(f"scale must be a tf.linalg.LinearOperator, not {type(scale).__name__}.")
    kinds = tf.linalg.LinearOperatorDiag, tf.linalg.LinearOperatorIdentity, tf.linalg.LinearOperatorScaledIdentity
    return isinstance(scale, kinds)


def shapes_from_loc_and_scale(
    loc: Optional[Tensor], scale: Operator, name: str = "shapes_from_loc_and_scale"
) -> Tuple[TensorLike, TensorLike]:
    """The batch shape and the event shape of `scale @ x + loc`, readable as constants where they are known."""
    with tf.name_scope(name):
        size, known = tf.dimension_value(scale.range_dimension), scale.batch_shape
        event = scale.range_dimension_tensor()[None] if size is None else np.int32([size])
        if loc is None:
            return np.int32(known.as_list()) if known.is_fully_defined() else scale.batch_shape_tensor(), event
        given = loc.shape.with_rank_at_least(1)
        if size is not None and given[-1:].num_elements() not in (None, 1, size):
            raise InvalidValueError(f"loc has the shape {given}, but scale makes vectors of {size}.")
        known = tf.broadcast_static_shape(known, given[:-1])
        if known.is_fully_defined():
            return known, event
        return tf.broadcast_dynamic_shape(scale.batch_shape_tensor(), tf.shape(loc)[:-1]), event
