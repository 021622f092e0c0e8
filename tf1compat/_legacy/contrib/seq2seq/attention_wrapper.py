"""The cell that runs attention mechanisms after another cell.

Old code often subclasses it and rewrites `call`, so its attributes keep 1.15's names.
"""

import collections
from typing import Any, Iterable, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.cells import RNNCell, assert_like_rnncell, without_autograph, zero_state_tensors
from tf1compat._legacy.contrib.rnn.parts import size_of
from tf1compat._legacy.contrib.seq2seq import arguments
from tf1compat._legacy.contrib.seq2seq.mechanisms import AttentionMechanism
from tf1compat._legacy.layers import Dense


def _in_place_of(old: Any, new: Any) -> Any:
    """`new`, checked to have the shape of `old`."""
    if old is new or not (isinstance(old, tf.Tensor) and isinstance(new, tf.Tensor)):
        return new
    message = f"AttentionWrapperState.clone cannot put a tensor shaped {new.shape} in place of one shaped {old.shape}."
    if not old.shape.is_compatible_with(new.shape):
        raise errors.InvalidValueError(message)
    if old.shape.is_fully_defined():
        return tf.ensure_shape(new, old.shape)
    with tf.control_dependencies([tf.assert_equal(tf.shape(old), tf.shape(new), message=message)]):
        return tf.identity(new)


_StateFields = collections.namedtuple(  # type: ignore[name-match]
    "AttentionWrapperState", "cell_state attention time alignments alignment_history attention_state"
)


class AttentionWrapperState(_StateFields):
    """The last three fields are tuples if the wrapper was given a list of mechanisms."""

    def clone(self, **kwargs: Any) -> "AttentionWrapperState":
        """A copy with some fields replaced by others of the same structure and shapes."""
        return tf.nest.map_structure(_in_place_of, self, self._replace(**kwargs))


def compute_attention(
    attention_mechanism: Any, cell_output: Any, attention_state: Any, attention_layer: Any
) -> Tuple[Any, Any, Any]:
    """Returns (attention, alignments, the mechanism's next state)."""
    alignments, state = attention_mechanism(cell_output, state=attention_state)
    context = tf.squeeze(tf.matmul(tf.expand_dims(alignments, 1), attention_mechanism.values), 1)
    if attention_layer is None:
        return context, alignments, state
    return attention_layer(tf.concat([cell_output, context], 1)), alignments, state


def _several(value: Any) -> Tuple[Any, ...]:
    return tuple(value) if isinstance(value, (list, tuple)) else (value,)


def _one_each(name: str, value: Any, mechanisms: Any) -> Tuple[Any, ...]:
    items = _several(value)
    if len(items) != len(mechanisms):
        raise errors.InvalidValueError(
            f"{name} has {len(items)} items for {len(mechanisms)} attention mechanisms.\nGive one for each."
        )
    return items


def _attention_layers(cell: Any, mechanisms: Any, sizes: Any, layers: Any) -> Tuple[Any, int]:
    """Each mechanism's output layer, or None if they have none, and the width of all their outputs."""
    if sizes is not None and layers is not None:
        raise errors.InvalidValueError("attention_layer_size and attention_layer exclude each other.\nPass only one.")
    if sizes is not None:
        sizes = _one_each("attention_layer_size", sizes, mechanisms)
        pairs = zip(sizes, mechanisms)
        layers = [Dense(size, use_bias=False, dtype=each.dtype, name="attention_layer") for size, each in pairs]
        return tuple(layers), sum(sizes)
    depths = [tf.dimension_value(each.values.shape[-1]) for each in mechanisms]
    if layers is None:
        return None, sum(depths)
    layers = _one_each("attention_layer", layers, mechanisms)
    shapes = [layer.compute_output_shape([None, cell.output_size + depth]) for layer, depth in zip(layers, depths)]
    return layers, sum(tf.dimension_value(shape[-1]) for shape in shapes)


def _side_by_side(inputs: Any, attention: Any) -> Any:
    return tf.concat([inputs, attention], -1)


def _batch_mismatch(what: str) -> str:
    return (
        f"Non-matching batch sizes in AttentionWrapper: the memory's differs from {what}. For beam search, repeat the "
        "memory, its lengths and the first state with tile_batch, and give zero_state batch_size * beam_width."
    )


