"""The captured steps in a session of their own, cut off from everything outside the graph."""

import statistics
import time
from typing import Dict, List, NamedTuple, Tuple

import numpy as np

from tf1compat._backend import gpus, tf
from tf1compat._graph.flow import Flow
from tf1compat._graph.ops import ENTERS, RANDOM
from tf1compat._speed import fast_run, scheduling
from tf1compat._speed.tuning import rewriting
from tf1compat._speed.tuning.capture import Step, Untunable
from tf1compat._speed.tuning.choices import Choices
from tf1compat._speed.tuning.device import Device
from tf1compat._types import Element, Graph, Message, Op, Tensor


class Export(NamedTuple):
    graph_def: bytes
    config: bytes
    steps: List[Step]
    #: How often the script made each step.
    counts: List[int]
    device: Device = Device()

    def variables(self) -> Dict[str, np.ndarray]:
        return {name: value for step in self.steps for name, value in step.variables.items()}


class _Session(tf.Session):
    run = fast_run.accelerate(tf.Session.run)


def imported(graph_def: Message) -> Graph:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    return graph


def _stand_in(op_name: str, index: int) -> str:
    return f"{op_name}/tf1compat_captured_{index}"


def _cut_off(graph_def: Message, graph: Graph, names: List[str]) -> None:
    """Makes each op that reaches outside the graph pass on placeholders instead."""
    for node in [node for node in graph_def.node if node.name in names]:
        dtypes = [tensor.dtype.as_datatype_enum for tensor in graph.get_operation_by_name(node.name).outputs]
        node.op = "IdentityN" if dtypes else "NoOp"
        node.input[:] = [_stand_in(node.name, index) for index in range(len(dtypes))]
        node.ClearField("attr")
        for name, dtype in zip(node.input, dtypes):
            node.attr["T"].list.type.append(dtype)
            graph_def.node.add(name=name, op="Placeholder").attr["dtype"].type = dtype


def _make_repeatable(graph_def: Message, graph: Graph) -> None:
    """So that every replica draws the same numbers."""
    frames = Flow(graph.get_operations()).loops
    drawing = {frame for op, around in frames.items() if RANDOM.match(op.type) for frame in around}
    for number, node in enumerate(graph_def.node):
        if "seed2" in node.attr:
            node.attr["seed"].i, node.attr["seed2"].i = 1, number
        elif node.op in ENTERS and node.attr["frame_name"].s in drawing:
            node.attr["parallel_iterations"].i = 1


class Replica:
    def __init__(self, export: Export, graph: Graph, choices: Choices) -> None:
        """`graph` is the imported graph of `export`."""
        fetches = [step.fetches for step in export.steps]
        graph_def = rewriting.rewritten(graph, choices, fetches)
        _make_repeatable(graph_def, graph)
        _cut_off(graph_def, graph, [name for step in export.steps for name in step.outside])
        config = rewriting.configured(tf.ConfigProto.FromString(export.config), choices)
        config.intra_op_parallelism_threads = choices.threads or config.intra_op_parallelism_threads
        self._session = _Session(graph=imported(graph_def), config=config)
        if export.device.gpus and gpus.count_in(self._session) != export.device.gpus:
            raise Untunable("another process cannot get at the script's GPUs")
        scheduling.decide(self._session, fetches, choices.inline)
        self._calls = [self._call(step) for step in export.steps]
        self._counts = export.counts
        self._reads: Dict[str, Tensor] = {}
        self._writes: Dict[str, Tuple[Op, Tensor]] = {}
        with self._session.graph.as_default():
            for name in export.variables():
                self._add_access(self._session.graph.get_operation_by_name(name))

    def _call(self, step: Step) -> Tuple[List[Element], Dict[Tensor, np.ndarray]]:
        element = self._session.graph.as_graph_element
        feeds = dict(step.feeds)
        for name, outputs in step.outside.items():
            feeds.update({f"{_stand_in(name, index)}:0": value for index, value in enumerate(outputs)})
        return list(map(element, step.fetches)), {element(name): value for name, value in feeds.items()}

    def _add_access(self, variable: Op) -> None:
        handle, dtype = variable.outputs[0], variable.get_attr("dtype")
        value = tf.placeholder(dtype)
        if handle.dtype == tf.resource:
            self._reads[variable.name] = tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)
            self._writes[variable.name] = tf.raw_ops.AssignVariableOp(resource=handle, value=value), value
        else:
            self._reads[variable.name] = handle
            self._writes[variable.name] = tf.raw_ops.Assign(ref=handle, value=value, validate_shape=False).op, value

    def _set(self, variables: Dict[str, np.ndarray]) -> None:
        # Copies: a kernel may keep a fed array's memory as the variable's own.
        feeds = {value: np.array(variables[name]) for name, (_, value) in self._writes.items()}
        self._session.run([write for write, _ in self._writes.values()], feeds)

    def outcome(self, variables: Dict[str, np.ndarray]) -> Dict[str, np.ndarray]:
        """What the steps fetch and leave in the variables, each from the given values.

        The first calls of a step take the real `run`, and XLA compiles only on a later one: so the third counts.
        """
        results = {}
        for number, (fetches, feeds) in enumerate(self._calls):
            for _ in range(3):
                self._set(variables)
                values = self._session.run(fetches, feeds)
            named = {**{fetch.name: value for fetch, value in zip(fetches, values)}, **self._session.run(self._reads)}
            results.update({f"{number} {name}": value for name, value in named.items() if value is not None})
        return results

    def make_steps(self) -> None:
        for fetches, feeds in self._calls:
            self._session.run(fetches, feeds)

    def time(self, seconds: float) -> float:
        """The typical duration of a step, from running them for about that long."""
        total = 0.0
        for (fetches, feeds), count in zip(self._calls, self._counts):
            marks = [time.perf_counter()]
            while len(marks) < 2 or marks[-1] - marks[0] < seconds / len(self._calls):
                self._session.run(fetches, feeds)
                marks.append(time.perf_counter())
            total += count * statistics.median(end - start for start, end in zip(marks, marks[1:]))
        return total / sum(self._counts)
