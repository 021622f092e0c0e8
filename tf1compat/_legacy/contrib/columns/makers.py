"""The functions that describe a column."""

import collections.abc
from dataclasses import replace
from typing import Any, Iterable, List, Optional, Sequence

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import DType, Initializer
from tf1compat._legacy.contrib.columns import kinds
from tf1compat._legacy.contrib.columns.base import Ids, Source


def _require(holds: Any, problem: str) -> None:
    if not holds:
        raise errors.InvalidValueError(problem)


def _source(checkpoint: Optional[str], tensor: Optional[str]) -> Source:
    _require(
        (checkpoint is None) == (tensor is None), "Give both ckpt_to_load_from and tensor_name_in_ckpt, or neither."
    )
    return (checkpoint, tensor) if checkpoint and tensor else None


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: DType = tf.int64
) -> Ids:
    _require(dtype.is_integer, f"The column {column_name} must hold integers.")
    return kinds.SparseColumnIntegerized(column_name, True, bucket_size, None, combiner, dtype)


def _is_key(pair: Any) -> bool:
    return np.shape(pair) == (2,) and all(isinstance(half, int) for half in pair)


def sparse_column_with_hash_bucket(
    column_name: str, hash_bucket_size: int, combiner: str = "sum", dtype: DType = tf.string, hash_keys: Any = None
) -> Ids:
    are_keys = isinstance(hash_keys, (list, tuple)) and hash_keys and all(map(_is_key, hash_keys))
    _require(hash_keys is None or are_keys, "hash_keys must be a list of pairs of integers.")
    return kinds.SparseColumnHashed(column_name, False, hash_bucket_size, None, combiner, dtype, hash_keys)


def sparse_column_with_keys(
    column_name: str, keys: Iterable[object], default_value: int = -1, combiner: str = "sum", dtype: DType = tf.string
) -> Ids:
    keys = tuple(keys)
    words = kinds.Vocabulary(keys=keys, vocab_size=len(keys), default_value=default_value)
    return kinds.SparseColumnKeys(column_name, False, None, words, combiner, dtype)


def sparse_column_with_vocabulary_file(
    column_name: str,
    vocabulary_file: str,
    num_oov_buckets: int = 0,
    vocab_size: Optional[int] = None,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: DType = tf.string,
) -> Ids:
    words = kinds.Vocabulary(vocabulary_file, None, num_oov_buckets, vocab_size, default_value)
    return kinds.SparseColumnVocabulary(column_name, False, None, words, combiner, dtype)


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


def real_valued_var_len_column(
    column_name: str,
    default_value: Optional[float] = None,
    dtype: DType = tf.float32,
    normalizer: kinds.Normalizer = None,
    is_sparse: bool = False,
) -> kinds.RealValuedVarLenColumn:
    if not (dtype.is_integer or dtype.is_floating):
        raise errors.InvalidTypeError(f"The column {column_name} must hold numbers.")
    _require(is_sparse or default_value is not None, f"{column_name} needs a default_value to be padded with.")
    _require(not np.ndim(default_value), f"The default of {column_name} must be one number.")  # type: ignore[arg-type]
    padding = None if default_value is None else (int if dtype.is_integer else float)(default_value)
    return kinds.RealValuedVarLenColumn(column_name, padding, dtype, normalizer, is_sparse)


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


def scattered_embedding_column(
    column_name: str, size: int, dimension: int, hash_key: int, combiner: str = "mean", initializer: Initializer = None
) -> kinds.ScatteredEmbeddingColumn:
    """An embedding without a vocabulary: each of its numbers is found by a hash in a pool of `size`."""
    _require(min(size, dimension) >= 1, f"The size and the dimension of {column_name} must be at least 1.")
    _require(combiner in ("mean", "sqrtn", "sum"), f"combiner must be mean, sqrtn or sum, not {combiner!r}.")
    _require(initializer is None or callable(initializer), "An embedding's initializer must be callable.")
    initializer = initializer or tf.truncated_normal_initializer(stddev=0.1)
    return kinds.ScatteredEmbeddingColumn(column_name, size, dimension, hash_key, combiner, initializer)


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
    kinds_taken = kinds.SparseColumn, kinds.WeightedSparseColumn
    is_ordered = isinstance(sparse_id_columns, collections.abc.Sequence)
    if not is_ordered or not all(isinstance(column, kinds_taken) for column in sparse_id_columns):
        raise errors.InvalidTypeError("shared_embedding_columns takes a list or a tuple of sparse columns.")
    _require(sparse_id_columns, "shared_embedding_columns got no columns.")
    first, *others = (getattr(column, "sparse_id_column", column) for column in sparse_id_columns)
    _require(all(map(first.is_compatible, others)), "Columns that share an embedding need the same vocabulary.")
    name = shared_embedding_name or (_shared_name(sparse_id_columns) if others else None)
    settings = (dimension, combiner, initializer, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable)
    made = [replace(embedding_column(column, *settings), shared_name=name) for column in sparse_id_columns]
    return tuple(made) if others else made
