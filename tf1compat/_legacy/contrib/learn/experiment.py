"""Experiment and learn_runner: schedules of training, evaluation and export, for either family of estimators."""

import math
import os
import time
from typing import Any, Callable, List, Optional, Sequence, Tuple, Union

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn.common import AnyEstimator, Config, Hook, Hooks, InputFn, Metrics, Scores, taken_by
from tf1compat._legacy.contrib.learn.config import RunConfig
from tf1compat._legacy.contrib.learn.estimator import Evaluable, Trainable
from tf1compat._legacy.contrib.learn.exporting import ExportStrategy
from tf1compat._legacy.contrib.learn.keys import Environment, TaskType
from tf1compat._legacy.contrib.learn.monitors import ValidationMonitor, replace_monitors_with_hooks
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._legacy.estimator import api
from tf1compat.errors import InvalidTypeError, InvalidValueError

Strategies = Union[None, ExportStrategy, Sequence[ExportStrategy]]
GoOn = Optional[Callable[..., bool]]
Outcome = Tuple[Optional[Scores], Optional[List[Any]]]

_SCHEDULES = {TaskType.MASTER: "train_and_evaluate", TaskType.PS: "run_std_server", TaskType.WORKER: "train"}


class _AfterEachSave(tf.train.CheckpointSaverListener):
    def __init__(self, react: Callable[[], None]) -> None:
        self._react = react

    def after_save(self, session: object, global_step_value: int) -> None:
        self._react()


