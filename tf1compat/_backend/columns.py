"""What the classes behind `tf.feature_column` did on 1.15 and no longer do."""

import functools
from typing import Callable, Dict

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


def _store_embeddings_as_of_old() -> None:
    """1.15 refuses a config with a key that it does not know, so the newer one is left out while it has its default."""
    kind, key = feature_column_v2.EmbeddingColumn, "use_safe_embedding_lookup"
    describe, rebuild = kind.get_config, kind.from_config.__func__

    @functools.wraps(describe)
    def get_config(column: feature_column_v2.EmbeddingColumn) -> Dict[str, object]:
        return {name: value for name, value in describe(column).items() if name != key or not value}

    @functools.wraps(rebuild)
    def from_config(cls: type, config: Dict[str, object], *args: object, **kwargs: object) -> object:
        return rebuild(cls, {key: True, **config}, *args, **kwargs)

    _patches.replace("feature columns", kind, "get_config", get_config)
    _patches.replace("feature columns", kind, "from_config", classmethod(from_config))


def repair_columns() -> None:
    """An id out of range is an error again, where it would now count as no id at all."""
    new, old = feature_column_v2.IdentityCategoricalColumn, feature_column._IdentityCategoricalColumn
    transforms = [
        (new, "_transform_input_tensor", new._transform_input_tensor),
        (old, "_transform_feature", old._transform_feature),
    ]
    for kind, name, transform in transforms:
        _patches.replace("feature columns", kind, name, _within_range(transform))
    _store_embeddings_as_of_old()
    for kind in [*vars(feature_column_v2).values(), sequence_feature_column.SequenceNumericColumn]:
        if isinstance(kind, type) and issubclass(kind, tuple):
            for name in {"get_config", "from_config"} & set(vars(kind)):
                _patches.replace("feature columns", kind, f"_{name}", vars(kind)[name])
