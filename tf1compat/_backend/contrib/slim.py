"""The private TensorFlow names that tf-slim and the rest of contrib.framework use."""

from types import ModuleType
from typing import Optional, Tuple

from tensorflow.python.ops import variables
from tensorflow.python.training import checkpoint_ops
from tensorflow.python.util import nest

from tf1compat._backend import tf
from tf1compat._backend.borrow import borrow
from tf1compat._backend.contrib.recurrent import register_missing_gradient
from tf1compat._types import Variable

PartitionedVariable = variables.PartitionedVariable
assert_shallow_structure = nest.assert_shallow_structure
map_structure_up_to = nest.map_structure_up_to
remap_initializer = checkpoint_ops._load_and_remap_matrix_initializer


def stored_name(variable: Variable) -> str:
    """Its key in a checkpoint, which the parts of a partitioned variable share."""
    return variable._save_slice_info.full_name if variable._save_slice_info else variable.op.name


def place_in_whole(variable: Variable) -> Optional[Tuple[slice, ...]]:
    """Where a part of a partitioned variable lies in the whole. None for any other variable."""
    part = variable._save_slice_info
    return part and tuple(slice(start, start + size) for start, size in zip(part.var_offset, part.var_shape))


def _amend(module: ModuleType) -> None:
    # GDN asks for this gradient, and tf-slim lost the line that registered it.
    if module.__name__ == "tf_slim.layers.layers":
        register_missing_gradient("GDNLowerBound", module.GDN._lower_bound_grad)


def borrow_slim(layers: ModuleType, drift: ModuleType) -> None:
    """Lets tf-slim run on the given `tf.layers` and repaired functions."""
    statistics = {"moments": drift.moments, "fused_batch_norm": drift.fused_batch_norm}
    overlays = {
        "framework.ops": {"IndexedSlices": tf.IndexedSlices, "Tensor": tf.Tensor},
        "layers.core": {"Dropout": layers.Dropout},
        "layers.normalization": {"BatchNormalization": layers.BatchNormalization},
        "ops.array_ops": {"stack": tf.stack, "unstack": tf.unstack},
        "ops.clip_ops": {"clip_by_norm": drift.clip_by_norm},
        "ops.control_flow_ops": {"Assert": tf.Assert, "case": tf.case, "cond": tf.cond, "while_loop": tf.while_loop},
        "ops.math_ops": {"add": drift.add},
        "ops.nn": statistics,
        "ops.variable_scope": {"variable": tf.Variable},
    }
    borrow("tf_slim", {f"tensorflow.python.{module}": names for module, names in overlays.items()}, _amend)
