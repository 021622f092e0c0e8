"""The kinds of column."""

from dataclasses import dataclass, field
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.column_protocol import DenseProtocol, table_of_file, table_of_keys
from tf1compat._backend.contrib.kinds import DType, Initializer, Sparse
from tf1compat._legacy.contrib import embeddings, slim
from tf1compat._legacy.contrib.columns.base import (
    Collections,
    Column,
    Feature,
    Get,
    Ids,
    LinearLookup,
    Source,
    mapped,
    new_weights,
    with_rank,
)
from tf1compat._types import Tensor, Variable

Normalizer = Optional[Callable[[Tensor], Tensor]]


class Vocabulary(NamedTuple):
    vocabulary_file: Optional[str] = None
    keys: Optional[Tuple[object, ...]] = None
    num_oov_buckets: int = 0
    vocab_size: Any = None
    default_value: int = -1


def _as_text(sparse: Sparse) -> Sparse:
    return mapped(tf.as_string, sparse) if sparse.dtype.is_integer else sparse


@dataclass(frozen=True, repr=False)
class SparseColumn(Ids):
    """Has either a `bucket_size` or a `lookup_config`. Each subclass turns values into ids in its `_do_transform`."""

    column_name: str
    is_integerized: bool = False
    bucket_size: Any = None
    lookup_config: Any = None
    combiner: str = "sum"
    dtype: DType = tf.string

    name = property(lambda self: self.column_name)
    config = property(lambda self: {self.column_name: tf.VarLenFeature(self.dtype)})

    def __post_init__(self) -> None:
        if self.dtype != tf.string and not self.dtype.is_integer:
            raise errors.InvalidValueError(f"The column {self.name} must hold strings or integers.")
        size = self.lookup_config.vocab_size if self.lookup_config else self.bucket_size
        if size is None or (size < 1 and not self.lookup_config):
            raise errors.InvalidValueError(f"The column {self.name} needs a size of at least 1, not {size}.")

    @property
    def length(self) -> int:  # type: ignore[override]
        return self.bucket_size or self.lookup_config.vocab_size + self.lookup_config.num_oov_buckets

    def is_compatible(self, other_column: Any) -> bool:
        """Whether the two may share an embedding."""
        if self.lookup_config and other_column.lookup_config:
            return self.lookup_config == other_column.lookup_config
        return self.length == other_column.length and self.dtype.is_integer == other_column.dtype.is_integer

    def transform(self, get: Get) -> Sparse:
        values = get(self.column_name)
        if not isinstance(values, tf.SparseTensor):
            absent = "" if values.dtype == tf.string else -1
            values = slim.sparse_ops.dense_to_sparse_tensor(with_rank(values, 2), ignore_value=absent)
        return self._do_transform(values)


class SparseColumnIntegerized(SparseColumn):
    def _do_transform(self, input_tensor: Sparse) -> Sparse:
        return mapped(lambda values: values % self.bucket_size, input_tensor)


@dataclass(frozen=True, repr=False)
class SparseColumnHashed(SparseColumn):
    hash_keys: Optional[List[List[int]]] = field(default=None, hash=False)

    def _do_transform(self, input_tensor: Sparse) -> Sparse:
        text = _as_text(input_tensor)
        if not self.hash_keys:
            return mapped(lambda values: tf.string_to_hash_bucket_fast(values, self.bucket_size), text)
        hashes = [tf.string_to_hash_bucket_strong(text.values, self.bucket_size, key) for key in self.hash_keys]
        return tf.sparse.concat(1, [tf.SparseTensor(text.indices, ids, text.dense_shape) for ids in hashes])


class SparseColumnKeys(SparseColumn):
    def _do_transform(self, input_tensor: Sparse) -> Sparse:
        words = self.lookup_config
        return table_of_keys(words.keys, default_value=words.default_value, dtype=self.dtype).lookup(input_tensor)


class SparseColumnVocabulary(SparseColumn):
    def _do_transform(self, input_tensor: Sparse) -> Sparse:
        words = self.lookup_config
        table = table_of_file(words.vocabulary_file, words.num_oov_buckets, words.vocab_size, words.default_value)
        return table.lookup(_as_text(input_tensor))


