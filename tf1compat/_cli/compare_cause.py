"""The report's `first_op`: two more runs, which trace the first difference to its cause."""

import re
from typing import Any, Dict, List, Optional, Tuple

from tf1compat import _catalog, _repairs
from tf1compat._cli import compare_runs
from tf1compat._compare import cause, traces


def _catalog_note(op: traces.Node) -> Optional[str]:
    """What the catalog says about the function that the user's statement calls to make `op`."""
    text = traces.statement(*op.lines[-1]).text if op.lines else ""
    for dotted in re.findall(r"[\w.]+(?= \()", text):
        parts = dotted.split(".")
        if parts[-1] in op.functions or (parts[-1][:1].isupper() and {"__call__", "__init__"} & set(op.functions)):
            for path in (".".join(parts[1:]), dotted, f"contrib.{dotted}"):
                name, entry = _catalog.lookup(path)
                if entry and entry.repair and _repairs.is_off(name):
                    return f"tf.{name}: TF1COMPAT_WITHOUT switches off its repair: {entry.repair}"
                if entry and entry.difference:
                    return f"tf.{name}: {entry.difference}"
    return None


def describe(found: cause.Cause, step: int) -> Dict[str, Any]:
    op = found.op
    where = "{}:{}".format(*op.lines[-1]) if op.lines else None
    named = {"name": op.name, "type": op.type, "where": where, "step": step, "gradient_of": op.gradient_of}
    return {**named, "iteration": None, **found.facts, "note": _catalog_note(op)}


def first_op(
    runs: compare_runs.Runs, python: Optional[str], differences: List[Dict[str, Any]], remarks: List[str]
) -> Tuple[Optional[Dict[str, Any]], bool]:
    """The op, and whether long sums may be to blame. Where there are differences and no op, a remark says why."""
    if not differences:
        return None, False
    traceable = [
        one for one in differences if one["kind"] == "fetch" or (one["kind"] == "variable" and "relative" in one)
    ]
    if not traceable:
        remarks.append("No op is named: what differs is a feed, a name or a shape, and not a value that ops compute.")
        return None, False
    if python is None:
        remarks.append(
            "To name the op at which the runs part, pass --reference PYTHON in place of --against: a record does not "
            "hold the values within a step."
        )
        return None, False
    wanted = {key: traceable[0][key] for key in ("step", "kind", "variable")}
    try:
        reference, here = runs.trace(python, wanted)
    except compare_runs.OwnFailure as error:
        remarks.append(f"No op is named: {error}")
        return None, False
    found = cause.find(here.folder, reference.folder, traceable[0].get("relative") or 0.0)
    failure = reference.failure or here.failure
    if not found and failure:
        remarks.append(f"No op is named: with tf1compat watching each of its tensors, the script {failure}")
    elif not found:
        remarks.append(
            f"No op is named: run again with each tensor watched, step {wanted['step']} shows no op at which "
            f"{wanted['variable']} parts. Look for a race, with `tf1compat check`, or for a write inside a function."
        )
    elif found.is_last:
        # The trace has only a variable's change.
        found = found._replace(facts={key: traceable[0].get(key, value) for key, value in found.facts.items()})
    return (describe(found, wanted["step"]), found.may_be_rounding) if found else (None, False)
