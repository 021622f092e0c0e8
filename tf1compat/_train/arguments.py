"""Checks and normalises the arguments that several functions of the library share."""

from typing import Any, Iterable, List, Optional, Sequence

from tf1compat import errors
from tf1compat._backend import optimizers, tf
from tf1compat._graph.fetches import leaves_of


def _items(things: object) -> Optional[Iterable[object]]:
    if isinstance(things, dict):
        return things.values()
    is_leaf = isinstance(things, (str, bytes)) or tf.is_tensor(things) or optimizers.is_variable(things)
    return things if isinstance(things, Iterable) and not is_leaf and not hasattr(things, "ndim") else None


def flatten(things: object) -> List[Any]:
    """The leaves of lists, tuples, sets, dicts, generators and partitioned variables."""
    return leaves_of(things, _items)


def as_variables(var_list: Any) -> List[Any]:
    """The distinct `tf.Variable`s in `var_list`."""
    variables = [optimizers.plain_variable(variable) for variable in flatten(var_list)]
    for variable in variables:
        if not optimizers.is_variable(variable) and not _is_variable_output(variable):
            raise errors.InvalidTypeError(
                f"var_list holds {variable!r}, which is not a variable. "
                "Give variables, for instance from tf.trainable_variables()."
            )
    return list({id(variable): variable for variable in variables}.values())


def _is_variable_output(thing: Any) -> bool:
    """A ref variable fetched by name is a tensor, and optimizers take that too."""
    return isinstance(thing, tf.Tensor) and thing.dtype != thing.dtype.base_dtype


def require_optimizer(opt: Any) -> None:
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


def require_open(graph: Any, what: str) -> None:
    if graph.finalized:
        raise errors.InvalidValueError(
            f"The graph is finalized, so {what} cannot add ops to it. "
            "Call it before graph.finalize(), and before making a MonitoredSession or a Supervisor."
        )


def require_graph(graph: Any, other: Any, what: str) -> None:
    if other is not graph:
        where = "is eager and belongs to no graph" if other is None else "belongs to a different graph than the loss"
        raise errors.InvalidValueError(f"{what} {where}. Build everything inside one `with graph.as_default():`.")


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


class Scope:
    """A name scope, matched by whole parts: "gen" holds "gen/w" and not "generator/w"."""

    def __init__(self, scope: Any, trainable: Sequence[Any]) -> None:
        name = scope.name if isinstance(scope, tf.VariableScope) else scope
        if not isinstance(name, str):
            raise errors.InvalidTypeError(f'scope is {scope!r}. Give a name such as "generator", or a VariableScope.')
        self.name = name.rstrip("/")
        self._layers = {_folder(variable.name) for variable in trainable} - {""}

    def holds(self, name: str) -> bool:
        return not self.name or (name.split(":")[0] + "/").startswith(self.name + "/")

    def holds_update(self, name: str, written: Sequence[str]) -> bool:
        """An update belongs where its variable does; failing that, where it was made."""
        if any(map(self.holds, written)):
            return True
        return self.holds(name) and not any(_folder(variable) in self._layers for variable in written)

    def may_hold_function(self, name: str) -> bool:
        """A function is named after its scope with "_" for "/", and with "_1" if the scope was entered again."""
        return not self.name or name.startswith(self.name.replace("/", "_") + "_")

    def select(self, variables: Sequence[Any]) -> List[Any]:
        selected = [variable for variable in variables if self.holds(variable.name)]
        if not selected:
            known = sorted({variable.name.split(":")[0].split("/")[0] for variable in variables})
            raise errors.InvalidValueError(
                f"scope={self.name!r} matches no trainable variable. It must be a whole leading part of their "
                f"names; use one of: {', '.join(known[:20]) or '(there are none)'}."
            )
        return selected
