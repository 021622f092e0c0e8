"""Core names that later releases have changed or removed."""

from tf1compat._catalog.rows import Modules, Row, differs, repaired, supplied, unsupported

_DRIFT = "tf1compat._legacy.drift"
_ARITHMETIC = f"{_DRIFT}.arithmetic"
_HALF = f"{_DRIFT}.half_precision"
_SIGNATURES = f"{_DRIFT}.signatures"


def _name_in_place(names: str) -> Row:
    return repaired(_SIGNATURES, names, "takes a positional name where 1.15 did")


def _converting(names: str) -> Row:
    return repaired(f"{_DRIFT}.conversions", names, "converts its arguments as 1.15 did")


def _strategies(names: str) -> Row:
    return repaired(f"{_DRIFT}.strategies", names, "has experimental_run_v2")


_ADD = repaired(_DRIFT, "add", "emits Add, not AddV2")
_CHOLESKY = repaired(f"{_DRIFT}.factoring", "cholesky", "raises an error for a matrix that is not positive definite")
_DIVIDE = repaired(_ARITHMETIC, "divide", "gives a number for numbers")
_FFT = _converting("fft fft2d fft3d ifft ifft2d ifft3d")
_DIAGONALS = "obeys k, num_rows, num_cols and padding_value, which 1.15 ignored."
_POLES = differs("betainc digamma polygamma", "gives another of inf, -inf, NaN and 1 at a pole or a parameter of 0.")
_HALF_IS_NUMERIC = differs("is_numeric_tensor", "is true for float16; 1.15 said false.")
_FED_SHAPE = "keeps its dense_shape feedable, so results that are made from that have no static shape."
_EINSUM = differs("einsum", "sums over both indices of `ijji`, as NumPy does; 1.15 took a trace, which was a bug.")
_FLAG_SETTERS = supplied("tf1compat._backend.renamed", "override_value set_default")
_NAN = {
    **repaired(f"{_DRIFT}.extremes", "maximum minimum", "gives a constant first operand where the second is NaN"),
    **differs("reduce_max reduce_min", "returns NaN if any input is NaN; 1.15 could skip it."),
}
_ANGLE = differs("angle", "gives pi for a negative real number; 1.15 gave 0, which was a bug.")
_SEED = "seeds other draws than on 1.15. `tf1compat run --seed N` draws alike on every release."
_NAMED_NOISE = "gives its result the name that was asked for"
_EIGENVECTORS = "may return eigenvectors of the opposite sign."
_DETERMINANT = "has correct second gradients; 1.15's were wrong."
_TPU_DEBUG_OPS = [
    f"{verb}TPUEmbedding{optimizer}ParametersGradAccumDebug"
    for verb in ("Load", "Retrieve")
    for optimizer in ("ADAM", "Adadelta", "Adagrad", "FTRL", "Momentum", "ProximalAdagrad", "RMSProp")
]

