"""Which tensors go in and come out: from a SavedModel's signatures, or from the user's names."""

import difflib
import re
from typing import Dict, List, NamedTuple, Optional, Sequence

from tf1compat import errors
from tf1compat._export.network import Network, arguments, output_index, tensor_name
from tf1compat._export.suggestions import likely_ends
from tf1compat._graph.functions import producer
from tf1compat._types import Message

DEFAULT = "serving_default"
SPARSE_PARTS = ("indices", "values", "dense_shape")


class Signature(NamedTuple):
    #: The names of tensors, by the names that a caller uses.
    inputs: Dict[str, str]
    outputs: Dict[str, str]
    method: str = "tensorflow/serving/predict"


def existing(network: Network, name: str) -> str:
    """The full name of the tensor that the user means."""
    tensor = tensor_name(name)
    if producer(name) not in network.nodes or not re.fullmatch(r"[^^:]+:[0-9]+", tensor):
        near = difflib.get_close_matches(name, network.nodes) if len(name) < 1000 else []
        hint = f"Did you mean {' or '.join(near)}?" if near else "Without --outputs, likely ones are listed."
        raise errors.InvalidValueError(f"the graph has no tensor {name!r}. {hint}")
    node = network.maker(name)
    count = len(arguments(node, "output_arg"))
    if output_index(tensor) >= count and (count or node.op == "NoOp" or arguments(node, "input_arg")):
        raise errors.InvalidValueError(f"{name!r} is no tensor: that {node.op} has {count} outputs.")
    return f"{node.name}:{output_index(tensor)}"


def input_key(name: str) -> str:
    """A name that Python takes for a keyword."""
    return re.sub(r"^(?=\d)|\W", "_", re.sub(":0$", "", name))


def add(keys: Dict[str, str], key: str, tensor: str) -> None:
    if keys.setdefault(key, tensor) != tensor:
        raise errors.InvalidValueError(f"{keys[key]} and {tensor} would both be called {key!r}. Write NAME=TENSOR.")


def _named(network: Network, given: Sequence[str], are_inputs: bool) -> Dict[str, str]:
    keys: Dict[str, str] = {}
    for each in given:
        key, _, name = each.rpartition("=")
        key = input_key(key or name) if are_inputs else key or re.sub(":0$", "", name)
        # That is how tf.sparse_placeholder names its three.
        parts = [f"{name}/{part}" for part in ("indices", "values", "shape")]
        if name not in network.nodes and all(part in network.nodes for part in parts):
            keys.update({f"{key}_{part}": f"{node}:0" for part, node in zip(SPARSE_PARTS, parts)})
        else:
            add(keys, key, existing(network, name))
    if are_inputs and len(set(keys.values())) < len(keys):
        raise errors.InvalidValueError("--inputs names one tensor twice.")
    return keys


def _flat(network: Network, infos: Message) -> Dict[str, str]:
    """A sparse or ragged tensor becomes its parts, under the names that TensorFlow 2's loader gives to inputs."""
    keys = {}
    for key, info in sorted(infos.items()):
        if info.HasField("coo_sparse"):
            keys.update({f"{key}_{part}": getattr(info.coo_sparse, f"{part}_tensor_name") for part in SPARSE_PARTS})
        elif info.HasField("composite_tensor"):
            keys.update({f"{key}_component_{n}": part.name for n, part in enumerate(info.composite_tensor.components)})
        else:
            keys[key] = info.name
    return {key: existing(network, name) for key, name in keys.items()}


def choose(
    network: Network, meta_graph: Message, inputs: Sequence[str], outputs: Sequence[str], wanted: Optional[List[str]]
) -> Dict[str, Signature]:
    """`wanted` picks among the stored signatures: an empty list all of them, None the default or only one."""
    if outputs:
        if wanted:
            raise errors.InvalidValueError("pass --signature or --outputs, not both.")
        return {DEFAULT: Signature(_named(network, inputs, True), _named(network, outputs, False))}
    stored = {name: each for name, each in meta_graph.signature_def.items() if not name.startswith("__saved_model_")}
    if inputs or not stored:
        reason = "--inputs goes with --outputs." if inputs else "no signature says what the model takes and gives."
        raise errors.InvalidValueError("\n".join([f"{reason} Pass --inputs and --outputs.", *likely_ends(network)]))
    if wanted is None:
        wanted = list(stored) if len(stored) == 1 else [DEFAULT]
    for name in set(wanted) - set(stored):
        raise errors.InvalidValueError(f"no signature {name!r}. Pass --signature with {' or '.join(sorted(stored))}.")
    return {
        name: Signature(_flat(network, each.inputs), _flat(network, each.outputs), each.method_name)
        for name, each in sorted(stored.items())
        if name in wanted or not wanted
    }
