"""The private protocol by which `tf.feature_column` and the canned estimators read a column."""

from typing import TYPE_CHECKING, Any, Callable, Dict, List, Optional, Tuple

from tensorflow.python.feature_column import feature_column
from tensorflow.python.ops import lookup_ops

from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import Shape, Sparse
from tf1compat._types import Tensor

#: A dense or sparse tensor, or a tuple of them.
Feature = Any
#: The cache of features that TensorFlow hands to a column.
Builder = Any

table_of_file = lookup_ops.index_table_from_file
table_of_keys = lookup_ops.index_table_from_tensor


class _Readable:
    """For a column with `config` and `transform(get)`, where `get` finds a feature by name or another column's."""

    if TYPE_CHECKING:

        @property
        def config(self) -> Dict[str, object]: ...
        def transform(self, get: Callable[[object], Feature]) -> Feature: ...

    @property
    def _parse_example_spec(self) -> Dict[str, object]:
        return self.config

    def _transform_feature(self, inputs: Builder) -> Feature:
        return self.transform(inputs.get)


class DenseProtocol(_Readable, feature_column._DenseColumn):
    """For a column that also has `width` and `dense(transformed, weight_collections, trainable)`."""

    @property
    def _variable_shape(self) -> Shape:
        return tf.TensorShape([self.width])

    def _get_dense_tensor(
        self, inputs: Builder, weight_collections: Optional[List[str]] = None, trainable: Optional[bool] = None
    ) -> Tensor:
        return self.dense(inputs.get(self), weight_collections, trainable)


class CategoricalProtocol(_Readable, feature_column._CategoricalColumn):
    """For a column that also has `id_count` and `ids_and_weights(transformed)`."""

    @property
    def _num_buckets(self) -> int:
        return self.id_count

    def _get_sparse_tensors(
        self, inputs: Builder, weight_collections: Optional[List[str]] = None, trainable: Optional[bool] = None
    ) -> Tuple[Sparse, Optional[Sparse]]:
        return self.IdWeightPair(*self.ids_and_weights(inputs.get(self)))