class AttentionWrapper(RNNCell):
    """Feeds `cell` its input and the last attention, then attends with the cell's output as the query."""

    def __init__(
        self,
        cell: Any,
        attention_mechanism: Any,
        attention_layer_size: Any = None,
        alignment_history: bool = False,
        cell_input_fn: Any = None,
        output_attention: bool = True,
        initial_cell_state: Any = None,
        name: Optional[str] = None,
        attention_layer: Any = None,
        attention_fn: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(dtype=dtype, name=name)
        assert_like_rnncell("cell", cell)
        mechanisms = _several(attention_mechanism)
        for mechanism in mechanisms:
            arguments.check_type("attention_mechanism", mechanism, AttentionMechanism)
        self._cell, self._attention_mechanisms = cell, mechanisms
        self._is_multi = isinstance(attention_mechanism, (list, tuple))
        self._cell_input_fn = arguments.function("cell_input_fn", cell_input_fn or _side_by_side)
        self._attention_fn = attention_fn or compute_attention
        self._output_attention, self._alignment_history = output_attention, alignment_history
        self._attention_layers, self._attention_layer_size = _attention_layers(
            cell, mechanisms, attention_layer_size, attention_layer
        )
        self._initial_cell_state = None
        if initial_cell_state is not None:
            with tf.name_scope(name, "AttentionWrapperInit"):
                batch_size = size_of(tf.nest.flatten(initial_cell_state)[-1], 0)
                self._initial_cell_state = self._after_batch_checks(
                    initial_cell_state, batch_size, "initial_cell_state's"
                )

    def _batch_size_checks(self, batch_size: Any, error_message: str) -> List[Any]:
        sizes = (mechanism.batch_size for mechanism in self._attention_mechanisms)
        return [tf.assert_equal(batch_size, size, message=error_message) for size in sizes]

    def _after_batch_checks(self, tensors: Any, batch_size: Any, whose: str) -> Any:
        with tf.control_dependencies(self._batch_size_checks(batch_size, _batch_mismatch(whose))):
            return tf.nest.map_structure(tf.identity, tensors)

    def _item_or_tuple(self, seq: Iterable[Any]) -> Any:
        items = tuple(seq)
        return items if self._is_multi else items[0]

    def _per_mechanism(self, field: Any) -> Any:
        return field if self._is_multi else (field,)

    def _assemble_state(
        self, cell_state: Any, attention: Any, time: Any, parts: Iterable[Any]
    ) -> AttentionWrapperState:
        """`parts` holds (alignments, history, state) for each mechanism."""
        return AttentionWrapperState(cell_state, attention, time, *map(self._item_or_tuple, zip(*parts)))

    @property
    def output_size(self) -> Any:
        return self._attention_layer_size if self._output_attention else self._cell.output_size

    @property
    def state_size(self) -> AttentionWrapperState:
        parts = [
            (each.alignments_size, each.alignments_size if self._alignment_history else (), each.state_size)
            for each in self._attention_mechanisms
        ]
        return self._assemble_state(self._cell.state_size, self._attention_layer_size, tf.TensorShape([]), parts)

    def _first_part(self, mechanism: Any, batch_size: Any, dtype: Any) -> Tuple[Any, Any, Any]:
        alignments, history = mechanism.initial_alignments(batch_size, dtype), ()
        if self._alignment_history:
            history = tf.TensorArray(dtype, size=0, dynamic_size=True, element_shape=alignments.shape)
        return alignments, history, mechanism.initial_state(batch_size, dtype)

    def _first_cell_state(self, batch_size: Any, dtype: Any) -> Any:
        if self._initial_cell_state is not None:
            return self._initial_cell_state
        if hasattr(self._cell, "zero_state"):
            return self._cell.zero_state(batch_size, dtype)
        return self._cell.get_initial_state(batch_size=batch_size, dtype=dtype)

    def zero_state(self, batch_size: Any, dtype: Any) -> AttentionWrapperState:
        with tf.name_scope(f"{type(self).__name__}ZeroState"):
            return self._assemble_state(
                self._after_batch_checks(
                    self._first_cell_state(batch_size, dtype), batch_size, "the one given to zero_state"
                ),
                zero_state_tensors(self._attention_layer_size, batch_size, dtype),
                tf.zeros([], tf.int32),
                [self._first_part(mechanism, batch_size, dtype) for mechanism in self._attention_mechanisms],
            )

    @without_autograph
    def call(self, inputs: Any, state: AttentionWrapperState) -> Tuple[Any, AttentionWrapperState]:
        arguments.check_type("state", state, AttentionWrapperState)
        query, cell_state = self._cell(self._cell_input_fn(inputs, state.attention), state.cell_state)
        query = self._after_batch_checks(query, size_of(query, 0), "that of the cell's output")
        layers = self._attention_layers or [None] * len(self._attention_mechanisms)
        earlier = zip(self._per_mechanism(state.attention_state), self._per_mechanism(state.alignment_history))
        attentions, parts = [], []
        for mechanism, layer, (own_state, history) in zip(self._attention_mechanisms, layers, earlier):
            attention, alignments, own_state = self._attention_fn(mechanism, query, own_state, layer)
            attentions.append(attention)
            history = history.write(state.time, alignments) if self._alignment_history else ()
            parts.append((alignments, history, own_state))
        state = self._assemble_state(cell_state, tf.concat(attentions, 1), state.time + 1, parts)
        return state.attention if self._output_attention else query, state
