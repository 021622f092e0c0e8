"""The helpers that tests of TensorFlow 1 code import."""

from tf1compat._catalog.rows import Modules, differs, passthrough, supplied

_HELPERS = "tf1compat._backend.testing"

MODULES: Modules = {
    "python.framework.test_util": [
        supplied(
            _HELPERS,
            """assert_no_new_pyobjects_executing_eagerly run_in_graph_and_eager_modes
            deprecated_graph_mode_only run_deprecated_v1=deprecated_graph_mode_only""",
        ),
        differs("assert_no_garbage_created", "lets reference cycles pass in recent releases."),
        differs("assert_no_new_pyobjects_executing_eagerly", "works only on a method of a running TestCase."),
    ],
    "python.data.experimental.ops.optimization": [
        differs("assert_next", "goes by the installed release's names for stages, such as FiniteRepeat[0].")
    ],
    "python.ops.gradient_checker_v2": [
        passthrough("tensorflow.python.ops.gradient_checker_v2"),
        differs("compute_gradient", "gives Jacobians with a row for each output; 1.15 had a row for each input."),
    ],
    "python.ops.spectral_ops_test_util": [supplied(_HELPERS, "fft_kernel_label_map")],
    "python.util.protobuf": [passthrough("tensorflow.python.util.protobuf")],
    "python.util.protobuf.compare": [
        passthrough("tensorflow.python.util.protobuf.compare"),
        supplied("tf1compat._legacy.drift.testing", "assertProtoEqual=assert_proto_equal"),
        supplied("tf1compat._legacy.drift.testing", "NormalizeNumberFields=round_numbers"),
    ],
}
