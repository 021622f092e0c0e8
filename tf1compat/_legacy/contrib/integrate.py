"""tf.contrib.integrate: initial value problems, solved in ops that gradients pass through."""

from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple, TypeVar, Union

from tf1compat._backend import tf
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError

#: dy/dt, given y and t.
Derivative = Callable[[Tensor, Tensor], Tensor]
State = TypeVar("State")
#: Each row weighs the slopes so far to reach the next point. The last row gives the step's result.
Tableau = Sequence[Sequence[float]]

_FIXED: Dict[str, Tableau] = {
    "midpoint": [[1 / 2], [0, 1]],
    "rk4": [[1 / 2], [0, 1 / 2], [0, 0, 1], [1 / 6, 1 / 3, 1 / 3, 1 / 6]],
}
_DORMAND_PRINCE = [
    [1 / 5],
    [3 / 40, 9 / 40],
    [44 / 45, -56 / 15, 32 / 9],
    [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
    [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
    [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
]
# Shampine's estimate of the error, two thirds of the usual one. It decides which steps are taken.
_ERROR = [2 / 3 * e for e in (71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40)]
# What lifts the cubic through a step's two ends to the fourth order.
_BULGE = [
    -12715105075 / 11282082432,
    0,
    87487479700 / 32700410799,
    -10690763975 / 1880347072,
    701980252875 / 199316789632,
    -1453857185 / 822651844,
    69997945 / 29380423,
]


def _change(weights: Sequence[float], slopes: List[Tensor], dt: Tensor) -> Tensor:
    mixed = tf.add_n([weight * slope for weight, slope in zip(weights, slopes) if weight])
    return tf.cast(dt, mixed.dtype) * mixed


def _slopes(func: Derivative, rows: Tableau, y: Tensor, first: Tensor, t: Tensor, dt: Tensor) -> List[Tensor]:
    slopes = [first]
    for row in rows:
        slopes.append(func(y + _change(row, slopes, dt), t + round(sum(row), 12) * dt))
    return slopes


def _problem(y0: TensorLike, t: TensorLike) -> Tuple[Tensor, Tensor]:
    start, times = tf.convert_to_tensor(y0), tf.convert_to_tensor(t, preferred_dtype=tf.float64)
    if not (times.dtype.is_floating and (start.dtype.is_floating or start.dtype.is_complex)):
        raise InvalidTypeError(f"y0 is {start.dtype.name} and t is {times.dtype.name}. Cast them to floats.")
    if times.shape.ndims not in (1, None):
        raise InvalidValueError(f"t has the shape {times.shape}. Pass a vector of times.")
    rising = tf.Assert(tf.reduce_all(times[:-1] < times[1:]), ["`t` must be monotonic increasing, and is", times])
    with tf.control_dependencies([rising]):
        return start, tf.identity(times)


def _follow(
    y0: Tensor, times: Tensor, state: State, reach: Callable[[Tensor, State], Tuple[Tensor, State]]
) -> Tuple[Tensor, State]:
    """Stacks `y0` and what `reach` gives for each later index of `times`."""

    def visit(index: Tensor, found: Any, state: State) -> Any:
        y, state = reach(index, state)
        return index + 1, found.write(index, y), state

    count = tf.size(times)
    found = tf.TensorArray(y0.dtype, count).write(0, y0)
    _, found, state = tf.while_loop(lambda index, *_: index < count, visit, (1, found, state))
    path = found.stack()
    path.set_shape(times.shape.concatenate(y0.shape))
    return path, state


def odeint_fixed(
    func: Derivative,
    y0: TensorLike,
    t: TensorLike,
    dt: TensorLike = None,
    method: str = "rk4",
    name: Optional[str] = None,
) -> Tensor:
    """Cuts each interval of `t` into equal steps no longer than `dt`."""
    if method not in _FIXED:
        raise InvalidValueError(f"The method {method!r} is not one of {list(_FIXED)}.")
    *inner, last = _FIXED[method]
    with tf.name_scope(name, "odeint_fixed", [y0, t, dt]):
        start, times = _problem(y0, t)
        gaps = times[1:] - times[:-1]
        counts = tf.ones_like(gaps) if dt is None else tf.ceil(gaps / tf.convert_to_tensor(dt, gaps.dtype))
        if counts.shape.ndims not in (1, None) or not counts.shape.is_compatible_with(gaps.shape):
            raise InvalidValueError("dt must be one number, or one for each interval of t.")

        def reach(index: Tensor, y: Tensor) -> Tuple[Tensor, Tensor]:
            count = counts[index - 1]
            size = gaps[index - 1] / count

            def step(done: Tensor, y: Tensor) -> Tuple[Tensor, Tensor]:
                now = times[index - 1] + done * size
                return done + 1, y + _change(last, _slopes(func, inner, y, func(y, now), now, size), size)

            y = tf.while_loop(lambda done, _: done < count, step, (tf.zeros([], count.dtype), y))[1]
            return y, y

        return _follow(start, times, start, reach)[0]


class _Step(NamedTuple):
    """The last step that was accepted. `curve` holds the terms of the solution between its two ends."""

    begin: Tensor
    end: Tensor
    y: Tensor
    slope: Tensor
    curve: List[Tensor]

    def at(self, time: Tensor) -> Tensor:
        part = tf.cast((time - self.begin) / (self.end - self.begin), self.y.dtype)
        base, rise, lean, twist, bulge = self.curve
        return base + part * (rise + (1 - part) * (lean + part * (twist + (1 - part) * bulge)))

    def then(self, y: Tensor, slopes: List[Tensor], dt: Tensor) -> "_Step":
        rise, width = y - self.y, tf.cast(dt, y.dtype)
        lean = width * slopes[0] - rise
        curve = [self.y, rise, lean, rise - lean - width * slopes[-1], _change(_BULGE, slopes, dt)]
        return _Step(self.end, self.end + dt, y, slopes[-1], curve)


def _adaptive(
    func: Derivative,
    y0: Tensor,
    times: Tensor,
    rtol: TensorLike,
    atol: TensorLike,
    first_step: TensorLike = None,
    safety: TensorLike = 0.9,
    ifactor: TensorLike = 10.0,
    dfactor: TensorLike = 0.2,
    max_num_steps: TensorLike = 1000,
) -> Tuple[Tensor, Dict[str, Tensor]]:
    def attempt(last: _Step, dt: Tensor, log: List[Any], tries: Tensor) -> Any:
        alarms = [
            tf.Assert(tries < max_num_steps, ["max_num_steps is used up at the time", last.end]),
            tf.Assert(last.end + dt > last.end, ["The step size has an underflow at the time", last.end]),
            tf.Assert(tf.reduce_all(tf.is_finite(tf.abs(last.y))), ["The solution is non-finite:", last.y]),
        ]
        with tf.control_dependencies(alarms):
            slopes = _slopes(func, _DORMAND_PRINCE, last.y, last.slope, last.end, dt)
            y = last.y + _change(_DORMAND_PRINCE[-1], slopes, dt)
        allowed = atol + rtol * tf.maximum(tf.abs(last.y), tf.abs(y))
        excess = tf.sqrt(tf.reduce_mean(tf.square(tf.abs(_change(_ERROR, slopes, dt)) / allowed)))
        shrinking = tf.clip_by_value(tf.cast(excess, dt.dtype) ** 0.2 / safety, 1 / ifactor, 1 / dfactor)
        log = [entries.write(entries.size(), value) for entries, value in zip(log, (last.end + dt, excess))]
        return tf.cond(excess <= 1, lambda: last.then(y, slopes, dt), lambda: last), dt / shrinking, log, tries + 1

    def reach(index: Tensor, state: Any) -> Tuple[Tensor, Any]:
        last, dt, log, _ = tf.while_loop(lambda last, *_: last.end < times[index], attempt, (*state, 0))
        return last.at(times[index]), (last, dt, log)

    origin = _Step(times[0], times[0], y0, func(y0, times[0]), [y0] * 5)
    size = tf.convert_to_tensor(1.0 if first_step is None else first_step, times.dtype)
    log = [tf.TensorArray(dtype, 0, dynamic_size=True) for dtype in (times.dtype, y0.dtype.real_dtype)]
    path, (_, _, log) = _follow(y0, times, (origin, size, log), reach)
    tried, excesses = (entries.stack() for entries in log)
    return path, {"integrate_points": tried, "error_ratio": excesses, "num_func_evals": 1 + 6 * tf.size(tried)}


def odeint(
    func: Derivative,
    y0: TensorLike,
    t: TensorLike,
    rtol: TensorLike = 1e-6,
    atol: TensorLike = 1e-12,
    method: Optional[str] = None,
    options: Optional[Dict[str, TensorLike]] = None,
    full_output: bool = False,
    name: Optional[str] = None,
) -> Union[Tensor, Tuple[Tensor, Dict[str, Tensor]]]:
    """Dormand and Prince's method, whose steps adapt to the tolerances and are interpolated at `t`."""
    if method != "dopri5" and (method is not None or options is not None):
        raise InvalidValueError(f"The method is {method!r}. The only one is 'dopri5', and options need it to be named.")
    with tf.name_scope(name, "odeint", [y0, t, rtol, atol]):
        path, report = _adaptive(func, *_problem(y0, t), rtol, atol, **options or {})
    return (path, report) if full_output else path
