"""Has the kernels that open files work on the sandbox's, by changing the paths that reach them."""

import functools
import os
import weakref

from . import files
from .python_hooks import is_path

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, List, MutableMapping, Set, Tuple  # noqa: F401


def is_remote(path):
    # type: (Any) -> bool
    return "://" in files.text(path) and not files.text(path).startswith("file://")


def local(path):
    # type: (Any) -> str
    """A path that is about to be changed, as Python spells it."""
    name = files.text(path)
    if is_remote(name):
        raise RuntimeError(
            "tf1compat cannot keep a trial run from changing " + name + ", which is not a local file.\n"
            "Give the script a local output folder."
        )
    return name[len("file://") :] if name.startswith("file://") else name


def to_read(path):
    # type: (Any) -> str
    return path if is_remote(path) else files.to_read(local(path))


def checkpoint_to_read(prefix):
    # type: (Any) -> str
    return prefix if is_remote(prefix) else files.checkpoint_to_read(local(prefix))


def _checkpoint_to_write(prefix):
    # type: (Any) -> str
    folder = os.path.dirname(local(prefix))
    if folder and not os.path.isdir(folder):
        os.makedirs(folder)
    return files.checkpoint_to_write(local(prefix))


#: Kernel: the input that holds the path, and what becomes of it.
_KERNELS = {
    "CreateSummaryFileWriter": (1, lambda path: files.scratch("events")),
    "MergeV2Checkpoints": (1, _checkpoint_to_write),
    "Restore": (0, checkpoint_to_read),
    "RestoreSlice": (0, checkpoint_to_read),
    "RestoreV2": (0, checkpoint_to_read),
    "Save": (0, _checkpoint_to_write),
    "SaveSlices": (0, _checkpoint_to_write),
    "SaveV2": (0, _checkpoint_to_write),
    "WriteFile": (0, lambda path: files.to_write(local(path))),
}  # type: Dict[str, Tuple[int, Callable[[Any], str]]]
_found = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Dict[Any, List[Any]]]


def _names(fetches):
    # type: (Any) -> List[str]
    if isinstance(fetches, (list, tuple, dict)):
        items = fetches.values() if isinstance(fetches, dict) else fetches
        return [name for item in items for name in _names(item)]
    name = getattr(fetches, "name", fetches)
    return [files.text(name).partition(":")[0]] if is_path(name) else []


def _upstream(ops, with_control):
    # type: (Iterable[Any], bool) -> Set[Any]
    seen, waiting = set(), list(ops)
    while waiting:
        op = waiting.pop()
        if op not in seen:
            seen.add(op)
            waiting += [tensor.op for tensor in op.inputs] + (op.control_inputs if with_control else [])
    return seen


def _path_inputs(graph, fetches):
    # type: (Any, Any) -> List[Any]
    """(name of a tensor that holds a path, what becomes of it) for each kernel that running `fetches` involves."""
    key, known = tuple(_names(fetches)), _found.setdefault(graph, {})
    if key not in known:
        try:
            ops = _upstream(map(graph.get_operation_by_name, key), with_control=True)
        except KeyError:
            return []
        kernels = [(op, _KERNELS[op.type]) for op in ops if op.type in _KERNELS]
        known[key] = [(op.inputs[position].name, translate) for op, (position, translate) in kernels]
    return known[key]


def _run(plain, session, fetches, feed_dict=None, *arguments, **options):
    # type: (Any, Any, Any, Any, *Any, **Any) -> Any
    paths = _path_inputs(session.graph, fetches)
    if not paths:
        return plain(session, fetches, feed_dict, *arguments, **options)
    given, feeds, originals = dict(feed_dict or {}), dict(feed_dict or {}), {}
    fed = {_names(key)[0]: key for key, value in given.items() if is_path(value)}
    for name, translate in paths:
        tensor = session.graph.get_tensor_by_name(name)
        # A saver makes the names of its shards from the one prefix that it is fed.
        keys = [fed[op.name] for op in _upstream([tensor.op], with_control=False) if op.name in fed]
        sources = [(key, given[key]) for key in keys] or [(tensor, None)]
        for key, path in sources:
            if path is None:
                if any(op.type in _KERNELS for op in _upstream([tensor.op], with_control=True)):
                    raise RuntimeError(
                        "tf1compat cannot tell which file " + name + " names without writing it.\n"
                        "Save with tf.train.Saver.save, or feed the path."
                    )
                path = plain(session, tensor, feed_dict)
            if is_path(path) and translate(path) != files.text(path):
                feeds[key] = translate(path)
                originals[feeds[key]] = files.text(path)
    result = plain(session, fetches, feeds, *arguments, **options)
    # A saver answers with the path that it has written.
    for changed, original in originals.items():
        if isinstance(result, bytes) and files.text(result).startswith(changed):
            return getattr(os, "fsencode", str)(original + files.text(result)[len(changed) :])
    return result


def patch_sessions(module):
    # type: (Any) -> None
    def plain(*arguments, **options):
        # type: (*Any, **Any) -> Any
        return module.BaseSession.run(*arguments, **options)

    def run(*arguments, **options):
        # type: (*Any, **Any) -> Any
        return _run(plain, *arguments, **options)

    # On the subclasses, to stay outside whatever wraps BaseSession.run later.
    module.Session.run = module.InteractiveSession.run = run


def patch_constants(module):
    # type: (Any) -> None
    """A dataset or a table is given the name of its file as a constant. The script may just have rewritten it."""
    plain = module.make_tensor_proto

    def rewritten(value):
        # type: (Any) -> Any
        if not isinstance(value, (bytes, type(b"".decode()))) or len(value) > 1024 or "\0" in files.text(value):
            return value
        try:
            found = to_read(value) if files.on_real_files(os.path.isfile)(value) else value
        except ValueError:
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
