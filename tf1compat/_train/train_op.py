"""`build_train_op`: one training step in a fixed order."""

import contextlib
import weakref
from typing import Callable, Iterable, Iterator, List, MutableMapping, Optional, Sequence, Tuple, Union

from tf1compat import errors
from tf1compat._backend import graphs, optimizers, tf
from tf1compat._graph.accesses import written_variables
from tf1compat._graph.flow import Flow, copy_op
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import CALLERS
from tf1compat._graph.races import Races
from tf1compat._graph.walks import ancestors
from tf1compat._train import arguments, gating, keras_optimizers, slots, state
from tf1compat._train.ordering import remove_races
from tf1compat._train.resizable import is_resizable, resizable
from tf1compat._train.scope import Scope
from tf1compat._train.updates import Updates, as_ops
from tf1compat._types import Graph, Nest, Op, Optimizer, Pair, Tensor, TensorLike, Variable, VariableScope

_ORIGINAL_OUTPUTS: MutableMapping[Op, int] = weakref.WeakKeyDictionary()


def build_train_op(
    loss: Union[Tensor, Callable[[], Tensor]],
    opt: Optimizer,
    *,
    global_step: Optional[Variable] = None,
    var_list: Nest = None,
    update_ops: Nest = None,
    scope: Union[str, VariableScope, None] = None,
    transform_grads: Optional[Callable[[List[Pair]], Iterable[Pair]]] = None,
    name: Optional[str] = "train_op",
) -> Op:
    """Like `opt.minimize(loss)`, but also runs the updates, once each and free of races.

    A step goes: loss and gradients, which see the state from before it; updates; the optimizer's
    writes; `global_step`. An order that you set with `tf.control_dependencies` is kept.

    Args:
        loss: A tensor of a graph. The op is built in that graph.
        opt: A `tf.train` or Keras optimizer.
        global_step: A variable to raise by one at the end of the step.
        var_list: The variables to train; by default the trainable ones.
        update_ops: The updates to run, in place of UPDATE_OPS and those of Keras layers.
        scope: Limits variables and updates to one scope. "gen" does not match "generator".
        transform_grads: Takes and returns a list of (gradient, variable) pairs; no gradient is None.
        name: The name of the op.

    Returns:
        A `tf.Operation`.

    >>> weight = tf.get_variable("weight", initializer=1.0)
    >>> seen = tf.get_variable("seen", initializer=0.0, trainable=False)
    >>> tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign(seen, weight))
    >>> train_op = tf1compat.build_train_op(tf.square(weight), tf.train.GradientDescentOptimizer(0.25))
    >>> with tf.Session() as session:
    ...     session.run(tf.global_variables_initializer())
    ...     session.run(train_op)
    ...     print(*session.run([weight, seen]))  # The update ran, and saw the weight from before the step.
    0.5 1.0
    """
    loss = _as_loss(loss)
    graph = loss.graph
    arguments.require_optimizer(opt)
    arguments.require_open(graph, "build_train_op")
    if transform_grads is not None and not callable(transform_grads):
        raise errors.InvalidTypeError(
            f"transform_grads is {transform_grads!r}. Give a function, such as tf1compat.clip_by_global_norm(5.0)."
        )
    with graph.as_default(), _one_graph():
        trainable = tf.trainable_variables() + tf.get_collection(tf.GraphKeys.TRAINABLE_RESOURCE_VARIABLES)
        variables = arguments.as_variables(trainable if var_list is None else var_list)
        within = None if scope is None else Scope(scope, trainable)
        if within is not None:
            variables = within.select(variables)
        _check_variables(graph, variables, global_step)
        if optimizers.is_keras_optimizer(opt):
            keras_optimizers.require_usable(opt, variables)

        flow, library, sessions = Flow([loss.op]), Library(graph), graphs.Sessions(graph)
        updates = Updates(loss, update_ops, within, flow, library)
        with updates.caller_dependencies():
            pairs = _gradients(loss, opt, variables, flow, library, sessions)
            if transform_grads is not None:
                pairs = _transformed(pairs, transform_grads)
            parts = [part for gradient, _ in pairs for part in _parts(gradient)]
            gradients_done = tf.group(loss, *parts, name="gradients_done")
            waits, writers = updates.build(gradients_done)
            ready = tf.group(gradients_done, *waits, name="updates_done") if waits else gradients_done

            applied = _apply(opt, pairs, global_step, ready)
            if global_step is not None and not state.is_synchronous(opt):
                applied, counters = _counted(applied, global_step, ready, flow, library)
                writers += counters
            train_op = tf.group(*applied, ready, name=name or "train_op")

        if writers and not graph.building_function:
            flow.add([train_op])
            remove_races(Races(flow, writers, updates.forward, library), flow, sessions)
        collection = graph.get_collection_ref(tf.GraphKeys.TRAIN_OP)
        collection[:] = [op for op in collection if not any(op is each for each in applied)] + [train_op]
        return train_op


