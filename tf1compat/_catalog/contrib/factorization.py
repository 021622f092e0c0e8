"""`tf.contrib.factorization`, of which k-means moved into TensorFlow itself."""

from tf1compat._catalog.deep_paths import gathered
from tf1compat._catalog.rows import Modules, differs, same_as, supplied, unsupported

_KMEANS = same_as(
    "python.ops.clustering_ops", "COSINE_DISTANCE KMEANS_PLUS_PLUS_INIT RANDOM_INIT SQUARED_EUCLIDEAN_DISTANCE"
)
_NO_KERNELS = "needs kernels that TensorFlow 2 does not ship."
_IMPLICIT = "Use AlternatingLeastSquares from the package implicit."

MODULES: Modules = gathered(
    "contrib.factorization",
    "python.ops",
    {
        "clustering_ops": [_KMEANS, supplied("tf1compat._backend.contrib.clustering", "KMeans")],
        "gmm": [unsupported("GMM GmmAlgorithm gmm", "is not supplied.", "Use sklearn.mixture.GaussianMixture.")],
        "kmeans": [
            same_as("estimator.experimental", "KMeansClustering=KMeans"),
            differs("KMeansClustering", "draws its first centres by the config's tf_random_seed, not by random_seed."),
        ],
        "wals": [unsupported("WALSMatrixFactorization WALSModel", _NO_KERNELS, _IMPLICIT)],
    },
)
MODULES["contrib.factorization.python.ops"] = [
    unsupported("gmm_ops", "is not supplied.", "Use sklearn.mixture.GaussianMixture."),
    unsupported("factorization_ops gen_factorization_ops", _NO_KERNELS, _IMPLICIT),
]
