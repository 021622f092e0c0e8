"""Private names that a diff cannot follow: renamed, compiled, repaired, or removed and written anew."""

from typing import List

from tf1compat._catalog.private.by_diff import moved
from tf1compat._catalog.rows import Modules, Row, differs, passthrough, same_as, supplied, unsupported

_DRIFT = "tf1compat._legacy.drift"
_SHAPES = f"{_DRIFT}.shapes"
_LINEAR = "library.canned.linear"
_FUNCTIONS = "tf1compat._backend.functions"
_DROPOUT_V2 = supplied(_DRIFT, "dropout_v2")
_NN_IMPL = [supplied(_DRIFT, "moments_v2"), supplied("tensorflow", "l2_normalize_v2=math.l2_normalize")]
_OTHER_PARAMETERS = "was private, and takes the parameters of the installed release."
_SWITCH = "was a private switch, which TensorFlow has moved."
_FTRL = " ".join(
    f"{resource}{sparse}apply_ftrl{version}"
    for resource in ("", "resource_")
    for sparse in ("", "sparse_")
    for version in ("", "_v2")
)


def _datasets(**modules: str) -> List[Row]:
    """Each class went to a module of its own, and behind an underscore."""
    return [
        moved(f"python.data.ops.dataset_ops,python.data.ops.{module}_op", f"{kind}Dataset={kind}Dataset|_{kind}Dataset")
        for kind, module in modules.items()
    ]


_OVERLAYS: Modules = {
    "python.data.ops.dataset_ops": [
        *_datasets(Concatenate="concatenate", Filter="filter", FlatMap="flat_map", Interleave="interleave", Map="map"),
        *_datasets(PaddedBatch="padded_batch", Range="range", Skip="skip", Take="take", Window="window", Zip="zip"),
        *_datasets(Tensor="from_tensors", TensorSlice="from_tensor_slices"),
    ],
    "python.data.ops.iterator_ops": [moved("python.data.ops.iterator_ops", "IteratorV2=OwnedIterator")],
    "python.data.util.nest": [supplied("tf1compat._backend.renamed", "is_sequence=is_data_sequence")],
    "python.feature_column.feature_column_v2": [
        supplied(
            "tf1compat._legacy.estimator",
            f"LinearModel={_LINEAR}.LinearModel _LinearModelLayer={_LINEAR}._LinearModelLayer",
        )
    ],
    "python.debug": [
        differs(
            """DumpingDebugHook DumpingDebugWrapperSession GrpcDebugHook GrpcDebugWrapperSession LocalCLIDebugHook
            LocalCLIDebugWrapperSession TensorBoardDebugHook TensorBoardDebugWrapperSession""",
            "has lost log_usage and the curses interface in recent releases.",
        )
    ],
    "python.eager.function": [
        supplied(_FUNCTIONS, "defun"),
        differs("defun", "gives None, not the calling op, for a function that returns nothing."),
    ],
    "python.framework.common_shapes": [
        supplied(
            _SHAPES,
            "call_cpp_shape_fn has_fully_defined_shape no_outputs rank scalar_shape unchanged_shape unknown_shape",
        )
    ],
    "python.framework.error_interpolation": [differs("create_graph_debug_info_def", _OTHER_PARAMETERS)],
    "python.framework.function": [differs("Defun", "spells whitelisted_stateful_ops as allowlisted_stateful_ops.")],
    "python.framework.op_def_registry": [supplied("tf1compat._backend.op_registry", "get_registered_ops")],
    "python.framework.ops": [
        supplied(_SHAPES, "RegisterShape"),
        supplied(
            "tf1compat._backend.framework",
            """is_dense_tensor_like register_dense_tensor_like_type _NodeDef=node_def
            _set_call_cpp_shape_fn=set_call_cpp_shape_fn""",
        ),
        moved("python.framework.ops,python.framework.stack", "_default_session_stack"),
        moved("python.types.internal", "_TensorLike=NativeObject"),
    ],
    "python.framework.tensor_shape": [supplied(_SHAPES, "matrix scalar vector")],
    "python.framework.tensor_util": [unsupported("_ENABLE_MAYBE_SET_STATIC_SHAPE", _SWITCH, "Leave it on.")],
    "python.framework.versions": [same_as("", "__compiler_version__ __git_version__ __version__")],
    "python.ops.array_ops": [moved("python.ops.array_ops,python.ops.tensor_getitem_override", "_SLICE_TYPE_ERROR")],
    "python.ops.control_flow_state": [moved("python.ops.control_flow_state", "ZerosLikeOutsideLoop=ZerosLike")],
    "python.ops.custom_gradient": [supplied("tf1compat._backend.renamed", "get_dependent_variables")],
    "python.ops.functional_ops": [supplied(_FUNCTIONS, "partitioned_call")],
    "python.ops.linalg.linear_operator_util": [
        same_as(
            "linalg",
            "cholesky_solve_with_broadcast=cholesky_solve matrix_triangular_solve_with_broadcast=triangular_solve",
        )
    ],
    "python.ops.math_ops": [same_as("math", "bincount")],
    "python.ops.nn": [_DROPOUT_V2, *_NN_IMPL],
    "python.ops.nn_impl": _NN_IMPL,
    "python.ops.nn_ops": [_DROPOUT_V2],
    "python.ops.parallel_for.test_util": [differs("PForTestCase", _OTHER_PARAMETERS)],
    "python.ops.resource_variable_ops": [
        moved("python.ops.resource_variable_ops,python.ops.ref_variable", "_from_proto_fn")
    ],
    "python.ops.variable_scope": [
        unsupported("_DEFAULT_USE_RESOURCE", _SWITCH, "Use tf.enable_resource_variables and its siblings.")
    ],
    "python.platform.build_info": [supplied("tf1compat._backend.renamed", "is_cuda_build is_rocm_build")],
    "python.pywrap_tensorflow": [
        same_as("", "GRAPH_DEF_VERSION GRAPH_DEF_VERSION_MIN_CONSUMER GRAPH_DEF_VERSION_MIN_PRODUCER __version__"),
        same_as("nest", "Flatten=flatten IsSequence=is_nested"),
        same_as("train", "NewCheckpointReader do_quantize_training_on_graphdef"),
        supplied("tf1compat._backend.renamed", "TF_bfloat16_type=bfloat16_type"),
        supplied("tf1compat._backend.c_api", "TF_TryEvaluateConstant_wrapper=try_evaluate_constant"),
        moved("python.client.pywrap_tf_session", "TF_DeleteBuffer TF_GetAllOpList TF_GetBuffer"),
        moved("python.training.py_checkpoint_reader", "CheckpointReader"),
        moved("python.client._pywrap_events_writer,python._pywrap_events_writer", "EventsWriter"),
        moved("python.client._pywrap_device_lib,python._pywrap_device_lib", "list_devices"),
        moved("python.framework.test_util", "GpuSupportsHalfMatMulAndConv IsBuiltWithROCm IsGoogleCudaEnabled"),
        moved("python.framework.test_util", "IsMklEnabled"),
    ],
    "python.saved_model.nested_structure_coder": [supplied("tf1compat._backend.framework", "StructureCoder")],
    "python.training.experimental.mixed_precision": [
        same_as("train.experimental", "disable_mixed_precision_graph_rewrite enable_mixed_precision_graph_rewrite")
    ],
    "python.training.training": [same_as("train", "do_quantize_training_on_graphdef")],
    "python.util.nest": [
        same_as("nest", "is_sequence=is_nested"),
        moved("python.util.nest,python.util.nest_util", "_sorted=_sorted|_tf_core_sorted"),
    ],
}

