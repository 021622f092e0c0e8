"""Bijectors over triangular matrices."""

import math
from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import Bijector, util
from tf1compat._legacy.contrib.distributions import affine, base, combinators, elementwise
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._legacy.drift.factoring import cholesky
from tf1compat.errors import InvalidValueError


class FillTriangular(Bijector):
    def __init__(self, upper: bool = False, validate_args: bool = False, name: str = "fill_triangular") -> None:
        super().__init__(None, False, validate_args, None, 1, 2, name)
        self._is_upper = upper

    def _forward(self, x: Any) -> Any:
        return util.fill_triangular(x, self._is_upper)

    def _inverse(self, y: Any) -> Any:
        return util.fill_triangular_inverse(y, self._is_upper)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.zeros_like(x[..., 0])

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return self._forward_log_det_jacobian(y[..., 0])

    # A triangle of side n holds n (n + 1) / 2 numbers, so n is the whole part of the root of twice that.
    def _forward_event_shape(self, input_shape: Any) -> Any:
        count = input_shape[-1:].num_elements()
        side = count and int(math.sqrt(2 * count))
        if count and side * (side + 1) != 2 * count:
            raise InvalidValueError(f"{count} numbers do not fill a triangle. Use n * (n + 1) / 2 of them.")
        return input_shape[:-1].concatenate([side, side])

    def _forward_event_shape_tensor(self, input_shape: Any) -> Any:
        side = tf.cast(tf.sqrt(tf.cast(2 * input_shape[-1:], tf.float64)), tf.int32)
        return tf.concat([input_shape[:-1], side, side], 0)

    def _inverse_event_shape(self, output_shape: Any) -> Any:
        shape = tf.TensorShape(output_shape)
        side = shape[-1:].merge_with(shape[-2:-1]).num_elements()
        return shape[:-2].concatenate([side and side * (side + 1) // 2])

    def _inverse_event_shape_tensor(self, output_shape: Any) -> Any:
        side = output_shape[-1:]
        return tf.concat([output_shape[:-2], side * (side + 1) // 2], 0)


class ScaleTriL(combinators.Chain):
    """From any vector to a lower triangle with a positive diagonal."""

    def __init__(
        self, diag_bijector: Any = None, diag_shift: Any = 1e-5, validate_args: bool = False, name: str = "scale_tril"
    ) -> None:
        diagonal = diag_bijector or elementwise.Softplus(validate_args=validate_args)
        if diag_shift is not None:
            diagonal = combinators.Chain([affine.AffineScalar(diag_shift), diagonal])
        super().__init__([combinators.TransformDiagonal(diagonal), FillTriangular()], validate_args, name)


def assert_square(x: Any) -> Any:
    with tf.control_dependencies([tf.assert_rank_at_least(x, 2)]):
        sizes = tf.shape(x)
    return tf.assert_equal(sizes[-1], sizes[-2], message="the matrix must be square")


@never_calls("_make_columnar")
class CholeskyOuterProduct(Bijector):
    def __init__(self, validate_args: bool = False, name: str = "cholesky_outer_product") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)

    def _forward(self, x: Any) -> Any:
        lower = tf.matrix_band_part(base.checked(self.validate_args, x, assert_square), -1, 0)
        return tf.matmul(lower, lower, transpose_b=True)

    def _inverse(self, y: Any) -> Any:
        return cholesky(y)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        diagonal = base.positive(self.validate_args, tf.matrix_diag_part(x))
        powers = tf.cast(tf.range(tf.shape(x)[-1], 0, -1), x.dtype)
        return tf.reduce_sum(powers * tf.log(diagonal) + math.log(2), -1)


@never_calls("_assertions")
class MatrixInverseTriL(Bijector):
    def __init__(self, validate_args: bool = False, name: str = "matrix_inverse_tril") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)

    def _valid(self, x: Any) -> Any:
        return base.checked(
            self.validate_args,
            x,
            assert_square,
            lambda x: tf.assert_equal(x, tf.matrix_band_part(x, -1, 0), message="the matrix must be lower triangular"),
            lambda x: base.assert_nonzero(tf.matrix_diag_part(x)),
        )

    def _forward(self, x: Any) -> Any:
        return tf.matrix_triangular_solve(self._valid(x), tf.matrix_diag(tf.ones_like(tf.matrix_diag_part(x))))

    _inverse = _forward

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        # 1.15's value, which is that of inverting a full matrix.
        log_determinant = tf.reduce_sum(tf.log(tf.abs(tf.matrix_diag_part(self._valid(x)))), -1)
        return log_determinant * tf.cast(-2 * tf.shape(x)[-1], x.dtype)
