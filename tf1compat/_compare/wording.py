"""A report in words, for the terminal and for the page."""

import math
import os
from typing import Any, Dict, List, Sequence

Report = Dict[str, Any]

_KINDS = {"variable": "variable", "fetch": "fetched value", "input": "fed value", "call": "the"}
_MOST_NAMED = 4


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _when(step: int) -> str:
    return f"at step {step}" if step else "at step 0, before training"


def amount(difference: Dict[str, Any]) -> str:
    """What follows the name."""
    if "problem" in difference:
        return difference["problem"]
    relative = difference["relative"]
    share = f", {100 * relative:.3g}% of its {difference['relative_to']}" if math.isfinite(relative) else ""
    place = f" at {difference['index']}" if difference["index"] else ""
    values = f"{difference['here']:.9g} for the reference's {difference['reference']:.9g}{place}"
    return f"differs by {difference['difference']:.3g}{share} ({values})"


def place(difference: Dict[str, Any]) -> str:
    """`file:line`, relative to the working directory where the file lies in it."""
    where = difference["where"] or ""
    return where[len(os.getcwd()) + 1 :] if where.startswith(os.getcwd() + os.sep) else where


def finding(difference: Dict[str, Any]) -> str:
    prefix = f"{place(difference)}: " if difference["where"] else ""
    what = f"{_KINDS[difference['kind']]} {difference['variable']}"
    return f"{prefix}step {difference['step']}: {what} {amount(difference)}"


def cause(report: Report) -> List[str]:
    """The lines about `first_op`."""
    op = report.get("first_op")
    if not op:
        return []
    prefix = f"{place(op)}: " if op["where"] else ""
    what = "the constant" if op["type"] == "Const" else f"the {op['type']} op"
    what += f" {op['name']}" + (f", in the gradient of {op['gradient_of']}," if op["gradient_of"] else "")
    when = "" if op["iteration"] is None else f" in iteration {op['iteration']}"
    said = f"{prefix}cause, {_when(op['step']).partition(',')[0]}{when}: {what} {amount(op)}"
    return [said, *filter(None, [op["note"]])]


def headline(report: Report) -> str:
    first = report["first_difference"]
    if first:
        return f"Different: first {_when(first['step'])}, in {first['variable']}."
    if report["verdict"] == "not repeatable":
        first = report["noise"]["not_repeatable"][0]
        return (
            f"The reference is not repeatable: two of its own runs part {_when(first['step'])}, in "
            f"{first['variable']}. Nothing can be blamed on the migration, or cleared."
        )
    random = {(one["kind"], one["variable"]) for one in report["noise"]["not_repeatable"]}
    kinds = [value["kind"] for value in report["values"] if (value["kind"], value["name"]) not in random]
    what = f"{counted(kinds.count('variable'), 'variable')} and {counted(kinds.count('fetch'), 'fetched value')}"
    if not report["steps"]:
        return f"Match: {what} agree. The script made no training step."
    return f"Match: {what} agree over {counted(report['steps'], 'training step')}."


def subject(report: Report) -> str:
    reference, here = report["reference"], report["here"]
    return (
        f"{' '.join(report['script'])}: TensorFlow {here['tensorflow']} (Python {here['python']}) against "
        f"{reference['tensorflow']} (Python {reference['python']})"
    )


def notes(report: Report) -> List[str]:
    """What qualifies the verdict."""
    noise, said = report["noise"], []
    kinds = {difference["kind"] for difference in report["differences"]}
    if "input" in kinds:
        outcome = "everything else matches" if kinds == {"input"} else "other values differ too"
        said.append(f"The script's Python code feeds other values here. Given the reference's, {outcome}.")
    if noise["not_repeatable"]:
        names = _listed([one["variable"] for one in noise["not_repeatable"]])
        said.append(
            f"These are not repeatable in the reference: {names}. Look for input queues with several threads or a "
            "shuffle of their own, py_func or constants that use the clock or an unseeded generator, GPU kernels, and "
            "the races that `tf1compat check` finds."
        )
    elif noise["run_to_run"]:
        said.append(f"Two runs of the reference are apart by up to {noise['run_to_run']:.2g}, relatively.")
    else:
        said.append("Two runs of the reference agree to the last digit.")
    if noise["replaced"]:
        said.append(
            f"These feeds or initial values are not repeatable in the reference, so the recorded ones were used "
            f"unchecked: {_listed([one['variable'] for one in noise['replaced']])}."
        )
    if noise["rounding_only"]:
        said.append(f"Moved by rounding noise, in the reference too: {_listed(noise['rounding_only'])}.")
    if noise["within_noise"] and report["verdict"] == "match":
        said.append(
            f"Apart at most steps, by up to {max(noise['within_noise'].values()):.2g} relatively: "
            f"{_listed(list(noise['within_noise']))}. Rounding can move them as far in the reference, so a fault of "
            "that size would pass. A smaller batch has fewer near-ties, and shows more."
        )
    said += [f"The reference's loss {loss['name']} is not finite." for loss in report["losses"] if not loss["finite"]]
    if report["unpaired_calls"]:
        said.append(f"Made by one run only, and not compared: {counted(report['unpaired_calls'], 'session call')}.")
    if not report["reference"]["tensorflow"].startswith("1.15"):
        said.append(f"The reference is TensorFlow {report['reference']['tensorflow']}, not 1.15.")
    return said + report["remarks"]
