"""The profiler under its contrib names."""

from typing import Any

from tf1compat._backend import tf

_OPTIONS = tf.profiler.ProfileOptionBuilder

FLOAT_OPS_OPTIONS = _OPTIONS.float_operation()
PRINT_ALL_TIMING_MEMORY = _OPTIONS.time_and_memory()
TRAINABLE_VARS_PARAMS_STAT_OPTIONS = _OPTIONS.trainable_variables_parameter()


def print_model_analysis(
    graph: Any,
    run_meta: Any = None,
    op_log: Any = None,
    tfprof_cmd: str = "scope",
    tfprof_options: Any = TRAINABLE_VARS_PARAMS_STAT_OPTIONS,
) -> Any:
    return tf.profiler.profile(graph, run_meta, op_log, tfprof_cmd, tfprof_options)
