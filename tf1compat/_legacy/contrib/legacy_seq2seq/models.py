"""An encoder joined to a decoder. Unless they are tied, the encoder runs a copy of the cell.

`feed_previous` is a bool or a boolean tensor. `output_projection` is (weights, biases), to be applied by the caller;
without it the outputs are projected to the decoder's symbols.
"""

import copy
import functools
from typing import Any, Callable, Dict, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.cells import assert_like_rnncell
from tf1compat._legacy.contrib.legacy_seq2seq import decoders
from tf1compat._legacy.contrib.legacy_seq2seq.decoders import Decoded
from tf1compat._legacy.contrib.rnn.wrappers import EmbeddingWrapper, OutputProjectionWrapper


def _decode(decoder: Callable[..., Decoded], feed_previous: Any, always_update: bool = False) -> Decoded:
    """Runs `decoder`, or for a tensor both of its variants, with shared variables, under a condition.

    Under a condition, guesses do not train the embedding unless `always_update`.
    """
    if isinstance(feed_previous, bool):
        return decoder(feed_previous=feed_previous, update_embedding_for_previous=True)

    def variant(guesses: bool) -> Decoded:
        with tf.variable_scope(tf.get_variable_scope(), reuse=None if guesses else True):
            return decoder(feed_previous=guesses, update_embedding_for_previous=always_update)

    return tf.cond(feed_previous, lambda: variant(True), lambda: variant(False), strict=True)


def _encode(cell: Any, symbols: Any, num_symbols: int, embedding_size: int) -> Decoded:
    embedding_cell = EmbeddingWrapper(cell, num_symbols, embedding_size)
    return tf.nn.static_rnn(embedding_cell, symbols, dtype=tf.get_variable_scope().dtype)


def _emitting(cell: Any, num_symbols: int, output_projection: Any) -> Any:
    return OutputProjectionWrapper(cell, num_symbols) if output_projection is None else cell


def basic_rnn_seq2seq(
    encoder_inputs: Any, decoder_inputs: Any, cell: Any, dtype: Any = tf.float32, scope: Any = None
) -> Decoded:
    with tf.variable_scope(scope or "basic_rnn_seq2seq"):
        summary = tf.nn.static_rnn(copy.deepcopy(cell), encoder_inputs, dtype=dtype)[1]
        return decoders.rnn_decoder(decoder_inputs, summary, cell)


def tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    loop_function: Any = None,
    dtype: Any = tf.float32,
    scope: Any = None,
) -> Decoded:
    shared = scope or "tied_rnn_seq2seq"
    with tf.variable_scope("combined_tied_rnn_seq2seq") as outer:
        summary = tf.nn.static_rnn(cell, encoder_inputs, dtype=dtype, scope=shared)[1]
        outer.reuse_variables()
        return decoders.rnn_decoder(decoder_inputs, summary, cell, loop_function, shared)


def embedding_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Decoded:
    with tf.variable_scope(scope or "embedding_rnn_seq2seq", dtype=dtype):
        _, summary = _encode(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        cell = _emitting(cell, num_decoder_symbols, output_projection)
        arguments = (decoder_inputs, summary, cell, num_decoder_symbols, embedding_size, output_projection)
        return _decode(functools.partial(decoders.embedding_rnn_decoder, *arguments), feed_previous)


def embedding_tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_decoder_symbols: Optional[int] = None,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Decoded:
    """Encoder and decoder share the cell and the embedding. The decoder emits the first `num_decoder_symbols`."""
    with tf.variable_scope(scope or "embedding_tied_rnn_seq2seq", dtype=dtype) as variables:
        table = decoders.symbol_embedding(num_symbols, embedding_size, output_projection)
        sources, targets = decoders.embed(table, encoder_inputs), decoders.embed(table, decoder_inputs)
        cell = _emitting(cell, num_decoder_symbols or num_symbols, output_projection)

        def decoder(feed_previous: bool, update_embedding_for_previous: bool) -> Decoded:
            guess = decoders.extract_argmax_and_embed(table, output_projection, update_embedding_for_previous)
            return tied_rnn_seq2seq(sources, targets, cell, guess if feed_previous else None, variables.dtype)

        return _decode(decoder, feed_previous)


def embedding_attention_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    with tf.variable_scope(scope or "embedding_attention_seq2seq", dtype=dtype):
        encoded, summary = _encode(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        decoder = functools.partial(
            decoders.embedding_attention_decoder,
            decoder_inputs,
            summary,
            tf.stack(encoded, 1),
            _emitting(cell, num_decoder_symbols, output_projection),
            num_decoder_symbols,
            embedding_size,
            num_heads,
            output_projection=output_projection,
            initial_state_attention=initial_state_attention,
        )
        return _decode(decoder, feed_previous)


def one2many_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs_dict: Any,
    enc_cell: Any,
    dec_cells_dict: Any,
    num_encoder_symbols: int,
    num_decoder_symbols_dict: Any,
    embedding_size: int,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Tuple[Dict[Any, Any], Dict[Any, Any]]:
    """One encoder for several named decoders (Luong et al., 2016). Returns their outputs and states by name."""
    if set(dec_cells_dict).symmetric_difference(decoder_inputs_dict):
        raise errors.InvalidValueError(
            f"There are cells for the decoders {list(dec_cells_dict)}, but inputs for {list(decoder_inputs_dict)}."
        )
    for cell in (enc_cell, *dec_cells_dict.values()):
        assert_like_rnncell("cell", cell)
    outputs, states = {}, {}
    with tf.variable_scope(scope or "one2many_rnn_seq2seq", dtype=dtype):
        _, summary = _encode(enc_cell, encoder_inputs, num_encoder_symbols, embedding_size)
        for task, inputs in decoder_inputs_dict.items():
            symbols = num_decoder_symbols_dict[task]
            arguments = (inputs, summary, OutputProjectionWrapper(dec_cells_dict[task], symbols), symbols)
            decoder = functools.partial(decoders.embedding_rnn_decoder, *arguments, embedding_size)
            with tf.variable_scope(f"one2many_decoder_{task}"):
                outputs[task], states[task] = _decode(decoder, feed_previous, always_update=True)
    return outputs, states
