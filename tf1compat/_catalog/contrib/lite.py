"""`tf.contrib.lite`, which became `tf.lite` in 1.13."""

from tf1compat._catalog.rows import Modules, amended, same_as, unsupported

_CONSTANTS = same_as("lite.constants", "FLOAT GRAPHVIZ_DOT INT32 INT64 QUANTIZED_UINT8 STRING TFLITE")
_ROWS = [
    _CONSTANTS,
    same_as("lite", "Interpreter OpHint TFLiteConverter TocoConverter constants toco_convert"),
    same_as("lite.experimental", "convert_op_hints_to_stubs"),
    unsupported(
        "ConverterMode TENSORFLOW_GRAPHDEF build_toco_convert_protos toco_convert_protos",
        "was removed before TensorFlow 1.15.",
        "Use tf.lite.TFLiteConverter, and its target_spec.",
    ),
]
_MODULES = {
    "contrib.lite": _ROWS,
    "contrib.lite.python.interpreter": [same_as("lite", "Interpreter")],
    "contrib.lite.python.lite": _ROWS,
    "contrib.lite.python.lite_constants": [_CONSTANTS],
}

MODULES: Modules = {path: [amended(row, on_original=True) for row in rows] for path, rows in _MODULES.items()}
