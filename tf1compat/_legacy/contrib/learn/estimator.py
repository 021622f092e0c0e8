"""contrib's Estimator. One of tf.estimator does the training and the export; the two differ in what they evaluate."""

import abc
import copy
import os
import tempfile
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.contrib import slim
from tf1compat._legacy.contrib.columns.readers import infer_real_valued_columns
from tf1compat._legacy.contrib.learn import exporting
from tf1compat._legacy.contrib.learn.common import (
    Config,
    Data,
    Engineering,
    Hooks,
    InputFn,
    Metrics,
    NotFittedError,
    Scores,
    Tensors,
    parameters,
    taken_by,
)
from tf1compat._legacy.contrib.learn.config import RunConfig
from tf1compat._legacy.contrib.learn.feeding import Feeder, each, source
from tf1compat._legacy.contrib.learn.keys import ModeKeys
from tf1compat._legacy.contrib.learn.monitors import replace_monitors_with_hooks
from tf1compat._legacy.contrib.learn.results import ModelFnOps, build_metrics
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._legacy.estimator import api
from tf1compat.errors import InvalidValueError, UnsupportedError

_SERVING_ONLY = (exporting.GraphRewriteSpec(("serve",), ()),)


class Trainable(abc.ABC):
    @abc.abstractmethod
    def fit(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn = None,
        steps: Optional[int] = None,
        batch_size: Optional[int] = None,
        monitors: Hooks = None,
        max_steps: Optional[int] = None,
    ) -> "Trainable": ...


class Evaluable(abc.ABC):
    @abc.abstractmethod
    def evaluate(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn = None,
        feed_fn: InputFn = None,
        batch_size: Optional[int] = None,
        steps: Optional[int] = None,
        metrics: Optional[Metrics] = None,
        name: Optional[str] = None,
        checkpoint_path: Optional[str] = None,
        hooks: Hooks = None,
    ) -> Scores: ...


class Parameters:
    """scikit-learn's way to read and set the public attributes."""

    def get_params(self, deep: bool = True) -> Dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name[0] != "_" and not callable(value)}
        holders = {name: value for name, value in own.items() if deep and hasattr(value, "get_params")}
        inner = {f"{name}__{key}": value for name in holders for key, value in holders[name].get_params().items()}
        return {**own, **inner}

    def set_params(self, **params: object) -> "Parameters":
        for path, value in params.items():
            name, _, rest = path.partition("__")
            if name not in self.get_params():
                raise InvalidValueError(f"{type(self).__name__} has no parameter {name}: see get_params().")
            getattr(self, name).set_params(**{rest: value}) if rest else setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v}' for k, v in self.get_params(False).items())})"


def _kind(tensor: Tensors) -> Any:
    """The type and the shape of one example. A sparse tensor has no shape."""
    return tensor.dtype, None if isinstance(tensor, tf.SparseTensor) else tensor.shape[1:]


def _is_of_kind(tensors: Tensors, kind: Any) -> bool:
    if isinstance(kind, dict) or isinstance(tensors, dict):
        are_dicts = isinstance(kind, dict) and isinstance(tensors, dict)
        return are_dicts and all(key in tensors and _is_of_kind(tensors[key], kind[key]) for key in kind)
    dtype, shape = _kind(tensors)
    if shape is None or kind[1] is None:
        return shape is kind[1] and dtype.base_dtype == kind[0].base_dtype
    return dtype.base_dtype == kind[0].base_dtype and shape.is_compatible_with(kind[1])


def _placeholder(kind: Any) -> Tensors:
    dtype, shape = kind
    return (
        tf.sparse_placeholder(dtype)
        if shape is None
        else tf.placeholder(dtype, tf.TensorShape([None]).concatenate(shape))
    )


def _write_scores(folder: str, scores: Scores, step: int) -> None:
    summary = tf.Summary()
    for tag, value in scores.items():
        if isinstance(value, np.ndarray):
            summary.value.add(tag=tag, node_name=tag, tensor=tf.make_tensor_proto(value))
        elif isinstance(value, (np.floating, np.integer)):
            summary.value.add(tag=tag, simple_value=float(value))
    writer = tf.summary.FileWriterCache.get(folder)
    writer.add_summary(summary, step)
    writer.flush()


def _examples(batches: Iterator[Data]) -> Iterator[Data]:
    for batch in batches:
        yield from (dict(zip(batch, row)) for row in zip(*batch.values())) if isinstance(batch, dict) else batch


