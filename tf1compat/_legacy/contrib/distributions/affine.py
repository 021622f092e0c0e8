"""Bijectors that scale and shift."""

from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import Bijector
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.distributions.scales import scale_operator
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat.errors import InvalidTypeError


@exposes("shift scale")
@never_calls("_create_scale_operator _maybe_check_scale _maybe_collect_assertions")
class _Affine(Bijector):
    """`scale` is None, a LinearOperator, or a tensor that multiplies each number."""

    def __init__(self, shift: Any, scale: Any, event_ndims: int, validate_args: bool, name: str) -> None:
        self._shift, self._scale = base.optional(shift), scale
        dtypes = {part.dtype.base_dtype for part in (self.shift, scale) if part is not None}
        if event_ndims and len(dtypes) > 1:
            raise InvalidTypeError(
                f"shift is {self.shift.dtype.name} but scale is {scale.dtype.name}. Cast one of them."
            )
        dtype = next(iter(dtypes), tf.float32) if event_ndims else None
        self._is_matrix = isinstance(scale, tf.linalg.LinearOperator)
        super().__init__(None, True, validate_args, dtype, event_ndims, name=name)

    def _invertible(self, value: Any) -> Any:
        if self.scale is None:
            return value
        check = self.scale.assert_non_singular if self._is_matrix else lambda: base.assert_nonzero(self.scale)
        return base.checked(self.validate_args, value, lambda _: check())

    def _forward(self, x: Any) -> Any:
        x = self._invertible(x)
        if self.scale is not None:
            x = self.scale.matvec(x) if self._is_matrix else x * self.scale
        return tf.identity(x) if self.shift is None else x + self.shift

    def _inverse(self, y: Any) -> Any:
        y = self._invertible(tf.identity(y) if self.shift is None else y - self.shift)
        if self.scale is None:
            return y
        return self.scale.solvevec(y) if self._is_matrix else y / self.scale

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        if self.scale is None:
            return tf.zeros([], x.dtype.base_dtype)
        if self._is_matrix:
            return self._invertible(self.scale.log_abs_determinant())
        count = tf.cast(tf.shape(x)[-1], self.scale.dtype) if self.forward_min_event_ndims else 1
        return self._invertible(count * tf.log(tf.abs(self.scale)))


class AffineScalar(_Affine):
    def __init__(
        self, shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_scalar"
    ) -> None:
        super().__init__(shift, base.optional(scale), 0, validate_args, name)


class AffineLinearOperator(_Affine):
    def __init__(
        self, shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_linear_operator"
    ) -> None:
        if scale is not None and not isinstance(scale, tf.linalg.LinearOperator):
            raise InvalidTypeError("scale must be a tf.linalg.LinearOperator. For tensors, use Affine or AffineScalar.")
        super().__init__(shift, scale, 1, validate_args, name)


class Affine(_Affine):
    def __init__(
        self,
        shift: Any = None,
        scale_identity_multiplier: Any = None,
        scale_diag: Any = None,
        scale_tril: Any = None,
        scale_perturb_factor: Any = None,
        scale_perturb_diag: Any = None,
        validate_args: bool = False,
        name: str = "affine",
    ) -> None:
        matrix_parts = scale_diag, scale_tril, scale_perturb_factor, scale_perturb_diag
        if any(part is not None for part in matrix_parts):
            scale = scale_operator(shift, scale_identity_multiplier, *matrix_parts, validate_args=validate_args)
        elif scale_identity_multiplier is None:
            scale = tf.ones([], tf.float32 if shift is None else tf.convert_to_tensor(shift).dtype)
        else:
            scale = base.checked(validate_args, scale_identity_multiplier, base.assert_nonzero)
        super().__init__(shift, scale, 1, validate_args, name)
