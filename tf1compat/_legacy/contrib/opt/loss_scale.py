"""tf.contrib.mixed_precision: scales the loss up so that float16 gradients do not underflow."""

import abc
from typing import Any, List, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import adopt_state
from tf1compat._legacy.contrib.opt.wrappers import Wrapper
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._types import Tensor
from tf1compat.errors import InvalidValueError


class LossScaleManager(abc.ABC):
    @abc.abstractmethod
    def get_loss_scale(self) -> Any:
        """A float32 scalar."""

    @abc.abstractmethod
    def update_loss_scale(self, finite_grads: Any) -> Any:
        """An op that adjusts the scale after a step."""


class FixedLossScaleManager(LossScaleManager):
    def __init__(self, loss_scale: float) -> None:
        if loss_scale < 1:
            raise InvalidValueError(f"The loss scale must be at least 1, not {loss_scale}.")
        self._loss_scale = tf.convert_to_tensor(loss_scale, tf.float32)

    def get_loss_scale(self) -> Any:
        return self._loss_scale

    def update_loss_scale(self, finite_grads: Any) -> Any:
        return tf.no_op()


@never_calls("_reset_stats")
class ExponentialUpdateLossScaleManager(LossScaleManager):
    """Raises the scale after a run of finite gradients, and lowers it after a number of overflows."""

    def __init__(
        self,
        init_loss_scale: Any,
        incr_every_n_steps: Any,
        decr_every_n_nan_or_inf: Any = 2,
        incr_ratio: Any = 2,
        decr_ratio: Any = 0.8,
    ) -> None:
        self._limits, self._ratios = (incr_every_n_steps, decr_every_n_nan_or_inf), (incr_ratio, decr_ratio)
        start = {"loss_scale": tf.convert_to_tensor(init_loss_scale, tf.float32), "good_steps": 0, "bad_steps": 0}
        self.state = [tf.Variable(value, trainable=False, name=name) for name, value in start.items()]
        self._loss_scale, self._num_good_steps, self._num_bad_steps = self.state

    def get_loss_scale(self) -> Any:
        return self._loss_scale

    def update_loss_scale(self, finite_grads: Any) -> Any:
        scale, good, bad = self.state
        is_finite = tf.convert_to_tensor(finite_grads)
        good, bad = tf.where(is_finite, good + 1, 0), bad + tf.where(is_finite, 0, 1)
        rises, falls = is_finite & (good >= self._limits[0]), ~is_finite & (bad >= self._limits[1])
        higher, lower = scale * self._ratios[0], tf.maximum(scale * self._ratios[1], 1)
        scale = tf.where(rises & tf.is_finite(higher), higher, tf.where(falls, lower, scale))
        values = [scale, *(tf.where(rises | falls, 0, count) for count in (good, bad))]
        with tf.control_dependencies(values):
            return tf.group(*map(tf.assign, self.state, values))


class LossScaleOptimizer(Wrapper):
    """Skips a step whose gradients are not all finite."""

    def __init__(self, opt: Any, loss_scale_manager: Any) -> None:
        super().__init__(opt, False, "LossScaleOptimizer")
        self._loss_scale_manager = loss_scale_manager
        adopt_state(self, getattr(loss_scale_manager, "state", []))

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = tf.train.Optimizer.GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> Any:
        scale = self._loss_scale_manager.get_loss_scale()

        def scaled() -> Any:
            value = loss() if callable(loss) else loss
            return value * tf.cast(scale, value.dtype.base_dtype)

        pairs = super().compute_gradients(
            scaled if tf.executing_eagerly() else scaled(),
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        return self._down_scale(pairs, scale)

    def _down_scale(self, grads_vars: Any, loss_scale: Tensor) -> Any:
        # As in 1.15, this makes a sparse gradient dense.
        return [
            (None if grad is None else tf.multiply(grad, tf.cast(1 / loss_scale, grad.dtype)), var)
            for grad, var in grads_vars
        ]

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: Optional[str] = None) -> Any:
        pairs = list(grads_and_vars)
        is_finite = tf.reduce_all([tf.reduce_all(tf.is_finite(grad)) for grad, _ in pairs if grad is not None])
        step = tf.cond(is_finite, lambda: tf.group(self._opt.apply_gradients(pairs, global_step, name)), tf.no_op)
        return tf.group(step, self._loss_scale_manager.update_loss_scale(is_finite))

    def variables(self) -> List[Any]:
        return [*super().variables(), *getattr(self._loss_scale_manager, "state", [])]
