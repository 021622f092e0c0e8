"""What a model_fn returns, and the metrics that a caller adds to it."""

from typing import Any, Callable, Dict, List, NamedTuple, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn.common import Hooks, Metrics, Tensors, parameters
from tf1compat._legacy.contrib.learn.feeding import each
from tf1compat._legacy.contrib.learn.keys import ModeKeys, ProblemType
from tf1compat._legacy.estimator import api
from tf1compat._types import Element, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError

#: By the name of a head: its ProblemType, and what it offers for serving.
Alternatives = Dict[Optional[str], Tuple[int, Tensors]]

DEFAULT_SIGNATURE = "serving_default"
_NEEDED = {
    ModeKeys.TRAIN: ["train_op", "loss"],
    ModeKeys.EVAL: ["loss", "predictions"],
    ModeKeys.INFER: ["predictions"],
}


def export_output(problem: int, outputs: Tensors) -> Any:
    scores, classes = outputs.get("scores", outputs.get("probabilities")), outputs.get("classes")
    if classes is not None and classes.dtype != tf.string:
        classes = None
    if scores is None and classes is None and len(outputs) == 1:
        (only,) = outputs.values()
        scores, classes = (None, only) if only.dtype == tf.string else (only, None)
    if problem == ProblemType.UNSPECIFIED or (scores is None and classes is None):
        return api.export.PredictOutput(outputs)
    if problem == ProblemType.LINEAR_REGRESSION:
        return api.export.RegressionOutput(scores)
    return api.export.ClassificationOutput(scores, classes)


class _Parts(NamedTuple):
    predictions: Tensors
    loss: TensorLike
    train_op: Optional[Element]
    eval_metric_ops: Metrics
    output_alternatives: Optional[Alternatives]
    training_chief_hooks: Hooks
    training_hooks: Hooks
    scaffold: object
    mode: str


class ModelFnOps(_Parts):
    def __new__(
        cls,
        mode: str,
        predictions: Tensors = None,
        loss: TensorLike = None,
        train_op: Optional[Element] = None,
        eval_metric_ops: Optional[Metrics] = None,
        output_alternatives: Optional[Alternatives] = None,
        training_chief_hooks: Hooks = None,
        training_hooks: Hooks = None,
        scaffold: object = None,
    ) -> "ModelFnOps":
        ModeKeys.validate(mode)
        given = dict(predictions=predictions, loss=loss, train_op=train_op)
        for name in _NEEDED[mode]:
            if given[name] is None:
                raise InvalidValueError(f"In the mode {mode}, the model_fn has to return {name}.")
        if loss is not None:
            loss = tf.convert_to_tensor(loss)
            if loss.shape.num_elements() not in (1, None):
                raise InvalidValueError(f"The loss has the shape {loss.shape}. Reduce it to one number.")
            loss = loss if loss.shape.ndims in (0, None) else tf.reshape(loss, [])
        if not isinstance(train_op, (tf.Operation, type(None))):
            train_op = tf.convert_to_tensor(train_op).op
        if not isinstance(eval_metric_ops, (dict, type(None))):
            raise InvalidValueError("eval_metric_ops must be a dict from names to the results of tf.metrics.")
        hooks = [list(training_chief_hooks or []), list(training_hooks or [])]
        if not all(isinstance(hook, tf.train.SessionRunHook) for hook in hooks[0] + hooks[1]):
            raise InvalidTypeError("A model_fn can only return SessionRunHooks. Pass monitors to fit.")
        predictions = each(tf.convert_to_tensor_or_sparse_tensor, predictions)
        metrics = eval_metric_ops or {}
        return tuple.__new__(cls, [predictions, loss, train_op, metrics, output_alternatives, *hooks, scaffold, mode])

    def estimator_spec(self, default_serving_output_alternative_key: Optional[str] = None) -> Any:
        outputs = {name: export_output(*offer) for name, offer in (self.output_alternatives or {}).items()}
        if len(outputs) > 1 and DEFAULT_SIGNATURE not in outputs:
            outputs[DEFAULT_SIGNATURE] = outputs[default_serving_output_alternative_key]
        metrics = {name: pair for name, pair in self.eval_metric_ops.items() if name != "loss"}
        rest = self.training_chief_hooks, self.training_hooks, self.scaffold
        return api.EstimatorSpec(self.mode, self.predictions, self.loss, self.train_op, metrics, outputs or None, *rest)


