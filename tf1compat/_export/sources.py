"""Finds and reads what the user names: a SavedModel, a graph's file, or a checkpoint with its meta graph."""

import itertools
import ntpath
import operator
import os
import re
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.exporting import AssetFileDef, CheckpointState, SavedModel, VariableDef
from tf1compat._export.network import data_inputs, tensor_name
from tf1compat._graph.functions import producer
from tf1compat._legacy.stored.damage import check_checkpoint
from tf1compat._types import Message

#: What a protocol buffer can hold, and so a graph, a TensorFlow Lite file or an ONNX file.
MAX_BYTES = 2**31 - 1
_SAVED_MODELS = ("saved_model.pb", "saved_model.pbtxt")
_CHECKPOINT_FILE = re.compile(r"\.(meta|index|data-\d+-of-\d+)$")


class Source(NamedTuple):
    meta_graph: Message
    #: The prefix of the checkpoint, if there is one.
    checkpoint: Optional[str] = None
    #: The folder of a SavedModel.
    folder: Optional[Path] = None

    def collection(self, key: str, kind: str) -> list:
        collections = self.meta_graph.collection_def
        return list(getattr(collections[key], kind).value) if key in collections else []

    def variables(self, key: str) -> Dict[str, Message]:
        """The VariableDefs of a collection, by the name of the node."""
        found = map(VariableDef.FromString, self.collection(key, "bytes_list"))
        return {producer(variable.variable_name): variable for variable in found}

    def assets(self) -> Dict[str, str]:
        """The files of a SavedModel, by the tensor that takes the path."""
        if self.folder is None:
            return {}
        packed = [AssetFileDef.FromString(each.value) for each in self.collection("saved_model_assets", "any_list")]
        return {
            tensor_name(asset.tensor_info.name): os.path.abspath(self.folder / "assets" / asset.filename)
            for asset in [*self.meta_graph.asset_file_def, *packed]
        }

    def init_ops(self) -> List[str]:
        """What a SavedModel runs after it is restored."""
        signatures = self.meta_graph.signature_def
        if "__saved_model_init_op" in signatures:
            return [info.name for info in signatures["__saved_model_init_op"].outputs.values()]
        return self.collection("saved_model_main_op", "node_list") or self.collection("legacy_init_op", "node_list")


def _parsed(file: Path, what: str, kinds: Sequence[type], is_sound: Callable[[Message], object]) -> Message:
    """The file as the first kind of message that makes sense of it, binary or text."""
    if file.stat().st_size > MAX_BYTES:
        raise errors.InvalidValueError(f"{file} is over 2 GB, which no graph can be. Name the model's checkpoint.")
    complaints = []
    for is_text, kind in itertools.product((False, True), kinds):
        message = kind()
        try:
            if is_text:
                text_format.Parse(file.read_text(encoding="utf-8-sig"), message)
            else:
                message.ParseFromString(file.read_bytes())
        except text_format.ParseError as error:
            complaints.append((error.GetLine() or 0, f" As text, it fails at {str(error)[:200]}"))
        except (DecodeError, UnicodeDecodeError):
            pass
        else:
            if is_sound(message):
                return message
    raise errors.InvalidValueError(
        f"{file} cannot be read as {what}, in binary or as UTF-8 text. It is truncated, or another kind of file."
        + max(complaints, default=(0, ""))[1]
    )


def _whole(meta_graph: Message, file: Path) -> Message:
    names = {node.name for node in meta_graph.graph_def.node}
    for node in meta_graph.graph_def.node:
        for source in node.input:
            if producer(source) not in names:
                raise errors.InvalidValueError(f"{file} is not whole: {node.name!r} needs {source!r}, which it lacks.")
        if not all(source.rpartition(":")[2].isdigit() for source in data_inputs(node)):
            raise errors.InvalidValueError(f"{file} is damaged: {node.name!r} has an input that is no tensor's name.")
    return meta_graph


def _has_nodes(message: Message) -> bool:
    nodes = getattr(message, "graph_def", message).node
    return bool(nodes) and all(node.name and re.fullmatch(r"[\w>.-]+", node.op) for node in nodes)


def _read_graph(file: Path) -> Message:
    message = _parsed(file, "a graph or a meta graph", [tf.GraphDef, tf.MetaGraphDef], _has_nodes)
    return _whole(message if hasattr(message, "graph_def") else tf.MetaGraphDef(graph_def=message), file)


