"""Optimizers that add something to the step of another."""

import contextlib
import functools
from typing import Any, Callable, Dict, List, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import by_checkpoint_name, uses_locking
from tf1compat._legacy.contrib.opt import updates
from tf1compat._legacy.contrib.subclassing import formerly, never_calls
from tf1compat._types import Op, Tensor, Variable
from tf1compat.errors import InvalidTypeError, InvalidValueError


class Wrapper(tf.train.Optimizer):
    """Leaves gradients and slots to the optimizer inside."""

    def __init__(self, opt: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._opt = opt

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.compute_gradients(*args, **kwargs)

    def get_slot(self, *args: Any, **kwargs: Any) -> Optional[Variable]:
        return self._opt.get_slot(*args, **kwargs)

    def get_slot_names(self, *args: Any, **kwargs: Any) -> List[str]:
        return self._opt.get_slot_names(*args, **kwargs)

    def variables(self) -> List[Any]:
        return self._opt.variables()


@never_calls("_find_swapped_variable")
@formerly(_sequential_update="_is_sequential")
class MovingAverageOptimizer(Wrapper):
    """Keeps a moving average of each variable that it updates. `swapping_saver` saves those in their place."""

    def __init__(
        self, opt: Any, average_decay: Any = 0.9999, num_updates: Any = None, sequential_update: bool = True
    ) -> None:
        super().__init__(opt, False, "MovingAverageOptimizer")
        self._optimizer = opt
        self._ema = tf.train.ExponentialMovingAverage(average_decay, num_updates)
        self._sequential_update = sequential_update
        self._averages: Dict[str, Any] = {}

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: Optional[str] = None) -> Any:
        pairs = list(grads_and_vars)
        trained = [variable for gradient, variable in pairs if gradient is not None]
        step = self._opt.apply_gradients(pairs, global_step=global_step, name=name)
        with tf.control_dependencies([step] if self._sequential_update else []):
            averaging = self._ema.apply(trained)
        self._averages.update({variable.op.name: self._ema.average(variable) for variable in trained})
        return tf.group(step, averaging, name="train_with_avg")

    def variables(self) -> List[Any]:
        return [*super().variables(), *self._averages.values()]

    def swapping_saver(self, var_list: Any = None, name: str = "swapping_saver", **kwargs: Any) -> Any:
        """A Saver that writes each average under its variable's name, and the variable under the average's."""
        if not self._averages:
            raise RuntimeError("swapping_saver has no averages to swap yet. Call minimize or apply_gradients first.")
        partners = {variable: average.op.name for variable, average in self._averages.items()}
        partners.update({average: variable for variable, average in partners.items()})
        saved = tf.global_variables() if var_list is None else var_list
        saved = saved if isinstance(saved, dict) else by_checkpoint_name(saved)
        # A partitioned variable is saved under one key, and averaged part by part.
        split = {
            key: list(value) for key, value in saved.items() if isinstance(value, list) or hasattr(value, "as_tensor")
        }
        present = {**saved, **{part.op.name: part for parts in split.values() for part in parts}}

        def swapped(key: str) -> Any:
            partner = partners.get(key, key)
            if partner not in present:
                raise InvalidValueError(f"swapping_saver cannot swap {key} with {partner}. Add that to var_list.")
            return present[partner]

        swaps = {key: [swapped(part.op.name) for part in split[key]] if key in split else swapped(key) for key in saved}
        return tf.train.Saver(swaps, name=name, **kwargs)


