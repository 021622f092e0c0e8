"""Faults in the order of one step: a branch that skips it, and races."""

from typing import Dict, FrozenSet, List, Optional, Tuple

from tf1compat._check.findings import Finding, by_line, is_made_by_old_keras, listing, place, user_frames, where
from tf1compat._check.step import Step, trainable_ops
from tf1compat._graph.flow import ALWAYS, Condition, Flow, origin
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import GRADIENT_SCOPE
from tf1compat._graph.races import Order, Race, Races
from tf1compat._types import Op


def skipped_steps(step: Step) -> List[Finding]:
    conditions = step.flow.conditions
    weights = set(trainable_ops(step.roots[0].graph))
    training = [op for op in step.writes if not weights.isdisjoint(step.writes[op])]
    findings = []
    for root in step.roots:
        # A cond around the optimizer is on purpose, and ends in a Merge, so the root itself has no condition.
        skipping = conditions[root] & ALWAYS.union(*(conditions[op] for op in training))
        if skipping:
            inside = [op for op in step.flow if conditions[op] & skipping]
            culprit = next((op for op in inside if op in step.writes and op not in step.learning), inside[0])
            flags = listing(sorted({origin(condition.predicate).op.name for condition in skipping}))
            findings += by_line(
                "skipped-step",
                [(culprit, root.name)],
                f"the train op {{}} ({where(root)}) waits for {culprit.name}, which is inside a cond on {flags}. "
                "Whenever that branch is not taken, the step silently trains nothing.",
                "Build the train op with tf1compat.build_train_op, outside any control_dependencies block, "
                "or wait for the result of the cond instead.",
            )
    return findings


def _writes_of_the_same_optimizer(step: Step, order: Order) -> Dict[Op, int]:
    """For each write of an optimizer, the bits of those that the same line made from the same gradients."""
    gradients: Dict[Op, FrozenSet[str]] = {}
    for op in step.flow:
        scope = GRADIENT_SCOPE.search(op.name)
        behind = (gradients.get(parent, ()) for parent in step.flow.parents[op])
        gradients[op] = frozenset([op.name[: scope.end()]] if scope else []).union(*behind)
    source_of = {op: (user_frames(op), gradients[op]) for op in step.learning}
    bits = dict.fromkeys(source_of.values(), 0)
    for op, source in source_of.items():
        bits[source] |= order.bit.get(op, 0)
    joined = {
        (line, scopes): sum(
            mask for (other, others), mask in bits.items() if other == line and (scopes == others or scopes & others)
        )
        for line, scopes in bits
    }
    return {op: joined[source] for op, source in source_of.items()}


def _is_inference(condition: Condition) -> bool:
    """Keras's updates are unconditional, but it runs them only in the other phase."""
    return not condition.branch and "keras_learning_phase" in origin(condition.predicate).op.name


def races(step: Step, library: Library) -> List[Finding]:
    flow = Flow([*step.roots, *step.differentiated])
    found = Races(flow, list(step.writes), (), library)
    same_optimizer = _writes_of_the_same_optimizer(step, found.order)

    def changes_result(race: Race, reader: Op) -> bool:
        if found.order.before[reader] & found.order.bit[race.writer]:
            return False
        if any(map(_is_inference, flow.conditions[reader])):
            return False
        influenced = found.order.after[reader] | found.order.bit.get(reader, 0)
        if race.writer in step.learning:
            # Within one optimizer's step this is TensorFlow's own affair, and a fetched value only reports.
            return bool(influenced) and not influenced & same_optimizer[race.writer]
        return bool(influenced) or reader in step.loss_ops

    by_writer: Dict[Tuple[Optional[str], Optional[int]], List[Tuple[Race, Op]]] = {}
    for race in found:
        for reader in [reader for reader in race.readers if changes_result(race, reader)][:1]:
            by_writer.setdefault(place(race.writer), []).append((race, reader))
    return [_race_finding(pairs) for pairs in by_writer.values()]


def _race_finding(pairs: List[Tuple[Race, Op]]) -> Finding:
    race, reader = pairs[0]
    names = list(dict.fromkeys(race.variable.name for race, _ in pairs))
    readers = listing(list(dict.fromkeys(where(reader) for _, reader in pairs)))
    if race.variable.outputs[0].name in {step.name for step in race.writer.graph.get_collection("global_step")}:
        fix = "Let minimize or tf1compat.build_train_op raise global_step, or raise it under "
        fix += "tf.control_dependencies([train_op])."
    elif is_made_by_old_keras(race.writer):
        fix = "Keras leaves a function's updates unordered, on 1.15 too. `tf1compat run --seed N` and `compare` "
        fix += "give them one order."
    else:
        fix = "Make the write wait for the read with tf.control_dependencies, run the two in separate calls, "
        fix += "or list the update in UPDATE_OPS and use tf1compat.build_train_op."
    message = (
        f"{listing(names)} is written here ({race.writer.name}) and read at {readers} ({reader.name}), "
        "with no order between the two. The step may use the old value or the new one."
    )
    return Finding("race", *place(race.writer), names, message, fix)
