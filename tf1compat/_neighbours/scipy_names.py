"""Functions that SciPy 1.1 had outside `scipy.misc`. Subpackages are imported on use, for they are slow to load."""

import collections
from typing import Optional

import numpy as np

from tf1compat import errors
from tf1compat._neighbours.kinds import Array, ArrayLike, Function, Number

RepeatedResults = collections.namedtuple("RepeatedResults", ["values", "counts"])


def simps(y: ArrayLike, x: ArrayLike = None, dx: float = 1, axis: int = -1, even: str = "avg") -> Array:
    """Simpson's rule. With an even number of samples, `even` says which end gets a trapezoid."""
    from scipy.integrate import simpson, trapezoid

    y = np.moveaxis(np.asarray(y), axis, -1)
    if x is not None and np.ndim(x) > 1:
        x = np.moveaxis(np.asarray(x), axis, -1)

    def over(rule: Function, start: Optional[int], stop: Optional[int]) -> Array:
        samples = y[..., start:stop]
        if samples.shape[-1] < 2:
            return 0.0
        return rule(samples, x=None if x is None else np.asarray(x)[..., start:stop], dx=dx)

    if y.shape[-1] % 2:
        return over(simpson, None, None)
    if even not in ("avg", "first", "last"):
        raise ValueError(f"even must be 'avg', 'first' or 'last', not {even!r}")
    first = over(simpson, None, -1) + over(trapezoid, -2, None)
    last = over(trapezoid, None, 2) + over(simpson, 1, None)
    return {"first": first, "last": last, "avg": (first + last) / 2}[even]


def spline(
    xk: ArrayLike, yk: ArrayLike, xnew: ArrayLike, order: int = 3, kind: str = "smoothest", conds: object = None
) -> Array:
    """The interpolating spline with knots at `xk` whose highest derivative jumps least, and zero outside them."""
    from scipy.interpolate import BSpline
    from scipy.linalg import null_space

    if kind != "smoothest" or conds is not None or order < 1:
        raise errors.UnsupportedError(
            "scipy.interpolate.spline is restored for kind='smoothest' and order >= 1 only. Use make_interp_spline."
        )
    xk, xnew = np.asarray(xk, float), np.asarray(xnew, float)
    knots = np.concatenate([[xk[0]] * order, xk, [xk[-1]] * order])
    basis = BSpline(knots, np.eye(len(xk) + order - 1), order)
    coefficients = np.linalg.lstsq(basis(xk), np.asarray(yk, float), rcond=None)[0]
    if order > 1:
        freedom = null_space(basis(xk))
        jumps = np.diff(basis((xk[1:] + xk[:-1]) / 2, nu=order), axis=0)
        coefficients -= freedom @ np.linalg.lstsq(jumps @ freedom, jumps @ coefficients, rcond=None)[0]
    values = BSpline(knots, coefficients, order)(xnew)
    values[(xnew < xk[0]) | (xnew > xk[-1])] = 0
    return values


class interp2d:
    """Interpolation over a plane, called with the two axes of a grid."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        z: ArrayLike,
        kind: str = "linear",
        copy: bool = True,  # the fit never refers to the arrays again
        bounds_error: bool = False,
        fill_value: Number = None,
    ) -> None:
        from scipy.interpolate import RectBivariateSpline, bisplrep

        x, y, z = np.ravel(x), np.ravel(y), np.asarray(z)
        degree = {"linear": 1, "cubic": 3, "quintic": 5}[kind]
        if z.size == len(x) * len(y):
            across, down = np.argsort(x), np.argsort(y)
            grid = z.reshape(len(y), len(x)) if z.ndim == 2 else z.reshape(len(x), len(y)).T
            fit = RectBivariateSpline(x[across], y[down], grid[down][:, across].T, kx=degree, ky=degree)
            self.tck = [*fit.tck, degree, degree]
        else:
            self.tck = bisplrep(x, y, z.ravel(), kx=degree, ky=degree, s=0.0)
        self.x_min, self.x_max, self.y_min, self.y_max = x.min(), x.max(), y.min(), y.max()
        self.bounds_error, self.fill_value = bounds_error, fill_value

    def __call__(self, x: ArrayLike, y: ArrayLike, dx: int = 0, dy: int = 0, assume_sorted: bool = False) -> Array:
        from scipy.interpolate import bisplev

        x, y = np.sort(np.atleast_1d(x)), np.sort(np.atleast_1d(y))
        outside = ((y < self.y_min) | (y > self.y_max))[:, None] | (x < self.x_min) | (x > self.x_max)
        if self.bounds_error and outside.any():
            raise ValueError(f"points lie outside x {self.x_min} to {self.x_max}, y {self.y_min} to {self.y_max}")
        values = np.reshape(bisplev(x, y, self.tck, dx, dy), (len(x), len(y))).T
        if self.fill_value is not None:
            values = np.where(outside, self.fill_value, values)
        return values[0] if len(y) == 1 else values


def pinv2(
    a: ArrayLike, cond: Number = None, rcond: Number = None, return_rank: bool = False, check_finite: bool = True
) -> Array:
    from scipy.linalg import pinv

    cutoff = cond if rcond is None else rcond
    if cutoff in (None, -1):
        cutoff = 1e3 * np.finfo("f").eps if np.asarray(a).dtype.char in "fF" else 1e6 * np.finfo("d").eps
    return pinv(a, atol=0, rtol=cutoff, return_rank=return_rank, check_finite=check_finite)


def ricker(points: Number, a: float) -> Array:
    squared = ((np.arange(points) - (points - 1) / 2) / a) ** 2
    return (1 - squared) * np.exp(-squared / 2) * 2 / (np.sqrt(3 * a) * np.pi**0.25)


def cwt(data: ArrayLike, wavelet: Function, widths: ArrayLike) -> Array:
    from scipy.signal import convolve

    return np.array([convolve(data, wavelet(min(10 * width, len(data)), width), "same") for width in widths], float)


def wminkowski(u: ArrayLike, v: ArrayLike, p: float, w: ArrayLike) -> Array:
    return np.linalg.norm(np.multiply(w, np.subtract(u, v)), p)


def kulsinski(u: ArrayLike, v: ArrayLike, w: ArrayLike = None) -> float:
    u, v = np.asarray(u, bool), np.asarray(v, bool)
    weights = np.ones(len(u)) if w is None else np.asarray(w, float)
    return 1 - weights[u & v].sum() / (weights[u != v].sum() + weights.sum())


def sph_harm(m: ArrayLike, n: ArrayLike, theta: ArrayLike, phi: ArrayLike) -> Array:
    from scipy.special import sph_harm_y

    return sph_harm_y(np.asarray(n).astype(int), np.asarray(m).astype(int), phi, theta)


def binom_test(x: ArrayLike, n: Optional[int] = None, p: float = 0.5, alternative: str = "two-sided") -> float:
    from scipy.stats import binomtest

    counts = np.atleast_1d(x).astype(int)
    return binomtest(counts[0], counts.sum() if len(counts) == 2 else n, p, alternative).pvalue


def find_repeats(arr: ArrayLike) -> RepeatedResults:
    values, counts = np.unique(np.asarray(arr, float), return_counts=True)
    return RepeatedResults(values[counts > 1], counts[counts > 1])


def itemfreq(a: ArrayLike) -> Array:
    return np.array(np.unique(a, return_counts=True)).T
