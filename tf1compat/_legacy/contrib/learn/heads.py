"""A head turns logits into predictions, a loss and metrics."""

import abc
from dataclasses import dataclass
from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.contrib import slim
from tf1compat._legacy.contrib.learn.common import Metrics, Tensors, arguments, parameters
from tf1compat._legacy.contrib.learn.keys import MetricKey, ModeKeys, ProblemType
from tf1compat._legacy.contrib.learn.results import Alternatives, ModelFnOps
from tf1compat._types import Element, Op, Tensor
from tf1compat.errors import InvalidValueError

TrainFn = Optional[Callable[[Tensor], Element]]
LossFn = Optional[Callable[..., Tensor]]
Weights = Optional[Tensor]
Predictions = Dict[str, Tensor]


def no_op_train_fn(loss: Tensor) -> Op:
    return tf.no_op()


class Head(abc.ABC):
    @property
    @abc.abstractmethod
    def logits_dimension(self) -> int: ...

    @abc.abstractmethod
    def create_model_fn_ops(
        self,
        features: Tensors,
        mode: str,
        labels: Tensors = None,
        train_op_fn: TrainFn = None,
        logits: Tensors = None,
        logits_input: Tensors = None,
        scope: Optional[str] = None,
    ) -> ModelFnOps: ...


def _train(train_op_fn: TrainFn, loss: Tensor) -> Element:
    if train_op_fn is None:
        raise InvalidValueError("A head needs a train_op_fn to train. Pass no_op_train_fn if there is nothing to do.")
    with tf.name_scope("train_op"):
        return train_op_fn(loss)


def _tagged(name: str, head_name: Optional[str]) -> str:
    return f"{name}/{head_name}" if head_name else name


def _summarize_loss(loss: Tensor, head_name: Optional[str]) -> None:
    with tf.get_default_graph().name_scope(None):
        tf.summary.scalar(_tagged("loss", head_name), loss)


def _column(values: Tensor) -> Tensor:
    return values[:, None] if values.shape.ndims == 1 else values


def _floats(values: Tensor) -> Tensor:
    return tf.cast(values, tf.float32)


def _spread(weights: Weights, values: Tensor, class_id: Optional[int] = None) -> Weights:
    """One weight for each of the values, or for each of one class."""
    if weights is None:
        return None
    spread = tf.broadcast_to(weights, tf.shape(values))
    return spread if class_id is None else spread[:, class_id]


def _of_class(values: Tensor, class_id: Optional[int]) -> Tensor:
    return values if class_id is None else values[:, class_id]


def _mean(values: Tensor, weights: Weights, class_id: Optional[int] = None) -> Any:
    return tf.metrics.mean(_of_class(_floats(values), class_id), _spread(weights, values, class_id))


def _areas(labels: Tensor, chances: Tensor, weights: Weights, class_id: Optional[int] = None) -> Metrics:
    inputs = _of_class(tf.cast(labels, tf.bool), class_id), _of_class(chances, class_id)
    suffix = "" if class_id is None else f"/class{class_id}"
    curves = {MetricKey.AUC: "ROC", MetricKey.AUC_PR: "PR"}
    spread = _spread(weights, chances, class_id)
    return {name + suffix: tf.metrics.auc(*inputs, spread, curve=curve) for name, curve in curves.items()}


