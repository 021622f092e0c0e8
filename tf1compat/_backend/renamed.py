"""Functions that some releases have under another name, or whose pinned absl lacks them."""

from typing import Any, List

from tensorflow.python.data.util import nest as data_nest

from tf1compat._backend import tf
from tf1compat._backend.moved import find
from tf1compat._types import Fetches, Variable

#: Like tf.nest.is_nested, except that a list is a leaf.
is_data_sequence = getattr(data_nest, "is_nested", None) or data_nest.is_sequence
is_cuda_build: bool = tf.test.is_built_with_cuda()
is_rocm_build: bool = tf.test.is_built_with_rocm()


def bfloat16_type() -> type:
    return tf.bfloat16.as_numpy_dtype


def get_dependent_variables(input_ops: Fetches, output_ops: Fetches) -> List[Variable]:
    """The trainable variables that lie on a differentiable path from the inputs to the outputs."""
    walk = find("_get_dependent_variables", "python.ops.custom_gradient")
    return walk(tf.nest.flatten(input_ops), tf.nest.flatten(output_ops))


def set_default(flag_holder: Any, value: Any) -> None:
    """Changes a flag's default, and its value unless that was set."""
    flag_holder._flagvalues.set_default(flag_holder.name, value)


def override_value(flag_holder: Any, value: Any) -> None:
    """Sets a flag's value, which must be one that the flag's parser could give."""
    flags = flag_holder._flagvalues
    if flags[flag_holder.name]._parse(value) != value:
        raise tf.flags.IllegalFlagValueError(f"The flag {flag_holder.name} cannot have the value {value!r}.")
    setattr(flags, flag_holder.name, value)
