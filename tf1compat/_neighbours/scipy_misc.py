"""The numerical functions of `scipy.misc`."""

import math
from fractions import Fraction
from typing import Sequence

import numpy as np

from tf1compat._neighbours.kinds import Array, ArrayLike, Function

__all__ = ["central_diff_weights", "derivative", "pade"]


def central_diff_weights(Np: int, ndiv: int = 1) -> Array:
    """Weights for the `ndiv`-th derivative from `Np` evenly spaced points."""
    if Np <= ndiv or Np % 2 == 0:
        raise ValueError(f"a derivative of order {ndiv} needs an odd number of points above {ndiv}, not {Np}")
    points = range(-(Np // 2), Np // 2 + 1)
    weights = []
    for point in points:
        # The coefficients of this point's Lagrange polynomial, exactly, lowest power first.
        polynomial = [Fraction(1)]
        for other in points:
            if other != point:
                terms = zip([Fraction(0), *polynomial], [*polynomial, Fraction(0)])
                polynomial = [(raised - other * kept) / (point - other) for raised, kept in terms]
        weights.append(float(polynomial[ndiv] * math.factorial(ndiv)))
    return np.array(weights)


def derivative(
    func: Function, x0: ArrayLike, dx: ArrayLike = 1.0, n: int = 1, args: Sequence[object] = (), order: int = 3
) -> Array:
    """The `n`-th derivative of `func` at `x0`, by central differences over `order` points."""
    total = 0.0
    for offset, weight in enumerate(central_diff_weights(order, n), -(order // 2)):
        total += weight * func(x0 + offset * dx, *args)
    return total / np.prod([dx] * n, axis=0)


def pade(an: ArrayLike, m: int) -> object:
    import scipy.interpolate

    return scipy.interpolate.pade(an, m)
