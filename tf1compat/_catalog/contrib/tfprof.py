"""`tf.contrib.tfprof`, which became `tf.profiler`."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, same_as, supplied, unsupported

MODULES: Modules = {
    "contrib.tfprof": [
        unsupported("ProfileContext", "was removed from TensorFlow.", "Give RunMetadata to a tf.profiler.Profiler."),
        unsupported("tfprof_logger", "is not supplied.", "Use tf.profiler.write_op_log."),
    ],
    "contrib.tfprof.model_analyzer": [
        same_as("python.profiler.model_analyzer", "ALL_ADVICE Profiler advise"),
        same_as("contrib.tfprof", "ProfileContext tfprof_logger"),
        supplied(
            f"{LEGACY}.tfprof",
            "FLOAT_OPS_OPTIONS PRINT_ALL_TIMING_MEMORY TRAINABLE_VARS_PARAMS_STAT_OPTIONS print_model_analysis",
        ),
    ],
}
