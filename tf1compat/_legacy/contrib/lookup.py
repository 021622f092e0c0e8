"""The functions of tf.contrib.lookup whose names or arguments differ from TensorFlow's own."""

from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.tables import lookup_ops
from tf1compat.errors import InvalidValueError

_FAST_HASH = lookup_ops.FastHashSpec


def index_table_from_tensor(
    mapping: Any,
    num_oov_buckets: int = 0,
    default_value: Any = -1,
    hasher_spec: Any = _FAST_HASH,
    dtype: Any = tf.string,
    name: Optional[str] = None,
) -> Any:
    return lookup_ops.index_table_from_tensor(mapping, num_oov_buckets, default_value, hasher_spec, dtype, name)


def index_to_string_table_from_tensor(mapping: Any, default_value: Any = "UNK", name: Optional[str] = None) -> Any:
    return lookup_ops.index_to_string_table_from_tensor(mapping, default_value, name)


def string_to_index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: Optional[int] = None,
    default_value: Any = -1,
    hasher_spec: Any = _FAST_HASH,
    name: Optional[str] = None,
) -> Any:
    arguments = vocabulary_file, num_oov_buckets, vocab_size, default_value, hasher_spec
    return lookup_ops.index_table_from_file(*arguments, name=name)


def string_to_index_table_from_tensor(
    mapping: Any,
    num_oov_buckets: int = 0,
    default_value: Any = -1,
    hasher_spec: Any = _FAST_HASH,
    name: Optional[str] = None,
) -> Any:
    with tf.name_scope(name, "string_to_index") as scope:
        words = tf.convert_to_tensor(mapping)
    if words.dtype.base_dtype != tf.string:
        raise InvalidValueError(f"The mapping holds {words.dtype.name}, not strings. Use index_table_from_tensor.")
    return index_table_from_tensor(words, num_oov_buckets, default_value, hasher_spec, name=scope)


def string_to_index(tensor: Any, mapping: Any, default_value: Any = -1, name: Optional[str] = None) -> Any:
    return index_table_from_tensor(mapping, 0, default_value, name=name).lookup(tensor)


def index_to_string(tensor: Any, mapping: Any, default_value: Any = "UNK", name: Optional[str] = None) -> Any:
    return index_to_string_table_from_tensor(mapping, default_value, name).lookup(tensor)
