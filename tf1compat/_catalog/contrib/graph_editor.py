"""`tf.contrib.graph_editor`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, Row, supplied

_HOME = "contrib.graph_editor"


def _ours(file: str, names: str) -> Row:
    return supplied(f"{LEGACY}.graph_editor.{file}", names)


_FILES = {
    "edit": [
        _ours(
            "rewiring",
            "bypass connect detach detach_control_inputs detach_control_outputs detach_inputs detach_outputs",
        )
    ],
    "reroute": [
        _ours(
            "rewiring",
            """add_control_inputs remove_control_inputs reroute_inputs reroute_ios reroute_outputs reroute_ts
            swap_inputs swap_ios swap_outputs swap_ts""",
        )
    ],
    "select": [
        _ours(
            "filters",
            """can_be_regex compute_boundary_ts filter_ops filter_ops_from_regex filter_ts filter_ts_from_regex
            get_name_scope_ops make_regex select_ops select_ops_and_ts select_ts""",
        ),
        _ours(
            "walks",
            """check_cios get_backward_walk_ops get_forward_walk_ops get_ops_ios get_walks_intersection_ops
            get_walks_union_ops get_within_boundary_ops""",
        ),
    ],
    "subgraph": [_ours("views", "SubGraphView make_view make_view_from_scope")],
    "transform": [
        _ours(
            "copying",
            """Transformer TransformerInfo assign_renamed_collections_handler copy copy_op_handler
            copy_with_input_replacements graph_replace keep_t_if_possible_handler replace_t_with_placeholder_handler
            transform_op_if_inside_handler""",
        )
    ],
    "util": [
        _ours(
            "elements", "ControlOutputs get_consuming_ops get_generating_ops get_tensors make_list_of_op make_list_of_t"
        ),
        _ours("names", "make_placeholder_from_dtype_and_shape make_placeholder_from_tensor placeholder_name"),
    ],
}

MODULES: Modules = gathered(_HOME, "", _FILES)
MODULES[_HOME] += [
    _ours("views", "sgv=make_view sgv_scope=make_view_from_scope"),
    _ours("names", "ph=make_placeholder_from_dtype_and_shape"),
]
MODULES[f"{_HOME}.select"] += [_ours("elements", "_get_input_ts=inputs_of _get_output_ts=outputs_of")]
MODULES[f"{_HOME}.util"] += [
    _ours(
        "elements", "ListView check_graphs concatenate_unique flatten_tree get_unique_graph is_iterable transform_tree"
    ),
    _ours(
        "names",
        """find_corresponding find_corresponding_elem get_predefined_collection_names scope_basename scope_dirname
        scope_finalize""",
    ),
]
