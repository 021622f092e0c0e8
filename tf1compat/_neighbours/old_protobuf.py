"""Modules that protoc wrote before 3.19, which protobuf 4 and later refuse.

Such a module describes its messages twice: serialized, and again as Python objects that it wires together. The repair
drops the second description, and has protobuf build everything from the first.
"""

import ast
import importlib
import re
from typing import Optional, Set

from tf1compat import _proxy, _repairs
from tf1compat._neighbours import trees
from tf1compat._neighbours.kinds import Namespace

_OLD_FORM = re.compile(rb"^DESCRIPTOR = \w+\.FileDescriptor\(", re.MULTILINE)
_CONSTRUCTORS = frozenset(
    """Descriptor EnumDescriptor EnumTypeWrapper FieldDescriptor GeneratedProtocolMessageType GeneratedServiceStubType
    GeneratedServiceType ServiceDescriptor""".split()
)


def is_refused(source: bytes) -> bool:
    """Whether `source` looks like an old generated module, and the installed protobuf is too new for one."""
    if b".FileDescriptor(" not in source or not _OLD_FORM.search(source):
        return False
    protobuf = _proxy.import_if_present("google.protobuf")
    return protobuf is not None and int(protobuf.__version__.partition(".")[0]) >= 4


def _called(statement: ast.stmt) -> str:
    """The name of the function whose result a statement assigns or discards."""
    function = getattr(getattr(statement, "value", None), "func", None)
    return getattr(function, "attr", "")


def _root(node: ast.AST) -> str:
    """The name with which a chain of attributes, items and calls begins."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")


def _is_built_anyway(statement: ast.stmt, descriptors: Set[str]) -> bool:
    """Adds what the statement defines to `descriptors`."""
    if isinstance(statement, ast.ClassDef):  # protoc 2.5 wrote class statements
        assigned = {_root(line.targets[0]) for line in statement.body if isinstance(line, ast.Assign)}
        return {"__metaclass__", "DESCRIPTOR"} <= assigned
    if isinstance(statement, ast.Expr):
        return _called(statement).startswith("Register") or _root(statement.value) in descriptors
    if not isinstance(statement, ast.Assign):
        return False
    target = statement.targets[0]
    if _called(statement).endswith("Descriptor"):
        descriptors.add(_root(target))
    return _called(statement) in _CONSTRUCTORS or (not isinstance(target, ast.Name) and _root(target) in descriptors)


def _imports_services(statement: ast.stmt) -> bool:
    """protobuf 6 has no `service`."""
    is_protobufs = isinstance(statement, ast.ImportFrom) and statement.module == "google.protobuf"
    return is_protobufs and [alias.name for alias in getattr(statement, "names", ())] == ["service"]


def repair(tree: ast.Module, path: str) -> Optional[ast.Module]:
    """None if the tree only quotes a generated module. Whatever else it holds, such as gRPC's stubs, stays."""
    for index, statement in enumerate(tree.body):
        keywords = getattr(getattr(statement, "value", None), "keywords", ())
        serialized = [keyword.value for keyword in keywords if keyword.arg == "serialized_pb"]
        if _called(statement) == "FileDescriptor" and serialized:
            text = trees.string_of(serialized[0].args[0] if isinstance(serialized[0], ast.Call) else serialized[0])
            (building,) = trees.statements(f"__import__({__name__!r}, fromlist='_').build(globals())", statement)
            argument = serialized[0] if text is None else trees.expression(repr(text.encode("latin1")), statement)
            building.value.args.append(argument)  # type: ignore[attr-defined]
            descriptors = {"DESCRIPTOR"}
            before = [line for line in tree.body[:index] if not _imports_services(line)]
            after = [line for line in tree.body[index + 1 :] if not _is_built_anyway(line, descriptors)]
            tree.body = [*before, building, *after]
            _repairs.note(path, "built from its serialized descriptor")
            return tree
    return None


def build(namespace: Namespace, serialized: bytes) -> None:
    """Defines a generated module's descriptors, messages, enums, extensions and services."""
    builder = importlib.import_module("google.protobuf.internal.builder")
    pool = importlib.import_module("google.protobuf.descriptor_pool").Default()
    file = namespace["DESCRIPTOR"] = pool.AddSerializedFile(serialized)
    builder.BuildMessageAndEnumDescriptors(file, namespace)
    builder.BuildTopDescriptorsAndMessages(file, namespace["__name__"], namespace)
    if file.services_by_name and file.GetOptions().py_generic_services:
        builder.BuildServices(file, namespace["__name__"], namespace)
