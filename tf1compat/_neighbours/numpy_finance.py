"""NumPy's financial functions. Most solve one equation for one of its terms:

fv + pv * (1 + rate)**nper + pmt * (1 + rate * when) * ((1 + rate)**nper - 1) / rate = 0
"""

from typing import Optional, Tuple

import numpy as np

from tf1compat._neighbours.kinds import Array, ArrayLike

_DUE = {"begin": 1, "b": 1, "beginning": 1, "start": 1, "end": 0, "e": 0, "finish": 0}


def _due(when: ArrayLike) -> Array:
    return (
        _DUE[when] if isinstance(when, str) else np.asarray([_DUE.get(w, w) for w in when] if np.ndim(when) else when)
    )


def _factors(rate: ArrayLike, nper: ArrayLike, when: ArrayLike) -> Tuple[Array, Array]:
    """What one unit held from the start, and one unit paid each period, have grown to in the end."""
    rate, nper = np.asarray(rate), np.asarray(nper)
    growth = (1.0 + rate) ** nper
    annuity = (1 + rate * _due(when)) * (growth - 1) / np.where(rate == 0, 1, rate)
    return growth, np.where(rate == 0, nper, annuity)


def fv(rate: ArrayLike, nper: ArrayLike, pmt: ArrayLike, pv: ArrayLike, when: ArrayLike = "end") -> Array:
    growth, annuity = _factors(rate, nper, when)
    return -(np.asarray(pv) * growth + np.asarray(pmt) * annuity)


def pv(rate: ArrayLike, nper: ArrayLike, pmt: ArrayLike, fv: ArrayLike = 0, when: ArrayLike = "end") -> Array:
    growth, annuity = _factors(rate, nper, when)
    return -(np.asarray(fv) + np.asarray(pmt) * annuity) / growth


def pmt(rate: ArrayLike, nper: ArrayLike, pv: ArrayLike, fv: ArrayLike = 0, when: ArrayLike = "end") -> Array:
    growth, annuity = _factors(rate, nper, when)
    return -(np.asarray(fv) + np.asarray(pv) * growth) / annuity


def nper(rate: ArrayLike, pmt: ArrayLike, pv: ArrayLike, fv: ArrayLike = 0, when: ArrayLike = "end") -> Array:
    rate, pmt, pv, fv = (np.asarray(term, float) for term in (rate, pmt, pv, fv))
    with np.errstate(divide="ignore", invalid="ignore"):
        perpetuity = pmt * (1 + rate * _due(when)) / rate
        return np.where(rate == 0, -(fv + pv) / pmt, np.log((perpetuity - fv) / (perpetuity + pv)) / np.log1p(rate))


def ipmt(
    rate: ArrayLike, per: ArrayLike, nper: ArrayLike, pv: ArrayLike, fv: ArrayLike = 0, when: ArrayLike = "end"
) -> Array:
    rate, per, in_advance = np.asarray(rate), np.asarray(per), _due(when) == 1
    growth, annuity = _factors(rate, per - 1, when)
    interest = -(np.asarray(pv) * growth + pmt(rate, nper, pv, fv, when) * annuity) * rate
    return np.where(in_advance, np.where(per == 1, 0, interest / (1 + rate)), interest)


def ppmt(
    rate: ArrayLike, per: ArrayLike, nper: ArrayLike, pv: ArrayLike, fv: ArrayLike = 0, when: ArrayLike = "end"
) -> Array:
    return pmt(rate, nper, pv, fv, when) - ipmt(rate, per, nper, pv, fv, when)


def rate(
    nper: ArrayLike,
    pmt: ArrayLike,
    pv: ArrayLike,
    fv: ArrayLike,
    when: ArrayLike = "end",
    guess: ArrayLike = None,
    tol: Optional[float] = None,
    maxiter: int = 100,
) -> Array:
    estimate, nudge = 0.1 if guess is None else guess, 1e-20
    for _ in range(maxiter):
        # Newton's method; a small imaginary step gives the balance and its slope at once.
        growth, annuity = _factors(estimate + nudge * 1j, nper, when)
        balance = np.asarray(fv) + np.asarray(pv) * growth + np.asarray(pmt) * annuity
        step = balance.real / (balance.imag / nudge)
        estimate = estimate - step
        if np.all(abs(step) < (1e-6 if tol is None else tol)):
            return estimate
    return estimate * np.nan


def npv(rate: ArrayLike, values: ArrayLike) -> Array:
    return np.sum(np.asarray(values) / (1 + rate) ** np.arange(len(values)), axis=0)


def irr(values: ArrayLike) -> Array:
    discounts = [root.real for root in np.roots(values[::-1]) if root.imag == 0 and root.real > 0]
    return min((float(1 / discount - 1) for discount in discounts), key=abs, default=np.nan)


def mirr(values: ArrayLike, finance_rate: ArrayLike, reinvest_rate: ArrayLike) -> Array:
    gains, costs = np.maximum(values, 0), np.minimum(values, 0)
    if not (gains.any() and costs.any()):
        return np.nan
    ratio = abs(npv(reinvest_rate, gains) / npv(finance_rate, costs))
    return ratio ** (1 / (len(values) - 1)) * (1 + reinvest_rate) - 1
