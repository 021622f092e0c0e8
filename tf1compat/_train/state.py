"""One optimizer's state, and an op that starts it afresh."""

import contextlib
import dis
import inspect
from typing import Any, Dict, Iterator, List, Optional, Sequence

from tf1compat import errors
from tf1compat._backend import optimizers, tf
from tf1compat._graph.ops import PLACEHOLDERS
from tf1compat._graph.walks import ancestors
from tf1compat._train import arguments
from tf1compat._train.initial_values import initial_value_now


def optimizer_variables(opt: Any, var_list: Any = None) -> List[Any]:
    """The variables that hold the state of `opt`, and of any optimizer that it wraps.

    With `var_list`, only those variables' slots. State that all variables share, such as Adam's beta
    accumulators or a loss scale, is included only if `var_list` covers every variable that has slots.
    """
    arguments.require_optimizer(opt)
    variables = None if var_list is None else arguments.as_variables(var_list)
    nested = nested_optimizers(opt)
    if optimizers.is_keras_optimizer(opt):
        return _keras_variables(opt, nested, variables)

    slots = [slot for each in nested for slot in optimizers.all_slots(each)]
    shared = [variable for each in nested for variable in _shared_variables(each)]
    graph = _graph_in_question(variables, slots + shared)
    slots, shared = ([v for v in group if optimizers.graph_of(v) is graph] for group in (slots, shared))
    for each in nested:
        own = optimizers.all_slots(each) + _shared_variables(each)
        if _should_have_state(each) and not any(optimizers.graph_of(v) is graph for v in own):
            raise _no_state_yet(opt)

    if variables is not None:
        chosen = [slot for v in variables for each in nested for slot in optimizers.slots_of(each, v)]
        if variables and slots and not chosen:
            raise errors.InvalidValueError(
                f"This {type(opt).__name__} has no state for any variable in var_list. "
                "Give variables that it trains, or leave var_list out."
            )
        if not variables or len(_distinct(chosen)) < len(_distinct(slots)):
            shared = []
        slots = chosen
    return sorted(_distinct(slots + shared), key=lambda variable: variable.name)


def optimizer_initializer(opt: Any, var_list: Any = None) -> Any:
    """An op after which `opt` trains like a new optimizer. It needs no feed and leaves the weights alone.

    It covers `optimizer_variables(opt, var_list)`. So if `var_list` leaves variables out, Adam's beta
    accumulators keep counting for them, and the reset variables start without bias correction.
    """
    variables = optimizer_variables(opt, var_list)
    graph = optimizers.graph_of(variables[0]) if variables else tf.get_default_graph()
    if graph is None:
        raise errors.EagerModeError(
            f"This {type(opt).__name__} has eager state, which keeps no initial values to go back to. "
            "Make a new optimizer instead."
        )
    arguments.require_open(graph, "optimizer_initializer")
    with graph.as_default(), tf.name_scope("optimizer_initializer") as name:
        nested = nested_optimizers(opt)
        resizable = [slot for each in nested for group in notes(each).resizable_slots.values() for slot in group]
        starts = {slot.variable.name: slot for slot in resizable if optimizers.graph_of(slot.variable) is graph}
        # A local step of zero would make this worker's next gradient stale, and the others would wait for ever.
        local_steps = [each.local_step_init_op.op for each in nested if _is_sync_replicas(each)]
        resets = {op.inputs[0].name: op for op in local_steps}
        for variable in variables:
            if variable.name in starts:
                resets[variable.name] = tf.assign(
                    variable, starts[variable.name].starting_value(), validate_shape=False
                )
        return tf.group(*(resets[v.name] if v.name in resets else _reset(v) for v in variables), name=name)


def _reset(variable: Any) -> Any:
    value = initial_value_now(variable)
    needs_feed = any(op.type in PLACEHOLDERS for op in ancestors([variable.initializer]))
    if value is variable.initial_value and not needs_feed:
        return variable.initializer
    return tf.assign(variable, value, validate_shape=False)


def nested_optimizers(opt: Any) -> List[Any]:
    """`opt` and the optimizers inside it, outermost first."""
    found = [opt]
    for outer in found:
        for part in _attributes(outer):
            if optimizers.is_optimizer(part) and not any(part is known for known in found):
                found.append(part)
    return found


def is_synchronous(opt: Any) -> bool:
    return any(map(_is_sync_replicas, nested_optimizers(opt)))


def _is_sync_replicas(opt: Any) -> bool:
    return isinstance(opt, tf.train.SyncReplicasOptimizer)


