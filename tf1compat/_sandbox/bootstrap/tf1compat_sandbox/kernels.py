"""Has the kernels that open files work on the sandbox's, by changing the paths that reach them."""

import functools
import importlib
import os
import re
import weakref

from . import files, programs
from .files import is_path

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, List, MutableMapping, Set, Tuple  # noqa: F401

    from tf1compat._types import Feeds, Fetches, Graph, Op, Session, TensorLike  # noqa: F401

    #: A module of TensorFlow's, whose members depend on the release.
    Module = Any
    Translation = Callable[[files.AnyPath], files.AnyPath]

_SHARD_FOLDER = re.compile(r"_temp(_[0-9a-f]{32})?$")


def is_remote(path):
    # type: (files.AnyPath) -> bool
    return "://" in files.text(path) and not files.text(path).startswith("file://")


def local(path):
    # type: (files.AnyPath) -> str
    """A path that is about to be changed, as Python spells it."""
    name = files.text(path)
    if is_remote(name):
        raise RuntimeError(
            "tf1compat cannot keep a trial run from changing " + name + ", which is not a local file.\n"
            "Give the script a local output folder."
        )
    return name[len("file://") :] if name.startswith("file://") else name


def to_read(path):
    # type: (files.AnyPath) -> str
    return files.text(path) if is_remote(path) else files.to_read(local(path))


def checkpoint_to_read(prefix):
    # type: (files.AnyPath) -> str
    return files.text(prefix) if is_remote(prefix) else files.prefix_to_read(local(prefix))


def _checkpoint_to_write(prefix):
    # type: (files.AnyPath) -> str
    folder = os.path.dirname(local(prefix))
    if _SHARD_FOLDER.search(folder):
        # The saver removes this folder itself, where it has written it.
        return os.path.join(_checkpoint_to_write(folder), os.path.basename(local(prefix)))
    if folder and not os.path.isdir(folder):
        os.makedirs(folder)
    return files.prefix_to_write(local(prefix))


def _file_to_write(path):
    # type: (files.AnyPath) -> str
    folder = os.path.dirname(local(path))
    if folder and not os.path.isdir(folder):
        os.makedirs(folder)
    return files.to_write(local(path))


def _stream(name):
    # type: (files.AnyPath) -> files.AnyPath
    """`tf.print` appends to a file that is spelled so."""
    return "file://" + files.to_write(local(name), keep=True) if files.text(name).startswith("file://") else name


def _cache(prefix):
    # type: (files.AnyPath) -> files.AnyPath
    """A complete cache is only read. No name means a cache in memory."""
    if not prefix or is_remote(prefix) or os.path.exists(local(prefix) + ".index"):
        return prefix and checkpoint_to_read(prefix)
    return files.prefix_to_write(local(prefix))


def folder_to_discard(path):
    # type: (files.AnyPath) -> str
    """Scripts rely on a summary writer to make their output folder."""
    if local(path) and not os.path.isdir(local(path)):
        os.makedirs(local(path))
    return files.to_discard(local(path))


