"""Has the libraries that open files from C, TensorFlow, h5py and SQLite, work on the sandbox's files."""

import errno
import functools
import glob
import importlib
import os
import re
import sys

from . import files, kernels, programs, python_hooks
from .files import is_path

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Set  # noqa: F401

    from .kernels import Module  # noqa: F401

_PLACE_OF_FACTORY = 5
_FILE_FUNCTIONS = (
    "copy create_dir delete_file delete_recursively file_exists get_matching_files is_directory list_directory "
    "recursive_create_dir rename stat"
).split()
_ATTACHES = re.compile(r"""\b(?:attach(?:\s+database)?|vacuum\b.*?\binto)\s*(['"])(.+?)\1""", re.IGNORECASE)


def _map_argument(owner, name, position, keyword, translate):
    # type: (object, str, int, str, Callable[[str], str]) -> None
    """Has the function `owner.name`, if there is one, take one of its arguments through `translate`."""
    plain = getattr(owner, name, None)
    if plain is None:
        return

    def call(*arguments, **options):
        # type: (*Any, **Any) -> Any
        if len(arguments) > position and is_path(arguments[position]):
            arguments = arguments[:position] + (translate(files.text(arguments[position])),) + arguments[position + 1 :]
        elif is_path(options.get(keyword)):
            options[keyword] = translate(files.text(options[keyword]))
        return plain(*arguments, **options)

    setattr(owner, name, functools.wraps(plain)(call))


def _make_folders(path):
    # type: (str) -> None
    if path and not os.path.isdir(path):
        os.makedirs(path)


def _make_folder(path):
    # type: (str) -> None
    if not os.path.isdir(path):
        os.mkdir(path)


def _through_v2(module, name):
    # type: (Module, str) -> None
    """Before 1.13 there is no `name_v2`. This makes one, and has `name` call it, as it does in later releases."""
    plain = getattr(module, name)
    parameters = plain.__code__.co_varnames[: plain.__code__.co_argcount]

    @functools.wraps(plain)
    def call(*arguments, **options):
        # type: (*Any, **Any) -> Any
        named = [options.pop(parameter) for parameter in parameters[len(arguments) :] if parameter in options]
        return getattr(module, name + "_v2")(*(list(arguments) + named), **options)

    setattr(module, name + "_v2", plain)
    setattr(module, name, call)


def _patch_file_io(module):
    # type: (Module) -> None
    for name in _FILE_FUNCTIONS:
        if not hasattr(module, name + "_v2"):
            _through_v2(module, name)
    failures = {errno.ENOENT: module.errors.NotFoundError, errno.EEXIST: module.errors.AlreadyExistsError}
    plain_copy = module.copy_v2

    def replace(name, replacement):
        # type: (str, Callable[..., Any]) -> None
        def call(*arguments, **options):
            # type: (*Any, **Any) -> Any
            try:
                return replacement(*arguments, **options)
            except OSError as error:
                failure = failures.get(error.errno or 0, module.errors.FailedPreconditionError)(None, None, str(error))
            raise failure

        setattr(module, name, functools.wraps(getattr(module, name))(call))

    def vacant(path, overwrite):
        # type: (files.AnyPath, bool) -> str
        if not overwrite and os.path.exists(kernels.local(path)):
            raise OSError(errno.EEXIST, "file already exists", path)
        return kernels.local(path)

    def copy(src, dst, overwrite=False):
        # type: (files.AnyPath, files.AnyPath, bool) -> None
        plain_copy(kernels.to_read(src), files.to_write(vacant(dst, overwrite)), True)

    plain_list, plain_match = module.list_directory_v2, module.get_matching_files_v2

    def match(pattern):
        # type: (Any) -> List[str]
        if not is_path(pattern):
            return [path for single in pattern for path in match(single)]
        found = plain_match(pattern)
        if kernels.is_remote(pattern):
            return found
        # TensorFlow's own order and spelling, for the files that it can see.
        seen = {os.path.normpath(path): path for path in found}
        found = [path for path in found if os.path.exists(kernels.local(path))]
        return found + [path for path in glob.glob(kernels.local(pattern)) if os.path.normpath(path) not in seen]

    replace("copy_v2", copy)
    replace("rename_v2", lambda src, dst, overwrite=False: files.move(kernels.local(src), vacant(dst, overwrite)))
    replace("delete_file_v2", lambda path: files.remove_file(kernels.local(path)))
    replace("delete_recursively_v2", lambda path: files.remove_tree(kernels.local(path)))
    replace("create_dir_v2", lambda path: _make_folder(kernels.local(path)))
    replace("recursive_create_dir_v2", lambda path: _make_folders(kernels.local(path)))
    replace("get_matching_files_v2", match)
    replace("list_directory_v2", lambda path: (plain_list if kernels.is_remote(path) else os.listdir)(files.text(path)))
    for name in ("file_exists_v2", "is_directory_v2", "stat_v2"):
        _map_argument(module, name, 0, "path", kernels.to_read)
    _open_elsewhere(module.FileIO, "_preread_check", "_read_buf")
    _open_elsewhere(module.FileIO, "_prewrite_check", "_writable_file")


def _open_elsewhere(file_class, opener, handle):
    # type: (Any, str, str) -> None
    """A FileIO opens its file on first use, and must go on showing the name that it was given."""
    plain = getattr(file_class, opener)

    def call(file):
        # type: (Any) -> None
        name, mode = file._FileIO__name, files.text(file._FileIO__mode)
        if not getattr(file, handle):
            is_writing = handle == "_writable_file" and file._write_check_passed
            found = files.to_write(kernels.local(name), keep="w" not in mode) if is_writing else kernels.to_read(name)
            file._FileIO__name = found
        try:
            plain(file)
        finally:
            file._FileIO__name = name

    setattr(file_class, opener, call)


