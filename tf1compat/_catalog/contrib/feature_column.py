"""`tf.contrib.feature_column`."""

from tf1compat._catalog.deep_paths import LEGACY, extend, gathered
from tf1compat._catalog.rows import Modules, same_as, supplied

_KINDS = "hash_bucket identity vocabulary_file vocabulary_list".split()
_ROWS = [
    same_as("feature_column", " ".join(f"sequence_categorical_column_with_{kind}" for kind in _KINDS)),
    supplied(f"{LEGACY}.sequence_columns", "sequence_input_layer sequence_numeric_column"),
]

MODULES: Modules = gathered("contrib.feature_column", "python.feature_column", {"sequence_feature_column": _ROWS})
extend(
    MODULES,
    "contrib.feature_column.python.feature_column.sequence_feature_column",
    supplied(f"{LEGACY}.sequence_columns", "concatenate_context_input"),
)
