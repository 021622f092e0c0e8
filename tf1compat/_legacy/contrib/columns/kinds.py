"""The kinds of column. A model takes its columns in the order of their keys, which begin with the kind."""

from dataclasses import dataclass, field
from typing import Any, Callable, Dict, Iterator, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.column_protocol import CategoricalProtocol, DenseProtocol
from tf1compat._legacy.contrib import slim
from tf1compat._legacy.contrib.embeddings import safe_embedding_lookup_sparse, sparse_feature_cross

#: Finds a feature by its name, or what a column makes of the features.
Get = Callable[[Any], Any]

#: A checkpoint, and the name of a tensor in it.
Source = Optional[Tuple[str, str]]


def with_rank(tensor: Any, rank: int) -> Any:
    """A dense or sparse tensor with one more dimension, or with its last ones joined, so as to have this rank."""
    is_sparse = isinstance(tensor, tf.SparseTensor)
    found = tensor.shape.ndims
    if found == rank:
        return tensor
    if found is not None and found < rank - 1:
        raise errors.InvalidValueError(f"A feature of rank {found} cannot be an input of rank {rank}.")
    sizes = tensor.dense_shape if is_sparse else tf.shape(tensor)
    shape = tf.concat([sizes[: rank - 1], [tf.reduce_prod(sizes[rank - 1 :])]], 0)
    shape.set_shape([rank])
    if is_sparse:
        return tf.sparse.reshape(tensor, shape)
    result = tf.reshape(tensor, shape)
    if found is not None:
        result.set_shape(tensor.shape[: rank - 1].concatenate([tensor.shape[rank - 1 :].num_elements()]))
    return result


def new_weights(
    name: str, shape: Any, initializer: Any, collections: Any, trainable: Any, source: Source = None
) -> Any:
    weights = slim.variables.model_variable(
        name, shape, initializer=initializer, trainable=bool(trainable), collections=collections
    )
    if source:
        tf.train.init_from_checkpoint(
            source[0], {source[1]: weights if isinstance(weights, tf.Variable) else [*weights]}
        )
    return weights


class _Ids(CategoricalProtocol):
    source: Source = None

    @property
    def id_count(self) -> int:
        return self.length

    def ids_and_weights(self, transformed: Any) -> Tuple[Any, Any]:
        return transformed, None


@dataclass(frozen=True)
class SparseColumn(_Ids):
    kind: str
    column_name: str
    length: int
    combiner: str
    dtype: Any
    settings: Tuple[Any, ...]
    to_ids: Callable[[Any], Any] = field(compare=False, repr=False)

    name = property(lambda self: self.column_name)
    key = property(lambda self: repr(self))
    config = property(lambda self: {self.column_name: tf.VarLenFeature(self.dtype)})

    def transform(self, get: Get) -> Any:
        values = get(self.column_name)
        if not isinstance(values, tf.SparseTensor):
            absent = "" if values.dtype == tf.string else -1
            values = slim.sparse_ops.dense_to_sparse_tensor(with_rank(values, 2), ignore_value=absent)
        return self.to_ids(values)


@dataclass(frozen=True)
class WeightedSparseColumn(_Ids):
    sparse_id_column: Any
    weight_column_name: str
    dtype: Any

    name = property(lambda self: f"{self.sparse_id_column.name}_weighted_by_{self.weight_column_name}")
    key = property(lambda self: repr(self))
    length = property(lambda self: self.sparse_id_column.length)
    combiner = property(lambda self: self.sparse_id_column.combiner)

    @property
    def config(self) -> Dict[str, Any]:
        return {**self.sparse_id_column.config, self.weight_column_name: tf.VarLenFeature(self.dtype)}

    def transform(self, get: Get) -> Any:
        weights = get(self.weight_column_name)
        if not isinstance(weights, tf.SparseTensor):
            weights = slim.sparse_ops.dense_to_sparse_tensor(weights)
        return get(self.sparse_id_column), weights if self.dtype.is_floating else tf.cast(weights, tf.float32)

    def ids_and_weights(self, transformed: Any) -> Tuple[Any, Any]:
        return transformed