def _joined(batches: Iterator[Data]) -> Data:
    return tf.nest.map_structure(lambda *parts: np.concatenate(parts), *batches)


@never_calls("_evaluate_model _extract_metric_update_ops _infer_model _predict_generator _train_model")
class BaseEstimator(Parameters, Evaluable, Trainable):
    def __init__(self, model_dir: Optional[str] = None, config: Config = None) -> None:
        config = RunConfig() if config is None else config
        if model_dir and config.model_dir and str(model_dir) != config.model_dir:
            raise InvalidValueError(f"model_dir is {model_dir}, but the config says {config.model_dir}. Give only one.")
        self._model_dir = str(model_dir or config.model_dir or tempfile.mkdtemp())
        if not model_dir and not config.model_dir:
            tf.logging.warning("No model_dir is given, so the checkpoints go to %s", self._model_dir)
        self._config = config if config.model_dir else config.replace(model_dir=self._model_dir)
        self._session_config = config.session_config or tf.ConfigProto(allow_soft_placement=True)
        self._kinds: Dict[str, Any] = {}

    @property
    def model_dir(self) -> str:
        return self._model_dir

    @property
    def config(self) -> Config:
        return copy.deepcopy(self._config)

    @abc.abstractmethod
    def _get_train_ops(self, features: Tensors, labels: Tensors) -> ModelFnOps: ...

    @abc.abstractmethod
    def _get_predict_ops(self, features: Tensors) -> ModelFnOps: ...

    def _get_eval_ops(self, features: Tensors, labels: Tensors, metrics: Optional[Metrics]) -> ModelFnOps:
        raise NotImplementedError(f"{type(self).__name__} needs a method _get_eval_ops to evaluate.")

    def _check_inputs(self, features: Tensors, labels: Tensors) -> None:
        for what, tensors in dict(features=features, labels=labels).items():
            if tensors is not None and not _is_of_kind(tensors, self._kinds.setdefault(what, each(_kind, tensors))):
                raise InvalidValueError(f"The {what} were {self._kinds[what]} before, and are {tensors} now.")

    def _checkpoint(self, given: Optional[str] = None) -> str:
        path = given or tf.train.latest_checkpoint(self._model_dir)
        if not path:
            raise NotFittedError(f"There is no checkpoint in {self._model_dir}. Call fit first.")
        return path

    def _core(self, build: Callable[[Tensors], Any]) -> Any:
        config = self._config.replace(session_config=self._session_config)
        return api.Estimator(lambda features: build(features), config=config)

    def _start_graph(self) -> None:
        tf.set_random_seed(self._config.tf_random_seed)
        tf.train.create_global_step()

    def fit(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn = None,
        steps: Optional[int] = None,
        batch_size: Optional[int] = None,
        monitors: Hooks = None,
        max_steps: Optional[int] = None,
    ) -> "BaseEstimator":
        read, feed_fn = source(x, y, input_fn, None, batch_size, for_training=True)

        def build(_: object) -> Any:
            features, labels = read()
            self._check_inputs(features, labels)
            model = self._get_train_ops(features, labels)
            return model._replace(predictions=None, eval_metric_ops={}, output_alternatives=None).estimator_spec()

        hooks = [tf.train.FeedFnHook(feed_fn)] if feed_fn else []
        hooks += replace_monitors_with_hooks(monitors, self)
        self._core(build).train(lambda: {}, hooks, steps, max_steps)
        return self

    def partial_fit(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn = None,
        steps: Optional[int] = 1,
        batch_size: Optional[int] = None,
        monitors: Hooks = None,
    ) -> "BaseEstimator":
        return self.fit(x=x, y=y, input_fn=input_fn, steps=steps, batch_size=batch_size, monitors=monitors)

    def evaluate(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn = None,
        feed_fn: InputFn = None,
        batch_size: Optional[int] = None,
        steps: Optional[int] = None,
        metrics: Optional[Metrics] = None,
        name: Optional[str] = None,
        checkpoint_path: Optional[str] = None,
        hooks: Hooks = None,
        log_progress: bool = True,
    ) -> Scores:
        read, feed_fn = source(x, y, input_fn, feed_fn, batch_size)
        if metrics is not None and not isinstance(metrics, dict):
            raise InvalidValueError(f"metrics must be a dict from names to MetricSpecs, not {metrics!r}.")
        path, evaluation = self._checkpoint(checkpoint_path), slim.training_evaluation
        with tf.Graph().as_default():
            self._start_graph()
            features, labels = read()
            self._check_inputs(features, labels)
            model = self._get_eval_ops(features, labels, metrics)
            values = dict(model.eval_metric_ops)
            pairs = {key: pair for key, pair in values.items() if isinstance(pair, (list, tuple)) and len(pair) == 2}
            values.update({key: value for key, (value, _) in pairs.items()})
            hooks = [*(hooks or ()), *([tf.train.FeedFnHook(feed_fn)] if feed_fn else ())]
            scores, step = evaluation.evaluate_once(
                path,
                self._config.evaluation_master,
                model.scaffold,
                eval_ops=tf.group([update for _, update in pairs.values()]),
                final_ops=(values, tf.train.get_global_step()),
                hooks=[*hooks, *([evaluation.StopAfterNEvalsHook(steps, log_progress)] if steps else ())],
                config=self._session_config,
            )
            _write_scores(os.path.join(self._model_dir, f"eval_{name}" if name else "eval"), scores, step)
        tf.logging.info("Scores at step %d: %s", step, scores)
        return {**scores, "global_step": step}

    def predict(
        self,
        x: Data = None,
        input_fn: InputFn = None,
        batch_size: Optional[int] = None,
        outputs: Optional[Sequence[str]] = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Data:
        read, feed_fn = source(x, None, input_fn, None, batch_size)
        path = self._checkpoint()
        with tf.Graph().as_default():
            self._start_graph()
            inputs = read()
            model = self._get_predict_ops(inputs[0] if isinstance(inputs, (list, tuple)) else inputs)
            wanted = model.predictions
            if outputs:
                offered = list(wanted) if isinstance(wanted, dict) else []
                wanted = {key: wanted[key] for key in offered if key in outputs}
                if not wanted:
                    raise InvalidValueError(f"None of {outputs} is among the names of the predictions, {offered}.")
            # Without a feed or a queue, the input counts as constant: even a Dataset gives one batch, as on 1.15.
            goes_on = feed_fn or (as_iterable and tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS))
            creator = tf.train.ChiefSessionCreator(model.scaffold, "", self._session_config, None, path)
            monitored = tf.train.MonitoredSession(creator)

        def batches() -> Iterator[Data]:
            with monitored as session:
                while not session.should_stop():
                    yield session.run(wanted, feed_fn and feed_fn())
                    if not goes_on:
                        return

        if as_iterable:
            return batches() if iterate_batches else _examples(batches())
        return _joined(batches()) if feed_fn else next(iter(list(batches())), None)

    def get_variable_names(self) -> List[str]:
        return [name for name, _ in tf.train.list_variables(self._model_dir)]

    def get_variable_value(self, name: str) -> np.ndarray:
        return tf.train.load_variable(self._model_dir, name)

    def export(self, *args: object, **kwargs: object) -> None:
        raise UnsupportedError("export writes a session bundle, which TensorFlow 2 cannot.\nCall export_savedmodel.")


