"""Turns measurements into a verdict. It reads them a step at a time, and keeps a fixed amount for each name."""

import collections
import itertools
import math
from pathlib import Path
from typing import Any, DefaultDict, Dict, Iterator, List, Optional, Sequence, Set, Tuple

from tf1compat._compare.record import lines

Line = Dict[str, Any]
Key = Tuple[str, str]
Pair = Tuple[float, float]

#: What two correct implementations may differ by: a share of a variable's change or first value, or of another value.
_SHARE_OF_VARIABLE, _SHARE_OF_VALUE, _SHARE_IN_HALF_PRECISION = 1e-4, 1e-5, 2e-2
#: A difference counts from this many times the reference's own noise.
_ABOVE_NOISE = 4
#: A repeat that strays by this many times the allowance above has not repeated.
_UNREPEATABLE = 10
#: The size of what is random, or is nothing but rounding, is poorly known from a few runs.
_ABOVE_RANDOMNESS = 100
#: Where noise is this share of a change, the size of the change says nothing about the size of the noise.
_MOSTLY_NOISE = 0.25
#: Steps are merged so that a curve has no more points than this.
_MOST_POINTS = 200
_ORDER_WITHIN_A_STEP = ("input", "variable", "fetch", "call")
_NO_NOISE = (0.0, 0.0)


def _allowance(line: Line) -> Pair:
    """For the Euclidean norm of the error, and for its largest element."""
    if not line["dtype"].startswith(("float", "bfloat", "complex")):
        return _NO_NOISE
    share = _SHARE_OF_VARIABLE if line["kind"] == "variable" else _SHARE_OF_VALUE
    share = _SHARE_IN_HALF_PRECISION if line["dtype"].endswith("float16") else share
    return share * line["scale"][0], share * line["scale"][1]


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole and part != math.inf else math.inf if part else 0.0


def _excess(line: Line, noise: Pair = _NO_NOISE, times: float = _ABOVE_NOISE) -> float:
    """The error as a multiple of what is tolerated."""
    if "problem" in line:
        return math.inf
    if noise[0] > _MOSTLY_NOISE * line["scale"][0]:
        times = _ABOVE_RANDOMNESS
    limits = (allowed + times * own for allowed, own in zip(_allowance(line), noise))
    return max(0.0 if limit == math.inf else _ratio(error, limit) for error, limit in zip(line["error"], limits))


def _larger(one: Sequence[float], other: Sequence[float]) -> Pair:
    return max(one[0], other[0]), max(one[1], other[1])


def _measurements(path: Path) -> Iterator[Line]:
    return (line for line in lines(path) if "error" in line or "problem" in line)


def needs_nudged_runs(measured: Path) -> bool:
    """Whether anything differs by more than is allowed whatever the noise."""
    return any("error" in line and line["kind"] != "input" and _excess(line) > 1 for line in lines(measured))


def _is_replaced(line: Line) -> bool:
    """Feeds and initial values: where they do not repeat, the recorded ones still make the steps comparable."""
    return line["kind"] == "input" or (line["kind"] == "variable" and line["step"] == 0 and "error" in line)