@never_calls("_call_evaluate _call_train _continuous_eval _has_training_stopped")
@exposes("estimator eval_metrics eval_steps train_steps")
class Experiment:
    def __init__(
        self,
        estimator: AnyEstimator,
        train_input_fn: InputFn,
        eval_input_fn: InputFn,
        eval_metrics: Optional[Metrics] = None,
        train_steps: Optional[int] = None,
        eval_steps: Optional[int] = 100,
        train_monitors: Hooks = None,
        eval_hooks: Hooks = None,
        local_eval_frequency: Optional[int] = None,
        eval_delay_secs: float = 120,
        continuous_eval_throttle_secs: float = 60,
        min_eval_frequency: Optional[int] = None,
        delay_workers_by_global_step: bool = False,
        export_strategies: Strategies = None,
        train_steps_per_iteration: Optional[int] = None,
        checkpoint_and_export: bool = False,
        saving_listeners: Optional[List[Any]] = None,
        check_interval_secs: float = 5,
    ) -> None:
        self._is_core = isinstance(estimator, api.Estimator)
        if not self._is_core and not (isinstance(estimator, Trainable) and isinstance(estimator, Evaluable)):
            raise InvalidValueError(f"An Experiment needs an estimator, not a {type(estimator).__name__}.")
        if (eval_metrics if self._is_core else saving_listeners) is not None:
            raise InvalidValueError("eval_metrics are for contrib's estimators, saving_listeners for tf.estimator's.")
        if not isinstance(train_steps_per_iteration, (int, type(None))):
            raise InvalidValueError(f"train_steps_per_iteration must be an int, not {train_steps_per_iteration!r}.")
        self._estimator, self._train_input_fn, self._eval_input_fn = estimator, train_input_fn, eval_input_fn
        self._train_steps, self._eval_steps, self._eval_metrics = train_steps, eval_steps, eval_metrics
        self._train_monitors, self._eval_hooks = list(train_monitors or ()), list(eval_hooks or ())
        self._min_eval_frequency = 1 if min_eval_frequency is None else min_eval_frequency
        self._local_eval_frequency, self._check_interval_secs = local_eval_frequency, check_interval_secs
        self._eval_delay_secs, self._continuous_eval_throttle_secs = eval_delay_secs, continuous_eval_throttle_secs
        self._waits_for_a_step, self._exports_each_save = delay_workers_by_global_step, checkpoint_and_export
        self._train_steps_per_iteration, self._saving_listeners = train_steps_per_iteration, saving_listeners
        self._export_strategies: Sequence[ExportStrategy] = ()
        self.reset_export_strategies(export_strategies)

    def extend_train_hooks(self, additional_hooks: Sequence[Hook]) -> None:
        self._train_monitors += additional_hooks

    def reset_export_strategies(self, new_export_strategies: Strategies = None) -> Sequence[ExportStrategy]:
        given: Any = new_export_strategies or ()
        listed = (given,) if isinstance(given, ExportStrategy) else tuple(given)
        if not all(isinstance(strategy, ExportStrategy) for strategy in listed):
            raise InvalidValueError(f"{listed} are not all ExportStrategy objects. See make_export_strategy.")
        before, self._export_strategies = self._export_strategies, listed
        return before

    def _fit(self, extra_hooks: Sequence[Hook] = (), **limit: Optional[int]) -> AnyEstimator:
        hooks = replace_monitors_with_hooks([*self._train_monitors, *extra_hooks], self._estimator)
        options = {"input_fn": self._train_input_fn, "steps": None, "max_steps": None, **limit}
        if self._is_core:
            return self._estimator.train(hooks=hooks, saving_listeners=self._saving_listeners, **options)
        return self._estimator.fit(monitors=hooks, **options)

    def _score(self, name: Optional[str], **changes: Any) -> Scores:
        options: Any = dict(input_fn=self._eval_input_fn, steps=self._eval_steps, hooks=self._eval_hooks)
        options.update({} if self._is_core else {"metrics": self._eval_metrics})
        return self._estimator.evaluate(name=name, **{"checkpoint_path": None, **options, **changes})

    def _maybe_export(self, eval_result: Scores, checkpoint_path: Optional[str] = None) -> List[Any]:
        def export(strategy: ExportStrategy) -> Any:
            folder = tf.compat.as_bytes(os.path.join(self._estimator.model_dir, "export", strategy.name))
            return strategy.export(self._estimator, folder, checkpoint_path=checkpoint_path, eval_result=eval_result)

        return list(map(export, self._export_strategies))

    def _newest(self) -> Optional[str]:
        return tf.train.latest_checkpoint(self._estimator.model_dir)

    def _goes_on(self, predicate: GoOn, scores: Optional[Scores], path: Optional[str]) -> bool:
        if predicate is not None and not callable(predicate):
            raise InvalidValueError(f"continuous_eval_predicate_fn must be a function, not {predicate!r}.")
        if predicate and not predicate(scores, **taken_by(predicate, checkpoint_path=path)):
            return False
        return (scores or {}).get("global_step", 0) < (self._train_steps or math.inf)

    def _start_server(self) -> Any:
        config = self._estimator.config
        if not (config.cluster_spec and config.task_type and config.master):
            raise InvalidValueError("A server needs a cluster and a task. Describe them in TF_CONFIG.")
        return tf.train.Server(config.cluster_spec, config.task_type, config.task_id, config=config.tf_config)

    def run_std_server(self) -> None:
        self._start_server().join()

    def train(self, delay_secs: Optional[float] = None) -> AnyEstimator:
        config = self._estimator.config
        if config.cluster_spec and config.master:
            if not isinstance(config, RunConfig):
                raise InvalidValueError("On a cluster, an Experiment needs a tf.contrib.learn.RunConfig.")
            if config.environment not in (Environment.LOCAL, Environment.GOOGLE):
                self._start_server()
        # Workers join one by one.
        rank = config.task_id or 0
        if delay_secs is None and self._waits_for_a_step:
            waiter = tf.train.GlobalStepWaiterHook(int(8000 * math.log1p(rank)))
            return self._fit([waiter], max_steps=self._train_steps)
        time.sleep(min(5 * rank, 60) if delay_secs is None else delay_secs)
        return self._fit(max_steps=self._train_steps)

    def evaluate(self, delay_secs: Optional[float] = None, name: Optional[str] = None) -> Scores:
        time.sleep((self._eval_delay_secs if delay_secs is None else delay_secs) or 0)
        return self._score(name or "one_pass")

    def _train_with(self, extra: Sequence[Hook]) -> None:
        usual, self._train_monitors = self._train_monitors, [*self._train_monitors, *extra]
        try:
            self.train(delay_secs=0)
        finally:
            self._train_monitors = usual

    def _train_and_export_each_save(self, config: Config) -> Outcome:
        outcomes = {}

        def react() -> None:
            path = self._newest()
            if path and path not in outcomes:
                scores = self._score("intermediate_export", checkpoint_path=path)
                outcomes[path] = scores, self._maybe_export(scores, path)

        every = config.save_checkpoints_secs, config.save_checkpoints_steps
        listeners = [_AfterEachSave(react)]
        self._train_with([tf.train.CheckpointSaverHook(self._estimator.model_dir, *every, listeners=listeners)])
        return [(None, None), *outcomes.values()][-1]

    def _train_and_validate(self, every: Optional[int]) -> Outcome:
        config = self._estimator.config
        if self._exports_each_save and (config.save_checkpoints_secs or config.save_checkpoints_steps):
            return self._train_and_export_each_save(config)
        options: Any = dict(input_fn=self._eval_input_fn, eval_steps=self._eval_steps, metrics=self._eval_metrics)
        options.update(hooks=self._eval_hooks, check_interval_secs=self._check_interval_secs)
        self._train_with([ValidationMonitor(every_n_steps=every, **options)] if every else [])
        scores = self._score(None)
        return scores, self._maybe_export(scores)

    def train_and_evaluate(self) -> Outcome:
        return self._train_and_validate(self._min_eval_frequency)

    def local_run(self) -> Outcome:
        return self._train_and_validate(self._local_eval_frequency)

    def test(self) -> Scores:
        self._fit(steps=1)
        scores = self._score("one_pass", steps=1, hooks=None)
        self._maybe_export(scores)
        return scores

    def continuous_train_and_eval(self, continuous_eval_predicate_fn: GoOn = None) -> Outcome:
        stride = self._train_steps_per_iteration or (self._train_steps and max(self._train_steps // 10, 1)) or 1000
        scores, exports, path = None, None, None
        while self._goes_on(continuous_eval_predicate_fn, scores, path):
            self._fit(steps=stride)
            path = self._newest()
            scores = self._score("one_pass", checkpoint_path=path)
            exports = self._maybe_export(scores)
        return scores, exports

    def _watch(
        self, name: str, on_train_data: bool, delay: Optional[float], pause: Optional[float], once: bool, go_on: GoOn
    ) -> None:
        time.sleep((self._eval_delay_secs if delay is None else delay) or 0)
        input_fn = self._train_input_fn if on_train_data else self._eval_input_fn
        scores, seen = None, None
        while self._goes_on(go_on, scores, seen):
            next_round = time.time() + (self._continuous_eval_throttle_secs if pause is None else pause)
            scores, path = {}, self._newest()
            if path and not (once and path == seen):
                scores, seen = self._score(name, input_fn=input_fn, checkpoint_path=path) or {}, path
                if not on_train_data:
                    self._maybe_export(scores, path)
            time.sleep(max(0.0, next_round - time.time()))

    def continuous_eval(
        self,
        delay_secs: Optional[float] = None,
        throttle_delay_secs: Optional[float] = None,
        evaluate_checkpoint_only_once: bool = True,
        continuous_eval_predicate_fn: GoOn = None,
        name: str = "continuous",
    ) -> None:
        once = evaluate_checkpoint_only_once
        self._watch(name, False, delay_secs, throttle_delay_secs, once, continuous_eval_predicate_fn)

    def continuous_eval_on_train_data(
        self,
        delay_secs: Optional[float] = None,
        throttle_delay_secs: Optional[float] = None,
        continuous_eval_predicate_fn: GoOn = None,
        name: str = "continuous_on_train_data",
    ) -> None:
        self._watch(name, True, delay_secs, throttle_delay_secs, True, continuous_eval_predicate_fn)


def _usual_schedule(config: Config) -> str:
    jobs = config.cluster_spec.as_dict() if config and config.cluster_spec else {}
    if sum(map(len, jobs.values())) < 2:
        return "train_and_evaluate"
    if config.task_type not in _SCHEDULES:
        raise InvalidValueError(f"A task of the type {config.task_type} has no usual schedule. Pass schedule=.")
    return _SCHEDULES[config.task_type]


def run(
    experiment_fn: Callable[..., Experiment],
    output_dir: Optional[str] = None,
    schedule: Optional[str] = None,
    run_config: Config = None,
    hparams: object = None,
) -> Any:
    if output_dir and run_config is None and hparams is None:
        experiment = experiment_fn(output_dir=output_dir)
    elif output_dir is None and isinstance(run_config, RunConfig) and run_config.model_dir:
        experiment = experiment_fn(run_config, hparams)
    else:
        raise InvalidValueError("Pass output_dir alone, or hparams and a contrib.learn.RunConfig with a model_dir.")
    if not isinstance(experiment, Experiment):
        raise InvalidTypeError(f"The experiment_fn must return an Experiment, not a {type(experiment).__name__}.")
    used = experiment._estimator.config
    if run_config and not (isinstance(used, RunConfig) and used.uid() == run_config.uid()):
        raise RuntimeError("The experiment_fn must give its estimator the run_config that it is called with.")
    schedule = schedule or _usual_schedule(run_config or used)
    if not hasattr(experiment, schedule):
        raise InvalidValueError(f"The schedule {schedule!r} is no method of the experiment. Try train_and_evaluate.")
    return getattr(experiment, schedule)()
