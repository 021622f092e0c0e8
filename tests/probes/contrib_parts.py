"""The constants, base classes and inner functions of contrib that old code imports by their deep paths."""

import os
import tempfile

import numpy as np

from tests.probes import kit

_SEQ2SEQ = "contrib.seq2seq.python.ops."


def _constant(tf, *shape, seed=0):
    return tf.constant(kit.data(*shape, seed=seed))


def _refuses(function, *arguments):
    try:
        function(*arguments)
    except ValueError:
        return True
    return False


def probe_constants(tf):
    cudnn = kit.module(tf, "contrib.cudnn_rnn.python.ops.cudnn_rnn_ops")
    names = """CUDNN_GRU CUDNN_GRU_PARAMS_PER_LAYER CUDNN_INPUT_AUTO_MODE CUDNN_INPUT_LINEAR_MODE CUDNN_INPUT_SKIP_MODE
        CUDNN_LSTM CUDNN_LSTM_PARAMS_PER_LAYER CUDNN_RNN_BIDIRECTION CUDNN_RNN_RELU CUDNN_RNN_RELU_PARAMS_PER_LAYER
        CUDNN_RNN_TANH CUDNN_RNN_TANH_PARAMS_PER_LAYER CUDNN_RNN_UNIDIRECTION""".split()
    analyzer = tf.contrib.tfprof.model_analyzer
    return [
        [getattr(cudnn, name) for name in names],
        [_refuses(cudnn.check_direction, word) for word in ("bidirectional", "up")],
        [_refuses(cudnn.check_input_mode, word) for word in ("linear_input", "other")],
        kit.module(tf, "contrib.learn.python.learn.datasets.mnist").DEFAULT_SOURCE_URL,
        kit.module(tf, "contrib.learn.python.learn.datasets.base").Datasets._fields,
        kit.module(tf, "contrib.rnn.python.ops.rnn_cell").NTMControllerState._fields,
        tf.contrib.learn.preprocessing.TOKENIZER_RE.findall("HTTPServer isn't state-of-the-art, 42 é"),
        [options["select"] for options in (analyzer.FLOAT_OPS_OPTIONS, analyzer.PRINT_ALL_TIMING_MEMORY)],
        tf.__version__,
    ]


def probe_base_classes(tf):
    attention = kit.module(tf, _SEQ2SEQ + "attention_wrapper")
    cudnn = kit.module(tf, "contrib.cudnn_rnn.python.ops.cudnn_rnn_ops")
    contrib = tf.contrib
    pairs = [
        (attention.LuongAttention, attention._BaseAttentionMechanism),
        (attention.LuongAttention, attention._BaseMonotonicAttentionMechanism),
        (attention.LuongMonotonicAttention, attention._BaseMonotonicAttentionMechanism),
        (contrib.cudnn_rnn.CudnnGRU, kit.module(tf, "contrib.cudnn_rnn.python.layers.cudnn_rnn")._CudnnRNN),
        (cudnn.CudnnLSTMSaveable, cudnn.CudnnOpaqueParamsSaveable),
        (cudnn.CudnnParamsFormatConverterGRU, cudnn.CudnnParamsFormatConverter),
        (cudnn.CudnnParamsFormatConverterTanh, cudnn.CudnnParamsFormatConverterBasic),
        (contrib.mixed_precision.FixedLossScaleManager, contrib.mixed_precision.LossScaleManager),
        (contrib.opt.AdamWOptimizer, contrib.opt.DecoupledWeightDecayExtension),
        (contrib.eager.metrics.Mean, contrib.eager.metrics.Metric),
    ]
    return [issubclass(*pair) for pair in pairs]


def probe_attention_parts(tf):
    parts = kit.module(tf, _SEQ2SEQ + "attention_wrapper")
    memory, lengths = _constant(tf, 2, 3, 2), tf.constant([3, 2])
    keys = parts._prepare_memory(memory, memory_sequence_length=lengths)
    score = parts._luong_score(_constant(tf, 2, 2, seed=1), keys, tf.constant(0.5))
    masked = parts._maybe_mask_score(score, memory_sequence_length=lengths, score_mask_value=-5.0)
    reached = parts._monotonic_probability_fn(masked, tf.one_hot([0, 1], 3), 0.0, "parallel")
    return kit.trace(tf, [keys, score, masked, reached], wrt=[memory])


