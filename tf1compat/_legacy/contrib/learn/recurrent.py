"""The estimator that runs a recurrent network over whole sequences."""

from typing import Any, Dict, Iterable, Optional, Sequence, Tuple, Union

from tf1compat._backend import tf
from tf1compat._legacy import cells, rnn_loops
from tf1compat._legacy.contrib import slim, targets
from tf1compat._legacy.contrib.columns import readers
from tf1compat._legacy.contrib.columns.base import Collections, Column, Features
from tf1compat._legacy.contrib.learn.common import Config, Engineering, Tensors, arguments
from tf1compat._legacy.contrib.learn.estimator import Estimator
from tf1compat._legacy.contrib.learn.keys import ModeKeys, PredictionType, ProblemType, RNNKeys
from tf1compat._legacy.contrib.learn.results import Alternatives, ModelFnOps
from tf1compat._types import Optimizer, Tensor
from tf1compat.errors import InvalidValueError

#: A tensor, or nested tuples of them.
State = Any

_CELLS = {"basic_rnn": cells.BasicRNNCell, "gru": cells.GRUCell, "lstm": cells.LSTMCell}
#: The parts of the name scope, which is in the names of some optimizers' variables.
_SPANS = {PredictionType.SINGLE_VALUE: "SingleValue", PredictionType.MULTIPLE_VALUE: "MultiValue"}
_PROBLEMS = {ProblemType.CLASSIFICATION: "Classifier", ProblemType.LINEAR_REGRESSION: "Regressor"}


def state_name(i: int) -> str:
    return f"{RNNKeys.STATE_PREFIX}_{i}"


def state_tuple_to_dict(state: State) -> Dict[str, Optional[Tensor]]:
    named = {state_name(index): part for index, part in enumerate(tf.nest.flatten(state))}
    return {name: part if part is None else tf.identity(part, name) for name, part in named.items()}


def dict_to_state_tuple(input_dict: Features, cell: "cells.RNNCell") -> State:
    """None if the features hold no state."""
    sizes = {state_name(index): size for index, size in enumerate(tf.nest.flatten(cell.state_size))}
    absent = [name for name in sizes if input_dict.get(name) is None]
    if len(absent) == len(sizes):
        return None
    if absent:
        raise InvalidValueError(f"The features hold a part of the cell's state. Add {absent}, or leave it all out.")
    parts = [tf.ensure_shape(input_dict[name], [None, size]) for name, size in sizes.items()]
    return tf.nest.pack_sequence_as(cell.state_size, parts)


def build_sequence_input(
    features: Features,
    sequence_feature_columns: Iterable[Column],
    context_feature_columns: Optional[Iterable[Column]],
    weight_collections: Collections = None,
    scope: Any = None,
) -> Tensor:
    """The context follows the features of every step."""
    options: Dict[str, Any] = dict(weight_collections=weight_collections, scope=scope)
    steps = readers.sequence_input_from_feature_columns(features, sequence_feature_columns, **options)
    if context_feature_columns is None:
        return steps
    context = readers.input_from_feature_columns(features, context_feature_columns, **options)
    return tf.concat([steps, tf.tile(context[:, None], [1, tf.shape(steps)[1], 1])], 2)


def construct_rnn(
    initial_state: State,
    sequence_input: Tensor,
    cell: "cells.RNNCell",
    num_label_columns: int,
    dtype: "tf.DType" = tf.float32,
    parallel_iterations: Optional[int] = 32,
    swap_memory: bool = True,
) -> Tuple[Tensor, State]:
    """The logits of each step, and the state after the last, padding included."""
    outputs, state = rnn_loops.dynamic_rnn(
        cell, sequence_input, None, initial_state, dtype, parallel_iterations, swap_memory
    )
    return slim.layers.linear(outputs, num_label_columns), state


def _stack(cell_type: Any, num_units: Any, keep: Optional[Sequence[float]]) -> "cells.RNNCell":
    kind = _CELLS.get(cell_type, cell_type)
    if not isinstance(kind, type) or not issubclass(kind, cells.RNNCell):
        raise InvalidValueError(f"cell_type is {cell_type!r}. Pass a subclass of RNNCell, or one of {list(_CELLS)}.")
    layers = [kind(num_units=size) for size in (num_units if isinstance(num_units, (list, tuple)) else [num_units])]
    if keep:
        if len(keep) != len(layers) + 1:
            raise InvalidValueError(
                f"Give {len(layers) + 1} dropout_keep_probabilities: each input's, then the output's."
            )
        of_outputs = [1.0] * (len(layers) - 1) + [keep[-1]]
        layers = list(map(cells.DropoutWrapper, layers, keep, of_outputs))
    return cells.MultiRNNCell(layers) if layers[1:] else layers[0]


