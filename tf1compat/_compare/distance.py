"""How far an array is from a recorded one. Like the recorder, this runs in the reference interpreter too."""

import numpy as np

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional  # noqa: F401

_CHUNK = 2**18
_STORED_AS = {"bfloat16": "float32", "string": "int64"}
_SPACING = {"bfloat16": 2.0**-7, "float16": 2.0**-10, "float32": 2.0**-23, "complex64": 2.0**-23}
_SPACING.update(float64=2.0**-52, complex128=2.0**-52)
#: Some sixteen roundings in single precision: more than two releases differ by, far less than training moves.
_NUDGE = 2.0**-19
_SIGNS = np.random.RandomState(0).randint(2, size=_CHUNK).astype("int8") * 2 - 1


def size_of(entry):
    # type: (Dict[str, Any]) -> int
    return int(np.prod(entry["shape"], dtype="int64"))


def stored_type(entry):
    # type: (Dict[str, Any]) -> Any
    return np.dtype(str(_STORED_AS.get(entry["dtype"], entry["dtype"]))).newbyteorder("<")


def nudged(chunk, dtype, direction):
    # type: (Any, str, int) -> Any
    """Each element a hair larger or smaller. The directions 1 and -1 mirror each other; 0 changes nothing."""
    if not direction or dtype not in _SPACING:
        return chunk
    factors = 1 + _SIGNS[: chunk.size] * (direction * max(_NUDGE, _SPACING[dtype]))
    # A whole number may be a label, a mask or a count.
    return np.where(chunk == np.round(chunk), chunk, chunk * factors).astype(chunk.dtype)


class _Norms(object):
    """The Euclidean norm and the largest element of an array that comes in pieces."""

    def __init__(self):
        # type: () -> None
        self._squares = self._largest = 0.0

    def add(self, magnitudes):
        # type: (Any) -> None
        self._squares += float(np.square(magnitudes).sum())
        self._largest = max(self._largest, float(magnitudes.max()))

    def both(self):
        # type: () -> Any
        return [self._squares**0.5, self._largest]


class Values(object):
    """The arrays of a record. Each is named by an entry: {"name", "dtype", "shape", "offset"}."""

    def __init__(self, path):
        # type: (str) -> None
        self._file = open(path, "rb")

    def _chunk(self, entry, start):
        # type: (Dict[str, Any], int) -> Any
        dtype = stored_type(entry)
        self._file.seek(entry["offset"] + start * dtype.itemsize)
        return np.frombuffer(self._file.read(min(_CHUNK, size_of(entry) - start) * dtype.itemsize), dtype)

    def read(self, entry, direction=0):
        # type: (Dict[str, Any], int) -> Any
        flat = np.empty(size_of(entry), stored_type(entry).newbyteorder("="))
        for start in range(0, flat.size, _CHUNK):
            flat[start : start + _CHUNK] = nudged(self._chunk(entry, start), entry["dtype"], direction)
        return flat.reshape(entry["shape"])

    def distance(self, array, entry, base=None, direction=0):
        # type: (Any, Dict[str, Any], Optional[Dict[str, Any]], int) -> Dict[str, Any]
        """`error` is what is left of the difference beyond the last digit, `scale` the size of the recorded value.

        With `base`, the value from which both runs set out, `scale` is the size of the recorded change.
        """
        flat, error, scale = array.reshape(-1), _Norms(), _Norms()
        result = {"largest": 0.0}  # type: Dict[str, Any]
        wide = "complex128" if flat.dtype.kind == "c" else "float64"
        spacing = _SPACING.get(entry["dtype"], 0.0)
        with np.errstate(all="ignore"):
            for start in range(0, flat.size, _CHUNK):
                own, recorded = flat[start : start + _CHUNK], self._chunk(entry, start)
                stored_origin = self._chunk(base, start) if base else np.zeros(1, own.dtype)
                origin, wanted = stored_origin.astype(wide), recorded.astype(wide)
                change = np.abs(wanted - origin)
                scale.add(np.where(np.isfinite(change), change, 0))
                if np.array_equal(own, recorded) and not (base and direction):
                    continue
                moved = own.astype(wide)
                if base and direction:
                    moved -= np.nan_to_num(nudged(stored_origin, entry["dtype"], direction) - origin)
                gap = np.abs(moved - wanted)
                if not spacing:
                    # Large whole numbers may be apart by less than a float shows.
                    gap = np.maximum(gap, own != recorded)
                unordered = ~np.isfinite(gap)
                if unordered.any():
                    agree = (own == recorded) | (np.isnan(own) & np.isnan(recorded))
                    gap[unordered] = np.where(agree[unordered], 0, np.inf)
                last_digits = 2 * spacing * np.maximum(np.abs(wanted), np.abs(origin)) + (1e-37 if spacing else 0)
                error.add(np.where(unordered, gap, np.fmax(gap - last_digits, 0)))
                worst = int(gap.argmax())
                if gap[worst] > result["largest"]:
                    index = [int(n) for n in np.unravel_index(start + worst, array.shape)] if array.ndim else []
                    pair = [np.real(values[worst]).item() for values in (recorded, own)]
                    result = {"largest": float(gap[worst]), "index": index, "reference": pair[0], "here": pair[1]}
        return dict(result, error=error.both(), scale=scale.both(), is_change=bool(base))