class _Noise:
    """What the reference's further runs say about each value."""

    def __init__(self, repeat: Path, nudged: Sequence[Path]) -> None:
        #: The first line that shows it, for each value that does not repeat.
        self.unrepeatable: Dict[Key, Line] = {}
        self.replaced: Dict[Key, Line] = {}
        #: The most that the repeat strayed, relative to the value or its change.
        self.run_to_run = 0.0
        #: The most that a value ever strayed: as it is, and relative to its scale.
        self._most: DefaultDict[Key, Pair] = collections.defaultdict(lambda: _NO_NOISE)
        self._most_relative: DefaultDict[Key, Pair] = collections.defaultdict(lambda: _NO_NOISE)
        for line in _measurements(repeat):
            if _excess(line) > (1 if _is_replaced(line) else _UNREPEATABLE):
                (self.replaced if _is_replaced(line) else self.unrepeatable).setdefault(_key(line), line)
            if "error" in line and not _is_replaced(line):
                self.run_to_run = max(self.run_to_run, _ratio(line["error"][0], line["scale"][0]))
        for line in itertools.chain(*map(self._errors, (repeat, *nudged))):
            relative = [_ratio(error, scale) if scale else 0.0 for error, scale in zip(line["error"], line["scale"])]
            self._most[_key(line)] = _larger(self._most[_key(line)], line["error"])
            self._most_relative[_key(line)] = _larger(self._most_relative[_key(line)], relative)
        self._streams = [itertools.chain(self._errors(path), [{"step": math.inf}]) for path in (repeat, *nudged)]
        self._heads = [next(stream) for stream in self._streams]
        self._step, self._in_step = -1, {}  # type: int, Dict[Key, Pair]

    @staticmethod
    def _errors(path: Path) -> Iterator[Line]:
        return (line for line in lines(path) if "error" in line and not _is_replaced(line))

    def at_its_step(self, line: Line) -> Pair:
        """To be asked in the order of the steps."""
        if line["step"] != self._step:
            self._step, self._in_step = line["step"], {}
            for number, stream in enumerate(self._streams):
                while self._heads[number]["step"] <= self._step:
                    head, self._heads[number] = self._heads[number], next(stream)
                    if head["step"] == self._step:
                        self._in_step[_key(head)] = _larger(self._in_step.get(_key(head), _NO_NOISE), head["error"])
        return _NO_NOISE if _is_replaced(line) else self._in_step.get(_key(line), _NO_NOISE)

    def at_worst(self, line: Line) -> Pair:
        """A near-tie in a ReLU or a pooling may tip at any step, not only where the noise runs saw one."""
        if _is_replaced(line) or "problem" in line:
            return _NO_NOISE
        shares, scale = self._most_relative[_key(line)], line["scale"]
        if _key(line) in self.unrepeatable or shares[0] > _MOSTLY_NOISE or not scale[0]:
            return self._most[_key(line)]
        return shares[0] * scale[0], shares[1] * scale[1]


def _key(line: Line) -> Key:
    return line["kind"], line["name"]


def describe(line: Line) -> Dict[str, Any]:
    """A measurement as the report shows it."""
    found = {"step": line["step"], "variable": line["name"], "kind": line["kind"], "where": line.get("where")}
    if "problem" in line:
        return {**found, "problem": line["problem"]}
    found.update(difference=line["largest"], relative=_ratio(line["error"][0], line["scale"][0]))
    found["relative_to"] = "change" if line["is_change"] else "value"
    if line["dtype"] == "string":
        return {**found, "problem": "holds other text", "difference": None, "relative": None}
    return {**found, **{key: line.get(key) for key in ("index", "reference", "here")}}


class _History:
    """One variable, input or fetched value over the steps."""

    def __init__(self) -> None:
        self.points: Dict[int, Dict[str, Any]] = {}
        self.first_certain: Optional[Line] = None
        self.first_suspect: Optional[Line] = None
        self.seen = self.suspect = 0
        #: At how many steps only the noise has excused an error, and the largest such error, relatively.
        self.excused, self.most_excused = 0, 0.0
        self.is_unjudged = self.is_rounding_noise = False

    def is_steadily_excused(self) -> bool:
        """A small fault looks so, where a nudge tips a tie at each step."""
        return 2 * self.excused > self.seen > 0 and not self.is_rounding_noise and not self.first_difference()

    def first_difference(self) -> Optional[Line]:
        """What is above the noise of its own step counts if it is so at most steps: ties do not tip that regularly."""
        return self.first_suspect if self.suspect >= 3 and 2 * self.suspect > self.seen else self.first_certain


