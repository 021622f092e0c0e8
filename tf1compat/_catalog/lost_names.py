"""Public names of 0.12 to 1.14 that 1.15 had lost."""

from typing import Dict, List

from tf1compat._catalog.rows import SUPPLIED, Entry, Modules, Row, lost, same_as, unsupported

#: Those of contrib's files whose whole namespace is lost.
NAMESPACES = ("lite",)

_BATCHED = """cholesky cholesky_solve fft fft2d fft3d ifft ifft2d ifft3d matrix_band_part matrix_determinant matrix_diag
    matrix_diag_part matrix_inverse matrix_set_diag matrix_solve matrix_solve_ls matrix_transpose
    matrix_triangular_solve self_adjoint_eig self_adjoint_eigvals svd"""
_STOPPING = """InMemoryEvaluatorHook make_early_stopping_hook make_stop_at_checkpoint_step_hook stop_if_higher_hook
    stop_if_lower_hook stop_if_no_decrease_hook stop_if_no_increase_hook"""
_DECODERS = """attention_decoder_fn_inference attention_decoder_fn_train dynamic_rnn_decoder prepare_attention
    simple_decoder_fn_inference simple_decoder_fn_train"""
_SOFTPLUS = """BetaWithSoftplusAB ExponentialWithSoftplusLam GammaWithSoftplusAlphaBeta
    InverseGammaWithSoftplusAlphaBeta MultivariateNormalDiagWithSoftplusStDev NormalWithSoftplusSigma
    StudentTWithAbsDfSoftplusSigma"""
_INDEXED = """ExperimentalIdentityIndexedDataset ExperimentalIndexedDatasetGet ExperimentalIndexedDatasetMaterialize
    ExperimentalMaterializedIndexDatasetHandle ExperimentalNumaMapAndBatchDataset"""


def _gone(names: str, way_out: str) -> Row:
    return unsupported(names, "was removed before TensorFlow 1.15.", way_out)


