"""Has Python's own file functions work on the sandbox's files."""

import errno
import functools
import io
import os
import stat
import sys

from . import files

MYPY = False
if MYPY:
    from typing import Any, Callable, Iterator, List, Optional, Tuple, Union  # noqa: F401

    #: The function that is stood in for. What it takes besides paths, and what it returns, is passed on unread.
    Plain = Callable[..., Any]

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_GET_PATH_ON_MACOS = 50


@files.on_real_files
def path_of(descriptor):
    # type: (int) -> str
    """The name of an open file or folder, or "" if it has none."""
    try:
        if sys.platform == "darwin":
            return files.text(__import__("fcntl").fcntl(descriptor, _GET_PATH_ON_MACOS, b"\0" * 1024).rstrip(b"\0"))
        path = os.readlink("/proc/self/fd/%d" % descriptor)
    except EnvironmentError:
        return ""
    return path if os.path.isabs(path) and os.path.lexists(path) else ""


class _Hook(object):
    """Stands in for a function that takes paths. Like a built-in, it does not turn into a method.

    `replacement` is given the paths that were relative to a descriptor in full. With `takes_descriptors`, it is also
    called for an open file in place of a path.
    """

    def __init__(self, plain, replacement, takes_descriptors=False):
        # type: (Plain, Plain, bool) -> None
        functools.update_wrapper(self, plain, ("__name__", "__doc__"), ())
        self._plain, self._replacement, self._takes_descriptors = plain, replacement, takes_descriptors

    def __reduce__(self):
        # type: () -> Tuple[object, ...]
        return _find_hook, (self._plain.__name__,)

    def __call__(self, *arguments, **options):
        # type: (*Any, **Any) -> Any
        if files.is_looking_through():
            return self._plain(*arguments, **options)
        arguments += tuple(options.pop(name) for name in ("file", "path", "src", "dst") if name in options)
        if not arguments and self._plain.__name__ in ("listdir", "scandir"):
            arguments = (os.curdir,)
        is_descriptor = self._takes_descriptors and bool(arguments) and isinstance(arguments[0], int)
        if not (is_descriptor and path_of(arguments[0]) or arguments and files.is_path(arguments[0])):
            return self._plain(*arguments, **options)
        paths, is_symlink = list(arguments), self._plain.__name__ == "symlink"
        for name, position in (("dir_fd", int(is_symlink)), ("src_dir_fd", 0), ("dst_dir_fd", 1)):
            if options.get(name) is not None:
                if not path_of(options[name]):
                    # The folder is gone, or this system cannot tell which it is.
                    raise files.error(errno.ENOENT, files.text(paths[position]))
                paths[position] = os.path.join(path_of(options.pop(name)), files.text(paths[position]))
        try:
            return self._replacement(self._plain, *paths, **options)
        except EnvironmentError as error:
            if "tf1compat-sandbox-" in str(error.filename) and not is_descriptor:
                error.filename = getattr(os, "fspath", str)(arguments[0])
            raise


def _find_hook(name):
    # type: (str) -> object
    """Scripts hand `os.remove` to a pool of processes, which pickles it."""
    return getattr(io if name == "open" else os, name)


def _in_place_of(path, found):
    # type: (files.AnyPath, str) -> files.AnyPath
    return path if found == files.text(path) else found


def to_open(path, mode):
    # type: (files.AnyPath, str) -> files.AnyPath
    name = files.text(path)
    if "x" in mode:
        return _in_place_of(path, files.to_create(name))
    is_writing = set(mode) & set("wa+")
    return _in_place_of(path, files.to_write(name, keep="w" not in mode) if is_writing else files.to_read(name))


def _open(plain, path, mode="r", *arguments, **options):
    # type: (Plain, files.AnyPath, str, *object, **object) -> object
    # An opener goes through os.open.
    found = path if options.get("opener") else to_open(path, mode)
    file = plain(found, mode, *arguments, **options)
    raw = getattr(getattr(file, "buffer", file), "raw", file)
    if found is not path and isinstance(raw, io.FileIO):
        raw.name = getattr(os, "fspath", files.text)(path)
    return file