@dataclass(frozen=True, repr=False)
class WeightedSparseColumn(Ids):
    sparse_id_column: Any
    weight_column_name: str
    dtype: DType

    name = property(lambda self: f"{self.sparse_id_column.name}_weighted_by_{self.weight_column_name}")
    length = property(lambda self: self.sparse_id_column.length)
    combiner = property(lambda self: self.sparse_id_column.combiner)
    lookup_config = property(lambda self: self.sparse_id_column.lookup_config)

    @property
    def config(self) -> Dict[str, object]:
        return {**self.sparse_id_column.config, self.weight_column_name: tf.VarLenFeature(self.dtype)}

    def is_compatible(self, other_column: Ids) -> bool:
        return self.sparse_id_column.is_compatible(getattr(other_column, "sparse_id_column", other_column))

    def transform(self, get: Get) -> Tuple[Sparse, Sparse]:
        weights = get(self.weight_column_name)
        if not isinstance(weights, tf.SparseTensor):
            weights = slim.sparse_ops.dense_to_sparse_tensor(weights)
        return get(self.sparse_id_column), weights if self.dtype.is_floating else tf.cast(weights, tf.float32)

    def id_tensor(self, input_tensor: Feature) -> Sparse:
        return input_tensor[0]

    def weight_tensor(self, input_tensor: Feature) -> Sparse:
        return input_tensor[1]


class _Numbers(Column):
    column_name: str
    normalizer: Normalizer

    name = property(lambda self: self.column_name)
    normalizer_fn = property(lambda self: self.normalizer)

    def transform(self, get: Get) -> Feature:
        values = get(self.column_name)
        if self.normalizer:
            is_sparse = isinstance(values, tf.SparseTensor)
            values = mapped(self.normalizer, values) if is_sparse else self.normalizer(values)
        return tf.cast(values, tf.float32)

    def _to_dense_tensor(self, input_tensor: Feature) -> Tensor:
        return input_tensor

    def dense(self, transformed: Feature, collections: Collections, trainable: Any, rank: int = 2) -> Tensor:
        return with_rank(tf.cast(self._to_dense_tensor(transformed), tf.float32), rank)


@dataclass(frozen=True, repr=False)
class RealValuedColumn(_Numbers, DenseProtocol):
    column_name: str
    dimension: int
    default_value: Optional[Tuple[float, ...]]
    dtype: DType
    normalizer: Normalizer

    width = property(lambda self: self.dimension)

    @property
    def config(self) -> Dict[str, object]:
        default = None if self.default_value is None else list(self.default_value)
        return {self.column_name: tf.FixedLenFeature([self.dimension], self.dtype, default)}


@dataclass(frozen=True, repr=False)
class RealValuedVarLenColumn(_Numbers):
    column_name: str
    default_value: Optional[float]
    dtype: DType
    normalizer: Normalizer
    is_sparse: bool

    @property
    def config(self) -> Dict[str, object]:
        if self.is_sparse:
            return {self.column_name: tf.VarLenFeature(self.dtype)}
        return {self.column_name: tf.FixedLenSequenceFeature([], self.dtype, True, self.default_value)}

    def _to_dense_tensor(self, input_tensor: Feature) -> Tensor:
        if self.is_sparse:
            raise errors.InvalidValueError(f"{self.name} is sparse. With is_sparse=False it is padded instead.")
        return input_tensor


@dataclass(frozen=True, repr=False)
class BucketizedColumn(Ids, DenseProtocol):
    source_column: RealValuedColumn
    boundaries: Tuple[float, ...]

    combiner = "sum"
    name = property(lambda self: f"{self.source_column.name}_bucketized")
    config = property(lambda self: self.source_column.config)
    length = property(lambda self: len(self.boundaries) + 1)
    width = id_count = property(lambda self: self.length * self.source_column.dimension)

    def transform(self, get: Get) -> Tensor:
        return slim.bucketization_op.bucketize(get(self.source_column), list(self.boundaries))

    def dense(self, transformed: Feature, collections: Collections, trainable: Any, rank: int = 2) -> Tensor:
        if rank != 2:
            raise errors.InvalidValueError(f"The column {self.name} cannot be read as a sequence.")
        return tf.reshape(tf.one_hot(transformed, self.length), [-1, self.width])

    def to_sparse_tensor(self, input_tensor: Tensor) -> Sparse:
        dimension = self.source_column.dimension
        ids = tf.reshape(input_tensor, [-1, dimension]) + self.length * tf.range(dimension)
        return slim.sparse_ops.dense_to_sparse_tensor(ids, ignore_value=-1)

    def id_tensor(self, input_tensor: Feature) -> Sparse:
        return self.to_sparse_tensor(input_tensor)


class _Restorable:
    source: Source

    ckpt_to_load_from = property(lambda self: self.source and self.source[0])
    tensor_name_in_ckpt = property(lambda self: self.source and self.source[1])