#: Kernel: the input that holds the path, and what becomes of it.
_KERNELS = {
    "CacheDataset": (1, _cache),
    "CacheDatasetV2": (1, _cache),
    "CreateSummaryFileWriter": (1, folder_to_discard),
    "DatasetToTFRecord": (1, _file_to_write),
    "ExperimentalDatasetToTFRecord": (1, _file_to_write),
    "MergeV2Checkpoints": (1, _checkpoint_to_write),
    "ReadFile": (0, to_read),
    "Restore": (0, checkpoint_to_read),
    "RestoreSlice": (0, checkpoint_to_read),
    "RestoreV2": (0, checkpoint_to_read),
    "Save": (0, _checkpoint_to_write),
    "SaveSlices": (0, _checkpoint_to_write),
    "SaveV2": (0, _checkpoint_to_write),
    "WriteFile": (0, _file_to_write),
}  # type: Dict[str, Tuple[int, Translation]]
#: The function that runs a kernel eagerly: the position and name of each path argument, and what becomes of it.
_EAGER_KERNELS = {
    "cache_dataset": [(1, "filename", _cache)],
    "cache_dataset_v2": [(1, "filename", _cache)],
    "create_summary_file_writer": [(1, "logdir", folder_to_discard)],
    "dataset_to_tf_record": [(1, "filename", _file_to_write)],
    "experimental_dataset_to_tf_record": [(1, "filename", _file_to_write)],
    "merge_v2_checkpoints": [
        (0, "checkpoint_prefixes", _checkpoint_to_write),
        (1, "destination_prefix", _checkpoint_to_write),
    ],
    "print_v2": [(1, "output_stream", _stream)],
    "read_file": [(0, "filename", to_read)],
    "restore_v2": [(0, "prefix", checkpoint_to_read)],
    "save_v2": [(0, "prefix", _checkpoint_to_write)],
    "write_file": [(0, "filename", _file_to_write)],
}  # type: Dict[str, List[Tuple[int, str, Translation]]]
_found = weakref.WeakKeyDictionary()  # type: MutableMapping[Graph, Dict[object, List[Tuple[str, Translation]]]]


def _names(fetches):
    # type: (Fetches) -> List[str]
    if isinstance(fetches, (list, tuple, dict)):
        items = fetches.values() if isinstance(fetches, dict) else fetches
        return [name for item in items for name in _names(item)]
    name = getattr(fetches, "name", fetches)  # type: Any
    return [files.text(name).partition(":")[0]] if is_path(name) else []


def _upstream(ops, with_control):
    # type: (Iterable[Op], bool) -> Set[Op]
    seen, waiting = set(), list(ops)
    while waiting:
        op = waiting.pop()
        if op not in seen:
            seen.add(op)
            waiting += [tensor.op for tensor in op.inputs] + (op.control_inputs if with_control else [])
    return seen


def _path_inputs(graph, fetches):
    # type: (Graph, Fetches) -> List[Tuple[str, Translation]]
    """(name of a tensor that holds a path, what becomes of it) for each kernel that running `fetches` involves."""
    key, known = tuple(_names(fetches)), _found.setdefault(graph, {})
    if key not in known:
        try:
            ops = _upstream(map(graph.get_operation_by_name, key), with_control=True)
        except KeyError:
            return []
        kernels = [(op, _KERNELS[op.type]) for op in ops if op.type in _KERNELS]
        inputs = [(op.inputs[position], translate) for op, (position, translate) in kernels]
        # A cache's constant was seen to when the op was made.
        known[key] = [(path.name, how) for path, how in inputs if not (how is _cache and path.op.type == "Const")]
    return known[key]


def _run(plain, session, fetches, feed_dict=None, *arguments, **options):
    # type: (Callable[..., Any], Session, Fetches, Feeds, *object, **object) -> object
    paths = _path_inputs(session.graph, fetches)
    if not paths:
        return plain(session, fetches, feed_dict, *arguments, **options)
    given, feeds, originals = dict(feed_dict or {}), dict(feed_dict or {}), {}
    fed = {_names(key)[0]: key for key, value in given.items() if is_path(value)}
    for name, translate in paths:
        tensor = session.graph.get_tensor_by_name(name)
        if translate is to_read and tensor.op.name not in fed:
            continue  # To compute the name once more might use up an input.
        # A saver makes the names of its shards from the one prefix that it is fed.
        keys = [fed[op.name] for op in _upstream([tensor.op], with_control=False) if op.name in fed]
        sources = [(key, given[key]) for key in keys] or [(tensor, None)]
        for key, path in sources:
            if path is None:
                before = _upstream([tensor.op], with_control=True)
                if any(op.type in _KERNELS and op.type != "ReadFile" for op in before):
                    if files.rules.is_all_covered:
                        continue
                    raise RuntimeError(
                        "tf1compat cannot tell which file " + name + " names without writing it.\n"
                        "Save with tf.train.Saver.save, or feed the path."
                    )
                path = plain(session, tensor, feed_dict)
            if is_path(path) and translate(path) != files.text(path):
                feeds[key] = translate(path)
                originals[files.text(feeds[key])] = files.text(path)
    result = plain(session, fetches, feeds, *arguments, **options)
    # A saver answers with the path that it has written.
    for changed, original in originals.items():
        if isinstance(result, bytes) and files.text(result).startswith(changed):
            return getattr(os, "fsencode", str)(original + files.text(result)[len(changed) :])
    return result


