"""What one transform works on: a copy of the nodes, the graph's two ends, and its options."""

import collections
from typing import Any, Callable, Counter, Dict, Iterable, List, Mapping, Optional, Set

import numpy as np

from tf1compat._backend import tf
from tf1compat._graph.walks import reachable
from tf1compat._types import Message


def invalid(message: str) -> Exception:
    return tf.errors.InvalidArgumentError(None, None, message)


def node_of(source: str) -> str:
    """The node in an input such as "^name" or "name:1"."""
    return source.lstrip("^").partition(":")[0]


def data_inputs(node: Message) -> List[str]:
    return [source for source in node.input if not source.startswith("^")]


def value_of(constant: Message) -> np.ndarray:
    return tf.make_ndarray(constant.attr["value"].tensor)


def type_attr(dtype: Any) -> Message:
    return tf.AttrValue(type=tf.as_dtype(dtype).as_datatype_enum)


class Job:
    def __init__(self, graph: Message, inputs: List[str], outputs: List[str], options: Dict[str, List[str]]) -> None:
        self._copy = tf.GraphDef.FromString(graph.SerializeToString())
        self.nodes: Dict[str, Message] = {node.name: node for node in self._copy.node}
        self.inputs, self.outputs = list(map(node_of, inputs)), list(map(node_of, outputs))
        self.ends = {*self.inputs, *self.outputs}
        self.options = options

    def graph_def(self, names: Optional[Set[str]] = None) -> Message:
        # No version, as from 1.15's tool. That is what lets a placeholder of shape [] take any shape.
        nodes = [node for node in self.nodes.values() if names is None or node.name in names]
        return tf.GraphDef(node=nodes, library=self._copy.library if self._copy.HasField("library") else None)

    def option(self, key: str, default: Any = None, kind: Callable[[str], Any] = str) -> Any:
        """With no default, it has to be given."""
        given = self.options.get(key, [])
        if len(given) > 1 or (not given and default is None):
            raise invalid(f"This transform takes one {key}=..., and was given {len(given)}.")
        try:
            return kind(given[0]) if given else default
        except (KeyError, ValueError):
            raise invalid(f"{given[0]!r} is no value for {key}.") from None

    def flag(self, key: str, default: bool) -> bool:
        return self.option(
            key, default, lambda word: {"true": True, "1": True, "false": False, "0": False}[word.lower()]
        )

    def add(self, name: str, op: str, inputs: Iterable[str] = (), **attributes: Message) -> Message:
        """Takes the place of a node of that name."""
        self.nodes[name] = tf.NodeDef(name=name, op=op, input=list(inputs), attr=attributes)
        return self.nodes[name]

    def add_constant(self, name: str, value: Any, dtype: Any = None) -> str:
        tensor = tf.make_tensor_proto(value, dtype)
        self.add(name, "Const", dtype=tf.AttrValue(type=tensor.dtype), value=tf.AttrValue(tensor=tensor))
        return name

    def of_type(self, *ops: str) -> List[Message]:
        return [node for node in self.nodes.values() if node.op in ops]

    def reader_counts(self) -> Counter[str]:
        """Being an end of the graph counts as being read."""
        read = [node_of(source) for node in self.nodes.values() for source in node.input]
        return collections.Counter([*read, *self.ends])

    def needed_for(self, names: Iterable[str]) -> Set[str]:
        """Stops at the inputs."""

        def sources(name: str) -> Iterable[str]:
            if name not in self.nodes:
                raise invalid(f"The graph has no node called {name}. Check the names of the inputs and outputs.")
            return () if name in self.inputs else map(node_of, self.nodes[name].input)

        return reachable(names, sources)

    def keep(self, names: Set[str]) -> None:
        self.nodes = {name: node for name, node in self.nodes.items() if name in names}

    def redirect(self, successors: Mapping[str, str]) -> None:
        """Readers of each key read from the node that is its value, at the same port."""
        for node in self.nodes.values():
            node.input[:] = [
                source.replace(node_of(source), successors.get(node_of(source), node_of(source)), 1)
                for source in node.input
            ]
