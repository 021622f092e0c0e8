"""Vectors of independent draws under an affine map: the multivariate normals, and their Laplace and exponential kin."""

from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._legacy.contrib.distributions import affine, base, scales
from tf1compat._legacy.contrib.distributions.transformed import TransformedDistribution
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._legacy.drift.factoring import cholesky
from tf1compat._types import TensorLike
from tf1compat.errors import InvalidValueError


class _AffineVector(TransformedDistribution):
    """`scale @ x + loc`, where each number in x is drawn from `source`."""

    _source_variance = 1

    def __init__(self, source: Any, loc: Any, scale: Any, validate_args: bool, name: str) -> None:
        mapping = affine.AffineLinearOperator(loc, scale, validate_args)
        self._known_batch, batch = scale.batch_shape, scale.batch_shape_tensor()
        self._known_event = scale.shape.with_rank_at_least(2)[-1:]
        if loc is not None:
            given = mapping.shift.shape.with_rank_at_least(1)
            if given[-1:].num_elements() != 1:
                self._known_event = self._known_event.merge_with(given[-1:])
            self._known_batch = tf.broadcast_static_shape(self._known_batch, given[:-1])
            batch = tf.broadcast_dynamic_shape(batch, tf.shape(mapping.shift)[:-1])
        if self._known_batch.is_fully_defined():
            batch = self._known_batch.as_list()
        size = self._known_event.num_elements() or scale.range_dimension_tensor()
        super().__init__(source, mapping, batch, [size], validate_args, name)

    loc = property(lambda self: self.bijector.shift)
    scale = property(lambda self: self.bijector.scale)

    def _batch_shape(self) -> Any:
        return self._known_batch

    def _event_shape(self) -> Any:
        return self._known_event

    def _filled(self, value: Any) -> Any:
        shape = self.batch_shape.concatenate(self.event_shape)
        sizes = tf.concat([self.batch_shape_tensor(), self.event_shape_tensor()], 0)
        return tf.ensure_shape(value + tf.zeros(sizes, self.dtype), shape)

    def _mode(self) -> Any:
        return self._filled(0 if self.loc is None else self.loc)

    _mean = _mode

    # As in 1.15, the spread has the batch shape of the scale alone.
    def _covariance(self) -> Any:
        dense = self.scale.to_dense()
        return self._source_variance * tf.matmul(dense, dense, transpose_b=True)

    def _variance(self) -> Any:
        if scales.is_diagonal_scale(self.scale):
            return self._source_variance * tf.square(self.scale.diag_part())
        return self._source_variance * tf.reduce_sum(tf.square(self.scale.to_dense()), -1)

    def _stddev(self) -> Any:
        if scales.is_diagonal_scale(self.scale):
            return self._source_variance**0.5 * tf.abs(self.scale.diag_part())
        return tf.sqrt(self._variance())


def _standard(family: Any, dtype: Any, allow_nan_stats: bool) -> Any:
    return family(tf.zeros([], dtype), tf.ones([], dtype), allow_nan_stats=allow_nan_stats)


class MultivariateNormalLinearOperator(_AffineVector):
    """The normal distribution with covariance `scale @ scale.T`."""

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalLinearOperator",
    ) -> None:
        if scale is None:
            raise InvalidValueError("MultivariateNormalLinearOperator needs a scale, which is a LinearOperator.")
        super().__init__(
            _standard(tf.distributions.Normal, scale.dtype, allow_nan_stats), loc, scale, validate_args, name
        )


@tf.distributions.RegisterKL(MultivariateNormalLinearOperator, MultivariateNormalLinearOperator)
def _divergence(a: Any, b: Any, name: Any = None) -> Any:
    with tf.name_scope(name, "KL_mvn"):
        if scales.is_diagonal_scale(a.scale) and scales.is_diagonal_scale(b.scale):
            spread = tf.square(a.stddev() / b.stddev())
        else:
            spread = tf.reduce_sum(tf.square(b.scale.solve(a.scale.to_dense())), -1)
        distance = tf.square(b.scale.solvevec(a.mean() - b.mean()))
        log_volumes = b.scale.log_abs_determinant() - a.scale.log_abs_determinant()
        divergence = log_volumes + tf.reduce_sum(spread + distance - 1, -1) / 2
        return tf.ensure_shape(divergence, tf.broadcast_static_shape(a.batch_shape, b.batch_shape))


