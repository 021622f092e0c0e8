"""The functions that describe a column."""

from dataclasses import replace
from typing import Any, Callable, List, Optional, Sequence

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.column_protocol import table_of_file, table_of_keys
from tf1compat._legacy.contrib.columns import kinds


def _require(holds: Any, problem: str) -> None:
    if not holds:
        raise errors.InvalidValueError(problem)


def _source(checkpoint: Optional[str], tensor: Optional[str]) -> kinds.Source:
    _require(
        (checkpoint is None) == (tensor is None), "Give both ckpt_to_load_from and tensor_name_in_ckpt, or neither."
    )
    return (checkpoint, tensor) if checkpoint and tensor else None


def _sparse(kind: str, name: str, size: Any, combiner: str, dtype: Any, settings: Any, to_ids: Any) -> Any:
    _require(dtype == tf.string or dtype.is_integer, f"The column {name} must hold strings or integers.")
    _require(size is not None and size >= 1, f"The column {name} needs a size of at least 1, not {size}.")
    return kinds.SparseColumn(kind, name, size, combiner, dtype, settings, to_ids)


def _mapped(function: Callable[[Any], Any], sparse: Any) -> Any:
    return tf.SparseTensor(sparse.indices, function(sparse.values), sparse.dense_shape)


def _as_text(sparse: Any) -> Any:
    return _mapped(tf.as_string, sparse) if sparse.dtype.is_integer else sparse


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: Any = tf.int64
) -> Any:
    def to_ids(sparse: Any) -> Any:
        return _mapped(lambda values: values % bucket_size, sparse)

    _require(dtype.is_integer, f"The column {column_name} must hold integers.")
    return _sparse("integerized", column_name, bucket_size, combiner, dtype, (), to_ids)


def sparse_column_with_hash_bucket(
    column_name: str, hash_bucket_size: int, combiner: str = "sum", dtype: Any = tf.string, hash_keys: Any = None
) -> Any:
    def to_ids(sparse: Any) -> Any:
        text = _as_text(sparse)
        if not keys:
            return _mapped(lambda values: tf.string_to_hash_bucket_fast(values, hash_bucket_size), text)
        hashes = [tf.string_to_hash_bucket_strong(text.values, hash_bucket_size, key) for key in keys]
        return tf.sparse.concat(1, [tf.SparseTensor(text.indices, ids, text.dense_shape) for ids in hashes])

    _require(hash_keys is None or np.shape(hash_keys)[1:] == (2,), "hash_keys must be a list of pairs of integers.")
    keys = tuple(map(tuple, hash_keys or ()))
    return _sparse("hashed", column_name, hash_bucket_size, combiner, dtype, keys, to_ids)


def sparse_column_with_keys(
    column_name: str, keys: Any, default_value: int = -1, combiner: str = "sum", dtype: Any = tf.string
) -> Any:
    def to_ids(sparse: Any) -> Any:
        return table_of_keys(keys, default_value=default_value, dtype=dtype).lookup(sparse)

    keys = tuple(keys)
    return _sparse("keys", column_name, len(keys), combiner, dtype, (keys, default_value), to_ids)


def sparse_column_with_vocabulary_file(
    column_name: str,
    vocabulary_file: str,
    num_oov_buckets: int = 0,
    vocab_size: Optional[int] = None,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: Any = tf.string,
) -> Any:
    def to_ids(sparse: Any) -> Any:
        return table_of_file(*settings).lookup(_as_text(sparse))

    settings = (vocabulary_file, num_oov_buckets, vocab_size, default_value)
    size = vocab_size and vocab_size + num_oov_buckets
    return _sparse("vocabulary", column_name, size, combiner, dtype, settings, to_ids)


def weighted_sparse_column(sparse_id_column: Any, weight_column_name: str, dtype: Any = tf.float32) -> Any:
    _require(dtype.is_integer or dtype.is_floating, f"The weights {weight_column_name} must be numbers.")
    return kinds.WeightedSparseColumn(sparse_id_column, weight_column_name, dtype)


