"""What the optimizers share: one update rule for both kinds of variable."""

from typing import Any, Dict

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import uses_locking


def setting(value: Any, variable: Any) -> Any:
    """A hyperparameter, which may be a callable, in the type of `variable`."""
    dtype = variable.dtype.base_dtype
    return tf.cast(tf.convert_to_tensor(value() if callable(value) else value, dtype_hint=dtype), dtype)


def run_kernel(optimizer: Any, kernel: str, state: Dict[str, Any], **inputs: Any) -> Any:
    """Runs a fused update such as ApplyAdam. `state` holds the inputs that it writes to."""
    if hasattr(state["var"], "handle"):
        kernel, state = f"Resource{kernel}", {name: variable.handle for name, variable in state.items()}
    return tf.group(getattr(tf.raw_ops, kernel)(**state, **inputs, use_locking=uses_locking(optimizer)))


class DenseRule:
    """Sends dense gradients to `_update`."""

    def _update(self, grad: Any, var: Any) -> Any:
        raise NotImplementedError

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        return self._update(grad, var)

    def _resource_apply_dense(self, grad: Any, var: Any) -> Any:
        return self._update(grad, var)


class SparseRule:
    """Sends sparse gradients, with repeated indices already summed, to `_update_rows`."""

    def _update_rows(self, grad: Any, var: Any, rows: Any) -> Any:
        raise NotImplementedError

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        return self._update_rows(grad.values, var, grad.indices)

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        return self._update_rows(grad, var, indices)


def write_rows(optimizer: Any, variable: Any, rows: Any, values: Any) -> Any:
    return tf.group(tf.scatter_update(variable, rows, values, uses_locking(optimizer)))


def subtract_rows(optimizer: Any, variable: Any, rows: Any, values: Any) -> Any:
    return tf.group(tf.scatter_sub(variable, rows, values, uses_locking(optimizer)))


def decay_and_add_rows(optimizer: Any, average: Any, decay: Any, rows: Any, values: Any) -> Any:
    """Takes one step of a moving average whose input is zero outside `rows`. Returns the new values of those rows."""
    locking = uses_locking(optimizer)
    with tf.control_dependencies([tf.group(tf.assign(average, average * decay, use_locking=locking))]):
        added = tf.group(tf.scatter_add(average, rows, values * (1 - decay), locking))
    with tf.control_dependencies([added]):
        return tf.gather(average.read_value(), rows)
