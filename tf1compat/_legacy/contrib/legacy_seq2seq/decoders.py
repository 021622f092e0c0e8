"""Decoders, unrolled over a list of inputs. Each returns (outputs, final state)."""

from typing import Any, Callable, Iterable, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.rnn import parts

Decoded = Tuple[List[Any], Any]


def extract_argmax_and_embed(
    embedding: Any, output_projection: Any = None, update_embedding: bool = True
) -> Callable[[Any, Any], Any]:
    """A `loop_function` that feeds the embedding of the likeliest symbol."""

    def feed_likeliest(prev: Any, _: Any) -> Any:
        logits = prev if output_projection is None else tf.nn.xw_plus_b(prev, *output_projection[:2])
        embedded = tf.nn.embedding_lookup(embedding, tf.argmax(logits, 1))
        return embedded if update_embedding else tf.stop_gradient(embedded)

    return feed_likeliest


def _unroll(step: Any, inputs: Iterable[Any], state: Any, loop_function: Any) -> Decoded:
    """The first step makes the variables, and leaves the current scope reusing them."""
    outputs: List[Any] = []
    for index, given in enumerate(inputs):
        if outputs:
            tf.get_variable_scope().reuse_variables()
            if loop_function is not None:
                with tf.variable_scope("loop_function"):
                    given = loop_function(outputs[-1], index)
        output, state = step(given, state)
        outputs.append(output)
    return outputs, state


def rnn_decoder(
    decoder_inputs: Any, initial_state: Any, cell: Any, loop_function: Any = None, scope: Any = None
) -> Decoded:
    """After the first step, `loop_function(last output, step)` replaces the given inputs."""
    with tf.variable_scope(scope or "rnn_decoder"):
        return _unroll(cell, decoder_inputs, initial_state, loop_function)


class _AttentionHeads:
    """Additive attention over `memory` (Vinyals et al., 2015), once for each head."""

    def __init__(self, memory: Any, count: int, dtype: Any) -> None:
        self._memory, self._depth, self._dtype = memory, parts.known_width(memory.shape, 3), dtype
        self._heads = []
        for head in range(count):
            kernel = tf.get_variable(f"AttnW_{head}", [1, 1, self._depth, self._depth], dtype)
            vector = tf.get_variable(f"AttnV_{head}", [self._depth], dtype)
            self._heads.append((parts.attention_keys(memory, kernel), vector))

    def blanks(self, like: Any) -> List[Any]:
        return [tf.zeros([tf.shape(like)[0], self._depth], self._dtype)] * len(self._heads)

    def read(self, query: Any, reuse: Optional[bool] = None) -> List[Any]:
        contexts = []
        for head, (keys, vector) in enumerate(self._heads):
            with tf.variable_scope(f"Attention_{head}", reuse=reuse):
                contexts.append(parts.attend(self._memory, keys, vector, query))
        return contexts

    def mix(self, features: Any, contexts: List[Any], size: Any) -> Any:
        return parts.linear([tf.cast(features, self._dtype), *contexts], size, True)


def attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    output_size: Optional[int] = None,
    num_heads: int = 1,
    loop_function: Any = None,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    """Attends to `attention_states` [batch, time, depth] with the cell's state, and mixes that into input and output.

    The first input is mixed with zeros or, to resume decoding, with the attention of `initial_state`.
    """
    if not decoder_inputs or num_heads < 1:
        raise errors.InvalidValueError(
            f"attention_decoder has {len(decoder_inputs)} inputs and {num_heads} heads, but needs one of each at least."
        )
    with tf.variable_scope(scope or "attention_decoder", dtype=dtype) as variables:
        heads = _AttentionHeads(attention_states, num_heads, variables.dtype)

        def step(inputs: Any, carried: Any) -> Tuple[Any, Any]:
            state, contexts = carried
            output, state = cell(heads.mix(inputs, contexts, parts.known_width(inputs.shape)), state)
            contexts = heads.read(state, reuse=initial_state_attention or None)
            with tf.variable_scope("AttnOutputProjection"):
                return heads.mix(output, contexts, output_size or cell.output_size), (state, contexts)

        first = heads.read(initial_state) if initial_state_attention else heads.blanks(decoder_inputs[0])
        outputs, (final_state, _) = _unroll(step, decoder_inputs, (initial_state, first), loop_function)
    return outputs, final_state


def symbol_embedding(num_symbols: int, embedding_size: int, output_projection: Any) -> Any:
    """The variable "embedding", after a check that the projection (weights, biases) yields as many symbols."""
    if output_projection is not None:
        for part, shape in zip(output_projection, ([None, num_symbols], [num_symbols])):
            if part is not None:
                tf.convert_to_tensor(part).shape.assert_is_compatible_with(shape)
    return tf.get_variable("embedding", [num_symbols, embedding_size])


def embed(embedding: Any, steps: Iterable[Any]) -> List[Any]:
    return [tf.nn.embedding_lookup(embedding, ids) for ids in steps]


def embedding_rnn_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    scope: Any = None,
) -> Decoded:
    """`rnn_decoder` over symbols. With `feed_previous`, only the first is used and the rest are its own guesses."""
    with tf.variable_scope(scope or "embedding_rnn_decoder"):
        table = symbol_embedding(num_symbols, embedding_size, output_projection)
        guess = extract_argmax_and_embed(table, output_projection, update_embedding_for_previous)
        return rnn_decoder(embed(table, decoder_inputs), initial_state, cell, guess if feed_previous else None)


def embedding_attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_size: Optional[int] = None,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    """`attention_decoder` over symbols, which are fed as in `embedding_rnn_decoder`."""
    with tf.variable_scope(scope or "embedding_attention_decoder", dtype=dtype):
        # Only the biases are checked, as in 1.15: training never uses the weights.
        biases_alone = None if output_projection is None else (None, output_projection[1])
        table = symbol_embedding(num_symbols, embedding_size, biases_alone)
        guess = extract_argmax_and_embed(table, output_projection, update_embedding_for_previous)
        return attention_decoder(
            embed(table, decoder_inputs),
            initial_state,
            attention_states,
            cell,
            output_size,
            num_heads,
            loop_function=guess if feed_previous else None,
            initial_state_attention=initial_state_attention,
        )
