"""Reading and editing a built graph, and asking its sessions which edits they would still honour."""

import contextlib
import gc
import importlib
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional

from tensorflow.core.framework import attr_value_pb2
from tensorflow.core.protobuf import config_pb2

from tf1compat import _patches, errors
from tf1compat._backend import IS_ORIGINAL, tf
from tf1compat._backend.session import BaseSession
from tf1compat._types import Graph, Message, Op, Optimizer, Session, Tensor

_NO_SUCH_OP = "tf1compat/no_such_op"


def add_control_input(op: Op, before: Op) -> None:
    if before not in op.control_inputs:
        op._add_control_input(before)


def set_control_inputs(op: Op, before: Iterable[Op]) -> None:
    before = list(before)
    op._remove_all_control_inputs()
    op._add_control_inputs(before)


def remove_control_input(op: Op, before: Op) -> None:
    set_control_inputs(op, [each for each in op.control_inputs if each is not before])


def replace_input(op: Op, index: int, tensor: Tensor) -> None:
    op._update_input(index, tensor)


def replace_uses(old: Tensor, new: Tensor) -> None:
    for consumer in old.consumers():
        for index in [index for index, tensor in enumerate(consumer.inputs) if tensor is old]:
            replace_input(consumer, index, new)


def rewrite_cond(cond: Op, node: Message, position: int, tensor: Tensor) -> None:
    """Gives an `If` the attributes of `node`, and an input of another type and shape than it had."""
    for name, value in node.attr.items():
        cond._set_attr(name, value)
    # An edge is replaced only by one whose shape fits, as an unknown one does.
    unknown = tf.identity(tf.placeholder_with_default(tensor, None))
    replace_input(cond, position, unknown)
    replace_input(unknown.op, 0, tensor)
    # A later gradient must not use the branches that were traced.
    cond._true_graph = cond._false_graph = None


def set_flag(op: Op, name: str, value: bool) -> None:
    op._set_attr(name, attr_value_pb2.AttrValue(b=value))


def forget_shape(variable_op: Op) -> None:
    variable_op._set_attr("shape", attr_value_pb2.AttrValue(shape=tf.TensorShape(None).as_proto()))


def forward_op(op: Op) -> Optional[Op]:
    """The op whose gradient `op` helps to compute, if any."""
    return getattr(op, "_original_op", None)


def function_definition(graph: Graph, name: str) -> Message:
    """The FunctionDef of that name in the graph's library."""
    function = graph._get_function(name)
    if function is None:
        raise errors.InvalidValueError(f"The graph calls the function {name}, but its library does not hold it.")
    return function.cached_definition if hasattr(function, "cached_definition") else function.definition


def can_vectorize(op_type: str) -> bool:
    """Whether `tf.vectorized_map` has a rule for this kind of op."""
    return op_type in importlib.import_module("tensorflow.python.ops.parallel_for.pfor")._pfor_converter_registry


def tape_vectorizes_any_op() -> bool:
    """On 1.15, `jacobian` meets an op without a rule by parsing the command line and then raising."""
    return not IS_ORIGINAL


def is_stateful(graph: Graph, op_type: str) -> bool:
    look_up = graph.op_def_for_type if hasattr(graph, "op_def_for_type") else graph._get_op_def
    return bool(look_up(op_type).is_stateful)


@contextlib.contextmanager
def control_flow_for_ref_variables() -> Iterator[None]:
    """A cond made under control flow v2 cannot write a ref variable, nor ask if one is initialised."""
    was_enabled = tf.control_flow_v2_enabled()
    if was_enabled:
        _patches.record("control flow v1")
        tf.disable_control_flow_v2()
    try:
        yield
    finally:
        if was_enabled:
            tf.enable_control_flow_v2()


def in_session_graph() -> bool:
    """Whether new ops go to a graph that sessions run, rather than run eagerly or go to a function."""
    return not tf.executing_eagerly() and not tf.get_default_graph().building_function


def _instances(is_base: Callable[[type], bool]) -> List[Any]:
    """Live objects that nothing else lists. Goes by `type`, as `isinstance` would wake lazily loaded modules."""
    things = gc.get_objects()
    kinds = {kind for kind in set(map(type, things)) if any(map(is_base, type.__getattribute__(kind, "__mro__")))}
    return [thing for thing in things if type(thing) in kinds]


def live_optimizers() -> List[Optimizer]:
    return _instances(lambda kind: kind is tf.train.Optimizer)


def is_scope_of_module(graph: Graph, name: str) -> bool:
    """Whether a live `tf.Module` has this name scope, and variables in the graph."""
    for module in _instances(lambda kind: kind is tf.Module):
        own = vars(module).get("_scope_name") or getattr(vars(module).get("_name_scope"), "name", None)
        if own == name + "/" and any(getattr(variable, "graph", None) is graph for variable in module.variables):
            return True
    return False


def updates_of_frozen_layers() -> List[Op]:
    """Keras 2 makes these ops, but leaves them out of `layer.updates`."""
    layers = _instances(lambda kind: kind.__name__ == "Layer" and "keras" in kind.__module__)
    frozen = [layer for layer in layers if vars(layer).get("_updates") and not layer.trainable]
    updates = [update for layer in frozen if not getattr(layer, "stateful", False) for update in layer._updates]
    return [
        getattr(update, "op", update) for update in updates if tf.is_tensor(update) or isinstance(update, tf.Operation)
    ]


class Sessions:
    """The open sessions of one graph. A session copies ops when it runs, and ignores later edits to them."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._answers: Dict[Op, bool] = {}
        self._open: Optional[List[Session]] = None
        self._first_op = ""

    def have_copied(self, op: Op) -> bool:
        if op not in self._answers:
            if self._open is None:
                self._open = self._find()
            self._answers[op] = any(self._knows(session, op) for session in self._open)
        return self._answers[op]

    def _find(self) -> List[Session]:
        if not self._scan():
            return []
        self._first_op = self._graph.get_operations()[0].name
        gc.collect()  # A session that is only waiting to be collected does not count.
        return self._scan()

    def _scan(self) -> List[Session]:
        sessions = _instances(lambda kind: kind is BaseSession)
        return [s for s in sessions if getattr(s, "_graph", None) is self._graph and not getattr(s, "_closed", True)]

    def _knows(self, session: Session, op: Op) -> bool:
        # Unlike every public call, this one does not first hand the session the newer ops. It also asks
        # to feed an op that does not exist, so nothing is built, and the refusal names the first it lacks.
        request = config_pb2.CallableOptions(feed=[f"{op.name}:0", f"{_NO_SUCH_OP}:0"], target=[self._first_op])
        try:
            BaseSession._Callable(session, request)
        except tf.errors.OpError as error:
            has_never_run = "not created with a graph" in error.message or "not initialized" in error.message
            return not has_never_run and f" {op.name}:0" not in error.message
        except IndexError:
            pass  # Some releases find the op, and then trip over its having no output.
        return True
