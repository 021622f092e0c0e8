"""Has Python's own file functions work on the sandbox's files."""

import functools
import io
import os
import shutil
import sys

from . import files

MYPY = False
if MYPY:
    from typing import Any, Callable, List  # noqa: F401

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def is_path(value):
    # type: (Any) -> bool
    return isinstance(value, (bytes, type(b"".decode()))) or hasattr(value, "__fspath__")


class _Hook(object):
    """Stands in for a function whose first argument is a path. Like a built-in, it does not turn into a method."""

    def __init__(self, plain, replacement):
        # type: (Any, Callable[..., Any]) -> None
        functools.update_wrapper(self, plain, ("__name__", "__doc__"), ())
        self._plain, self._replacement = plain, replacement

    def __call__(self, *arguments, **options):
        # type: (*Any, **Any) -> Any
        if not arguments:
            arguments = tuple(options.pop(name) for name in ("file", "path", "src", "dst") if name in options)
        is_relative_to_descriptor = any(name.endswith("dir_fd") and options[name] is not None for name in options)
        if files.is_looking_through() or not arguments or not is_path(arguments[0]) or is_relative_to_descriptor:
            return self._plain(*arguments, **options)
        try:
            return self._replacement(self._plain, *arguments, **options)
        except EnvironmentError as error:
            if "tf1compat-sandbox-" in str(error.filename):
                error.filename = getattr(os, "fspath", str)(arguments[0])
            raise


def _in_place_of(path, found):
    # type: (Any, str) -> Any
    return path if found == files.text(path) else found


def _open(plain, path, mode="r", *arguments, **options):
    # type: (Any, Any, str, *Any, **Any) -> Any
    if options.get("opener"):
        # The opener goes through os.open.
        found = files.text(path)
    elif set(mode) & set("wax+"):
        found = files.to_write(files.text(path), keep="w" not in mode)
    else:
        found = files.to_read(files.text(path))
    return plain(_in_place_of(path, found), mode, *arguments, **options)


def _open_descriptor(plain, path, flags, *arguments, **options):
    # type: (Any, Any, int, *Any, **Any) -> Any
    name = files.text(path)
    found = files.to_write(name, keep=not flags & os.O_TRUNC) if flags & _WRITING else files.to_read(name)
    return plain(found, flags, *arguments, **options)


def _inspect(plain, path, *arguments, **options):
    # type: (Any, Any, *Any, **Any) -> Any
    follow = options.get("follow_symlinks", plain.__name__ != "lstat")
    return plain(files.to_read(files.text(path), follow), *arguments, **options)


def _amend(plain, path, *arguments, **options):
    # type: (Any, Any, *Any, **Any) -> Any
    return plain(files.to_write(files.text(path), keep=True), *arguments, **options)


def _symlink(plain, source, target, *arguments, **options):
    # type: (Any, Any, Any, *Any, **Any) -> Any
    return plain(source, files.to_write(files.text(target), keep=True, follow=False), *arguments, **options)


def _list(plain, path):
    # type: (Any, Any) -> List[Any]
    names = files.names_in(files.text(path))
    return [os.fsencode(name) for name in names] if isinstance(path, bytes) and bytes is not str else names


class _Entry(object):
    """An `os.DirEntry` of a file that the script has written."""

    def __init__(self, folder, name):
        # type: (Any, Any) -> None
        self.name, self.path = name, os.path.join(folder, name)
        self.is_file = lambda follow_symlinks=True: True
        self.is_dir = self.is_symlink = self.is_junction = lambda follow_symlinks=True: False
        self.stat = lambda follow_symlinks=True: os.stat(self.path)

    def __fspath__(self):
        # type: () -> Any
        return self.path


class _Scan(object):
    """What `os.scandir` returns."""

    def __init__(self, plain, folder):
        # type: (Any, Any) -> None
        names = _list(plain, folder)
        real = {entry.name: entry for entry in plain(folder)}
        self._entries = iter([real.get(name) or _Entry(folder, name) for name in names])

    def __iter__(self):
        # type: () -> Any
        return self

    def __next__(self):
        # type: () -> Any
        return next(self._entries)

    def close(self, *exception):
        # type: (*Any) -> None
        self._entries = iter(())

    __enter__, __exit__ = __iter__, close


def _remove_tree(plain, path, ignore_errors=False, onerror=None, onexc=None, dir_fd=None):
    # type: (Any, Any, bool, Any, Any, None) -> None
    try:
        files.remove_tree(files.text(path))
    except OSError as error:
        if ignore_errors:
            return
        if not (onexc or onerror):
            raise
        (onexc or onerror)(os.lstat, path, error if onexc else sys.exc_info())


def _move(plain, source, dst, **descriptors):
    # type: (Any, Any, Any, **None) -> None
    files.move(files.text(source), files.text(dst))


def install():
    # type: () -> None
    builtins = sys.modules.get("builtins") or sys.modules["__builtin__"]
    replacements = [
        (builtins, "open", _open),
        (io, "open", _open),
        (os, "open", _open_descriptor),
        (os, "stat lstat access listxattr getxattr", _inspect),
        (os, "chmod truncate utime setxattr", _amend),
        (os, "symlink", _symlink),
        (os, "link", lambda plain, source, target, **options: shutil.copy2(source, target)),
        (os, "listdir", _list),
        (os, "scandir", _Scan),
        (os, "mkdir", lambda plain, path, mode=0o777, dir_fd=None: files.make_folder(files.text(path), mode)),
        (os, "remove unlink", lambda plain, path, dir_fd=None: files.remove_file(files.text(path))),
        (os, "rmdir", lambda plain, path, dir_fd=None: files.remove_folder(files.text(path))),
        (os, "rename replace", _move),
        (shutil, "rmtree", _remove_tree),
    ]  # type: List[Any]
    for module, names, replacement in replacements:
        for name in names.split():
            if hasattr(module, name):
                setattr(module, name, _Hook(getattr(module, name), replacement))
    # Before Python 3.11, pathlib keeps references of its own. A .pth file may have imported it already.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name, kept in list(vars(accessor).items()) if accessor else []:
        for hook in (getattr(os, name, None), getattr(io, name, None)):
            if isinstance(hook, _Hook) and hook._plain is kept:
                setattr(accessor, name, hook)
