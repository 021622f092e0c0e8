"""Adagrad for a regularizer that should not count towards the accumulators."""

import contextlib
from typing import Any, Iterator

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import adagrad_rate
from tf1compat._legacy.contrib.opt import updates
from tf1compat._legacy.contrib.subclassing import formerly


@formerly(_should_update_slots="_accumulates")
class RegAdagradOptimizer(updates.DenseRule, updates.SparseRule, tf.train.AdagradOptimizer):
    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "RegAdagrad",
    ) -> None:
        super().__init__(learning_rate, initial_accumulator_value, use_locking, name)
        self._should_update_slots = True

    @contextlib.contextmanager
    def avoid_updating_slots(self) -> Iterator[None]:
        """Updates built in this block use the accumulators without adding to them."""
        before, self._should_update_slots = self._should_update_slots, False
        try:
            yield
        finally:
            self._should_update_slots = before

    def _step(self, kernel: str, var: Any, **inputs: Any) -> Any:
        state = {"var": var, "accum": self.get_slot(var, "accumulator")}
        rate = adagrad_rate(self, var.dtype.base_dtype)
        return updates.run_kernel(self, kernel, state, lr=rate, update_slots=self._should_update_slots, **inputs)

    def _update(self, grad: Any, var: Any) -> Any:
        return self._step("ApplyAdagrad", var, grad=grad)

    def _update_rows(self, grad: Any, var: Any, rows: Any) -> Any:
        return self._step("SparseApplyAdagrad", var, grad=grad, indices=rows)
