"""The Wishart distribution: that of a sample's scatter matrix."""

import math
from typing import Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._backend.contrib.kinds import Shape
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.distributions.matrices import assert_square
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._legacy.drift.factoring import cholesky
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError


def _squared(root: Tensor) -> Tensor:
    return tf.matmul(root, root, transpose_b=True)


def _log_diagonal(root: Tensor) -> Tensor:
    return tf.reduce_sum(tf.log(tf.matrix_diag_part(root)), -1)


@never_calls("_square_scale_operator _multi_gamma_sequence _multi_lgamma _multi_digamma")
@exposes("df dimension scale_operator cholesky_input_output_matrices")
class _Wishart(base.Family):
    """With `as_roots`, matrices come and go as their Cholesky factors."""

    def __init__(
        self, df: TensorLike, root: Tensor, as_roots: bool, validate_args: bool, allow_nan_stats: bool, name: str
    ) -> None:
        dtype = root.dtype.base_dtype
        if not dtype.is_floating:
            raise InvalidTypeError(f"scale must hold floats, not {dtype.name}.")
        root = base.checked(validate_args, root, lambda root: tf.assert_positive(tf.matrix_diag_part(root)))
        self._scale_operator = tf.linalg.LinearOperatorLowerTriangular(root, True, None, True, True)
        self._cholesky_input_output_matrices = as_roots
        side, df = root.shape[-1:].num_elements(), tf.convert_to_tensor(df, dtype)
        self._dimension = tf.cast(tf.shape(root)[-1], dtype) if side is None else tf.constant(side, dtype)
        known, problem = tf.get_static_value(df), "df must be at least the number of rows of scale."
        if side is not None and known is not None and np.any(known < side):
            raise InvalidValueError(problem)
        self._df = base.checked(validate_args, df, lambda df: tf.assert_less_equal(self.dimension, df, message=problem))
        super().__init__(dtype, base.FULLY_REPARAMETERIZED, validate_args, allow_nan_stats, name=name)

    def _batch_shape(self) -> Shape:
        return self.scale_operator.batch_shape

    def _batch_shape_tensor(self) -> Tensor:
        return self.scale_operator.batch_shape_tensor()

    def _event_shape(self) -> Shape:
        return self.scale_operator.shape.with_rank_at_least(2)[-2:]

    def _event_shape_tensor(self) -> Tensor:
        return self.scale_operator.shape_tensor()[-2:]

    def _times(self, factor: TensorLike) -> Tensor:
        """The scale matrix times `factor`, in the form that matrices take here."""
        root = self.scale_operator.to_dense()
        return tf.sqrt(factor) * root if self.cholesky_input_output_matrices else factor * _squared(root)

    def scale(self) -> Tensor:
        return self._times(tf.ones([], self.dtype))

    def _halves(self) -> Tensor:
        """Half the degrees of freedom of each row's chi-squared, in Bartlett's decomposition."""
        return (self.df[..., None] - tf.range(self.dimension)) / 2

    def _sample_n(self, n: TensorLike, seed: Optional[int] = None) -> Tensor:
        sizes = self.scale_operator.shape_tensor()
        noise = tf.random_normal(tf.concat([[n], sizes], 0), dtype=self.dtype, seed=seed)
        halves = self._halves() + tf.zeros(sizes[:-1], self.dtype)
        squares = tf.random_gamma([n], halves, 0.5, self.dtype, util.gen_new_seed(seed, "wishart"))
        root = self.scale_operator.to_dense() @ tf.matrix_set_diag(tf.matrix_band_part(noise, -1, 0), tf.sqrt(squares))
        return root if self.cholesky_input_output_matrices else _squared(root)

    def _log_prob(self, x: Tensor) -> Tensor:
        root = x if self.cholesky_input_output_matrices else cholesky(x)
        whitened = tf.matrix_triangular_solve(self.scale_operator.to_dense(), root)
        kernel = _log_diagonal(root) * (self.df - self.dimension - 1) - tf.reduce_sum(tf.square(whitened), [-2, -1]) / 2
        return kernel - self.log_normalization()

    def _log_determinant(self) -> Tensor:
        """That of twice the scale matrix."""
        return 2 * self.scale_operator.log_abs_determinant() + self.dimension * math.log(2)

    def mean_log_det(self, name: str = "mean_log_det") -> Tensor:
        with tf.name_scope(name):
            return self._log_determinant() + tf.reduce_sum(tf.digamma(self._halves()), -1)

    def log_normalization(self, name: str = "log_normalization") -> Tensor:
        with tf.name_scope(name):
            pairs = self.dimension * (self.dimension - 1) / 2
            log_gamma = pairs * (math.log(math.pi) / 2) + tf.reduce_sum(tf.lgamma(self._halves()), -1)
            return self._log_determinant() * self.df / 2 + log_gamma

    def _entropy(self) -> Tensor:
        mean_kernel = (self.mean_log_det() * (self.df - self.dimension - 1) - self.df * self.dimension) / 2
        return self.log_normalization() - mean_kernel

    def _mean(self) -> Tensor:
        return self._times(self.df)

    def _mode(self) -> Tensor:
        excess = self.df - self.dimension - 1
        return self._times(tf.where_v2(excess < 0, tf.constant(np.nan, self.dtype), excess))

    def _variance(self) -> Tensor:
        scale = _squared(self.scale_operator.to_dense())
        variance = self.df * (tf.square(scale) + _squared(tf.matrix_diag_part(scale)[..., None]))
        return cholesky(variance) if self.cholesky_input_output_matrices else variance

    def _stddev(self) -> Tensor:
        if self.cholesky_input_output_matrices:
            raise InvalidValueError("With cholesky_input_output_matrices, variance() is a root already. Use that.")
        # As in 1.15, the root of the matrix and not of its entries.
        return cholesky(self.variance())


class WishartCholesky(_Wishart):
    """`scale` is the Cholesky factor of the scale matrix."""

    def __init__(
        self,
        df: TensorLike,
        scale: TensorLike,
        cholesky_input_output_matrices: bool = False,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "WishartCholesky",
    ) -> None:
        root = base.checked(validate_args, scale, assert_square)
        super().__init__(df, root, cholesky_input_output_matrices, validate_args, allow_nan_stats, name)


class WishartFull(_Wishart):
    def __init__(
        self,
        df: TensorLike,
        scale: TensorLike,
        cholesky_input_output_matrices: bool = False,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "WishartFull",
    ) -> None:
        matrix = tf.convert_to_tensor(scale)
        root = cholesky(util.assert_symmetric(matrix) if validate_args else matrix)
        super().__init__(df, root, cholesky_input_output_matrices, validate_args, allow_nan_stats, name)
