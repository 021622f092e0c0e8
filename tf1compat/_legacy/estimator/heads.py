"""The heads of tf.contrib.estimator. Unlike the canned estimators, they average the loss over the batch."""

from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._backend.estimator import head
from tf1compat._legacy import estimator  # noqa: F401 (makes the heads importable)

_MEAN = tf.losses.Reduction.SUM_OVER_BATCH_SIZE


def multi_class_head(
    n_classes: int,
    weight_column: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = _MEAN,
    loss_fn: Any = None,
    name: Optional[str] = None,
) -> Any:
    return head("multi_class", **locals())


def binary_classification_head(
    weight_column: Any = None,
    thresholds: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = _MEAN,
    loss_fn: Any = None,
    name: Optional[str] = None,
) -> Any:
    return head("binary", **locals())


def regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = _MEAN,
    loss_fn: Any = None,
    inverse_link_fn: Any = None,
    name: Optional[str] = None,
) -> Any:
    return head("regression", **locals())


def poisson_regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = _MEAN,
    compute_full_loss: bool = True,
    name: Optional[str] = None,
) -> Any:
    """For counts: the logits are the logarithm of the rate."""

    def loss(labels: Any, logits: Any) -> Any:
        return tf.nn.log_poisson_loss(labels, logits, compute_full_loss)

    return regression_head(weight_column, label_dimension, loss_reduction, loss, tf.exp, name)


def logistic_regression_head(weight_column: Any = None, loss_reduction: str = _MEAN, name: Optional[str] = None) -> Any:
    """For labels anywhere from 0 to 1."""

    def loss(labels: Any, logits: Any) -> Any:
        in_range = tf.reduce_all(tf.logical_and(labels >= 0, labels <= 1))
        with tf.control_dependencies([tf.Assert(in_range, ["Labels must be in range [0, 1]"])]):
            return tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.identity(labels), logits=logits)

    return regression_head(weight_column, 1, loss_reduction, loss, tf.sigmoid, name)