def _read_saved_model(file: Path, tags: Sequence[str]) -> Source:
    meta_graphs = _parsed(file, "a SavedModel", [SavedModel], lambda model: model.meta_graphs).meta_graphs
    by_tags = {frozenset(each.meta_info_def.tags): each for each in meta_graphs}
    wanted = frozenset(tags or (list(by_tags)[0] if len(by_tags) == 1 else ["serve"]))
    if wanted not in by_tags:
        choices = " or ".join(f"--tags {','.join(sorted(each))}" for each in by_tags)
        raise errors.InvalidValueError(f"{file} has no graph with the tags {','.join(sorted(wanted))}. Pass {choices}.")
    prefix = file.parent / "variables" / "variables"
    return Source(_whole(by_tags[wanted], file), str(prefix) if _is_checkpoint(prefix) else None, file.parent)


def _is_checkpoint(prefix: Path) -> bool:
    """The older format is one file, with the prefix for its name."""
    return os.path.isfile(f"{prefix}.index") or prefix.is_file()


def _without_suffix(file: Path) -> Path:
    return Path(_CHECKPOINT_FILE.sub("", str(file)))


def _newest_checkpoint(folder: Path) -> Path:
    state = folder / "checkpoint"
    if state.is_file():
        path_in = operator.attrgetter("model_checkpoint_path")
        newest = path_in(_parsed(state, "a list of checkpoints", [CheckpointState], path_in))
        # The path is that of the machine that trained. In a copy of the folder, it would lead back to the original.
        prefix = folder / ntpath.basename(newest)
        if not _is_checkpoint(prefix):
            raise errors.InvalidValueError(f"{state} names {newest!r}, which is not in that folder. Name one that is.")
        return prefix
    prefixes = sorted({_without_suffix(file) for suffix in ("index", "meta") for file in folder.glob(f"*.{suffix}")})
    if len(prefixes) == 1:
        return prefixes[0]
    inner = [file.parent for name in _SAVED_MODELS for file in sorted(folder.glob(f"*/{name}"))]
    choices = ", ".join(map(str, [*prefixes, *inner, *sorted(folder.glob("*.pb"))]))
    raise errors.InvalidValueError(
        f"name one of the models in {folder}: {choices}." if choices else f"{folder} holds no SavedModel or checkpoint."
    )


def read(path: Path, graph: Optional[Path], tags: Sequence[str]) -> Source:
    """`graph` takes the place of a checkpoint's own meta graph."""
    files = [path] if path.name in _SAVED_MODELS else [path / name for name in _SAVED_MODELS]
    saved_model = next(filter(Path.is_file, files), None)
    if saved_model and graph:
        raise errors.InvalidValueError(f"--graph goes with a checkpoint, and {path} is a SavedModel.")
    if tags and not saved_model:
        raise errors.InvalidValueError(f"--tags goes with a SavedModel, and {path} is none.")
    source = _read_saved_model(saved_model, tags) if saved_model else _read_other(path, graph)
    if re.search(r"[*?[]", source.checkpoint or ""):
        raise errors.InvalidValueError(
            f"TensorFlow takes the [, * or ? in {source.checkpoint} for a pattern. Rename it, or export from inside it."
        )
    check_checkpoint(source.checkpoint)
    return source


def _read_other(path: Path, graph: Optional[Path]) -> Source:
    path = path.parent if path.name == "checkpoint" and path.is_file() else path
    prefix = _newest_checkpoint(path) if path.is_dir() else _without_suffix(path)
    own_graph = Path(f"{prefix}.meta")
    if not graph and not own_graph.is_file() and not os.path.isfile(f"{prefix}.index") and path.is_file():
        return Source(_read_graph(path))
    if not _is_checkpoint(prefix):
        if own_graph.is_file() and not graph:
            return Source(_read_graph(own_graph))
        raise errors.InvalidValueError(f"cannot open {str(path)!r}: no such model or checkpoint.")
    if not graph and not own_graph.is_file():
        raise errors.InvalidValueError(
            f"{own_graph} is missing, and a checkpoint alone holds no graph. Pass --graph with a .meta or graph.pbtxt "
            "of the same model, or build the model and call tf.train.export_meta_graph."
        )
    return Source(_read_graph(graph or own_graph), str(prefix))
