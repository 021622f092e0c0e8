"""Whether two outcomes of the same steps differ by no more than rounding can explain."""

from typing import Dict, List, Optional

import numpy as np

Outcome = Dict[str, np.ndarray]

_OF_A_SCALAR = 1e-4
# Rounding can tip a ReLU or a max pool, which moves a gradient by far more than it moves a loss.
_OF_AN_ARRAY = 5e-3
_TIMES_THE_NOISE = 8


def _is_inexact(value: np.ndarray) -> bool:
    return np.asarray(value).dtype.kind in "fc"


def _norm(value: np.ndarray) -> float:
    return float(np.linalg.norm(np.abs(value[np.isfinite(value)]).astype(np.float64)))


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    first, second = np.atleast_1d(first, second)
    if first.shape != second.shape or not np.array_equal(np.isfinite(first), np.isfinite(second)):
        return np.inf
    with np.errstate(all="ignore"):
        return _norm(first - second if _is_inexact(first) else first.astype(np.float64) - second)


def nudged(variables: Outcome, seed: int) -> Outcome:
    """Each weight moved by about its last bit."""
    random = np.random.RandomState(seed)
    result = dict(variables)
    for name, value in variables.items():
        if _is_inexact(value) and np.size(value) > 1:
            signs = random.randint(-1, 2, value.shape, np.int8)
            result[name] = value + value * signs * np.finfo(value.dtype).eps
    return result


def allowances(variables: Outcome, expected: Outcome, noisy: List[Outcome]) -> Dict[str, float]:
    """How far each number or array may lie from `expected`. A variable is judged by its update, not by its size.

    `noisy` are outcomes from nudged variables: under Adam, some weights move on rounding noise alone. Under
    TF32, the outcome in float32 is among them: it shows what that rounding does to this very step.
    """
    allowed = {}
    for key, value in expected.items():
        value = np.atleast_1d(value)
        # Text, such as a serialized summary, holds the same numbers over again.
        if value.dtype.kind in "OSU":
            continue
        allowed[key] = _TIMES_THE_NOISE * max(_distance(other[key], value) for other in noisy)
        if _is_inexact(value):
            before = variables.get(key.partition(" ")[2])
            scale = _norm(value) if before is None else min(_norm(value), _distance(value, before))
            share = _OF_A_SCALAR if value.size == 1 else _OF_AN_ARRAY
            allowed[key] += share * scale + 4 * float(np.finfo(value.dtype).eps) * _norm(value)
    return allowed


def first_difference(found: Outcome, expected: Outcome, allowed: Dict[str, float]) -> Optional[str]:
    """The name of a tensor or variable that lies too far off."""
    for key, allowance in allowed.items():
        distance = _distance(found[key], expected[key])
        if distance > allowance or distance == np.inf:
            return key.partition(" ")[2]
    return None
