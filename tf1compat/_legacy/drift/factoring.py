"""The Cholesky factor. Later releases give NaN or zeros for an unfit matrix, where old code catches an error."""

from typing import Optional

from tf1compat._backend import tf
from tf1compat._legacy.drift._common import in_force
from tf1compat._types import Tensor, TensorLike

_COMPLAINT = "Cholesky decomposition was not successful: the matrix is not positive definite."


def cholesky(input: TensorLike, name: Optional[str] = None) -> Tensor:
    """The lower triangular factor of positive definite matrices. Others raise InvalidArgumentError."""
    if not in_force("linalg.cholesky", "raises an error for a matrix that is not positive definite"):
        return tf.cholesky(input, name)
    with tf.name_scope(name, "Cholesky", [input]) as scope:
        matrix = tf.convert_to_tensor(input, name="input")
        factor = tf.cholesky(matrix)
        has_succeeded = tf.reduce_all(tf.real(tf.matrix_diag_part(factor)) > 0, -1)
        # A NaN that comes in goes out, with no error.
        has_nan = tf.reduce_any(tf.is_nan(tf.real(tf.matrix_band_part(matrix, -1, 0))), [-2, -1])
        with tf.control_dependencies([tf.Assert(tf.reduce_all(has_succeeded | has_nan), [_COMPLAINT])]):
            return tf.identity(factor, scope)
