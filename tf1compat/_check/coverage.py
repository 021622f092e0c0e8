"""What training leaves out: updates that never run, and variables that are never trained."""

from typing import Iterator, List, Sequence, Set, Tuple

from tf1compat._check.findings import Finding, by_line, is_made_by_old_keras
from tf1compat._check.step import Step, trainable_ops
from tf1compat._graph.accesses import written_variables
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import CALLERS
from tf1compat._graph.walks import ancestors
from tf1compat._train import keras_updates
from tf1compat._train.updates import as_ops, dropped_writes, own_writers, without_frozen_layers
from tf1compat._types import Graph, Op

_NO_GRADIENT = frozenset({"Ceil", "Floor", "OnesLike", "Rint", "Round", "Sign", "StopGradient", "ZerosLike"})


def updates_never_run(
    steps: Sequence[Step], spare: Sequence[Step], also_run: Set[Op], library: Library
) -> List[Finding]:
    """`spare` are train ops that have not been seen to run, and `also_run` the ops of other session calls."""
    graph = steps[0].roots[0].graph
    trained = set().union(*(step.written(step.learning) for step in steps)) & set(trainable_ops(graph))
    # The other half of a GAN may still get its turn. A rival train op for the same weights is no excuse.
    steps = [*steps, *(step for step in spare if trained.isdisjoint(step.written(step.learning)))]
    in_steps = {op for step in steps for op in step.flow}
    run = in_steps | also_run
    callers = [op for op in run if op.type in CALLERS]
    # A second tower's updates may be left out as long as the first tower's move the same variables.
    moving = {variable for step in steps for variable in step.written(step.writes)}

    def missed(update: Op) -> Iterator[Tuple[Op, str]]:
        if update.graph is not graph:
            if not any(library.awaits(caller.node_def, update) for caller in callers):
                yield update, update.name
        elif update not in run:
            writers = list(own_writers(update, library))
            for writer in (writer for writer in writers if writer not in run):
                yield from ((writer, v.name) for v in written_variables(writer, library) if v not in moving)
            if not writers:
                yield update, update.name

    listed = as_ops(graph.get_collection("update_ops"))
    culprits = [pair for update in listed for pair in missed(update)]
    findings = by_line(
        "update-never-runs",
        culprits,
        "the update of {} is in UPDATE_OPS, but no training step runs it.",
        "Build the train op with tf1compat.build_train_op, or under tf.control_dependencies on UPDATE_OPS.",
    )

    used = in_steps.union(*(step.loss_ops for step in steps))
    of_layers = without_frozen_layers(keras_updates.layer_updates(graph.get_operations(), used, library), library)
    reported = {op for op, _ in culprits}
    culprits = [pair for update in of_layers if update not in reported for pair in missed(update)]
    if all(update.graph is graph for update in listed):
        culprits += [(op, v.name) for op in callers if op in in_steps for v in dropped_writes(op, library)]
    return findings + by_line(
        "update-never-runs",
        culprits,
        "no training step runs the update of {}. Keras layers add nothing to UPDATE_OPS.",
        "Build the train op with tf1compat.build_train_op, which finds such updates.",
    )


def untrained_variables(steps: Sequence[Step], spare: Sequence[Step], library: Library) -> List[Finding]:
    graph = steps[0].roots[0].graph
    weights = trainable_ops(graph)
    written = set().union(*(step.written(step.writes) for step in [*steps, *spare]))
    # Stand-alone Keras makes even a learning rate trainable, and itself refuses a weight that has no gradient.
    untrained = [variable for variable in weights if variable not in written and not is_made_by_old_keras(variable)]
    if untrained:
        followers = _copies_of(set(weights) & written, set(untrained), graph, library)
        untrained = [variable for variable in untrained if variable not in followers]
    reachable = _differentiable([op for step in steps for op in step.differentiated])
    return by_line(
        "no-gradient",
        [(variable, variable.name) for variable in untrained if variable not in reachable],
        "{} is trainable, but no gradient reaches it, so it keeps its initial value.",
        "Connect it to the loss (look for an unused layer, stop_gradient, argmax or a cast to integers), "
        "or make it with trainable=False.",
    ) + by_line(
        "no-optimizer",
        [(variable, variable.name) for variable in untrained if variable in reachable],
        "{} is trainable and the loss depends on it, but no optimizer updates it.",
        "Add it to var_list or, if it is frozen on purpose, make it with trainable=False.",
    )


def _copies_of(trained: Set[Op], candidates: Set[Op], graph: Graph, library: Library) -> Set[Op]:
    """The candidates that some op sets from trained variables, as for a target network."""
    initializers = {variable.initializer for variable in graph.get_collection("trainable_variables")}
    copies: Set[Op] = set()
    for op in graph.get_operations():
        targets = candidates.intersection(written_variables(op, library))
        if targets and op.type.startswith("Assign") and op not in initializers:
            if not trained.isdisjoint(ancestors([op])):
                copies |= targets
    return copies


def _differentiable(ends: List[Op]) -> Set[Op]:
    """The ops from which a gradient could reach one of `ends`."""
    seen, stack = set(ends), list(ends)
    while stack:
        op = stack.pop()
        for tensor in () if op.type in _NO_GRADIENT else op.inputs:
            if not (tensor.dtype.is_integer or tensor.dtype.is_bool) and tensor.op not in seen:
                seen.add(tensor.op)
                stack.append(tensor.op)
    return seen
