"""Transforms that take nodes out."""

from typing import Any, Dict

from tf1compat._backend import graphs, tf
from tf1compat._legacy.graph_transforms.job import Job, data_inputs, invalid, node_of, type_attr


def _for_input(job: Job, name: str, key: str, default: str) -> str:
    names, values = job.options.get("name", []), job.options.get(f"{key}_for_name", [])
    if len(names) != len(values):
        raise invalid(f"strip_unused_nodes needs a {key}_for_name after every name.")
    return dict(zip(names, values)).get(name, job.option(key, default))


def strip_unused_nodes(job: Job) -> None:
    job.keep(job.needed_for(job.outputs).union(job.inputs))
    for name in job.inputs:
        if name in job.nodes and job.nodes[name].op != "Placeholder":
            kind, sizes = _for_input(job, name, "type", "float"), _for_input(job, name, "shape", "")
            try:
                dtype = type_attr("float32" if kind == "float" else kind)
                shape = tf.TensorShape([None if int(size) == -1 else int(size) for size in sizes.split(",") if sizes])
            except (TypeError, ValueError):
                raise invalid(f'{name} cannot have type={kind} and shape="{sizes}".') from None
            job.add(name, "Placeholder", dtype=dtype, shape=tf.AttrValue(shape=shape.as_proto()))


def remove_nodes(job: Job) -> None:
    if "op" not in job.options:
        raise invalid("Say which nodes to remove, as in remove_nodes(op=Identity).")
    most_inputs = job.option("max_inputs", 1, int)
    awaited = {source[1:] for node in job.nodes.values() for source in node.input if source.startswith("^")}
    bypasses = {}
    for node in job.of_type(*job.options["op"]):
        sources = data_inputs(node)
        if node.name not in job.ends and 1 <= len(sources) <= most_inputs:
            # To wait for the Switch itself would be to run in both branches of a cond.
            marks_a_branch = node.name in awaited and job.nodes.get(node_of(sources[0]), node).op == "Switch"
            if not marks_a_branch:
                bypasses[node.name] = sources[0]

    def beyond(source: str) -> str:
        while node_of(source) in bypasses:
            earlier = bypasses[node_of(source)]
            source = f"^{node_of(earlier)}" if source.startswith("^") else earlier
        return source

    job.keep(set(job.nodes) - set(bypasses))
    for node in job.nodes.values():
        node.input[:] = list(map(beyond, node.input))


def merge_duplicate_nodes(job: Job) -> None:
    registry = tf.Graph()
    while True:
        firsts: Dict[Any, str] = {}
        twins = {}
        for node in job.nodes.values():
            if node.name not in job.ends and node.op != "Placeholder" and not graphs.is_stateful(registry, node.op):
                nameless = tf.NodeDef(op=node.op, input=node.input, device=node.device, attr=node.attr)
                first = firsts.setdefault(nameless.SerializeToString(deterministic=True), node.name)
                if first != node.name:
                    twins[node.name] = first
        if not twins:
            return
        job.keep(set(job.nodes) - set(twins))
        job.redirect(twins)
