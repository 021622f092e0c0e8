"""Variants of Adam."""

import functools
from typing import Any, Callable, List

from tf1compat._backend import tf
from tf1compat._backend.contrib import optimizer_parts as parts
from tf1compat._legacy.contrib.opt import updates
from tf1compat._legacy.contrib.subclassing import formerly
from tf1compat._types import Op, Tensor, Variable

#: Takes a variable, rows and values. Returns all of the variable's new value.
Scatter = Callable[[Variable, Tensor, Tensor], Tensor]


def _state(adam: Any, var: Any) -> Any:
    return {"var": var, "m": adam.get_slot(var, "m"), "v": adam.get_slot(var, "v")}


def _unbiased_rate(adam: Any, dtype: Any) -> Any:
    first, second = parts.adam_powers(adam, dtype)
    return parts.adam_settings(adam, dtype).lr * tf.sqrt(1 - second) / (1 - first)


class _Adam(tf.train.AdamOptimizer):
    """With the arguments that it had in 1.15."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)


class LazyAdamOptimizer(updates.SparseRule, _Adam):
    """Adam that leaves a row and its moments alone while the row has no gradient."""

    def _update_rows(self, grad: Any, var: Any, rows: Any) -> Any:
        _, beta1, beta2, epsilon = parts.adam_settings(self, grad.dtype)
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = beta1 * tf.gather(m, rows) + (1 - beta1) * grad
        square = beta2 * tf.gather(v, rows) + (1 - beta2) * tf.square(grad)
        step = _unbiased_rate(self, grad.dtype) * mean / (tf.sqrt(square) + epsilon)
        return tf.group(
            updates.write_rows(self, m, rows, mean),
            updates.write_rows(self, v, rows, square),
            updates.subtract_rows(self, var, rows, step),
        )


class NadamOptimizer(updates.DenseRule, _Adam):
    """Adam with Nesterov momentum (Dozat, 2016)."""

    def _update(self, grad: Any, var: Any) -> Any:
        dtype = var.dtype.base_dtype
        inputs = dict(zip(("beta1_power", "beta2_power"), parts.adam_powers(self, dtype)))
        inputs.update(zip(("lr", "beta1", "beta2", "epsilon"), parts.adam_settings(self, dtype)))
        return updates.run_kernel(self, "ApplyAdam", _state(self, var), grad=grad, use_nesterov=True, **inputs)

    def _apply_sparse_shared(self, grad: Tensor, var: Variable, indices: Tensor, scatter_add: Scatter) -> Op:
        def averaged(slot: str, decay: Tensor, values: Tensor) -> Tensor:
            average = self.get_slot(var, slot)
            decayed = tf.assign(average, average * decay, use_locking=parts.uses_locking(self))
            with tf.control_dependencies([tf.group(decayed)]):
                return tf.gather(scatter_add(average, indices, values * (1 - decay)), indices)

        _, beta1, beta2, epsilon = parts.adam_settings(self, grad.dtype)
        mean, square = averaged("m", beta1, grad), averaged("v", beta2, tf.square(grad))
        ahead = beta1 * mean + (1 - beta1) * grad
        step = _unbiased_rate(self, grad.dtype) * ahead / (tf.sqrt(square) + epsilon)
        return tf.group(scatter_add(var, indices, -step))


class AdaMaxOptimizer(updates.DenseRule, tf.train.AdamOptimizer):
    """Adam under the infinity norm (Kingma and Ba, 2015, section 7.1)."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdaMax",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)
        self._first_power = beta1

    def _create_slots(self, var_list: List[Any]) -> None:
        self._power = parts.shared_state(self, "beta1_power", self._first_power, var_list)
        parts.add_zero_slots(self, var_list, "m", "v")

    def _get_beta_accumulators(self) -> Variable:
        return self._power

    def _update(self, grad: Any, var: Any) -> Any:
        inputs = dict(zip(("lr", "beta1", "beta2", "epsilon"), parts.adam_settings(self, var.dtype.base_dtype)))
        power = updates.setting(self._power, var)
        return updates.run_kernel(self, "ApplyAdaMax", _state(self, var), grad=grad, beta1_power=power, **inputs)

    def _apply_sparse(self, grad: Any, var: Variable) -> Op:
        def locked(scatter: Callable[..., Tensor]) -> Scatter:
            return functools.partial(scatter, use_locking=parts.uses_locking(self))

        return self._apply_sparse_shared(
            grad.values, var, grad.indices, locked(tf.scatter_add), locked(tf.scatter_update)
        )

    def _resource_apply_sparse(self, grad: Tensor, var: Variable, indices: Tensor) -> Op:
        return self._apply_sparse_shared(grad, var, indices, self._resource_scatter_add, self._resource_scatter_update)

    def _resource_scatter_update(self, x: Variable, i: Tensor, v: Tensor) -> Tensor:
        with tf.control_dependencies([updates.write_rows(self, x, i, v)]):
            return x.value()

    def _apply_sparse_shared(
        self, grad: Tensor, var: Variable, indices: Tensor, scatter_add: Scatter, scatter_update: Scatter
    ) -> Op:
        rate, beta1, beta2, epsilon = parts.adam_settings(self, grad.dtype)
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = beta1 * tf.gather(m, indices) + (1 - beta1) * grad
        peak = tf.maximum(beta2 * tf.gather(v, indices), tf.abs(grad))
        step = rate / (1 - updates.setting(self._power, var)) * (mean / (peak + epsilon))
        return tf.group(
            scatter_update(m, indices, mean), scatter_update(v, indices, peak), scatter_add(var, indices, -step)
        )

    def _finish(self, update_ops: List[Any], name_scope: str) -> Any:
        with tf.control_dependencies(update_ops), tf.colocate_with(self._power):
            beta1 = parts.adam_settings(self, self._power.dtype.base_dtype).beta1
            advanced = self._power.assign(self._power * beta1, use_locking=parts.uses_locking(self))
        return tf.group(*update_ops, advanced, name=name_scope)


@formerly(_global_step="_counter")
class AdamGSOptimizer(tf.train.AdamOptimizer):
    """Adam that takes its bias correction from a step counter, and so keeps no powers of beta."""

    def __init__(
        self,
        global_step: Any = 0,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)
        self._global_step = global_step

    def _create_slots(self, var_list: List[Any]) -> None:
        parts.add_zero_slots(self, var_list, "m", "v")

    def _prepare(self) -> None:
        super()._prepare()
        settings = parts.adam_settings(self, tf.float32)
        self._global_step_on_worker = step = tf.cast(self._global_step, tf.float32) + 1
        self._powers = settings.beta1**step, settings.beta2**step

    def _get_beta_accumulators(self) -> Any:
        return self._powers

    def _finish(self, update_ops: List[Any], name_scope: str) -> Any:
        return tf.group(update_ops, name=name_scope)


class LazyAdamGSOptimizer(AdamGSOptimizer, LazyAdamOptimizer):
    """AdamGSOptimizer with the sparse update of LazyAdamOptimizer."""
