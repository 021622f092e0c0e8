"""`tf.contrib.cudnn_rnn`."""

from tf1compat._catalog.rows import Modules, Row, differs, supplied, unsupported


def _ours(file: str, names: str) -> Row:
    return supplied(f"tf1compat._legacy.contrib.cudnn_rnn.{file}", names)


_MODELS = "CudnnGRU CudnnLSTM CudnnRNNRelu CudnnRNNTanh"
_PLAIN_OPS = differs(_MODELS, "runs in plain ops on any device: slower than cuDNN on a GPU, with other dropout masks")
_CANONICAL = [
    _ours("cells", "CudnnCompatibleGRUCell CudnnCompatibleLSTMCell"),
    _ours("canonical", " ".join(f"{model}Saveable" for model in _MODELS.split())),
    _ours("canonical", " ".join(f"CudnnParamsFormatConverter{kind}" for kind in ("GRU", "LSTM", "Relu", "Tanh"))),
]
_PUBLIC = [_ours("layers", _MODELS), _PLAIN_OPS, *_CANONICAL]
_CONSTANTS = _ours(
    "layout",
    """CUDNN_GRU CUDNN_LSTM CUDNN_RNN_RELU CUDNN_RNN_TANH CUDNN_RNN_BIDIRECTION CUDNN_RNN_UNIDIRECTION
    CUDNN_INPUT_AUTO_MODE CUDNN_INPUT_LINEAR_MODE CUDNN_INPUT_SKIP_MODE CUDNN_GRU_PARAMS_PER_LAYER
    CUDNN_LSTM_PARAMS_PER_LAYER CUDNN_RNN_RELU_PARAMS_PER_LAYER CUDNN_RNN_TANH_PARAMS_PER_LAYER""",
)

MODULES: Modules = {
    "contrib.cudnn_rnn": _PUBLIC,
    "contrib.cudnn_rnn.python.layers": _PUBLIC,
    "contrib.cudnn_rnn.python.layers.cudnn_rnn": [
        _ours("layers", f"{_MODELS} _CudnnRNN=CudnnRNN"),
        _PLAIN_OPS,
        _CONSTANTS,
    ],
    "contrib.cudnn_rnn.python.ops.cudnn_rnn_ops": [
        _ours("stateless", _MODELS),
        _PLAIN_OPS,
        *_CANONICAL,
        _CONSTANTS,
        _ours("canonical", "CudnnOpaqueParamsSaveable CudnnParamsFormatConverter"),
        _ours("canonical", "CudnnParamsFormatConverterBasic=CudnnParamsFormatConverter"),
        _ours("layout", "check_direction check_input_mode"),
        unsupported(
            """cudnn_gru cudnn_lstm cudnn_rnn_relu cudnn_rnn_tanh cudnn_rnn_canonical_to_opaque_params
            cudnn_rnn_opaque_params_size cudnn_rnn_opaque_params_to_canonical""",
            "calls a cuDNN kernel directly, and is not supplied.",
            "Use the classes of this module, such as CudnnLSTM: they have params_size, params_to_canonical and "
            "canonical_to_params, and can be called.",
        ),
    ],
}
