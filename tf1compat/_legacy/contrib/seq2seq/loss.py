"""Weighted cross-entropy over a batch of sequences."""

from dataclasses import dataclass, fields
from typing import Any, Callable, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.seq2seq import arguments
from tf1compat._types import Tensor, TensorLike


def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Any = None,
    name: Optional[str] = None,
) -> Any:
    """The loss of logits [batch, time, classes], reduced over the axes asked for.

    An average divides by the sum of the weights, a "sum" by the number of those that are not zero. Where an average
    over one axis meets a sum over the other, only the average is taken, as in 1.15.
    """
    averaged, summed = (average_across_batch, average_across_timesteps), (sum_over_batch, sum_over_timesteps)
    for axis, is_averaged, is_summed in zip(("batch", "timesteps"), averaged, summed):
        if is_averaged and is_summed:
            raise errors.InvalidValueError(
                f"average_across_{axis} and sum_over_{axis} exclude each other.\nPass False for one of them."
            )
    with tf.name_scope(name, "sequence_loss", [logits, targets, weights]):
        logits = arguments.tensor("logits", logits, ranks=[3])
        targets = arguments.tensor("targets", targets, ranks=[2])
        weights = arguments.tensor("weights", weights, ranks=[2])
        shape = tf.shape(logits)
        loss_of = softmax_loss_function or tf.nn.sparse_softmax_cross_entropy_with_logits
        losses = loss_of(labels=tf.reshape(targets, [-1]), logits=tf.reshape(logits, [-1, shape[2]]))
        losses *= tf.reshape(weights, [-1])

        axes = [axis for axis, wanted in enumerate(averaged if any(averaged) else summed) if wanted]
        shares = weights if any(averaged) else tf.cast(tf.not_equal(weights, 0), losses.dtype)
        if len(axes) == 2:
            return tf.div_no_nan(tf.reduce_sum(losses), tf.reduce_sum(shares))
        losses = tf.reshape(losses, shape[:2])
        return tf.div_no_nan(tf.reduce_sum(losses, axes), tf.reduce_sum(shares, axes)) if axes else losses


@dataclass(eq=False)
class SequenceLoss:
    """`sequence_loss`, called as Keras calls a loss."""

    average_across_timesteps: bool = False
    average_across_batch: bool = False
    sum_over_timesteps: bool = True
    sum_over_batch: bool = True
    softmax_loss_function: Optional[Callable[..., Tensor]] = None
    name: Optional[str] = None

    def __call__(self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike = None) -> Tensor:
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        return sequence_loss(y_pred, y_true, sample_weight, **settings)
