"""`check_graph`: the faults that show without running anything."""

from typing import Iterable, List, Sequence

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._check import coverage, order
from tf1compat._check.findings import Finding
from tf1compat._check.step import Step
from tf1compat._graph.functions import Library
from tf1compat._graph.walks import ancestors
from tf1compat._train.updates import as_ops
from tf1compat._types import Fetches, Op


def check_graph(train_op: Fetches) -> List[Finding]:
    """The silent faults of a training step; an empty list if it is sound. Neither runs nor changes the graph.

    Finds updates that the step does not run, a cond that would skip it, races that change its result,
    and trainable variables that nothing trains. Print a finding to see its line and its fix.

    Args:
        train_op: An op or a tensor, or a list of all that one `Session.run` fetches.

    >>> weight = tf.get_variable("weight", initializer=1.0)
    >>> seen = tf.get_variable("seen", initializer=0.0, trainable=False)
    >>> tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign_add(seen, 1.0))
    >>> loss, optimizer = tf.square(weight), tf.train.GradientDescentOptimizer(0.1)
    >>> [finding] = tf1compat.check_graph(optimizer.minimize(loss))
    >>> "seen" in str(finding)
    True
    >>> tf1compat.check_graph(tf1compat.build_train_op(loss, optimizer))
    []
    """
    try:
        roots = as_ops(train_op)
    except errors.InvalidTypeError:
        roots = []
    if not roots:
        raise errors.InvalidTypeError(
            f"train_op is {train_op!r}. Give the op of a graph that you pass to Session.run, or a list of such ops."
        )
    if any(root.graph is not roots[0].graph for root in roots):
        raise errors.InvalidValueError("The ops belong to different graphs. Check one graph at a time.")
    return faults([roots], (), may_run_more=True)


def faults(steps: Sequence[Sequence[Op]], other_fetches: Iterable[Op], may_run_more: bool) -> List[Finding]:
    """The faults of one graph, given the ops that each kind of training step fetches.

    With `may_run_more`, the graph's other train ops count as steps that are still to come.
    """
    graph = steps[0][0].graph
    library = Library(graph)
    seen = [Step(roots, library) for roots in steps]
    declared = as_ops(graph.get_collection(tf.GraphKeys.TRAIN_OP)) if may_run_more else []
    spare = [Step([op], library) for op in declared if op.graph is graph and not any(op in s.flow for s in seen)]
    if any(op.type.endswith("AccumulatorApplyGradient") for step in seen for op in step.flow):
        # SyncReplicasOptimizer's steps only hand in gradients; the chief applies them.
        spare += [Step([op], library) for op in as_ops(graph.get_collection(tf.GraphKeys.TRAIN_OP))]

    findings = coverage.updates_never_run(seen, spare, set(ancestors(other_fetches)), library)
    for step in seen:
        findings += order.skipped_steps(step) + order.races(step, library)
    findings += coverage.untrained_variables(seen, spare, library)
    return list({(each.kind, each.file, each.line, *each.names): each for each in findings}.values())