@dataclass(eq=False)
class _Single(Head):
    """Subclasses say what is predicted, the loss of each example, and the metrics besides the loss."""

    width: int
    label_name: Optional[str] = None
    weight_column_name: Optional[str] = None
    enable_centered_bias: bool = False
    head_name: Optional[str] = None
    thresholds: Optional[Sequence[float]] = None
    metric_class_ids: Optional[Sequence[int]] = None
    loss_fn: LossFn = None
    label_keys: Optional[Sequence[str]] = None
    link_fn: LossFn = None

    # The scope is part of the variables' names.
    scope, problem = "", ProblemType.CLASSIFICATION

    def __post_init__(self) -> None:
        if not self.width or self.width < 1:
            raise InvalidValueError(f"A head needs at least one logit, not {self.width}.")
        if self.loss_fn and not {"labels", "logits", "weights"} <= set(parameters(self.loss_fn)):
            raise InvalidValueError(f"A loss_fn takes labels, logits and weights, not {parameters(self.loss_fn)}.")
        if not set(self.metric_class_ids or ()) <= set(range(self.width)):
            raise InvalidValueError(f"The metric_class_ids {self.metric_class_ids} are not all below {self.width}.")
        if self.label_keys and len(self.label_keys) != self.width:
            raise InvalidValueError(f"There are {len(self.label_keys)} label_keys for {self.width} classes.")

    @property
    def logits_dimension(self) -> int:
        return self.width

    @abc.abstractmethod
    def predict(self, logits: Tensor) -> Predictions: ...

    @abc.abstractmethod
    def losses(self, labels: Tensor, logits: Tensor) -> Tensor: ...

    def measure(self, labels: Tensor, predicted: Predictions, weights: Weights) -> Metrics:
        return {MetricKey.ACCURACY: tf.metrics.accuracy(labels, predicted["classes"], weights)}

    def serve(self, predicted: Predictions) -> Predictions:
        if "probabilities" not in predicted:
            return predicted
        names = self.label_keys or list(map(str, range(max(self.width, 2))))
        chances = predicted["probabilities"]
        return {"probabilities": chances, "classes": tf.tile([names], [tf.shape(chances)[0], 1], "classes_tensor")}

    def dense_labels(self, labels: Tensors) -> Tensor:
        if isinstance(labels, tf.SparseTensor):
            raise InvalidValueError("Only multi_label_head takes sparse labels. Use tf.sparse.to_dense.")
        return labels

    def _logits(self, logits: Tensors, logits_input: Tensors) -> Tensor:
        if (logits is None) == (logits_input is None):
            raise InvalidValueError("A head takes either logits or logits_input. Pass exactly one of them.")
        if logits is None:
            return slim.layers.linear(logits_input, self.width, scope="logits")
        logits = tf.convert_to_tensor(logits, name="logits")
        if logits.shape.ndims and not logits.shape[-1:].is_compatible_with([self.width]):
            raise InvalidValueError(f"This head takes {self.width} logits an example, not the shape {logits.shape}.")
        return logits

    def _weights(self, features: Tensors) -> Weights:
        if self.weight_column_name and self.weight_column_name not in features:
            raise InvalidValueError(f"The weights {self.weight_column_name!r} are not among {list(features)}.")
        return _column(_floats(features[self.weight_column_name])) if self.weight_column_name else None

    def _loss(self, labels: Tensor, logits: Tensor, weights: Weights) -> Tuple[Tensor, Tensor]:
        """The weighted sum over the number of examples, which is trained, and over their weight, which is reported."""
        if self.label_keys:
            keys = tf.lookup.KeyValueTensorInitializer(self.label_keys, tf.range(self.width, dtype=tf.int64))
            labels = tf.lookup.StaticHashTable(keys, -1).lookup(labels)
        if self.loss_fn:
            return (self.loss_fn(labels, logits, *([] if weights is None else [weights])),) * 2
        losses = self.losses(labels, logits)
        if weights is None:
            return (tf.reduce_mean(losses, name="loss"),) * 2
        spread = _spread(weights, losses)
        return tf.reduce_mean(losses * spread, name="loss"), tf.reduce_sum(losses * spread) / tf.reduce_sum(spread)

    def create_model_fn_ops(
        self,
        features: Tensors,
        mode: str,
        labels: Tensors = None,
        train_op_fn: TrainFn = None,
        logits: Tensors = None,
        logits_input: Tensors = None,
        scope: Optional[str] = None,
    ) -> ModelFnOps:
        with tf.variable_scope(scope, self.head_name or self.scope):
            logits = self._logits(logits, logits_input)
            if self.enable_centered_bias:
                bias = tf.Variable(tf.zeros([self.width]), name="centered_bias_weight")
                logits = tf.nn.bias_add(logits, bias)
                for index in range(self.width):
                    tf.summary.scalar(_tagged(f"centered_bias/bias_{index}", self.head_name), bias[index])
            with tf.name_scope("predictions"):
                predicted = self.predict(logits)
            offers = {self.head_name: (self.problem, self.serve(predicted))}
            if labels is None or mode == ModeKeys.INFER:
                return ModelFnOps(mode, predicted, output_alternatives=offers)
            labels = labels[self.label_name] if isinstance(labels, dict) else labels
            labels, weights = self.dense_labels(tf.convert_to_tensor_or_sparse_tensor(labels)), self._weights(features)
            loss, reported = self._loss(labels, logits, weights)
            _summarize_loss(reported, self.head_name)
            steps = []
            if mode == ModeKeys.TRAIN and self.enable_centered_bias:
                # The bias learns, by itself, the best prediction that ignores the features.
                alone = tf.reduce_mean(self._loss(labels, tf.zeros_like(logits) + bias, weights))
                steps.append(tf.train.AdagradOptimizer(0.1).minimize(alone, var_list=[bias], name="centered_bias_step"))
            train_op = tf.group(_train(train_op_fn, loss), *steps) if mode == ModeKeys.TRAIN else None
            with tf.name_scope("metrics"):
                metrics = {"loss": tf.metrics.mean(reported), **self.measure(labels, predicted, weights)}
            metrics = {_tagged(name, self.head_name): pair for name, pair in metrics.items()}
            return ModelFnOps(mode, predicted, loss, train_op, metrics, offers)


