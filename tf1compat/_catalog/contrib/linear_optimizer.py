"""`tf.contrib.linear_optimizer`."""

from tf1compat._catalog.deep_paths import LEGACY, extend, gathered
from tf1compat._catalog.rows import Modules, supplied, unsupported

_OURS = f"{LEGACY}.learn.sdca"
_HOME = "contrib.linear_optimizer"

MODULES: Modules = gathered(
    _HOME,
    "python",
    {
        "ops.sdca_ops": [supplied(_OURS, "SdcaModel")],
        "ops.sparse_feature_column": [supplied(_OURS, "SparseFeatureColumn")],
        "sdca_optimizer": [supplied(_OURS, "SDCAOptimizer")],
    },
)
extend(
    MODULES,
    f"{_HOME}.python",
    unsupported("sdca_estimator", "is not supplied.", "Give LinearClassifier or LinearRegressor an SDCAOptimizer."),
)
extend(
    MODULES,
    f"{_HOME}.python.ops",
    unsupported("sharded_mutable_dense_hashtable", "is not supplied.", "Use tf.lookup.experimental.DenseHashTable."),
)
