"""The files as the script sees them.

A file that was there before is never touched: its new content goes under `changed/`, and its removal is a note under
`gone/`. Checkpoints go under `changed/` in any case. Other new files are made where the script wants them, so that
kernels and other programs can read them, with a note under `made/` for whoever cleans up. All of this state is on
disk, because child processes share it.
"""

import errno
import functools
import glob
import hashlib
import os
import re
import shutil
import threading

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List  # noqa: F401

_CHECKPOINT_PART = re.compile(r"(.*)\.(index|meta|data-\d{5}-of-\d{5})(\.tmp\w+)?$")
_CHECKPOINT_LIST = re.compile(r"checkpoint(\.tmp\w+)?$")
_LIBRARIES = (os.sep + "site-packages" + os.sep, os.path.dirname(os.__file__) + os.sep)

_rules = {}  # type: Dict[str, Any]
_thread = threading.local()


def configure(**rules):
    # type: (**Any) -> None
    _rules.update(rules)


def is_looking_through():
    # type: () -> bool
    """Whether this thread is at work for the sandbox, and so must see the real files."""
    return getattr(_thread, "sees_real_files", False)


def on_real_files(function):
    # type: (Callable[..., Any]) -> Callable[..., Any]
    @functools.wraps(function)
    def call(*arguments, **options):
        # type: (*Any, **Any) -> Any
        before, _thread.sees_real_files = is_looking_through(), True
        try:
            return function(*arguments, **options)
        finally:
            _thread.sees_real_files = before

    return call


def text(path):
    # type: (Any) -> str
    if hasattr(os, "fsdecode"):
        return os.fsdecode(path)
    return str(path.encode("utf-8") if isinstance(path, type(b"".decode())) else path)


def _encoded(path):
    # type: (Any) -> bytes
    return getattr(os, "fsencode", text)(path)  # type: ignore[return-value]


def _error(number, path):
    # type: (int, str) -> OSError
    return OSError(number, os.strerror(number), path)


def _resolved(path, follow=True):
    # type: (str, bool) -> str
    folder, name = os.path.split(path.rstrip(os.sep) or path)
    return os.path.realpath(path) if follow or name in ("", ".", "..") else os.path.join(os.path.realpath(folder), name)


def _is_exempt(real):
    # type: (str) -> bool
    folders = (_rules["folder"], _rules["shared"], "/proc", "/sys")
    is_device = os.path.exists(real) and not (os.path.isfile(real) or os.path.isdir(real))
    return is_device or any(folder and (real + os.sep).startswith(text(folder) + os.sep) for folder in folders)


def _copy_of(real):
    # type: (str) -> str
    drive, rest = os.path.splitdrive(real)
    return os.path.join(text(_rules["folder"]), "changed", drive.strip(":\\"), rest.lstrip(os.sep))


def _note(kind, real):
    # type: (str, str) -> str
    return os.path.join(text(_rules["folder"]), kind, hashlib.sha256(_encoded(real)).hexdigest())


def _set_note(kind, real):
    # type: (str, str) -> None
    with open(_note(kind, real), "wb") as note:
        note.write(_encoded(real))


def _has_note(kind, real):
    # type: (str, str) -> bool
    return os.path.exists(_note(kind, real))


def _is_users(real):
    # type: (str) -> bool
    return os.path.lexists(real) and not _has_note("made", real)


def _is_hidden_checkpoint(real):
    # type: (str) -> bool
    folder, name = os.path.split(real)
    if not _rules["hide_checkpoints"] or folder in map(text, _rules["visible"]):
        return False
    part = _CHECKPOINT_PART.match(name)
    if not (part or name == "checkpoint") or not os.path.isfile(real) or not _is_users(real):
        return False
    if part and not any(other.startswith(part.group(1) + ".data-") for other in os.listdir(folder)):
        return False
    with open(os.path.join(_rules["folder"], "hidden"), "ab") as log:
        log.write(_encoded(folder) + b"\0")
    return True


def _make_room(copy):
    # type: (str) -> str
    try:
        os.makedirs(os.path.dirname(copy))
    except OSError as error:
        if error.errno != errno.EEXIST:
            raise
    return copy


@on_real_files
def to_read(path, follow=True):
    # type: (str, bool) -> str
    """Where the content of `path` is. For a file that the script has removed, a path where nothing is."""
    if not path or (any(part in path for part in _LIBRARIES) and not os.path.isfile(_copy_of(path))):
        return path
    real = _resolved(path, follow)
    if os.path.isfile(_copy_of(real)):
        return _copy_of(real)
    return _note("nothing", real) if _has_note("gone", real) or _is_hidden_checkpoint(real) else path


