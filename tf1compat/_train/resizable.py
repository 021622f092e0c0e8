"""`resizable`: optimizers for variables that change shape."""

import contextlib
import functools
from typing import TYPE_CHECKING, Any, Callable, Iterable, List, Optional, Sequence

from tf1compat import errors
from tf1compat._backend import graphs, optimizers, tf
from tf1compat._train import arguments, gating, slots
from tf1compat._train.initial_values import initial_value_now
from tf1compat._train.keras_optimizers import in_program_order
from tf1compat._train.state import nested_optimizers, notes
from tf1compat._types import Applied, Optimizer, Pair, Tensor, Variable

_as_written = tf.autograph.experimental.do_not_convert


def resizable(opt: Optimizer, on_resize: str = "reset") -> Optimizer:
    """An optimizer like `opt` that can also train variables with a None in their shape.

    The result is an instance of `opt`'s class and shares its state, so the numbers, the slots and the
    checkpoint names are the same. Before each step it compares every such variable with its slots.

    Args:
        opt: A `tf.train`, Keras 2 or Keras 3 optimizer.
        on_resize: "reset" starts a resized variable's slots afresh. "keep" keeps the part that the old
            and the new shape share. Either way, step counters and Adam's beta accumulators go on.

    >>> table = tf.Variable([0.0], shape=[None], use_resource=True)
    >>> optimizer = tf1compat.resizable(tf.train.MomentumOptimizer(1.0, 0.5), on_resize="keep")
    >>> train_op = optimizer.minimize(tf.reduce_sum(table))
    >>> with tf.Session() as session:
    ...     for op in (tf.global_variables_initializer(), train_op, table.assign([0.0, 0.0]).op, train_op):
    ...         session.run(op)
    ...     session.run(table).tolist()  # The first row has kept its momentum.
    [-1.5, -1.0]
    """
    arguments.require_optimizer(opt)
    if on_resize not in ("reset", "keep"):
        raise errors.InvalidValueError(f'on_resize is {on_resize!r}. Use "reset" or "keep".')
    if not hasattr(opt, "apply_gradients"):
        raise errors.InvalidTypeError(f"{type(opt).__name__} has no apply_gradients. Use a tf.train optimizer.")
    if not optimizers.builds_all_at_once(opt):
        mixin: type = _Resizable
    else:
        mixin = _ResizableKeras3 if hasattr(opt, "apply") else _ResizableBuilt
    plain = type(opt).__bases__[-1] if is_resizable(opt) else type(opt)
    result: Optimizer = object.__new__(_subclass(mixin, plain, on_resize == "keep"))
    object.__setattr__(result, "__dict__", vars(opt))
    return result


def is_resizable(opt: Optimizer) -> bool:
    return isinstance(opt, _Stepper)


@functools.lru_cache(maxsize=None)
def _subclass(mixin: type, plain: type, keep: bool) -> type:
    # The name and the module are what a saved Keras model records.
    return type(plain)(plain.__name__, (mixin, plain), {"_keeps_overlap": keep, "__module__": plain.__module__})


