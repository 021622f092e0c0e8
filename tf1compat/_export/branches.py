"""Removes the branches of control flow v1 that a constant rules out, such as that of training."""

from typing import Collection, Dict, Optional, Set

from tf1compat._backend import tf
from tf1compat._backend.exporting import op_definition
from tf1compat._export import network as net
from tf1compat._export.network import Network
from tf1compat._graph.functions import producer

_SWITCHES = {"Switch", "RefSwitch"}
_MERGES = {"Merge", "RefMerge"}
_NEVER_CONSTANT = {*net.PLACEHOLDERS, *_SWITCHES, *_MERGES, "Enter", "RefEnter"}


def _constant(network: Network, tensor: str, fed: Collection[str]) -> Optional[bool]:
    """The value of a predicate, wherever it has one. None if that depends on the call."""
    while tensor not in fed and network.maker(tensor).op in ("Identity", "Enter", "Switch"):
        tensor = net.data_inputs(network.maker(tensor))[0]
    names = network.needed([tensor])
    if names & set(map(producer, fed)):
        return None
    for op in {network.nodes[name].op for name in names}:
        if op in _NEVER_CONSTANT or getattr(op_definition(op), "is_stateful", True):
            return None
    with tf.Session(graph=net.imported(network.part(names))) as session:
        return bool(session.run(tensor))


def _dead(network: Network, dead_outputs: Set[str]) -> Set[str]:
    """The nodes that never run, by the rules of the executor."""
    users = network.users()
    dead: Set[str] = set()

    def is_dead(source: str) -> bool:
        return producer(source) in dead or net.tensor_name(source) in dead_outputs

    waiting = [user for tensor in dead_outputs for user in users[producer(tensor)]]
    while waiting:
        node = network.nodes[waiting.pop()]
        if node.op in _MERGES:
            entries = [each for each in net.data_inputs(node) if "NextIteration" not in network.maker(each).op]
            dies = all(map(is_dead, entries))
        else:
            dies = any(map(is_dead, node.input))
        if dies and node.name not in dead:
            dead.add(node.name)
            waiting += users[node.name]
    return dead


def fold(network: Network, outputs: Collection[str], fed: Collection[str]) -> None:
    """`fed` has the tensors that any caller passes."""
    names = network.needed(outputs)
    switches = network.among(names, _SWITCHES)
    values = {tensor: _constant(network, tensor, fed) for tensor in {net.data_inputs(each)[1] for each in switches}}
    taken: Dict[str, int] = {}
    for switch in switches:
        value = values[net.data_inputs(switch)[1]]
        if value is not None:
            taken[switch.name] = int(value)
    dead_outputs = {f"{name}:{1 - side}" for name, side in taken.items()}
    dead = _dead(network, dead_outputs)
    consumers = network.consumers()
    merges = network.among(names - dead, _MERGES)
    if any(producer(each) in dead or producer(each) in taken for each in outputs):
        return
    if any(consumers[f"{merge.name}:1"] for merge in merges):
        return  # Something asks which branch ran.
    for merge in merges:
        live = [
            each for each in merge.input if producer(each) not in dead and net.tensor_name(each) not in dead_outputs
        ]
        merge.input[:] = live
        merge.attr["N"].i = len(net.data_inputs(merge))
        if merge.attr["N"].i == 1:
            net.become(merge, merge.op.replace("Merge", "Identity"), live, keep=["T"])
    for name, side in taken.items():
        switch = network.nodes[name]
        data, predicate = net.data_inputs(switch)
        # The predicate still says whether an outer branch runs.
        inputs = [data, f"^{producer(predicate)}", *net.control_inputs(switch)]
        net.become(switch, switch.op.replace("Switch", "Identity"), inputs, keep=["T"])
        for user, _ in consumers[f"{name}:{side}"]:
            user.input[:] = [name if source == f"{name}:{side}" else source for source in user.input]