class Estimator(BaseEstimator):
    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Optional[str] = None,
        config: Config = None,
        params: Any = None,
        feature_engineering_fn: Engineering = None,
    ) -> None:
        if model_fn and params is not None and "params" not in parameters(model_fn):
            raise InvalidValueError("params are given, but the model_fn has no parameter of that name. Add one.")
        super().__init__(model_dir, config)
        self._model_fn, self.params, self._feature_engineering_fn = model_fn, params, feature_engineering_fn

    @property
    def model_fn(self) -> Callable[..., ModelFnOps]:
        return lambda features, labels, mode, config: self._call_model_fn(features, labels, mode, config=config)

    def _call_model_fn(
        self, features: Tensors, labels: Tensors, mode: str, metrics: Optional[Metrics] = None, config: Config = None
    ) -> ModelFnOps:
        if self._feature_engineering_fn:
            features, labels = self._feature_engineering_fn(features, labels)
        offers = dict(mode=mode, params=self.params, config=config or self.config, model_dir=self.model_dir)
        model = self._model_fn(features, labels, **taken_by(self._model_fn, **offers))
        if not isinstance(model, ModelFnOps):
            if len(model) != 3:
                raise InvalidValueError("The model_fn must return ModelFnOps, or (predictions, loss, train_op).")
            model = ModelFnOps(mode, *model)
        model.eval_metric_ops.update(build_metrics(metrics or {}, features, labels, model.predictions))
        return model

    def _get_train_ops(self, features: Tensors, labels: Tensors) -> ModelFnOps:
        return self._call_model_fn(features, labels, ModeKeys.TRAIN)

    def _get_eval_ops(self, features: Tensors, labels: Tensors, metrics: Optional[Metrics]) -> ModelFnOps:
        model = self._call_model_fn(features, labels, ModeKeys.EVAL, metrics)
        if "loss" in model.eval_metric_ops:
            return model
        return model._replace(eval_metric_ops={**model.eval_metric_ops, "loss": tf.metrics.mean(model.loss)})

    def _get_predict_ops(self, features: Tensors) -> ModelFnOps:
        # The oldest model_fns take no mode, and build their loss from the labels every time.
        return self._call_model_fn(features, each(_placeholder, self._kinds.get("labels")), ModeKeys.INFER)

    def export_savedmodel(
        self,
        export_dir_base: str,
        serving_input_fn: exporting.ServingFn,
        default_output_alternative_key: Optional[str] = None,
        assets_extra: Optional[Dict[str, str]] = None,
        as_text: bool = False,
        checkpoint_path: Optional[str] = None,
        graph_rewrite_specs: Sequence[exporting.GraphRewriteSpec] = _SERVING_ONLY,
        strip_default_attrs: bool = False,
    ) -> bytes:
        if [(list(tags), list(transforms)) for tags, transforms in graph_rewrite_specs] != [(["serve"], [])]:
            raise UnsupportedError(
                "graph_rewrite_specs needs meta_graph_transform, which is not supplied.\n"
                "Export without it, freeze the graph, and pass that to tools.graph_transforms.TransformGraph."
            )
        if not callable(serving_input_fn):
            raise InvalidValueError("serving_input_fn must be a function. See build_parsing_serving_input_fn.")
        served: List[Any] = []

        def receive() -> Any:
            served.extend(serving_input_fn())
            if len(served) != 3 or not served[2]:
                raise InvalidValueError("The serving_input_fn must return InputFnOps that have default_inputs.")
            return api.export.ServingInputReceiver({}, served[2])

        def build(_: object) -> Any:
            features, _, inputs = served
            for key in features:
                tf.add_to_collection("input_feature_keys", key)
            model = self._call_model_fn(features, None, ModeKeys.INFER)
            outputs = exporting.signatures(model, inputs, default_output_alternative_key)
            return api.EstimatorSpec(ModeKeys.INFER, {}, export_outputs=outputs, scaffold=model.scaffold)

        options = assets_extra, as_text, self._checkpoint(checkpoint_path), strip_default_attrs
        return self._core(build).export_savedmodel(export_dir_base, receive, *options)