def _file_class(plain):
    # type: (Any) -> type
    """A subclass that opens the sandbox's file, and of which every file of the plain class counts as an instance."""

    def start(self, file, mode="r", *arguments, **options):
        # type: (object, files.AnyPath, str, *object, **object) -> None
        is_ours = files.is_path(file) and not files.is_looking_through() and not options.get("opener")
        plain.__init__(self, to_open(file, mode) if is_ours else file, mode, *arguments, **options)

    def is_instance(cls, value):
        # type: (type, object) -> bool
        return isinstance(value, plain) if cls is hooked else type.__instancecheck__(cls, value)

    # Derived from the metaclass of io's abstract classes, so that a class can still inherit from both.
    kind = type("FileClass", (type(io.IOBase),), {"__instancecheck__": is_instance})
    hooked = kind(plain.__name__, (plain,), {"__init__": start, "__module__": plain.__module__})  # type: type
    return hooked


def _open_descriptor(plain, path, flags, *arguments, **options):
    # type: (Plain, files.AnyPath, int, *object, **object) -> object
    name, follow = files.text(path), not flags & getattr(os, "O_NOFOLLOW", 0)
    if flags & os.O_CREAT and flags & os.O_EXCL:
        found = files.to_create(name)
    elif flags & _WRITING:
        found = files.to_write(name, keep=not (flags & os.O_TRUNC and follow), follow=follow)
    else:
        found = files.to_read(name) if follow else files.to_inspect(name, follow)
    return plain(_in_place_of(path, found), flags, *arguments, **options)


def _follows(plain, follow_symlinks=True, **others):
    # type: (Plain, object, **object) -> bool
    return bool(follow_symlinks) and plain.__name__ not in ("lstat", "readlink", "lchmod", "lchown", "lchflags")


def _inspect(plain, path, *arguments, **options):
    # type: (Plain, files.AnyPath, *object, **object) -> object
    found = files.to_inspect(files.text(path), _follows(plain, **options))
    return plain(_in_place_of(path, found), *arguments, **options)


def _amend(plain, path, *arguments, **options):
    # type: (Plain, Union[files.AnyPath, int], *object, **object) -> object
    name = path_of(path) if isinstance(path, int) else files.text(path)
    found = files.to_amend(name, _follows(plain, **options))
    if found is None or found == name:
        return found and plain(path, *arguments, **options)
    by_name = getattr(os, plain.__name__[1:]) if plain.__name__ in ("fchmod", "fchown") else plain
    return by_name(found, *arguments, **options)


def _truncate(plain, path, *arguments, **options):
    # type: (Plain, files.AnyPath, *object, **object) -> object
    os.stat(path)
    return plain(files.to_write(files.text(path), keep=True), *arguments, **options)


def _create(plain, path, *arguments, **options):
    # type: (Plain, files.AnyPath, *object, **object) -> object
    return plain(files.to_create(files.text(path)), *arguments, **options)


def _symlink(plain, source, target, *arguments, **options):
    # type: (Plain, files.AnyPath, files.AnyPath, *object, **object) -> object
    return plain(source, files.to_create(files.text(target)), *arguments, **options)


def _link(plain, source, target, **options):
    # type: (Plain, files.AnyPath, files.AnyPath, **object) -> None
    files.link(files.text(source), files.text(target), functools.partial(plain, **options))


def _list(plain, path):
    # type: (Plain, Union[files.AnyPath, int]) -> List[Any]
    names = files.names_in(path_of(path) if isinstance(path, int) else files.text(path))
    if bytes is str:
        return names if isinstance(path, str) else [files.encoded(name).decode("utf-8", "replace") for name in names]
    return list(map(files.encoded, names)) if isinstance(path, bytes) else names