def _weigh(line: Line, history: _History, noise: _Noise) -> float:
    """Notes the line in its history, and returns its error as a multiple of what is tolerated."""
    local, key = noise.at_its_step(line), _key(line)
    worst = _larger(local, noise.at_worst(line))
    if _is_replaced(line) and key in noise.replaced:
        return 0.0
    # Randomness reaches counts and accuracies, which one repeat may happen to leave unchanged.
    is_beyond_judging = line["kind"] != "variable" and not _is_replaced(line) and bool(noise.unrepeatable)
    if is_beyond_judging or ("problem" in line and key in noise.unrepeatable):
        excess = 0.0
        history.is_unjudged |= _excess(line, worst) > 1
    elif key in noise.unrepeatable:
        excess = _excess(line, worst, _ABOVE_RANDOMNESS)
    else:
        excess = _excess(line, worst)
        history.seen += "problem" in line or line["scale"][0] > 0
        if _excess(line, local) > 1:
            history.suspect += 1
            history.first_suspect = history.first_suspect or line
    if excess > 1:
        history.first_certain = history.first_certain or line
    elif _excess(line) > 1:
        history.excused += 1
        if "error" in line:
            history.most_excused = max(history.most_excused, _ratio(line["error"][0], line["scale"][0]))
        history.is_rounding_noise |= bool(line.get("is_change")) and local[0] > _MOSTLY_NOISE * line["scale"][0]
    return excess


def judge(measured: Path, repeat: Path, nudged: Sequence[Path], steps: int) -> Dict[str, Any]:
    """The part of the report that comes from the measurements of the run here, and of the reference's further runs."""
    noise = _Noise(repeat, nudged)
    histories: DefaultDict[Key, _History] = collections.defaultdict(_History)
    losses: DefaultDict[str, Dict[int, Line]] = collections.defaultdict(dict)
    stride, unpaired = math.ceil(max(steps, 1) / _MOST_POINTS), 0
    not_finite: Set[str] = set()
    for line in lines(measured):
        bucket = math.ceil(line["step"] / stride)
        if line["kind"] == "unpaired":
            unpaired += 1
        elif line["kind"] == "loss":
            losses[line["name"]][bucket] = {key: line[key] for key in ("step", "reference", "here")}
            not_finite.update([] if math.isfinite(line["reference"]) else [line["name"]])
        else:
            history = histories[_key(line)]
            excess = _weigh(line, history, noise)
            relative = _ratio(line["error"][0], line["scale"][0]) if "error" in line else math.inf
            point = {"step": line["step"], "difference": line.get("largest"), "relative": relative, "excess": excess}
            kept = history.points.setdefault(bucket, point)
            history.points[bucket] = max(kept, point, key=lambda one: (one["excess"], one["relative"]))

    firsts = {key: history.first_difference() for key, history in histories.items()}
    differing: List[Line] = [line for line in firsts.values() if line]
    differing.sort(key=lambda line: (line["step"], _ORDER_WITHIN_A_STEP.index(line["kind"]), "problem" not in line))
    excused = {key for key, history in histories.items() if history.excused}
    if steps and all(kind == "fetch" for kind, _ in noise.unrepeatable):
        # A random value that training does not depend on leaves the rest to be judged.
        excused = {key for key in excused - set(noise.unrepeatable) if histories[key].is_unjudged}
    is_undecided = bool(noise.unrepeatable and excused)
    return {
        "verdict": "different" if differing else "not repeatable" if is_undecided else "match",
        "first_difference": describe(differing[0]) if differing else None,
        "differences": [describe(line) for line in differing],
        "noise": {
            "run_to_run": noise.run_to_run,
            "not_repeatable": [describe(line) for line in noise.unrepeatable.values()],
            "replaced": [describe(line) for line in noise.replaced.values()],
            "rounding_only": [
                key[1] for key, one in histories.items() if one.is_rounding_noise and key not in noise.unrepeatable
            ],
            "within_noise": {key[1]: one.most_excused for key, one in histories.items() if one.is_steadily_excused()},
        },
        "unpaired_calls": unpaired,
        "losses": [
            {"name": name, "finite": name not in not_finite, "points": list(points.values())}
            for name, points in losses.items()
        ],
        "values": [
            {"kind": key[0], "name": key[1], "differs": bool(firsts[key]), "points": list(history.points.values())}
            for key, history in histories.items()
        ],
    }
