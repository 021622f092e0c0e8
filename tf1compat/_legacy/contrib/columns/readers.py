"""The functions that make tensors from columns and features."""

from typing import Any, Iterable, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.columns import kinds
from tf1compat._legacy.contrib.columns.base import (
    Collections,
    Column,
    Feature,
    Features,
    find,
    mapped,
    new_weights,
    with_rank,
)
from tf1compat._legacy.contrib.columns.makers import real_valued_column
from tf1compat._legacy.contrib.embeddings import safe_embedding_lookup_sparse
from tf1compat._types import Tensor, TensorLike, Variable


def check_feature_columns(feature_columns: Iterable[Any]) -> None:
    if isinstance(feature_columns, dict):
        raise errors.InvalidValueError("feature_columns must be a list or a set, not a dict.")
    seen = set()
    for column in feature_columns:
        if column.key in seen:
            raise errors.InvalidValueError(f"The column {column.name} is given twice. Keep one.")
        seen.add(column.key)


def _ordered(columns: Iterable[Any]) -> List[Any]:
    check_feature_columns(columns)
    return sorted(columns, key=lambda column: column.key)


class Transformer:
    """Applies each column once, and keeps the result in `columns_to_tensors`."""

    def __init__(self, columns_to_tensors: Features) -> None:
        self._columns_to_tensors = columns_to_tensors

    def transform(self, feature_column: Column) -> Feature:
        return find(self._columns_to_tensors, feature_column)


def transform_features(features: Features, feature_columns: Iterable[Any]) -> Features:
    known = dict(features)
    return {column: find(known, column) for column in _ordered(feature_columns)}


def _joined(features: Features, columns: Any, collections: Any, trainable: bool, rank: int, outputs: Features) -> Any:
    known, parts = dict(features), []
    for column in _ordered(columns):
        with tf.variable_scope(None, column.name):
            outputs[column] = column._to_dnn_input_layer(find(known, column), collections, trainable, output_rank=rank)
        parts.append(outputs[column])
    return tf.concat(parts, rank - 1)


def input_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Any],
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    cols_to_outs: Optional[Features] = None,
) -> Any:
    """One row of numbers for each example."""
    outputs = {} if cols_to_outs is None else cols_to_outs
    with tf.variable_scope(scope, "input_from_feature_columns"):
        return _joined(columns_to_tensors, feature_columns, weight_collections, trainable, 2, outputs)


def sequence_input_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Any],
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Any:
    """One row of numbers for each step of each example."""
    for column in feature_columns:
        ids = column
        while hasattr(ids, "sparse_id_column"):
            ids = ids.sparse_id_column
        if isinstance(ids, (kinds.BucketizedColumn, kinds.CrossedColumn, kinds.ScatteredEmbeddingColumn)):
            raise errors.InvalidValueError(f"{column.name} has no steps, and so cannot be read as a sequence.")
    with tf.variable_scope(scope, "sequence_input_from_feature_columns"):
        return _joined(columns_to_tensors, feature_columns, weight_collections, trainable, 3, {})


def _parts(weights: Any) -> List[Variable]:
    return [weights] if isinstance(weights, tf.Variable) else list(weights)


def _linear_term(column: Column, transformed: Feature, width: int, *settings: Any) -> Tuple[Tensor, Variable]:
    try:
        ids, amounts, count, initializer, combiner = column._wide_embedding_lookup_arguments(transformed)
    except NotImplementedError:
        values = with_rank(column._to_dense_tensor(transformed), 2)
        weights = new_weights("weight", [values.shape[1], width], tf.zeros_initializer(), *settings)
        return tf.matmul(values, weights), weights
    weights = new_weights("weights", [count, width], initializer, *settings, column._checkpoint_path())  # type: ignore
    return safe_embedding_lookup_sparse(weights, ids, amounts, combiner), weights


def weighted_sum_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Any],
    num_outputs: int,
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tuple[Any, Features, Any]:
    """A linear model: its outputs, each column's list of variables, and the bias."""
    known, terms, variables = dict(columns_to_tensors), [], {}
    with tf.variable_scope(scope, "weighted_sum_from_feature_columns"):
        for column in _ordered(feature_columns):
            transformed = find(known, column)
            with tf.variable_scope(None, column.name):
                term, weights = _linear_term(column, transformed, num_outputs, weight_collections, trainable)
            terms.append(tf.reshape(term, [-1, num_outputs]))
            variables[column] = _parts(weights)
        bias = new_weights("bias_weight", [num_outputs], tf.zeros_initializer(), weight_collections, trainable)
        return tf.nn.bias_add(tf.add_n(terms), bias), variables, bias


