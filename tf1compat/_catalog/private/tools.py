"""The Graph Transform Tool."""

from tf1compat._catalog.rows import Modules, differs, supplied

MODULES: Modules = {
    "tools.graph_transforms": [
        supplied("tf1compat._legacy.graph_transforms", "TransformGraph"),
        differs(
            "TransformGraph",
            "leaves a folded constant its own name, and refuses the transforms backport_tensor_array_v3, "
            "freeze_requantization_ranges, insert_logging, quantize_nodes and sparsify_gather.",
        ),
    ],
}
