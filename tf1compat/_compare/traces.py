"""Reads what `taps` wrote, and says how far a tensor of one run is from one of the other."""

import functools
import json
import math
import os
import tokenize
from pathlib import Path
from typing import Any, Dict, Iterator, List, NamedTuple, Optional

import numpy as np

from tf1compat._compare.taps import SUMS

Run = Dict[str, Any]
#: Below this share of a tensor's length, two releases only round differently.
ROUNDING = 2e-6
HALF_PRECISION = 2e-3


class Statement(NamedTuple):
    first_line: int
    text: str


@functools.lru_cache(maxsize=None)
def statements(path: str) -> Dict[int, Statement]:
    """By line. Pythons disagree on which line of a long statement makes a call. Tokens serve for Python 2 too."""
    found: Dict[int, Statement] = {}
    tokens: List[tokenize.TokenInfo] = []
    try:
        with open(path, "rb") as file:
            for token in tokenize.tokenize(file.readline):
                if token.type == tokenize.NEWLINE and tokens:
                    whole = Statement(tokens[0].start[0], " ".join(one.string for one in tokens).replace(" . ", "."))
                    found.update(dict.fromkeys(range(whole.first_line, token.end[0] + 1), whole))
                    tokens = []
                elif token.type in (tokenize.NAME, tokenize.OP):
                    tokens.append(token)
    except (OSError, SyntaxError, ValueError, tokenize.TokenError):
        pass
    return found


def statement(path: str, line: int) -> Statement:
    return statements(path).get(line, Statement(line, ""))


def _length(numbers: np.ndarray) -> float:
    return float(np.linalg.norm(numbers[np.isfinite(numbers)].astype("float64")))


class Node:
    """A tensor, with a run for each time that it was computed."""

    def __init__(self, facts: Dict[str, Any], folder: str, numbers: np.ndarray) -> None:
        self.name: str = facts["name"]
        self.type: str = facts["type"]
        self.order: int = facts["order"]
        self.loop: Optional[str] = facts["loop"]
        self.runs: List[Run] = facts["runs"]
        self.is_long_sum: bool = facts.get("is_long_sum", False)
        self.functions: List[str] = facts["functions"]
        self.gradient_of: Optional[str] = facts["gradient_of"]
        self.lines = [(os.path.normpath(os.path.join(folder, path)), line) for path, line in facts["lines"]]
        #: What the same code gives on both sides. None for what belongs to no line.
        self.place = None if facts["is_glue"] else tuple((at[0], statement(*at).first_line) for at in self.lines)
        self.size: int = self.runs[0]["size"] if self.runs else 0
        self.inputs: List[Node] = []
        self._numbers = numbers
        #: Of all its runs together. Tensors that agree have nearly the same.
        self.length = math.sqrt(sum(_length(self.digest(run)) ** 2 for run in self.runs))

    def shares_statement(self, other: "Node") -> bool:
        return other.place in (None, self.place)

    @property
    def kind(self) -> str:
        """Its type, without the version that releases add."""
        return self.type.rstrip("0123456789").rstrip("V").replace("Resource", "")

    def _read(self, offset: int, dtype: str, count: int) -> np.ndarray:
        return self._numbers[offset : offset + count * np.dtype(dtype).itemsize].view(dtype)

    def elements(self, run: Run, stride: int) -> np.ndarray:
        kept = self._read(run["offset"], run["dtype"], math.ceil(run["size"] / run["stride"]))
        return kept[:: stride // run["stride"]]

    def digest(self, run: Run) -> np.ndarray:
        return self._read(run["sums"], "float64", SUMS) if "sums" in run else self.elements(run, 1)


class Trace(NamedTuple):
    trains: bool
    result: Node


def read(folder: Path) -> Iterator[Trace]:
    for number in range(1, len(list(folder.glob("trace-*.json"))) + 1):
        facts = json.loads((folder / f"trace-{number}.json").read_text())
        stored = folder / "tensors.bin"
        numbers = np.asarray(np.memmap(stored, mode="r")) if stored.stat().st_size else np.zeros(0, "uint8")
        nodes = {name: Node(node, facts["folder"], numbers) for name, node in facts["nodes"].items()}
        for name, node in nodes.items():
            # What lies in a branch that was not taken has no runs.
            node.inputs = [nodes[source] for source in facts["nodes"][name]["inputs"] if nodes[source].runs]
        yield Trace(facts["trains"], nodes["result"])


def _apart(own: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        gaps = np.abs(own.astype("float64") - theirs.astype("float64"))
    gaps[np.isnan(gaps)] = math.inf
    gaps[(own == theirs) | ((own != own) & (theirs != theirs))] = 0
    return gaps


def _gap(here: Node, reference: Node, own: Run, theirs: Run) -> float:
    if (own["size"], own.get("not_finite")) != (theirs["size"], theirs.get("not_finite")):
        return 1.0
    digests = here.digest(own), reference.digest(theirs)
    error = float(np.linalg.norm(_apart(*digests)))
    if not error:
        return 0.0
    if error == math.inf or "f" not in own["dtype"]:
        return 1.0
    gap = error / (max(map(_length, digests)) or error)
    return 0.0 if own["dtype"].endswith("f2") and gap < HALF_PRECISION else gap


def gaps(here: Node, reference: Node) -> List[float]:
    """For each run, the error as a share of the tensor's length. 1 where that makes no sense, and for a missing run."""
    found = [_gap(here, reference, own, theirs) for own, theirs in zip(here.runs, reference.runs)]
    return found + [1.0] * (len(here.runs) != len(reference.runs))


def values(here: Node, reference: Node, number: int) -> Dict[str, Any]:
    """Where their run `number` is farthest apart, in the keys of a difference in the report."""
    if number >= min(len(here.runs), len(reference.runs)):
        return {"problem": f"is computed {len(here.runs)} times here and {len(reference.runs)} times in the reference"}
    own, theirs = here.runs[number], reference.runs[number]
    if own["size"] != theirs["size"]:
        return {"problem": f"has the shape {own['shape']} here and {theirs['shape']} in the reference"}
    stride = max(own["stride"], theirs["stride"])
    both = here.elements(own, stride), reference.elements(theirs, stride)
    apart = _apart(*both)
    if not apart.any():
        return {"problem": "differs in elements other than those that were kept of it"}
    worst = int(apart.argmax())
    # A complex number is stored as two.
    position = worst * stride * int(np.prod(own["shape"])) // own["size"]
    return {
        "difference": float(apart[worst]),
        "relative": _gap(here, reference, own, theirs),
        "relative_to": "value",
        "index": [int(n) for n in np.unravel_index(position, own["shape"])] if own["shape"] else [],
        "here": both[0][worst].item(),
        "reference": both[1][worst].item(),
    }
