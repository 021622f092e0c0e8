"""`tf.contrib.util`."""

from tf1compat._catalog.rows import Modules, same_as, unsupported

MODULES: Modules = {
    "contrib.util": [
        same_as("", "constant_value=get_static_value make_ndarray make_tensor_proto"),
        same_as("python.framework.meta_graph", "ops_used_by_graph_def stripped_op_list_for_graph"),
        unsupported("loader", "loaded contrib's own kernels, which are gone.", "For yours, use tf.load_op_library."),
    ],
}