_ROWS: Dict[str, List[Row]] = {
    "": [
        same_as("", "mul=multiply sub=subtract neg=negative inv=reciprocal complex_abs=abs pack=stack unpack=unstack"),
        same_as("", "select=where concat_v2=concat split_v=split listdiff=setdiff1d list_diff=setdiff1d"),
        same_as("", " ".join(f"batch_{name}={name}" for name in _BATCHED.split())),
        same_as("python.ops.gen_math_ops", "batch_matmul=batch_mat_mul"),
        same_as("contrib.deprecated", "audio_summary histogram_summary image_summary scalar_summary"),
        same_as("contrib.deprecated", "merge_all_summaries merge_summary"),
        _gone("models", "Take the code from the repository tensorflow/models."),
        _gone("sdca", "Use tf.train.sdca_optimizer, sdca_fprint and sdca_shrink_l1."),
    ],
    "data.experimental": [
        _gone("NestedStructure", "Use a tuple or a dictionary of tf.TensorSpec."),
        _gone("set_stats_aggregator", "Measure the input pipeline with the profiler."),
    ],
    "distributions": [same_as("contrib.distributions", "bijectors")],
    "image": [same_as("image", "per_image_whitening=per_image_standardization")],
    "layers": [_gone("Input", "Use tf.placeholder, or tf.keras.Input.")],
    "nn": [
        same_as("nn", "rnn=static_rnn bidirectional_rnn=static_bidirectional_rnn"),
        same_as("nn", "state_saving_rnn=static_state_saving_rnn"),
        same_as("contrib", "seq2seq=legacy_seq2seq"),
    ],
    "raw_ops": [_gone(_INDEXED, "Use the methods of tf.data.Dataset.")],
    "train": [same_as("summary", "SummaryWriter=FileWriter SummaryWriterCache=FileWriterCache")],
    "contrib": [
        same_as("", "linalg nccl=python.ops.nccl_ops"),
        _gone("coder", "Use the package tensorflow-compression."),
        _gone("gan", "Use the package tensorflow-gan, and run with `--include tensorflow_gan`."),
        _gone("kfac", "Use the package kfac, and run with `--include kfac`."),
        _gone("ndlstm", "Run tf.nn.dynamic_rnn over the rows, and then over the columns."),
    ],
    "contrib.autograph": [
        _gone("AutographParseError GraphConstructionError TfRuntimeError", "Catch what the code itself raises."),
        _gone("RunMode improved_errors", "AutoGraph no longer needs it: delete the use."),
        _gone("tensor_list", "Use tf.TensorArray."),
    ],
    "contrib.cluster_resolver": [same_as("distribute.cluster_resolver", "GceClusterResolver=GCEClusterResolver")],
    "contrib.data": [same_as("data", "Dataset FixedLengthRecordDataset Iterator TFRecordDataset TextLineDataset")],
    "contrib.distribute": [
        same_as("distribute", """CrossTowerOps=CrossDeviceOps ReductionToOneDeviceCrossTowerOps=ReductionToOneDevice
            TowerContext=ReplicaContext get_tower_context=get_replica_context"""),
        _gone("AllReduceCrossTowerOps", "Use tf.distribute.NcclAllReduce or HierarchicalCopyAllReduce."),
        _gone("get_cross_tower_context require_tower_context", "Use tf.distribute.in_cross_replica_context."),
    ],
    "contrib.distributions": [
        same_as("contrib.distributions", "bijector=bijectors kl=kl_divergence"),
        _gone("BernoulliWithSigmoidP BernoulliWithSigmoidProbs", "Use Bernoulli(logits=...)."),
        _gone(_SOFTPLUS, "Apply tf.nn.softplus to the parameters of the plain distribution."),
        _gone("MultivariateNormalCholesky", "Use MultivariateNormalTriL(loc, scale_tril)."),
        _gone("MultivariateNormalDiagPlusVDVT", "Use MultivariateNormalDiagPlusLowRank."),
        _gone("MultivariateNormalFull", "Use MultivariateNormalFullCovariance(loc, covariance_matrix)."),
        _gone(
            "normal_conjugates_known_sigma_posterior normal_conjugates_known_sigma_predictive",
            "Write `scale` for `sigma`, in the function's name and in its argument.",
        ),
    ],
    "contrib.eager": [_gone("CheckpointableSaver", "Use tf.train.Checkpoint.")],
    "contrib.estimator": [
        same_as("estimator", "BaselineEstimator DNNEstimator DNNLinearCombinedEstimator LinearEstimator"),
        same_as("estimator.experimental", _STOPPING),
        _gone("read_eval_metrics", "Read the estimator's eval_dir() with tf.train.summary_iterator."),
    ],
    "contrib.framework": [same_as("", "CriticalSection")],
    "contrib.rnn": [same_as("contrib", "core_rnn_cell=rnn")],
    "contrib.rnn.python.ops": [
        same_as("python.ops", "core_rnn=rnn"),
        {"core_rnn_cell_impl": Entry(SUPPLIED, is_module=True)},
    ],
    "contrib.saved_model": [_gone("get_signature_def_by_key", "Write meta_graph_def.signature_def[key].")],
    "contrib.seq2seq": [_gone(_DECODERS, "Use dynamic_decode with BasicDecoder and AttentionWrapper.")],
    "contrib.tpu": [_gone("outside_all_rewrites", "Use tf.init_scope.")],
    "contrib.training": [
        _gone("FailureTolerator", "Use tf.train.MonitoredTrainingSession, which recovers by itself."),
        _gone(
            "Feeder enqueue_in_queue_dataset prepend_from_queue_and_padded_batch_dataset",
            "Use tf.data.Dataset.from_generator.",
        ),
    ],
}  # fmt: skip


def within(namespace: str) -> Dict[str, Modules]:
    """As a file of the catalog: the names in a namespace of contrib, or for "" all the others."""
    modules = {
        module: [lost(row) for row in rows]
        for module, rows in _ROWS.items()
        if (module.split(".")[1] if module.startswith("contrib.") else "") == namespace
    }
    return {"lost_names.py": modules}


def way_out(entry: Entry) -> str:
    """For a use that is not served, because it may be a test for the name."""
    return entry.way_out or (f"Write tf.{entry.alias}." if entry.alias else "Use the name that 1.15 has for it.")
