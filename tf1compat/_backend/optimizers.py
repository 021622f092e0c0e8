"""Where the optimizers of `tf.train`, Keras 2 and Keras 3 keep their state, and how they make it."""

import contextlib
import sys
from typing import Callable, ContextManager, Iterator, List, Optional, Sequence

import tensorflow
from tensorflow.python.training.experimental.loss_scale import LossScale

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._types import Graph, Optimizer, Shape, TensorLike, Variable


def is_variable(thing: object) -> bool:
    """`tf.compat.v1.Variable` is only a subclass, which resource variables do not inherit from."""
    return isinstance(thing, tensorflow.compat.v2.Variable)


def is_keras_optimizer(thing: object) -> bool:
    return any("keras" in kind.__module__ and "Optimizer" in kind.__name__ for kind in type(thing).__mro__)


def is_optimizer(thing: object) -> bool:
    kind = type(thing)
    if is_keras_optimizer(thing) or (hasattr(kind, "compute_gradients") and hasattr(kind, "apply_gradients")):
        return True
    # A wrapper may only forward, as contrib's MultitaskOptimizerWrapper does.
    forwards = hasattr(kind, "__getattr__") and hasattr(thing, "__dict__")
    return forwards and any(isinstance(part, tf.train.Optimizer) for part in vars(thing).values())


def builds_all_at_once(opt: Optimizer) -> bool:
    """True for the optimizers of Keras 2.11 and later: they have `build`, and rely on program order."""
    return is_keras_optimizer(opt) and hasattr(type(opt), "build")


def clips_only_in_minimize(opt: Optimizer) -> bool:
    """True for an early Keras optimizer whose `apply_gradients` would ignore its clipping options."""
    clips = any(getattr(opt, option, None) is not None for option in ("clipnorm", "clipvalue"))
    return clips and not builds_all_at_once(opt) and not hasattr(opt, "_transform_gradients")


def plain_variable(variable: TensorLike) -> TensorLike:
    """The `tf.Variable` inside a Keras 3 variable; anything else as it is."""
    is_wrapper = "keras" in type(variable).__module__ and not is_variable(variable)
    return variable.value if is_wrapper and hasattr(variable, "path") else variable


def is_ref_variable(variable: Variable) -> bool:
    return not hasattr(type(variable), "handle") and variable.dtype != variable.dtype.base_dtype


def graph_of(variable: Variable) -> Optional[Graph]:
    """None for an eager variable."""
    return variable.graph if getattr(variable, "_in_graph_mode", True) else None


def makes_slots(opt: Optimizer) -> bool:
    return getattr(type(opt), "_create_slots", None) not in (None, tf.train.Optimizer._create_slots)


def _averages(opt: Optimizer) -> List["tf.train.ExponentialMovingAverage"]:
    return [part for part in vars(opt).values() if isinstance(part, tf.train.ExponentialMovingAverage)]


def all_slots(opt: Optimizer) -> List[Variable]:
    """The per-variable state of one `tf.train` optimizer, without that of optimizers inside it."""
    tables = [*vars(opt).get("_slots", {}).values(), *(average._averages for average in _averages(opt))]
    return [slot for table in tables for slot in table.values()]


def slots_of(opt: Optimizer, variable: Variable) -> List[Variable]:
    """The part of `all_slots` that belongs to `variable`."""
    slots = [tf.train.Optimizer.get_slot(opt, variable, name) for name in vars(opt).get("_slots", {})]
    slots += [average.average(variable) for average in _averages(opt)]
    return [slot for slot in slots if slot is not None]


def shared_state(opt: Optimizer) -> List[Variable]:
    """The state of one `tf.train` optimizer that serves all its variables."""
    state = list(vars(opt).get("_non_slot_dict", {}).values())
    for part in vars(opt).values():
        if isinstance(part, LossScale):
            state += vars(part)["_weights"].values()
    if "_loss_scale_manager" in vars(opt):
        state += filter(is_variable, vars(opt._loss_scale_manager).values())
    return state


