"""Private modules that later releases lack, and that the diff does not follow."""

from tf1compat import _catalog
from tf1compat._catalog.keras_names import UNCHANGED
from tf1compat._catalog.private.by_diff import FADED, REMOVED, WAY_OUT, moved
from tf1compat._catalog.rows import Modules, differs, passthrough, same_as, supplied, unsupported

#: By package, the modules that no later release has.
_GONE = {
    "compiler.tf2tensorrt": "_wrap_py_utils wrap_py_utils",
    "python.autograph.converters": "arg_defaults function_scopes",
    "python.autograph.core": "naming",
    "python.autograph.operators": "special_values symbols",
    "python.autograph.pyct": "compiler",
    "python.autograph.utils": "type_check",
    "python.distribute": "model_combinations saved_model_test_base",
    "python.keras": "model_subclassing_test_util ops",
    "python.keras.distribute": "multi_worker_training_state",
    "tools.docs": "doc_generator_visitor generate_lib parser pretty_docs py_guide_parser",
}
#: The modules, and a few functions, that only some have.
_FADING = {
    "python": "_tf_stack pywrap_tensorflow_internal",
    "python.autograph.converters": "list_comprehensions",
    "python.autograph.utils": "py_func",
    "python.data.experimental.kernel_tests": "reader_dataset_ops_test_base stats_dataset_test_base",
    "python.framework": "fast_tensor_util",
    "python.keras.engine": "base_preprocessing_layer_v1",
    "python.keras.layers": "kernelized normalization_v2 preprocessing",
    "python.layers.utils": "get_reachable_from_inputs object_list_uid static_shape",
    "python.ops.linalg": """adjoint_registrations cholesky_registrations inverse_registrations matmul_registrations
        solve_registrations""",
    "python.platform": "parameterized",
    "python.tpu": "tpu_embedding",
    "python.util": "future_api",
}
#: These act when they are imported, so they are refused even where they are left.
_SCRIPTS = {
    "python.debug": "examples",
    "python.keras.distribute": """distribute_strategy_test keras_correctness_test_base keras_dnn_correctness_test
        keras_embedding_model_correctness_test keras_image_model_correctness_test keras_lstm_model_correctness_test
        keras_stateful_lstm_model_correctness_test keras_utils_test multi_worker_testing_utils""",
    "tools.pip_package": "setup simple_console",
}
_API = "python.keras.api._v1.keras"
_DATASETS = " ".join(path.partition(".")[2] for path in UNCHANGED if path.startswith("datasets."))

MODULES: Modules = {package: [passthrough(f"tensorflow.{package}")] for package in (*_GONE, *_FADING, *_SCRIPTS)}
for _package, _names in _GONE.items():
    MODULES[_package].append(unsupported(_names, REMOVED, WAY_OUT))
for _package, _names in _FADING.items():
    MODULES[_package] += [moved(_package, _names), differs(_names, FADED)]
for _package, _names in _SCRIPTS.items():
    MODULES[_package].append(
        unsupported(_names, "served to build or test TensorFlow itself.", "Delete the import, or copy what you need.")
    )
MODULES["python.keras.engine"].append(
    unsupported(
        "training_arrays training_distributed training_eager training_generator training_v2 training_v2_utils",
        "held Keras's training loops, which have been rewritten.",
        "Call the model's fit, evaluate and predict, or write the loop over train_on_batch.",
    )
)
MODULES.update(
    {
        "python.framework.tensor_like": [same_as("python.framework.ops", "_TensorLike")],
        "python.keras.api": [
            same_as("python.keras.api._v1", "keras"),
            unsupported("_v2", "is the tf.keras of TensorFlow 2.0.", "Use tf.keras, whose defaults may differ."),
        ],
        _API: [same_as("keras", " ".join(set(_catalog.members("keras")) - {"layers"}))],
        f"{_API}.layers": [same_as("keras.layers", " ".join(_catalog.members("keras.layers")))],
        f"{_API}.layers.experimental": [],
        f"{_API}.premade": [],
        "python.keras.datasets": [same_as("keras.datasets", _DATASETS)],
        "python.keras.datasets.cifar": [supplied("tf1compat._legacy.cifar", "load_batch")],
        "python.keras.layers.recurrent_v2": [supplied("tf1compat._legacy.recurrent_v2", "GRU GRUCell LSTM LSTMCell")],
        "python.keras.premade.linear": [same_as("keras.experimental", "LinearModel")],
        "python.keras.premade.wide_deep": [same_as("keras.experimental", "WideDeepModel")],
    }
)
