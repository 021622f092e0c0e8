"""Sequence columns by the first protocol of tf.feature_column, which is private."""

from typing import Any, Dict, List, Mapping, Optional, Tuple

from tensorflow.python.feature_column import feature_column as first
from tensorflow.python.feature_column import sequence_feature_column as second

from tf1compat._types import Tensor

Column = Any
Features = Mapping[str, Any]


class SequenceNumericColumn(second.SequenceNumericColumn, first._SequenceDenseColumn):
    """TensorFlow's own speaks only the second protocol."""

    @property
    def _parse_example_spec(self) -> Dict[str, Any]:
        return self.parse_example_spec

    @property
    def _variable_shape(self) -> Any:
        return self.variable_shape

    def _transform_feature(self, inputs: Any) -> Any:
        return self.transform_feature(_Cache(inputs), None)

    def _get_sequence_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return self.get_sequence_dense_tensor(_Cache(inputs), None)


class _Cache:
    def __init__(self, builder: Any) -> None:
        self._builder = builder

    def get(self, key: Any, state_manager: None) -> Any:
        return self._builder.get(key)


class SequenceReader:
    """Transforms each feature once, however many columns read it."""

    def __init__(self, features: Features, columns: Any) -> None:
        self._builder = first._LazyBuilder(features)
        self.columns: List[Column] = sorted(first._normalize_feature_columns(columns), key=lambda one: one.name)
        self.unfit = [one.name for one in self.columns if not isinstance(one, first._SequenceDenseColumn)]

    @staticmethod
    def scope_name(column: Column) -> str:
        return column._var_scope_name

    def read(self, column: Column, collections: Optional[List[str]], trainable: bool) -> Tuple[Tensor, Tensor, int]:
        """The values, the length of each sequence, and how many values make up a step."""
        values, lengths = column._get_sequence_dense_tensor(self._builder, collections, trainable)
        return values, lengths, column._variable_shape.num_elements()
