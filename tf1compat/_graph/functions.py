"""Looks inside the functions that control flow v2 and `tf.function` turn branches and bodies into."""

from collections import defaultdict
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from tf1compat._backend import graphs
from tf1compat._graph.ops import CALLERS, CONDS, LOOPS, SHAPE_READERS, has_side_effects, writes_resource
from tf1compat._types import Graph, Message, Op


class Effect(NamedTuple):
    """What a called function does with a variable."""

    writes: bool
    #: The branch of the calling `If` in which it happens.
    branch: Optional[bool]
    #: Whether the function's results wait for it. If not, TensorFlow may prune it.
    awaited: bool


def producer(node_input: str) -> str:
    return node_input.lstrip("^").split(":")[0]


def callees(node: Message) -> List[Tuple[str, int, Optional[bool]]]:
    """Each function that a NodeDef calls, the input at which its arguments start, and its branch."""
    if node.op in CONDS:
        return [(node.attr["then_branch"].func.name, 1, True), (node.attr["else_branch"].func.name, 1, False)]
    if node.op in LOOPS:
        return [(node.attr[part].func.name, 0, None) for part in ("cond", "body")]
    if node.op.endswith("Case"):
        return [(function.name, 1, None) for function in node.attr["branches"].list.func]
    return [(node.attr["f"].func.name, 0, None)] if node.op in CALLERS else []


class Body:
    """One function, indexed."""

    def __init__(self, definition: Message) -> None:
        self.arguments = [argument.name for argument in definition.signature.input_arg]
        self.results = [producer(definition.ret[result.name]) for result in definition.signature.output_arg]
        self.nodes = {node.name: node for node in definition.node_def}
        self.consumers: Dict[str, List[Tuple[Message, int]]] = defaultdict(list)
        for node in definition.node_def:
            for index, source in enumerate(node.input):
                if not source.startswith("^"):
                    self.consumers[producer(source)].append((node, index))
        self.awaited: Set[str] = set()
        stack = [*self.results, *definition.control_ret.values()]
        while stack:
            name = stack.pop()
            if name in self.nodes and name not in self.awaited:
                self.awaited.add(name)
                stack += map(producer, self.nodes[name].input)


class Library:
    """The functions of one graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._bodies: Dict[str, Body] = {}

    def body(self, name: str) -> Body:
        if name not in self._bodies:
            self._bodies[name] = Body(graphs.function_definition(self._graph, name))
        return self._bodies[name]

    def effects(self, node: Message, index: int) -> Iterator[Effect]:
        """What a calling NodeDef does with the variable at its input `index`."""
        for name, first_argument, branch in callees(node):
            body = self.body(name)
            handles = [body.arguments[index - first_argument]] if index >= first_argument else []
            while handles:
                for user, position in body.consumers.get(handles.pop(), ()):
                    awaited = user.name in body.awaited
                    if user.op == "Identity":
                        handles.append(user.name)
                    elif user.op in CALLERS:
                        for inner in self.effects(user, position):
                            yield Effect(inner.writes, branch, awaited and inner.awaited)
                    elif user.op not in SHAPE_READERS:
                        yield Effect(writes_resource(user.op), branch, awaited)

    def types_called(self, node: Message) -> Set[str]:
        """The types of the ops that a calling NodeDef runs, at any depth."""
        inner = [each for name, _, _ in callees(node) for each in self.body(name).nodes.values()]
        return {each.op for each in inner}.union(*(self.types_called(each) for each in inner if each.op in CALLERS))

    def is_repeatable(self, node: Message) -> bool:
        """Whether running a calling NodeDef twice is the same as running it once."""
        return not any(has_side_effects(self._graph, kind) for kind in self.types_called(node) - CALLERS)

    def awaits(self, node: Message, op: Op) -> bool:
        """Whether a calling NodeDef cannot finish without `op`, which was made inside some function."""
        for name, _, _ in callees(node):
            body = self.body(name)
            # Taking the gradient renames a function by adding to its name.
            if (name + "_").startswith(op.graph.name + "_") and op.name in body.awaited:
                return True
            if any(self.awaits(body.nodes[inner], op) for inner in body.awaited):
                return True
        return False
