"""Likely inputs and outputs of a graph that has no signature."""

import re
from typing import Dict, List, Set, Tuple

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
_PLUMBING = re.compile(r"(Ref)?(Switch|Merge|Exit)$|Shape$|StridedSlice$|ReadVariableOp|NoOp")
_LOSS = re.compile(r"CrossEntropy|CTCLoss")
_LAYER = re.compile(r"MatMul|Conv\dD|Einsum")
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


def _listed(lines: List[str]) -> List[str]:
    more = [f"  and {len(lines) - _MOST} more"] if len(lines) > _MOST else []
    return [f"  {line}" for line in lines[:_MOST]] + more or ["  none found"]


def _rank(network: Network, name: str) -> int:
    """-1 if the graph does not say."""
    node = network.nodes[name]
    shapes = node.attr["_output_shapes"].list.shape if "_output_shapes" in node.attr else []
    return len(shapes[0].dim) if shapes and not shapes[0].unknown_rank else -1


def _scores(network: Network, loss: str) -> str:
    """What the program hands to a loss, which may flatten it first."""
    node = network.maker(network.nodes[loss].input[0])
    scope = node.name.split("/")[-2:-1]
    is_the_losses_own = node.op == "Reshape" and scope == loss.split("/")[-1:]
    return producer(node.input[0]) if is_the_losses_own else node.name


def _likely_outputs(network: Network, inputs: List[str], users: Dict[str, List[str]], training: Set[str]) -> List[str]:
    nodes = network.nodes
    starts = map(producer, inputs) if inputs else (name for name in nodes if nodes[name].op in {"Const", *STATE})
    forward = reachable(starts, users.__getitem__) - training
    losses = [name for name in forward if _LOSS.search(nodes[name].op)]
    scores = {_scores(network, loss) for loss in losses}
    last_layers = [name for name in nodes if name in forward and nodes[name].op == "BiasAdd"][-1:]

    def makers(name: str) -> List[str]:
        return [producer(source) for source in data_inputs(nodes[name])]

    inner = reachable((each for name in forward if _LAYER.search(nodes[name].op) for each in makers(name)), makers)

    def is_answer(name: str) -> bool:
        if nodes[name].op in _ANSWER_OPS:
            return data_inputs(nodes[name])[0] not in inputs
        return name in scores or name in last_layers or bool(_ANSWER_NAME.search(name))

    def is_last(name: str) -> bool:
        # What only gradients read was mostly made for them, unless it has a name of its own.
        is_named = not name.rpartition("/")[2].lower().startswith(nodes[name].op.lower()[:3])
        is_float = getattr(network.dtype(f"{name}:0"), "is_floating", True) and nodes[name].op != "Fill"
        return training.issuperset(users[name]) if is_named else is_float and not users[name]

    def is_likely(name: str) -> bool:
        if _PLUMBING.match(nodes[name].op):
            # Such as the last step of a sequence, or what a loop has put together.
            return nodes[name].op in ("StridedSlice", "Exit") and not users[name] and _rank(network, name) > 1
        is_computed = data_inputs(nodes[name]) and f"{name}:0" not in inputs and name not in losses
        is_condition = re.search(r"/(switch_[tf]|pred_id)$", name)
        return bool(is_computed) and not is_condition and (is_answer(name) or is_last(name))

    def doubt(name: str) -> Tuple[bool, bool, bool]:
        return name in inner, _rank(network, name) == 0, not is_answer(name)

    # Among equals, the later that a node was made, the likelier.
    forward -= network.in_loops()
    found = [name for name in reversed(list(nodes)) if name in forward and is_likely(name)]
    return [f"{name}:0" for name in sorted(found, key=doubt)]


def likely_ends(network: Network) -> List[str]:
    """The lines of a message."""
    nodes, consumers = network.nodes, network.consumers()
    users: Dict[str, List[str]] = {name: [] for name in nodes}
    for node in nodes.values():
        for source in data_inputs(node):
            users[producer(source)].append(node.name)
    training = reachable(
        (name for name, node in nodes.items() if _TRAINING_OP.search(node.op) or _TRAINING_SCOPE.search(name)),
        users.__getitem__,
    )
    readers = {
        f"{name}:{index}": [user.name for user, _ in consumers[f"{name}:{index}"] if user.name not in training]
        for name, node in nodes.items()
        if node.op in (*PLACEHOLDERS, "PlaceholderWithDefault") or PIPELINE.match(node.op)
        for index in range(len(arguments(node, "output_arg")))
    }
    inputs = [tensor for tensor in readers if readers[tensor]]
    outputs = _likely_outputs(network, inputs, users, training)
    return [
        "Likely inputs:",
        *_listed([f"{described(network, tensor)}, read by {readers[tensor][0]}" for tensor in inputs]),
        "Likely outputs:",
        *_listed([described(network, tensor) for tensor in outputs]),
    ]
