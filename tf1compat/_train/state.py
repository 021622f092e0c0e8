"""One optimizer's state, and an op that starts it afresh."""

import contextlib
import re
from typing import Dict, Iterator, List, Optional, Sequence, Set

from tf1compat import _patches, errors
from tf1compat._backend import graphs, optimizers, tf
from tf1compat._graph.accesses import written_variables
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import PLACEHOLDERS
from tf1compat._graph.walks import ancestors
from tf1compat._train import arguments
from tf1compat._train.authorship import Calls, Methods, replaced_methods, whose
from tf1compat._train.frames import frames_of
from tf1compat._train.gating import Additions
from tf1compat._train.initial_values import initial_value_now
from tf1compat._train.slots import Slot
from tf1compat._types import Element, Graph, Nest, Op, Optimizer, Variable


def optimizer_variables(opt: Optimizer, var_list: Nest = None) -> List[Variable]:
    """The variables that hold the state of `opt`, and of any optimizer that it wraps.

    With `var_list`, only those variables' slots. State that all variables share, such as Adam's beta
    accumulators or a loss scale, is included only if `var_list` covers every variable that has slots.

    >>> optimizer = tf.train.AdamOptimizer()
    >>> train_op = optimizer.minimize(tf.square(tf.get_variable("w", initializer=1.0)))
    >>> [variable.op.name for variable in tf1compat.optimizer_variables(optimizer)]
    ['beta1_power', 'beta2_power', 'w/Adam', 'w/Adam_1']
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
    unheld = _unheld_variables(opt, graph)
    for each in nested:
        if _should_have_state(each) and not any(optimizers.graph_of(v) is graph for v in _held(each) + unheld):
            raise _no_state_yet(opt)
    shared += unheld

    if variables is not None:
        chosen = [slot for v in variables for each in nested for slot in optimizers.slots_of(each, v)]
        loose = [v for each in nested for v in notes(each).made_variables if optimizers.graph_of(v) is graph] + unheld
        for state in loose:
            weights = [*variables, *state.graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES)]
            weight = _named_after(state, weights)
            if weight is not None:
                slots.append(state)
                shared = [variable for variable in shared if variable is not state]
                chosen += [state for variable in variables if variable is weight]
        if variables and slots and not chosen:
            raise errors.InvalidValueError(
                f"This {type(opt).__name__} has no state for any variable in var_list. "
                "Give variables that it trains, or leave var_list out."
            )
        if not variables or len(_distinct(chosen)) < len(_distinct(slots)):
            shared = []
        slots = chosen
    return sorted(_distinct(slots + shared), key=lambda variable: variable.name)


def optimizer_initializer(opt: Optimizer, var_list: Nest = None) -> Op:
    """An op after which `opt` trains like a new optimizer. It needs no feed and leaves the weights alone.

    It covers `optimizer_variables(opt, var_list)`. So if `var_list` leaves variables out, Adam's beta
    accumulators keep counting for them, and the reset variables start without bias correction.

    >>> weight, optimizer = tf.get_variable("w", initializer=1.0), tf.train.MomentumOptimizer(0.25, 0.9)
    >>> train_op = optimizer.minimize(tf.square(weight))
    >>> reset = tf1compat.optimizer_initializer(optimizer)
    >>> with tf.Session() as session:
    ...     for op in (tf.global_variables_initializer(), train_op, reset):
    ...         session.run(op)
    ...     print(*session.run([weight, optimizer.get_slot(weight, "momentum")]))
    0.5 0.0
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


def _reset(variable: Variable) -> Element:
    value = initial_value_now(variable)
    needs_feed = any(op.type in PLACEHOLDERS for op in ancestors([variable.initializer]))
    if value is variable.initial_value and not needs_feed:
        return variable.initializer
    return tf.assign(variable, value, validate_shape=False)


def nested_optimizers(opt: Optimizer) -> List[Optimizer]:
    """`opt` and the optimizers inside it, outermost first."""
    found = [opt]
    for outer in found:
        for part in _attributes(outer):
            if optimizers.is_optimizer(part) and not any(part is known for known in found):
                found.append(part)
    return found