class Notes:
    """What we have learnt about one optimizer. A plain object, so that checkpoints do not track it."""

    def __init__(self) -> None:
        self.has_trained = False
        self.made_variables: List[Any] = []
        #: By the id of the trained variable, which `kept_alive` keeps from being reused.
        self.resizable_slots: Dict[int, List[Any]] = {}
        self.kept_alive: List[Any] = []


def notes(opt: Any) -> Notes:
    return vars(opt).setdefault("_tf1compat_notes", Notes())


@contextlib.contextmanager
def noting_new_variables(opt: Any, besides: Any) -> Iterator[None]:
    """Finds the state of optimizers that make it with `get_variable` and keep no reference, as BERT's does."""
    known = len(tf.global_variables())
    yield
    made = tf.global_variables()[known:]
    if not optimizers.is_keras_optimizer(opt):
        nested = nested_optimizers(opt)
        accounted = {id(v) for each in nested for v in optimizers.all_slots(each) + optimizers.shared_state(each)}
        accounted |= {id(besides), *map(id, tf.get_collection(tf.GraphKeys.GLOBAL_STEP))}
        notes(nested[-1]).made_variables += [variable for variable in made if id(variable) not in accounted]
        notes(nested[-1]).has_trained = True


def _attributes(opt: Any) -> List[Any]:
    found: List[Any] = []
    for part in vars(opt).values():
        if isinstance(part, dict):
            found += part.values()
        else:
            found += part if isinstance(part, (list, tuple)) else [part]
    return found


def _shared_variables(opt: Any) -> List[Any]:
    held = [part for part in _attributes(opt) if optimizers.is_variable(part) and _was_made_by(opt, part)]
    return optimizers.shared_state(opt) + notes(opt).made_variables + held


def _was_made_by(opt: Any, variable: Any) -> bool:
    """Tells a variable that the optimizer's own code made from one it was given, such as a learning rate."""
    if variable.trainable or optimizers.graph_of(variable) is None:
        return False
    if any(variable is step for step in variable.graph.get_collection(tf.GraphKeys.GLOBAL_STEP)):
        return False
    methods = [inspect.unwrap(m) for kind in type(opt).__mro__ for m in vars(kind).values() if inspect.isfunction(m)]
    spans = []
    for code in (method.__code__ for method in methods if inspect.isfunction(method)):
        lines = [line for _, line in dis.findlinestarts(code) if line]
        spans.append((code.co_filename, code.co_name, code.co_firstlineno, max(lines, default=0)))
    return any(
        (frame[0], frame[2]) == (file, name) and first <= frame[1] <= last
        for frame in variable.op.traceback or ()
        for file, name, first, last in spans
    )


def _should_have_state(opt: Any) -> bool:
    if len(nested_optimizers(opt)) > 1 or notes(opt).has_trained and not optimizers.makes_slots(opt):
        return False
    kinds = [kind for kind in type(opt).__mro__ if not kind.__module__.startswith("tf1compat._train")]
    applies_itself = next((k for k in kinds if "apply_gradients" in vars(k)), None) is not tf.train.Optimizer
    is_plain_descent = isinstance(opt, (tf.train.GradientDescentOptimizer, tf.train.ProximalGradientDescentOptimizer))
    return optimizers.makes_slots(opt) or (applies_itself and not is_plain_descent)


def _graph_in_question(variables: Optional[Sequence[Any]], state: Sequence[Any]) -> Any:
    """One optimizer can serve several graphs. None stands for eager execution."""
    candidates = {optimizers.graph_of(variable) for variable in variables or state}
    current = None if tf.executing_eagerly() else tf.get_default_graph()
    if len(candidates) == 1:
        return candidates.pop()
    if not candidates or (current in candidates and not variables):
        return current
    raise errors.InvalidValueError(
        "The variables in question belong to different graphs. "
        "Give a var_list from one graph, or call this inside `with graph.as_default():`."
    )


def _keras_variables(opt: Any, nested: List[Any], variables: Optional[List[Any]]) -> List[Any]:
    if not optimizers.is_built(nested[-1]):
        raise _no_state_yet(opt)
    if variables is not None:
        raise errors.InvalidValueError(
            "A Keras optimizer does not say which of its variables serve which weight. "
            "Leave var_list out, or use a tf.train optimizer."
        )
    return optimizers.keras_state(opt)


def _no_state_yet(opt: Any) -> errors.InvalidValueError:
    return errors.InvalidValueError(
        f"This {type(opt).__name__} has no state yet: an optimizer makes its slots when it is first applied. "
        "Call build_train_op, minimize or apply_gradients first."
    )


def _distinct(variables: Sequence[Any]) -> List[Any]:
    return list({id(variable): variable for variable in variables}.values())
