"""Chooses the updates that belong to a step, and refuses those that a step cannot run."""

import contextlib
from typing import Iterator, List, Optional, Set, Tuple

from tf1compat import errors
from tf1compat._backend import graphs, tf
from tf1compat._graph.accesses import handles, written_variables
from tf1compat._graph.flow import ALWAYS, Flow, implies
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import CALLERS, MERGES
from tf1compat._graph.walks import ancestors, parents
from tf1compat._train import keras_updates
from tf1compat._train.arguments import flatten, require_graph
from tf1compat._train.center_loss import idle_towers, require_no_chosen_tower
from tf1compat._train.scope import Scope
from tf1compat._types import Graph, Nest, Op, Tensor

_PLUMBING = MERGES | {"Identity", "IdentityN", "NoOp", "ReadVariableOp", "RefIdentity"}
_V2_WAY_OUT = (
    "Call tf.compat.v1.disable_control_flow_v2() before building a cond, or make the result of the "
    "branch or loop body wait for the update with tf.control_dependencies."
)


def as_ops(entries: Nest) -> List[Op]:
    """The distinct ops behind a nest of ops, tensors and assigned variables."""
    ops = []
    for entry in flatten(entries):
        # Under a distribution strategy, an entry holds one value per replica.
        for part in tf.distribute.get_strategy().experimental_local_results(entry) if _is_spread(entry) else [entry]:
            try:
                op = part if isinstance(part, tf.Operation) else part.op
            except AttributeError:
                op = None
            if not isinstance(op, tf.Operation):
                raise errors.InvalidTypeError(
                    f"The update {part!r} is not an op or a tensor of a graph. "
                    "Give the result of an assignment, such as tf.assign_add(counter, 1)."
                )
            ops.append(op)
    return list(dict.fromkeys(ops))


def _is_spread(entry: object) -> bool:
    return any(kind.__name__ == "DistributedValues" for kind in type(entry).__mro__)


def own_writers(update: Op, library: Library) -> Iterator[Op]:
    """The writes that an update stands for: itself, or those it groups."""
    seen: Set[Op] = set()
    stack = [update]
    while stack:
        op = stack.pop()
        if op not in seen:
            seen.add(op)
            if written_variables(op, library):
                yield op
            elif op.type in _PLUMBING:
                stack += parents(op)


