"""The helpers that tests of TensorFlow 1 code import."""

from tf1compat._catalog.rows import Modules, passthrough, supplied

_HELPERS = "tf1compat._backend.testing"

MODULES: Modules = {
    "python.framework.test_util": [
        supplied(
            _HELPERS,
            """assert_no_new_pyobjects_executing_eagerly run_in_graph_and_eager_modes
            deprecated_graph_mode_only run_deprecated_v1=deprecated_graph_mode_only""",
        )
    ],
    "python.ops.spectral_ops_test_util": [supplied(_HELPERS, "fft_kernel_label_map")],
    "python.util.protobuf": [passthrough("tensorflow.python.util.protobuf")],
    "python.util.protobuf.compare": [
        passthrough("tensorflow.python.util.protobuf.compare"),
        supplied("tf1compat._legacy.drift.testing", "assertProtoEqual=assert_proto_equal"),
        supplied("tf1compat._legacy.drift.testing", "NormalizeNumberFields=round_numbers"),
    ],
}
