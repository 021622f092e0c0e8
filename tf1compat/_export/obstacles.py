"""What the outputs need and a stored model cannot hold."""

from typing import Dict, List, Set

from tf1compat._backend.exporting import op_definition
from tf1compat._export.network import PLACEHOLDERS, Network, arguments, data_inputs, every_node
from tf1compat._export.signatures import Signature
from tf1compat._export.suggestions import PIPELINE, described

_PYTHON = {"PyFunc", "PyFuncStateless", "EagerPyFunc"}
_WAY_ROUND = "Name a tensor after it in --inputs, or one before it in --outputs"


def running(network: Network, signature: Signature) -> Set[str]:
    return network.needed(signature.outputs.values(), set(signature.inputs.values()))


def unfed(network: Network, signature: Signature) -> List[str]:
    names = running(network, signature)
    found = [f"{node.name}:0" for node in network.among(names, PLACEHOLDERS)]
    return [tensor for tensor in found if tensor not in signature.inputs.values()]


def lost_ops(network: Network, names: Set[str]) -> List[str]:
    """A line for each kind of op among these nodes that cannot run outside the process that built it."""
    nodes: Dict[str, List[str]] = {}
    for node in every_node(network.part(names)):
        is_known = op_definition(node.op) or node.op in network.functions or node.op == "GatherTree"
        if node.op in _PYTHON or not is_known:
            nodes.setdefault(node.op, []).append(repr(node.name))
    lines = []
    for op, where in sorted(nodes.items()):
        cause = "calls a Python function, which no file holds" if op in _PYTHON else "is no op of this TensorFlow"
        more = f" and {len(where) - 3} more" if len(where) > 3 else ""
        lines.append(f"{op} (node {', '.join(where[:3])}{more}) {cause}. {_WAY_ROUND}.")
    return lines


def of(network: Network, signature: Signature) -> List[str]:
    """A line for each obstacle, with the way round it."""
    names = running(network, signature)
    read = {source for name in names for source in data_inputs(network.nodes[name])} | set(signature.outputs.values())
    pipelines = [node for node in network.nodes.values() if node.name in names and PIPELINE.match(node.op)]
    batches = [f"{node.name}:{index}" for node in pipelines for index in range(len(arguments(node, "output_arg")))]
    batches = [tensor for tensor in batches if tensor in read and tensor not in signature.inputs.values()]
    if batches:
        # What lies behind a pipeline is no obstacle once that is cut off.
        later = signature._replace(inputs={tensor: tensor for tensor in [*signature.inputs.values(), *batches]})
        lines = [f"{described(network, each)} comes from an input pipeline. Name it in --inputs." for each in batches]
        return lines + of(network, later)
    return lost_ops(network, names) + [
        f"{described(network, tensor)} needs a value. Name it in --inputs, or fix it with --set NAME=VALUE."
        for tensor in unfed(network, signature)
    ]
