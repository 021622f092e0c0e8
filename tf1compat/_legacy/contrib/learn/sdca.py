"""Trains a linear model by stochastic dual coordinate ascent."""

from typing import Any, Callable, Dict, List, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib.dual_ascent import sdca_classes
from tf1compat._legacy.contrib.columns import kinds, readers
from tf1compat._legacy.contrib.columns.base import Column, Feature, Features, Ids, with_rank
from tf1compat._legacy.contrib.columns.makers import real_valued_column
from tf1compat._legacy.contrib.learn.common import Tensors, arguments
from tf1compat._legacy.contrib.learn.results import ModelFnOps
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._legacy.estimator import library
from tf1compat._types import Op, Tensor, Variable
from tf1compat.errors import InvalidValueError

SdcaModel, SparseFeatureColumn = sdca_classes(library)
never_calls("_assertList _assertSpecified")(SdcaModel)

_OPTIONS = "adaptive num_loss_partitions num_table_shards symmetric_l1_regularization symmetric_l2_regularization"


def _entries(column: Ids, transformed: Feature) -> Any:
    """The kernel takes each id once for an example, and none that is out of the vocabulary."""
    ids, weights = column.ids_and_weights(transformed)
    values = tf.cast(ids.values, tf.int64)
    amounts = tf.ones_like(values, tf.float32) if weights is None else weights.values
    known = tf.where(values >= 0)[:, 0]
    cells, cell_of_entry = tf.unique(tf.gather(ids.indices[:, 0] * column.id_count + values, known))
    totals = tf.unsorted_segment_sum(tf.gather(amounts, known), cell_of_entry, tf.size(cells))
    return SparseFeatureColumn(cells // column.id_count, cells % column.id_count, totals)


@exposes(f"{_OPTIONS} example_id_column partitioner")
class SDCAOptimizer:
    _example_id_column: str

    def __init__(
        self,
        example_id_column: str,
        num_loss_partitions: int = 1,
        num_table_shards: Optional[int] = None,
        symmetric_l1_regularization: float = 0.0,
        symmetric_l2_regularization: float = 1.0,
        adaptive: bool = True,
        partitioner: Optional[Callable[..., List[int]]] = None,
    ) -> None:
        vars(self).update({f"_{name}": value for name, value in arguments(locals()).items()})

    def get_name(self) -> str:
        return "SDCAOptimizer"

    def get_train_step(
        self,
        columns_to_variables: Dict[Any, List[Variable]],
        weight_column_name: Optional[str],
        loss_type: str,
        features: Features,
        targets: Tensor,
        global_step: Optional[Variable],
    ) -> Tuple[Any, Op]:
        """The step moves the model's own copy of the weights. Its `update_weights` brings the real ones in line."""
        labels = tf.cast(tf.reshape(targets, [-1]), tf.float32)
        importance = tf.reshape(features[weight_column_name], [-1]) if weight_column_name else tf.ones_like(labels)
        examples: Dict[str, Any] = dict(dense_features=[], sparse_features=[], example_labels=labels)
        examples.update(example_weights=importance, example_ids=features[self._example_id_column])
        weights: Dict[str, List[Any]] = dict(dense_features_weights=[], sparse_features_weights=[])
        for column, parts in sorted(columns_to_variables.items(), key=lambda item: item[0].key):
            if isinstance(column, Ids):
                kind, values = "sparse_features", _entries(column, features[column])
            elif isinstance(column, kinds.RealValuedColumn):
                kind, values = "dense_features", with_rank(features[column], 2)
            else:
                raise InvalidValueError(f"SDCA cannot read {column.name}. Use a sparse column or real_valued_column.")
            examples[kind].append(values)
            weights[f"{kind}_weights"].append(parts if len(parts) > 1 else parts[0])
        options = {name: getattr(self, f"_{name}") for name in _OPTIONS.split()}
        model = SdcaModel(examples, weights, dict(options, loss_type=loss_type))
        return model, model.minimize(global_step=global_step)


class _AlsoRun(tf.train.SessionRunHook):
    def __init__(self, op: Op) -> None:
        self.op = op

    def before_run(self, run_context: "tf.train.SessionRunContext") -> "tf.train.SessionRunArgs":
        return tf.train.SessionRunArgs(self.op)


def adapt(params: Dict[str, Any]) -> None:
    """Checks the arguments of a linear estimator whose optimizer is an SDCAOptimizer, and adds the loss."""
    if "head" in params:
        raise InvalidValueError("SDCA cannot follow a head's loss. Use LinearClassifier, LinearRegressor or SVM.")
    is_classifier = "n_classes" in params
    if params["enable_centered_bias"] and not is_classifier:
        tf.logging.warning("SDCA learns the bias itself, so enable_centered_bias is ignored.")
        params["enable_centered_bias"] = False
    needed = dict(n_classes=2, label_dimension=1, enable_centered_bias=False, _joint_weight=False, _joint_weights=False)
    for name, value in needed.items():
        if (params.get(name) or value) != value:
            raise InvalidValueError(f"SDCA works only with {name}={value}. Pass that, or another optimizer.")
    params["loss_type"] = "logistic_loss" if is_classifier else "squared_loss"


def linear(features: Tensors, labels: Tensors, mode: str, params: Dict[str, Any]) -> ModelFnOps:
    optimizer, columns, hooks = params["optimizer"], params["feature_columns"], []
    if not all(isinstance(column, Column) for column in columns):
        raise InvalidValueError("SDCAOptimizer reads contrib's columns only. Use tf.estimator.experimental.LinearSDCA.")
    with tf.variable_scope("linear", partitioner=optimizer.partitioner) as scope:
        features = {**features, **readers.transform_features(features, columns)}
        logits, variables, bias = readers.weighted_sum_from_feature_columns(features, columns, 1, scope=scope)

    def train(loss: Tensor) -> Op:
        # To SDCA, the bias is the weight of a feature that is always 1.
        always = real_valued_column("tf_virtual_bias_column")
        weights, inputs = {**variables, always: [bias]}, {**features, always: tf.ones([tf.size(labels), 1])}
        settings = params["weight_column_name"], params["loss_type"]
        model, step = optimizer.get_train_step(weights, *settings, inputs, labels, tf.train.get_global_step())
        hooks.append(_AlsoRun(model.update_weights(step)))
        return step

    return (
        params["head"].create_model_fn_ops(features, mode, labels, train, logits)._replace(training_chief_hooks=hooks)
    )