class MultivariateNormalDiag(MultivariateNormalLinearOperator):
    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiag",
    ) -> None:
        super().__init__(
            loc, scales.scale_operator(loc, scale_identity_multiplier, scale_diag), validate_args, allow_nan_stats, name
        )


class MultivariateNormalDiagWithSoftplusScale(MultivariateNormalDiag):
    def __init__(
        self,
        loc: Any,
        scale_diag: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagWithSoftplusScale",
    ) -> None:
        super().__init__(loc, tf.nn.softplus(scale_diag), None, validate_args, allow_nan_stats, name)


class MultivariateNormalDiagPlusLowRank(MultivariateNormalLinearOperator):
    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        scale_perturb_factor: Any = None,
        scale_perturb_diag: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagPlusLowRank",
    ) -> None:
        parts = scale_identity_multiplier, scale_diag, None, scale_perturb_factor, scale_perturb_diag
        super().__init__(loc, scales.scale_operator(loc, *parts), validate_args, allow_nan_stats, name)


class MultivariateNormalTriL(MultivariateNormalLinearOperator):
    def __init__(
        self,
        loc: Any = None,
        scale_tril: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalTriL",
    ) -> None:
        super().__init__(loc, scales.scale_operator(loc, tril=scale_tril), validate_args, allow_nan_stats, name)


def _assert_symmetric(matrix: Any) -> Any:
    return tf.assert_near(matrix, tf.matrix_transpose(matrix), message="the covariance matrix must be symmetric")


class MultivariateNormalFullCovariance(MultivariateNormalTriL):
    def __init__(
        self,
        loc: Any = None,
        covariance_matrix: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalFullCovariance",
    ) -> None:
        root = None
        if covariance_matrix is not None:
            root = cholesky(base.checked(validate_args, covariance_matrix, _assert_symmetric))
        super().__init__(loc, root, validate_args, allow_nan_stats, name)


class VectorLaplaceDiag(_AffineVector):
    _source_variance = 2

    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorLaplaceDiag",
    ) -> None:
        scale = scales.scale_operator(loc, scale_identity_multiplier, scale_diag)
        super().__init__(
            _standard(tf.distributions.Laplace, scale.dtype, allow_nan_stats), loc, scale, validate_args, name
        )


@never_calls("_mode_mean_shape")
class VectorExponentialDiag(_AffineVector):
    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorExponentialDiag",
    ) -> None:
        scale = scales.scale_operator(loc, scale_identity_multiplier, scale_diag)
        source = tf.distributions.Exponential(tf.ones([], scale.dtype), allow_nan_stats=allow_nan_stats)
        super().__init__(source, loc, scale, validate_args, name)

    def _mean(self) -> Any:
        return self._mode() + self.scale.diag_part()


class VectorStudentT(TransformedDistribution):
    """An affine map of independent draws from Student's t, which is not the multivariate t."""

    def __init__(
        self,
        df: TensorLike,
        loc: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_tril: TensorLike = None,
        scale_perturb_factor: TensorLike = None,
        scale_perturb_diag: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorStudentT",
    ) -> None:
        parts = scale_identity_multiplier, scale_diag, scale_tril, scale_perturb_factor, scale_perturb_diag
        mapping = affine.Affine(loc, *parts, validate_args)
        source = tf.distributions.StudentT(df, tf.zeros([], mapping.dtype), tf.ones([], mapping.dtype))
        batch, event = scales.shapes_from_loc_and_scale(mapping.shift, mapping.scale)
        # A batch of `df` is a batch already.
        batch = util.pick_vector(source.is_scalar_batch(), tf.cast(batch, tf.int32), tf.constant([], tf.int32))
        super().__init__(source, mapping, batch, event, validate_args, name)

    df = property(lambda self: self.distribution.df)
    loc = property(lambda self: self.bijector.shift)
    scale = property(lambda self: self.bijector.scale)
