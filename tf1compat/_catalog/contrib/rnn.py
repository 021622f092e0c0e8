"""`tf.contrib.rnn`."""

from tf1compat._catalog.rows import Modules, Row, amended, same_as, supplied, unsupported


def _ours(file: str, names: str) -> Row:
    return supplied(f"tf1compat._legacy.contrib.rnn.{file}", names)


_LAYER_CELL = supplied("tf1compat._legacy.cells", "LayerRNNCell")
_PROJECTIONS = _ours("wrappers", "EmbeddingWrapper InputProjectionWrapper OutputProjectionWrapper")
_FUSED = _ours("fused", "FusedRNNCell FusedRNNCellAdaptor TimeReversedFusedRNN")
_BLOCK_GRUS = _ours("block", "GRUBlockCell GRUBlockCellV2")
_BLOCK_LSTMS = _ours("block", "LSTMBlockCell LSTMBlockFusedCell LSTMBlockWrapper")
_STACKS = _ours("stacked", "stack_bidirectional_dynamic_rnn stack_bidirectional_rnn")
#: The file of 1.0 and 1.1, which 1.2 split in two.
_CORE = [
    same_as("nn.rnn_cell", "BasicLSTMCell BasicRNNCell GRUCell LSTMCell LSTMStateTuple MultiRNNCell RNNCell"),
    same_as("nn.rnn_cell", "DeviceWrapper DropoutWrapper ResidualWrapper"),
    same_as("python.ops.rnn_cell_impl", "_BIAS_VARIABLE_NAME _WEIGHTS_VARIABLE_NAME"),
    same_as("contrib.rnn", "EmbeddingWrapper InputProjectionWrapper OutputProjectionWrapper"),
    same_as("contrib.rnn.python.ops.core_rnn_cell", "_linear"),
    unsupported("_checked_scope", "was removed before TensorFlow 1.15.", "Use tf.variable_scope(scope, reuse=...)."),
]
_CELLS = [
    _ours("conv", "Conv1DLSTMCell Conv2DLSTMCell Conv3DLSTMCell ConvLSTMCell"),
    _ours("frequency", "BidirectionalGridLSTMCell GridLSTMCell TimeFreqLSTMCell"),
    _ours("gated", "IntersectionRNNCell NASCell SRUCell UGRNNCell"),
    _ours("independent", "IndRNNCell IndyGRUCell IndyLSTMCell"),
    _ours("lstm_variants", "CoupledInputForgetGateLSTMCell GLSTMCell PhasedLSTMCell"),
    _ours("normalized", "LayerNormBasicLSTMCell"),
    _ours("wrappers", "AttentionCellWrapper CompiledWrapper HighwayWrapper"),
]

MODULES: Modules = {
    "contrib.rnn": [
        same_as("nn.rnn_cell", "BasicLSTMCell BasicRNNCell GRUCell LSTMCell LSTMStateTuple MultiRNNCell RNNCell"),
        same_as("nn.rnn_cell", "DeviceWrapper DropoutWrapper ResidualWrapper"),
        same_as("nn", "static_bidirectional_rnn static_rnn static_state_saving_rnn"),
        same_as("python.ops.rnn", "best_effort_input_batch_size=_best_effort_input_batch_size"),
        same_as("python.ops.rnn", "transpose_batch_time=_transpose_batch_time"),
        *[_LAYER_CELL, _PROJECTIONS, _FUSED, _BLOCK_GRUS, _BLOCK_LSTMS, _STACKS, *_CELLS],
    ],
    "contrib.rnn.python": [
        unsupported(
            "tools",
            "renames the weights of checkpoints from before TensorFlow 1.2, and is not supplied.",
            "Restore such a checkpoint with tf.train.Saver({old_name: variable}).",
        ),
    ],
    "contrib.rnn.python.ops.core_rnn_cell": [
        _PROJECTIONS,
        _ours("parts", "_Linear=Linear _linear=linear"),
        same_as("nn.rnn_cell", "RNNCell"),
        same_as("python.ops.rnn_cell_impl", "_BIAS_VARIABLE_NAME _WEIGHTS_VARIABLE_NAME"),
    ],
    "contrib.rnn.python.ops.core_rnn_cell_impl": [amended(row, on_original=True) for row in _CORE],
    "contrib.rnn.python.ops.fused_rnn_cell": [_FUSED],
    "contrib.rnn.python.ops.gru_ops": [_LAYER_CELL, _BLOCK_GRUS],
    "contrib.rnn.python.ops.lstm_ops": [_LAYER_CELL, _BLOCK_LSTMS, _ours("block", "_block_lstm=block_lstm")],
    "contrib.rnn.python.kernel_tests.benchmarking": [_ours("benchmarking", "dict_product seconds_per_run")],
    "contrib.rnn.python.ops.rnn": [_STACKS],
    "contrib.rnn.python.ops.rnn_cell": [
        *_CELLS,
        _ours("conv", "_conv=convolve"),
        _ours("gated", "CFNCell MinimalRNNCell"),
        _ours("normalized", "LayerNormLSTMCell WeightNormLSTMCell"),
        _ours("ntm", "NTMCell NTMControllerState"),
        _ours("parts", "_Linear=Linear _get_concat_variable=sharded_matrix _norm=layer_norm"),
    ],
}
