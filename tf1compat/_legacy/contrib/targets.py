"""Target columns: a loss, predictions and metrics for logits. They are the forerunners of contrib.learn's heads."""

from typing import Callable, Dict, Mapping, Optional, Sequence, Tuple, Union

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn.keys import ProblemType
from tf1compat._legacy.contrib.slim import loss_ops, metric_ops
from tf1compat._types import Tensor
from tf1compat.errors import InvalidValueError

Features = Mapping[str, Tensor]
Streaming = Tuple[Tensor, Tensor]  # the value, and its update
Metric = Callable[..., Streaming]
#: A classifier's key may be a name and what the metric is given: "classes" or "probabilities".
Metrics = Optional[Mapping[Union[str, Tuple[str, str]], Metric]]


def _column(labels: Tensor) -> Tensor:
    labels = tf.cast(labels, tf.float32)
    return labels[:, None] if labels.shape.ndims == 1 else labels


class Target:
    """For a regression. Classifiers change the loss and what is predicted."""

    problem_type = ProblemType.LINEAR_REGRESSION

    def __init__(self, width: int, label_name: Optional[str], weight_column_name: Optional[str]) -> None:
        self.num_label_columns, self.label_name, self.weight_column_name = width, label_name, weight_column_name

    def _losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        labels = _column(labels)
        labels.shape.assert_is_compatible_with(logits.shape)
        return tf.square(logits - labels)

    def logits_to_predictions(self, logits: Tensor, proba: bool = False) -> Tensor:
        return tf.squeeze(logits, 1) if self.num_label_columns == 1 else logits

    def get_weight_tensor(self, features: Features) -> Optional[Tensor]:
        key = self.weight_column_name
        return tf.cast(tf.reshape(features[key], [-1]), tf.float32) if key else None

    def training_loss(self, logits: Tensor, target: Tensor, features: Features, name: str = "training_loss") -> Tensor:
        """The weighted losses, averaged over the examples."""
        losses = self._losses(logits, target[self.label_name] if isinstance(target, dict) else target)
        weights = self.get_weight_tensor(features)
        return tf.reduce_mean(losses if weights is None else weights * tf.reshape(losses, [-1]), name=name)

    def loss(self, logits: Tensor, target: Tensor, features: Features) -> Tensor:
        """The weighted average of the losses."""
        weights = self.get_weight_tensor(features)
        if weights is None:
            return self.training_loss(logits, target, features, "loss")
        return tf.truediv(self.training_loss(logits, target, features), tf.reduce_mean(weights), "loss")

    def get_eval_ops(
        self, features: Features, logits: Tensor, labels: Tensor, metrics: Metrics = None
    ) -> Dict[str, Streaming]:
        weights = self.get_weight_tensor(features)
        results = {"loss": metric_ops.streaming_mean(self.loss(logits, labels, features))}
        for key, metric in (metrics or {}).items():
            parts = key if isinstance(key, tuple) else (key, "classes")
            if parts[1:] not in [("classes",), ("probabilities",)] or not isinstance(parts[0], str):
                raise InvalidValueError(f"{key!r} must be a name, alone or with 'classes' or 'probabilities'.")
            predicted = self.logits_to_predictions(logits, parts[1] == "probabilities")
            options = {} if weights is None else {"weights": weights}
            results[parts[0]] = metric(predicted, tf.cast(labels, predicted.dtype), **options)
        return results


class Classes(Target):
    problem_type = ProblemType.CLASSIFICATION

    def _losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        if self.num_label_columns == 1:
            return tf.nn.sigmoid_cross_entropy_with_logits(logits=logits, labels=_column(labels))
        if not labels.dtype.is_integer:
            raise InvalidValueError(f"The labels of more than two classes are integers, not {labels.dtype.name}.")
        return tf.nn.sparse_softmax_cross_entropy_with_logits(logits=logits, labels=tf.reshape(labels, [-1]))

    def logits_to_predictions(self, logits: Tensor, proba: bool = False) -> Tensor:
        of_each_class = tf.pad(logits, [[0, 0], [int(self.num_label_columns == 1), 0]])
        return tf.nn.softmax(of_each_class) if proba else tf.argmax(of_each_class, 1)

    def get_eval_ops(
        self, features: Features, logits: Tensor, labels: Tensor, metrics: Metrics = None
    ) -> Dict[str, Streaming]:
        # As in 1.15, these ignore the weights.
        binary = get_default_binary_metrics_for_eval([0.5]) if self.num_label_columns == 1 else {}
        results = {name: metric(tf.sigmoid(logits), tf.cast(labels, tf.float32)) for name, metric in binary.items()}
        chosen: Metrics = {"accuracy": metric_ops.streaming_accuracy} if metrics is None else metrics
        return {**results, **super().get_eval_ops(features, logits, labels, chosen)}


class Margin(Classes):
    def _losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        return loss_ops.hinge_loss(logits, tf.reshape(labels, [-1, 1]))

    def logits_to_predictions(self, logits: Tensor, proba: bool = False) -> Tensor:
        if proba:
            raise InvalidValueError("An SVM gives classes, and no probabilities.")
        return super().logits_to_predictions(logits)


def regression_target(
    label_name: Optional[str] = None, weight_column_name: Optional[str] = None, label_dimension: int = 1
) -> Target:
    return Target(label_dimension, label_name, weight_column_name)


def multi_class_target(
    n_classes: int, label_name: Optional[str] = None, weight_column_name: Optional[str] = None
) -> Target:
    if n_classes < 2:
        raise InvalidValueError(f"A classifier needs two classes or more, not {n_classes}.")
    return Classes(n_classes if n_classes > 2 else 1, label_name, weight_column_name)


def binary_svm_target(label_name: Optional[str] = None, weight_column_name: Optional[str] = None) -> Target:
    return Margin(1, label_name, weight_column_name)


def _at(threshold: float, kind: str) -> Metric:
    def metric(predictions: Tensor, labels: Tensor, weights: Optional[Tensor] = None) -> Streaming:
        if kind == "accuracy":
            return tf.metrics.accuracy(labels, tf.cast(predictions >= threshold, tf.float32), weights)
        value, update = getattr(tf.metrics, f"{kind}_at_thresholds")(labels, predictions, [threshold], weights)
        return value[0], update

    return metric


def get_default_binary_metrics_for_eval(thresholds: Sequence[float]) -> Dict[str, Metric]:
    def share_of_positives(predictions: Tensor, labels: Tensor, weights: Optional[Tensor] = None) -> Streaming:
        return tf.metrics.mean(labels, weights)

    kinds = {"accuracy": "", "precision": "positive_", "recall": "positive_"}
    return {
        "auc": metric_ops.streaming_auc,
        "labels/prediction_mean": lambda predictions, labels, weights=None: tf.metrics.mean(predictions, weights),
        **dict.fromkeys(["labels/actual_target_mean", "accuracy/baseline_target_mean"], share_of_positives),
        **{f"{kind}/{kinds[kind]}threshold_{level:f}_mean": _at(level, kind) for level in thresholds for kind in kinds},
    }
