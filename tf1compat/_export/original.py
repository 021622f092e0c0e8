"""The stored model in a session: the source of the weights, and the answers that the export must give."""

import contextlib
import re
from typing import Collection, Iterator, List, Set, Tuple

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._export import network as net
from tf1compat._export import obstacles
from tf1compat._export.network import Network
from tf1compat._export.randomness import pin_seeds
from tf1compat._export.sources import Source
from tf1compat._graph.functions import producer
from tf1compat._legacy.stored.checkpoints import NewCheckpointReader
from tf1compat._legacy.stored.damage import naming_damage
from tf1compat._types import Op, Session, Tensor


def cause(error: Exception) -> str:
    """TensorFlow's own words, without the Python stack that it adds."""
    text = str(getattr(error, "message", error))
    node = re.search(r"(?:at node|\{\{node) '?([^\s'}]+)", text)
    text = re.split(r"\n\s*(?:Original stack trace|Errors may have|Input Source)", text)[0]
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith((" ", "\t"))]
    lines = [line for line in lines if not line.startswith(("Graph execution", "Detected at", "Node: "))]
    return " ".join(lines)[:600] + (f" (node {node.group(1)!r})" if node else "")


def _users_of(network: Network, state: Collection[str], roots: Collection[str]) -> List[str]:
    """Of the nodes that `roots` run, those that take any of these variables or tables."""
    nodes = (network.nodes[name] for name in sorted(network.needed(roots)))
    return [node.name for node in nodes if any(producer(each) in state for each in net.data_inputs(node))]


def _initializers(source: Source, network: Network, unrestored: Collection[str]) -> List[str]:
    roots = source.init_ops()
    if not roots:
        roots = [
            each.initializer_name for name, each in source.variables("local_variables").items() if name in unrestored
        ]
        roots += [node.name for node in network.nodes.values() if net.initializes_a_table(network, node)]
    return _users_of(network, unrestored, roots)


def _taken_by(network: Network, names: Collection[str]) -> Set[str]:
    return {producer(each) for name in names for each in net.data_inputs(network.nodes[name])}


class Original:
    """The nodes `names` of a stored graph, with only as much of its saver and initializers as they need."""

    def __init__(self, source: Source, network: Network, names: Set[str]) -> None:
        self._source = source
        state = {node.name for node in network.among(names, net.STATE)}
        saver = source.meta_graph.saver_def
        has_saver = source.checkpoint and producer(saver.restore_op_name) in network.nodes
        self._restore = _users_of(network, state, [saver.restore_op_name]) if has_saver else []
        unrestored = state - _taken_by(network, self._restore)
        self._initialize = _initializers(source, network, state if source.init_ops() else unrestored)
        self._by_name = [
            node.name for node in network.among(unrestored - _taken_by(network, self._initialize), net.VARIABLES)
        ]
        loading = network.needed([*self._restore, *self._initialize])
        for line in obstacles.lost_ops(network, loading):
            raise errors.UnsupportedError(f"the model cannot be restored: {line}")
        graph_def = network.part(names | loading)
        self.is_random = bool(pin_seeds(network.part(names)))
        pin_seeds(graph_def)
        self.graph = net.imported(graph_def)
        with self.graph.as_default():
            self._readers = {name: _readers(self.graph.get_operation_by_name(name)) for name in sorted(state)}
            self._setters = {name: setter(self.graph.get_operation_by_name(name)) for name in self._by_name}

    def _load_by_name(self, session: Session) -> None:
        """For a graph without a saver, and for variables that its saver leaves out."""
        if self._source.checkpoint is None and self._source.folder:
            raise errors.InvalidValueError(
                f"{self._source.folder} is not whole: it lacks variables/variables.index, and so the value of "
                f"{self._by_name[0]!r}. Copy it again, with its folder `variables`."
            )
        if self._source.checkpoint is None:
            raise errors.InvalidValueError(
                f"the graph holds variables, such as {self._by_name[0]!r}, and no checkpoint holds their values. "
                "Name the checkpoint as OLD, and this graph with --graph."
            )
        reader = NewCheckpointReader(self._source.checkpoint)
        definitions = self._source.variables("variables")
        for name, (assign, fed) in self._setters.items():
            part = definitions[name].save_slice_info_def if name in definitions else None
            key = part.full_name if part and part.full_name else name
            if not reader.has_tensor(key):
                raise errors.InvalidValueError(f"the checkpoint {self._source.checkpoint} has no variable {key!r}.")
            value = np.asarray(reader.get_tensor(key))
            if part and part.full_name:
                value = value[tuple(slice(start, start + n) for start, n in zip(part.var_offset, part.var_shape))]
            session.run(assign, {fed: value})

    @contextlib.contextmanager
    def session(self) -> Iterator[Session]:
        """The model as it is right after loading."""
        config = tf.ConfigProto(allow_soft_placement=True, gpu_options=tf.GPUOptions(allow_growth=True))
        # Op by op, as it was stored. Some fusions of later releases have no kernel.
        rewrites = config.graph_options.rewrite_options
        rewrites.remapping = rewrites.OFF
        checkpoint = self._source.checkpoint
        with tf.Session(graph=self.graph, config=config) as session:
            try:
                with naming_damage(checkpoint):
                    if self._restore:
                        path = net.tensor_name(self._source.meta_graph.saver_def.filename_tensor_name)
                        session.run(self._restore, {path: checkpoint})
                    if self._by_name:
                        self._load_by_name(session)
            except errors.Error:
                raise
            except (tf.errors.OpError, ValueError) as error:
                raise errors.InvalidValueError(f"cannot restore {checkpoint}: {cause(error)}") from None
            self._run_initializers(session)
            yield session

    def _run_initializers(self, session: Session) -> None:
        for name in self._initialize:
            try:
                session.run(name)
            except tf.errors.OpError as error:
                op = self.graph.get_operation_by_name(name)
                way_out = f" Say where the file is with --set {op.inputs[1].op.name}=PATH." if "File" in op.type else ""
                raise errors.InvalidValueError(f"cannot initialize the model: {cause(error)}.{way_out}") from None

    def contents(self, session: Session) -> net.Contents:
        """The value of each variable, and the keys and values of each table."""
        try:
            return session.run(self._readers)
        except tf.errors.OpError as error:
            raise errors.InvalidValueError(
                f"the stored model leaves a table or variable empty: {cause(error)}. A frozen graph often lacks "
                "the initializers of its tables: name the checkpoint or the SavedModel instead."
            ) from None


def _readers(op: Op) -> Tuple[Tensor, ...]:
    handle = op.outputs[0]
    if op.type in net.TABLES:
        export = tf.raw_ops.LookupTableExportV2 if op.type.endswith("V2") else tf.raw_ops.LookupTableExport
        return tuple(export(table_handle=handle, Tkeys=op.get_attr("key_dtype"), Tvalues=op.get_attr("value_dtype")))
    if op.type in net.REF_VARIABLES:
        return (tf.identity(handle),)
    return (tf.raw_ops.ReadVariableOp(resource=handle, dtype=op.get_attr("dtype")),)


def setter(variable: Op) -> Tuple[Op, Tensor]:
    """An op that assigns to the variable, and the placeholder for the value."""
    handle, scope = variable.outputs[0], f"{variable.name}/load"
    value = tf.placeholder(variable.get_attr("dtype"), name=f"{scope}_value")
    if variable.type in net.REF_VARIABLES:
        return tf.raw_ops.Assign(ref=handle, value=value, validate_shape=False, name=scope).op, value
    return tf.raw_ops.AssignVariableOp(resource=handle, value=value, name=scope), value
