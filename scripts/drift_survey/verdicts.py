"""Judges what one call came to on 1.15 and here."""

import re
from pathlib import Path

import numpy as np

#: Kinds of difference that old code cannot have relied on, or that docs/differences.md lists for all names at once.
ACCEPTED = "works where 1.15 raised"
SHARPER = "knows more of a static shape"
CRASHED = "1.15 died"
LONGER = "a class or raw op has gained optional parameters"
REFUSED = "refuses a wrong call with another class of error"
GENERAL = (ACCEPTED, SHARPER, CRASHED, LONGER, REFUSED)

_KNOWN = [line.split(" | ") for line in Path(__file__).with_name("known.txt").read_text().splitlines() if " | " in line]


def is_known(kind, subject):
    """Whether known.txt has this kind of difference for this call or member."""
    return any(kind.startswith(listed) and re.match(pattern, subject) for listed, pattern in _KNOWN)


def _is_optional(parameter):
    return "=" in parameter or parameter[0] == "*"


def judge_function(path, old, new):
    """The kind of difference between two signatures, or None."""
    if path.startswith("raw_ops.") and old["parameters"] != new["parameters"]:
        # They take arguments by name only.
        kept = {parameter.partition("=")[0] for parameter in new["parameters"]}
        if all(each in new["parameters"] or each in kept for each in old["parameters"]):
            return LONGER
    if old["parameters"] != new["parameters"]:
        return "signature"
    return "annotations" if new["is_annotated"] > old["is_annotated"] else None


def judge_member(name, old, members):
    """Likewise for a class's member, given its parameters on 1.15 and all the members here."""
    if name not in members:
        return "missing member"
    new = members[name]
    if old is None or new is None or old == new:
        return None
    named = [parameter for parameter in old if parameter[0] != "*"]
    # A parameter may have gained a default.
    is_kept = len(new) >= len(named) and all(one in (other, other.partition("=")[0]) for one, other in zip(named, new))
    return LONGER if is_kept and all(map(_is_optional, new[len(named) :])) else "signature"


def _knows_more(old, new):
    return old is None or (new is not None and len(old) == len(new) and all(a in (None, b) for a, b in zip(old, new)))


def _is_close(old, new, is_half):
    if old["shape"] != new["shape"]:
        return False
    if not all(isinstance(item, float) for item in old["items"] + new["items"]):
        return old["items"] == new["items"]
    tolerance = 2e-2 if is_half else 1e-4
    return np.allclose(old["items"], new["items"], tolerance, tolerance / 5, equal_nan=True)


def _of_errors(old, new):
    if "error" not in old:
        return "raises where 1.15 worked"
    if old["error"] == ["abort"]:
        return CRASHED
    if "error" not in new:
        return ACCEPTED
    return None if old["error"][0] in new["error"] else REFUSED


def judge(call, old, new):
    """The kind of difference, or None."""
    if "error" in old or "error" in new:
        return _of_errors(old, new)
    if len(old["static"]) != len(new["static"]):
        return "structure"
    changed = [(one, other) for one, other in zip(old["static"], new["static"]) if one != other]
    if any(isinstance(one, str) or isinstance(other, str) for one, other in changed):
        return "structure"
    if any(one[0] != other[0] for one, other in changed):
        return "dtype"
    if ("values" in old) != ("values" in new):
        return "state"
    values = zip(old.get("values", []), new.get("values", []))
    if not all(_is_close(one, other, "float16" in call) for one, other in values):
        return "value"
    if not all(_knows_more(one[1], other[1]) for one, other in changed):
        return "static shape"
    return SHARPER if changed else None


def brief(outcome):
    if "error" in outcome:
        return f"{outcome['error'][0]} ({outcome['stage']}): {outcome['message']}"
    values = [[value["shape"], value["items"][:6]] for value in outcome.get("values", [])]
    return f"{outcome['static']} {values}"[:240]
