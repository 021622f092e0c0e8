"""`build_momentum_graph`: a whole training graph from a loss function."""

import re
from typing import Callable, Dict, Mapping, NamedTuple, Optional, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._train import arguments
from tf1compat._train.state import optimizer_initializer
from tf1compat._train.train_op import build_train_op
from tf1compat._types import DType, Op, Optimizer, Tensor, TensorLike, Variable

#: A placeholder's dtype and shape.
Description = Tuple[DType, Optional[Sequence[Optional[int]]]]


class MomentumGraph(NamedTuple):
    inputs: Dict[str, Tensor]
    loss: Tensor
    train_op: Op
    global_step: Variable
    optimizer: Optimizer
    initializer: Op
    optimizer_initializer: Op


def build_momentum_graph(
    loss_fn: Callable[..., Tensor],
    inputs: Mapping[str, Description],
    learning_rate: TensorLike,
    momentum: TensorLike = 0.9,
    *,
    use_nesterov: bool = False,
) -> MomentumGraph:
    """Builds placeholders, `loss_fn(**placeholders)` and a momentum train op in the default graph.

    `inputs` maps each argument of `loss_fn` to `(dtype, shape)`, as in `{"x": (tf.float32, [None, None, 3])}`.
    A None may take another size at every step.

    >>> def loss_fn(x):
    ...     return tf.reduce_sum(x * tf.get_variable("w", initializer=1.0))
    >>> built = tf1compat.build_momentum_graph(loss_fn, {"x": (tf.float32, [None])}, learning_rate=0.25)
    >>> with tf.Session() as session:
    ...     session.run(built.initializer)
    ...     session.run(built.train_op, {built.inputs["x"]: [1, 1]})
    ...     float(session.run(built.loss, {built.inputs["x"]: [1, 1, 1]}))
    1.5
    """
    arguments.require_graph_mode("build_momentum_graph")
    arguments.require_open(tf.get_default_graph(), "build_momentum_graph")
    if not callable(loss_fn):
        raise errors.InvalidTypeError(f"loss_fn is {loss_fn!r}. Give a function from the placeholders to the loss.")
    if not isinstance(inputs, Mapping):
        raise errors.InvalidTypeError(f'inputs is {inputs!r}. Give a dict such as {{"x": (tf.float32, [None, 3])}}.')

    placeholders = {name: _placeholder(name, description) for name, description in inputs.items()}
    global_step = tf.train.get_or_create_global_step()
    loss = loss_fn(**placeholders)
    optimizer = tf.train.MomentumOptimizer(learning_rate, momentum, use_nesterov=use_nesterov)
    train_op = build_train_op(loss, optimizer, global_step=global_step)
    initializer = tf.group(tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer())
    reset = optimizer_initializer(optimizer)
    return MomentumGraph(placeholders, loss, train_op, global_step, optimizer, initializer, reset)


def _placeholder(name: str, description: Description) -> Tensor:
    try:
        dtype, shape = description
        # Not every Python name is a valid op name.
        return tf.placeholder(dtype, shape, name=re.sub(r"[^A-Za-z0-9_]", "", name).lstrip("_") or None)
    except (TypeError, ValueError) as error:
        kind = errors.InvalidTypeError if isinstance(error, TypeError) else errors.InvalidValueError
        raise kind(
            f"inputs[{name!r}] is {description!r}. Give (dtype, shape), such as (tf.float32, [None, 3])."
        ) from error
