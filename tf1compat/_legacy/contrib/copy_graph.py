"""tf.contrib.copy_graph: brings an element, and all that it is computed from, into another graph."""

from typing import Any, Iterable, List, Union

from tf1compat._backend import graphs, tf
from tf1compat._backend.contrib import editing
from tf1compat._graph.walks import reachable
from tf1compat._types import Element, Graph, Op, Variable
from tf1compat.errors import InvalidTypeError, InvalidValueError


def _scoped(name: str, scope: str) -> str:
    return f"{scope}/{name}" if scope else name


def _collections(member: Union[Element, Variable]) -> List[str]:
    graph = member.graph
    return [key for key in graph.get_all_collection_keys() if any(one is member for one in graph.get_collection(key))]


def get_copied_op(org_instance: Element, graph: Graph, scope: str = "") -> Element:
    return graph.as_graph_element(_scoped(org_instance.name, scope))


def copy_variable_to_graph(org_instance: Variable, to_graph: Graph, scope: str = "") -> Variable:
    """The copy starts from the original's initial value, not from what training has made of it."""
    if not isinstance(org_instance, tf.Variable):
        raise InvalidTypeError(f"A {type(org_instance).__name__} is no variable. Copy it with copy_op_to_graph.")
    with org_instance.graph.as_default(), tf.Session() as session:
        value = session.run(org_instance.initialized_value())
    keys, usual = _collections(org_instance), (tf.GraphKeys.GLOBAL_VARIABLES, tf.GraphKeys.TRAINABLE_VARIABLES)
    with to_graph.as_default():
        return tf.Variable(
            value,
            name=_scoped(org_instance.op.name, scope),
            trainable=tf.GraphKeys.TRAINABLE_VARIABLES in keys,
            collections=[key if key in usual else _scoped(key, scope) for key in keys],
            validate_shape=False,
            use_resource=org_instance.op.type == "VarHandleOp",
        )


def copy_op_to_graph(org_instance: Element, to_graph: Graph, variables: Iterable[Variable], scope: str = "") -> Element:
    """Whatever `to_graph` has under the new name is used as it is. That is how the copied `variables` are found."""
    if isinstance(org_instance, tf.Variable) and _scoped(org_instance.name, scope) in [one.name for one in variables]:
        return get_copied_op(org_instance, to_graph, scope)
    if not isinstance(org_instance, (tf.Operation, tf.Tensor)):
        raise InvalidTypeError(f"A {type(org_instance).__name__} is no op or tensor. See copy_variable_to_graph.")
    present = {op.name for op in to_graph.get_operations()}

    def is_missing(op: Op) -> bool:
        return _scoped(op.name, scope) not in present

    def sources(op: Op) -> List[Op]:
        return [*(tensor.op for tensor in op.inputs), *op.control_inputs] if is_missing(op) else []

    def twin(element: Element) -> Any:
        return get_copied_op(element, to_graph, scope)

    ops = sorted(filter(is_missing, reachable([getattr(org_instance, "op", org_instance)], sources)), key=editing.age)
    if any(op.type == "NextIteration" for op in ops):
        raise InvalidValueError(f"{org_instance.name} comes from a while loop. Copy it with contrib.graph_editor.copy.")
    for op in ops:
        node = tf.NodeDef(name=_scoped(op.name, scope), op=op.type, device=op.device, attr=op.node_def.attr)
        if "_class" in node.attr:
            groups = node.attr["_class"].list.s
            groups[:] = [group.replace(b"@", f"@{_scoped('', scope)}".encode(), 1) for group in groups]
        made = editing.op_like(op, node, to_graph, list(map(twin, op.inputs)))
        for before in op.control_inputs:
            graphs.add_control_input(made, twin(before))
        for old, new in zip(op.outputs, made.outputs):
            for key in _collections(old):
                to_graph.add_to_collection(_scoped(key, scope), new)
    return twin(org_instance)
