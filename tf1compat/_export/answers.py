"""What the original answers, and how far another model's answers are from that."""

from typing import Dict, List, NamedTuple, Optional, Sequence

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._export import samples
from tf1compat._export.original import Original, cause
from tf1compat._export.samples import Arrays
from tf1compat._export.signatures import Signature
from tf1compat._types import Session

# A draw among a few classes often comes out the same twice.
_REPEATS = 5


class Answer(NamedTuple):
    inputs: Arrays
    outputs: Arrays
    #: The outputs that change from call to call.
    varying: List[str]


class Difference(NamedTuple):
    largest: float
    #: What is wrong, if the two do not agree.
    fault: Optional[str] = None


def as_array(value: object) -> np.ndarray:
    """Each runtime has its own type for strings."""
    array = np.asarray(value, object if isinstance(value, (bytes, str)) else None)
    if array.dtype.kind not in "OSU":
        return array
    return np.array([tf.compat.as_bytes(each) for each in array.ravel().tolist()], object).reshape(array.shape)


def _tells_nothing(outputs: Arrays) -> bool:
    return not any(np.isfinite(each).any() if each.dtype.kind in "fc" else each.size for each in outputs.values())


def _call(session: Session, signature: Signature, inputs: Arrays) -> Arrays:
    outputs = session.run(signature.outputs, {signature.inputs[key]: value for key, value in inputs.items()})
    return {key: as_array(value) for key, value in outputs.items()}


def of(original: Original, signature: Signature, given: Arrays, words: Sequence[bytes]) -> Answer:
    """The first call after loading. Inputs that are not given are drawn."""
    tensors = {key: original.graph.get_tensor_by_name(name) for key, name in signature.inputs.items()}
    is_drawn = set(given) != set(tensors)
    failures = []
    for sizes in samples.GUESSES if is_drawn else samples.GUESSES[:1]:
        batch = next((len(value) for value in given.values() if value.ndim), sizes.batch)
        inputs = {**samples.Seeded(sizes._replace(batch=batch), words).inputs(tensors), **given} if is_drawn else given
        # A call that fails may have drawn numbers or changed a variable.
        with original.session() as session:
            try:
                outputs = _call(session, signature, inputs)
                later = [_call(session, signature, inputs) for _ in range(_REPEATS * original.is_random)]
            except (tf.errors.OpError, ValueError) as error:
                failures.append(cause(error))
                continue
        if not _tells_nothing(outputs):
            varying = [key for key in outputs if any(difference(outputs[key], each[key], 1e-6).fault for each in later)]
            return Answer(inputs, outputs, varying)
        failures.append("its outputs are empty or not finite, which would prove nothing")
    raise errors.InvalidValueError(
        f"the original fails on {'seeded inputs' if is_drawn else 'the sample'}: {failures[0]}."
        + (f"\nPass real ones with --sample, in an .npz file that holds {', '.join(tensors)}." if is_drawn else "")
    )


def difference(expected: np.ndarray, found: np.ndarray, tolerance: float) -> Difference:
    """Floats may differ by `tolerance` of their size, or of the array's usual size if that is more. Others may not."""
    if expected.shape != found.shape or expected.dtype != found.dtype:
        return Difference(np.inf, f"is {found.dtype} {list(found.shape)}, not {expected.dtype} {list(expected.shape)}")
    if expected.dtype.kind in "Obiu":
        wrong = int(np.sum(expected != found))
        return Difference(np.inf, f"differs in {wrong} of {expected.size} values") if wrong else Difference(0)
    tolerance *= {1: 1000, 2: 100}.get(expected.dtype.itemsize, 1)
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    old, new = expected.astype(wide).ravel(), found.astype(wide).ravel()
    finite = np.isfinite(old) & np.isfinite(new)
    if not np.array_equal(old[~finite], new[~finite], equal_nan=True):
        return Difference(np.inf, "has NaN or infinity in other places")
    if not finite.any():
        return Difference(0)
    gaps, sizes = np.abs(old[finite] - new[finite]), np.abs(old[finite])
    # Not the largest value: a mask of -1e9 would excuse anything.
    usual = max(min(1.0, sizes.max()), np.median(sizes))
    agrees = np.all(gaps <= tolerance * np.maximum(sizes, usual))
    return Difference(float(gaps.max()), None if agrees else f"differs by up to {gaps.max():.3g}")


def differences(answer: Answer, outputs: Arrays, tolerance: float, skip: Sequence[str]) -> Dict[str, Difference]:
    missing = Difference(np.inf, "is missing")
    return {
        key: difference(expected, as_array(outputs[key]), tolerance) if key in outputs else missing
        for key, expected in answer.outputs.items()
        if key not in skip or key not in outputs
    }
