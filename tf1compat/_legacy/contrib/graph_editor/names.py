"""Scopes, and the placeholders that stand where an edge was cut."""

from typing import Any, List, Optional

from tf1compat._backend import tf
from tf1compat._legacy.contrib.graph_editor.elements import Tree, require, transform_tree
from tf1compat._types import Element, Graph, Tensor
from tf1compat.errors import InvalidValueError


def scope_finalize(scope: str) -> str:
    return scope if not scope or scope.endswith("/") else f"{scope}/"


def scope_dirname(scope: str) -> str:
    return "".join(scope.rpartition("/")[:2])


def scope_basename(scope: str) -> str:
    return scope.rpartition("/")[2]


def rescoped(name: str, old: str, new: str) -> str:
    if not name.startswith(old):
        raise InvalidValueError(f"{name} lies outside the source scope {old}. Pass a src_scope that holds every op.")
    return new + name[len(old) :]


def placeholder_name(t: Optional[Tensor] = None, scope: Optional[str] = None, prefix: str = "geph") -> str:
    if t is None:
        return scope_finalize(scope or "") + prefix
    require(t, tf.Tensor)
    folder = scope_dirname(t.op.name) if scope is None else scope_finalize(scope)
    own = scope_basename(t.op.name)
    return folder + (own if own.startswith(f"{prefix}__") else f"{prefix}__{own}_{t.value_index}")


def make_placeholder_from_tensor(t: Tensor, scope: Optional[str] = None, prefix: str = "geph") -> Tensor:
    return tf.placeholder(t.dtype, t.shape, placeholder_name(t, scope, prefix))


def make_placeholder_from_dtype_and_shape(
    dtype: Any, shape: Any = None, scope: Optional[str] = None, prefix: str = "geph"
) -> Tensor:
    return tf.placeholder(dtype, shape, placeholder_name(None, scope, prefix))


def get_predefined_collection_names() -> List[Any]:
    return [getattr(tf.GraphKeys, key) for key in dir(tf.GraphKeys) if not key.startswith("__")]


def find_corresponding_elem(target: Element, dst_graph: Graph, dst_scope: str = "", src_scope: str = "") -> Element:
    require(target, (tf.Operation, tf.Tensor))
    return dst_graph.as_graph_element(rescoped(target.name, scope_finalize(src_scope), scope_finalize(dst_scope)))


def find_corresponding(targets: Tree, dst_graph: Graph, dst_scope: str = "", src_scope: str = "") -> Tree:
    return transform_tree(targets, lambda target: find_corresponding_elem(target, dst_graph, dst_scope, src_scope))