class _Entry(object):
    """An `os.DirEntry` that asks the sandbox."""

    def __init__(self, name, path, full_path):
        # type: (str, str, str) -> None
        self.name, self.path = name, path
        self.stat = lambda follow_symlinks=True: os.stat(full_path, follow_symlinks=follow_symlinks)
        self.inode = lambda: os.lstat(full_path).st_ino
        self.is_file = lambda follow_symlinks=True: self._is(stat.S_ISREG, follow_symlinks)
        self.is_dir = lambda follow_symlinks=True: self._is(stat.S_ISDIR, follow_symlinks)
        self.is_symlink = lambda: self._is(stat.S_ISLNK, False)
        self.is_junction = lambda: False

    def _is(self, kind, follow):
        # type: (Callable[[int], bool], bool) -> bool
        try:
            return kind(self.stat(follow).st_mode)
        except OSError:
            return False

    def __fspath__(self):
        # type: () -> str
        return self.path


class _Scan(object):
    """What `os.scandir` returns."""

    def __init__(self, plain, folder):
        # type: (Plain, Any) -> None
        full = path_of(folder) if isinstance(folder, int) else os.fspath(folder)
        names, name = _list(plain, full), files.text(full)
        listed = plain(folder) if files.is_listed_as_it_is(name) else []
        real = {entry.name: entry for entry in listed if not entry.is_symlink()}
        paths = ((name, os.path.join(full, name)) for name in names)
        entries = (real.get(name) or _Entry(name, name if isinstance(folder, int) else at, at) for name, at in paths)
        self._entries = entries  # type: Iterator[object]

    def __iter__(self):
        # type: () -> _Scan
        return self

    def __next__(self):
        # type: () -> object
        return next(self._entries)

    def close(self, *exception):
        # type: (*object) -> None
        self._entries = iter(())

    __enter__, __exit__ = __iter__, close


def _move(plain, source, target, **descriptors):
    # type: (Plain, files.AnyPath, files.AnyPath, **None) -> None
    files.move(files.text(source), files.text(target))


def install():
    # type: () -> None
    builtins = sys.modules.get("builtins") or sys.modules["__builtin__"]
    replacements = [
        (builtins, "open", _open),
        (io, "open", _open),
        (os, "open", _open_descriptor),
        (os, "stat lstat access listxattr getxattr readlink chdir statvfs", _inspect),
        (os, "chmod chown chflags lchmod lchown lchflags fchmod fchown utime setxattr removexattr", _amend),
        (os, "truncate", _truncate),
        (os, "mkfifo mknod", _create),
        (os, "symlink", _symlink),
        (os, "link", _link),
        (os, "listdir", _list),
        (os, "scandir", _Scan),
        (os, "mkdir", lambda plain, path, mode=0o777, dir_fd=None: files.make_folder(files.text(path), mode)),
        (os, "remove unlink", lambda plain, path, dir_fd=None: files.remove_file(files.text(path))),
        (os, "rmdir", lambda plain, path, dir_fd=None: files.remove_folder(files.text(path))),
        (os, "rename replace", _move),
    ]  # type: List[Tuple[object, str, Plain]]
    abilities = [getattr(os, name) for name in dir(os) if name.startswith("supports_") and "environ" not in name]
    for module, names, replacement in replacements:
        for name in filter(functools.partial(hasattr, module), names.split()):
            plain = getattr(module, name)
            hook = _Hook(plain, replacement, takes_descriptors=replacement in (_amend, _list, _Scan))
            setattr(module, name, hook)
            for functions in abilities:
                if plain in functions:
                    functions.add(hook)
    # Some modules that are loaded by now have kept `open` under another name.
    for module_name, name in (("bz2", "_builtin_open"), ("tarfile", "bltn_open"), ("tokenize", "_builtin_open")):
        if hasattr(sys.modules.get(module_name), name):
            setattr(sys.modules[module_name], name, builtins.open)
    if not files.rules.is_all_covered:
        for module, name in ((io, "FileIO"), (builtins, "file")):
            if hasattr(module, name):
                setattr(module, name, _file_class(getattr(module, name)))
    # Before Python 3.11, pathlib keeps references of its own. A .pth file may have imported it already.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name, kept in list(vars(accessor).items()) if accessor else []:
        for candidate in (getattr(os, name.replace("link_to", "link"), None), getattr(io, name, None)):
            if isinstance(candidate, _Hook) and candidate._plain is kept:
                setattr(accessor, name, candidate)