@on_real_files
def to_write(path, keep=False, follow=True):
    # type: (str, bool, bool) -> str
    """Where to write `path`. With `keep`, what it holds now is there already."""
    real = _resolved(path, follow)
    folder, name = os.path.split(real)
    copy = _copy_of(real)
    if os.path.isfile(copy):
        return copy
    if _is_exempt(real) or not os.path.isdir(folder) or os.path.isdir(to_read(real, follow)):
        return path
    if not (_is_users(real) or _CHECKPOINT_PART.match(name) or _CHECKPOINT_LIST.match(name)):
        _set_note("made", real)
        return path
    _make_room(copy)
    if keep and os.path.isfile(to_read(real)):
        shutil.copy2(real, copy)
    return copy


@on_real_files
def checkpoint_to_write(prefix):
    # type: (str) -> str
    real = _resolved(prefix + "_")
    return prefix if _is_exempt(real) else _make_room(_copy_of(real))[:-1]


@on_real_files
def checkpoint_to_read(prefix):
    # type: (str) -> str
    copy = _copy_of(_resolved(prefix + "_"))[:-1]
    return (
        copy if os.path.isfile(copy + ".index") or os.path.isfile(copy) or glob.glob(copy + "-?????-of-*") else prefix
    )


@on_real_files
def scratch(name):
    # type: (str) -> str
    """A path for output that nobody will read."""
    return _make_room(os.path.join(text(_rules["folder"]), "scratch", name))


@on_real_files
def names_in(folder):
    # type: (str) -> List[str]
    names = os.listdir(to_read(folder))
    if any(part in folder + os.sep for part in _LIBRARIES):
        return names
    real = _resolved(folder)
    copies = _copy_of(real)
    written = os.listdir(copies) if os.path.isdir(copies) else []
    written = [name for name in written if os.path.isfile(os.path.join(copies, name))]
    paths = ((name, os.path.join(real, name)) for name in names if name not in written)
    return [name for name, path in paths if not (_has_note("gone", path) or _is_hidden_checkpoint(path))] + written


@on_real_files
def make_folder(path, mode=0o777):
    # type: (str, int) -> None
    real = _resolved(path, follow=False)
    if _has_note("gone", real) and os.path.isdir(real):
        os.remove(_note("gone", real))
    else:
        os.mkdir(path, mode)
        if not _is_exempt(real):
            _set_note("made", real)


def _is_folder(path):
    # type: (str) -> bool
    found = to_read(path, follow=False)
    return os.path.isdir(found) and not os.path.islink(found.rstrip(os.sep))


def _forget(real, delete):
    # type: (str, Callable[[str], None]) -> None
    if os.path.isfile(_copy_of(real)):
        os.remove(_copy_of(real))
    if _is_users(real) and not _is_exempt(real):
        _set_note("gone", real)
    elif os.path.lexists(real):
        delete(real)


@on_real_files
def remove_file(path):
    # type: (str) -> None
    if not os.path.lexists(to_read(path, follow=False)):
        raise _error(errno.ENOENT, path)
    if _is_folder(path):
        raise _error(errno.EISDIR, path)
    _forget(_resolved(path, follow=False), os.remove)


@on_real_files
def remove_folder(path):
    # type: (str) -> None
    if names_in(path):
        raise _error(errno.ENOTEMPTY, path)
    real = _resolved(path, follow=False)
    if os.listdir(real):
        # Another program has written there, and the script has removed that too.
        _set_note("gone", real)
    else:
        _forget(real, os.rmdir)


@on_real_files
def remove_tree(path):
    # type: (str) -> None
    if not _is_folder(path):
        return remove_file(path)
    for name in names_in(path):
        remove_tree(os.path.join(path, name))
    remove_folder(path)


@on_real_files
def move(source, target):
    # type: (str, str) -> None
    found = to_read(source, follow=False)
    if not os.path.lexists(found):
        raise _error(errno.ENOENT, source)
    real = _resolved(source, follow=False)
    if real == _resolved(target, follow=False):
        return
    if _is_folder(source):
        if not _is_folder(target):
            make_folder(target)
        elif names_in(target):
            raise _error(errno.ENOTEMPTY, target)
        for name in names_in(source):
            move(os.path.join(source, name), os.path.join(target, name))
        return remove_folder(source)
    if _is_folder(target):
        raise _error(errno.EISDIR, target)
    stays = found == source and _is_users(real) and not _is_exempt(real)
    transfer = shutil.copy2 if stays or os.path.islink(found) else shutil.move  # type: Callable[[str, str], Any]
    transfer(found, to_write(target, follow=False))
    _forget(real, os.remove)
