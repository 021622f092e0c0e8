"""Center loss, after Wen et al. 2016, "A Discriminative Feature Learning Approach for Deep Face Recognition"."""

import numbers
import re
from typing import Container, List, Sequence, Tuple, Union

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._graph.accesses import variable_behind
from tf1compat._train import arguments
from tf1compat._types import DType, Op, Tensor, TensorLike, Variable

# Towers are known by their ops' names, which an exported graph keeps.
_UPDATE = re.compile(r"((?:.*/)?center_loss(?:_\d+)?)/move_centers/\w+")


def center_loss(
    features: TensorLike, labels: TensorLike, num_classes: int, alpha: Union[float, Tensor] = 0.5
) -> Tuple[Tensor, Variable]:
    """Returns `(loss, centers)`: the batch mean of half the squared distance from each feature to its center.

    `centers` is a variable of shape [num_classes, features] that starts at zero and is not trainable.
    Its update goes into UPDATE_OPS: each center moves by `alpha` times the sum of its differences
    in the batch, divided by one plus their count. Under `reuse`, towers share the table, and
    `build_train_op` moves it only for those whose loss it trains.

    Args:
        features: Shape [batch, features]; the batch may be None.
        labels: Class numbers, shape [batch] or [batch, 1].
        num_classes: The number of centers.
        alpha: The centers' learning rate, between 0 and 1.

    >>> loss, centers = tf1compat.center_loss([[2.0], [4.0]], [1, 1], num_classes=2)
    >>> with tf.Session() as session:
    ...     session.run(centers.initializer)
    ...     print(session.run([loss, tf.get_collection(tf.GraphKeys.UPDATE_OPS)])[0], session.run(centers).tolist())
    5.0 [[0.0], [1.0]]
    """
    graph = getattr(features, "graph", None)
    if graph is None:
        arguments.require_graph_mode("center_loss")
        graph = tf.get_default_graph()
    arguments.require_open(graph, "center_loss")
    arguments.require_graph(graph, getattr(labels, "graph", graph), "labels")
    with graph.as_default(), tf.variable_scope(None, default_name="center_loss"):
        features, labels = tf.convert_to_tensor(features), tf.convert_to_tensor(labels)
        _check(features, labels, num_classes, alpha)
        dtype, shape = features.dtype.base_dtype, [num_classes, features.shape.as_list()[1]]
        centers = _table(shape, dtype)

        # The reshape fails on a wrong number of labels, which would otherwise broadcast.
        labels = tf.reshape(tf.cast(labels, tf.int64), tf.shape(features)[:1])
        differences = tf.subtract(tf.stop_gradient(tf.gather(centers, labels)), features, name="differences")
        loss = 0.5 * tf.reduce_mean(tf.reduce_sum(tf.square(differences), axis=1))

        classes, places, counts = tf.unique_with_counts(labels)
        sums = tf.unsorted_segment_sum(differences, places, tf.size(classes))
        rate = tf.cast(alpha, dtype) if tf.is_tensor(alpha) else alpha
        moves = rate * sums / tf.cast(1 + counts, dtype)[:, None]
        # Unlike scatter_sub, this locks a resource variable too against another tower's update.
        with tf.name_scope("move_centers"):
            update = tf.scatter_nd_sub(centers, classes[:, None], moves, use_locking=True)
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, update.op)
        return loss, centers


def _table(shape: List[int], dtype: DType) -> Variable:
    """The centers of the current scope, which TensorFlow numbers even under `reuse` until the outer one closes."""
    scope = tf.get_variable_scope()
    outer, _, number = scope.name.rpartition("center_loss")
    # A key that is no string keeps the collection out of exports.
    tables = tf.get_collection_ref(("tf1compat centers", outer))
    if scope.reuse and tables:
        turn = int(number.lstrip("_") or 0) % len(tables)
        for table in tables[turn:] + tables[:turn]:
            if table.shape.as_list() == shape and table.dtype.base_dtype == dtype:
                return table
    scope.set_regularizer(None)
    scope.set_partitioner(None)
    tables.append(tf.get_variable("centers", shape, dtype, tf.zeros_initializer(), trainable=False))
    return tables[-1]


def idle_towers(updates: Sequence[Op], needed: Container[Op]) -> List[Op]:
    """Those of `updates` that move centers for a tower whose loss is not among the `needed` ops."""
    matches = {op: _UPDATE.fullmatch(op.name) for op in updates if not op.graph.building_function}
    towers = {op: op.graph.get_operation_by_name(f"{m.group(1)}/differences") for op, m in matches.items() if m}
    trained_tables = {variable_behind(op.inputs[0]) for op, differences in towers.items() if differences in needed}

    def serves_another_loss(update: Op) -> bool:
        """The caller may have dropped our loss, and written one of their own from the centers and the features."""
        table, features = variable_behind(update.inputs[0]), towers[update].inputs[1]
        return table not in trained_tables and table in needed and features.op in needed

    return [op for op, differences in towers.items() if differences not in needed and not serves_another_loss(op)]


def _check(features: Tensor, labels: Tensor, num_classes: object, alpha: object) -> None:
    if features.shape.rank != 2 or features.shape.as_list()[1] is None or not features.dtype.is_floating:
        raise errors.InvalidValueError(
            f"features is {features.dtype.name} of shape {features.shape}. "
            "Give floats of shape [batch, features], with the second size known."
        )
    if not labels.dtype.is_integer or not any(map(labels.shape.is_compatible_with, ([None], [None, 1]))):
        raise errors.InvalidValueError(
            f"labels is {labels.dtype.name} of shape {labels.shape}. "
            "Give one integer per example; for one-hot labels, tf.argmax(labels, 1)."
        )
    if not isinstance(num_classes, numbers.Integral) or int(num_classes) < 1:
        raise errors.InvalidValueError(f"num_classes is {num_classes!r}. Give a positive integer.")
    if not tf.is_tensor(alpha) and not (isinstance(alpha, numbers.Real) and 0 <= float(alpha) <= 1):
        raise errors.InvalidValueError(f"alpha is {alpha!r}. Give a rate between 0 and 1.")