def _as_loss(loss: TensorLike) -> Tensor:
    if callable(loss) and not isinstance(loss, type):
        arguments.require_graph_mode("build_train_op")
        loss = loss()
    if optimizers.is_variable(loss) and optimizers.graph_of(loss) is not None and not loss.graph.finalized:
        with loss.graph.as_default():
            loss = tf.convert_to_tensor(loss)
    if not isinstance(loss, tf.Tensor) and not optimizers.is_variable(loss):
        raise errors.InvalidTypeError(
            f"The loss is a {type(loss).__name__}, not a tensor. Give the tensor that your graph computes."
        )
    if getattr(loss, "graph", None) is None or (optimizers.is_variable(loss) and not optimizers.graph_of(loss)):
        raise errors.EagerModeError(
            "The loss is an eager tensor, so there is no graph to build a train op in. Build the model inside "
            "`with tf.Graph().as_default():`, call tf.compat.v1.disable_eager_execution() first, "
            "or train eagerly with tf.GradientTape."
        )
    if not loss.dtype.is_floating:
        raise errors.InvalidValueError(
            f"The loss {loss.name!r} is {loss.dtype.name}, so no gradient leads from it to any variable. "
            "Use a floating-point loss."
        )
    return loss


def _check_variables(graph: Graph, variables: Sequence[Variable], global_step: Optional[Variable]) -> None:
    if not variables:
        raise errors.InvalidValueError(
            "There is no trainable variable, so the loss has no gradient path to one. "
            "Make the model's variables in the loss's graph, or give them in var_list."
        )
    if global_step is not None:
        is_ref = isinstance(global_step, tf.Tensor) and global_step.dtype != global_step.dtype.base_dtype
        if not is_ref and not optimizers.is_variable(global_step):
            raise errors.InvalidTypeError(
                f"global_step is {global_step!r}, not a variable. Give tf.train.get_or_create_global_step()."
            )
        variables = [*variables, global_step]
    if not graph.building_function:
        for variable in variables:
            arguments.require_graph(graph, optimizers.graph_of(variable), f"The variable {variable.name!r}")