def patch_sessions(module):
    # type: (Module) -> None
    def plain(*arguments, **options):
        # type: (*Any, **Any) -> Any
        return module.BaseSession.run(*arguments, **options)

    def run(*arguments, **options):
        # type: (*Any, **Any) -> Any
        return _run(plain, *arguments, **options)

    # On the subclasses, to stay outside whatever wraps BaseSession.run later.
    module.Session.run = module.InteractiveSession.run = run


def _translated(paths, translate):
    # type: (TensorLike, Translation) -> TensorLike
    """A path, a list of them or a tensor of either. A tensor whose value is not known yet stays as it is."""
    value = paths
    if hasattr(paths, "dtype") and not is_path(paths):
        value = importlib.import_module("tensorflow.python.framework.tensor_util").constant_value(paths)
        value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (list, tuple)):
        return [_translated(item, translate) for item in value]
    return translate(value) if is_path(value) and translate(value) != files.text(value) else paths


def _literals(path):
    # type: (TensorLike) -> List[str]
    """The texts that a path is put together from, one of which is likely its folder."""
    values = [path]
    if hasattr(path, "op"):
        constants = [op for op in _upstream([path.op], with_control=False) if op.type == "Const"]
        values = [text for op in constants for text in op.get_attr("value").string_val[:1]]
    texts = [files.text(value) for value in values if is_path(value) and not is_remote(value)]
    return [local(text) for text in texts if text and "\0" not in text]


def _with_translated_paths(module, plain, inputs):
    # type: (Module, Callable[..., object], List[Tuple[int, str, Translation]]) -> Callable[..., object]
    # Before 1.7 there is only the graph.
    is_eager = getattr(module._context, "executing_eagerly", lambda: False)

    @functools.wraps(plain)
    def call(*arguments, **options):
        # type: (*object, **object) -> object
        given = list(arguments)
        for position, name, translate in inputs:
            # A one-shot iterator keeps its dataset in a function, where no feed reaches it.
            if translate in (_cache, _stream) or is_eager():
                if position < len(given):
                    given[position] = _translated(given[position], translate)
                elif name in options:
                    options[name] = _translated(options[name], translate)
            elif translate is _file_to_write:
                # Nor does one reach an op of any other function, or of Keras's.
                programs.watch(_literals(given[position] if position < len(given) else options.get(name)))
        return plain(*given, **options)

    return call


def patch_op_functions(module):
    # type: (Module) -> None
    for name, inputs in _EAGER_KERNELS.items():
        if hasattr(module, name):
            setattr(module, name, _with_translated_paths(module, getattr(module, name), inputs))


def patch_constants(module):
    # type: (Module) -> None
    """A dataset or a table is given the name of its file as a constant. The script may just have rewritten it."""
    plain = module.make_tensor_proto

    def rewritten(value):
        # type: (Any) -> Any
        if not isinstance(value, (bytes, type(b"".decode()))) or len(value) > 1024 or "\0" in files.text(value):
            return value
        try:
            found = files.to_inspect(files.text(value)) if files.on_real_files(os.path.isfile)(value) else value
        except (ValueError, OSError):
            return value
        return found if found != files.text(value) and os.path.isfile(found) else value

    @functools.wraps(plain)
    def make(values, *arguments, **options):
        # type: (Any, *Any, **Any) -> Any
        is_short_list = type(values) is list and len(values) <= 4096
        return plain(
            [rewritten(item) for item in values] if is_short_list else rewritten(values), *arguments, **options
        )

    module.make_tensor_proto = make