@never_calls("_maybe_colocate_with")
class VariableClippingOptimizer(Wrapper):
    """After each step, limits the L2 norms of the given variables along the given axes."""

    def __init__(
        self,
        opt: Any,
        vars_to_clip_dims: Dict[Any, Any],
        max_norm: Any,
        use_locking: bool = False,
        colocate_clip_ops_with_vars: bool = False,
        name: str = "VariableClipping",
    ) -> None:
        super().__init__(opt, use_locking, name)
        self._vars_to_clip_dims = vars_to_clip_dims
        self._axes = {id(variable): list(axes) for variable, axes in vars_to_clip_dims.items()}
        self._max_norm, self._colocates = max_norm, colocate_clip_ops_with_vars

    def _excess(self, values: Tensor, var: Variable) -> Tensor:
        with tf.colocate_with(var) if self._colocates else contextlib.nullcontext():
            return values - tf.clip_by_norm(values, self._max_norm, self._axes[id(var)])

    def _clip_dense(self, var: Variable) -> Op:
        return tf.assign_sub(var, self._excess(var.read_value(), var), uses_locking(self))

    def _clip_sparse(self, grad: Any, var: Variable) -> Op:
        if 0 in self._axes[id(var)]:
            return self._clip_dense(var)
        # As in 1.15, a row that occurs twice in the gradient loses its excess twice.
        return updates.subtract_rows(self, var, grad.indices, self._excess(tf.gather(var, grad.indices), var))

    def _clip(self, grad: Any, var: Variable) -> Op:
        return self._clip_sparse(grad, var) if isinstance(grad, tf.IndexedSlices) else self._clip_dense(var)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: Optional[str] = None) -> Any:
        pairs = list(grads_and_vars)
        with tf.name_scope(name, self.get_name()) as scope:
            step = self._opt.apply_gradients(pairs, global_step=global_step)
            with tf.control_dependencies([step]):
                clips = [self._clip(grad, var) for grad, var in pairs if grad is not None and id(var) in self._axes]
            return tf.group(step, *clips, name=scope)


@formerly(_staleness="_tolerated")
class DropStaleGradientOptimizer(Wrapper):
    """Drops gradients if other workers advanced the global step by more than `staleness` while they were computed."""

    def __init__(self, opt: Any, staleness: int, use_locking: bool = False, name: str = "DropStaleGradient") -> None:
        super().__init__(opt, use_locking, name)
        self._staleness = staleness
        self._counters: List[Any] = []

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> Any:
        step = tf.train.get_global_step()
        if step is None:
            raise InvalidValueError("DropStaleGradientOptimizer needs tf.train.get_or_create_global_step() first.")
        with tf.colocate_with(loss):
            # The sum is a copy, which later increments leave alone.
            self._local_step = step + 0
        with tf.control_dependencies([self._local_step]):
            return super().compute_gradients(tf.identity(loss), *args, **kwargs)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: Optional[str] = None) -> Any:
        if global_step is None:
            raise InvalidValueError("DropStaleGradientOptimizer measures age in steps. Pass global_step.")
        pairs = list(grads_and_vars)
        with tf.colocate_with(global_step):
            dropped = tf.get_variable("stale_counter", [], initializer=tf.zeros_initializer(), trainable=False)
            with tf.control_dependencies([gradient.op for gradient, _ in pairs if gradient is not None]):
                age = global_step.read_value() - self._local_step
        self._counters.append(dropped)

        def accept() -> Any:
            with tf.control_dependencies([self._opt.apply_gradients(pairs, global_step=global_step, name=name)]):
                return tf.identity(0.0)

        update = dropped.assign_add(tf.cond(age > self._staleness, lambda: 1.0, accept))
        tf.summary.scalar("Gradient_staleness_percentage", dropped / tf.cast(global_step + 1, tf.float32))
        return update

    def variables(self) -> List[Any]:
        return [*super().variables(), *self._counters]


def _unless_zero(update: Callable[..., Any], grad: Any, *args: Any, **kwargs: Any) -> Any:
    is_used = tf.reduce_any(tf.not_equal(getattr(grad, "values", grad), 0))
    return tf.cond(is_used, lambda: tf.group(update(grad, *args, **kwargs)), tf.no_op)


class MultitaskOptimizerWrapper:
    """Makes `opt` itself skip a variable whose gradient is all zero, so that momentum does not move an idle task."""

    def __init__(self, opt: Any) -> None:
        if not isinstance(opt, tf.train.Optimizer):
            raise InvalidTypeError(f"MultitaskOptimizerWrapper wraps a tf.train.Optimizer, not {type(opt).__name__}.")
        self._opt = opt
        for hook in "_apply_dense _apply_sparse _resource_apply_dense _resource_apply_sparse".split():
            setattr(opt, hook, functools.partial(_unless_zero, getattr(opt, hook)))

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.compute_gradients(*args, **kwargs)

    def apply_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.apply_gradients(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opt, name)


def clip_gradients_by_global_norm(gradients_variables: Any, clip_norm: Any = 20.0) -> Any:
    """The pairs with their gradients clipped, and the norm before clipping."""
    gradients, variables = zip(*gradients_variables)
    clipped, norm = tf.clip_by_global_norm(gradients, clip_norm)
    return list(zip(clipped, variables)), norm