class _Regression(_Single):
    scope, problem = "regression_head", ProblemType.LINEAR_REGRESSION

    def predict(self, logits: Tensor) -> Predictions:
        return {"scores": (self.link_fn or tf.identity)(tf.squeeze(logits, 1, "scores") if self.width == 1 else logits)}

    def losses(self, labels: Tensor, logits: Tensor) -> Tensor:
        _column(labels).shape.assert_is_compatible_with(logits.shape)
        return self.distance(_floats(_column(labels)), logits)

    def distance(self, labels: Tensor, logits: Tensor) -> Tensor:
        return tf.squared_difference(logits, labels)

    def measure(self, labels: Tensor, predicted: Predictions, weights: Weights) -> Metrics:
        return {}


class _Poisson(_Regression):
    def distance(self, labels: Tensor, logits: Tensor) -> Tensor:
        return tf.nn.log_poisson_loss(labels, logits, compute_full_loss=True)


class _Hinge(_Single):
    scope, problem = "binary_svm_head", ProblemType.LOGISTIC_REGRESSION

    def predict(self, logits: Tensor) -> Predictions:
        return {"logits": logits, "classes": tf.cast(logits[:, 0] > 0, tf.int64, "classes")}

    def losses(self, labels: Tensor, logits: Tensor) -> Tensor:
        return tf.losses.hinge_loss(tf.reshape(labels, [-1, 1]), logits, reduction="none")


class _Logistic(_Hinge):
    scope = "binary_logistic_head"

    def predict(self, logits: Tensor) -> Predictions:
        both = tf.nn.softmax(tf.pad(logits, [[0, 0], [1, 0]]), name="probabilities")
        return {**super().predict(logits), "logistic": tf.sigmoid(logits, "logistic"), "probabilities": both}

    def losses(self, labels: Tensor, logits: Tensor) -> Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=_floats(_column(labels)), logits=logits)

    def measure(self, labels: Tensor, predicted: Predictions, weights: Weights) -> Metrics:
        labels, chances = _column(labels), predicted["logistic"]
        found = {**super().measure(labels, predicted, weights), **_areas(labels, chances, weights)}
        found[MetricKey.PREDICTION_MEAN] = _mean(chances, weights)
        found[MetricKey.LABEL_MEAN] = found[MetricKey.ACCURACY_BASELINE] = _mean(labels, weights)
        rates = {
            MetricKey.PRECISION_MEAN: tf.metrics.precision_at_thresholds,
            MetricKey.RECALL_MEAN: tf.metrics.recall_at_thresholds,
        }
        for level in self.thresholds or [0.5]:
            found[MetricKey.ACCURACY_MEAN % level] = tf.metrics.accuracy(labels, _floats(chances >= level), weights)
            for name, rate in rates.items():
                found[name % level] = tuple(map(tf.squeeze, rate(labels, chances, [level], weights)))
        return found


