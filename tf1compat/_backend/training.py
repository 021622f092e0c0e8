"""What the classes of `tf.train` did on 1.15 and no longer do. They are patched, since Estimator makes them too."""

import functools
from typing import Optional

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._types import Op

_NOWHERE = object()


def _look_one_step_ahead() -> None:
    """The hook now fetches the global step in a second run after every step, and may save at other steps."""
    hook_class = tf.train.CheckpointSaverHook
    construct = hook_class.__init__

    @functools.wraps(construct)
    def __init__(self: "tf.train.CheckpointSaverHook", *args: object, **kwargs: object) -> None:
        construct(self, *args, **kwargs)
        self._steps_per_run = 1

    _patches.replace("training", hook_class, "__init__", __init__)


def _let_summaries_go_nowhere() -> None:
    hook_class = tf.train.SummarySaverHook
    construct = hook_class.__init__

    @functools.wraps(construct)
    def __init__(
        self: "tf.train.SummarySaverHook",
        save_steps: Optional[int] = None,
        save_secs: Optional[float] = None,
        output_dir: object = None,
        *args: object,
        **kwargs: object,
    ) -> None:
        construct(self, save_steps, save_secs, _NOWHERE if output_dir is None else output_dir, *args, **kwargs)
        self._output_dir = output_dir

    _patches.replace("training", hook_class, "__init__", __init__)


def _take_any_float_as_decay() -> None:
    """A decay computed from the global step by `/` is float64."""
    average_class = tf.train.ExponentialMovingAverage
    apply_plainly = average_class.apply

    @functools.wraps(apply_plainly)
    def apply(self: "tf.train.ExponentialMovingAverage", var_list: object = None) -> Op:
        decay = self._decay
        if tf.is_tensor(decay) and decay.dtype.base_dtype != tf.float32:
            self._decay = tf.cast(decay, tf.float32)
        try:
            return apply_plainly(self, var_list)
        finally:
            self._decay = decay

    _patches.replace("training", average_class, "apply", apply)


def repair_training() -> None:
    _look_one_step_ahead()
    _let_summaries_go_nowhere()
    _take_any_float_as_decay()
