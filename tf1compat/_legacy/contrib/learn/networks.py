"""The model_fns of the canned estimators. Scopes are 1.15's, so that its checkpoints load."""

from typing import Any, Callable, ContextManager, Dict, Optional, Sequence

from tf1compat._backend import tf
from tf1compat._legacy.contrib import slim
from tf1compat._legacy.contrib.columns import kinds, readers
from tf1compat._legacy.contrib.columns.base import Column
from tf1compat._legacy.contrib.learn.common import Config, Tensors
from tf1compat._legacy.contrib.learn.keys import ModeKeys
from tf1compat._legacy.contrib.learn.results import ModelFnOps
from tf1compat._types import Element, Tensor, Variable
from tf1compat.errors import InvalidValueError

Params = Dict[str, Any]

_ACTIVATIONS = {"relu": tf.nn.relu, "sigmoid": tf.sigmoid, "tanh": tf.tanh}
_INPUT_LAYER = "input_from_feature_columns"
_LARGE_SLICE = 64 << 20


def _named(features: Tensors) -> Tensors:
    return features if isinstance(features, dict) else {"": features}


def _partitioner(config: Config, least_bytes: int) -> Callable[..., Any]:
    return tf.min_max_variable_partitioner(config.num_ps_replicas if config else 0, min_slice_size=least_bytes)


def _are_contribs(columns: Sequence[Any]) -> bool:
    return all(isinstance(column, Column) for column in columns)


def _summarized(values: Tensor, prefix: str) -> Tensor:
    tf.summary.scalar(f"{prefix}fraction_of_zero_values", tf.nn.zero_fraction(values))
    tf.summary.histogram(f"{prefix}activation", values)
    return values


def _scope(part: str, config: Config) -> ContextManager[Any]:
    return tf.variable_scope(part, partitioner=_partitioner(config, _LARGE_SLICE if part == "linear" else 256 << 10))


def _wide_logits(features: Tensors, columns: Sequence[Any], width: int, joint: bool) -> Tensor:
    if not _are_contribs(columns):
        return tf.feature_column.linear_model(features, columns, width, weight_collections=["linear"])
    add_up = readers.joint_weighted_sum_from_feature_columns if joint else readers.weighted_sum_from_feature_columns
    return add_up(features, columns, width, ["linear"], scope=tf.get_variable_scope())[0]


def _deep_logits(features: Tensors, mode: str, params: Params, config: Config, prefix: str = "") -> Tensor:
    """The combined estimators put `prefix` before their parameters' names."""
    names = "feature_columns", "hidden_units", "activation_fn", "dropout"
    columns, sizes, activation, dropout = (params[prefix + name] for name in names)
    if isinstance(activation, str) and activation not in _ACTIVATIONS:
        raise InvalidValueError(f"activation_fn is {activation!r}. Pass a function, or one of {list(_ACTIVATIONS)}.")
    activation = _ACTIVATIONS.get(activation, activation) or (tf.nn.relu if prefix else None)
    least_bytes = params.get("input_layer_min_slice_size") or _LARGE_SLICE
    splitter = params.get("input_layer_partitioner") or _partitioner(config, least_bytes)

    def layer(inputs: Tensor, name: str, size: Any, is_hidden: bool) -> Tensor:
        with tf.variable_scope(name) as scope:
            options = dict(activation_fn=activation if is_hidden else None, variables_collections=["dnn"], scope=scope)
            outputs = slim.layers.fully_connected(inputs, size, **options)
            if is_hidden and dropout is not None and mode == ModeKeys.TRAIN:
                outputs = slim.layers.dropout(outputs, 1.0 - dropout)
        return _summarized(outputs, scope.name + ("/" if prefix else "_"))

    with tf.variable_scope(_INPUT_LAYER, partitioner=splitter) as scope:
        if _are_contribs(columns):
            net = readers.input_from_feature_columns(features, columns, ["dnn"], scope=scope)
        else:
            net = tf.feature_column.input_layer(features, columns, ["dnn"])
    for index, size in enumerate(sizes):
        net = layer(net, f"hiddenlayer_{index}", size, True)
    return layer(net, "logits", params["head"].logits_dimension, False)


def _made(optimizer: Any) -> Any:
    return optimizer() if callable(optimizer) else optimizer


def _wide_rate(columns: Sequence[Any]) -> float:
    return min(0.2, len(columns) ** -0.5)