MODULES: Modules = {
    **{path: [passthrough(f"tensorflow.{path}"), *rows] for path, rows in _OVERLAYS.items()},
    **{path: [passthrough(f"tensorflow.{path}")] for path in ("python.data.util", "python.util")},
    "python.data.experimental.kernel_tests": [
        passthrough("tensorflow.python.data.experimental.kernel_tests"),
        unsupported("serialization", "held test helpers that TensorFlow has removed.", "Test with a tf.train.Saver."),
    ],
    "python.eager.execution_callbacks": [
        supplied(
            "tf1compat._backend.execution_callbacks",
            """ExecutionCallback InfOrNanError add_execution_callback clear_execution_callbacks errstate inf_callback
            inf_nan_callback nan_callback seterr""",
        )
    ],
    "python.feature_column.dense_features": [same_as("keras.layers", "DenseFeatures")],
    "python.feature_column.dense_features_v2": [same_as("keras.layers", "DenseFeatures")],
    "python.feature_column.sequence_feature_column": [same_as("keras.experimental", "SequenceFeatures")],
    "python.keras.mixed_precision": [
        passthrough("tensorflow.python.keras.mixed_precision"),
        unsupported("experimental", "has changed beyond repair.", "Use tf.train.experimental's loss scaling."),
    ],
    "python.util.deprecation_wrapper": [moved("python.util.module_wrapper", "DeprecationWrapper=TFModuleWrapper")],
    "python.training.checkpoint_management": [passthrough("tf1compat._backend.checkpoint_management")],
    "python.training.gen_training_ops": [moved("python.training.gen_training_ops,python.ops.gen_training_ops", _FTRL)],
    "python.training.tracking.tracking": [
        moved("python.trackable.asset,python.training.tracking.tracking", "TrackableAsset=Asset")
    ],
    "python.training.tracking.graph_view": [
        moved("python.checkpoint.graph_view,python.training.tracking.graph_view", "ObjectGraphView")
    ],
}
