"""Layer-wise adaptive rate scaling (You, Gitman and Ginsburg, 2017)."""

from typing import Any, List, Optional, Sequence

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import add_zero_slots
from tf1compat._legacy.contrib.opt import updates
from tf1compat._legacy.contrib.subclassing import formerly
from tf1compat.errors import InvalidValueError


@formerly(_skip_list="_skipped", _use_nesterov="_nesterov")
class LARSOptimizer(updates.DenseRule, updates.SparseRule, tf.train.Optimizer):
    """Sparse gradients, and variables with a word of `skip_list` in their names, get plain momentum."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: float = 0.9,
        weight_decay: float = 0.0001,
        eeta: float = 0.001,
        epsilon: float = 0.0,
        name: str = "LARSOptimizer",
        skip_list: Optional[Sequence[str]] = None,
        use_nesterov: bool = False,
    ) -> None:
        if min(momentum, weight_decay) < 0:
            raise InvalidValueError(f"momentum ({momentum}) and weight_decay ({weight_decay}) must not be negative.")
        super().__init__(False, name)
        self._learning_rate, self._momentum, self._weight_decay = learning_rate, momentum, weight_decay
        self._eeta, self._epsilon, self._skip_list, self._use_nesterov = eeta, epsilon, skip_list or (), use_nesterov

    def _create_slots(self, var_list: List[Any]) -> None:
        add_zero_slots(self, var_list, "momentum")

    def compute_lr(self, grad: Any, var: Any) -> Any:
        """The rate for this variable, and its gradient with the weight decay added."""
        rate = updates.setting(self._learning_rate, var)
        if any(word in var.name for word in self._skip_list):
            return rate, grad
        size, pull = tf.norm(var), tf.norm(grad)
        trust = self._eeta * size / (pull + self._weight_decay * size + self._epsilon)
        return tf.where((size > 0) & (pull > 0), rate * trust, rate), grad + self._weight_decay * var

    def _with_momentum(self, kernel: str, var: Any, rate: Any, **inputs: Any) -> Any:
        state = {"var": var, "accum": self.get_slot(var, "momentum")}
        inputs.update(lr=updates.setting(rate, var), momentum=updates.setting(self._momentum, var))
        return updates.run_kernel(self, kernel, state, use_nesterov=self._use_nesterov, **inputs)

    def _update(self, grad: Any, var: Any) -> Any:
        rate, grad = self.compute_lr(grad, var)
        return self._with_momentum("ApplyMomentum", var, 1.0, grad=grad * rate)

    def _update_rows(self, grad: Any, var: Any, rows: Any) -> Any:
        return self._with_momentum("SparseApplyMomentum", var, self._learning_rate, grad=grad, indices=rows)
