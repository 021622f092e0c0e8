"""Adapters for SciPy functions that no longer take or return what they did in 1.1. See `numpy_calls` for the form."""

import collections
import inspect
from typing import Optional, Tuple

import numpy as np

from tf1compat._neighbours.kinds import Argument, Array, ArrayLike, Function, Namespace, Note

ModeResult = collections.namedtuple("ModeResult", ["mode", "count"])  # type: ignore[misc]


def _by_name(names: str, arguments: Tuple[object, ...], options: Namespace) -> Namespace:
    """All arguments by name, given the order that they had in SciPy 1.1."""
    return {**dict(zip(names.split(), arguments)), **options}


def mode(real: Function, note: Note) -> Function:
    def adapted(a: ArrayLike, axis: Optional[int] = 0, nan_policy: str = "propagate", **options: object) -> Array:
        if options:  # `keepdims`: the caller knows the new function
            return real(a, axis, nan_policy, **options)
        note("keeps the reduced axis")
        values = np.asarray(a)
        if axis is None or values.ndim == 0:
            values, axis = values.ravel(), 0
        if values.dtype.kind in "iuf":
            return real(values, axis, nan_policy, keepdims=True)
        labels, codes = np.unique(values, return_inverse=True)
        commonest, count = real(codes.reshape(values.shape), axis, keepdims=True)
        return ModeResult(labels[commonest], count)

    return adapted


def eigh(real: Function, note: Note) -> Function:
    only = "eigvals_only" if real.__name__ == "eigh" else ""
    names = f"a b lower {only} overwrite_a overwrite_b turbo eigvals type check_finite"

    def adapted(*arguments: object, **options: object) -> Array:
        options = _by_name(names, arguments, options)
        options.pop("turbo", None)  # chose between two algorithms for the same result
        subset = options.pop("eigvals", None)
        if subset is not None:
            note("takes `eigvals` for `subset_by_index`")
            options["subset_by_index"] = subset
        return real(**options)

    return adapted


def solve(real: Function, note: Note) -> Function:
    names = "a b sym_pos lower overwrite_a overwrite_b debug check_finite assume_a transposed"

    def adapted(*arguments: object, **options: object) -> Array:
        options = _by_name(names, arguments, options)
        options.pop("debug", None)  # had no effect
        if options.pop("sym_pos", False):
            note("takes `sym_pos`")
            options["assume_a"] = "pos"
        return real(**options)

    return adapted


def pinv(real: Function, note: Note) -> Function:
    def adapted(a: ArrayLike, cond: Optional[float] = None, rcond: Optional[float] = None, **options: object) -> Array:
        cutoff = cond if rcond is None else rcond
        if cutoff not in (None, -1):
            note("takes `cond` and `rcond` for `rtol`")
            options.update(atol=0, rtol=cutoff)
        return real(a, **options)

    return adapted


def sqrtm(real: Function, note: Note) -> Function:
    def adapted(A: ArrayLike, disp: bool = True, blocksize: int = 64) -> Array:
        root = real(A)  # `blocksize` only tuned the speed
        if disp:
            return root
        note("returns its error estimate with `disp=False`")
        return root, np.linalg.norm(root @ root - A) ** 2 / np.linalg.norm(A)

    return adapted


def fmin_l_bfgs_b(real: Function, note: Note) -> Function:
    names = "func x0 fprime args approx_grad bounds m factr pgtol epsilon iprint maxfun maxiter disp callback maxls"

    def adapted(*arguments: object, **options: Argument) -> Array:
        options = _by_name(names, arguments, options)
        verbosity = [options.pop("iprint", -1) + 1, options.pop("disp", None)]
        if any(verbosity):
            note("takes `iprint` and `disp`, but the solver has no progress report any more")
        return real(**options)

    return adapted


def nyquist(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, nyq: Optional[float] = None, **options: object) -> Array:
        if nyq is not None:
            note("takes `nyq` for half of `fs`")
            options["fs"] = 2 * nyq
        return real(*arguments, **options)

    return adapted


def iterative_solver(real: Function, note: Note) -> Function:
    middle = {"gmres": "tol restart maxiter M", "minres": "shift tol maxiter M", "qmr": "tol maxiter M1 M2"}
    names = f"A b x0 {middle.get(real.__name__, 'tol maxiter M')} callback"

    def adapted(*arguments: object, **options: object) -> Array:
        options = _by_name(names, arguments, options)
        for old, new in (("tol", "rtol"), ("restrt", "restart")):
            if old in options:
                note(f"takes `{old}` for `{new}`")
                options[new] = options.pop(old)
        if options.get("atol", 0) in (None, "legacy"):
            del options["atol"]
        return real(**options)

    return adapted


def interp1d(real: Function, note: Note) -> Function:
    def adapted(x: ArrayLike, y: ArrayLike, kind: object = "linear", *rest: object, **options: object) -> Function:
        successor = {"slinear": "linear", 1: "linear", "zero": "previous", 0: "previous"}.get(kind)
        if successor is None or len(np.unique(x)) == np.size(x):
            return real(x, y, kind, *rest, **options)
        note("takes an x that repeats")
        return real(np.asarray(x, float), np.asarray(y) * np.ones(1), successor, *rest, **options)

    return adapted


def between_vectors(real: Function, note: Note) -> Function:
    def adapted(u: ArrayLike, v: ArrayLike, *arguments: object, **options: object) -> float:
        if np.ndim(u) != 1 or np.ndim(v) != 1:
            note("takes a row, a column or a number for a vector")
            u, v = np.atleast_1d(np.asarray(u).squeeze(), np.asarray(v).squeeze())
        return real(u, v, *arguments, **options)

    return adapted


def minimize(real: Function, note: Note) -> Function:
    def adapted(fun: Function, x0: ArrayLike, *arguments: object, **options: object) -> object:
        if np.ndim(x0) > 1:
            note("flattens x0")
            x0 = np.ravel(x0)
        return real(fun, x0, *arguments, **options)

    return adapted


def mannwhitneyu(real: Function, note: Note) -> Function:
    def adapted(
        x: ArrayLike, y: ArrayLike, use_continuity: bool = True, alternative: Optional[str] = None, **options: object
    ) -> object:
        if options:  # the caller knows the new function
            return real(x, y, use_continuity, alternative or "two-sided", **options)
        note("uses the normal approximation, and is one-sided unless told otherwise")
        if alternative is not None:
            return real(x, y, use_continuity, alternative, method="asymptotic")
        both = [real(*pair, use_continuity, "less", method="asymptotic") for pair in ((x, y), (y, x))]
        return min(both, key=lambda result: result.statistic)

    return adapted


def wilcoxon(real: Function, note: Note) -> Function:
    keyword = "method" if "method" in inspect.signature(real).parameters else "mode"

    def adapted(*arguments: object, **options: object) -> object:
        if len(arguments) < 6 and options.keys().isdisjoint(["method", "mode"]):
            note("uses the normal approximation")
            options[keyword] = "approx"
        return real(*arguments, **options)

    return adapted