def _predict(target: targets.Target, logits: Tensor, with_chances: bool) -> Dict[str, Tensor]:
    if with_chances:
        chances = target.logits_to_predictions(logits, proba=True)
        return {"probabilities": chances, "classes": tf.argmax(chances, 1)}
    return {"classes" if isinstance(target, targets.Classes) else "scores": target.logits_to_predictions(logits)}


def _model(features: Tensors, labels: Tensors, mode: str, given: Dict[str, Any], target: targets.Target) -> ModelFnOps:
    keep = given["dropout_keep_probabilities"] if mode == ModeKeys.TRAIN else None
    cell = _stack(given["cell_type"], given["num_units"], keep)
    inputs = build_sequence_input(features, given["sequence_feature_columns"], given["context_feature_columns"])
    logits, state = construct_rnn(dict_to_state_tuple(features, cell), inputs, cell, target.num_label_columns)
    count, steps = tf.shape(logits)[0], tf.shape(logits)[1]
    lengths = features.get(RNNKeys.SEQUENCE_LENGTH_KEY)
    lengths = tf.fill([count], steps) if lengths is None else tf.cast(lengths, tf.int32)

    # From here on, a row is one step of one example.
    rows = tf.reshape(logits, [-1, target.num_label_columns])
    is_single = given["prediction_type"] == PredictionType.SINGLE_VALUE
    ends = steps * tf.range(count) + lengths - 1
    counted = tf.gather(rows, ends) if is_single else tf.boolean_mask(logits, tf.sequence_mask(lengths, steps))
    shown = judged = _predict(target, counted, given["predict_probabilities"])
    offers: Optional[Alternatives] = {"dynamic_rnn_output": (given["problem_type"], shown)} if is_single else None
    if not is_single:
        flat = _predict(target, rows, given["predict_probabilities"])
        shown = {key: tf.reshape(each, [count, steps, *each.shape.as_list()[1:]]) for key, each in flat.items()}
    predicted = {**shown, **state_tuple_to_dict(state)}
    if mode == ModeKeys.INFER:
        return ModelFnOps(mode, predicted, output_alternatives=offers)

    if not is_single:
        labels = tf.reshape(tf.boolean_mask(labels, tf.sequence_mask(lengths, steps)), [-1])
    loss, train_op = target.loss(counted, labels, features), None
    metrics = {"accuracy": tf.metrics.accuracy(labels, judged["classes"])} if "classes" in judged else {}
    if mode == ModeKeys.TRAIN:
        options = dict(clip_gradients=given["gradient_clipping_norm"], summaries=slim.optimizers.OPTIMIZER_SUMMARIES)
        train_op = slim.optimizers.optimize_loss(loss, None, given["learning_rate"], given["optimizer"], **options)
    return ModelFnOps(mode, predicted, loss, train_op, metrics, offers)


class DynamicRnnEstimator(Estimator):
    def __init__(
        self,
        problem_type: int,
        prediction_type: int,
        sequence_feature_columns: Iterable[Column],
        context_feature_columns: Optional[Iterable[Column]] = None,
        num_classes: Optional[int] = None,
        num_units: Union[None, int, Sequence[int]] = None,
        cell_type: Union[str, type] = "basic_rnn",
        optimizer: Union[str, type, Optimizer] = "SGD",
        learning_rate: float = 0.1,
        predict_probabilities: bool = False,
        momentum: Optional[float] = None,
        gradient_clipping_norm: Optional[float] = 5.0,
        dropout_keep_probabilities: Optional[Sequence[float]] = None,
        model_dir: Optional[str] = None,
        feature_engineering_fn: Engineering = None,
        config: Config = None,
    ) -> None:
        given = arguments(locals())
        if prediction_type not in _SPANS or problem_type not in _PROBLEMS:
            raise InvalidValueError(
                f"There is no network for problem_type={problem_type!r} and prediction_type={prediction_type!r}.\n"
                "Pass ProblemType.CLASSIFICATION or LINEAR_REGRESSION, and a PredictionType."
            )
        classifies = problem_type == ProblemType.CLASSIFICATION
        if predict_probabilities and not classifies:
            raise InvalidValueError("A regression has no probabilities. Leave out predict_probabilities.")
        if classifies and not num_classes:
            raise InvalidValueError("A classifier has to know its classes. Pass num_classes.")
        target = targets.multi_class_target(given["num_classes"]) if classifies else targets.regression_target()
        if optimizer == "Momentum":
            given["optimizer"] = tf.train.MomentumOptimizer(learning_rate, momentum)

        def model_fn(features: Tensors, labels: Tensors, mode: str) -> ModelFnOps:
            with tf.name_scope(f"{_SPANS[prediction_type]}DynamicRNN{_PROBLEMS[problem_type]}"):
                return _model(features, labels, mode, given, target)

        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)
