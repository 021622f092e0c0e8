"""`tf.contrib.framework`."""

from tf1compat._catalog.rows import Modules, differs, same_as, supplied
from tf1compat._catalog.slim_names import ARG_SCOPE, VARIABLES, from_slim

_OURS = "tf1compat._legacy.contrib.framework"
_TOOLS = "tf1compat._legacy.contrib.graph_tools"

_CHECKPOINTS = supplied(_OURS, "init_from_checkpoint list_variables load_checkpoint load_variable")
_GRAPHS = [supplied(_OURS, "get_placeholders"), supplied(_TOOLS, "fuse_op")]
_TENSORS = [
    supplied(_OURS, "assert_scalar_int reduce_sum_n remove_squeezable_dimensions with_same_shape with_shape"),
    same_as("", "assert_same_float_dtype assert_scalar convert_to_tensor_or_sparse_tensor is_tensor"),
]
_DEPRECATION = same_as("python.util.deprecation", "deprecated deprecated_arg_values deprecated_args")
_REMAPPING = [
    supplied(_OURS, "load_linear_multiclass_bias_initializer load_variable_slot_initializer"),
    same_as(
        "python.training.checkpoint_ops",
        """load_and_remap_matrix_initializer=_load_and_remap_matrix_initializer
        load_embedding_initializer=_load_embedding_initializer""",
    ),
]
_NAMES = from_slim("framework_ops", "get_graph_from_inputs get_name_scope")
_PRINTING = [supplied(_TOOLS, "print_op"), differs("print_op", "lays out its text in another way.")]
_PY_FUNC = supplied(_OURS, "py_func")
_SORTING = same_as("", "argsort sort")
_OPS = [ARG_SCOPE, VARIABLES, *_REMAPPING, _NAMES, _PY_FUNC, _SORTING]

MODULES: Modules = {
    "contrib.framework": [
        *_OPS,
        _CHECKPOINTS,
        *_GRAPHS,
        *_TENSORS,
        _DEPRECATION,
        same_as("", "TensorSpec"),
        same_as("python.framework.ops", "prepend_name_scope strip_name_scope"),
        same_as("python.framework.smart_cond", "smart_case smart_cond smart_constant_value"),
        same_as("python.framework.tensor_spec", "BoundedTensorSpec"),
        same_as("python.ops.data_flow_ops", "RecordInput"),
        same_as(
            "python.ops.init_ops",
            """convolutional_delta_orthogonal convolutional_orthogonal_1d convolutional_orthogonal_2d
            convolutional_orthogonal_3d""",
        ),
        same_as("python.util", "nest"),
    ],
    "contrib.framework.python.framework": [
        _CHECKPOINTS,
        *_GRAPHS,
        *_TENSORS,
        _DEPRECATION,
        supplied(_OURS, "experimental"),
    ],
    "contrib.framework.python.framework.checkpoint_utils": [_CHECKPOINTS],
    "contrib.framework.python.framework.graph_util": _GRAPHS,
    "contrib.framework.python.framework.tensor_util": _TENSORS,
    "contrib.framework.python.ops": [*_OPS, *_PRINTING, same_as("python.ops", "audio_ops=gen_audio_ops")],
    "contrib.framework.python.framework.experimental": [supplied(_OURS, "experimental")],
    "contrib.framework.python.ops.arg_scope": [ARG_SCOPE],
    "contrib.framework.python.ops.checkpoint_ops": _REMAPPING,
    "contrib.framework.python.ops.ops": [_NAMES],
    "contrib.framework.python.ops.prettyprint_ops": _PRINTING,
    "contrib.framework.python.ops.script_ops": [_PY_FUNC],
    "contrib.framework.python.ops.sort_ops": [_SORTING],
    "contrib.framework.python.ops.variables": [VARIABLES],
}
