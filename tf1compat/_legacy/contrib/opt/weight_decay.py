"""Weight decay that is decoupled from the gradient (Loshchilov and Hutter, 2019)."""

import warnings
from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import uses_locking
from tf1compat._legacy.contrib.opt import updates


class DecoupledWeightDecayExtension(tf.train.Optimizer):
    """Shrinks each variable just before the optimizer that follows it among the base classes updates it.

    The decay waits for every gradient. In 1.15 it waited for nothing, and so raced with the forward pass.
    """

    def __init__(self, weight_decay: Any, *args: Any, **kwargs: Any) -> None:
        self._weight_decay = weight_decay
        super().__init__(*args, **kwargs)

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = tf.train.Optimizer.GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: Optional[str] = None,
        grad_loss: Any = None,
        decay_var_list: Any = None,
    ) -> Any:
        if decay_var_list:
            # Honouring it would change what existing scripts learn.
            warnings.warn(
                "minimize(decay_var_list=...) decays every variable, as it did in TensorFlow 1.15. To decay only "
                "these, call apply_gradients(compute_gradients(loss), decay_var_list=...).",
                stacklevel=2,
            )
        return super().minimize(
            loss,
            global_step,
            var_list,
            gate_gradients,
            aggregation_method,
            colocate_gradients_with_ops,
            name,
            grad_loss,
        )

    def apply_gradients(
        self, grads_and_vars: Any, global_step: Any = None, name: Optional[str] = None, decay_var_list: Any = None
    ) -> Any:
        pairs = list(grads_and_vars)
        self._decayed = {id(variable) for variable in decay_var_list or [variable for _, variable in pairs]}
        gradients = [getattr(gradient, "values", gradient) for gradient, _ in pairs]
        self._gradients_done = tf.group([gradient for gradient in gradients if tf.is_tensor(gradient)])
        return super().apply_gradients(pairs, global_step=global_step, name=name)

    def _after_decay(self, var: Any, rows: Any = None) -> Any:
        if id(var) not in self._decayed:
            return tf.control_dependencies([])
        with tf.control_dependencies([self._gradients_done] if self._gradients_done is not None else []):
            rate = updates.setting(self._weight_decay, var)
            if rows is None:
                decay = tf.assign_sub(var, rate * var.read_value(), uses_locking(self))
            else:
                decay = updates.subtract_rows(self, var, rows, rate * tf.gather(var, rows))
        return tf.control_dependencies([decay] if decay is not None else [])

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        with self._after_decay(var):
            return super()._apply_dense(grad, var)

    def _resource_apply_dense(self, grad: Any, var: Any) -> Any:
        with self._after_decay(var):
            return super()._resource_apply_dense(grad, var)

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        with self._after_decay(var, grad.indices):
            return super()._apply_sparse(grad, var)

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        with self._after_decay(var, indices):
            return super()._resource_apply_sparse(grad, var, indices)


def extend_with_decoupled_weight_decay(base_optimizer: type) -> type:
    """A subclass of `base_optimizer` whose first argument is `weight_decay`."""
    return type("OptimizerWithDecoupledWeightDecay", (DecoupledWeightDecayExtension, base_optimizer), {})


class MomentumWOptimizer(DecoupledWeightDecayExtension, tf.train.MomentumOptimizer):
    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(weight_decay, learning_rate, momentum, use_locking, name, use_nesterov)


class AdamWOptimizer(DecoupledWeightDecayExtension, tf.train.AdamOptimizer):
    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        super().__init__(weight_decay, learning_rate, beta1, beta2, epsilon, use_locking, name)