@dataclass(frozen=True, repr=False)
class CrossedColumn(Ids, _Restorable):
    columns: Tuple[Ids, ...]
    length: int
    hash_key: Optional[int]
    combiner: str
    source: Source = None

    name = property(lambda self: "_X_".join(column.name for column in self.columns))
    config = property(lambda self: {name: spec for column in self.columns for name, spec in column.config.items()})
    hash_bucket_size = property(lambda self: self.length)

    def operands(self, get: Get) -> Iterator[Feature]:
        for column in self.columns:
            if isinstance(column, CrossedColumn):
                yield from column.operands(get)
            else:
                yield get(column.name) if isinstance(column, SparseColumn) else column.id_tensor(get(column))

    def transform(self, get: Get) -> Sparse:
        return embeddings.sparse_feature_cross(list(self.operands(get)), True, self.length, hash_key=self.hash_key)


@dataclass(frozen=True, repr=False)
class _OverIds(Column, DenseProtocol):
    sparse_id_column: Ids

    config = property(lambda self: self.sparse_id_column.config)
    length = property(lambda self: self.sparse_id_column.length)

    def transform(self, get: Get) -> Feature:
        return get(self.sparse_id_column)

    def ranked(self, transformed: Feature, rank: int) -> Tuple[Sparse, Optional[Sparse]]:
        ids, weights = self.sparse_id_column.ids_and_weights(transformed)
        return with_rank(ids, rank), None if weights is None else with_rank(weights, rank)


class OneHotColumn(_OverIds):
    name = property(lambda self: f"{self.sparse_id_column.name}_one_hot")
    width = property(lambda self: self.length)

    def dense(self, transformed: Feature, collections: Collections, trainable: Any, rank: int = 2) -> Tensor:
        ids, weights = self.ranked(transformed, rank)
        hot = tf.one_hot(tf.sparse.to_dense(ids, default_value=-1), self.length)
        if weights is None:
            return tf.reduce_sum(hot, rank - 1)
        amounts = tf.sparse.to_dense(weights)[..., None]
        return tf.reduce_sum(tf.cast(hot, amounts.dtype) * amounts, rank - 1)


@dataclass(frozen=True, repr=False)
class EmbeddingColumn(_OverIds, _Restorable):
    dimension: int
    combiner: str
    initializer: Initializer
    source: Source
    shared_name: Optional[str]
    max_norm: Optional[float]
    trainable: bool

    width = property(lambda self: self.dimension)
    shared_embedding_name = property(lambda self: self.shared_name)
    shared_vocab_size = property(lambda self: self.shared_name and self.length)

    @property
    def name(self) -> str:
        return self.sparse_id_column.name + ("_shared_embedding" if self.shared_name else "_embedding")

    def _table(self, collections: Collections, trainable: Any) -> Variable:
        shape = [self.length, self.dimension]
        made = (
            tf.get_collection_ref(f"SHARED_EMBEDDING_COLLECTION_{self.shared_name.upper()}") if self.shared_name else []
        )
        if not made:
            name = self.shared_name or "weights"
            made.append(
                new_weights(name, shape, self.initializer, collections, trainable and self.trainable, self.source)
            )
        if made[0].shape.as_list() != shape:
            raise errors.InvalidValueError(
                f"The embedding {self.shared_name} has the shape {made[0].shape}, not {shape}."
            )
        return made[0]

    def dense(self, transformed: Feature, collections: Collections, trainable: Any, rank: int = 2) -> Tensor:
        ids, weights = self.ranked(transformed, rank)
        table = self._table(collections, trainable)
        return embeddings.safe_embedding_lookup_sparse(table, ids, weights, self.combiner, max_norm=self.max_norm)

    def _wide_embedding_lookup_arguments(self, input_tensor: Feature) -> LinearLookup:
        raise errors.InvalidValueError(f"A linear model takes the sparse column in {self.name} as it is.")


@dataclass(frozen=True, repr=False)
class ScatteredEmbeddingColumn(Column, DenseProtocol):
    column_name: str
    size: int
    dimension: int
    hash_key: int
    combiner: str
    initializer: Initializer

    name = property(lambda self: f"{self.column_name}_scattered_embedding")
    config = property(lambda self: {self.column_name: tf.VarLenFeature(tf.string)})
    width = property(lambda self: self.dimension)

    def transform(self, get: Get) -> Sparse:
        return get(self.column_name)

    def dense(self, transformed: Feature, collections: Collections, trainable: Any, rank: int = 2) -> Tensor:
        pool = new_weights("weights", [self.size], self.initializer, collections, trainable)
        values = with_rank(transformed, rank)
        return embeddings.scattered_embedding_lookup_sparse(
            pool, values, self.dimension, self.combiner, hash_key=self.hash_key
        )
