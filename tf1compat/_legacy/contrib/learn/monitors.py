"""Monitors, which came before SessionRunHooks. They count steps from one, and one hook drives them all."""

import copy
import os
import time
from typing import Any, Dict, List, Optional, Sequence, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn.common import (
    AnyEstimator,
    Data,
    Hook,
    Hooks,
    InputFn,
    Metrics,
    Scores,
    taken_by,
)
from tf1compat._legacy.estimator import api
from tf1compat._types import Fetches, Session, Tensor
from tf1compat.errors import InvalidValueError

#: What the monitors asked for in a step, each under the tensor or the name that it was asked by.
Outputs = Dict[Any, Any]


def _output(outputs: Outputs, asked: Any) -> Any:
    """A loop of the user's own may file a tensor's value under its name."""
    return outputs[asked if asked in outputs else asked.name]


class BaseMonitor:
    _estimator: AnyEstimator = None
    _max_steps: Optional[int] = None
    _current_step: Optional[int] = None
    _current_epoch: Optional[int] = None
    run_on_all_workers = False

    def set_estimator(self, estimator: AnyEstimator) -> None:
        self._estimator = estimator

    def begin(self, max_steps: Optional[int] = None) -> None:
        self._max_steps = max_steps

    def epoch_begin(self, epoch: int) -> None:
        self._current_epoch = epoch

    def step_begin(self, step: int) -> List[Fetches]:
        self._current_step = step
        return []

    def step_end(self, step: int, output: Outputs) -> bool:
        """True stops the training."""
        self._current_step = None
        return False

    def post_step(self, step: int, session: Optional[Session]) -> None:
        pass

    def epoch_end(self, epoch: int) -> None:
        self._current_epoch = None

    def end(self, session: Optional[Session] = None) -> None:
        self._max_steps = None


class EveryN(BaseMonitor):
    """Acts in the first steps, then at intervals, and once more after the last step."""

    def __init__(self, every_n_steps: int = 100, first_n_steps: int = 1) -> None:
        self._every_n_steps, self._first_n_steps = every_n_steps, first_n_steps
        self._is_due, self._last_active_step, self._latest = False, 0, 0

    def every_n_step_begin(self, step: int) -> List[Fetches]:
        return []

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        return False

    def every_n_post_step(self, step: int, session: Optional[Session]) -> None:
        pass

    def step_begin(self, step: int) -> List[Fetches]:
        self._current_step = step
        has_waited = step - self._last_active_step >= self._every_n_steps
        self._is_due = has_waited or step <= self._first_n_steps or step == self._max_steps
        return self.every_n_step_begin(step) if self._is_due else []

    def step_end(self, step: int, output: Outputs) -> bool:
        self._current_step = None
        return self._is_due and self.every_n_step_end(step, output)

    def post_step(self, step: int, session: Optional[Session]) -> None:
        self._latest = step
        if self._is_due:
            self._last_active_step = step
            self.every_n_post_step(step, session)

    def end(self, session: Optional[Session] = None) -> None:
        super().end(session)
        if self._latest > self._last_active_step:
            self.every_n_post_step(self._latest, session)


