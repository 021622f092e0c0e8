"""The functions that make tensors from columns and features."""

import functools
from typing import Any, Dict, Iterable, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.columns import kinds
from tf1compat._legacy.contrib.columns.makers import real_valued_column
from tf1compat._legacy.contrib.embeddings import safe_embedding_lookup_sparse

Features = Dict[Any, Any]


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


def _get(known: Features, key: Any) -> Any:
    """A feature, or what a column makes of the features, which `known` then remembers."""
    if key not in known:
        if isinstance(key, str):
            raise errors.InvalidValueError(f"A column needs the feature {key!r}, which is not among those given.")
        known[key] = key.transform(functools.partial(_get, known))
    return known[key]


def transform_features(features: Features, feature_columns: Iterable[Any]) -> Features:
    known = dict(features)
    return {column: _get(known, column) for column in _ordered(feature_columns)}


def _joined(features: Features, columns: Any, collections: Any, trainable: bool, rank: int, outputs: Features) -> Any:
    known, parts = dict(features), []
    for column in _ordered(columns):
        if not hasattr(column, "dense"):
            raise errors.InvalidValueError(f"{column.name} is sparse. Wrap it in embedding_column or one_hot_column.")
        with tf.variable_scope(None, column.name):
            outputs[column] = column.dense(_get(known, column), collections, trainable, rank)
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
    with tf.variable_scope(scope, "sequence_input_from_feature_columns"):
        return _joined(columns_to_tensors, feature_columns, weight_collections, trainable, 3, {})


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
    settings = (tf.zeros_initializer(), weight_collections, trainable)
    with tf.variable_scope(scope, "weighted_sum_from_feature_columns"):
        for column in _ordered(feature_columns):
            transformed = _get(known, column)
            with tf.variable_scope(None, column.name):
                if isinstance(column, kinds.RealValuedColumn):
                    values = kinds.with_rank(transformed, 2)
                    weights = kinds.new_weights("weight", [values.shape[1], num_outputs], *settings)
                    term = tf.matmul(values, weights)
                elif hasattr(column, "ids_and_weights"):
                    weights = kinds.new_weights("weights", [column.id_count, num_outputs], *settings, column.source)
                    ids, amounts = column.ids_and_weights(transformed)
                    term = safe_embedding_lookup_sparse(weights, ids, amounts, column.combiner)
                else:
                    raise errors.InvalidValueError(f"A linear model takes the sparse column in {column.name} as it is.")
            terms.append(tf.reshape(term, [-1, num_outputs]))
            variables[column] = [weights] if isinstance(weights, tf.Variable) else list(weights)
        bias = kinds.new_weights("bias_weight", [num_outputs], *settings)
        return tf.nn.bias_add(tf.add_n(terms), bias), variables, bias


def create_feature_spec_for_parsing(feature_columns: Any) -> Features:
    columns = feature_columns.values() if isinstance(feature_columns, dict) else feature_columns
    return {name: spec for column in columns for name, spec in column.config.items()}


def parse_feature_columns_from_examples(
    serialized: Any, feature_columns: Iterable[Any], name: Optional[str] = None, example_names: Any = None
) -> Features:
    known = tf.parse_example(serialized, create_feature_spec_for_parsing(feature_columns), name, example_names)
    for column in _ordered(feature_columns):
        _get(known, column)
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
