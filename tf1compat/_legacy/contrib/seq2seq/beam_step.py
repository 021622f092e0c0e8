"""One step of beam search, with the length and coverage penalties of Wu et al. (2016).

Tensors are shaped [batch, beam, ...]; those of candidates have the vocabulary as their last axis.
"""

from typing import Any, NamedTuple, Optional, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.rnn.parts import size_of
from tf1compat._legacy.contrib.seq2seq.attention_wrapper import AttentionWrapperState


class BeamSearchDecoderState(NamedTuple):
    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any
    accumulated_attention_probs: Any


class BeamSearchDecoderOutput(NamedTuple):
    scores: Any
    predicted_ids: Any
    parent_ids: Any


def has_rank(value: Any, least: int) -> bool:
    """Whether a part of a state is a tensor of at least this rank."""
    if isinstance(value, tf.TensorArray):
        return False
    if value.shape.ndims is None:
        raise errors.InvalidValueError(f"Beam search needs to know the rank of {value}.\nState it with set_shape.")
    return bool(value.shape.ndims >= least)


def _mean(tensors: Sequence[Any]) -> Any:
    return tf.add_n(list(tensors)) / len(tensors)


def attention_probs_from_attn_state(attention_state: AttentionWrapperState) -> Any:
    return _mean(tf.nest.flatten(attention_state.alignments))


def get_attention_probs(next_cell_state: Any, coverage_penalty_weight: Any) -> Any:
    """The mean alignments of the attention layers in a state, or None if coverage does not count."""
    if not tf.is_tensor(coverage_penalty_weight) and coverage_penalty_weight == 0:
        return None
    layers = [next_cell_state, *(next_cell_state if isinstance(next_cell_state, tuple) else ())]
    found = [attention_probs_from_attn_state(layer) for layer in layers if isinstance(layer, AttentionWrapperState)]
    if not found:
        raise errors.InvalidValueError(
            "A coverage penalty needs attention, and the cell has none.\n"
            "Wrap the cell in AttentionWrapper, or leave coverage_penalty_weight at 0.0."
        )
    return _mean(found)


def _is_zero(weight: Any) -> bool:
    weight = tf.convert_to_tensor(weight)
    weight.shape.assert_has_rank(0)
    return bool(tf.get_static_value(weight) == 0)


def length_penalty(sequence_lengths: Any, penalty_factor: Any) -> Any:
    if _is_zero(penalty_factor):
        return 1.0
    exponent = tf.cast(penalty_factor, tf.float32)
    return (tf.cast(sequence_lengths, tf.float32) + 5) ** exponent / 6**exponent


def get_scores(
    log_probs: Any,
    sequence_lengths: Any,
    length_penalty_weight: Any,
    coverage_penalty_weight: Any,
    finished: Any,
    accumulated_attention_probs: Any,
) -> Any:
    """What candidates are ranked by. Only finished beams pay for what they left uncovered."""
    dtype, coverage = log_probs.dtype, accumulated_attention_probs
    normalized = log_probs / tf.cast(length_penalty(sequence_lengths, length_penalty_weight), dtype)
    if _is_zero(coverage_penalty_weight):
        return normalized
    if coverage is None:
        raise errors.InvalidValueError("A coverage penalty needs accumulated_attention_probs, which is None.")
    # What has had no attention at all is the memory's padding.
    shortfall = tf.log(tf.where(tf.equal(coverage, 0), tf.ones_like(coverage), tf.minimum(coverage, 1)))
    penalty = tf.reduce_sum(shortfall, 2) * tf.cast(finished, dtype) * tf.cast(coverage_penalty_weight, dtype)
    return normalized + penalty[:, :, None]


def mask_probs(probs: Any, eos_token: Any, finished: Any) -> Any:
    """Log probabilities in which a finished beam goes on with the end token alone, at no cost."""
    lowest = tf.constant(probs.dtype.min, probs.dtype)
    only_end = tf.one_hot(eos_token, size_of(probs, 2), tf.zeros_like(lowest), lowest)
    return tf.where_v2(tf.expand_dims(finished, 2), only_end, probs)


def tensor_gather_helper(
    gather_indices: Any,
    gather_from: Any,
    batch_size: Any,
    range_size: Any,
    gather_shape: Any,
    name: Optional[str] = None,
) -> Any:
    """For custom decoders: picks rows of `gather_from`, seen as `gather_shape`, within each example's `range_size`."""
    with tf.name_scope(name, "tensor_gather_helper"):
        kept = len(gather_shape) + 1
        rows = gather_indices + range_size * tf.range(batch_size)[:, None]
        picked = tf.reshape(tf.gather(tf.reshape(gather_from, gather_shape), rows), tf.shape(gather_from)[:kept])
        picked.set_shape(gather_from.shape[:kept])
        return picked


def maybe_tensor_gather_helper(
    gather_indices: Any, gather_from: Any, batch_size: Any, range_size: Any, gather_shape: Any
) -> Any:
    if not has_rank(gather_from, len(gather_shape)):
        return gather_from
    return tensor_gather_helper(gather_indices, gather_from, batch_size, range_size, gather_shape)


def _inherit(parents: Any, nest: Any) -> Any:
    """Gives each beam its parent's part of every tensor that has one."""

    def pick(value: Any) -> Any:
        if not has_rank(value, 2):
            return value
        picked = tf.gather(value, parents, batch_dims=1)
        picked.set_shape(value.shape)
        return picked

    return tf.nest.map_structure(pick, nest)


def beam_search_step(
    time: Any,
    logits: Any,
    next_cell_state: Any,
    beam_state: BeamSearchDecoderState,
    batch_size: Any,
    beam_width: int,
    end_token: Any,
    length_penalty_weight: Any,
    coverage_penalty_weight: Any,
) -> Tuple[BeamSearchDecoderOutput, BeamSearchDecoderState]:
    """Extends every beam by every token and keeps each example's best `beam_width`."""
    vocabulary, was_finished = size_of(logits, 2), beam_state.finished
    is_growing = tf.cast(tf.logical_not(was_finished), tf.int64)
    log_probs = beam_state.log_probs[:, :, None] + mask_probs(tf.nn.log_softmax(logits), end_token, was_finished)
    # For the penalty the end token adds no length, though it does in the state's `lengths`.
    is_word = 1 - tf.one_hot(end_token, vocabulary, dtype=tf.int64)
    lengths = beam_state.lengths[:, :, None] + is_growing[:, :, None] * is_word
    coverage = get_attention_probs(next_cell_state, coverage_penalty_weight)
    if coverage is not None:
        coverage = beam_state.accumulated_attention_probs + coverage * tf.cast(is_growing, coverage.dtype)[:, :, None]
    scores = get_scores(log_probs, lengths, length_penalty_weight, coverage_penalty_weight, was_finished, coverage)

    best_scores, best = tf.nn.top_k(tf.reshape(scores, [batch_size, -1]), beam_width)
    for result in (best_scores, best):
        result.set_shape([tf.get_static_value(batch_size), beam_width])
    tokens, parents = best % vocabulary, best // vocabulary
    carried = (next_cell_state, was_finished, beam_state.lengths + is_growing, () if coverage is None else coverage)
    cell_state, was_finished, lengths, coverage = _inherit(parents, carried)
    log_probs = tf.gather(tf.reshape(log_probs, [batch_size, -1]), best, batch_dims=1)
    log_probs.set_shape(best.shape)
    finished = tf.logical_or(was_finished, tf.equal(tokens, end_token))
    state = BeamSearchDecoderState(cell_state, log_probs, finished, lengths, coverage)
    return BeamSearchDecoderOutput(best_scores, tokens, parents), state
