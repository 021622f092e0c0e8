"""A stored graph, edited as messages. It may hold ops that cannot be imported, until they are cut off."""

from collections import defaultdict
from typing import Collection, Dict, Iterable, Iterator, List, Optional, Set, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.exporting import op_definition
from tf1compat._graph.functions import producer
from tf1compat._graph.walks import reachable
from tf1compat._legacy.stored.upgrade import upgraded
from tf1compat._types import DType, Graph, Message

PLACEHOLDERS = {"Placeholder", "PlaceholderV2"}
REF_VARIABLES = {"Variable", "VariableV2"}
VARIABLES = REF_VARIABLES | {"VarHandleOp"}
MUTABLE_TABLES = {
    kind + version
    for kind in ("MutableHashTable", "MutableHashTableOfTensors", "MutableDenseHashTable")
    for version in ("", "V2")
}
TABLES = MUTABLE_TABLES | {"HashTable", "HashTableV2"}
STATE = VARIABLES | TABLES
_CHANGE_OF_DEPTH = {"Enter": 1, "RefEnter": 1, "Exit": -1, "RefExit": -1}
#: By the name of the node: the value of a variable, or the keys and values of a table.
Contents = Dict[str, Tuple[np.ndarray, ...]]


def tensor_name(node_input: str) -> str:
    return node_input if ":" in node_input else f"{node_input}:0"


def output_index(tensor: str) -> int:
    return int(tensor.partition(":")[2] or 0)


def data_inputs(node: Message) -> List[str]:
    return [tensor_name(source) for source in node.input if not source.startswith("^")]


def control_inputs(node: Message) -> List[str]:
    return [source for source in node.input if source.startswith("^")]


def become(node: Message, op: str, inputs: Iterable[str], keep: Collection[str] = ()) -> None:
    """Makes the node another op under the same name. Of its attributes, only those in `keep` stay."""
    node.op = op
    node.input[:] = list(inputs)
    for key in set(node.attr) - set(keep):
        del node.attr[key]


def as_constant(node: Message, value: np.ndarray, dtype: DType) -> None:
    # Inside a branch or a loop, a constant has a control input that says so.
    become(node, "Const", control_inputs(node) if node.op == "Const" else [])
    node.attr["dtype"].type = dtype.as_datatype_enum
    node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value.tolist(), dtype, value.shape))


def attribute(node: Message, key: str) -> Message:
    """With the op's default, where the node leaves it out."""
    if key in node.attr:
        return node.attr[key]
    return next(each.default_value for each in op_definition(node.op).attr if each.name == key)  # type: ignore


def arguments(node: Message, side: str) -> List[Tuple[Message, DType]]:
    """The ArgDef and the type of each tensor on one side of a node: "input_arg" or "output_arg"."""
    found: List[Tuple[Message, DType]] = []
    for argument in getattr(op_definition(node.op), side, ()):
        if argument.type_list_attr:
            types = list(attribute(node, argument.type_list_attr).list.type)
        else:
            count = attribute(node, argument.number_attr).i if argument.number_attr else 1
            types = [attribute(node, argument.type_attr).type if argument.type_attr else argument.type] * count
        found += [(argument, tf.as_dtype(each).base_dtype) for each in types]
    return found


def every_node(graph_def: Message) -> Iterator[Message]:
    yield from graph_def.node
    for function in graph_def.library.function:
        yield from function.node_def


def imported(graph_def: Message) -> Graph:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(upgraded(graph_def, "The model"), name="")
    return graph


def _names_called(node: Message) -> Iterator[str]:
    yield node.op
    for value in node.attr.values():
        yield from (function.name for function in (value.func, *value.list.func))


class Network:
    """Has its own copy of the nodes, without their devices."""

    def __init__(self, graph_def: Message) -> None:
        self._graph_def = tf.GraphDef()
        self._graph_def.CopyFrom(graph_def)
        for node in every_node(self._graph_def):
            node.device = ""
            node.attr.pop("_class", None)
        self.nodes: Dict[str, Message] = {node.name: node for node in self._graph_def.node}
        self.functions = {function.signature.name: function for function in self._graph_def.library.function}

    def maker(self, tensor: str) -> Message:
        return self.nodes[producer(tensor)]

    def add(self, name: str, op: str, *inputs: str, **types: DType) -> Message:
        """A new node, whose name grows until it is free."""
        while name in self.nodes:
            name += "_"
        self.nodes[name] = node = self._graph_def.node.add(name=name, op=op, input=inputs)
        for key, dtype in types.items():
            node.attr[key].type = dtype.as_datatype_enum
        return node

    def needed(self, roots: Iterable[str], fed: Collection[str] = ()) -> Set[str]:
        """The names of the nodes that run for these tensors or nodes. The tensors in `fed` need none."""

        def makers(sources: Iterable[str]) -> List[str]:
            return [producer(source) for source in sources if tensor_name(source) not in fed]

        return reachable(makers(roots), lambda name: makers(self.nodes[name].input))

    def among(self, names: Collection[str], ops: Collection[str]) -> List[Message]:
        return [node for node in self.nodes.values() if node.op in ops and node.name in names]

    def consumers(self) -> Dict[str, List[Tuple[Message, int]]]:
        found = defaultdict(list)
        for node in self.nodes.values():
            for index, source in enumerate(data_inputs(node)):
                found[source].append((node, index))
        return found

    def users(self) -> Dict[str, List[str]]:
        """The nodes that wait for each node, for its data or by a control input."""
        found = defaultdict(list)
        for node in self.nodes.values():
            for source in node.input:
                found[producer(source)].append(node.name)
        return found

    def in_loops(self) -> Set[str]:
        """The nodes that give a value for each round of a loop of control flow v1."""
        users = self.users()
        depths = {name: 0 for name, node in self.nodes.items() if not node.input}
        waiting = list(depths)
        while waiting:
            name = waiting.pop()
            for user in (each for each in users[name] if each not in depths):
                depths[user] = depths[name] + _CHANGE_OF_DEPTH.get(self.nodes[user].op, 0)
                waiting.append(user)
        return {name for name, depth in depths.items() if depth}

    def part(self, names: Collection[str]) -> Message:
        """A GraphDef of these nodes, and of the functions that they call."""

        def called(nodes: Iterable[Message]) -> List[str]:
            return [name for node in nodes for name in _names_called(node) if name in self.functions]

        graph_def = tf.GraphDef(versions=self._graph_def.versions)
        graph_def.node.extend(node for name, node in self.nodes.items() if name in names)
        used = reachable(called(graph_def.node), lambda name: called(self.functions[name].node_def))
        graph_def.library.function.extend(each for name, each in self.functions.items() if name in used)
        return graph_def

    def dtype(self, tensor: str) -> Optional[DType]:
        """None if neither its maker nor any user is an op of this release."""
        made = arguments(self.maker(tensor), "output_arg")
        if made:
            return made[output_index(tensor)][1]
        taken = ((arguments(user, "input_arg"), index) for user, index in self.consumers()[tensor])
        return next((types[index][1] for types, index in taken if types), None)


def initializes_a_table(network: Network, node: Message) -> bool:
    """A saver fills a mutable table with the same op."""
    fills = node.op.startswith(("InitializeTable", "LookupTableImport"))
    return fills and network.maker(node.input[0]).op in TABLES - MUTABLE_TABLES
