"""`tf.contrib.cluster_resolver`, which became `tf.distribute.cluster_resolver`."""

from tf1compat._catalog.deep_paths import gathered
from tf1compat._catalog.rows import Modules, same_as

_FILES = {
    "cluster_resolver": "ClusterResolver SimpleClusterResolver UnionClusterResolver=UnionResolver",
    "gce_cluster_resolver": "GCEClusterResolver",
    "kubernetes_cluster_resolver": "KubernetesClusterResolver",
    "slurm_cluster_resolver": "SlurmClusterResolver",
    "tfconfig_cluster_resolver": "TFConfigClusterResolver",
    "tpu_cluster_resolver": "TPUClusterResolver",
}
_ROWS = {file: [same_as("distribute.cluster_resolver", names)] for file, names in _FILES.items()}

MODULES: Modules = gathered("contrib.cluster_resolver", "python.training", _ROWS)
MODULES["contrib.cluster_resolver.python.training"] = MODULES["contrib.cluster_resolver"]
