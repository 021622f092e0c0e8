"""Writes the pruned graph as a SavedModel, with resource variables and with tables that need no file."""

import os
from pathlib import Path
from typing import Dict, List, Set, Tuple

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.core import fusion
from tf1compat._backend.exporting import SavedModel, VariableDef
from tf1compat._export import network as net
from tf1compat._export.network import Contents, Network
from tf1compat._export.original import setter
from tf1compat._export.randomness import pin_seeds
from tf1compat._export.signatures import Signature
from tf1compat._export.sources import MAX_BYTES, Source
from tf1compat._graph.ops import writes_resource
from tf1compat._graph.walks import reachable
from tf1compat._types import Graph, Message, Op, Tensor, Variable

_PASS_A_REFERENCE = {"RefSwitch", "RefEnter", "RefIdentity", "RefExit", "RefMerge", "RefNextIteration"}
_PASS_A_HANDLE = {"Switch", "Enter", "Identity"}


def _reach(consumers: dict, variable: Message, passing: Set[str]) -> List[Tuple[Message, int]]:
    """Each use of a variable, also behind the ops that only pass it on."""

    def passed_on(tensor: str) -> List[str]:
        return [f"{user.name}:{side}" for user, _ in consumers[tensor] if user.op in passing for side in (0, 1)]

    return [use for tensor in reachable([f"{variable.name}:0"], passed_on) for use in consumers[tensor]]


def _takes_reference(user: Message, index: int) -> bool:
    taken = net.arguments(user, "input_arg")
    return bool(taken) and taken[index][0].is_ref and user.op not in _PASS_A_REFERENCE


def written(network: Network) -> List[str]:
    """The variables and tables that a call changes."""
    consumers = network.consumers()
    changed = []
    for node in network.among(network.nodes, net.STATE):
        uses = _reach(consumers, node, _PASS_A_REFERENCE | _PASS_A_HANDLE)
        if node.op in net.TABLES:
            changes = any(user.op.startswith(("LookupTableInsert", "LookupTableRemove")) for user, _ in uses)
        elif node.op in net.REF_VARIABLES:
            changes = any(_takes_reference(*use) for use in uses)
        else:
            changes = any(writes_resource(user.op) for user, _ in uses if user.op not in _PASS_A_HANDLE)
        changed += [node.name] * changes
    return changed


def _to_resources(network: Network, contents: Contents) -> Dict[str, str]:
    """Returns the name of each variable's node. One that is written keeps its kind, and so the order of its reads."""
    consumers, changed = network.consumers(), set(written(network))
    handles = {node.name: node.name for node in network.among(network.nodes, net.VARIABLES)}
    for node in network.among(set(handles) - changed, net.REF_VARIABLES):
        for user, _ in _reach(consumers, node, _PASS_A_REFERENCE):
            if user.op in _PASS_A_REFERENCE:
                user.op = user.op[len("Ref") :]
        handle = network.add(f"{node.name}/handle", "VarHandleOp", dtype=tf.as_dtype(node.attr["dtype"].type))
        handle.attr["shape"].shape.CopyFrom(tf.TensorShape(np.shape(contents[node.name][0])).as_proto())
        net.become(node, "ReadVariableOp", [handle.name], keep=["dtype", "_output_shapes"])
        handles[node.name] = handle.name
    for node in network.among(set(handles) - changed, ["VarHandleOp"]):
        # The converters freeze no variable that is read through what is left of a branch.
        for user, index in _reach(consumers, node, {"Identity"}):
            user.input[index] = node.name
    for name in handles.values():
        shared_name = network.nodes[name].attr["shared_name"]
        shared_name.s = shared_name.s or name.encode()
    return handles


def keep_from_fusing(network: Network) -> None:
    """As `fusion.prevent` does for a session, by means that survive in a SavedModel's function."""
    for node in network.among(network.nodes, fusion.ACTIVATIONS):
        before = network.maker(node.input[0])
        while before.op in fusion.PASS_ON:
            before = network.maker(before.input[0])
        if before.op.startswith("FusedBatchNorm"):
            dtype = tf.as_dtype(node.attr["T"].type)
            node.input[0] = network.add(f"{node.name}/unfused", "Snapshot", node.input[0], T=dtype).name


