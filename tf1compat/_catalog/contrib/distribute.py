"""`tf.contrib.distribute`, most of which became `tf.distribute`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, same_as, supplied, unsupported

_RENAMED = "took other arguments than its successor."

MODULES: Modules = gathered(
    "contrib.distribute",
    "python",
    {
        "collective_all_reduce_strategy": [
            unsupported(
                "CollectiveAllReduceStrategy", _RENAMED, "Use tf.distribute.experimental.MultiWorkerMirroredStrategy."
            )
        ],
        "mirrored_strategy": [supplied(f"{LEGACY}.distribute", "MirroredStrategy")],
        "one_device_strategy": [same_as("distribute", "OneDeviceStrategy")],
        "parameter_server_strategy": [
            unsupported("ParameterServerStrategy", _RENAMED, "Use tf.distribute.experimental.ParameterServerStrategy.")
        ],
        "tpu_strategy": [
            same_as("distribute.experimental", "TPUStrategy"),
            same_as("tpu.experimental", "initialize_tpu_system"),
        ],
    },
)
MODULES["contrib.distribute"] += [
    same_as(
        "distribute",
        """CrossDeviceOps DistributionStrategy=Strategy ReplicaContext get_distribution_strategy=get_strategy
        get_loss_reduction get_replica_context get_strategy has_distribution_strategy=has_strategy has_strategy
        in_cross_replica_context""",
    ),
    same_as("python.distribute.cross_device_ops", "AllReduceCrossDeviceOps"),
    same_as("python.distribute.distribute_config", "DistributeConfig"),
    same_as("python.distribute.distribute_coordinator", "run_standard_tensorflow_server"),
    same_as("python.distribute.distribute_lib", "UpdateContext require_replica_context"),
    same_as("python.distribute.distribution_strategy_context", "get_cross_replica_context"),
    unsupported(
        "MultiWorkerAllReduce",
        "was removed from TensorFlow.",
        "Use tf.distribute.experimental.MultiWorkerMirroredStrategy.",
    ),
    unsupported(
        "Monitor StandardInputStep StandardSingleLossStep Step",
        "is not supplied.",
        "Build the step with strategy.experimental_run_v2, and run it in a session.",
    ),
]
