"""Likely inputs and outputs of a graph that has no signature."""

import re
from typing import List

from tf1compat._backend import tf
from tf1compat._export.network import PLACEHOLDERS, STATE, Network, arguments, data_inputs, output_index
from tf1compat._graph.functions import producer
from tf1compat._graph.walks import reachable

#: Ops that hand out the data of an input pipeline.
PIPELINE = re.compile(r"IteratorGetNext|MultiDeviceIteratorGetNext|QueueDequeue|ReaderRead|RecordInput|(Map)?Unstage")
_TRAINING_OP = re.compile(r"Assign|Apply|Scatter(Add|Sub|Update)|Summary|^Save|^Restore|Enqueue|Dataset|^Assert$")
_TRAINING_SCOPE = re.compile(r"(^|/)(gradients|save|Initializer|table_init|report_uninitialized_\w+?)(_\d+)?/")
_ANSWER_OPS = set("Softmax LogSoftmax Sigmoid ArgMax TopKV2 Multinomial GatherTree CTCBeamSearchDecoder".split())
_ANSWER_NAME = re.compile(r"(logit|predict|prob|^output|score)[^/]*(/(BiasAdd|add))?$|/outputs?$", re.IGNORECASE)
_PLUMBING = {"Switch", "Merge", "Shape", "Exit", "StridedSlice", "ReadVariableOp", "NoOp"}
_MOST = 15


def described(network: Network, tensor: str) -> str:
    node, index = network.maker(tensor), output_index(tensor)
    recorded = node.attr["_output_shapes"].list.shape if "_output_shapes" in node.attr else []
    shape = recorded[index] if index < len(recorded) else node.attr["shape"].shape if "shape" in node.attr else None
    facts = [node.op, getattr(network.dtype(tensor), "name", ""), "" if shape is None else shown(shape)]
    return f"{tensor if index else node.name}  ({', '.join(filter(None, facts))})"


def shown(shape: object) -> str:
    shape = tf.TensorShape(shape)
    return "any shape" if shape.rank is None else str(shape.as_list()).replace("None", "?")  # type: ignore


def _listed(network: Network, tensors: List[str]) -> List[str]:
    more = [f"  and {len(tensors) - _MOST} more"] if len(tensors) > _MOST else []
    return [f"  {described(network, tensor)}" for tensor in tensors[:_MOST]] + more or ["  none found"]


def likely_ends(network: Network) -> List[str]:
    """The lines of a message."""
    nodes, consumers = network.nodes, network.consumers()
    users: dict = {name: [] for name in nodes}
    for node in nodes.values():
        for source in data_inputs(node):
            users[producer(source)].append(node.name)
    training = reachable(
        (name for name, node in nodes.items() if _TRAINING_OP.search(node.op) or _TRAINING_SCOPE.search(name)),
        users.get,  # type: ignore[arg-type]
    )
    inputs = [
        f"{name}:{index}"
        for name, node in nodes.items()
        if node.op in (*PLACEHOLDERS, "PlaceholderWithDefault") or PIPELINE.match(node.op)
        for index in range(len(arguments(node, "output_arg")))
        if any(user.name not in training for user, _ in consumers[f"{name}:{index}"])
    ]
    starts = map(producer, inputs) if inputs else (name for name in nodes if nodes[name].op in {"Const", *STATE})
    forward = reachable(starts, users.get) - training  # type: ignore[arg-type]
    forward -= network.in_loops()
    last_layers = [name for name in nodes if name in forward and nodes[name].op == "BiasAdd"][-1:]

    def is_answer(name: str) -> bool:
        return name in last_layers or nodes[name].op in _ANSWER_OPS or bool(_ANSWER_NAME.search(name))

    def is_last(name: str) -> bool:
        # What only gradients read was mostly made for them, unless it has a name of its own.
        is_named = not name.rpartition("/")[2].lower().startswith(nodes[name].op.lower()[:3])
        is_float = getattr(network.dtype(f"{name}:0"), "is_floating", True) and nodes[name].op != "Fill"
        return training.issuperset(users[name]) if is_named else is_float and not users[name]

    def is_computed(name: str) -> bool:
        node = nodes[name]
        is_plumbing = node.op in _PLUMBING or re.search(r"/(switch_[tf]|pred_id)$", name)
        return bool(data_inputs(node)) and not is_plumbing and f"{name}:0" not in inputs

    # The later that a node was made, the likelier.
    found = [name for name in reversed(list(nodes)) if name in forward and is_computed(name)]
    outputs = sorted(filter(lambda name: is_answer(name) or is_last(name), found), key=lambda name: not is_answer(name))
    return [
        "Likely inputs:",
        *_listed(network, inputs),
        "Likely outputs:",
        *_listed(network, [f"{name}:0" for name in outputs]),
    ]
