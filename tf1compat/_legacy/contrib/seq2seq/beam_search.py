"""The beam search decoder. Its cell sees [batch * beam, ...]; between steps everything is [batch, beam, ...]."""

from typing import Any, NamedTuple, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.seq2seq import arguments, beam_step
from tf1compat._legacy.contrib.seq2seq.beam_step import BeamSearchDecoderOutput, BeamSearchDecoderState, has_rank
from tf1compat._legacy.contrib.seq2seq.decoder import CellDecoder
from tf1compat._legacy.contrib.seq2seq.gather_tree import gather_tree
from tf1compat._legacy.contrib.seq2seq.helpers import embed_unless_done


class FinalBeamSearchDecoderOutput(NamedTuple):
    """`predicted_ids` holds whole beams, the best first."""

    predicted_ids: Any
    beam_search_decoder_output: Any


def repeat_rows(t: Any, multiplier: Any) -> Any:
    rows = tf.convert_to_tensor(t)
    if not rows.shape.ndims:
        raise errors.InvalidValueError(f"tile_batch needs a batch axis and a known rank, not the shape {rows.shape}.")
    shape = tf.shape(rows)
    copies = tf.tile(rows[:, None], [1, multiplier] + [1] * (rows.shape.ndims - 1))
    repeated = tf.reshape(copies, tf.concat([shape[:1] * multiplier, shape[1:]], 0))
    known = tf.dimension_value(rows.shape[0]), tf.get_static_value(multiplier)
    repeated.set_shape([None if None in known else known[0] * known[1], *rows.shape.as_list()[1:]])
    return repeated


def tile_batch(t: Any, multiplier: Any, name: Optional[str] = None) -> Any:
    """Repeats each example of a nest of tensors in place: a, b becomes a, a, b, b."""
    with tf.name_scope(name, "tile_batch", tf.nest.flatten(t)):
        return tf.nest.map_structure(lambda tensor: repeat_rows(tensor, multiplier), t)


def gather_tree_from_array(t: Any, parent_ids: Any, sequence_length: Any) -> Any:
    """Reorders per-step values [time, batch * beam, ...] or [time, batch, beam, ...] to follow the final beams."""
    shape = tf.shape(parent_ids)
    own = tf.zeros_like(parent_ids) + tf.range(shape[2])
    lengths = tf.cast(sequence_length, tf.int32)
    ancestors = gather_tree(own, parent_ids, tf.reduce_max(lengths, 1), end_token=-1)
    sources = tf.where(tf.range(shape[0])[:, None, None] < lengths, ancestors, own)
    values = tf.reshape(t, [shape[0], shape[1], shape[2], -1])
    return tf.reshape(tf.gather(values, sources, batch_dims=2), tf.shape(t))


def _static_shape(size: Any) -> Any:
    return tf.TensorShape(tf.get_static_value(size) if tf.is_tensor(size) else size)