class _MultiLabel(_Single):
    scope = "multi_label_head"

    def dense_labels(self, labels: Tensors) -> Tensor:
        is_sparse = isinstance(labels, tf.SparseTensor)
        return tf.cast(tf.sparse_to_indicator(labels, self.width), tf.int64) if is_sparse else labels

    def predict(self, logits: Tensor) -> Predictions:
        chosen = tf.cast(logits > 0, tf.int64, "classes")
        return {"logits": logits, "probabilities": tf.sigmoid(logits, "probabilities"), "classes": chosen}

    def losses(self, labels: Tensor, logits: Tensor) -> Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=_floats(labels), logits=logits)

    def measure(self, labels: Tensor, predicted: Predictions, weights: Weights) -> Metrics:
        found = {**super().measure(labels, predicted, weights), **self.class_means(labels, predicted, weights)}
        for class_id in [None, *(self.metric_class_ids or ())]:
            found.update(_areas(labels, predicted["probabilities"], weights, class_id))
        return found

    def class_means(self, labels: Tensor, predicted: Predictions, weights: Weights) -> Metrics:
        tables = {
            MetricKey.CLASS_LABEL_MEAN: labels,
            MetricKey.CLASS_LOGITS_MEAN: predicted["logits"],
            MetricKey.CLASS_PREDICTION_MEAN: predicted["classes"],
            MetricKey.CLASS_PROBABILITY_MEAN: predicted["probabilities"],
        }
        return {name % i: _mean(tables[name], weights, i) for name in tables for i in self.metric_class_ids or ()}


class _Softmax(_MultiLabel):
    scope = "multi_class_head"
    dense_labels = _Single.dense_labels

    def predict(self, logits: Tensor) -> Predictions:
        best = tf.argmax(logits, 1, name="classes")
        classes = tf.gather(self.label_keys, best) if self.label_keys else best
        return {"logits": logits, "probabilities": tf.nn.softmax(logits, name="probabilities"), "classes": classes}

    def losses(self, labels: Tensor, logits: Tensor) -> Tensor:
        if not labels.dtype.is_integer:
            raise InvalidValueError(f"The labels are {labels.dtype.name}. Pass class numbers, or give label_keys.")
        ids = tf.squeeze(labels, 1) if labels.shape.ndims == 2 else labels
        return _column(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=logits))

    def measure(self, labels: Tensor, predicted: Predictions, weights: Weights) -> Metrics:
        found = _Single.measure(self, labels, predicted, weights)
        if self.metric_class_ids and not self.label_keys:
            truth, guesses = (tf.one_hot(tf.reshape(ids, [-1]), self.width) for ids in (labels, predicted["classes"]))
            found.update(self.class_means(truth, {**predicted, "classes": guesses}, weights))
        return found


class _LossOnly(Head):
    logits_dimension = 0

    def __init__(self, loss_fn: Callable[[], Any], head_name: Optional[str] = None) -> None:
        self.loss_fn, self.head_name = loss_fn, head_name or "loss_only_head"

    def create_model_fn_ops(
        self,
        features: Tensors,
        mode: str,
        labels: Tensors = None,
        train_op_fn: TrainFn = None,
        logits: Tensors = None,
        logits_input: Tensors = None,
        scope: Optional[str] = None,
    ) -> ModelFnOps:
        if mode == ModeKeys.INFER:
            return ModelFnOps(mode, {})
        with tf.variable_scope(scope, self.head_name):
            loss = tf.add_n(list(map(tf.convert_to_tensor, tf.nest.flatten(self.loss_fn()))))
            _summarize_loss(loss, self.head_name)
            return ModelFnOps(mode, {}, loss, _train(train_op_fn, loss) if mode == ModeKeys.TRAIN else None)


