"""What tf-slim left out of `tf.contrib.framework`."""

import functools
from typing import Any, Callable, Dict, List, Mapping, Optional, Sequence, Tuple, Union

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.slim import (
    assert_shallow_structure,
    map_structure_up_to,
    place_in_whole,
    remap_initializer,
    stored_name,
)
from tf1compat._types import Op, Tensor, Variable


def load_checkpoint(filepattern: str) -> Any:
    """A reader for a checkpoint, or for the latest one in a directory."""
    return tf.train.load_checkpoint(filepattern)


def load_variable(checkpoint_dir: str, name: str) -> Any:
    return tf.train.load_variable(checkpoint_dir, name)


def list_variables(checkpoint_dir: str) -> List[Tuple[str, List[int]]]:
    return tf.train.list_variables(checkpoint_dir)


def init_from_checkpoint(checkpoint_dir: str, assignment_map: Dict[str, Any]) -> None:
    tf.train.init_from_checkpoint(checkpoint_dir, assignment_map)


def assign_from_checkpoint(
    model_path: str, var_list: Union[Sequence[Variable], Mapping[str, Any]], ignore_missing_vars: bool = False
) -> Tuple[Op, Dict[Tensor, np.ndarray]]:
    """An op and its feed, which together restore variables. A dict gives each stored name a variable, or its parts."""
    if not isinstance(var_list, Mapping):
        wanted = [(stored_name(variable), variable) for variable in var_list]
    else:
        groups = {key: held if isinstance(held, (list, tuple)) else [held] for key, held in var_list.items()}
        wanted = [(key, variable) for key, group in groups.items() for variable in group]
    reader = tf.train.NewCheckpointReader(model_path)
    read = functools.lru_cache(maxsize=None)(reader.get_tensor)
    assignments, feed = [], {}
    for key, variable in wanted:
        if not reader.has_tensor(key):
            if not ignore_missing_vars:
                raise errors.InvalidValueError(
                    f"{model_path} holds no {key}. To skip it, pass ignore_missing_vars=True."
                )
            tf.logging.warning("%s holds no %s, which is left as it is.", model_path, key)
            continue
        value = np.asarray(read(key))[place_in_whole(variable) or ...]
        if variable.shape.as_list() != list(value.shape):
            raise errors.InvalidValueError(f"{key} is stored as {value.shape}, which does not fit {variable!r}.")
        slot = tf.placeholder(variable.dtype.base_dtype, variable.shape, f"placeholder/{variable.op.name}")
        feed[slot] = value
        assignments.append(variable.assign(slot))
    return tf.group(*assignments), feed


