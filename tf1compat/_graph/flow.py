"""What runs when some ops are fetched: in which order, in which `cond` branch, in which loop."""

from collections import defaultdict
from typing import Collection, Dict, FrozenSet, Iterable, Iterator, List, NamedTuple, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._graph.ops import BACK_EDGES, ENTERS, EXITS, MERGES, SWITCHES
from tf1compat._graph.walks import parents
from tf1compat._types import Op, Tensor


class Condition(NamedTuple):
    """Output `output` of `op` is a predicate, and its value is `branch`."""

    op: Op
    output: int
    branch: bool

    @classmethod
    def of(cls, predicate: Tensor, branch: bool) -> "Condition":
        return cls(predicate.op, predicate.value_index, branch)

    @property
    def predicate(self) -> Tensor:
        return self.op.outputs[self.output]


Conditions = FrozenSet[Condition]
ALWAYS: Conditions = frozenset()


def origin(predicate: Tensor) -> Tensor:
    """The tensor that a predicate merely passes on: several conds on one flag have one origin."""
    while True:
        op = predicate.op
        to_bool = op.type == "Cast" and predicate.dtype == tf.bool
        if not (to_bool or op.type in SWITCHES or op.type in ("Identity", "Squeeze", "ReadVariableOp")):
            return predicate
        predicate = op.inputs[0]


def exclude_each_other(first: Conditions, second: Conditions) -> bool:
    return any(a.branch != b.branch and origin(a.predicate) is origin(b.predicate) for a in first for b in second)


def implies(given: Conditions, wanted: Conditions) -> bool:
    return all(any(a.branch == b.branch and origin(a.predicate) is origin(b.predicate) for a in given) for b in wanted)


class Flow:
    """The ops that some roots need. Iterates over them parents first, apart from loops' back edges."""

    def __init__(self, roots: Iterable[Op] = (), fed: Collection[str] = ()) -> None:
        """`fed` names the tensors that are given, and so need no op."""
        self._fed = fed
        self.parents: Dict[Op, List[Op]] = {}
        self.conditions: Dict[Op, Conditions] = {}
        #: The loops around each op's outputs, outermost first.
        self.loops: Dict[Op, Tuple[bytes, ...]] = {}
        self.position: Dict[Op, int] = {}
        self.has_loops = False
        self._edges: Dict[Op, List[Tuple[int, Op, int]]] = defaultdict(list)
        self._types: Dict[Op, str] = {}
        self._finished: Dict[Op, Op] = {}
        self.add(roots)

    def __contains__(self, op: object) -> bool:
        return op in self.conditions

    def __iter__(self) -> Iterator[Op]:
        return iter(self.conditions)

    def add(self, roots: Iterable[Op]) -> None:
        waiting = list(roots)[::-1]
        while waiting:
            stack = [waiting.pop()]
            while stack:
                op = stack[-1]
                if op in self.parents:
                    stack.pop()
                    if op not in self.conditions:
                        self._record(op)
                    continue
                self._types[op] = op.type
                self.parents[op] = parents(op, self._fed)
                for parent in self.parents[op]:
                    if self._types[op] in MERGES and parent.type in BACK_EDGES:
                        self.has_loops = True
                        waiting.append(parent)
                    elif parent not in self.parents:
                        stack.append(parent)

    def _record(self, op: Op) -> None:
        kind = self._types[op]
        self.position[op] = len(self.position)
        incoming = []
        for index, tensor in enumerate(op.inputs):
            if self._fed and tensor.name in self._fed:
                continue
            self._edges[tensor.op].append((tensor.value_index, op, index))
            if tensor.op in self.conditions:
                incoming.append(self.conditions_of(tensor))
        if kind in MERGES and incoming:
            incoming = [frozenset.intersection(*incoming)]
        else:
            incoming += (self.conditions.get(parent, ALWAYS) for parent in self.parents[op])
        self.conditions[op] = ALWAYS.union(*incoming) if any(incoming) else ALWAYS

        loops = next((self.loops[parent] for parent in self.parents[op] if parent in self.loops), ())
        if kind in ENTERS:
            loops += (op.get_attr("frame_name"),)
        self.loops[op] = loops[:-1] if kind in EXITS else loops

    def conditions_of(self, tensor: Tensor) -> Conditions:
        """What must hold for the tensor to have a value."""
        op = tensor.op
        if self._types[op] in SWITCHES and op.inputs[1].op.type != "LoopCond":
            return self.conditions[op] | {Condition.of(op.inputs[1], tensor.value_index == 1)}
        return self.conditions[op]

    def loops_around(self, op: Op) -> Tuple[bytes, ...]:
        """Like `loops`, but an Exit counts as inside."""
        return self.loops[op.inputs[0].op] if self._types[op] in EXITS else self.loops[op]

    def consumers(self, tensor: Tensor) -> List[Tuple[Op, int]]:
        """Each (op, input index) here that takes the tensor."""
        return [(op, index) for output, op, index in self._edges.get(tensor.op, ()) if output == tensor.value_index]

    def finished(self, op: Op) -> Op:
        """An op that runs once `op` has run or its branch has been passed over.

        Waiting for an op in an untaken branch would silently skip the op that waits.
        """
        if op not in self._finished:
            self.add([op])
            self._finished[op] = _run_or_skipped(op, self.conditions[op])
        return self._finished[op]


def _run_or_skipped(op: Op, conditions: Conditions) -> Op:
    if not conditions:
        return op
    with tf.control_dependencies(None), tf.name_scope("run_or_skipped"):
        outcomes = []
        for condition in sorted(conditions, key=lambda each: (each.op.name, each.branch)):
            predicate = tf.reshape(tf.cast(condition.predicate, tf.bool), [])
            outcomes.append(tf.identity(tf.raw_ops.Switch(data=predicate, pred=predicate)[not condition.branch]))
        with tf.control_dependencies([op]):
            outcomes.append(tf.identity(predicate))
        return tf.identity(tf.raw_ops.Merge(inputs=outcomes)[0]).op


def copy_op(op: Op, inputs: Sequence[Tensor], name: str) -> Op:
    """An op like `op` on other inputs, under the current control dependencies."""
    attributes = {key: value for key, value in op.node_def.attr.items() if key != "_output_shapes"}
    with tf.device(op.device):
        dtypes = [tensor.dtype for tensor in op.outputs]
        return tf.get_default_graph().create_op(op.type, list(inputs), dtypes, name=name, attrs=attributes)
