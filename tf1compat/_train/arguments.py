"""Checks and normalises the arguments that several functions of the library share."""

from typing import Iterable, List, Optional

from tf1compat import errors
from tf1compat._backend import optimizers, tf
from tf1compat._graph.fetches import leaves_of
from tf1compat._types import Graph, Nest, TensorLike, Variable


def _items(things: object) -> Optional[Iterable[object]]:
    if isinstance(things, dict):
        return things.values()
    is_leaf = isinstance(things, (str, bytes)) or tf.is_tensor(things) or optimizers.is_variable(things)
    return things if isinstance(things, Iterable) and not is_leaf and not hasattr(things, "ndim") else None


def flatten(things: Nest) -> List[Nest]:
    """The leaves of lists, tuples, sets, dicts, generators and partitioned variables."""
    return leaves_of(things, _items)


def as_variables(var_list: Nest) -> List[Variable]:
    """The distinct `tf.Variable`s in `var_list`."""
    variables = [optimizers.plain_variable(variable) for variable in flatten(var_list)]
    for variable in variables:
        if not optimizers.is_variable(variable) and not _is_variable_output(variable):
            raise errors.InvalidTypeError(
                f"var_list holds {variable!r}, which is not a variable. "
                "Give variables, for instance from tf.trainable_variables()."
            )
    return list({id(variable): variable for variable in variables}.values())


def _is_variable_output(thing: TensorLike) -> bool:
    """A ref variable fetched by name is a tensor, and optimizers take that too."""
    return isinstance(thing, tf.Tensor) and thing.dtype != thing.dtype.base_dtype


def require_optimizer(opt: object) -> None:
    if isinstance(opt, type):
        raise errors.InvalidTypeError(
            f"The optimizer is the class {opt.__name__}, not an instance of it. Call it: {opt.__name__}(learning_rate)."
        )
    if not optimizers.is_optimizer(opt):
        raise errors.InvalidTypeError(
            f"{opt!r} is not an optimizer. Give an instance such as tf.train.AdamOptimizer(0.001)."
        )


def require_graph_mode(what: str) -> None:
    if tf.executing_eagerly():
        raise errors.EagerModeError(
            f"{what} builds a graph, but eager execution is on. Call it inside `with tf.Graph().as_default():`, "
            "or call tf.compat.v1.disable_eager_execution() first."
        )


def require_open(graph: Graph, what: str) -> None:
    if graph.finalized:
        raise errors.InvalidValueError(
            f"The graph is finalized, so {what} cannot add ops to it. "
            "Call it before graph.finalize(), and before making a MonitoredSession or a Supervisor."
        )


def require_graph(graph: Graph, other: Optional[Graph], what: str) -> None:
    if other is not graph:
        where = "is eager and belongs to no graph" if other is None else "belongs to a different graph than the loss"
        raise errors.InvalidValueError(f"{what} {where}. Build everything inside one `with graph.as_default():`.")