def _multipliers(params: Params) -> Optional[Dict[Variable, float]]:
    found = {}
    for column, factor in (params.get("embedding_lr_multipliers") or {}).items():
        tables = tf.get_collection("dnn", f"dnn/{_INPUT_LAYER}/{column.name}")
        if not tables or not isinstance(column, kinds.EmbeddingColumn):
            raise InvalidValueError(f"embedding_lr_multipliers has {column.name}, no embedding column of this network.")
        found.update(dict.fromkeys(tables, factor))
    return found or None


def _descend(loss: Tensor, part: str, rate: float, optimizer: Any, params: Params, **options: Any) -> Element:
    options.update(clip_gradients=params.get("gradient_clip_norm"), name=part, summaries=[])
    options.update(gradient_multipliers=_multipliers(params) if part == "dnn" else None)
    return slim.optimizers.optimize_loss(loss, tf.train.get_global_step(), rate, optimizer, **options)


def _finish(features: Tensors, labels: Tensors, mode: str, params: Params, logits: Tensor, train: Any) -> ModelFnOps:
    head = params["head"]
    return head.create_model_fn_ops(features=features, mode=mode, labels=labels, train_op_fn=train, logits=logits)


def wide(features: Tensors, labels: Tensors, mode: str, params: Params, config: Config = None) -> ModelFnOps:
    features, columns = _named(features), params["feature_columns"]

    def train(loss: Tensor) -> Element:
        optimizer = _made(params.get("optimizer")) or tf.train.FtrlOptimizer(_wide_rate(columns))
        if isinstance(optimizer, str):
            optimizer = slim.optimizers.OPTIMIZER_CLS_NAMES[optimizer](learning_rate=0.2)
        weights = tf.get_collection("linear")
        gradients = tf.gradients(loss, weights)
        if params.get("gradient_clip_norm"):
            gradients = tf.clip_by_global_norm(gradients, params["gradient_clip_norm"])[0]
        return optimizer.apply_gradients(list(zip(gradients, weights)), tf.train.get_global_step())

    joint = params.get("_joint_weight") or params.get("_joint_weights") or False
    with _scope("linear", config):
        logits = _wide_logits(features, columns, params["head"].logits_dimension, joint)
        return _finish(features, labels, mode, params, logits, train)


def deep(features: Tensors, labels: Tensors, mode: str, params: Params, config: Config = None) -> ModelFnOps:
    def train(loss: Tensor) -> Element:
        return _descend(loss, "dnn", 0.05, _made(params.get("optimizer")) or "Adagrad", params)

    with _scope("dnn", config):
        logits = _deep_logits(_named(features), mode, params, config)
        return _finish(_named(features), labels, mode, params, logits, train)


def combined(features: Tensors, labels: Tensors, mode: str, params: Params, config: Config = None) -> ModelFnOps:
    features, parts, terms = _named(features), [], []
    if params.get("dnn_feature_columns"):
        if not params.get("dnn_hidden_units"):
            raise InvalidValueError("There are dnn_feature_columns, so give dnn_hidden_units too.")
        with _scope("dnn", config):
            terms.append(_deep_logits(features, mode, params, config, "dnn_"))
        parts.append(("dnn", 0.05, _made(params.get("dnn_optimizer")) or "Adagrad"))
    if params.get("linear_feature_columns"):
        columns, joint = params["linear_feature_columns"], params.get("_joint_linear_weights", False)
        with _scope("linear", config):
            terms.append(
                _summarized(_wide_logits(features, columns, params["head"].logits_dimension, joint), "linear/")
            )
        parts.append(("linear", _wide_rate(columns), _made(params.get("linear_optimizer")) or "Ftrl"))
    if any(isinstance(optimizer, tf.train.SyncReplicasOptimizer) for _, _, optimizer in parts):
        raise InvalidValueError("SyncReplicasOptimizer cannot share a step with a second optimizer. Use a plain one.")

    def train(loss: Tensor) -> Element:
        # Unless told otherwise, each of the two optimizers counts a step.
        once = params.get("fix_global_step_increment_bug", True)
        steps = [
            _descend(loss, *part, params, variables=tf.get_collection(part[0]), increment_global_step=not once)
            for part in parts
        ]
        with tf.control_dependencies(steps):
            return tf.assign_add(tf.train.get_global_step(), 1).op if once else tf.no_op()

    return _finish(features, labels, mode, params, sum(terms[1:], terms[0]), train)
