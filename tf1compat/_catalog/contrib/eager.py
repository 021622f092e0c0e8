"""`tf.contrib.eager`, most of which moved into TensorFlow itself."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, same_as, supplied, unsupported

_OURS = f"{LEGACY}.eager"
_METRICS = [supplied(f"{_OURS}.metrics", "Accuracy BinaryAccuracy CategoricalAccuracy Mean Metric SparseAccuracy")]
_ROWS = [
    same_as(
        "",
        """GradientTape TensorSpec custom_gradient enable_eager_execution executing_eagerly function
        in_eager_mode=executing_eagerly py_func=py_function""",
    ),
    same_as("train", "Checkpoint"),
    same_as("config", "connect_to_remote_host=experimental_connect_to_host list_devices=experimental_list_devices"),
    same_as(
        "python.eager.backprop",
        """gradients_function implicit_gradients=implicit_grad implicit_value_and_gradients=implicit_val_and_grad
        value_and_gradients_function=val_and_grad_function""",
    ),
    same_as(
        "python.eager.context",
        """ASYNC DEVICE_PLACEMENT_EXPLICIT DEVICE_PLACEMENT_SILENT DEVICE_PLACEMENT_WARN SYNC async_clear_error
        async_wait execution_mode num_gpus set_execution_mode set_server_def""",
    ),
    same_as("python.eager.function", "defun"),
    same_as("python.framework.ops", "enable_remote_eager_execution=enable_eager_execution_internal"),
    same_as(
        "python.framework.test_util",
        """run_all_tests_in_graph_and_eager_modes=run_all_in_graph_and_eager_modes
        run_test_in_graph_and_eager_modes=run_in_graph_and_eager_modes""",
    ),
    same_as(
        "python.ops",
        """EagerVariableStore=variable_scope.EagerVariableStore Variable=resource_variable_ops.ResourceVariable
        make_template=template.make_template_internal""",
    ),
    same_as("contrib.checkpoint", "Checkpointable"),
    same_as("contrib.eager.python", "metrics"),
    supplied(f"{_OURS}.objects", "Iterator Network Saver Sequential get_optimizer_variables"),
    unsupported("run", "is not supplied.", "Call tf.enable_eager_execution(), then tf.app.run()."),
    unsupported(
        "restore_network_checkpoint restore_variables_on_create save_network_checkpoint",
        "is not supplied.",
        "Use tf.train.Checkpoint, or a tf.contrib.eager.Saver once the variables exist.",
    ),
    unsupported(
        """ExecutionCallback add_execution_callback clear_execution_callbacks errstate inf_callback inf_nan_callback
        nan_callback seterr""",
        "was removed from TensorFlow.",
        "Use tf.check_numerics, or tf.compat.v2.debugging.enable_check_numerics.",
    ),
]

MODULES: Modules = {
    "contrib.eager": _ROWS,
    "contrib.eager.python.tfe": _ROWS,
    "contrib.eager.python.metrics": _METRICS,
    "contrib.eager.python.datasets": [supplied(f"{_OURS}.objects", "Iterator")],
    "contrib.eager.python.metrics_impl": _METRICS,
    "contrib.eager.python.network": [supplied(f"{_OURS}.objects", "Network Sequential")],
    "contrib.eager.python.saver": [supplied(f"{_OURS}.objects", "Saver get_optimizer_variables")],
}
