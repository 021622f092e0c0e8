"""The linear, deep and combined estimators of contrib. Each hands its arguments to one of `networks` as params."""

from typing import Any, Callable, Dict, Iterable, Optional, Sequence, Union

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn import networks, sdca
from tf1compat._legacy.contrib.learn.common import (
    Config,
    Data,
    Engineering,
    InputFn,
    Metrics,
    arguments,
    taken_by,
)
from tf1compat._legacy.contrib.learn.estimator import Estimator
from tf1compat._legacy.contrib.learn.heads import Head, binary_svm_head, multi_class_head, regression_head
from tf1compat._legacy.contrib.learn.keys import MetricKey, ModeKeys, ProblemType
from tf1compat._legacy.contrib.learn.results import Alternatives, MetricSpec, ModelFnOps
from tf1compat._types import Optimizer, Tensor
from tf1compat.errors import InvalidValueError

Activation = Union[None, str, Callable[[Tensor], Tensor]]
Columns = Optional[Iterable[Any]]
Multipliers = Optional[Dict[Any, float]]
Optimizing = Union[None, str, Optimizer, Callable[[], Optimizer], sdca.SDCAOptimizer]


class _Canned(Estimator):
    def __init__(self, network: Callable[..., ModelFnOps], params: Dict[str, Any]) -> None:
        columns = {name: tuple(params[name] or ()) for name in params if name.endswith("feature_columns")}
        self._feature_columns = sum(columns.values(), ())
        if not self._feature_columns and network is not networks.deep:
            raise InvalidValueError(f"{type(self).__name__} has no columns to learn from. Pass {' or '.join(columns)}.")
        own = {name: params.pop(name) for name in ("model_dir", "config", "feature_engineering_fn")}
        if network is networks.wide and isinstance(params["optimizer"], sdca.SDCAOptimizer):
            network = sdca.linear
            sdca.adapt(params)
        if "head" not in params:
            make = multi_class_head if "n_classes" in params else regression_head
            params["head"] = make(**taken_by(make, **params))
        super().__init__(network, params={**params, **columns}, **own)


def _predictor(key: str) -> Callable[..., Data]:
    def predict(
        self: Estimator,
        x: Data = None,
        input_fn: InputFn = None,
        batch_size: Optional[int] = None,
        as_iterable: bool = True,
    ) -> Data:
        found = Estimator.predict(self, x, input_fn, batch_size, [key], as_iterable)
        return (example[key] for example in found) if as_iterable else found[key]

    return predict


class _WithUsualOutput(_Canned):
    _usual: str

    def predict(  # type: ignore
        self,
        x: Data = None,
        input_fn: InputFn = None,
        batch_size: Optional[int] = None,
        outputs: Optional[Sequence[str]] = None,
        as_iterable: bool = True,
    ) -> Data:
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable)
        return getattr(self, self._usual)(x=x, input_fn=input_fn, batch_size=batch_size, as_iterable=as_iterable)


class _Classifier(_WithUsualOutput):
    _usual = "predict_classes"
    predict_classes, predict_proba = _predictor("classes"), _predictor("probabilities")


class _Regressor(_WithUsualOutput):
    _usual = "predict_scores"
    predict_scores = _predictor("scores")

    def _get_eval_ops(self, features: Data, labels: Data, metrics: Optional[Metrics]) -> ModelFnOps:
        """There is one prediction, so a bare metric need not name it."""
        keyed = {
            name if isinstance(metric, MetricSpec) or isinstance(name, tuple) else (name, "scores"): metric
            for name, metric in (metrics or {}).items()
        }
        return super()._get_eval_ops(features, labels, keyed)


class LinearClassifier(_Classifier):
    def __init__(
        self,
        feature_columns: Columns,
        model_dir: Optional[str] = None,
        n_classes: int = 2,
        weight_column_name: Optional[str] = None,
        optimizer: Optimizing = None,
        gradient_clip_norm: Optional[float] = None,
        enable_centered_bias: bool = False,
        _joint_weight: bool = False,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
        label_keys: Optional[Sequence[str]] = None,
    ) -> None:
        super().__init__(networks.wide, arguments(locals()))