class StopAtStep(BaseMonitor):
    run_on_all_workers = True

    def __init__(self, num_steps: Optional[int] = None, last_step: Optional[int] = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise InvalidValueError("StopAtStep takes either num_steps or last_step. Pass exactly one.")
        self._count, self._last_step = num_steps or 0, last_step

    def step_end(self, step: int, output: Outputs) -> bool:
        self._last_step = step - 1 + self._count if self._last_step is None else self._last_step
        return step >= self._last_step


class PrintTensor(EveryN):
    def __init__(self, tensor_names: Any, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__(every_n, first_n)
        self._tensor_names = tensor_names if isinstance(tensor_names, dict) else dict(zip(tensor_names, tensor_names))

    def every_n_step_begin(self, step: int) -> List[Fetches]:
        return [*self._tensor_names.values()]

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        shown = (f"{label} = {outputs[key]}" for label, key in self._tensor_names.items() if key in outputs)
        tf.logging.info("Step %d: %s", step, ", ".join(shown))
        return False


class LoggingTrainable(PrintTensor):
    def __init__(self, scope: Optional[str] = None, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__({}, every_n, first_n)
        self._scope = scope

    def begin(self, max_steps: Optional[int] = None) -> None:
        super().begin(max_steps)
        self._tensor_names = {variable.name: variable.value().name for variable in tf.trainable_variables(self._scope)}


class CaptureVariable(EveryN):
    def __init__(self, var_name: str, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__(every_n, first_n)
        self._var_name = var_name
        self.values: Dict[int, np.ndarray] = {}

    def every_n_step_begin(self, step: int) -> List[Fetches]:
        return [self._var_name]

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        self.values[step] = outputs[self._var_name]
        return False


class NanLoss(EveryN):
    def __init__(self, loss_tensor: Tensor, every_n_steps: int = 100, fail_on_nan_loss: bool = True) -> None:
        super().__init__(every_n_steps)
        self._loss, self._fails = loss_tensor, fail_on_nan_loss

    def every_n_step_begin(self, step: int) -> List[Fetches]:
        return [self._loss]

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        has_diverged = bool(np.isnan(_output(outputs, self._loss)))
        if has_diverged and self._fails:
            raise tf.train.NanLossDuringTrainingError
        return has_diverged


class SummarySaver(EveryN):
    def __init__(
        self,
        summary_op: Fetches,
        save_steps: int = 100,
        output_dir: Optional[str] = None,
        summary_writer: Any = None,
        scaffold: Any = None,
    ) -> None:
        super().__init__(save_steps)
        self._op, self._folder, self._writer, self._scaffold = summary_op, output_dir, summary_writer, scaffold

    def every_n_step_begin(self, step: int) -> List[Fetches]:
        self._op = getattr(self._scaffold, "summary_op", None) if self._op is None else self._op
        return [] if self._op is None else [self._op]

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        self._writer = self._writer or tf.summary.FileWriterCache.get(self._folder or self._estimator.model_dir)
        if self._op is not None:
            self._writer.add_summary(_output(outputs, self._op), step)
        return False

    def end(self, session: Optional[Session] = None) -> None:
        super().end(session)
        if self._writer:
            self._writer.flush()


class StepCounter(EveryN):
    def __init__(self, every_n_steps: int = 100, output_dir: Optional[str] = None, summary_writer: Any = None) -> None:
        super().__init__(every_n_steps)
        self._folder, self._writer = output_dir, summary_writer
        self._mark: Optional[Tuple[int, float]] = None

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        earlier, self._mark = self._mark, (step, time.perf_counter())
        folder = self._folder or getattr(self._estimator, "model_dir", None)
        if earlier and (self._writer or folder):
            rate = (step - earlier[0]) / (self._mark[1] - earlier[1])
            summary = tf.Summary(value=[{"tag": "global_step/sec", "simple_value": rate}])
            (self._writer or tf.summary.FileWriterCache.get(folder)).add_summary(summary, step)
        return False


class CheckpointSaver(BaseMonitor):
    """Saves after the first step, at intervals, and after the last."""

    def __init__(
        self,
        checkpoint_dir: str,
        save_secs: Optional[float] = None,
        save_steps: Optional[int] = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
    ) -> None:
        self._timer = tf.train.SecondOrStepTimer(save_secs, save_steps)
        self._folder, self._basename, self._saver, self._scaffold = checkpoint_dir, checkpoint_basename, saver, scaffold
        self._latest: Optional[int] = None

    def begin(self, max_steps: Optional[int] = None) -> None:
        super().begin(max_steps)
        self._timer.reset()
        self._latest = None

    def post_step(self, step: int, session: Optional[Session]) -> None:
        self._latest = step
        if self._timer.should_trigger_for_step(step):
            self._save(session)

    def end(self, session: Optional[Session] = None) -> None:
        super().end(session)
        if self._latest != self._timer.last_triggered_step():
            self._save(session)

    def _save(self, session: Optional[Session]) -> None:
        self._timer.update_last_triggered_step(self._latest)
        prefix = os.path.join(self._folder, self._basename)
        note = tf.SessionLog(status=tf.SessionLog.CHECKPOINT, checkpoint_path=prefix)
        writer = tf.summary.FileWriterCache.get(self._folder)
        (self._saver or self._scaffold.saver).save(session, prefix, self._latest)
        writer.add_session_log(note, self._latest)


class ValidationMonitor(EveryN):
    """Evaluates the newest checkpoint, and so does nothing until there is a new one."""

    def __init__(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn = None,
        batch_size: Optional[int] = None,
        eval_steps: Optional[int] = None,
        every_n_steps: int = 100,
        metrics: Optional[Metrics] = None,
        hooks: Hooks = None,
        early_stopping_rounds: Optional[int] = None,
        early_stopping_metric: str = "loss",
        early_stopping_metric_minimize: bool = True,
        name: Optional[str] = None,
        check_interval_secs: Optional[float] = 5,
    ) -> None:
        if x is None and input_fn is None:
            raise InvalidValueError("ValidationMonitor has nothing to evaluate on. Pass x and y, or an input_fn.")
        super().__init__(every_n_steps, first_n_steps=-1)
        self.x, self.y, self.input_fn, self.batch_size = x, y, input_fn, batch_size
        self.eval_steps, self.metrics, self.hooks, self.name = eval_steps, metrics, hooks, name
        self.early_stopping_rounds, self.early_stopping_metric = early_stopping_rounds, early_stopping_metric
        self.early_stopping_metric_minimize, self.early_stopped = early_stopping_metric_minimize, False
        self._interval, self._next_look, self._evaluated = check_interval_secs or 0, 0.0, None
        self.best_step: Optional[int] = None
        self.best_value: Any = None
        self.best_metrics: Optional[Scores] = None

    def _evaluate_estimator(self) -> Scores:
        options = dict(x=self.x, y=self.y, batch_size=self.batch_size, metrics=self.metrics)
        if isinstance(self._estimator, api.Estimator):
            if any(value is not None for value in options.values()):
                raise InvalidValueError(f"An estimator of tf.estimator takes none of {list(options)}. Use input_fn.")
            options = {}
        options.update(input_fn=self.input_fn, steps=self.eval_steps, hooks=self.hooks, name=self.name)
        return self._estimator.evaluate(**options)

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        if self._estimator is None:
            raise InvalidValueError("This monitor has no estimator. Pass it to fit, or call set_estimator.")
        if time.time() < self._next_look:
            return False
        self._next_look = time.time() + self._interval
        newest = tf.train.latest_checkpoint(self._estimator.model_dir)
        if newest in (None, self._evaluated):
            return False
        self._evaluated, scores = newest, self._evaluate_estimator()
        tf.logging.info("Validation (step %d): %s", step, ", ".join(f"{key} = {scores[key]}" for key in scores))
        return self.early_stopping_rounds is not None and self._has_stalled(step, scores, self.early_stopping_rounds)

    def _has_stalled(self, step: int, scores: Scores, patience: int) -> bool:
        if self.early_stopping_metric not in scores:
            raise InvalidValueError(
                f"early_stopping_metric is {self.early_stopping_metric}, not one of {list(scores)}."
            )
        value, sign = scores[self.early_stopping_metric], 1 if self.early_stopping_metric_minimize else -1
        if self.best_step is None or sign * value < sign * self.best_value:
            self.best_step, self.best_value, self.best_metrics = step, value, copy.deepcopy(scores)
        self.early_stopped = step >= self.best_step + patience
        if self.early_stopped:
            tf.logging.info("Stopping early: %s was best at step %d.", self.early_stopping_metric, self.best_step)
        return self.early_stopped


class RunHookAdapterForMonitors(tf.train.SessionRunHook):
    def __init__(self, monitors: Sequence[BaseMonitor]) -> None:
        self._monitors = monitors

    def begin(self) -> None:
        self._counter, self._step = tf.train.get_global_step(), 0
        for monitor in self._monitors:
            monitor.begin(max_steps=None)

    def before_run(self, run_context: Any) -> Any:
        self._step = self._step or run_context.session.run(self._counter) + 1
        self._asked = [key for monitor in self._monitors for key in monitor.step_begin(self._step) or ()]
        fetches = [f"{key}:0" if isinstance(key, str) and ":" not in key else key for key in self._asked]
        return tf.train.SessionRunArgs([self._counter, *fetches])

    def after_run(self, run_context: Any, run_values: Any) -> None:
        counted, *values = run_values.results
        if any([monitor.step_end(self._step, dict(zip(self._asked, values))) for monitor in self._monitors]):
            run_context.request_stop()
        for monitor in self._monitors:
            monitor.post_step(self._step, run_context.session)
        self._step = counted + 1

    def end(self, session: Session) -> None:
        for monitor in self._monitors:
            monitor.end(**taken_by(monitor.end, session=session))


def replace_monitors_with_hooks(monitors_or_hooks: Hooks, estimator: AnyEstimator) -> List[Hook]:
    hooks, monitors = [], []
    for watcher in monitors_or_hooks or ():
        if isinstance(watcher, tf.train.SessionRunHook):
            hooks.append(watcher)
        elif estimator.config.is_chief or watcher.run_on_all_workers:
            watcher.set_estimator(estimator)
            monitors.append(watcher)
    return [*hooks, RunHookAdapterForMonitors(monitors)] if monitors else hooks
