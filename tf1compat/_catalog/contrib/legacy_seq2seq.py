"""`tf.contrib.legacy_seq2seq`."""

from tf1compat._catalog.rows import Modules, same_as, supplied

_SOURCE = "tf1compat._legacy.contrib.legacy_seq2seq"
_ROWS = [
    supplied(f"{_SOURCE}.decoders", "attention_decoder embedding_attention_decoder embedding_rnn_decoder rnn_decoder"),
    supplied(f"{_SOURCE}.losses", "model_with_buckets sequence_loss sequence_loss_by_example"),
    supplied(
        f"{_SOURCE}.models",
        """basic_rnn_seq2seq embedding_attention_seq2seq embedding_rnn_seq2seq embedding_tied_rnn_seq2seq
        one2many_rnn_seq2seq tied_rnn_seq2seq""",
    ),
]

MODULES: Modules = {
    "contrib.legacy_seq2seq": _ROWS,
    "contrib.legacy_seq2seq.python.ops.seq2seq": [
        *_ROWS,
        supplied(f"{_SOURCE}.decoders", "_extract_argmax_and_embed=extract_argmax_and_embed"),
        same_as("contrib.rnn.python.ops.core_rnn_cell", "Linear=_Linear"),
    ],
}