def probe_beam_parts(tf):
    parts = kit.module(tf, _SEQ2SEQ + "beam_search_decoder")
    log_probs, finished = tf.nn.log_softmax(_constant(tf, 1, 2, 3)), tf.constant([[True, False]])
    lengths = tf.constant([[[1, 2, 2], [3, 3, 2]]], tf.int64)
    alignments = tf.nn.softmax(_constant(tf, 1, 2, 4))
    state = tf.contrib.seq2seq.AttentionWrapperState((), (), (), (alignments, alignments**2), (), ())
    parents = tf.constant([[[0, 0]], [[1, 0]], [[1, 1]]])
    outputs = [
        parts._length_penalty(lengths, 0.6),
        parts._mask_probs(log_probs, 1, finished),
        parts._get_scores(log_probs, lengths, 0.6, 0.2, finished, alignments),
        parts._tensor_gather_helper(tf.constant([[1, 1]]), log_probs, 1, 2, [2, -1]),
        parts.attention_probs_from_attn_state(state),
        parts.get_attention_probs(state, 0.2),
        parts._tile_batch(_constant(tf, 2, 2), 2),
        parts.gather_tree_from_array(_constant(tf, 3, 2, 2), parents, tf.constant([[3, 3]], tf.int64)),
    ]
    return kit.trace(tf, outputs)


def probe_decoder_parts(tf):
    embedding = tf.get_variable("embedding", [3, 2])
    legacy = kit.module(tf, "contrib.legacy_seq2seq.python.ops.seq2seq")
    outputs = [
        legacy._extract_argmax_and_embed(embedding)(_constant(tf, 2, 3), 1),
        kit.module(tf, _SEQ2SEQ + "helper")._unstack_ta(_constant(tf, 3, 2)).read(1),
        kit.module(tf, _SEQ2SEQ + "decoder")._create_zero_outputs(tf.TensorShape([3]), tf.float32, 2),
    ]
    return kit.trace(tf, outputs)


def probe_cell_parts(tf):
    parts = kit.module(tf, "contrib.rnn.python.ops.rnn_cell")
    x = _constant(tf, 1, 3, 2)
    outputs = [
        parts._conv([x, x * x], [2], 2, True, 0.5),
        parts._get_concat_variable("W", [3, 2], tf.float32, 2),
        parts._norm(2.0, 0.5, x[0], "norm"),
    ]
    return kit.trace(tf, outputs, wrt=[x])


def probe_normal_from_an_operator(tf):
    family = kit.module(tf, "contrib.distributions.python.ops.mvn_linear_operator")
    scale = tf.linalg.LinearOperatorLowerTriangular(tf.get_variable("scale", [2, 2]) + 2 * tf.eye(2))
    normal = family.MultivariateNormalLinearOperator(tf.get_variable("loc", [2]), scale)
    return kit.trace(tf, [normal.log_prob(_constant(tf, 3, 2)), normal.covariance(), normal.entropy()])


def probe_moving_mean_and_variance(tf):
    mean, variance = tf.Variable([0.5, 1.0]), tf.Variable([1.0, 2.0])
    updates = tf.contrib.distributions.assign_moving_mean_variance(mean, variance, [2.0, -1.0], 0.75)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(updates)
        return session.run([mean, variance])


def probe_small_readers(tf):
    base = kit.module(tf, "contrib.learn.python.learn.datasets.base")
    columns = [tf.contrib.layers.real_valued_column("age", 2), tf.contrib.layers.sparse_column_with_hash_bucket("w", 5)]
    spec = tf.contrib.layers.create_feature_spec_for_parsing(columns)
    with tempfile.TemporaryDirectory() as folder:
        for name, header in (("plain.csv", ""), ("boston.csv", "2,2\n")):
            with open(os.path.join(folder, name), "w") as file:
                file.write(header + "1,2,0\n3,4.5,1\n")
        found = base.maybe_download("plain.csv", folder, "http://127.0.0.1:1/never-asked")
        tables = [
            base.load_csv_without_header(found, np.int64, np.float32),
            base.load_boston(os.path.join(folder, "boston.csv")),
        ]
    return tables, {name: [type(item).__name__, item.dtype.name] for name, item in spec.items()}


def probe_hparams_message(tf):
    message = tf.contrib.training.HParams(rate=0.5, sizes=[1, 2], name="a").to_proto()
    kind = kit.module(tf, "contrib.training.python.training.hparam_pb2").HParamDef
    return tf.contrib.training.HParams(hparam_def=kind.FromString(message.SerializeToString())).values()


def probe_optimizer_variables(tf):
    optimizer = tf.train.MomentumOptimizer(0.1, 0.9)
    optimizer.minimize(tf.get_variable("w", []) ** 2)
    return [variable.op.name for variable in tf.contrib.eager.get_optimizer_variables(optimizer)]


def probe_second_versions(tf):
    nn, x = kit.module(tf, "python.ops.nn"), _constant(tf, 3, 2)
    return kit.trace(tf, [*nn.moments_v2(x, [0], keepdims=True), nn.dropout_v2(x, 0.0)], wrt=[x])