class Updates:
    """The updates of one step. Adds them to `flow`, which comes holding what the loss needs."""

    def __init__(self, loss: Tensor, given: Nest, scope: Optional[Scope], flow: Flow, library: Library) -> None:
        self._loss, self._scope, self._flow, self._library = loss, scope, flow, library
        graph = loss.graph
        self.forward = set(flow)
        collected = as_ops(graph.get_collection(tf.GraphKeys.UPDATE_OPS))
        unwanted = {op for op in collected if not self._in_scope(op)}
        if given is None:
            unwanted.update(idle_towers(collected, self.forward))
            require_no_chosen_tower([op for op in collected if op not in unwanted], loss, flow)
        listed = [op for op in (collected if given is None else as_ops(given)) if op not in unwanted]
        in_functions = [op for op in listed if op.graph is not graph and _is_nested(op.graph, graph)]
        self._listed = [op for op in listed if op.graph is graph or not _is_nested(op.graph, graph)]
        for op in self._listed:
            require_graph(graph, op.graph, f"The update {op.name!r}")

        # An update inside a loop runs only if the loop waits for it, so it must not be a root.
        self._survey = Flow(self._listed)
        in_loops = [op for op in self._listed if self._in_other_loop(op)]
        self._roots = [op for op in self._listed if not self._in_other_loop(op)]
        flow.add(self._roots)
        self._roots += [self._caller_of(op) for op in in_functions]

        self._hidden: List[Op] = []
        if given is None and not graph.building_function:
            in_loops += self._add_keras_updates()
        for op in in_loops:
            if op not in flow:
                raise errors.InvalidValueError(
                    f"The update {op.name!r} was made inside a while_loop, where a train op cannot reach it. Make the "
                    "loop body's result wait for it with tf.control_dependencies, or move it out of the loop."
                )

    def _in_other_loop(self, op: Op) -> bool:
        around_loss, around_op = self._flow.loops[self._loss.op], self._survey.loops[op]
        return around_op != around_loss[: len(around_op)]

    def _in_scope(self, update: Op) -> bool:
        if self._scope is None:
            return True
        if update.graph is not self._loss.graph:
            return self._scope.may_hold_function(update.graph.name)
        # A variable scope that is entered again gives ops another name, "gen_1/...", so variables decide first.
        written = [v for op in own_writers(update, self._library) for v in written_variables(op, self._library)]
        return self._scope.holds_update(update.name, [variable.name for variable in written])

    def _add_keras_updates(self) -> List[Op]:
        """Returns those that were made inside a loop."""
        for caller in [op for op in self._flow if op.type in CALLERS]:
            for variable in dropped_writes(caller, self._library):
                if self._scope is None or self._scope.holds_update(caller.name, [variable.name]):
                    raise errors.InvalidValueError(
                        f"The update of {variable.name!r} was made inside {caller.name!r} under control flow v2, "
                        f"where a train op cannot reach it. {_V2_WAY_OUT}"
                    )
        found = keras_updates.layer_updates(self._loss.graph.get_operations(), self._flow, self._library)
        found = without_frozen_layers([op for op in found if self._in_scope(op)], self._library)
        self._survey.add(found)
        for op in found:
            if not self._in_other_loop(op):
                can_copy = keras_updates.is_hidden(op) and not self._survey.loops[op]
                (self._hidden if can_copy else self._roots).append(op)
        self._flow.add(self._roots)
        return [op for op in found if self._in_other_loop(op)]

    def _caller_of(self, update: Op) -> Op:
        for op in self._flow:
            if op.type in CALLERS and self._library.awaits(op.node_def, update):
                return op
        raise errors.InvalidValueError(
            f"The update {update.name!r} was made inside {update.graph.name!r} under control flow v2, "
            f"where a train op cannot reach it. {_V2_WAY_OUT}"
        )

    @contextlib.contextmanager
    def caller_dependencies(self) -> Iterator[None]:
        """Keeps a leftover `control_dependencies(UPDATE_OPS)` around the call from skipping the step."""
        ambient = tf.no_op(name="caller_dependencies").control_inputs
        survey, listed = self._survey, set(self._listed)
        survey.add(ambient)
        callers_branch = ALWAYS.union(*(survey.conditions[op] for op in ambient if op not in listed))
        if not implies(callers_branch, self._flow.conditions[self._loss.op]):
            raise errors.InvalidValueError(
                f"The loss {self._loss.name!r} is, or waits for, an op inside a cond, so the step would be skipped "
                "whenever that branch is not taken. Use the cond's result, and leave updates to build_train_op."
            )
        if callers_branch or self._in_loop(self._loss.op) or not any(survey.conditions[op] for op in ambient):
            yield
        else:
            with tf.control_dependencies(None), tf.control_dependencies([survey.finished(op) for op in ambient]):
                yield

    def build(self, gradients_done: Op) -> Tuple[List[Op], List[Op]]:
        """The ops that the optimizer must wait for, and the writes whose races are to be removed."""
        flow, library = self._flow, self._library
        roots = self._roots + keras_updates.make_again(self._hidden, gradients_done, self.forward, self._survey)
        flow.add(roots)
        # A write that the loss itself waits for is the user's own ordering, unless it is also listed.
        writers = [op for op in ancestors(roots, skip=self.forward) if written_variables(op, library)]
        writers += [op for root in roots for op in own_writers(root, library)]

        # A group of updates from two branches never runs itself, so its parts are awaited one by one.
        parts = [op for op in writers if flow.conditions[op] and not self._in_loop(op)]
        waits = []
        for op in dict.fromkeys(roots + parts):
            if self._in_loop(op) and not implies(flow.conditions[self._loss.op], flow.conditions[op]):
                raise errors.InvalidValueError(
                    f"The update {op.name!r} was made in a cond inside the while_loop that holds the loss. "
                    "Make the branch's result wait for it with tf.control_dependencies, and do not list it."
                )
            waits.append(op if self._in_loop(op) else flow.finished(op))
            if op.type in CALLERS and not flow.conditions[op]:
                # Once a function is inlined, only what its results need is sure to run.
                waits += [tf.identity(result).op for result in op.outputs if result.dtype.is_numpy_compatible]
        return waits, list(dict.fromkeys(writers))

    def _in_loop(self, op: Op) -> bool:
        return bool(self._flow.loops[op])


def without_frozen_layers(updates: List[Op], library: Library) -> List[Op]:
    if all(map(keras_updates.is_hidden, updates)):
        return updates
    frozen = [op for op in graphs.updates_of_frozen_layers() if op.graph is updates[0].graph]
    unwanted = {writer for op in frozen for writer in own_writers(op, library)}
    return [op for op in updates if op not in unwanted]


def dropped_writes(caller: Op, library: Library) -> List[Op]:
    """The variables that a called function writes without waiting for the write."""
    node = caller.node_def
    return [v for index, v in handles(caller) if any(e.writes and not e.awaited for e in library.effects(node, index))]


def _is_nested(inner: Graph, graph: Graph) -> bool:
    while inner.building_function and inner is not graph:
        inner = inner.outer_graph
    return inner is graph