def load_linear_multiclass_bias_initializer(
    ckpt_path: str,
    bias_tensor_name: str,
    new_class_vocab_size: int,
    old_class_vocab_file: str,
    new_class_vocab_file: str,
    num_class_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Callable[..., Any]:
    """Initializes a column of biases from a checkpoint whose classes were in another order; new classes get zero."""
    return remap_initializer(
        ckpt_path,
        bias_tensor_name,
        new_class_vocab_size,
        1,
        old_row_vocab_file=old_class_vocab_file,
        new_row_vocab_file=new_class_vocab_file,
        num_row_oov_buckets=num_class_oov_buckets,
        initializer=initializer,
        max_rows_in_memory=max_rows_in_memory,
    )


def load_variable_slot_initializer(
    ckpt_path: str,
    old_tensor_name: str,
    primary_partition_info: Any,
    new_row_vocab_size: int,
    new_col_vocab_size: int,
    old_row_vocab_file: Optional[str] = None,
    new_row_vocab_file: Optional[str] = None,
    old_col_vocab_file: Optional[str] = None,
    new_col_vocab_file: Optional[str] = None,
    num_row_oov_buckets: int = 0,
    num_col_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Callable[..., Any]:
    """`load_and_remap_matrix_initializer` for an optimizer's slot, which is partitioned as its variable is."""
    settings = {key: value for key, value in locals().items() if key != "primary_partition_info"}
    remap = remap_initializer(**settings)
    return lambda shape, dtype=tf.float32, partition_info=None: remap(shape, dtype, primary_partition_info)


def zero_initializer(ref: Any, use_locking: bool = True, name: str = "zero_initializer") -> Any:
    """Fills an uninitialized variable with zeros. Running it on an initialized one is an error."""
    is_fresh = tf.logical_not(tf.is_variable_initialized(ref))
    with tf.control_dependencies([tf.Assert(is_fresh, [f"{ref.op.name} is already initialized"])]):
        return tf.assign(ref, tf.zeros(ref.shape, ref.dtype.base_dtype), use_locking=use_locking, name=name)


def get_placeholders(graph: Any) -> List[Any]:
    if not isinstance(graph, tf.Graph):
        raise errors.InvalidTypeError(f"get_placeholders needs a tf.Graph, not {graph!r}.")
    return [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]


def experimental(func: Callable[..., Any]) -> Callable[..., Any]:
    """Makes `func` log a warning at each call."""

    @functools.wraps(func)
    def warning(*args: Any, **kwargs: Any) -> Any:
        tf.logging.warning("%s is experimental.", func.__qualname__)
        return func(*args, **kwargs)

    return warning


def reduce_sum_n(tensors: Sequence[Any], name: Optional[str] = None) -> Any:
    """The sum of all elements of all `tensors`."""
    if not tensors:
        raise errors.InvalidValueError("reduce_sum_n needs at least one tensor.")
    with tf.name_scope(name, "reduce_sum_n", tensors) as scope:
        return tf.add_n([tf.reduce_sum(tensor) for tensor in tensors], name=scope)


def remove_squeezable_dimensions(predictions: Any, labels: Any, name: Optional[str] = None) -> Tuple[Any, Any]:
    """Drops the last dimension of whichever has one more than the other."""

    def trimmed(tensor: Any, other: Any) -> Any:
        if tensor.shape.ndims is not None and other.shape.ndims is not None:
            return tf.squeeze(tensor, [-1]) if tensor.shape.ndims == other.shape.ndims + 1 else tensor
        if tensor.shape.ndims is not None and tensor.shape.as_list()[-1:] not in ([1], [None]):
            return tensor
        return tf.cond(tf.equal(tf.rank(tensor), tf.rank(other) + 1), lambda: tf.squeeze(tensor, [-1]), lambda: tensor)

    with tf.name_scope(name, "remove_squeezable_dimensions", [predictions, labels]):
        predictions, labels = tf.convert_to_tensor(predictions), tf.convert_to_tensor(labels)
        return trimmed(predictions, labels), trimmed(labels, predictions)


def assert_scalar_int(tensor: Any, name: Optional[str] = None) -> Any:
    with tf.name_scope(name, "assert_scalar_int", [tensor]) as scope:
        tensor = tf.convert_to_tensor(tensor)
        if not tensor.dtype.is_integer:
            raise errors.InvalidValueError(f"{tensor.name} should hold an integer, but is {tensor.dtype.name}.")
        return tf.assert_scalar(tensor, name=scope)


def _checked_when_run(sizes: Any, tensor: Any) -> Any:
    """`tensor`, behind an assertion that it has these `sizes`, where -1 allows any."""
    actual = tf.shape(tensor)
    common = tf.minimum(tf.size(sizes), tf.size(actual))
    agree = tf.equal(sizes[:common], actual[:common]) | tf.equal(sizes[:common], -1)
    fits = tf.equal(tf.size(sizes), tf.size(actual)) & tf.reduce_all(agree)
    with tf.control_dependencies([tf.Assert(fits, [f"Wrong shape for {tensor.name}: wanted, found", sizes, actual])]):
        return tf.identity(tensor)


def with_shape(expected_shape: Any, tensor: Any) -> Any:
    """`tensor`, checked to have this shape: at once where its own is known, and otherwise when it is run."""
    if isinstance(tensor, tf.SparseTensor):
        raise errors.InvalidValueError("with_shape takes dense tensors only.")
    if tf.is_tensor(expected_shape):
        if expected_shape.dtype.base_dtype != tf.int32:
            raise errors.InvalidValueError(f"with_shape needs an int32 shape, not {expected_shape.dtype.name}.")
        return _checked_when_run(expected_shape, tensor)
    if not isinstance(expected_shape, tf.TensorShape):
        given = np.asarray(expected_shape)
        if given.ndim != 1 or (given.size and given.dtype.kind != "i"):
            raise errors.InvalidValueError(f"with_shape needs a list of integers, not {expected_shape!r}.")
    shape = tf.TensorShape(expected_shape)
    is_known = tensor.shape.is_fully_defined()
    if is_known and shape.is_compatible_with(tensor.shape):
        return tensor
    if shape.ndims == 0 and (not is_known or tensor.shape.as_list() == [1]):
        return tf.reshape(tensor, [])
    if is_known:
        raise errors.InvalidValueError(f"Invalid shape for tensor {tensor.name}: wanted {shape}, found {tensor.shape}.")
    checked = _checked_when_run(tf.constant([-1 if size is None else size for size in shape.as_list()]), tensor)
    checked.set_shape(shape)
    return checked


def with_same_shape(expected_tensor: Any, tensor: Any) -> Any:
    shape = expected_tensor.shape
    return with_shape(shape if shape.is_fully_defined() else tf.shape(expected_tensor), tensor)


def py_func(
    func: Callable[..., Any],
    args: Sequence[Any] = (),
    kwargs: Optional[Dict[str, Any]] = None,
    output_types: Any = None,
    output_shapes: Any = None,
    stateful: bool = True,
    name: Optional[str] = None,
) -> Any:
    """`tf.py_func` for nests. The types and shapes may be functions of the arguments."""
    if not isinstance(args, (list, tuple)) or not isinstance(kwargs, (dict, type(None))):
        raise errors.InvalidTypeError("contrib's py_func needs a list as args and a dict as kwargs.")
    given = (args, kwargs or {})
    types, shapes = (spec(*args, **given[1]) if callable(spec) else spec for spec in (output_types, output_shapes))

    def flat(*arrays: Any) -> List[Any]:
        positional, named = tf.nest.pack_sequence_as(given, arrays)
        result = func(*positional, **named)
        assert_shallow_structure(types, result)
        return tf.nest.flatten(result)

    outputs = tf.py_func(flat, tf.nest.flatten(given), tf.nest.flatten(types), stateful=stateful, name=name)
    outputs = tf.nest.pack_sequence_as(types, outputs)
    if shapes is not None:
        map_structure_up_to(types, lambda output, shape: output.set_shape(shape), outputs, shapes)
    return outputs