class LinearRegressor(_Regressor):
    def __init__(
        self,
        feature_columns: Columns,
        model_dir: Optional[str] = None,
        weight_column_name: Optional[str] = None,
        optimizer: Optimizing = None,
        gradient_clip_norm: Optional[float] = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        _joint_weights: bool = False,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
    ) -> None:
        super().__init__(networks.wide, arguments(locals()))


class LinearEstimator(_Canned):
    def __init__(
        self,
        feature_columns: Columns,
        head: Head,
        model_dir: Optional[str] = None,
        weight_column_name: Optional[str] = None,
        optimizer: Optimizing = None,
        gradient_clip_norm: Optional[float] = None,
        _joint_weights: bool = False,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
    ) -> None:
        super().__init__(networks.wide, arguments(locals()))


class SVM(_Canned):
    predict_classes, export_with_defaults = _predictor("classes"), Estimator.export

    def __init__(
        self,
        example_id_column: str,
        feature_columns: Columns,
        weight_column_name: Optional[str] = None,
        model_dir: Optional[str] = None,
        l1_regularization: float = 0.0,
        l2_regularization: float = 0.0,
        num_loss_partitions: int = 1,
        kernels: None = None,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
    ) -> None:
        params = arguments(locals())
        if kernels is not None:
            raise InvalidValueError("This SVM is linear, as on 1.15. Leave out kernels, or use sklearn.svm.SVC.")
        solver = sdca.SDCAOptimizer(example_id_column, num_loss_partitions, None, l1_regularization, l2_regularization)
        params.update(optimizer=solver, loss_type="hinge_loss", head=binary_svm_head(None, weight_column_name))
        super().__init__(sdca.linear, params)

    def predict_proba(self, *args: object, **kwargs: object) -> None:
        raise InvalidValueError("An SVM has no probabilities, as on 1.15. Take the logits from predict.")


class DNNClassifier(_Classifier):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Columns,
        model_dir: Optional[str] = None,
        n_classes: int = 2,
        weight_column_name: Optional[str] = None,
        optimizer: Optimizing = None,
        activation_fn: Activation = tf.nn.relu,
        dropout: Optional[float] = None,
        gradient_clip_norm: Optional[float] = None,
        enable_centered_bias: bool = False,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
        embedding_lr_multipliers: Multipliers = None,
        input_layer_min_slice_size: Optional[int] = None,
        label_keys: Optional[Sequence[str]] = None,
    ) -> None:
        super().__init__(networks.deep, arguments(locals()))


class DNNRegressor(_Regressor):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Columns,
        model_dir: Optional[str] = None,
        weight_column_name: Optional[str] = None,
        optimizer: Optimizing = None,
        activation_fn: Activation = tf.nn.relu,
        dropout: Optional[float] = None,
        gradient_clip_norm: Optional[float] = None,
        enable_centered_bias: bool = False,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
        label_dimension: int = 1,
        embedding_lr_multipliers: Multipliers = None,
        input_layer_min_slice_size: Optional[int] = None,
    ) -> None:
        super().__init__(networks.deep, arguments(locals()))


class DNNEstimator(_Canned):
    def __init__(
        self,
        head: Head,
        hidden_units: Sequence[int],
        feature_columns: Columns,
        model_dir: Optional[str] = None,
        optimizer: Optimizing = None,
        activation_fn: Activation = tf.nn.relu,
        dropout: Optional[float] = None,
        gradient_clip_norm: Optional[float] = None,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
        embedding_lr_multipliers: Multipliers = None,
        input_layer_min_slice_size: Optional[int] = None,
    ) -> None:
        super().__init__(networks.deep, arguments(locals()))


