"""One export, from the user's request to the finished file."""

import contextlib
import importlib.util
import os
import re
import tempfile
from pathlib import Path
from typing import Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._export import (
    answers,
    branches,
    checking,
    cutting,
    files,
    obstacles,
    samples,
    signatures,
    sources,
    writing,
)
from tf1compat._export import network as net
from tf1compat._export.answers import Answer
from tf1compat._export.checking import Step
from tf1compat._export.cutting import Signatures
from tf1compat._export.network import Network
from tf1compat._export.original import Original, cause
from tf1compat._export.suggestions import shown
from tf1compat._graph.functions import producer
from tf1compat._types import Graph


class Request(NamedTuple):
    old: Path
    new: Path
    format: str = "savedmodel"
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    #: Each is NAME=VALUE.
    settings: Sequence[str] = ()
    signatures: Sequence[str] = ()
    tags: Sequence[str] = ()
    graph: Optional[Path] = None
    sample: Optional[Path] = None
    tolerance: float = 1e-4


def _refuse_to_overwrite(new: Path) -> None:
    if os.path.lexists(new):
        raise errors.InvalidValueError(f"{new} exists, and is never overwritten. Name another path.")


@contextlib.contextmanager
def _staged(new: Path) -> Iterator[Path]:
    """A path in a folder of its own, on the file system of `new`. It gets that name if the block succeeds."""
    nearest = next(filter(Path.exists, new.absolute().parents))
    with tempfile.TemporaryDirectory(prefix=".tf1compat-export-", dir=nearest) as folder:
        yield Path(folder, "new")
        new.parent.mkdir(parents=True, exist_ok=True)
        _refuse_to_overwrite(new)
        Path(folder, "new").rename(new)


def _ends(chosen: Signatures) -> List[str]:
    return [tensor for each in chosen.values() for tensor in [*each.inputs.values(), *each.outputs.values()]]


def _kept(network: Network, chosen: Signatures) -> Set[str]:
    """The nodes that the signatures run, and those that a loader must find."""
    return network.needed(_ends(chosen))


def _prepare(request: Request, source: sources.Source) -> Tuple[Network, Signatures]:
    network = Network(source.meta_graph.graph_def)
    wanted = list(request.signatures) if request.signatures or request.format == "savedmodel" else None
    chosen = signatures.choose(network, source.meta_graph, request.inputs, request.outputs, wanted)
    for name in sorted(network.in_loops().intersection(map(producer, _ends(chosen)))):
        raise errors.InvalidValueError(f"{name!r} is inside a while loop. Name a tensor before or after the loop.")
    files.point_at_assets(network, source)
    cutting.fix_values(network, chosen, request.settings)
    cutting.cut_at_inputs(network, chosen)
    return network, chosen


def _prune(request: Request, network: Network, chosen: Signatures) -> Network:
    """Only what the outputs need. Without --inputs, the placeholders among that become the inputs."""
    pruned = Network(network.part(_kept(network, chosen)))
    fed = {tensor for signature in chosen.values() for tensor in signature.inputs.values()}
    files.embed(pruned, _kept(pruned, chosen), fed)
    branches.fold(pruned, [tensor for signature in chosen.values() for tensor in signature.outputs.values()], fed)
    for name, signature in chosen.items():
        if request.outputs and not request.inputs:
            for tensor in obstacles.unfed(pruned, signature):
                signatures.add(signature.inputs, signatures.input_key(tensor), tensor)
        lines = obstacles.of(pruned, signature)
        lines += [
            f"{tensor} is no array that a caller could be given. Name another output."
            for tensor in signature.outputs.values()
            if pruned.dtype(tensor) in (tf.resource, tf.variant)
        ]
        if lines:
            others = ["Or leave this signature out: --signature names those to keep."] * (len(chosen) > 1)
            raise errors.UnsupportedError("\n  ".join([f"{name} needs what cannot go along:", *lines, *others]))
    return Network(pruned.part(_kept(pruned, chosen)))


def _original(source: sources.Source, network: Network, pruned: Network, chosen: Signatures) -> Original:
    """With both sides of each branch, so that the check covers their removal. Unless the unused side cannot run."""
    if any(obstacles.of(network, signature) for signature in chosen.values()):
        network.nodes.update(Network(pruned.part(pruned.nodes)).nodes)
    return Original(source, network, _kept(network, chosen))


def _steps(
    request: Request, folder: Path, new: Path, expected: Dict[str, Answer], is_random: bool, is_changing: bool
) -> List[Step]:
    """The SavedModel is in `folder`. The steps start beside it, since TensorFlow takes some paths for patterns."""
    calls = {name: answer.inputs for name, answer in expected.items()}
    if request.format != "savedmodel":
        (answer,) = expected.values()
        convert = Step(f"to_{request.format}", (folder.name, calls, new.name))
        return [convert, Step(request.format, (new.name, calls), uncompared=answer.varying)]
    steps = []
    if is_random:
        outputs = [key for answer in expected.values() for key in answer.outputs]
        steps.append(Step("saved_model", (folder.name, calls), uncompared=outputs))
        folder = writing.seeded_twin(folder)
    # Where one call affects the next, each gets a model of its own.
    groups = [{name: inputs} for name, inputs in calls.items()] if is_random or is_changing else [calls]
    steps += [Step("saved_model", (folder.name, group)) for group in groups]
    return [*steps, Step("keras_layer", (folder.name, calls))]


