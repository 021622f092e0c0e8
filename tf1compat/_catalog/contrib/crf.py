"""`tf.contrib.crf`."""

from tf1compat._catalog.rows import Modules, supplied

_ROW = supplied(
    "tf1compat._legacy.contrib.crf",
    """CrfDecodeBackwardRnnCell CrfDecodeForwardRnnCell CrfForwardRnnCell crf_binary_score crf_decode
    crf_log_likelihood crf_log_norm crf_multitag_sequence_score crf_sequence_score crf_unary_score viterbi_decode""",
)

MODULES: Modules = {"contrib.crf": [_ROW], "contrib.crf.python.ops.crf": [_ROW]}