def joint_weighted_sum_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Column],
    num_outputs: int,
    weight_collections: Collections = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tuple[Tensor, List[Variable], Variable]:
    """A linear model whose sparse columns have their weights in one table, and so need one look-up."""
    known, ids, count = dict(columns_to_tensors), [], 0
    settings = (tf.zeros_initializer(), weight_collections, trainable)
    with tf.variable_scope(scope, "joint_weighted_sum_from_feature_columns"):
        for column in _ordered(feature_columns):
            lookup = column._wide_embedding_lookup_arguments(find(known, column))
            if lookup.weight_tensor is not None or lookup.combiner != "sum":
                raise AssertionError(f"{column.name} is no plain sum. Use weighted_sum_from_feature_columns.")
            ids.append(mapped(tf.constant(count, lookup.input_tensor.dtype).__add__, lookup.input_tensor))
            count += lookup.vocab_size
        with tf.variable_scope(None, "linear_weights"):
            weights = new_weights("weights", [count, num_outputs], *settings)
            total = safe_embedding_lookup_sparse(weights, tf.sparse.concat(1, ids), combiner="sum")
        bias = new_weights("bias_weight", [num_outputs], *settings)
        return tf.nn.bias_add(total, bias), _parts(weights), bias


def create_feature_spec_for_parsing(feature_columns: Any) -> Features:
    columns = list(feature_columns.values() if isinstance(feature_columns, dict) else feature_columns)
    if not all(isinstance(column, Column) for column in columns):
        raise errors.InvalidTypeError("These are not all contrib's columns. Use tf.feature_column's parsing spec.")
    return {name: spec for column in columns for name, spec in column.config.items()}


def sequence_feature_spec(sequence_feature_columns: Any, allow_missing_by_default: bool = False) -> Features:
    """A step has no default: a column with one may be missing instead."""

    def for_steps(spec: Any) -> object:
        if isinstance(spec, tf.VarLenFeature):
            return spec
        may_be_missing = allow_missing_by_default or spec.default_value is not None
        return tf.FixedLenSequenceFeature(spec.shape, spec.dtype, may_be_missing)

    return {name: for_steps(spec) for name, spec in create_feature_spec_for_parsing(sequence_feature_columns).items()}


def parse_feature_columns_from_sequence_examples(
    serialized: TensorLike,
    context_feature_columns: Optional[Iterable[Column]],
    sequence_feature_columns: Optional[Iterable[Column]],
    name: Optional[str] = None,
    example_name: TensorLike = None,
) -> Tuple[Features, Features]:
    """The context and the steps of one SequenceExample."""
    context = create_feature_spec_for_parsing(_ordered(context_feature_columns or []))
    steps = sequence_feature_spec(_ordered(sequence_feature_columns or []))
    return tf.parse_single_sequence_example(tf.reshape(serialized, []), context, steps, example_name, name)


def parse_feature_columns_from_examples(
    serialized: Any, feature_columns: Iterable[Any], name: Optional[str] = None, example_names: Any = None
) -> Features:
    known = tf.parse_example(serialized, create_feature_spec_for_parsing(feature_columns), name, example_names)
    for column in _ordered(feature_columns):
        find(known, column)
    return known


def make_place_holder_tensors_for_base_features(feature_columns: Any) -> Features:
    def placeholder(name: str, spec: Any) -> Any:
        if isinstance(spec, tf.VarLenFeature):
            return tf.sparse_placeholder(spec.dtype, name=f"Placeholder_{name}")
        return tf.placeholder(spec.dtype, [None, *spec.shape], f"Placeholder_{name}")

    return {name: placeholder(name, spec) for name, spec in create_feature_spec_for_parsing(feature_columns).items()}


def infer_real_valued_columns(features: Any) -> List[Any]:
    named = features if isinstance(features, dict) else {"": features}
    if any(isinstance(tensor, tf.SparseTensor) for tensor in named.values()):
        raise errors.InvalidValueError("No column can be inferred for a sparse feature. Describe it yourself.")
    return [real_valued_column(name, each.shape[1:].num_elements(), dtype=each.dtype) for name, each in named.items()]
