"""Beam search's backward pass. TensorFlow 2 has no GatherTree kernel, so this uses plain ops."""

from typing import Any, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.contrib import bounds


def _ancestors(parent_ids: Any, in_range: Any) -> Any:
    """For each step and final beam, the beam that its history passed through at that step."""
    _, batch_size, beam_width = tf.unstack(tf.shape(parent_ids))
    own = tf.tile(tf.range(beam_width)[None], [batch_size, 1])
    own.set_shape(parent_ids.shape[1:])
    # Step t looks up the parents recorded at t + 1. The padding also keeps the scan from being empty.
    later = (tf.pad(parent_ids, [[0, 2], [0, 0], [0, 0]])[1:], tf.pad(in_range, [[0, 2], [0, 0]])[1:])

    def step_back(beams: Any, step: Tuple[Any, Any]) -> Any:
        parents, counts = step
        return tf.ensure_shape(tf.where(counts, tf.gather(parents, beams, batch_dims=1), beams), own.shape)

    ancestors = tf.scan(step_back, later, own, back_prop=False, reverse=True)[:-1]
    return bounds.checked(ancestors, beam_width, "A parent id")


def gather_tree(
    step_ids: Any, parent_ids: Any, max_sequence_lengths: Any, end_token: Any, name: Optional[str] = None
) -> Any:
    """Whole beams from each step's tokens and parent beams, all shaped [time, batch, beam].

    Whatever follows a beam's first `end_token`, or its example's length, is `end_token`.
    """
    with tf.name_scope(name, "GatherTree", [step_ids, parent_ids, max_sequence_lengths, end_token]) as scope:
        step_ids = tf.convert_to_tensor(step_ids, tf.int32)
        parent_ids = tf.convert_to_tensor(parent_ids, tf.int32)
        shape = step_ids.shape.with_rank(3).merge_with(parent_ids.shape)
        lengths = tf.ensure_shape(tf.convert_to_tensor(max_sequence_lengths, tf.int32), shape[1:2])
        end_token = tf.ensure_shape(tf.convert_to_tensor(end_token, tf.int32), [])

        in_range = tf.range(tf.shape(step_ids)[0])[:, None] < lengths
        beams = _ancestors(tf.ensure_shape(parent_ids, shape), in_range)
        tokens = tf.gather(tf.ensure_shape(step_ids, shape), beams, batch_dims=2)
        ends_so_far = tf.cumsum(tf.cast(tf.equal(tokens, end_token), tf.int32))
        keep = tf.logical_and(in_range[:, :, None], tf.equal(ends_so_far, 0))
        result = tf.where_v2(keep, tokens, end_token, name=scope)
        result.set_shape(shape)
        return result
