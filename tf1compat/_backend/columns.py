"""What the classes behind `tf.feature_column` did on 1.15 and no longer do."""

import functools
from typing import Callable

from tensorflow.python.feature_column import feature_column, feature_column_v2, sequence_feature_column

from tf1compat import _patches
from tf1compat._backend import tf

Transform = Callable[[feature_column_v2.IdentityCategoricalColumn, object], "tf.SparseTensor"]


def _within_range(transform: Transform) -> Transform:
    @functools.wraps(transform)
    def checked(column: feature_column_v2.IdentityCategoricalColumn, inputs: object) -> "tf.SparseTensor":
        ids = transform(column, inputs)
        if column.default_value is not None:
            return ids
        count = column.num_buckets
        complaint = f"Column {column.name!r} takes ids from 0 to {count - 1}, unless you give it a default_value."
        checks = [
            tf.assert_greater_equal(ids.values, tf.constant(0, tf.int64), [complaint, ids.values]),
            tf.assert_less(ids.values, tf.constant(count, tf.int64), [complaint, ids.values]),
        ]
        with tf.control_dependencies(checks):
            return tf.SparseTensor(ids.indices, tf.identity(ids.values), ids.dense_shape)

    return checked


def repair_columns() -> None:
    """An id out of range is an error again, where it would now count as no id at all."""
    new, old = feature_column_v2.IdentityCategoricalColumn, feature_column._IdentityCategoricalColumn
    transforms = [
        (new, "_transform_input_tensor", new._transform_input_tensor),
        (old, "_transform_feature", old._transform_feature),
    ]
    for kind, name, transform in transforms:
        _patches.replace("feature columns", kind, name, _within_range(transform))
    for kind in [*vars(feature_column_v2).values(), sequence_feature_column.SequenceNumericColumn]:
        if isinstance(kind, type) and issubclass(kind, tuple):
            for name in {"get_config", "from_config"} & set(vars(kind)):
                _patches.replace("feature columns", kind, f"_{name}", vars(kind)[name])