MODULES: Modules = {
    "": [
        _ADD,
        _DIVIDE,
        _FFT,
        _CHOLESKY,
        _EINSUM,
        _converting("batch_to_space unravel_index"),
        _POLES,
        _HALF_IS_NUMERIC,
        differs("RaggedTensor", "knows the size of an axis that expand_dims adds, and has another constructor."),
        differs("matrix_diag matrix_diag_part matrix_set_diag", _DIAGONALS),
        differs("sparse_placeholder", _FED_SHAPE),
        differs("truncatediv", "rounds floats towards 0 too; 1.15 divided them exactly."),
        repaired(_DRIFT, "clip_by_norm", "takes a limit that broadcasts"),
        _name_in_place(
            """matmul numpy_function scatter_nd tensor_scatter_add tensor_scatter_sub tensor_scatter_update
            tensor_scatter_nd_add=tensor_scatter_add tensor_scatter_nd_sub=tensor_scatter_sub
            tensor_scatter_nd_update=tensor_scatter_update"""
        ),
        repaired(_ARITHMETIC, "linspace lin_space=linspace", "passes no gradient to its ends"),
        repaired(f"{_DRIFT}.noise", "random_uniform", _NAMED_NOISE),
        repaired(_HALF, "make_tensor_proto", "keeps half precision in half_val"),
        _NAN,
        _ANGLE,
        differs("set_random_seed", _SEED),
        differs("pad", "has no gradient for an empty tensor in the modes REFLECT and SYMMETRIC, and raises an error."),
        differs("recompute_grad", "gives an unconnected input zeros, not None, and reads a variable that it is given."),
        differs("self_adjoint_eig", _EIGENVECTORS),
        differs("matrix_determinant", _DETERMINANT),
        repaired("tf1compat._backend.core.tensors", "Tensor", "is the exact class of a graph tensor"),
    ],
    "app.flags": [_FLAG_SETTERS],
    "flags": [_FLAG_SETTERS],
    "config": [supplied(_SIGNATURES, "experimental_list_devices")],
    "config.experimental": [repaired(_SIGNATURES, "set_virtual_device_configuration", "takes virtual_devices")],
    "data": [
        differs("Options", "has lost its switches for statistics, map vectorization, autotuning and auto_shard."),
    ],
    "data.experimental": [
        repaired(f"{_DRIFT}.cardinality", "cardinality", "counts through a map, in a graph"),
        unsupported(
            "StatsAggregator StatsOptions bytes_produced_stats latency_stats",
            "needs the input statistics that TensorFlow 2 has removed.",
            "Delete it, which changes no element of the dataset, and time the pipeline with the profiler.",
        ),
        unsupported(
            "MapVectorizationOptions",
            "configures a rewrite that TensorFlow 2 has removed.",
            "Delete it, and call batch() before map() to vectorize by hand.",
        ),
    ],
    "debugging": [_HALF_IS_NUMERIC],
    "distribute": [_strategies("MirroredStrategy OneDeviceStrategy Strategy get_strategy")],
    "distribute.experimental": [
        _strategies("CentralStorageStrategy MultiWorkerMirroredStrategy ParameterServerStrategy TPUStrategy")
    ],
    "image": [
        _converting(
            """adjust_jpeg_quality combined_non_max_suppression decode_image flip_left_right flip_up_down
            random_flip_left_right random_flip_up_down random_jpeg_quality rot90 transpose transpose_image=transpose"""
        ),
        differs("adjust_jpeg_quality", "clips a float image to [0, 1]; on 1.15 other values wrapped around."),
        _converting("hsv_to_rgb rgb_to_hsv"),
        differs(
            "non_max_suppression non_max_suppression_padded non_max_suppression_with_scores",
            "keeps a box whose overlap is exactly the threshold; 1.15 dropped it.",
        ),
        differs("per_image_standardization", "returns floats for integer images; 1.15 cast back, which was a bug."),
    ],
    "io": [_converting("decode_image")],
    "linalg": [
        _CHOLESKY,
        _EINSUM,
        differs("diag diag_part set_diag", _DIAGONALS),
        differs("tridiagonal_solve", "does not transpose its result under transpose_rhs; 1.15 did, which was a bug."),
        differs("tridiagonal_solve", "gives NaN for a singular matrix; 1.15 raised InvalidArgumentError on a CPU."),
        differs("LinearOperatorToeplitz", "has exact integer entries; 1.15 truncated those of an FFT."),
        _name_in_place("matmul"),
        _converting("tridiagonal_solve"),
        repaired(_ARITHMETIC, "logdet", "uses the Cholesky factor"),
        differs("eigh", _EIGENVECTORS),
        differs("det", _DETERMINANT),
    ],
    "lite.experimental": [
        unsupported(
            "nn",
            "was removed from TensorFlow Lite.",
            "Build the network from tf.nn.rnn_cell and tf.nn.static_rnn, which the converter handles.",
        ),
        unsupported(
            "get_potentially_supported_ops",
            "belongs to the TOCO converter, which TensorFlow 2 has replaced.",
            "Convert the model: the converter lists the ops that it lacks.",
        ),
    ],
    "manip": [_name_in_place("scatter_nd")],
    "math": [
        _ADD,
        _DIVIDE,
        _converting("nextafter"),
        _POLES,
        differs("reduce_euclidean_norm", "gives absolute values over an empty list of axes; 1.15 gave its input."),
        differs("reduce_variance", "raises an error for integers, whose mean 1.15 rounded. Cast them first."),
        _name_in_place("top_k"),
        _NAN,
        _ANGLE,
        differs("xlogy", "has the gradient log(y) to x where x is 0; 1.15 gave 0 there."),
        differs("xdivy", "has the gradient 1/y to x where x is 0; 1.15 gave 0 there."),
    ],
    "nn": [
        repaired(_DRIFT, "moments", "stops the gradient through the mean"),
        repaired(_DRIFT, "fused_batch_norm", "raises epsilon to 1.001e-5"),
        repaired(_DRIFT, "dropout", "multiplies by its mask, and draws no seed when it drops nothing"),
        repaired(_HALF, "embedding_lookup_sparse", "gives single precision for half"),
        _converting(
            """atrous_conv2d atrous_conv2d_transpose compute_average_loss conv1d_transpose conv2d conv2d_backprop_input
            conv2d_transpose conv_transpose convolution ctc_loss depthwise_conv2d max_pool max_pool2d max_pool_v2
            safe_embedding_lookup_sparse"""
        ),
        differs(
            "depthwise_conv2d_backprop_filter depthwise_conv2d_native_backprop_filter",
            "gives uninitialized memory for an empty batch; 1.15 gave zeros. Skip such a batch.",
        ),
        differs("compute_average_loss", "gives 0 for an empty batch; 1.15 gave NaN."),
        _name_in_place("top_k"),
        repaired(
            _SIGNATURES,
            """sigmoid_cross_entropy_with_logits softmax_cross_entropy_with_logits
            sparse_softmax_cross_entropy_with_logits""",
            "refuses labels and logits without their names",
        ),
    ],
    "random": [repaired(f"{_DRIFT}.noise", "uniform=random_uniform", _NAMED_NOISE), differs("set_random_seed", _SEED)],
    "random.experimental": [repaired(_SIGNATURES, "create_rng_state", "takes algorithm")],
    "raw_ops": [
        unsupported(
            "CompareAndBitpack",
            "needs a kernel that TensorFlow 2 has removed.",
            "Compare with tf.greater, and sum each group of eight results times the powers of two.",
        ),
        unsupported(
            " ".join(_TPU_DEBUG_OPS),
            "is a debugging op that TensorFlow 2 has removed.",
            "Use the op of the same name without GradAccumDebug.",
        ),
    ],
    "signal": [_FFT, _converting("dct idct mfccs_from_log_mel_spectrograms")],
    "sparse": [differs("placeholder", _FED_SHAPE)],
    "spectral": [_FFT, _converting("dct idct")],
    "strings": [repaired(f"{_DRIFT}.strings", "split", "adds no axis to the ragged words of one string")],
    "test": [repaired(f"{_DRIFT}.testing", "TestCase", "has unittest's old aliases, and tests on the CPU")],
    "train": [repaired(f"{_DRIFT}.optimizers", "FtrlOptimizer", "takes an integer for its learning rate")],
}