def _patch_records(module):
    # type: (Module) -> None
    _map_argument(module.TFRecordWriter, "__init__", 1, "path", lambda path: files.to_write(kernels.local(path)))
    _map_argument(module, "tf_record_iterator", 0, "path", kernels.to_read)


def _patch_events(module):
    # type: (Module) -> None
    plain = module.EventFileWriter.__init__

    def start(writer, logdir, *arguments, **options):
        # type: (Any, Any, *Any, **Any) -> None
        plain(writer, kernels.folder_to_discard(logdir), *arguments, **options)
        writer.get_logdir = lambda: str(logdir)

    module.EventFileWriter.__init__ = start


def _patch_reader(module):
    # type: (Module) -> None
    _map_argument(module, "NewCheckpointReader", 0, "filepattern", kernels.checkpoint_to_read)


def _patch_hdf5(module):
    # type: (Module) -> None
    plain = module.File.__init__

    def start(file, name, mode=None, *arguments, **options):
        # type: (Any, Any, Any, *Any, **Any) -> None
        if is_path(name):
            # Before h5py 3, no mode meant "append".
            default = "a" if sys.modules["h5py"].__version__.startswith("2.") else "r"
            name = python_hooks.to_open(name, (mode or default).replace("w-", "x"))
        plain(file, name, *((mode,) if mode else ()) + arguments, **options)

    module.File.__init__ = start


def _database(name):
    # type: (str) -> str
    if not name.startswith("file:"):
        return name if name in ("", ":memory:") else files.to_write(name, keep=True)
    urls = importlib.import_module("urllib" if bytes is str else "urllib.parse")
    path, mark, query = name[len("file:") :].partition("?")
    if path in ("", ":memory:") or "mode=memory" in query:
        return name
    path = urls.unquote(path)
    return "file:" + urls.quote(files.to_read(path) if "mode=ro" in query else _database(path)) + mark + query


def _patch_sqlite(module):
    # type: (Module) -> None
    plain_class, plain_connect = module.Connection, module.connect

    def start(connection, *arguments, **options):
        # type: (Any, *Any, **Any) -> None
        plain_class.__init__(connection, *arguments, **options)
        if hasattr(connection, "set_trace_callback"):
            connection.set_trace_callback(_watch_attached)

    def connect(*arguments, **options):
        # type: (*Any, **Any) -> Any
        if len(arguments) <= _PLACE_OF_FACTORY:
            options.setdefault("factory", module.Connection)
        return plain_connect(*arguments, **options)

    module.Connection = type("Connection", (plain_class,), {"__init__": start, "__module__": "sqlite3"})
    module.connect = functools.wraps(plain_connect)(connect)
    _map_argument(module.Connection, "__init__", 1, "database", _database)


def _watch_attached(statement):
    # type: (str) -> None
    """SQLite opens these files by itself. The statement comes with its parameters filled in."""
    for _, name in _ATTACHES.findall(statement):
        programs.watch([re.sub(r"^file:([^?]*).*", r"\1", name)])


_PATCHES = {
    "h5py._hl.files": _patch_hdf5,
    "sqlite3.dbapi2": _patch_sqlite,
    "tensorflow.python.client.session": kernels.patch_sessions,
    "tensorflow.python.framework.tensor_util": kernels.patch_constants,
    "tensorflow.python.lib.io.file_io": _patch_file_io,
    "tensorflow.python.lib.io.tf_record": _patch_records,
    "tensorflow.python.ops.gen_dataset_ops": kernels.patch_op_functions,
    "tensorflow.python.ops.gen_experimental_dataset_ops": kernels.patch_op_functions,
    "tensorflow.python.ops.gen_io_ops": kernels.patch_op_functions,
    "tensorflow.python.ops.gen_logging_ops": kernels.patch_op_functions,
    "tensorflow.python.ops.gen_summary_ops": kernels.patch_op_functions,
    "tensorflow.python.pywrap_tensorflow": _patch_reader,
    "tensorflow.python.summary.writer.event_file_writer": _patch_events,
    "tensorflow.python.training.py_checkpoint_reader": _patch_reader,
}  # type: Dict[str, Callable[[Module], None]]


class _Finder(object):
    """Patches each module as soon as it is loaded, before others copy names from it."""

    def __init__(self):
        # type: () -> None
        self._busy = set()  # type: Set[str]

    def _patch_for(self, name):
        # type: (str) -> Any
        return None if name in self._busy else _PATCHES.get(name.replace("tensorflow_core.", "tensorflow."))

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        patch = self._patch_for(name)
        spec = patch and importlib.import_module("importlib.machinery").PathFinder.find_spec(name, path)
        if spec and spec.loader:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), patch(module))[0]
        return spec

    def find_module(self, name, path=None):
        # type: (str, Any) -> Any
        """Python 2's protocol."""
        return self if self._patch_for(name) else None

    def load_module(self, name):
        # type: (str) -> Any
        patch = self._patch_for(name)
        self._busy.add(name)
        try:
            module = importlib.import_module(name)
        finally:
            self._busy.discard(name)
        patch(module)
        return module


def install():
    # type: () -> None
    sys.meta_path.insert(0, _Finder())
