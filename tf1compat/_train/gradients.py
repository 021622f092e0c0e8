"""Computing, combining and guarding gradients."""

import numbers
import warnings
from typing import Callable, Iterable, List, Optional, Sequence, Union

from tf1compat import errors
from tf1compat._backend import graphs, optimizers, scopes, tf
from tf1compat._train import arguments
from tf1compat._train.vectorize import follows_v2_loop, for_each_row
from tf1compat._types import Nest, Pair, Tape, Tensor, TensorLike, Variable


def clip_by_global_norm(max_norm: Union[float, Tensor]) -> Callable[[Iterable[Pair]], List[Pair]]:
    """A `transform_grads` that scales all gradients alike, so that their joint norm is at most `max_norm`.

    A row that occurs twice in a sparse gradient is summed first, so dense and sparse gradients clip alike.

    >>> weights = tf.get_variable("weights", initializer=[0.0, 0.0])
    >>> loss, optimizer = tf.reduce_sum(weights * [24.0, -32.0]), tf.train.GradientDescentOptimizer(1.0)
    >>> train_op = tf1compat.build_train_op(loss, optimizer, transform_grads=tf1compat.clip_by_global_norm(5.0))
    >>> with tf.Session() as session:
    ...     session.run(weights.initializer)
    ...     session.run(train_op)
    ...     session.run(weights).tolist()
    [-3.0, 4.0]
    """
    if not tf.is_tensor(max_norm) and not (isinstance(max_norm, numbers.Real) and float(max_norm) > 0):
        raise errors.InvalidValueError(
            f"max_norm is {max_norm!r}. Give a positive number: transform_grads=clip_by_global_norm(5.0)."
        )

    def clip(pairs: Iterable[Pair]) -> List[Pair]:
        pairs = [(_summed_rows(gradient), variable) for gradient, variable in pairs]
        values = [_values(gradient) for gradient, _ in pairs if gradient is not None]
        clipped = iter(_clipped(values, max_norm) if values else ())
        return [(_mapped(lambda _: next(clipped), gradient), variable) for gradient, variable in pairs]

    return clip


def _clipped(values: List[Tensor], max_norm: Union[float, Tensor]) -> List[Tensor]:
    is_double = any(value.dtype.real_dtype == tf.float64 for value in values)
    dtype, huge, small = (tf.float64, 2.0**400, 2.0**-700) if is_double else (tf.float32, 2.0**40, 2.0**-80)
    limit = tf.cast(max_norm, dtype) if tf.is_tensor(max_norm) else tf.constant(max_norm, dtype)
    wide = [value if value.dtype.is_complex else tf.cast(value, dtype) for value in values]

    def real(value: Tensor) -> Tensor:
        return tf.cast(tf.abs(value), dtype) if value.dtype.is_complex else value

    # Where squares would overflow or vanish, the norm is of values scaled by a power of two, which rounds nothing.
    largest = tf.reduce_max([tf.maximum(tf.reduce_max(each), -tf.reduce_min(each)) for each in map(real, wide)])
    one = tf.constant(1, dtype)
    unit = tf.where_v2(largest > huge, one * small, tf.where_v2(largest < 1 / huge, one / small, one))
    norm = tf.linalg.global_norm([real(_times(value, unit)) for value in wide])
    # A factor that may be too small for the type is applied as its root, twice.
    factor, root = limit * unit / norm, tf.sqrt(limit) * tf.sqrt(unit) / tf.sqrt(norm)
    is_ordinary = tf.logical_and(limit * unit > small, factor > small)
    factors = tf.where_v2(is_ordinary, tf.stack([factor, one]), root)
    first, second = tf.unstack(tf.where_v2(norm <= limit * unit, one, factors), 2)
    return [tf.cast(_times(_times(each, first), second), value.dtype.base_dtype) for each, value in zip(wide, values)]


def _times(value: Tensor, factor: Tensor) -> Tensor:
    return value * tf.cast(factor, value.dtype)


def check_finite(pairs: Iterable[Pair]) -> List[Pair]:
    """A `transform_grads` that stops the step at a NaN or an Inf, before any weight is written.

    The run raises `tf.errors.InvalidArgumentError`, whose message names the variable.

    >>> weight = tf.get_variable("weight", initializer=0.0)
    >>> optimizer = tf.train.GradientDescentOptimizer(0.1)
    >>> train_op = tf1compat.build_train_op(tf.sqrt(weight), optimizer, transform_grads=tf1compat.check_finite)
    >>> with tf.Session() as session:
    ...     session.run(weight.initializer)
    ...     try:
    ...         session.run(train_op)
    ...     except tf.errors.InvalidArgumentError as error:
    ...         print("gradient of weight:0 is not finite" in error.message, session.run(weight))
    True 0.0
    """
    if scopes.compiling_for_xla():
        warnings.warn("XLA drops checks, so check_finite stops nothing. Compile with jit_compile=False.", stacklevel=2)

    def checked(gradient: Optional[Tensor], variable: Variable) -> Optional[Tensor]:
        message = f"The gradient of {getattr(variable, 'path', variable.name)} is not finite"
        return _mapped(lambda values: tf.debugging.check_numerics(values, message), gradient)

    return [(checked(gradient, variable), variable) for gradient, variable in pairs]