class _Several(Head):
    def __init__(self, heads: Sequence[Any], loss_weights: Optional[Sequence[float]] = None) -> None:
        self.heads, self.loss_weights = heads, loss_weights or [1.0] * len(heads)
        if len(self.loss_weights) != len(heads):
            raise InvalidValueError(f"There are {len(self.loss_weights)} loss_weights for {len(heads)} heads.")
        if not all(head.head_name for head in heads):
            raise InvalidValueError("Give each head a head_name, so that their results can be told apart.")

    @property
    def logits_dimension(self) -> int:
        return sum(head.logits_dimension for head in self.heads)

    def _shares(self, logits: Tensors) -> List[Tensors]:
        if logits is None or isinstance(logits, dict):
            return [logits[head.head_name] if logits and head.logits_dimension else None for head in self.heads]
        return tf.split(logits, [head.logits_dimension for head in self.heads], 1)

    def create_model_fn_ops(
        self,
        features: Tensors,
        mode: str,
        labels: Tensors = None,
        train_op_fn: TrainFn = None,
        logits: Tensors = None,
        logits_input: Tensors = None,
        scope: Optional[str] = None,
    ) -> ModelFnOps:
        common = dict(labels=labels, train_op_fn=no_op_train_fn, logits_input=logits_input, scope=scope)
        offers: Alternatives = {}
        parts, predicted, metrics = [], {}, {}
        for head, share in zip(self.heads, self._shares(logits)):
            parts.append(head.create_model_fn_ops(features=features, mode=mode, logits=share, **common))
            predicted.update({(head.head_name, key): value for key, value in parts[-1].predictions.items()})
            metrics.update(parts[-1].eval_metric_ops)
            offers.update(parts[-1].output_alternatives or {})
        if mode == ModeKeys.INFER:
            return ModelFnOps(mode, predicted, output_alternatives=offers)
        loss = tf.add_n([part.loss * weight for part, weight in zip(parts, self.loss_weights)])
        if mode == ModeKeys.EVAL:
            return ModelFnOps(mode, predicted, loss, eval_metric_ops=metrics)
        return ModelFnOps(mode, None, loss, tf.group(_train(train_op_fn, loss), *(p.train_op for p in parts)), metrics)


loss_only_head, multi_head = _LossOnly, _Several


def regression_head(
    label_name: Optional[str] = None,
    weight_column_name: Optional[str] = None,
    label_dimension: int = 1,
    enable_centered_bias: bool = False,
    head_name: Optional[str] = None,
    link_fn: LossFn = None,
) -> Head:
    return _Regression(
        label_dimension, label_name, weight_column_name, enable_centered_bias, head_name, link_fn=link_fn
    )


def poisson_regression_head(
    label_name: Optional[str] = None,
    weight_column_name: Optional[str] = None,
    label_dimension: int = 1,
    enable_centered_bias: bool = False,
    head_name: Optional[str] = None,
) -> Head:
    return _Poisson(label_dimension, label_name, weight_column_name, enable_centered_bias, head_name, link_fn=tf.exp)


def binary_svm_head(
    label_name: Optional[str] = None,
    weight_column_name: Optional[str] = None,
    enable_centered_bias: bool = False,
    head_name: Optional[str] = None,
    thresholds: Optional[Sequence[float]] = None,
) -> Head:
    return _Hinge(1, **arguments(locals()))


def _class_count(options: Dict[str, Any]) -> int:
    count = options.pop("n_classes")
    if not count or count < 2:
        raise InvalidValueError(f"A classifier needs two classes or more, and n_classes is {count}.")
    return count


def multi_class_head(
    n_classes: int,
    label_name: Optional[str] = None,
    weight_column_name: Optional[str] = None,
    enable_centered_bias: bool = False,
    head_name: Optional[str] = None,
    thresholds: Optional[Sequence[float]] = None,
    metric_class_ids: Optional[Sequence[int]] = None,
    loss_fn: LossFn = None,
    label_keys: Optional[Sequence[str]] = None,
) -> Head:
    options = arguments(locals())
    if _class_count(options) > 2:
        return _Softmax(n_classes, **options)
    if metric_class_ids or label_keys:
        raise InvalidValueError("Two classes take neither metric_class_ids nor label_keys. Label them 0 and 1.")
    return _Logistic(1, **options)


def multi_label_head(
    n_classes: int,
    label_name: Optional[str] = None,
    weight_column_name: Optional[str] = None,
    enable_centered_bias: bool = False,
    head_name: Optional[str] = None,
    thresholds: Optional[Sequence[float]] = None,
    metric_class_ids: Optional[Sequence[int]] = None,
    loss_fn: LossFn = None,
) -> Head:
    options = arguments(locals())
    return _MultiLabel(_class_count(options), **options)
