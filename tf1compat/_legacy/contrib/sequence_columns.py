"""tf.contrib.feature_column: feature columns with a time axis."""

from typing import Any, Callable, List, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib.sequence_columns import Column, Features, SequenceNumericColumn, SequenceReader
from tf1compat._types import Tensor
from tf1compat.errors import InvalidValueError


def sequence_numeric_column(
    key: str,
    shape: Sequence[int] = (1,),
    default_value: float = 0.0,
    dtype: Any = tf.float32,
    normalizer_fn: Optional[Callable[[Any], Any]] = None,
) -> Column:
    checked = tf.feature_column.sequence_numeric_column(key, shape, default_value, dtype, normalizer_fn)
    return SequenceNumericColumn(*checked)


def sequence_input_layer(
    features: Features, feature_columns: Any, weight_collections: Optional[List[str]] = None, trainable: bool = True
) -> Tuple[Tensor, Tensor]:
    """The columns side by side in the order of their names, as [batch, time, width], and each sequence's length."""
    reader = SequenceReader(features, feature_columns)
    if reader.unfit:
        raise InvalidValueError(
            f"The columns {reader.unfit} give no dense sequences.\n"
            "Use sequence_numeric_column, or an embedding_column or indicator_column of a sequence column."
        )
    blocks, lengths = [], []
    with tf.variable_scope(None, "sequence_input_layer"):
        for column in reader.columns:
            with tf.variable_scope(None, reader.scope_name(column)):
                values, length, width = reader.read(column, weight_collections, trainable)
                blocks.append(tf.reshape(values, [tf.shape(values)[0], tf.shape(values)[1], width]))
                lengths.append(length)
        with tf.control_dependencies([tf.assert_equal(lengths[0], other) for other in lengths[1:]]):
            agreed = tf.identity(lengths[0])
        return tf.concat(blocks, 2), agreed


def concatenate_context_input(context_input: Tensor, sequence_input: Tensor) -> Tensor:
    """Appends each example's context to every one of its steps."""
    for tensor in (context_input, sequence_input):
        tf.assert_type(tensor, tf.float32)
    with tf.control_dependencies([tf.assert_rank(context_input, 2), tf.assert_rank(sequence_input, 3)]):
        return tf.concat([sequence_input, tf.tile(context_input[:, None], [1, tf.shape(sequence_input)[1], 1])], 2)
