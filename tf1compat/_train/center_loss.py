"""Center loss, after Wen et al. 2016, "A Discriminative Feature Learning Approach for Deep Face Recognition"."""

import numbers
import re
from collections import Counter
from typing import Container, Dict, List, Optional, Sequence, Tuple, Union

from tf1compat import errors
from tf1compat._backend import optimizers, tf
from tf1compat._graph.accesses import variable_behind
from tf1compat._graph.flow import Flow
from tf1compat._graph.ops import CONDS, MERGES
from tf1compat._graph.walks import ancestors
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


class _Tables:
    """The centers under one variable scope. TensorFlow numbers `center_loss` from zero at each entry to that scope."""

    def __init__(self) -> None:
        self._entries: List[List[Variable]] = []
        self._current = -1

    def take(self, number: int, shape: List[int], dtype: DType) -> Optional[Variable]:
        """The table that fits and whose turn it is, for the call of that number."""
        count = len(self._entries)
        for entry in ((self._current + (number == 0) + step) % count for step in range(count)):
            tables = self._entries[entry]
            turn = number % len(tables)
            for table in tables[turn:] + tables[:turn]:
                if table.shape.as_list() == shape and table.dtype.base_dtype == dtype:
                    self._current = entry
                    return table
        return None

    def free_name(self, scope: str) -> str:
        count = sum(table.name.startswith(scope + "/") for tables in self._entries for table in tables)
        return f"centers_{count}" if count else "centers"

    def add(self, number: int, table: Variable) -> None:
        if number == 0 or not self._entries:
            self._current = len(self._entries)
            self._entries.append([])
        self._entries[self._current].append(table)


def _table(shape: List[int], dtype: DType) -> Variable:
    """The centers of the current scope, which TensorFlow numbers even under `reuse` until the outer one closes."""
    scope = tf.get_variable_scope()
    outer, _, suffix = scope.name.rpartition("center_loss")
    # A key that is no string keeps the collection out of exports.
    kept = tf.get_collection_ref(("tf1compat centers", outer))
    if not kept:
        kept.append(_Tables())
    tables, number = kept[0], int(suffix.lstrip("_") or 0)
    table = tables.take(number, shape, dtype) if scope.reuse else None
    if table is None:
        table = _new_table("centers" if scope.reuse is True else tables.free_name(scope.name), shape, dtype)
        tables.add(number, table)
    return table


def _new_table(name: str, shape: List[int], dtype: DType) -> Variable:
    scope, known = tf.get_variable_scope(), len(tf.global_variables())
    scope.set_regularizer(None)
    scope.set_partitioner(None)
    table = tf.get_variable(name, shape, dtype, tf.zeros_initializer(), trainable=False)
    # A custom getter may hand back a tensor in the place of the variable that it made.
    for candidate in (table, *tf.global_variables()[known:]):
        if optimizers.is_variable(candidate) and candidate.dtype.base_dtype == dtype:
            return candidate
    raise errors.InvalidValueError(
        f"The custom_getter of {scope.name!r} makes no {dtype.name} variable for the centers. "
        "Cast the features to the type that it stores, or call center_loss outside its scope."
    )


def _towers(updates: Sequence[Op]) -> Dict[Op, Op]:
    """For each update of centers, the op by which its tower's loss reads them."""
    matches = {op: _UPDATE.fullmatch(op.name) for op in updates if not op.graph.building_function}
    return {op: op.graph.get_operation_by_name(f"{m.group(1)}/differences") for op, m in matches.items() if m}


def require_no_chosen_tower(updates: Sequence[Op], loss: Tensor, flow: Flow) -> None:
    """What a cond's branch takes from outside runs either way, so a tower that it passes over would move its table."""
    towers = {op: each for op, each in _towers(updates).items() if each in flow and not flow.conditions[each]}
    tables = Counter(variable_behind(op.inputs[0]) for op in towers)
    sharing = [op for op in towers if tables[variable_behind(op.inputs[0])] > 1]
    if not sharing:
        return
    conds = {op for op in flow if op.type in CONDS or (op.type in MERGES and any(map(flow.conditions_of, op.inputs)))}
    always = set(ancestors([loss.op], skip=conds))
    for update in (op for op in sharing if towers[op] not in always):
        raise errors.InvalidValueError(
            f"The loss uses the tower of {update.name!r} only in a cond, but it would move the shared centers "
            "whichever branch is taken. Choose the features and labels with the cond and call center_loss once, "
            "or give update_ops."
        )


def idle_towers(updates: Sequence[Op], needed: Container[Op]) -> List[Op]:
    """Those of `updates` that move centers for a tower whose loss is not among the `needed` ops."""
    towers = _towers(updates)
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
