"""`tf.contrib.compiler`, which became `tf.xla.experimental`."""

from tf1compat._catalog.rows import Modules, same_as, unsupported

MODULES: Modules = {
    "contrib.compiler.jit": [same_as("xla.experimental", "experimental_jit_scope=jit_scope")],
    "contrib.compiler.xla": [
        same_as("xla.experimental", "compile"),
        same_as("python.compiler.xla.xla", "check_function_argument_count"),
        unsupported("estimator_model_fn", "is not supplied.", "Build the model inside jit.experimental_jit_scope()."),
    ],
}