def is_synchronous(opt: Optimizer) -> bool:
    return any(map(_is_sync_replicas, nested_optimizers(opt)))


def _is_sync_replicas(opt: Optimizer) -> bool:
    return isinstance(opt, tf.train.SyncReplicasOptimizer)


class Notes:
    """What we have learnt about one optimizer. A plain object, so that checkpoints do not track it."""

    def __init__(self) -> None:
        self.has_trained = False
        self.made_variables: List[Variable] = []
        self.made_ops: List[Op] = []
        #: By the id of the trained variable, which `kept_alive` keeps from being reused.
        self.resizable_slots: Dict[int, List[Slot]] = {}
        self.kept_alive: List[Variable] = []


def notes(opt: Optimizer) -> Notes:
    _patches.record("optimizer notes")
    return vars(opt).setdefault("_tf1compat_notes", Notes())


@contextlib.contextmanager
def noting_additions(opt: Optimizer, besides: Optional[Variable] = None) -> Iterator[Additions]:
    """Finds the state of optimizers that make it with `get_variable` and keep no reference, as BERT's does."""
    made = Additions()
    yield made
    if not optimizers.is_keras_optimizer(opt):
        nested = nested_optimizers(opt)
        accounted = {id(v) for each in nested for v in optimizers.all_slots(each) + optimizers.shared_state(each)}
        accounted |= {id(besides), *map(id, tf.get_collection(tf.GraphKeys.GLOBAL_STEP))}
        notes(nested[-1]).made_variables += [variable for variable in made.variables() if id(variable) not in accounted]
        notes(nested[-1]).made_ops += made.ops()
        notes(nested[-1]).has_trained = True


def _attributes(opt: Optimizer) -> List[Nest]:
    found: List[Nest] = []
    for part in vars(opt).values():
        if isinstance(part, dict):
            found += part.values()
        else:
            found += part if isinstance(part, (list, tuple)) else [part]
    return found


def _shared_variables(opt: Optimizer) -> List[Variable]:
    held = [part for part in _attributes(opt) if optimizers.is_variable(part) and _was_made_by(opt, part)]
    return optimizers.shared_state(opt) + notes(opt).made_variables + held


def _was_made_by(opt: Optimizer, variable: Variable) -> bool:
    """Tells a variable that the optimizer's own code made from one it was given, such as a learning rate."""
    if variable.trainable or optimizers.graph_of(variable) is None:
        return False
    if any(variable is step for step in variable.graph.get_collection(tf.GraphKeys.GLOBAL_STEP)):
        return False
    return bool(Methods(type(opt).__mro__).running_at(variable))


def _held(opt: Optimizer) -> List[Variable]:
    return optimizers.all_slots(opt) + _shared_variables(opt)


def _unheld_variables(opt: Optimizer, graph: Optional[Graph]) -> List[Variable]:
    """The state that `opt` made outside `build_train_op`, and keeps no reference to."""
    nested = nested_optimizers(opt)
    kinds = {kind for each in nested for kind in type(each).__mro__}
    stock = {kind for kind in kinds if re.match(r"tensorflow\w*\.python\.", kind.__module__)}
    replaced = replaced_methods([*nested, *stock])
    own_code = Methods(kinds - stock, replaced)
    if graph is None:
        return []
    keys = tf.GraphKeys
    variables = graph.get_collection(keys.GLOBAL_VARIABLES) + graph.get_collection(keys.LOCAL_VARIABLES)
    known = {id(v) for v in graph.get_collection(keys.GLOBAL_STEP) + [v for each in nested for v in _held(each)]}

    def is_state(variable: Variable) -> bool:
        methods = own_code.running_at(variable)
        # A loss that is a function may make the model's weights under `compute_gradients`.
        return "apply_gradients" in methods or (bool(methods) and not variable.trainable)

    found = [variable for variable in variables if id(variable) not in known and is_state(variable)]
    if not found:
        return []
    others = [other for other in graphs.live_optimizers() if not any(other is each for each in nested)]
    of_others = {id(variable) for other in others for variable in _held(other)}
    foreign = [v for v in found if id(v) in of_others or any(frame[2] == "_create_slots" for frame in frames_of(v))]
    unheld = [variable for variable in found if not any(variable is each for each in foreign)]

    calls = Calls(graph.get_operations(), Methods(kinds, replaced))
    ours, theirs = _marks(nested), _marks(others) | {variable.op for variable in foreign}
    # The slots of an optimizer that was made and dropped within one of our calls.
    for orphan in (variable for variable in foreign if id(variable) not in of_others):
        if calls.touched_with(orphan.op) & (ours - theirs):
            raise _cannot_tell(opt, orphan)
    made_in = [calls.touched_with(variable.op) for variable in unheld]
    is_only_one = len(set(map(id, made_in))) == 1 and not any(type(other) is type(opt) for other in others)
    library = Library(graph)
    written = {v for op in notes(nested[-1]).made_ops if op.graph is graph for v in written_variables(op, library)}
    result = []
    for variable, call in zip(unheld, made_in):
        is_ours = variable.op in written or whose(call, ours - theirs, theirs - ours)
        if is_ours is None and notes(nested[-1]).has_trained and not call & ours:
            continue
        if is_ours is None and not (is_only_one and not call & theirs):
            raise _cannot_tell(opt, variable)
        if is_ours is not False:
            result.append(variable)
    return result


