"""What every column shares. A model takes its columns in the order of their keys, which begin with the kind."""

import dataclasses
import functools
from typing import Any, Callable, Dict, Iterable, NamedTuple, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.column_protocol import CategoricalProtocol
from tf1compat._backend.contrib.kinds import Initializer, Sparse
from tf1compat._legacy.contrib import slim
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._types import Tensor, Variable

#: A dense or sparse tensor, or ids paired with their weights.
Feature = Any
#: Features by their names, and what columns made of them by the column.
Features = Dict[Any, Feature]
#: Finds a feature by its name, or what a column makes of the features.
Get = Callable[[Any], Feature]
#: A checkpoint, and the name of a tensor in it.
Source = Optional[Tuple[str, str]]
Collections = Optional[Iterable[str]]


def find(known: Features, key: Any) -> Feature:
    """A feature, or what a column makes of the features, which `known` then remembers."""
    if key not in known and not isinstance(key, str):
        key.insert_transformed_feature(known)
    if key not in known:
        raise errors.InvalidValueError(f"A column needs the feature {key!r}, which is not among those given.")
    return known[key]


def with_rank(tensor: Feature, rank: int) -> Feature:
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


def mapped(function: Callable[[Tensor], Tensor], sparse: Sparse) -> Sparse:
    return tf.SparseTensor(sparse.indices, function(sparse.values), sparse.dense_shape)


def new_weights(
    name: str, shape: Any, initializer: Initializer, collections: Collections, trainable: Any, source: Source = None
) -> Variable:
    weights = slim.variables.model_variable(
        name, shape, initializer=initializer, trainable=bool(trainable), collections=collections
    )
    if source:
        tf.train.init_from_checkpoint(
            source[0], {source[1]: weights if isinstance(weights, tf.Variable) else [*weights]}
        )
    return weights


class LinearLookup(NamedTuple):
    """How a linear model reads a column of ids."""

    input_tensor: Sparse
    weight_tensor: Optional[Sparse]
    vocab_size: int
    initializer: Initializer
    combiner: str


@never_calls("_deep_embedding_lookup_arguments")
class Column:
    """Ours are frozen dataclasses with `transform` and `dense`. A user's overrides the methods that call those."""

    name: Any
    config: Any
    transform: Any
    #: Fields that cannot be ordered, and so are no part of the key.
    _UNORDERED = ("initializer", "normalizer")

    def _fields_shown(self) -> Dict[str, object]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}  # type: ignore[arg-type]

    @property
    def key(self) -> str:
        fields = self._fields_shown()
        # Quotes sort before some of the characters of a name, so where 1.15 had none the order depends on that.
        show = str if set(fields).intersection(self._UNORDERED) else repr
        parts = [f"{name}={show(value)}" for name, value in fields.items() if name not in self._UNORDERED]
        return f"_{type(self).__name__}({', '.join(parts)})"

    def __repr__(self) -> str:
        return self.key if dataclasses.is_dataclass(self) else super().__repr__()

    def insert_transformed_feature(self, columns_to_tensors: Features) -> None:
        columns_to_tensors[self] = self.transform(functools.partial(find, columns_to_tensors))

    def dense(self, transformed: Feature, collections: Collections, trainable: Any, rank: int = 2) -> Tensor:
        raise errors.InvalidValueError(f"{self.name} is sparse. Wrap it in embedding_column or one_hot_column.")

    def _to_dnn_input_layer(
        self,
        input_tensor: Feature,
        weight_collections: Collections = None,
        trainable: bool = True,
        output_rank: int = 2,
    ) -> Tensor:
        return self.dense(input_tensor, weight_collections, trainable, output_rank)

    def _wide_embedding_lookup_arguments(self, input_tensor: Feature) -> LinearLookup:
        raise errors.UnsupportedError(f"{self.name} holds no ids. Bucketize it, or use a model that takes numbers.")

    def _to_dense_tensor(self, input_tensor: Feature) -> Tensor:
        raise errors.UnsupportedError(f"A linear model cannot read {self.name}. Give it a sparse or real column.")

    def _checkpoint_path(self) -> Source:
        return getattr(self, "source", None)


class Ids(Column, CategoricalProtocol):
    length: int
    combiner: str

    @property
    def id_count(self) -> int:
        return self.length

    def id_tensor(self, input_tensor: Feature) -> Sparse:
        return input_tensor

    def weight_tensor(self, input_tensor: Feature) -> Optional[Sparse]:
        return None

    def ids_and_weights(self, transformed: Feature) -> Tuple[Sparse, Optional[Sparse]]:
        return self.id_tensor(transformed), self.weight_tensor(transformed)

    def _wide_embedding_lookup_arguments(self, input_tensor: Feature) -> LinearLookup:
        ids, weights = self.ids_and_weights(input_tensor)
        return LinearLookup(ids, weights, self.id_count, tf.zeros_initializer(), self.combiner)
