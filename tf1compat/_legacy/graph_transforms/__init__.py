"""tensorflow.tools.graph_transforms: trims a frozen GraphDef for deployment."""

import collections
import re
from typing import Callable, Dict, Iterable, Iterator, List, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.graph_transforms import constants, convolutions, editing, pruning, weights
from tf1compat._legacy.graph_transforms.job import Job, invalid, node_of
from tf1compat._types import Message
from tf1compat.errors import UnsupportedError

_TRANSFORMS: Dict[str, Callable[[Job], None]] = {
    name: getattr(module, name)
    for module, names in [
        (constants, "fold_constants"),
        (convolutions, "flatten_atrous_conv fold_batch_norms fold_old_batch_norms"),
        (convolutions, "fuse_pad_and_conv fuse_resize_and_conv fuse_resize_pad_and_conv"),
        (editing, "add_default_attributes obfuscate_names remove_attribute remove_control_dependencies remove_device"),
        (editing, "backport_concatv2 rename_attribute rename_op set_device sort_by_execution_order"),
        (pruning, "merge_duplicate_nodes remove_nodes strip_unused_nodes"),
        (weights, "quantize_weights round_weights"),
    ]
    for name in names.split()
}
_WAYS_OUT = {
    "backport_tensor_array_v3": "Leave it out: every TensorFlow since 1.0 has those ops.",
    "freeze_requantization_ranges": "Calibrate with a representative_dataset of tf.lite.TFLiteConverter.",
    "insert_logging": "Fetch the tensors that you want to see by name.",
    "quantize_nodes": "Keep quantize_weights for a small file, and use tf.lite.TFLiteConverter for 8-bit arithmetic.",
    "sparsify_gather": "Leave it out: the graph gives the same results without it.",
}
_OPTION = r"""\s*(\w+)=(?:"((?:[^"\\]|\\.)*)"|([\w./-]+))["']?,?"""
_CALL = re.compile(rf"\s*(?P<name>\w+)(?:\((?P<options>(?:{_OPTION})*)\s*\)|(?![\w(]))\s*")


def _parse(text: str) -> Iterator[Tuple[str, Dict[str, List[str]]]]:
    """Reads `name name(key=value, key="value")`. A key may repeat."""
    while text.strip():
        call = _CALL.match(text)
        if not call:
            raise invalid(f'Cannot read the transform at {text!r}. Write name or name(key=value, key="1,2").')
        options = collections.defaultdict(list)
        for key, quoted, bare in re.findall(_OPTION, call["options"] or ""):
            options[key].append(quoted or bare)
        yield call["name"], dict(options)
        text = text[call.end() :]


def _tidy(job: Job, name: str) -> None:
    for node in job.nodes.values():
        lost = [source for source in node.input if node_of(source) not in job.nodes]
        if lost:
            raise invalid(f"After {name}, {node.name} reads {lost}, which the graph does not have.")
        if "_class" in node.attr:  # A graph that is colocated with a removed node cannot be imported.
            groups = node.attr["_class"].list.s
            groups[:] = [group for group in groups if group.decode().partition("@")[2] in job.nodes]
            if not groups:
                del node.attr["_class"]


def TransformGraph(
    input_graph_def: Message, inputs: Iterable[str], outputs: Iterable[str], transforms: Iterable[str]
) -> Message:
    ends = [[name for name in ",".join(names).split(",") if name] for names in (inputs, outputs)]
    graph = tf.GraphDef.FromString(input_graph_def.SerializeToString())
    for name, options in list(_parse(" ".join(transforms))):
        if name in _WAYS_OUT:
            raise UnsupportedError(f"The transform {name} is not supplied.\n{_WAYS_OUT[name]}")
        if name not in _TRANSFORMS:
            raise invalid(f"There is no transform called {name}. Choose from {', '.join(sorted(_TRANSFORMS))}.")
        job = Job(graph, ends[0], ends[1], options)
        forgiving = job.flag("ignore_errors", False)
        try:
            _TRANSFORMS[name](job)
        except tf.errors.OpError as error:
            if not forgiving:
                raise
            tf.logging.error("%s is skipped, as ignore_errors allows: %s", name, error.message)
        else:
            _tidy(job, name)
            graph = job.graph_def()
    return graph