def _cannot_tell(opt: Optimizer, variable: Variable) -> errors.InvalidValueError:
    return errors.InvalidValueError(
        f"A {type(opt).__name__} made {variable.name!r} and keeps no reference to it, so it cannot be told "
        "whether it is this one's state. Build the train op with build_train_op, which notes what is made."
    )


def _marks(opts: Sequence[Optimizer]) -> Set[Op]:
    """Ops by which to know the calls of these optimizers: their state, and the tensors that they made and kept."""
    marks = {v.op for opt in opts for v in _held(opt) if optimizers.graph_of(v) is not None}
    for opt in opts:
        methods = Methods(type(opt).__mro__)
        kept = [part.op for part in _attributes(opt) if isinstance(part, tf.Tensor) and hasattr(part, "graph")]
        marks.update(op for op in kept if any(frame in methods for frame in frames_of(op)))
    return marks


def _named_after(state: Variable, weights: Sequence[Variable]) -> Optional[Variable]:
    """The weight whose name is part of the state's, as "w" is of "w/adam_m"."""
    named = [weight for weight in weights if f"/{weight.name.split(':')[0]}/" in f"/{state.name}"]
    return max(named, key=lambda weight: len(weight.name), default=None)


def _should_have_state(opt: Optimizer) -> bool:
    if len(nested_optimizers(opt)) > 1 or notes(opt).has_trained and not optimizers.makes_slots(opt):
        return False
    kinds = [kind for kind in type(opt).__mro__ if not kind.__module__.startswith("tf1compat._train")]
    applies_itself = next((k for k in kinds if "apply_gradients" in vars(k)), None) is not tf.train.Optimizer
    is_plain_descent = isinstance(opt, (tf.train.GradientDescentOptimizer, tf.train.ProximalGradientDescentOptimizer))
    return optimizers.makes_slots(opt) or (applies_itself and not is_plain_descent)


def _graph_in_question(variables: Optional[Sequence[Variable]], state: Sequence[Variable]) -> Optional[Graph]:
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


def _keras_variables(opt: Optimizer, nested: List[Optimizer], variables: Optional[List[Variable]]) -> List[Variable]:
    if not optimizers.is_built(nested[-1]):
        raise _no_state_yet(opt)
    if variables is not None:
        raise errors.InvalidValueError(
            "A Keras optimizer does not say which of its variables serve which weight. "
            "Leave var_list out, or use a tf.train optimizer."
        )
    return optimizers.keras_state(opt)


def _no_state_yet(opt: Optimizer) -> errors.InvalidValueError:
    return errors.InvalidValueError(
        f"This {type(opt).__name__} has no state yet: an optimizer makes its slots when it is first applied. "
        "Call build_train_op, minimize or apply_gradients first. If it makes its inner optimizer while applying, "
        "only build_train_op finds the state."
    )


def _distinct(variables: Sequence[Variable]) -> List[Variable]:
    return list({id(variable): variable for variable in variables}.values())
