"""Transforms that change the names, attributes or order of nodes."""

import collections
import itertools
import string
from typing import Iterator

from tf1compat._backend import tf
from tf1compat._backend.op_registry import get_registered_ops
from tf1compat._legacy.graph_transforms.job import Job, data_inputs, invalid, node_of
from tf1compat._types import Message


def add_default_attributes(job: Job) -> None:
    definitions = get_registered_ops()
    for node in job.nodes.values():
        for attribute in definitions[node.op].attr if node.op in definitions else ():
            if attribute.HasField("default_value") and attribute.name not in node.attr:
                node.attr[attribute.name].CopyFrom(attribute.default_value)


def _having(job: Job, attribute: str) -> Iterator[Message]:
    op = job.option("op_name", "*")
    return (node for node in job.nodes.values() if op in ("*", node.op) and attribute in node.attr)


def remove_attribute(job: Job) -> None:
    name = job.option("attribute_name")
    for node in _having(job, name):
        del node.attr[name]


def rename_attribute(job: Job) -> None:
    old, new = job.option("old_attribute_name"), job.option("new_attribute_name")
    for node in _having(job, old):
        value = tf.AttrValue.FromString(node.attr[old].SerializeToString())
        del node.attr[old]
        node.attr[new].CopyFrom(value)


def rename_op(job: Job) -> None:
    new = job.option("new_op_name")
    for node in job.of_type(job.option("old_op_name")):
        node.op = new


def remove_device(job: Job) -> None:
    for node in job.nodes.values():
        node.device = ""


def set_device(job: Job) -> None:
    device, only_unplaced = job.option("device", ""), job.flag("if_default", False)
    for node in job.nodes.values():
        node.device = node.device if only_unplaced and node.device else device


def remove_control_dependencies(job: Job) -> None:
    for node in job.nodes.values():
        node.input[:] = data_inputs(node)


def backport_concatv2(job: Job) -> None:
    for node in job.of_type("ConcatV2"):
        *parts, axis = data_inputs(node)
        job.add(node.name, "Concat", [axis, *parts], N=node.attr["N"], T=node.attr["T"])


def obfuscate_names(job: Job) -> None:
    digits = string.digits + string.ascii_letters
    spellings = ("".join(word) for length in itertools.count(1) for word in itertools.product(digits, repeat=length))
    numerals = (word for word in spellings if (word == "0" or word[0] != "0") and word not in job.ends)
    names = {name: name if name in job.ends else next(numerals) for name in job.nodes}
    job.redirect(names)
    for node in job.nodes.values():
        node.name = names[node.name]
        if "_class" in node.attr:
            groups = node.attr["_class"].list.s
            groups[:] = [f"loc:@{names.get(group.decode().partition('@')[2], '')}".encode() for group in groups]
    job.nodes = {node.name: node for node in job.nodes.values()}


def sort_by_execution_order(job: Job) -> None:
    back_edges = {node.name for node in job.of_type("NextIteration", "RefNextIteration")}
    readers, unmet = collections.defaultdict(list), {}
    for node in job.nodes.values():
        sources = [node_of(source) for source in node.input if node_of(source) not in back_edges]
        unmet[node.name] = len(sources)
        for source in sources:
            readers[source].append(node.name)
    ready, order = [name for name, count in unmet.items() if not count], []
    while ready:
        order.append(ready.pop())
        for reader in readers[order[-1]]:
            unmet[reader] -= 1
            if not unmet[reader]:
                ready.append(reader)
    if len(order) < len(job.nodes):
        raise invalid(f"{min(set(job.nodes) - set(order))} depends on a cycle, or on a node that the graph lacks.")
    job.nodes = {name: job.nodes[name] for name in order}