class SKCompat(Parameters):
    def __init__(self, estimator: BaseEstimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Data,
        y: Data,
        batch_size: Optional[int] = 128,
        steps: Optional[int] = None,
        max_steps: Optional[int] = None,
        monitors: Hooks = None,
    ) -> "SKCompat":
        feeder = Feeder(x, y, batch_size, for_training=True)
        hooks = [tf.train.FeedFnHook(feeder.feed_fn), *(monitors or ())]
        self._estimator.fit(input_fn=feeder.input_fn, steps=steps, monitors=hooks, max_steps=max_steps)
        return self

    def score(
        self,
        x: Data,
        y: Data,
        batch_size: Optional[int] = 128,
        steps: Optional[int] = None,
        metrics: Optional[Metrics] = None,
        name: Optional[str] = None,
    ) -> Scores:
        return BaseEstimator.evaluate(self._estimator, x, y, None, None, batch_size, steps, metrics, name)

    def predict(self, x: Data, batch_size: Optional[int] = 128, outputs: Optional[Sequence[str]] = None) -> Data:
        return BaseEstimator.predict(self._estimator, x, None, batch_size, outputs, as_iterable=False)


def infer_real_valued_columns_from_input_fn(input_fn: Callable[[], Any]) -> List[Any]:
    with tf.Graph().as_default():
        return infer_real_valued_columns(input_fn()[0])


def infer_real_valued_columns_from_input(x: Data) -> List[Any]:
    return infer_real_valued_columns_from_input_fn(Feeder(x, None, 1).input_fn)
