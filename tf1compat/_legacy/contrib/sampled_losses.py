"""The variants of the sampled softmax in `tf.contrib.nn`."""

from typing import Optional, Sequence, Union

from tf1compat._backend import tf
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError

Shards = Union[TensorLike, Sequence[TensorLike]]
#: What a candidate sampler returns: the classes, and the expected counts of the true and of the drawn ones.
Candidates = Optional[Sequence[TensorLike]]


def sampled_sparse_softmax_loss(
    weights: Shards,
    biases: Shards,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    sampled_values: Candidates = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str = "sampled_sparse_softmax_loss",
) -> Tensor:
    """The sampled softmax for one true class in each row."""
    return tf.nn.sampled_softmax_loss(num_true=1, **locals())


def rank_sampled_softmax_loss(
    weights: Shards,
    biases: Shards,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_resampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Candidates,
    resampling_temperature: TensorLike,
    remove_accidental_hits: bool,
    partition_strategy: str,
    name: Optional[str] = None,
) -> Tensor:
    """The sampled softmax over those of the drawn classes that the batch scores highest (Bai et al., 2017)."""
    if not num_resampled < num_sampled <= num_classes:
        raise InvalidValueError(
            f"num_resampled < num_sampled <= num_classes must hold, not {num_resampled}, {num_sampled}, {num_classes}."
        )
    if partition_strategy not in ("div", "mod"):
        raise InvalidValueError(f"partition_strategy is 'div' or 'mod', not {partition_strategy!r}.")
    with tf.name_scope(name, "rank_sampled_softmax_loss") as scope:
        drawn, of_true, of_drawn = sampled_values or tf.nn.learned_unigram_candidate_sampler(
            labels, num_true, num_sampled, True, num_classes
        )
        rows, offsets = (tf.nn.embedding_lookup(table, drawn, partition_strategy) for table in (weights, biases))
        logits = tf.matmul(inputs, rows, transpose_b=True) + tf.reshape(offsets, [-1])
        hardest = tf.nn.top_k(tf.reduce_logsumexp(logits / resampling_temperature, 0), num_resampled).indices
        return tf.nn.sampled_softmax_loss(
            weights,
            biases,
            labels,
            inputs,
            num_resampled,
            num_classes,
            num_true,
            (tf.gather(drawn, hardest), of_true, tf.gather(of_drawn, hardest)),
            remove_accidental_hits,
            partition_strategy,
            scope,
        )
