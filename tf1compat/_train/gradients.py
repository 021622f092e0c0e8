"""Computing, combining and guarding gradients."""

import numbers
from typing import Any, Callable, Iterable, List, Tuple

from tf1compat import errors
from tf1compat._backend import graphs, optimizers, tf
from tf1compat._train import arguments
from tf1compat._train.vectorize import for_each_row

Pairs = List[Tuple[Any, Any]]


def clip_by_global_norm(max_norm: Any) -> Callable[[Iterable[Tuple[Any, Any]]], Pairs]:
    """A `transform_grads` that scales all gradients alike, so that their joint norm is at most `max_norm`.

    A row that occurs twice in a sparse gradient is summed first, so dense and sparse gradients clip alike.
    """
    if not tf.is_tensor(max_norm) and not (isinstance(max_norm, numbers.Real) and float(max_norm) > 0):
        raise errors.InvalidValueError(
            f"max_norm is {max_norm!r}. Give a positive number: transform_grads=clip_by_global_norm(5.0)."
        )

    def clip(pairs: Iterable[Tuple[Any, Any]]) -> Pairs:
        pairs = [(_summed_rows(gradient), variable) for gradient, variable in pairs]
        values = [_values(gradient) for gradient, _ in pairs if gradient is not None]
        dtype = tf.float64 if any(value.dtype == tf.float64 for value in values) else tf.float32
        norm = tf.linalg.global_norm([tf.cast(value, dtype) for value in values])
        limit = tf.cast(max_norm, dtype) if tf.is_tensor(max_norm) else tf.constant(max_norm, dtype)
        scale = tf.where_v2(norm <= limit, tf.ones_like(norm), limit / norm)
        return [(_mapped(lambda value: value * tf.cast(scale, value.dtype), g), variable) for g, variable in pairs]

    return clip


def check_finite(pairs: Iterable[Tuple[Any, Any]]) -> Pairs:
    """A `transform_grads` that stops the step at a NaN or an Inf, before any weight is written.

    The run raises `tf.errors.InvalidArgumentError`, whose message names the variable.
    """

    def checked(gradient: Any, variable: Any) -> Any:
        message = f"The gradient of {getattr(variable, 'path', variable.name)} is not finite"
        return _mapped(lambda values: tf.debugging.check_numerics(values, message), gradient)

    return [(checked(gradient, variable), variable) for gradient, variable in pairs]


def _values(gradient: Any) -> Any:
    return gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient


def _mapped(function: Callable[[Any], Any], gradient: Any) -> Any:
    if isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(function(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else function(gradient)


def _summed_rows(gradient: Any) -> Any:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, places = tf.unique(gradient.indices)
    return tf.IndexedSlices(tf.unsorted_segment_sum(gradient.values, places, tf.size(rows)), rows, gradient.dense_shape)


@tf.autograph.experimental.do_not_convert
def per_example_gradients(losses: Any, var_list: Any, tape: Any = None) -> List[Any]:
    """The gradient of each entry of `losses`: one dense tensor per variable, with the batch on axis 0.

    The backward pass is vectorised, and the batch size may be None. A variable that the losses do not
    depend on gets zeros. Eagerly, give the `tf.GradientTape` that recorded `losses`.
    """
    variables = [optimizers.plain_variable(variable) for variable in arguments.flatten(var_list)]
    if not tf.is_tensor(losses):
        raise errors.InvalidTypeError(f"losses is a {type(losses).__name__}. Give one tensor; tf.stack makes one.")
    if losses.shape.rank not in (1, None):
        raise errors.InvalidValueError(
            f"losses has shape {losses.shape}. Give one loss per example: reduce over the other axes only."
        )
    graph = getattr(losses, "graph", None)
    if tape is not None and (graph is None or graphs.tape_vectorizes_any_op()):
        return _filled(tape.jacobian(losses, variables), losses, variables)
    if graph is None:
        raise errors.EagerModeError(
            "losses is an eager tensor, which has no graph to differentiate. Pass the tf.GradientTape that recorded it."
        )
    arguments.require_open(graph, "per_example_gradients")
    if not graph.building_function:
        for variable in variables:
            arguments.require_graph(graph, optimizers.graph_of(variable), f"The variable {variable.name!r}")
    with graph.as_default(), tf.name_scope("per_example_gradients"):
        connected: List[bool] = []

        def backward(weights: Any) -> List[Any]:
            gradients = tf.gradients(losses, variables, grad_ys=weights)
            connected[:] = [gradient is not None for gradient in gradients]
            return [tf.convert_to_tensor(gradient) for gradient in gradients if gradient is not None]

        seeds = tf.eye(tf.size(losses), dtype=losses.dtype)
        seeds.set_shape([None, None])
        found = iter(for_each_row(backward, seeds))
        return _filled([next(found) if is_connected else None for is_connected in connected], losses, variables)


def _filled(gradients: List[Any], losses: Any, variables: List[Any]) -> List[Any]:
    if all(gradient is None for gradient in gradients):
        raise errors.InvalidValueError(
            "losses has no gradient path to any variable in var_list. Check var_list and, with a tape, "
            "that losses was computed inside its `with` block."
        )
    filled = []
    for gradient, variable in zip(gradients, variables):
        if gradient is None:
            gradient = tf.zeros(tf.concat([tf.shape(losses), tf.shape(variable)], 0), variable.dtype.base_dtype)
        gradient.set_shape(losses.shape.with_rank(1).concatenate(variable.shape))
        filled.append(gradient)
    return filled


@tf.autograph.experimental.do_not_convert
def and_mask(gradients: Any, threshold: Any = 1.0) -> Any:
    """The mean over axis 0 where the environments on that axis agree in sign, and 0 elsewhere.

    Agreement is the absolute mean of the signs, and must reach `threshold`: 1 asks that all agree,
    0 gives the plain mean. After Parascandolo et al. 2020.
    """
    if not tf.is_tensor(threshold) and not (isinstance(threshold, numbers.Real) and 0 <= float(threshold) <= 1):
        raise errors.InvalidValueError(f"threshold is {threshold!r}. Give a share between 0 and 1.")
    graph = getattr(gradients, "graph", None)
    if graph is not None and not graph.building_function and graph is not tf.get_default_graph():
        with graph.as_default():
            return and_mask(gradients, threshold)
    gradients = tf.convert_to_tensor(gradients)
    if gradients.shape.rank == 0:
        raise errors.InvalidValueError("gradients is a scalar. Stack one gradient per environment on axis 0.")
    if gradients.dtype.is_integer:
        gradients = tf.cast(gradients, tf.float32)
    # Counting votes, with room for rounding in the threshold, lets 3 against 2 reach 0.2.
    margin = tf.abs(tf.reduce_sum(tf.cast(tf.sign(gradients), tf.float32), axis=0))
    needed = tf.cast(threshold, tf.float32) * tf.cast(tf.shape(gradients)[0], tf.float32) * (1 - 1e-6)
    return tf.reduce_mean(gradients, axis=0) * tf.cast(margin >= needed, gradients.dtype)
