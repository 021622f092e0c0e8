"""Weight decay that is decoupled from the gradient (Loshchilov and Hutter, 2019)."""

import warnings
from typing import Any, Callable, ContextManager, List, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import uses_locking
from tf1compat._legacy.contrib.opt import updates
from tf1compat._types import Op, Tensor, Variable


class DecoupledWeightDecayExtension(tf.train.Optimizer):
    """Shrinks each variable just before the optimizer that follows it among the base classes updates it.

    The decay waits for every gradient. In 1.15 it waited for nothing, and so raced with the forward pass.
    """

    def __init__(self, weight_decay: Any, *args: Any, **kwargs: Any) -> None:
        self._weight_decay = weight_decay
        self._decay_var_list: Optional[List[Variable]] = None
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
        self._decay_var_list = decay_var_list and list(decay_var_list)
        gradients = [getattr(gradient, "values", gradient) for gradient, _ in pairs]
        self._gradients_done = tf.group([gradient for gradient in gradients if tf.is_tensor(gradient)])
        return super().apply_gradients(pairs, global_step=global_step, name=name)

    def _prepare(self) -> None:
        rate = self._weight_decay
        self._weight_decay_tensor = tf.convert_to_tensor(rate() if callable(rate) else rate, name="weight_decay")
        super()._prepare()

    def _is_spared(self, var: Variable) -> bool:
        return bool(self._decay_var_list) and not any(var is listed for listed in self._decay_var_list or ())

    def _decay_weights_op(self, var: Variable) -> Op:
        if self._is_spared(var):
            return tf.no_op()
        return tf.assign_sub(var, updates.setting(self._weight_decay, var) * var.read_value(), uses_locking(self))

    def _decay_weights_sparse_op(self, var: Variable, indices: Tensor, scatter_add: Callable[..., Op]) -> Op:
        if self._is_spared(var):
            return tf.no_op()
        loss = updates.setting(self._weight_decay, var) * tf.gather(var, indices)
        return scatter_add(var, indices, -loss, uses_locking(self))

    def _resource_scatter_add(self, x: Variable, i: Tensor, v: Tensor, _: object = None) -> Tensor:
        with tf.control_dependencies([tf.raw_ops.ResourceScatterAdd(resource=x.handle, indices=i, updates=v)]):
            return x.value()

    def _after(self, decay: Callable[..., Op], *args: object) -> ContextManager[None]:
        with tf.control_dependencies([self._gradients_done] if self._gradients_done is not None else []):
            decayed = decay(*args)
        return tf.control_dependencies([decayed] if decayed is not None else [])

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        with self._after(self._decay_weights_op, var):
            return super()._apply_dense(grad, var)

    def _resource_apply_dense(self, grad: Any, var: Any) -> Any:
        with self._after(self._decay_weights_op, var):
            return super()._resource_apply_dense(grad, var)

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        with self._after(self._decay_weights_sparse_op, var, grad.indices, tf.scatter_add):
            return super()._apply_sparse(grad, var)

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        with self._after(self._decay_weights_sparse_op, var, indices, self._resource_scatter_add):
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