@contextlib.contextmanager
def _one_graph() -> Iterator[None]:
    """A learning rate or a gradient from another graph only shows when TensorFlow comes to use it."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, errors.Error) or not any(s in str(error) for s in ("same graph", "of this graph")):
            raise
        raise errors.InvalidValueError(
            "The optimizer or transform_grads uses a tensor from a different graph than the loss. "
            f"Build everything inside one `with graph.as_default():`. ({error})"
        ) from error


def _gradients(
    loss: Tensor, opt: Optimizer, variables: List[Variable], flow: Flow, library: Library, sessions: graphs.Sessions
) -> List[Pair]:
    outputs = {op: _ORIGINAL_OUTPUTS.get(op, len(op.outputs)) for op in flow if op.type in CALLERS}
    if optimizers.is_keras_optimizer(opt):
        pairs = list(zip(tf.gradients(loss, variables), variables))
    else:
        with state.noting_additions(opt):
            pairs = list(opt.compute_gradients(loss, var_list=variables))
    for op, count in outputs.items():
        if len(op.outputs) != count and sessions.have_copied(op):
            _recompute_for_gradient(op, count, library)
    pairs = [(gradient, variable) for gradient, variable in pairs if gradient is not None]
    if not pairs:
        names = ", ".join(variable.name for variable in variables[:5]) + (", ..." if len(variables) > 5 else "")
        raise errors.InvalidValueError(
            f"The loss {loss.name!r} has no gradient path to any variable ({names}). Check var_list and scope, "
            "and look for an op without a gradient on the way, such as argmax, round or stop_gradient."
        )
    return pairs


def _recompute_for_gradient(op: Op, count: int, library: Library) -> None:
    """Under control flow v2 a gradient adds outputs to its cond or loop, which a running session never sees."""
    if not library.is_repeatable(op.node_def):
        raise errors.InvalidValueError(
            f"Under control flow v2 the gradient of {op.name!r} edits that op, but a session has already run "
            "this graph and ignores edits. Build the train op before opening the session."
        )
    _ORIGINAL_OUTPUTS[op] = count
    with tf.control_dependencies(op.control_inputs):
        twin = copy_op(op, op.inputs, "recomputed")
    for added in op.outputs[count:]:
        graphs.replace_uses(added, twin.outputs[added.value_index])


def _transformed(pairs: List[Pair], transform_grads: Callable[[List[Pair]], Nest]) -> List[Pair]:
    result = transform_grads(pairs)
    pairs = list(result) if isinstance(result, Iterable) and not tf.is_tensor(result) else [result]
    for pair in pairs:
        if not isinstance(pair, (tuple, list)) or len(pair) != 2:
            raise errors.InvalidTypeError(
                f"transform_grads gave {pair!r}. It must return a list of (gradient, variable) pairs."
            )
    pairs = [(tf.convert_to_tensor_or_indexed_slices(g), variable) for g, variable in pairs if g is not None]
    if not pairs:
        raise errors.InvalidValueError("transform_grads left no gradient. Return at least one that is not None.")
    return pairs


def _parts(gradient: Tensor) -> List[Tensor]:
    return [gradient.values, gradient.indices] if isinstance(gradient, tf.IndexedSlices) else [gradient]


def _apply(opt: Optimizer, pairs: List[Pair], global_step: Optional[Variable], ready: Op) -> List[Op]:
    """Applies the gradients once `ready` has run."""
    is_keras = optimizers.is_keras_optimizer(opt)
    if is_keras or any(slots.can_change_shape(variable) for _, variable in pairs):
        if not any(map(is_resizable, state.nested_optimizers(opt))):
            opt = resizable(opt)
    has_refs = any(optimizers.is_ref_variable(variable) for _, variable in pairs)
    control_flow = graphs.control_flow_for_ref_variables() if has_refs else contextlib.nullcontext()
    with control_flow, state.noting_additions(opt, besides=global_step) as made:
        if state.is_synchronous(opt):
            # The chief applies the joint gradient in a thread of its own, which must not need this worker's feeds.
            with tf.control_dependencies([ready]):
                pairs = [(_identity(gradient), variable) for gradient, variable in pairs]
            if global_step is None:
                raise errors.InvalidValueError("SyncReplicasOptimizer counts steps. Pass global_step.")
            return as_ops(opt.apply_gradients(pairs, global_step=global_step))
        # Gating the gradients would not do: weight decay, for one, writes without waiting for its gradient.
        with tf.control_dependencies([ready]):
            result = opt.apply_gradients(pairs) if is_keras else opt.apply_gradients(pairs, global_step=global_step)
    applied = as_ops(result)
    gating.free_initial_values(made, [ready])
    gating.free_side_ops(made, ready, applied)
    return applied


def _identity(gradient: Tensor) -> Tensor:
    if isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(tf.identity(gradient.values), gradient.indices, gradient.dense_shape)
    return tf.identity(gradient)


def _counted(
    applied: List[Op], global_step: Variable, ready: Op, flow: Flow, library: Library
) -> Tuple[List[Op], List[Op]]:
    """The ops that end the step, and those that raise `global_step`, which some optimizers leave to the caller."""
    flow.add([ready])
    copies = tf.distribute.get_strategy().experimental_local_results(global_step)
    names = {copy.name.split(":")[0] for copy in copies}

    def counters(roots: List[Op]) -> List[Op]:
        candidates = ancestors(roots, skip=flow)
        return [op for op in candidates if any(v.name in names for v in written_variables(op, library))]

    found = counters(applied)
    if found or ready.graph.building_function and _takes(applied, flow, global_step):
        return applied, found
    with tf.control_dependencies(applied):
        count = as_ops(tf.assign_add(global_step, 1))
    return applied + count, counters(count)


def _takes(applied: List[Op], flow: Flow, variable: Variable) -> bool:
    """Whether the optimizer, inside a function, writes a variable that the function has captured."""
    handle = applied[0].graph.capture(variable.handle)
    new_ops = ancestors(applied, skip=flow)
    return any(op.type != "ReadVariableOp" and any(tensor is handle for tensor in op.inputs) for op in new_ops)
