"""Makes functions show 1.15's signatures to `inspect`. Libraries of the time compare them with their own."""

import functools
import inspect
import types
from typing import Callable, Dict, Iterator, List

from tf1compat import _patches
from tf1compat._backend import tf

Function = Callable[..., object]

_EMPTY = inspect.Parameter.empty
#: The parameters that later releases have added, and the functions that have them, by the names in their `def`.
_ADDED = {
    "alg": "stateless_random_normal stateless_random_uniform stateless_truncated_normal",
    "align": "matrix_diag matrix_diag_part matrix_set_diag",
    "allow_fast_lookup": """embedding_lookup_sparse embedding_lookup_sparse_v2 safe_embedding_lookup_sparse
        safe_embedding_lookup_sparse_v2""",
    "axis": "quantize_and_dequantize",
    "axis dtype narrow_range ensure_minimum_range": "dequantize quantize quantize_v2",
    "bad_indices_policy": "gather_nd gather_nd_v2",
    "beta": "swish",
    "blank_index": "ctc_greedy_decoder",
    "canonicalized_coordinates sorted_input tile_size": "non_max_suppression_padded",
    "defaults": "build_signature_def",
    "deterministic": "parse_example_dataset",
    "enable_large_batch_splitting": "batch_function",
    "encoding": "as_str_any make_csv_dataset_v1 make_csv_dataset_v2",
    "external_state_policy": "make_saveable_from_iterator",
    "fallback_to_while_loop warn": "vectorized_map",
    "fn_output_signature": "map_fn map_fn_v2",
    "layout": "fill ones ones_like_v2 zeros zeros_like_v2",
    "log_warning": "ignore_errors",
    "perturb_singular": "tridiagonal_solve",
    "return_index_map": "ssim",
    "save_graph_def": "MonitoredTrainingSession",
    "separator": "sparse_cross",
    "sparse_gradient": """sparse_segment_mean sparse_segment_sqrt_n sparse_segment_sum sparse_segment_mean_v2
        sparse_segment_sqrt_n_v2 sparse_segment_sum_v2""",
    "stop_on_empty_dataset": """choose_from_datasets_v1 choose_from_datasets_v2 sample_from_datasets_v1
        sample_from_datasets_v2""",
    "use_safe_embedding_lookup": "embedding_column shared_embedding_columns shared_embedding_columns_v2",
}
_ADDED_TO = {function: added.split() for added, functions in _ADDED.items() for function in functions.split()}
_OLD_DEFAULTS: Dict[str, Dict[str, object]] = {
    **{function: {"out_type": tf.int32} for function in ("shape", "shape_v2", "size", "size_v2")},
    "custom_gradient": {"f": _EMPTY},
    "eager_py_func": {"func": _EMPTY, "inp": _EMPTY, "Tout": _EMPTY},
}


def _layers(function: object) -> Iterator[types.FunctionType]:
    while isinstance(function, types.FunctionType):
        yield function
        function = getattr(function, "__wrapped__", None)


@functools.lru_cache(maxsize=None)
def _drop_annotations(function: Function) -> None:
    """In place, since they have no effect and the function must stay the object that TensorFlow's classes hold."""
    for layer in _layers(function):
        if layer.__annotations__:
            _patches.replace("annotations", layer, "__annotations__", {})
        signature = vars(layer).get("__signature__")
        if signature:
            parameters = [each.replace(annotation=_EMPTY) for each in signature.parameters.values()]
            _patches.replace("annotations", layer, "__signature__", inspect.Signature(parameters))


@functools.lru_cache(maxsize=None)
def _with_old_parameters(function: Function) -> Function:
    """A second function, since today's libraries compare the real one's signature with theirs too."""
    added, defaults = _ADDED_TO.get(function.__name__, []), _OLD_DEFAULTS.get(function.__name__, {})
    present = list(inspect.signature(function).parameters.values())
    old: List[inspect.Parameter] = [
        each.replace(default=defaults.get(each.name, each.default)) for each in present if each.name not in added
    ]
    if old == present:
        return function
    shared = next((place for place, each in enumerate(old) if each.name != present[place].name), len(old))
    displaced = [each.name for each in old[shared:]]

    @functools.wraps(function)
    def call(*arguments: object, **options: object) -> object:
        if shared < len(arguments) <= len(old):
            return function(*arguments[:shared], **dict(zip(displaced, arguments[shared:])), **options)
        return function(*arguments, **options)

    # With it, TensorFlow's own `inspect` would look through to the real function.
    vars(call).pop("_tf_decorator", None)
    vars(call)["__signature__"] = inspect.Signature(old)
    return call


def as_inspected_on_original(thing: object) -> object:
    """`thing`, or the function that stands for it. Parameters that it hides can still be passed by name."""
    if not isinstance(thing, types.FunctionType):
        return thing
    _drop_annotations(thing)
    is_listed = thing.__name__ in _ADDED_TO or thing.__name__ in _OLD_DEFAULTS
    is_tensorflows = is_listed and any(str(layer.__module__).startswith("tensorflow.") for layer in _layers(thing))
    return _with_old_parameters(thing) if is_tensorflows else thing
