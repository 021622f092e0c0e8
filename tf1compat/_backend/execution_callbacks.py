"""1.15's hooks on eager ops, which look for infinities and NaNs, over the op callbacks that replaced them."""

import contextlib
import enum
import functools
import threading
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence

import numpy as np
from tensorflow.python.framework import op_callbacks

from tf1compat._backend import tf
from tf1compat._types import Tensor


class ExecutionCallback(enum.Enum):
    """What to do on finding one."""

    IGNORE = "ignore"
    PRINT = "print"
    RAISE = "raise"
    WARN = "warn"


class InfOrNanError(Exception):
    """An eager op gave an infinity or a NaN."""

    def __init__(self, op_type: str, op_name: Optional[str], output_index: int, num_outputs: int, value: Any) -> None:
        counts = f"{np.isinf(value).sum()} infinities and {np.isnan(value).sum()} NaNs"
        super().__init__(f"{op_type} (named {op_name!r}) gave {counts} in its output {output_index}: {value}")
        self.op_type, self.op_name, self.value = op_type, op_name, value
        self.output_index, self.num_outputs = output_index, num_outputs


class _Hooks(threading.local):
    def __init__(self) -> None:
        self.callbacks: List[Callable[..., None]] = []
        self.action = ExecutionCallback.IGNORE
        self.is_attached = False

    def attach_if_needed(self) -> None:
        is_needed = bool(self.callbacks) or self.action != ExecutionCallback.IGNORE
        if is_needed != self.is_attached:
            (op_callbacks.add_op_callback if is_needed else op_callbacks.remove_op_callback)(_after_op)
            self.is_attached = is_needed


_hooks = _Hooks()


def _after_op(op_type: str, inputs: Any, attrs: Any, outputs: Any, op_name: Any = None, graph: Any = None) -> None:
    if graph is None:
        for callback in _hooks.callbacks:
            callback(op_type, inputs, attrs, outputs, op_name)
        inf_nan_callback(op_type, inputs, attrs, outputs, op_name, action=_hooks.action)


def inf_nan_callback(
    op_type: str,
    inputs: Sequence[Tensor],
    attrs: Sequence[object],
    outputs: Sequence[Tensor],
    op_name: Optional[str],
    check_inf: bool = True,
    check_nan: bool = True,
    action: ExecutionCallback = ExecutionCallback.RAISE,
) -> None:
    """Takes `action` on each output of an op that holds an infinity or a NaN."""
    action = ExecutionCallback(action)
    for index, output in enumerate(outputs):
        if action == ExecutionCallback.IGNORE or not output.dtype.is_floating:
            continue
        value = output.numpy()
        if (check_inf and np.isinf(value).any()) or (check_nan and np.isnan(value).any()):
            error = InfOrNanError(op_type, op_name, index, len(outputs), value)
            if action == ExecutionCallback.RAISE:
                raise error
            (print if action == ExecutionCallback.PRINT else tf.logging.warn)(f"Warning: {error}")


inf_callback = functools.partial(inf_nan_callback, check_nan=False)
nan_callback = functools.partial(inf_nan_callback, check_inf=False)


def add_execution_callback(callback: Callable[..., None]) -> None:
    """Calls `callback(op_type, inputs, attrs, outputs, op_name)` after each eager op of this thread."""
    _hooks.callbacks.append(callback)
    _hooks.attach_if_needed()


def clear_execution_callbacks() -> None:
    _hooks.callbacks, _hooks.action = [], ExecutionCallback.IGNORE
    _hooks.attach_if_needed()


def seterr(inf_or_nan: Optional[ExecutionCallback] = None) -> Dict[str, ExecutionCallback]:
    """Sets what happens when an eager op gives an infinity or a NaN. Returns the setting that it replaces."""
    before = _hooks.action
    _hooks.action = before if inf_or_nan is None else ExecutionCallback(inf_or_nan)
    _hooks.attach_if_needed()
    return {"inf_or_nan": before}


@contextlib.contextmanager
def errstate(inf_or_nan: Optional[ExecutionCallback] = None) -> Iterator[None]:
    """`seterr` for the length of a block. Does nothing in graph mode."""
    before = seterr(inf_or_nan if tf.executing_eagerly() else None)
    try:
        yield
    finally:
        seterr(**before)