def real_valued_column(
    column_name: str, dimension: int = 1, default_value: Any = None, dtype: Any = tf.float32, normalizer: Any = None
) -> Any:
    if not isinstance(dimension, int):
        raise errors.InvalidTypeError(f"The dimension of {column_name} must be an integer, not {dimension!r}.")
    _require(dimension >= 1, f"The dimension of {column_name} must be at least 1.")
    _require(dtype.is_integer or dtype.is_floating, f"The column {column_name} must hold numbers.")
    if default_value is not None:
        given = np.asarray(default_value)
        _require(given.shape in ((), (dimension,)), f"The default of {column_name} needs 1 or {dimension} numbers.")
        if given.dtype.kind not in ("if" if dtype.is_floating else "i"):
            raise errors.InvalidTypeError(f"The default of {column_name}, {default_value!r}, is not {dtype.name}.")
        default_value = tuple(np.broadcast_to(given, dimension).astype(float if dtype.is_floating else int).tolist())
    return kinds.RealValuedColumn(column_name, dimension, default_value, dtype, normalizer)


def bucketized_column(source_column: Any, boundaries: Sequence[float]) -> Any:
    if not isinstance(source_column, kinds.RealValuedColumn):
        raise errors.InvalidTypeError(f"bucketized_column needs a real_valued_column, not {source_column!r}.")
    _require(len(boundaries) and list(boundaries) == sorted(boundaries), "boundaries must be a sorted list.")
    return kinds.BucketizedColumn(source_column, tuple(sorted(set(boundaries))))


def crossed_column(
    columns: Any,
    hash_bucket_size: int,
    combiner: str = "sum",
    ckpt_to_load_from: Optional[str] = None,
    tensor_name_in_ckpt: Optional[str] = None,
    hash_key: Optional[int] = None,
) -> Any:
    if not all(isinstance(each, (kinds.SparseColumn, kinds.CrossedColumn, kinds.BucketizedColumn)) for each in columns):
        raise errors.InvalidTypeError("crossed_column takes sparse, bucketized and crossed columns.")
    _require(len(columns) >= 2 and hash_bucket_size >= 2, "crossed_column needs at least 2 columns and 2 buckets.")
    ordered = tuple(sorted(columns, key=lambda column: column.name))
    source = _source(ckpt_to_load_from, tensor_name_in_ckpt)
    return kinds.CrossedColumn(ordered, hash_bucket_size, hash_key, combiner, source)


def one_hot_column(sparse_id_column: Any) -> Any:
    return kinds.OneHotColumn(sparse_id_column)


def embedding_column(
    sparse_id_column: Any,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: Optional[str] = None,
    tensor_name_in_ckpt: Optional[str] = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> Any:
    _require(initializer is None or callable(initializer), "An embedding's initializer must be callable.")
    initializer = initializer or tf.truncated_normal_initializer(stddev=sparse_id_column.length**-0.5)
    source = _source(ckpt_to_load_from, tensor_name_in_ckpt)
    return kinds.EmbeddingColumn(sparse_id_column, dimension, combiner, initializer, source, None, max_norm, trainable)


def _shared_name(columns: Sequence[Any]) -> str:
    ordered = sorted(columns, key=lambda column: (isinstance(column, kinds.WeightedSparseColumn), column.name))
    names: List[str] = [column.name for column in ordered]
    others = [f"plus_{len(names) - 3}_others"] if len(names) > 3 else []
    return "_".join([*names[:3], *others, "shared_embedding"])


def shared_embedding_columns(
    sparse_id_columns: Sequence[Any],
    dimension: int,
    combiner: str = "mean",
    shared_embedding_name: Optional[str] = None,
    initializer: Any = None,
    ckpt_to_load_from: Optional[str] = None,
    tensor_name_in_ckpt: Optional[str] = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> Any:
    _require(len({column.length for column in sparse_id_columns}) == 1, "Shared embeddings need columns of one size.")
    name = shared_embedding_name or (_shared_name(sparse_id_columns) if len(sparse_id_columns) > 1 else None)
    settings = (dimension, combiner, initializer, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable)
    return tuple(replace(embedding_column(column, *settings), shared_name=name) for column in sparse_id_columns)
