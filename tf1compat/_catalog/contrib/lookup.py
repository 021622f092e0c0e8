"""`tf.contrib.lookup`."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, same_as, supplied

_ROWS = [
    same_as(
        "python.ops.lookup_ops",
        """FastHashSpec HasherSpec IdTableWithHashBuckets InitializableLookupTableBase KeyValueTensorInitializer
        LookupInterface MutableDenseHashTable=DenseHashTable MutableHashTable StrongHashSpec TableInitializerBase
        TextFileIdTableInitializer TextFileIndex TextFileInitializer TextFileStringTableInitializer
        index_table_from_file index_to_string_table_from_file""",
    ),
    supplied("tf1compat._backend.contrib.tables", "HashTable"),
    supplied(
        f"{LEGACY}.lookup",
        """index_table_from_tensor index_to_string index_to_string_table_from_tensor string_to_index
        string_to_index_table_from_file string_to_index_table_from_tensor""",
    ),
]

MODULES: Modules = {"contrib.lookup": _ROWS, "contrib.lookup.lookup_ops": _ROWS}