class BeamSearchDecoder(CellDecoder):
    """Keeps the `beam_width` best continuations of each example.

    `initial_state` and any attention memory must have been repeated with `tile_batch`.
    """

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        initial_state: Any,
        beam_width: int,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: Any = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        self._take(cell, output_layer)
        starts = arguments.tensor("start_tokens", start_tokens, ranks=[1], dtype=tf.int32)
        self._end_token = arguments.tensor("end_token", end_token, ranks=[0], dtype=tf.int32)
        self._batch_size, self._beam_width = tf.size(starts), beam_width
        self._length_penalty_weight, self._coverage_penalty_weight = length_penalty_weight, coverage_penalty_weight
        self._reorder_tensor_arrays = reorder_tensor_arrays
        self._embedding_fn = arguments.embedding_function(embedding)
        self._initial_cell_state = tf.nest.map_structure(self._maybe_split_batch_beams, initial_state, cell.state_size)
        self._start_tokens = tf.tile(starts[:, None], [1, beam_width])
        self._start_inputs = self._embedding_fn(self._start_tokens)
        # All beams start alike, so only the first is alive.
        self._finished = tf.tile(tf.range(beam_width)[None] > 0, [self._batch_size, 1])

    @property
    def batch_size(self) -> Any:
        return self._batch_size

    @property
    def tracks_own_finished(self) -> bool:
        return True

    @property
    def output_size(self) -> BeamSearchDecoderOutput:
        return BeamSearchDecoderOutput(*[tf.TensorShape([self._beam_width])] * 3)

    @property
    def output_dtype(self) -> BeamSearchDecoderOutput:
        return BeamSearchDecoderOutput(self._rnn_output_dtype(self._initial_cell_state), tf.int32, tf.int32)

    def _merge_batch_beams(self, t: Any, s: Any = None) -> Any:
        """[batch, beam, ...] as [batch * beam, ...]. `s` is the shape of the rest."""
        known = tf.get_static_value(self._batch_size)
        merged = tf.reshape(t, tf.concat([[self._batch_size * self._beam_width], tf.shape(t)[2:]], 0))
        rows = None if known is None else known * self._beam_width
        merged.set_shape(tf.TensorShape([rows]).concatenate(_static_shape(s)))
        return merged

    def _split_batch_beams(self, t: Any, s: Any = None) -> Any:
        """The inverse of `_merge_batch_beams`."""
        known = tf.get_static_value(self._batch_size)
        rows, rest = None if known is None else known * self._beam_width, _static_shape(s)
        if not t.shape.is_compatible_with(tf.TensorShape([rows]).concatenate(rest)):
            raise errors.InvalidValueError(
                f"A tensor shaped {t.shape} does not hold {self._beam_width} beams shaped {rest} for each example.\n"
                "Repeat the first state with tile_batch, or give zero_state batch_size * beam_width."
            )
        split = tf.reshape(t, tf.concat([[self._batch_size, self._beam_width], tf.shape(t)[1:]], 0))
        split.set_shape(tf.TensorShape([known, self._beam_width]).concatenate(rest))
        return split

    def _maybe_merge_batch_beams(self, t: Any, s: Any) -> Any:
        return self._merge_batch_beams(t, s) if has_rank(t, 2) else t

    def _maybe_split_batch_beams(self, t: Any, s: Any) -> Any:
        return self._split_batch_beams(t, s) if has_rank(t, 1) else t

    def _can_reorder(self, element_shape: Any) -> bool:
        if not element_shape.ndims:
            return False
        batch_size, (rows, *rest) = tf.get_static_value(self._batch_size), element_shape.as_list()
        if batch_size is None or rows is None:
            return True
        if rows != batch_size * self._beam_width:
            return False
        # 1.15 also passes over rows of a known width, and old code then stacks the array itself.
        return not rest or rest[0] is None or rest[0] == self._beam_width == 1

    def _maybe_sort_array_beams(self, t: Any, parent_ids: Any, sequence_length: Any) -> Any:
        """Turns a TensorArray in the state, such as the alignment history, into a tensor in the final beams' order."""
        if not isinstance(t, tf.TensorArray):
            return t
        if not self._can_reorder(t.element_shape):
            tf.logging.warning(
                "Beam search leaves a TensorArray with elements shaped %s in the order in which it was written. "
                "Pass reorder_tensor_arrays=False if that will do.",
                t.element_shape,
            )
            return t
        stacked = t.stack()
        shape = tf.concat([tf.shape(stacked), [0]], 0)
        is_split = tf.reduce_all(tf.equal(shape[1:3], [self._batch_size, self._beam_width]))
        fits = tf.logical_or(is_split, tf.equal(shape[1], self._batch_size * self._beam_width))
        message = "A TensorArray in the state has no row for each beam. Pass reorder_tensor_arrays=False."
        with tf.control_dependencies([tf.Assert(fits, [message])]):
            return gather_tree_from_array(stacked, parent_ids, sequence_length)

    def initialize(self, name: Optional[str] = None) -> Tuple[Any, Any, BeamSearchDecoderState]:
        cell_state, finished = self._initial_cell_state, self._finished
        dtype = tf.nest.flatten(cell_state)[0].dtype
        log_probs = tf.where_v2(finished, tf.constant(float("-inf"), dtype), tf.constant(0, dtype))
        coverage = beam_step.get_attention_probs(cell_state, self._coverage_penalty_weight)
        lengths = tf.zeros_like(finished, tf.int64)
        state = BeamSearchDecoderState(cell_state, log_probs, finished, lengths, () if coverage is None else coverage)
        return finished, self._start_inputs, state

    def _run_cell(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        sizes, each = self._cell.state_size, tf.nest.map_structure
        inputs = each(lambda tensor: self._merge_batch_beams(tensor, tensor.shape[2:]), inputs)
        outputs, state = self._cell(inputs, each(self._maybe_merge_batch_beams, state, sizes))
        outputs = each(lambda tensor: self._split_batch_beams(tensor, tensor.shape[1:]), outputs)
        return self._through_output_layer(outputs), each(self._maybe_split_batch_beams, state, sizes)

    def step(self, time: Any, inputs: Any, state: BeamSearchDecoderState, name: Optional[str] = None) -> Any:
        with tf.name_scope(name, "BeamSearchDecoderStep"):
            logits, cell_state = self._run_cell(inputs, state.cell_state)
            search = (self._batch_size, self._beam_width, self._end_token)
            penalties = (self._length_penalty_weight, self._coverage_penalty_weight)
            outputs, state = beam_step.beam_search_step(time, logits, cell_state, state, *search, *penalties)
            inputs = embed_unless_done(self._embedding_fn, outputs.predicted_ids, state.finished, self._start_inputs)
        return outputs, state, inputs, state.finished

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> Tuple[Any, Any]:
        # The loop's `sequence_lengths` follow places in the beam, which change hands; the state's follow the beams.
        lengths, parents = final_state.lengths, outputs.parent_ids
        longest = tf.cast(tf.reduce_max(lengths, 1), tf.int32)
        beams = gather_tree(outputs.predicted_ids, parents, longest, self._end_token)
        if self._reorder_tensor_arrays:
            cell_state = tf.nest.map_structure(
                lambda part: self._maybe_sort_array_beams(part, parents, lengths), final_state.cell_state
            )
            final_state = final_state._replace(cell_state=cell_state)
        return FinalBeamSearchDecoderOutput(beams, outputs), final_state
