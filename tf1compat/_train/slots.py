"""Slots that can change shape with their variable.

Optimizers size their slots from static shapes. So while one makes them, each None is replaced by a
marker, a size that no other dimension has. A new variable with a marker in its shape is a slot; the
marker tells which axis of which variable it follows, and its first element what to fill it with.
"""

import contextlib
import itertools
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from tf1compat._backend import graphs, optimizers, tf
from tf1compat._types import Shape, Tensor, TensorLike, Variable

_LARGEST_RANK = 16


class Slot(NamedTuple):
    variable: Variable
    trained: Variable
    #: From the shape of the trained variable to the shape that the slot should have.
    shape_for: Callable[[Tensor], Tensor]
    #: The slot's starting value at a given shape.
    fresh: Callable[[Tensor], Tensor]

    def starting_value(self) -> Tensor:
        return self.fresh(self.shape_for(shape_now(self.trained)))


def can_change_shape(variable: Variable) -> bool:
    return optimizers.is_variable(variable) and not variable.shape.is_fully_defined()


def make_runnable(variable: Variable) -> None:
    """The kernel of a ref variable rejects a shape such as [None, 3], though Python accepts it."""
    if optimizers.is_ref_variable(variable):
        op, initializer = variable.op, variable.initializer
        is_partial = not op.get_attr("shape").unknown_rank
        if (is_partial or initializer.get_attr("validate_shape")) and not graphs.Sessions(op.graph).have_copied(op):
            graphs.forget_shape(op)
            graphs.set_flag(initializer, "validate_shape", False)


def shape_now(variable: Variable) -> Tensor:
    if optimizers.is_ref_variable(variable):
        return tf.shape(variable.read_value())
    return tf.raw_ops.VariableShape(input=variable.handle, out_type=tf.int32)


def same_shape(shape: Tensor) -> Tensor:
    return shape


@contextlib.contextmanager
def relaxing_new_slots(variables: Sequence[Variable], made: Dict[int, List[Slot]]) -> Iterator[None]:
    """Slots made inside follow the shapes of `variables`, and are added to `made` by their variable's id."""
    taken = {size for v in variables if v.shape.rank is not None for size in v.shape.as_list()}
    unused = (size for size in itertools.count(2) if size not in taken)
    # An axis of None stands for the whole of a shape of unknown rank.
    markers: Dict[int, Tuple[Variable, Optional[int]]] = {}
    real_shapes = {id(variable): variable.shape for variable in variables}

    def marked_shape(variable: Variable) -> Shape:
        sizes: List[Optional[int]] = [None] if variable.shape.rank is None else variable.shape.as_list()
        for axis, size in enumerate(sizes):
            if size is None:
                sizes[axis] = marker = next(unused)
                markers[marker] = variable, None if variable.shape.rank is None else axis
        return tf.TensorShape(sizes)

    def create(make: Callable[..., Variable], **options: TensorLike) -> Variable:
        given = options.get("initial_value")
        initial = given() if callable(given) else given
        initial = optimizers.plain_variable(getattr(initial, "wrapped_value", initial))
        shape = tf.TensorShape(getattr(initial, "shape", None))
        sizes = shape.as_list() if shape.rank is not None else []
        followed = [markers[size] for size in sizes if size in markers]
        if not followed:
            return make(**options)

        primary = followed[0][0]
        shape_for = same_shape if followed[0][1] is None else _substituting(sizes, markers)
        fresh = _copying(primary) if initial is primary else _filling(tf.reshape(initial, [-1])[0])
        # In a graph, the variable may not have its value yet when the slot is initialised.
        current = primary.read_value() if tf.executing_eagerly() else primary.initial_value
        start = current if initial is primary else fresh(shape_for(tf.shape(current)))
        if optimizers.is_ref_variable(primary) or real_shapes[id(primary)].rank is None:
            relaxed = tf.TensorShape(None)
        else:
            relaxed = tf.TensorShape([None if size in markers else size for size in sizes])
        slot = make(**{**options, "initial_value": start, "shape": relaxed, "validate_shape": False})
        made.setdefault(id(primary), []).append(Slot(slot, primary, shape_for, fresh))
        return slot

    with contextlib.ExitStack() as stack:
        for variable in filter(can_change_shape, variables):
            stack.enter_context(optimizers.assumed_shape(variable, marked_shape(variable)))
        stack.enter_context(tf.variable_creator_scope(create))
        yield


def _substituting(sizes: List[int], markers: Dict[int, Tuple[Variable, Optional[int]]]) -> Callable[[Tensor], Tensor]:
    return lambda shape: tf.stack([shape[markers[size][1]] if size in markers else size for size in sizes])


def _filling(value: Tensor) -> Callable[[Tensor], Tensor]:
    return lambda shape: tf.fill(shape, value)


def _copying(variable: Variable) -> Callable[[Tensor], Tensor]:
    return lambda shape: variable.read_value()


def follow_shape(variable: Variable, slots: Sequence[Slot], keep: bool) -> Tensor:
    """Resizes the slots if the variable has changed shape. Returns what a step must wait for."""
    shape = shape_now(variable)
    wanted = [slot.shape_for(shape) for slot in slots]
    fits = [_equal(shape_now(slot.variable), each) for slot, each in zip(slots, wanted)]
    changed = tf.logical_not(tf.reduce_all(fits))

    def resize() -> Tensor:
        values = [slot.fresh(each) for slot, each in zip(slots, wanted)]
        if keep:
            values = [_overlaid(slot.variable.read_value(), value) for slot, value in zip(slots, values)]
        assigned = [tf.assign(slot.variable, value, validate_shape=False) for slot, value in zip(slots, values)]
        with tf.control_dependencies([] if tf.executing_eagerly() else [each.op for each in assigned]):
            return tf.identity(changed)

    return tf.cond(changed, resize, lambda: tf.identity(changed))


def _equal(first: Tensor, second: Tensor) -> Tensor:
    if not first.shape.is_fully_defined() or not second.shape.is_fully_defined():
        first, second = (tf.concat([shape, [-1] * _LARGEST_RANK], 0)[:_LARGEST_RANK] for shape in (first, second))
    return tf.reduce_all(tf.equal(first, second))


def _overlaid(old: Tensor, fresh: Tensor) -> Tensor:
    """`fresh`, with `old` laid over the part where both have elements."""
    if old.shape.rank is None or fresh.shape.rank is None:
        previous = old
        old = tf.cond(tf.equal(tf.rank(previous), tf.rank(fresh)), lambda: previous, lambda: fresh)
    overlap = tf.minimum(tf.shape(old), tf.shape(fresh))
    origin = tf.zeros_like(overlap)
    padding = tf.stack([origin, tf.shape(fresh) - overlap], axis=1)
    is_old = tf.pad(tf.ones(overlap), padding) > 0
    return tf.where_v2(is_old, tf.pad(tf.slice(old, origin, overlap), padding), fresh)