def _only_or_named(values: Tensors, key: Optional[str], what: str) -> Tensors:
    if not isinstance(values, dict):
        if key:
            raise InvalidValueError(f"The {what}s are no dict, so {what}_key={key!r} cannot pick from them.")
        return values
    if not key and len(values) != 1:
        raise InvalidValueError(f"Say with {what}_key which of {list(values)} the metric is for.")
    return values[key or next(iter(values))]


def _spelling(names: List[str], accepted: str, is_needed: bool = False) -> Optional[str]:
    found = [name for name in names if name in accepted.split()]
    if len(found) > 1 or (is_needed and not found):
        raise InvalidValueError(f"The metric_fn takes {names}. Exactly one should be among {accepted.split()}.")
    return found[0] if found else None


class MetricSpec:
    """Calls `metric_fn` by the names of its parameters. Predictions under an unusual name get the first free place."""

    def __init__(
        self,
        metric_fn: Callable[..., Any],
        prediction_key: Optional[str] = None,
        label_key: Optional[str] = None,
        weight_key: Optional[str] = None,
    ) -> None:
        self.prediction_key, self.label_key, self.weight_key = prediction_key, label_key, weight_key
        self._function, self._names = metric_fn, parameters(metric_fn)
        self._labels = _spelling(self._names, "labels label targets target", label_key is not None)
        self._predictions = _spelling(self._names, "predictions prediction logits logit")
        self._weights = _spelling(self._names, "weights weight", weight_key is not None)

    def metric_fn(self, *, labels: Tensors = None, predictions: Tensors = None, weights: Tensors = None) -> Any:
        named = {self._labels: labels} if self._labels else {}
        if weights is not None:
            named[self._weights or "weights"] = weights
        if self._predictions:
            return self._function(**named, **{self._predictions: predictions})
        leading = [named.pop(self._labels)] if self._labels and self._names[0] == self._labels else []
        return self._function(*leading, predictions, **named)

    def create_metric_ops(self, inputs: Tensors, labels: Tensors, predictions: Tensors) -> Any:
        return self.metric_fn(
            predictions=_only_or_named(predictions, self.prediction_key, "prediction"),
            labels=_only_or_named(labels, self.label_key, "label"),
            weights=inputs[self.weight_key] if self.weight_key else None,
        )

    def __str__(self) -> str:
        name = getattr(getattr(self._function, "func", self._function), "__name__", self._function)
        keys = (f"{kind}_key={getattr(self, f'{kind}_key')}" for kind in ("prediction", "label", "weight"))
        return f"MetricSpec(metric_fn={name}, {', '.join(keys)})"


def build_metrics(metrics: Metrics, features: Tensors, labels: Tensors, predictions: Tensors) -> Metrics:
    """A bare function is called with predictions and labels. Its name may be a pair (name, prediction key)."""
    built, labels_by_key = {}, labels if isinstance(labels, dict) else {}
    usual_labels = next(iter(labels.values())) if len(labels_by_key) == 1 else labels
    for name, metric in metrics.items():
        if isinstance(metric, MetricSpec):
            built[name] = metric.create_metric_ops(features, labels, predictions)
        elif not isinstance(name, tuple) and not isinstance(predictions, dict):
            built[name] = metric(predictions, usual_labels)
        elif isinstance(name, tuple) and len(name) == 2 and isinstance(predictions, dict):
            built[name[0]] = metric(predictions[name[1]], labels_by_key.get(name[1], usual_labels))
        else:
            raise InvalidValueError(
                f"The metric {name!r} does not say which prediction it is for.\n"
                "Name it (name, key) if the predictions are a dict, and by a string if not; or use a MetricSpec."
            )
    return built
