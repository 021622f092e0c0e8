"""AddSign and PowerSign (Bello et al., 2017): steps grow when gradient and momentum agree in sign."""

import math
from typing import Any, Callable, List, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import add_zero_slots
from tf1compat._legacy.contrib.opt import updates
from tf1compat._legacy.contrib.subclassing import formerly
from tf1compat.errors import InvalidValueError

Schedule = Callable[[Any], Any]


@formerly(_sign_decay_fn="_schedule")
class _SignOptimizer(updates.DenseRule, updates.SparseRule, tf.train.Optimizer):
    _kernel: str
    _strength_input: str

    def __init__(self, rate: Any, strength: Any, beta: Any, schedule: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._lr, self._strength, self._beta, self._sign_decay_fn = rate, strength, beta, schedule

    def _multiplier(self, strength: Any, agreement: Any) -> Any:
        raise NotImplementedError

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: Optional[str] = None) -> Any:
        self._fade = 1.0 if self._sign_decay_fn is None else self._sign_decay_fn(global_step)
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _create_slots(self, var_list: List[Any]) -> None:
        add_zero_slots(self, var_list, "m")

    def _settings(self, var: Any) -> List[Any]:
        return [updates.setting(value, var) for value in (self._lr, self._strength, self._fade, self._beta)]

    def _update(self, grad: Any, var: Any) -> Any:
        inputs = dict(zip(("lr", self._strength_input, "sign_decay", "beta"), self._settings(var)))
        return updates.run_kernel(self, self._kernel, {"var": var, "m": self.get_slot(var, "m")}, grad=grad, **inputs)

    def _update_rows(self, grad: Any, var: Any, rows: Any) -> Any:
        rate, strength, fade, beta = self._settings(var)
        momentum = updates.decay_and_add_rows(self, self.get_slot(var, "m"), beta, rows, grad)
        multiplier = self._multiplier(strength, fade * tf.sign(momentum) * tf.sign(grad))
        return updates.subtract_rows(self, var, rows, rate * multiplier * grad)


class AddSignOptimizer(_SignOptimizer):
    _kernel, _strength_input = "ApplyAddSign", "alpha"

    def __init__(
        self,
        learning_rate: Any = 0.1,
        alpha: Any = 1.0,
        beta: Any = 0.9,
        sign_decay_fn: Optional[Schedule] = None,
        use_locking: bool = False,
        name: str = "AddSignOptimizer",
    ) -> None:
        super().__init__(learning_rate, alpha, beta, sign_decay_fn, use_locking, name)

    def _multiplier(self, strength: Any, agreement: Any) -> Any:
        return strength + agreement


class PowerSignOptimizer(_SignOptimizer):
    _kernel, _strength_input = "ApplyPowerSign", "logbase"

    def __init__(
        self,
        learning_rate: Any = 0.1,
        base: float = math.e,
        beta: Any = 0.9,
        sign_decay_fn: Optional[Schedule] = None,
        use_locking: bool = False,
        name: str = "PowerSignOptimizer",
    ) -> None:
        super().__init__(learning_rate, math.log(base), beta, sign_decay_fn, use_locking, name)

    def _multiplier(self, strength: Any, agreement: Any) -> Any:
        return tf.exp(strength * agreement)


def _periods_done(global_step: Any, decay_steps: int, num_periods: float) -> Any:
    if global_step is None:
        raise InvalidValueError("A sign decay needs a step counter. Pass global_step to minimize or apply_gradients.")
    return num_periods * tf.cast(tf.minimum(global_step, decay_steps), tf.float32) / tf.cast(decay_steps, tf.float32)


def _falling_cosine(phase: Any, periods: Any, zero_after: Optional[float]) -> Any:
    value = (1 + tf.cos(math.pi * phase)) / 2
    return value if zero_after is None else tf.where(periods >= zero_after, 0.0, value)


def get_linear_decay_fn(decay_steps: int) -> Schedule:
    return lambda global_step: 1 - _periods_done(global_step, decay_steps, 1)


def get_cosine_decay_fn(decay_steps: int, num_periods: float = 0.5, zero_after: Optional[float] = None) -> Schedule:
    def schedule(global_step: Any) -> Any:
        periods = _periods_done(global_step, decay_steps, num_periods)
        return _falling_cosine(2 * periods, periods, zero_after)

    return schedule


def get_restart_decay_fn(decay_steps: int, num_periods: float = 1, zero_after: Optional[float] = None) -> Schedule:
    def schedule(global_step: Any) -> Any:
        periods = _periods_done(global_step, decay_steps, num_periods)
        return _falling_cosine(periods % 1, periods, zero_after)

    return schedule