def _values(gradient: Tensor) -> Tensor:
    return gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient


def _mapped(function: Callable[[Tensor], Tensor], gradient: Optional[Tensor]) -> Optional[Tensor]:
    if isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(function(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else function(gradient)


def _summed_rows(gradient: Optional[Tensor]) -> Optional[Tensor]:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, places = tf.unique(gradient.indices)
    return tf.IndexedSlices(tf.unsorted_segment_sum(gradient.values, places, tf.size(rows)), rows, gradient.dense_shape)


@tf.autograph.experimental.do_not_convert
def per_example_gradients(losses: Tensor, var_list: Nest, tape: Optional[Tape] = None) -> List[Tensor]:
    """The gradient of each entry of `losses`: one dense tensor per variable, with the batch on axis 0.

    The backward pass is vectorised, and the batch size may be None. A variable that the losses do not
    depend on gets zeros. Eagerly, give the `tf.GradientTape` that recorded `losses`.

    >>> weight = tf.get_variable("weight", initializer=1.0)
    >>> [gradients] = tf1compat.per_example_gradients(tf.square(weight * [1.0, 2.0, 3.0]), [weight])
    >>> with tf.Session() as session:
    ...     session.run(weight.initializer)
    ...     session.run(gradients).tolist()
    [2.0, 8.0, 18.0]
    """
    variables = [optimizers.plain_variable(variable) for variable in arguments.flatten(var_list)]
    if not tf.is_tensor(losses):
        raise errors.InvalidTypeError(f"losses is a {type(losses).__name__}. Give one tensor; tf.stack makes one.")
    if losses.shape.rank not in (1, None):
        raise errors.InvalidValueError(
            f"losses has shape {losses.shape}. Give one loss per example: reduce over the other axes only."
        )
    graph = getattr(losses, "graph", None)
    if tape is not None and graph is not None and scopes.compiling_for_xla() and follows_v2_loop(losses):
        # A Jacobian through a loop keeps lists of lists, which XLA cannot compile.
        return _per_example(tape.gradient, losses, variables)
    if tape is not None and graphs.tape_vectorizes_any_op():
        return _filled(tape.jacobian(losses, variables), losses, variables)
    if tape is not None and graph is None:
        traced = tf.function(lambda: _per_example(tape.gradient, losses, variables), autograph=False)
        return traced()
    if graph is None:
        raise errors.EagerModeError(
            "losses is an eager tensor, which has no graph to differentiate. Pass the tf.GradientTape that recorded it."
        )
    arguments.require_open(graph, "per_example_gradients")
    if not graph.building_function:
        for variable in variables:
            arguments.require_graph(graph, optimizers.graph_of(variable), f"The variable {variable.name!r}")
    with graph.as_default(), tf.name_scope("per_example_gradients"):
        return _per_example(tf.gradients, losses, variables)


def _per_example(differentiate: Callable[..., Nest], losses: Tensor, variables: List[Variable]) -> List[Tensor]:
    connected: List[bool] = []

    def backward(weights: Tensor) -> List[Tensor]:
        gradients = differentiate(losses, variables, weights)
        connected[:] = [gradient is not None for gradient in gradients]
        return [tf.convert_to_tensor(gradient) for gradient in gradients if gradient is not None]

    seeds = tf.eye(tf.size(losses), dtype=losses.dtype)
    seeds.set_shape([None, None])
    found = iter(for_each_row(backward, seeds))
    return _filled([next(found) if is_connected else None for is_connected in connected], losses, variables)


def _filled(gradients: Sequence[Optional[Tensor]], losses: Tensor, variables: List[Variable]) -> List[Tensor]:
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
def and_mask(gradients: TensorLike, threshold: Union[float, Tensor] = 1.0) -> Tensor:
    """The mean over axis 0 where the environments on that axis agree in sign, and 0 elsewhere.

    Agreement is the absolute mean of the signs, and must reach `threshold`: 1 asks that all agree,
    0 gives the plain mean. After Parascandolo et al. 2020.

    >>> with tf.Session() as session:
    ...     session.run(tf1compat.and_mask([[1.0, 5.0], [3.0, -1.0]])).tolist()
    [2.0, 0.0]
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
