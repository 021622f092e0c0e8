"""Center loss, after Wen et al. 2016, "A Discriminative Feature Learning Approach for Deep Face Recognition"."""

import numbers
from typing import Any, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._train import arguments


def center_loss(features: Any, labels: Any, num_classes: int, alpha: Any = 0.5) -> Tuple[Any, Any]:
    """Returns `(loss, centers)`: the batch mean of half the squared distance from each feature to its center.

    `centers` is a variable of shape [num_classes, features] that starts at zero and is not trainable.
    Its update goes into UPDATE_OPS: each center moves by `alpha` times the sum of its differences
    in the batch, divided by one plus their count.

    Args:
        features: Shape [batch, features]; the batch may be None.
        labels: Class numbers, shape [batch] or [batch, 1].
        num_classes: The number of centers.
        alpha: The centers' learning rate, between 0 and 1.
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
        centers = tf.get_variable("centers", shape, dtype, tf.zeros_initializer(), trainable=False)

        # The reshape fails on a wrong number of labels, which would otherwise broadcast.
        labels = tf.reshape(tf.cast(labels, tf.int64), tf.shape(features)[:1])
        differences = tf.stop_gradient(tf.gather(centers, labels)) - features
        loss = 0.5 * tf.reduce_mean(tf.reduce_sum(tf.square(differences), axis=1))

        classes, places, counts = tf.unique_with_counts(labels)
        sums = tf.unsorted_segment_sum(differences, places, tf.size(classes))
        rate = tf.cast(alpha, dtype) if tf.is_tensor(alpha) else alpha
        moves = rate * sums / tf.cast(1 + counts, dtype)[:, None]
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.scatter_sub(centers, classes, moves).op)
        return loss, centers


def _check(features: Any, labels: Any, num_classes: Any, alpha: Any) -> None:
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