@dataclass(frozen=True)
class RealValuedColumn(DenseProtocol):
    column_name: str
    dimension: int
    default_value: Optional[Tuple[float, ...]]
    dtype: Any
    normalizer: Any = field(repr=False)

    name = property(lambda self: self.column_name)
    key = property(lambda self: repr(self))
    width = property(lambda self: self.dimension)

    @property
    def config(self) -> Dict[str, Any]:
        default = None if self.default_value is None else list(self.default_value)
        return {self.column_name: tf.FixedLenFeature([self.dimension], self.dtype, default)}

    def transform(self, get: Get) -> Any:
        values = get(self.column_name)
        return tf.cast(self.normalizer(values) if self.normalizer else values, tf.float32)

    def dense(self, transformed: Any, collections: Any, trainable: Any, rank: int = 2) -> Any:
        return with_rank(transformed, rank)


@dataclass(frozen=True)
class BucketizedColumn(_Ids, DenseProtocol):
    source_column: RealValuedColumn
    boundaries: Tuple[float, ...]

    combiner = "sum"
    name = property(lambda self: f"{self.source_column.name}_bucketized")
    key = property(lambda self: repr(self))
    config = property(lambda self: self.source_column.config)
    length = property(lambda self: len(self.boundaries) + 1)
    width = id_count = property(lambda self: self.length * self.source_column.dimension)

    def transform(self, get: Get) -> Any:
        return slim.bucketization_op.bucketize(get(self.source_column), list(self.boundaries))

    def dense(self, transformed: Any, collections: Any, trainable: Any, rank: int = 2) -> Any:
        if rank != 2:
            raise errors.InvalidValueError(f"The column {self.name} cannot be read as a sequence.")
        return tf.reshape(tf.one_hot(transformed, self.length), [-1, self.width])

    def ids_and_weights(self, transformed: Any) -> Tuple[Any, Any]:
        dimension = self.source_column.dimension
        ids = tf.reshape(transformed, [-1, dimension]) + self.length * tf.range(dimension)
        return slim.sparse_ops.dense_to_sparse_tensor(ids, ignore_value=-1), None


@dataclass(frozen=True)
class CrossedColumn(_Ids):
    columns: Tuple[Any, ...]
    length: int
    hash_key: Optional[int]
    combiner: str
    source: Source = None

    name = property(lambda self: "_X_".join(column.name for column in self.columns))
    key = property(lambda self: repr(self))
    config = property(lambda self: {name: spec for column in self.columns for name, spec in column.config.items()})

    def operands(self, get: Get) -> Iterator[Any]:
        for column in self.columns:
            if isinstance(column, CrossedColumn):
                yield from column.operands(get)
            else:
                yield get(column.name) if isinstance(column, SparseColumn) else column.ids_and_weights(get(column))[0]

    def transform(self, get: Get) -> Any:
        return sparse_feature_cross(list(self.operands(get)), True, self.length, hash_key=self.hash_key)


@dataclass(frozen=True)
class _OverIds(DenseProtocol):
    sparse_id_column: Any

    key = property(lambda self: repr(self))
    config = property(lambda self: self.sparse_id_column.config)
    length = property(lambda self: self.sparse_id_column.length)

    def transform(self, get: Get) -> Any:
        return get(self.sparse_id_column)

    def ranked(self, transformed: Any, rank: int) -> Tuple[Any, Any]:
        ids, weights = self.sparse_id_column.ids_and_weights(transformed)
        return with_rank(ids, rank), None if weights is None else with_rank(weights, rank)


@dataclass(frozen=True)
class OneHotColumn(_OverIds):
    name = property(lambda self: f"{self.sparse_id_column.name}_one_hot")
    width = property(lambda self: self.length)

    def dense(self, transformed: Any, collections: Any, trainable: Any, rank: int = 2) -> Any:
        ids, weights = self.ranked(transformed, rank)
        hot = tf.one_hot(tf.sparse.to_dense(ids, default_value=-1), self.length)
        return tf.reduce_sum(hot if weights is None else hot * tf.sparse.to_dense(weights)[..., None], rank - 1)


@dataclass(frozen=True)
class EmbeddingColumn(_OverIds):
    dimension: int
    combiner: str
    initializer: Any = field(repr=False)
    source: Source
    shared_name: Optional[str]
    max_norm: Any
    trainable: bool

    width = property(lambda self: self.dimension)

    @property
    def name(self) -> str:
        return self.sparse_id_column.name + ("_shared_embedding" if self.shared_name else "_embedding")

    def _table(self, collections: Any, trainable: Any) -> Any:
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

    def dense(self, transformed: Any, collections: Any, trainable: Any, rank: int = 2) -> Any:
        ids, weights = self.ranked(transformed, rank)
        table = self._table(collections, trainable)
        return safe_embedding_lookup_sparse(table, ids, weights, self.combiner, max_norm=self.max_norm)