class _Stepper:
    _keeps_overlap: bool

    if TYPE_CHECKING:
        # The optimizer that this is mixed into has the rest.
        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    def _step(self, variables: Sequence[Variable], apply: Callable[[], Applied]) -> Applied:
        changing = list({id(v): v for v in variables if slots.can_change_shape(v)}.values())
        needs_order = optimizers.builds_all_at_once(self) and graphs.in_session_graph()
        if needs_order:
            apply = functools.partial(in_program_order, apply)
        if changing or needs_order:
            self._make_state(variables)
        if not changing:
            return apply()
        with contextlib.ExitStack() as stack:
            if any(map(optimizers.is_ref_variable, changing)):
                stack.enter_context(graphs.control_flow_for_ref_variables())
            for opt in filter(optimizers.makes_slots, nested_optimizers(self)):
                stack.enter_context(optimizers.slots_already_made(opt, slots.can_change_shape))
            self._adopt_other_slots(changing)
            result = self._resize_then(changing, apply)
            # A wrapper may make state of its own while applying, too late to have been resized first.
            return self._resize_then(changing, apply) if self._adopt_other_slots(changing) else result

    def _make_state(self, variables: Sequence[Variable]) -> None:
        known = notes(self).resizable_slots
        new = [v for v in variables if slots.can_change_shape(v) and id(v) not in known]
        if not new and (not optimizers.builds_all_at_once(self) or optimizers.is_built(self)):
            return
        with tf.init_scope():
            for variable in new:
                slots.make_runnable(variable)
            if optimizers.builds_all_at_once(self):
                optimizers.make_state(self, variables)
            else:
                with slots.relaxing_new_slots(variables, known):
                    for opt in nested_optimizers(self):
                        if len(nested_optimizers(opt)) == 1 or not optimizers.is_keras_optimizer(opt):
                            optimizers.make_state(opt, variables)
        for variable in new:
            known.setdefault(id(variable), [])
            notes(self).kept_alive.append(variable)

    def _adopt_other_slots(self, variables: Sequence[Variable]) -> bool:
        """Takes on slots that were made elsewhere with an open shape. Returns whether there were any."""
        if optimizers.is_keras_optimizer(self):
            return False
        adopted = False
        for variable in variables:
            known = notes(self).resizable_slots[id(variable)]
            for slot in (s for opt in nested_optimizers(self) for s in optimizers.slots_of(opt, variable)):
                is_open = slots.can_change_shape(slot) and optimizers.graph_of(slot) is not None
                if is_open and not any(slot is each.variable for each in known):
                    known.append(slots.Slot(slot, variable, slots.same_shape, functools.partial(_first_value, slot)))
                    adopted = True
        return adopted

    def _resize_then(self, variables: Sequence[Variable], apply: Callable[[], Applied]) -> Applied:
        known = notes(self).resizable_slots
        with tf.name_scope("resize_slots"):
            resized = [slots.follow_shape(v, known[id(v)], self._keeps_overlap) for v in variables if known[id(v)]]
        made = gating.Additions()
        with tf.control_dependencies(resized), contextlib.ExitStack() as stack:
            for slot in (slot.variable for variable in variables for slot in known[id(variable)]):
                if optimizers.is_ref_variable(slot):
                    stack.enter_context(optimizers.read_anew(slot))
            result = apply()
        gating.free_initial_values(made, resized)
        return result


def _first_value(slot: Variable, shape: Tensor) -> Tensor:
    return initial_value_now(slot)


class _Resizable(_Stepper, optimizers.MakesSlotsOnRestore):
    """For `tf.train` optimizers and those of Keras up to 2.10."""

    @_as_written
    def apply_gradients(self, grads_and_vars: Iterable[Pair], *args: object, **kwargs: object) -> Applied:
        pairs = list(grads_and_vars)
        apply = functools.partial(super().apply_gradients, pairs, *args, **kwargs)  # type: ignore[misc]
        return self._step([variable for gradient, variable in pairs if gradient is not None], apply)

    def _before_restoring(self, variable: Variable) -> None:
        self._make_state([variable])


class _BuildsResizable(_Stepper):
    @_as_written
    def build(self, var_list: Sequence[Variable], *args: object, **kwargs: object) -> None:
        variables: List[Variable] = [optimizers.plain_variable(variable) for variable in var_list]
        with tf.init_scope(), slots.relaxing_new_slots(variables, notes(self).resizable_slots):
            super().build(var_list, *args, **kwargs)  # type: ignore[misc]
        for opt in nested_optimizers(self):
            optimizers.follow_relaxed_shapes(opt)


class _ResizableBuilt(_BuildsResizable):
    """For the optimizers of Keras 2.11 to 2.15 and of tf-keras."""

    @_as_written
    def apply_gradients(self, grads_and_vars: Iterable[Pair], *args: object, **kwargs: object) -> Applied:
        pairs = list(grads_and_vars)
        apply = functools.partial(super().apply_gradients, pairs, *args, **kwargs)  # type: ignore[misc]
        return self._step([variable for _, variable in pairs], apply)


class _ResizableKeras3(_BuildsResizable):
    @_as_written
    def apply(self, grads: Sequence[Tensor], trainable_variables: Optional[Iterable[Variable]] = None) -> Applied:
        given = None if trainable_variables is None else list(trainable_variables)
        apply = functools.partial(super().apply, grads, given)  # type: ignore[misc]
        variables = optimizers.built_for(self) if given is None else given
        return self._step(variables, apply) if variables else apply()

    @_as_written
    def apply_gradients(self, grads_and_vars: Iterable[Pair]) -> Applied:
        if not graphs.in_session_graph():
            return super().apply_gradients(grads_and_vars)  # type: ignore[misc]
        return self.apply(*zip(*grads_and_vars))