def keras_state(opt: Optimizer) -> List[Variable]:
    """The variables of a Keras optimizer, apart from its learning rate."""
    variables = opt.variables() if callable(opt.variables) else opt.variables
    rates = [vars(each).get("_learning_rate") for each in (opt, getattr(opt, "inner_optimizer", opt))]
    return [plain_variable(v) for v in variables if not any(v is rate for rate in rates)]


def is_built(opt: Optimizer) -> bool:
    """Whether a Keras optimizer has met its variables."""
    if builds_all_at_once(opt):
        return bool(getattr(opt, "built", False) or getattr(opt, "_built", False))
    return bool(keras_state(opt))


def built_for(opt: Optimizer) -> List[Variable]:
    """The variables that a Keras 3 optimizer was built with."""
    return list(opt._trainable_variables)


def make_state(opt: Optimizer, variables: Sequence[Variable]) -> None:
    """Makes the state that `apply_gradients` would make, under the same names."""
    if builds_all_at_once(opt):
        if not is_built(opt):
            with _keras_name_scope(opt):
                opt.build(list(variables))
            if hasattr(opt, "built"):
                opt.built = True
    elif is_keras_optimizer(opt):
        with tf.name_scope(opt._name):
            opt.iterations  # noqa: B018 - reading it makes it
            opt._create_hypers()
            opt._create_slots(list(variables))
    elif makes_slots(opt):
        opt._create_slots(list(variables))


def _keras_name_scope(opt: Optimizer) -> ContextManager[object]:
    if hasattr(opt, "built"):
        return sys.modules["keras"].name_scope(opt.name, caller=opt)
    return tf.name_scope(opt.name or "optimizer")


def follow_relaxed_shapes(opt: Optimizer) -> None:
    """Keras 3 keeps its own copy of each variable's shape: brings those in line with the variables."""
    for wrapper in vars(opt).get("_variables", ()):
        variable = plain_variable(wrapper)
        if variable is not wrapper and not variable.shape.is_fully_defined():
            wrapper._shape = variable.shape if variable.shape.rank is None else tuple(variable.shape.as_list())


@contextlib.contextmanager
def assumed_shape(variable: Variable, shape: Shape) -> Iterator[None]:
    """Lets this one variable report another static shape."""
    real: type = type(variable)
    pretending = type(real)(real.__name__, (real,), {"shape": property(lambda self: shape)})
    _patches.replace("resizing", variable, "__class__", pretending)
    try:
        yield
    finally:
        variable.__class__ = real


@contextlib.contextmanager
def slots_already_made(opt: Optimizer, is_made: Callable[[Variable], bool]) -> Iterator[None]:
    """Keeps this one optimizer from sizing slots again, which some do before looking whether they exist."""
    create = opt._create_slots

    def create_the_rest(variables: Sequence[Variable]) -> None:
        rest = [variable for variable in variables if not is_made(variable)]
        if rest:
            create(rest)

    _patches.record("resizing")
    vars(opt)["_create_slots"] = create_the_rest
    try:
        yield
    finally:
        vars(opt).pop("_create_slots", None)


@contextlib.contextmanager
def read_anew(variable: Variable) -> Iterator[None]:
    """Lets a ref variable be read under the current control dependencies, not through its one early read."""
    early = variable._snapshot
    _patches.replace("resizing", variable, "_snapshot", variable.read_value())
    try:
        yield
    finally:
        variable._snapshot = early


class MakesSlotsOnRestore:
    """Mixin: an eager checkpoint, restored before the first step, has `_before_restoring` make the slots."""

    def _create_or_restore_slot_variable(
        self, slot_variable_position: object, slot_name: str, variable: Variable
    ) -> None:
        if tf.executing_eagerly():
            self._before_restoring(variable)  # type: ignore[attr-defined]
        super()._create_or_restore_slot_variable(  # type: ignore[misc]
            slot_variable_position=slot_variable_position, slot_name=slot_name, variable=variable
        )
