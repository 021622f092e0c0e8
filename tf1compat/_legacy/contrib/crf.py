"""tf.contrib.crf: the linear-chain conditional random field.

Scores are shaped [batch, time, tags], and `transition_params[i, j]` scores tag j after tag i.
"""

from typing import Any, List, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.cells import RNNCell
from tf1compat._legacy.contrib import bounds
from tf1compat._legacy.contrib.rnn.parts import known_width


class _TransitionCell(RNNCell):
    """Its state scores the paths so far, by their last tag."""

    def __init__(self, transition_params: Any) -> None:
        super().__init__()
        self._transition_params = tf.expand_dims(transition_params, 0)
        self._num_tags = tf.dimension_value(self._transition_params.shape[1])

    @property
    def state_size(self) -> int:
        return self._num_tags

    output_size = state_size

    def _extend(self, state: Any) -> Any:
        """Scores by [batch, last tag, next tag]."""
        return tf.expand_dims(state, 2) + self._transition_params


class CrfForwardRnnCell(_TransitionCell):
    """A step of the forward algorithm."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Tuple[Any, Any]:
        totals = inputs + tf.reduce_logsumexp(self._extend(state), 1)
        return totals, totals


class CrfDecodeForwardRnnCell(_TransitionCell):
    """A step of the Viterbi algorithm. Emits each tag's best predecessor."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Tuple[Any, Any]:
        extended = self._extend(state)
        return tf.argmax(extended, 1, output_type=tf.int32), inputs + tf.reduce_max(extended, 1)


class CrfDecodeBackwardRnnCell(RNNCell):
    """Follows the best predecessors back. Its state is a tag, shaped [batch, 1]."""

    def __init__(self, num_tags: int) -> None:
        super().__init__()
        self._num_tags = num_tags

    @property
    def state_size(self) -> int:
        return 1

    output_size = state_size

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Tuple[Any, Any]:
        predecessor = tf.gather(inputs, state, batch_dims=1)
        return predecessor, predecessor


def _sum_within(scores: Any, valid: Any) -> Any:
    return tf.reduce_sum(tf.where(valid, scores, tf.zeros_like(scores)), 1)


def _tags_within(tag_indices: Any, lengths: Any) -> Tuple[Any, Any]:
    """The tags with 0 for whatever pads them, and which are not padding."""
    tags = tf.cast(tag_indices, tf.int32)
    valid = tf.sequence_mask(lengths, tf.shape(tags)[1])
    return tf.where(valid, tags, tf.zeros_like(tags)), valid


def crf_unary_score(tag_indices: Any, sequence_lengths: Any, inputs: Any) -> Any:
    tags, valid = _tags_within(tag_indices, sequence_lengths)
    inputs = tf.convert_to_tensor(inputs)
    tags = bounds.checked(tags, tf.shape(inputs)[2], "A tag")
    positions = tf.meshgrid(tf.range(tf.shape(tags)[0]), tf.range(tf.shape(tags)[1]), indexing="ij")
    return _sum_within(tf.gather_nd(inputs, tf.stack([*positions, tags], 2)), valid)


def crf_binary_score(tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    tags, valid = _tags_within(tag_indices, sequence_lengths)
    transition_params = tf.convert_to_tensor(transition_params)
    pairs = bounds.checked(tf.stack([tags[:, :-1], tags[:, 1:]], 2), tf.shape(transition_params)[0], "A tag")
    return _sum_within(tf.gather_nd(transition_params, pairs), valid[:, 1:])


def crf_sequence_score(inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """The unnormalized score of each example's tags."""
    emitted = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return emitted + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def _sweep(cell: Any, scores: Any, lengths: Any) -> Tuple[Any, Any, Any]:
    """Runs `cell` over every transition. Returns its outputs, its last state and the number of transitions."""
    scores = tf.convert_to_tensor(scores)
    transitions = tf.clip_by_value(tf.cast(lengths, tf.int32) - 1, 0, tf.shape(scores)[1] - 1)
    # A spare step at the end, which no example reaches, lets a single step take the same path as many.
    later = tf.pad(scores, [[0, 0], [0, 1], [0, 0]])[:, 1:]
    dtype = tf.int32 if isinstance(cell, CrfDecodeForwardRnnCell) else scores.dtype
    outputs, last = tf.nn.dynamic_rnn(cell, later, transitions, initial_state=scores[:, 0], dtype=dtype)
    return outputs, last, transitions


def crf_log_norm(inputs: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """The logarithm of the summed exponentiated scores of all tag sequences; 0 for an empty example."""
    _, totals, _ = _sweep(CrfForwardRnnCell(transition_params), inputs, sequence_lengths)
    log_norm = tf.reduce_logsumexp(totals, 1)
    return tf.where(tf.greater(sequence_lengths, 0), log_norm, tf.zeros_like(log_norm))


def crf_multitag_sequence_score(inputs: Any, tag_bitmap: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """As `crf_log_norm`, over the sequences whose every tag `tag_bitmap` allows."""
    allowed = tf.where_v2(tag_bitmap, inputs, float("-inf"))
    # With a single step, 1.15 scores empty examples too.
    shortest = tf.cast(tf.equal(tf.shape(allowed)[1], 1), tf.int32)
    return crf_log_norm(allowed, tf.maximum(tf.cast(sequence_lengths, tf.int32), shortest), transition_params)


def crf_log_likelihood(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any = None
) -> Tuple[Any, Any]:
    """Each example's log-likelihood, and the transition scores: the variable "transitions" unless given."""
    if transition_params is None:
        transition_params = tf.get_variable("transitions", [known_width(inputs.shape, 3)] * 2)
    score = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return score - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params


def crf_decode(potentials: Any, transition_params: Any, sequence_length: Any) -> Tuple[Any, Any]:
    """Each example's best tags, as int32 padded with 0, and their score."""
    forward = CrfDecodeForwardRnnCell(transition_params)
    pointers, final_scores, transitions = _sweep(forward, potentials, sequence_length)
    last_tag = tf.argmax(final_scores, 1, output_type=tf.int32)[:, None]
    pointers = tf.reverse_sequence(pointers, transitions, seq_axis=1)
    backward = CrfDecodeBackwardRnnCell(forward.state_size)
    earlier, _ = tf.nn.dynamic_rnn(backward, pointers, transitions, initial_state=last_tag, dtype=tf.int32)
    tags = tf.reverse_sequence(tf.concat([last_tag, earlier[:, :-1, 0]], 1), transitions + 1, seq_axis=1)
    return tags, tf.reduce_max(final_scores, 1)


def viterbi_decode(score: Any, transition_params: Any) -> Tuple[List[Any], Any]:
    """The best tags of one example [time, tags] and their score, in NumPy."""
    steps = np.asarray(score)
    best, pointers = steps[0], []
    for emitted in steps[1:]:
        extended = best[:, None] + transition_params
        pointers.append(extended.argmax(0).astype(np.int32))
        best = (emitted + extended.max(0)).astype(steps.dtype)
    path = [best.argmax()]
    while pointers:
        path.append(pointers.pop()[path[-1]])
    return path[::-1], best.max()