def _variable(op: Op, assign: Op, is_trainable: bool) -> Variable:
    is_resource = op.type not in net.REF_VARIABLES
    if is_resource:
        read = tf.raw_ops.ReadVariableOp(resource=op.outputs[0], dtype=op.get_attr("dtype"), name=f"{op.name}/snapshot")
    else:
        read = tf.identity(op.outputs[0], f"{op.name}/snapshot")
    definition = VariableDef(
        variable_name=op.outputs[0].name,
        initializer_name=assign.name,
        snapshot_name=read.name,
        is_resource=is_resource,
        trainable=is_trainable,
    )
    variable = tf.Variable(variable_def=definition, use_resource=is_resource)
    tf.add_to_collections(["variables", *["trainable_variables"] * is_trainable], variable)
    return variable


def _fill_tables(graph: Graph, tables: List[Message], contents: Contents) -> List[Op]:
    fills = []
    entries: Dict[bytes, List[Tensor]] = {}
    # Nodes with the same shared name are one table in a session, but TensorFlow 2's loader gives each its own.
    for node in tables:
        shared_name = node.attr["shared_name"].s
        keys, values = entries[shared_name] = entries.get(shared_name) or [
            tf.constant(array, tf.as_dtype(node.attr[kind].type), array.shape, f"{node.name}/{kind.split('_')[0]}s")
            for array, kind in zip(contents[node.name], ("key_dtype", "value_dtype"))
        ]
        fill = tf.raw_ops.LookupTableImportV2 if node.op.endswith("V2") else tf.raw_ops.LookupTableImport
        fills.append(fill(table_handle=graph.get_tensor_by_name(f"{node.name}:0"), keys=keys, values=values))
    return fills


def _signature_def(graph: Graph, signature: Signature) -> Message:
    def infos(tensors: Dict[str, str]) -> Dict[str, Message]:
        return {key: tf.saved_model.build_tensor_info(graph.get_tensor_by_name(name)) for key, name in tensors.items()}

    return tf.saved_model.build_signature_def(infos(signature.inputs), infos(signature.outputs), signature.method)


def write(network: Network, signatures: Dict[str, Signature], contents: Contents, source: Source, folder: Path) -> None:
    """Changes `network`, which holds only what the signatures need."""
    handles = _to_resources(network, contents)
    tables = network.among(network.nodes, net.TABLES)
    for table in tables:
        table.attr["shared_name"].s = table.attr["shared_name"].s or table.name.encode()
    graph_def = network.part(network.nodes)
    table_bytes = sum(
        sum(map(len, array.flat)) + 2 * array.size if array.dtype == object else array.nbytes
        for table in tables
        for array in contents[table.name]
    )
    if table_bytes + sum(node.ByteSize() for node in graph_def.node) > MAX_BYTES:
        raise errors.UnsupportedError("the model's constants and tables are over 2 GB, which no graph can hold.")
    trainable = source.variables("trainable_variables")
    with net.imported(graph_def).as_default() as graph, tf.Session(graph=graph) as session:
        variables: Dict[str, Variable] = {}
        assigns: List[Op] = []
        feeds: Dict[Tensor, np.ndarray] = {}
        for name, handle in handles.items():
            op = graph.get_operation_by_name(handle)
            assign, value = setter(op)
            variables[name] = _variable(op, assign, name in trainable)
            assigns.append(assign)
            feeds[value] = contents[name][0]
        session.run(assigns, feeds)
        builder = tf.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {name: _signature_def(graph, signature) for name, signature in signatures.items()},
            main_op=tf.group(*_fill_tables(graph, tables, contents), name="fill_tables"),
            strip_default_attrs=True,
            saver=tf.train.Saver(variables, sharded=True, allow_empty=True),
        )
        builder.save()


def seeded_twin(folder: Path) -> Path:
    """The same model, whose random ops draw what those of the original do."""
    model = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    pin_seeds(model.meta_graphs[0].graph_def)
    twin = folder.with_name("twin")
    twin.mkdir()
    (twin / "saved_model.pb").write_bytes(model.SerializeToString())
    for inner in filter(Path.is_dir, folder.iterdir()):
        os.symlink(inner.resolve(), twin / inner.name)
    return twin