class DNNLinearCombinedEstimator(_Canned):
    def __init__(
        self,
        head: Head,
        model_dir: Optional[str] = None,
        linear_feature_columns: Columns = None,
        linear_optimizer: Optimizing = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Columns = None,
        dnn_optimizer: Optimizing = None,
        dnn_hidden_units: Optional[Sequence[int]] = None,
        dnn_activation_fn: Activation = None,
        dnn_dropout: Optional[float] = None,
        gradient_clip_norm: Optional[float] = None,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
        embedding_lr_multipliers: Multipliers = None,
        fix_global_step_increment_bug: bool = False,
        input_layer_partitioner: Optional[Callable[..., Any]] = None,
    ) -> None:
        super().__init__(networks.combined, arguments(locals()))


class DNNLinearCombinedClassifier(_Classifier):
    def __init__(
        self,
        model_dir: Optional[str] = None,
        n_classes: int = 2,
        weight_column_name: Optional[str] = None,
        linear_feature_columns: Columns = None,
        linear_optimizer: Optimizing = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Columns = None,
        dnn_optimizer: Optimizing = None,
        dnn_hidden_units: Optional[Sequence[int]] = None,
        dnn_activation_fn: Activation = tf.nn.relu,
        dnn_dropout: Optional[float] = None,
        gradient_clip_norm: Optional[float] = None,
        enable_centered_bias: bool = False,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
        embedding_lr_multipliers: Multipliers = None,
        input_layer_min_slice_size: Optional[int] = None,
        label_keys: Optional[Sequence[str]] = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        super().__init__(networks.combined, arguments(locals()))


class DNNLinearCombinedRegressor(_Regressor):
    def __init__(
        self,
        model_dir: Optional[str] = None,
        weight_column_name: Optional[str] = None,
        linear_feature_columns: Columns = None,
        linear_optimizer: Optimizing = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Columns = None,
        dnn_optimizer: Optimizing = None,
        dnn_hidden_units: Optional[Sequence[int]] = None,
        dnn_activation_fn: Activation = tf.nn.relu,
        dnn_dropout: Optional[float] = None,
        gradient_clip_norm: Optional[float] = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        config: Config = None,
        feature_engineering_fn: Engineering = None,
        embedding_lr_multipliers: Multipliers = None,
        input_layer_min_slice_size: Optional[int] = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        super().__init__(networks.combined, arguments(locals()))


def LogisticRegressor(
    model_fn: Callable[..., Any],
    thresholds: Optional[Sequence[float]] = None,
    model_dir: Optional[str] = None,
    config: Config = None,
    feature_engineering_fn: Engineering = None,
) -> Estimator:
    """Scores the predictions of `model_fn` as the chances of the label 1."""

    def scored(features: Data, labels: Data, mode: str, params: Dict[str, Any]) -> ModelFnOps:
        chances, loss, train_op = model_fn(features, labels, mode)
        metrics = _logistic_metrics(labels, chances, params["thresholds"] or [0.5]) if mode == ModeKeys.EVAL else None
        offers: Alternatives = {"head": (ProblemType.LOGISTIC_REGRESSION, {"predictions": chances})}
        return ModelFnOps(mode, chances, loss, train_op, metrics, offers)

    return Estimator(scored, model_dir, config, {"thresholds": thresholds}, feature_engineering_fn)


def _logistic_metrics(labels: Data, chances: Tensor, levels: Sequence[float]) -> Metrics:
    (labels,) = tf.nest.flatten(labels)
    found = {MetricKey.AUC: tf.metrics.auc(labels, chances), MetricKey.PREDICTION_MEAN: tf.metrics.mean(chances)}
    found[MetricKey.LABEL_MEAN] = found[MetricKey.ACCURACY_BASELINE] = tf.metrics.mean(labels)
    rates = {
        MetricKey.ACCURACY_MEAN: tf.metrics.accuracy,
        MetricKey.PRECISION_MEAN: tf.metrics.precision,
        MetricKey.RECALL_MEAN: tf.metrics.recall,
    }
    for level in levels:
        guesses = tf.cast(chances >= level, tf.float32)
        found.update({name % level: rate(labels, guesses) for name, rate in rates.items()})
    return found