def _described(graph: Graph, chosen: Signatures) -> Iterator[str]:
    for name, signature in chosen.items():
        yield f"Signature {name}"
        for side, tensors in (("input ", signature.inputs), ("output", signature.outputs)):
            for key in sorted(tensors):
                tensor = graph.get_tensor_by_name(tensors[key])
                yield f"  {side} {key}: {tensor.dtype.base_dtype.name} {shown(tensor.shape)}"


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _defaults(network: Network, chosen: Signatures) -> Iterator[str]:
    """A switch that is left at its default is easy to overlook, and may say that the model is training."""
    fed = {producer(tensor) for signature in chosen.values() for tensor in signature.inputs.values()}
    for node in network.among(_kept(network, chosen) - fed, ["PlaceholderWithDefault"]):
        default = network.maker(node.input[0])
        value = tf.make_ndarray(default.attr["value"].tensor) if default.op == "Const" else None
        shown_value = f" {value}" if value is not None and value.size == 1 else ""
        yield f"Note: {node.name} keeps its default{shown_value}. --set fixes another value, --inputs leaves it open."


def _batch_statistics(network: Network, pruned: Network) -> Iterator[str]:
    """A batch norm that is built for training reads no moving average, and pruning removes its updates too."""
    dropped = network.among(set(network.nodes) - set(pruned.nodes), net.VARIABLES)
    means = (re.fullmatch(r"(.+)/moving_mean(/part_0)?", node.name) for node in dropped)
    scopes = [mean[1] for mean in means if mean and any(name.startswith(f"{mean[1]}/") for name in pruned.nodes)]
    if scopes:
        yield (
            f"Note: batch norm is in training mode in {_few(scopes)}: each answer depends on the rest of its batch. "
            "Switch that off with --set, or pass a graph that is built for inference with --graph."
        )


def _notes(request: Request, pruned: Network, expected: Dict[str, Answer], changed: List[str]) -> Iterator[str]:
    if changed:
        yield f"Note: a call changes {_few(changed)}, as in the original. Is the model still in training mode?"
    varying = sorted({key for answer in expected.values() for key in answer.varying})
    if varying:
        if request.format == "savedmodel":
            yield f"Note: random ops decide {_few(varying)}. For the check, both sides drew the same numbers."
        else:
            yield f"Note: random ops decide {_few(varying)}. Their values were not compared: this runtime draws others."
        dropouts = [name for name in pruned.nodes if "dropout" in name.lower() and pruned.nodes[name].op == "Const"]
        for knob, off in (("rate", 0), ("keep_prob", 1)):
            if any(name.endswith(f"/{knob}") for name in dropouts):
                yield f"Note: dropout is on. --set '*dropout*/{knob}={off}' switches it off."


def _check_converter(request: Request) -> None:
    if request.format != "savedmodel" and len(request.signatures) > 1:
        raise errors.InvalidValueError(f"--format {request.format} takes one --signature.")
    if request.format == "onnx" and not all(map(importlib.util.find_spec, ("tf2onnx", "onnxruntime"))):
        raise errors.UnsupportedImportError("--format onnx needs the extra `onnx`: pip install tf2onnx onnxruntime")


def _check_size(request: Request, pruned: Network) -> None:
    variables = pruned.among(pruned.nodes, net.VARIABLES)
    size = sum(
        (tf.TensorShape(node.attr["shape"].shape).num_elements() or 0) * tf.as_dtype(node.attr["dtype"].type).size
        for node in variables
    )
    if request.format != "savedmodel" and size > sources.MAX_BYTES:
        raise errors.UnsupportedError(f"the weights are over 2 GB, the limit of {request.format}. Export a SavedModel.")


def export(request: Request, environment: Mapping[str, str]) -> List[str]:
    """Returns the lines of the report. `environment` is for the process that checks the result."""
    _refuse_to_overwrite(request.new)
    _check_converter(request)
    source = sources.read(request.old, request.graph, request.tags)
    try:
        network, chosen = _prepare(request, source)
        pruned = _prune(request, network, chosen)
        _check_size(request, pruned)
        notes = [*_defaults(network, chosen), *_batch_statistics(network, pruned)]
        original = _original(source, network, pruned, chosen)
    except errors.Error:
        raise
    except (ValueError, tf.errors.OpError) as error:
        raise errors.InvalidValueError(f"TensorFlow refuses the graph: {cause(error)}") from error
    given = samples.read(request.sample, chosen, original.graph) if request.sample else {name: {} for name in chosen}
    with original.session() as session:
        contents = original.contents(session)
    files.refuse_other_uses(pruned, source, contents)
    keys = [contents[table.name][0] for table in pruned.among(pruned.nodes, net.TABLES)]
    words = sorted({word for each in keys if each.dtype == object for word in each.flat})
    expected = {name: answers.of(original, signature, given[name], words) for name, signature in chosen.items()}
    changed = writing.written(pruned)
    notes += _notes(request, pruned, expected, changed)
    summary = f"{len(pruned.nodes):,} of {len(source.meta_graph.graph_def.node):,} nodes"
    with _staged(request.new) as new:
        folder = new if request.format == "savedmodel" else new.with_name("saved_model")
        if request.format == "savedmodel":
            writing.keep_from_fusing(pruned)
        writing.write(pruned, chosen, contents, source, folder)
        del contents
        steps = _steps(request, folder, new, expected, original.is_random, bool(changed))
        results = checking.in_plain_process([step[:2] for step in steps], new.parent, environment)
        verdicts = checking.judge(steps, results, expected, request.tolerance)
    drawn = sorted({key for name in chosen for key in chosen[name].inputs if key not in given[name]})
    inputs = f"{request.sample}{f' and seeded {_few(drawn)}' if drawn else ''}" if request.sample else "seeded inputs"
    return [
        f"Wrote {request.new} from {request.old if source.folder else source.checkpoint or request.old}: {summary}.",
        *_described(original.graph, chosen),
        f"Checked against the original on {inputs}, in a process without tf1compat:",
        *verdicts,
        *notes,
    ]
