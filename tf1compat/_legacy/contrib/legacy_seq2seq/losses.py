"""Cross-entropy over lists of steps, and one model for each bucket of lengths."""

from typing import Any, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf


def _cross_entropy(labels: Any, logits: Any) -> Any:
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tf.reshape(labels, [-1]), logits=logits)


def sequence_loss_by_example(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    softmax_loss_function: Any = None,
    name: Optional[str] = None,
) -> Any:
    """Each example's weighted loss: summed over the steps, or divided by the sum of its weights."""
    if not len(logits) == len(targets) == len(weights):
        raise errors.InvalidValueError(
            f"There are {len(logits)} steps of logits, {len(targets)} of targets and {len(weights)} of weights.\n"
            "Pass three lists of one length."
        )
    loss_of = softmax_loss_function or _cross_entropy
    with tf.name_scope(name, "sequence_loss_by_example", [*logits, *targets, *weights]):
        steps = zip(logits, targets, weights)
        total = tf.add_n([loss_of(labels=labels, logits=scores) * weight for scores, labels, weight in steps])
        return total / (tf.add_n(list(weights)) + 1e-12) if average_across_timesteps else total


def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Any = None,
    name: Optional[str] = None,
) -> Any:
    """The sum or the mean of `sequence_loss_by_example`."""
    with tf.name_scope(name, "sequence_loss", [*logits, *targets, *weights]):
        each = sequence_loss_by_example(logits, targets, weights, average_across_timesteps, softmax_loss_function)
        total = tf.reduce_sum(each)
        return total / tf.cast(tf.shape(targets[0])[0], total.dtype) if average_across_batch else total


def model_with_buckets(
    encoder_inputs: Any,
    decoder_inputs: Any,
    targets: Any,
    weights: Any,
    buckets: Any,
    seq2seq: Any,
    softmax_loss_function: Any = None,
    per_example_loss: bool = False,
    name: Optional[str] = None,
) -> Tuple[List[Any], List[Any]]:
    """Builds `seq2seq` with shared variables for each (encoder steps, decoder steps). Returns outputs and losses."""
    for what, steps, side in (("encoder_inputs", encoder_inputs, 0), ("targets", targets, 1), ("weights", weights, 1)):
        if len(steps) < buckets[-1][side]:
            raise errors.InvalidValueError(f"{what} has {len(steps)} steps, too few for the bucket {buckets[-1]}.")
    loss_of: Any = sequence_loss_by_example if per_example_loss else sequence_loss
    outputs: List[Any] = []
    losses = []
    with tf.name_scope(name, "model_with_buckets", [*encoder_inputs, *decoder_inputs, *targets, *weights]):
        for reads, writes, *_ in buckets:
            with tf.variable_scope(tf.get_variable_scope(), reuse=bool(outputs) or None):
                decoded, _ = seq2seq(encoder_inputs[:reads], decoder_inputs[:writes])
                expected = targets[:writes], weights[:writes]
                losses.append(loss_of(decoded, *expected, softmax_loss_function=softmax_loss_function))
            outputs.append(decoded)
    return outputs, losses
