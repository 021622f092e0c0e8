"""The files as the script sees them.

Below a kernel overlay, and in the sandbox's own folders, changes are made directly. Anywhere else, what was there
before is never touched: whatever takes its place goes under `changed/`, and its removal is a note under `gone/`.
Checkpoints go under `changed/` in any case. Other new files are made where the script wants them, so that kernels and
other programs can read them, with a note under `made/` for whoever cleans up. All of this state is on disk, because
child processes share it.
"""

import errno
import functools
import glob
import json
import os
import re
import shutil
import threading

from . import ledger

MYPY = False
if MYPY:
    from typing import Callable, List, Optional, Set, TypeVar, Union  # noqa: F401

    AnyPath = Union[str, bytes, "os.PathLike[str]"]
    Function = TypeVar("Function", bound=Callable[..., object])

_CHECKPOINT_PART = re.compile(r"(.*)\.(index|meta|data-\d{5}-of-\d{5})(\.tmp\w+)?$")
_CHECKPOINT_LIST = re.compile(r"checkpoint(\.tmp\w+)?$")
_LIBRARIES = (os.sep + "site-packages" + os.sep, os.path.dirname(os.__file__) + os.sep)
_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2")
_MOST_LINKS = 40


class Rules(object):
    """What `Sandbox` was given, and what the overlay covers."""

    def load(self, folder):
        # type: (str) -> None
        with open(os.path.join(folder, "rules.json")) as file:
            given = json.load(file)
        with open(os.path.join(folder, "layers.json")) as file:
            layers = json.load(file).items()
        self.folder, self.ledger = folder, ledger.Ledger(folder)
        self.layers = {ledger.native(top): upper and ledger.native(upper) for top, upper in layers}
        self.real_folders = [ledger.native(path) for path in given["real_folders"]] + ["/proc", "/sys"]
        self.visible = [ledger.native(path) for path in given["visible"]]
        self.startup = ledger.native(given["startup"])
        self.hide_checkpoints = given["hide_checkpoints"]  # type: bool
        self.is_all_covered = given["is_all_covered"]  # type: bool


rules = Rules()
_thread = threading.local()
_noted = set()  # type: Set[str]


def is_looking_through():
    # type: () -> bool
    """Whether this thread is at work for the sandbox, and so must see the real files."""
    return getattr(_thread, "sees_real_files", False)


def on_real_files(function):
    # type: (Function) -> Function
    @functools.wraps(function)
    def call(*arguments, **options):
        # type: (*object, **object) -> object
        before, _thread.sees_real_files = is_looking_through(), True
        try:
            return function(*arguments, **options)
        finally:
            _thread.sees_real_files = before

    return call  # type: ignore[return-value]


def is_path(value):
    # type: (object) -> bool
    return isinstance(value, (bytes, type(b"".decode()))) or hasattr(value, "__fspath__")


def text(path):
    # type: (AnyPath) -> str
    if hasattr(os, "fsdecode"):
        return os.fsdecode(path)
    return str(path.encode("utf-8") if isinstance(path, type(b"".decode())) else path)


def encoded(path):
    # type: (str) -> bytes
    return getattr(os, "fsencode", text)(path)  # type: ignore[return-value]


def error(number, path):
    # type: (int, str) -> OSError
    return OSError(number, os.strerror(number), path)


def _is_covered(real):
    # type: (str) -> bool
    """The top of a layer is a mount point, and so an entry of the folder above."""
    return bool(ledger.in_layer(rules.layers, real) and ledger.in_layer(rules.layers, os.path.dirname(real)))


def is_direct(real):
    # type: (str) -> bool
    """Whether `real` may be changed as it stands."""
    if _is_covered(real) or any(ledger.is_within(real, folder) for folder in rules.real_folders):
        return True
    return real.startswith("/dev/") and os.path.exists(real) and not (os.path.isfile(real) or os.path.isdir(real))


def _copy_of(real):
    # type: (str) -> str
    """The files of one folder stay side by side, as a checkpoint's must."""
    folder, name = os.path.split(real)
    return os.path.join(rules.folder, "changed", ledger.digest(folder), name)


def _note(kind, real):
    # type: (str, str) -> str
    return os.path.join(rules.folder, kind, ledger.digest(real))


def set_note(kind, real, state=None):
    # type: (str, str, object) -> None
    with open(_note(kind, real), "wb") as note:
        note.write(encoded(real) + b"\0" + json.dumps(state).encode())


def _noted_state(kind, real):
    # type: (str, str) -> ledger.Signature
    with open(_note(kind, real), "rb") as note:
        state = note.read().partition(b"\0")[2]
    return json.loads(state.decode()) if state else None


def _holds(kind, real):
    # type: (str, str) -> bool
    """A note lapses once another program has written the file: that is then no longer gone, or the script's alone."""
    return os.path.exists(_note(kind, real)) and not ledger.has_changed(real, _noted_state(kind, real))


def is_made(real):
    # type: (str) -> bool
    return _holds("made", real)


def _is_gone(real):
    # type: (str) -> bool
    return _holds("gone", real)


def _is_users(real):
    # type: (str) -> bool
    upper = ledger.in_layer(rules.layers, real) if _is_covered(real) else None
    return os.path.lexists(real) and not (os.path.lexists(upper) if upper else is_made(real))


def _is_hidden_checkpoint(real):
    # type: (str) -> bool
    folder, name = os.path.split(real)
    if not rules.hide_checkpoints or folder in rules.visible or ledger.is_within(real, rules.folder):
        return False
    part = _CHECKPOINT_PART.match(name)
    if not (part or name == "checkpoint") or not os.path.isfile(real) or not _is_users(real):
        return False
    if part and not any(other.startswith(part.group(1) + ".data-") for other in os.listdir(folder)):
        return False
    with open(os.path.join(rules.folder, "hidden"), "ab") as log:
        log.write(encoded(folder) + b"\0")
    return True


def _make_room(copy, real=""):
    # type: (str, str) -> str
    try:
        os.makedirs(os.path.dirname(copy))
    except OSError as failure:
        if failure.errno != errno.EEXIST:
            raise
    if real:
        set_note("folders", os.path.dirname(real))
    return copy


def _content(real):
    # type: (str) -> str
    """Where one entry of a folder is kept. For one that the script must not find, a path where nothing is."""
    if not _is_covered(real):
        if os.path.lexists(_copy_of(real)):
            return _copy_of(real)
        if _is_gone(real):
            return _note("nothing", real)
    return _note("nothing", real) if _is_hidden_checkpoint(real) else real


class Place(object):
    """Where a path leads, through the links and folders that the script sees."""

    def __init__(self, path, follow=True):
        # type: (str, bool) -> None
        drive, rest = os.path.splitdrive(path if os.path.isabs(path) else os.path.join(os.getcwd(), path))
        waiting, trail, links = self._parts(rest), [drive + os.sep], 0
        #: The entry in the real tree, and where its content is.
        self.real = self.found = trail[0]
        self._path, self._is_diverted = path, False
        while waiting:
            name = waiting.pop(0)
            if name == os.pardir and os.path.isdir(trail[-1]):
                trail = trail[:-1] or trail
                self.real = self.found = trail[-1]
                continue
            self.real = os.path.join(trail[-1], name)
            self.found = _content(self.real)
            self._is_diverted = self._is_diverted or self.found != self.real
            if (waiting or follow) and os.path.islink(self.found):
                links, target = links + 1, os.readlink(self.found)
                if links > _MOST_LINKS:
                    raise error(errno.ELOOP, path)
                waiting, trail = self._parts(target) + waiting, trail[:1] if os.path.isabs(target) else trail
                self.real = self.found = trail[-1]
            else:
                trail.append(self.found)

    @staticmethod
    def _parts(path):
        # type: (str) -> List[str]
        return [part for part in path.replace(os.altsep or os.sep, os.sep).split(os.sep) if part not in ("", os.curdir)]

    def spelled(self, target):
        # type: (str) -> str
        """The script's own words, where they lead to `target`."""
        return self._path if target == self.real and not self._is_diverted else target

    def exists(self):
        # type: () -> bool
        return os.path.lexists(self.found)

    def is_folder(self):
        # type: () -> bool
        return os.path.isdir(self.found) and not os.path.islink(self.found)

    def is_protected(self):
        # type: () -> bool
        """Whether `found` is the user's own entry."""
        return self.found == self.real and not is_direct(self.real) and _is_users(self.real)


def _watch(real):
    # type: (str) -> None
    """What the script makes of this file may be all that is left of it, if another program overwrites it."""
    if real not in _noted and not is_direct(real) and _is_users(real):
        _noted.add(real)
        rules.ledger.note(real)


def _is_library(path):
    # type: (str) -> bool
    if not any(part in path for part in _LIBRARIES):
        return False
    return not os.path.exists(os.path.dirname(_copy_of(path))) and not os.path.exists(_note("gone", path))


@on_real_files
def to_inspect(path, follow=True):
    # type: (str, bool) -> str
    """Where `path` is. For a file that the script has removed, a path where nothing is."""
    if not path or _is_library(path):
        return path
    place = Place(path, follow or path.endswith(os.sep))
    return place.spelled(place.found)


@on_real_files
def to_read(path):
    # type: (str) -> str
    """The same, for a file whose content the script is about to take."""
    if not path or _is_library(path):
        return path
    place = Place(path)
    _watch(place.real)
    return place.spelled(place.found)


def _claim(place, is_private=False):
    # type: (Place, bool) -> str
    """Where to put a new entry for `place`."""
    real = place.real
    if is_direct(real):
        if not place.exists() and _is_covered(real) and os.path.lexists(real):
            os.remove(real)  # A hidden checkpoint.
        return real
    if not os.path.isdir(os.path.dirname(real)):
        return real
    if is_private or _is_users(real) or os.path.lexists(_copy_of(real)):
        _watch(real)
        return _make_room(_copy_of(real), real)
    set_note("made", real)
    return real


@on_real_files
def to_write(path, keep=False, follow=True):
    # type: (str, bool, bool) -> str
    """Where to write `path`. With `keep`, what it holds now is there already."""
    if not path or path in _STREAMS:
        return path
    place = Place(path, follow)
    is_special = place.exists() and not (os.path.isfile(place.found) or os.path.islink(place.found))
    if is_special or (place.exists() and not place.is_protected()):
        if not is_special and is_made(place.real):
            # This write is not another program's.
            state = _noted_state("made", place.real)
            set_note("made", place.real, state and state[:2])
        return place.spelled(place.found)
    name = os.path.basename(place.real)
    target = _claim(place, is_private=bool(_CHECKPOINT_PART.match(name) or _CHECKPOINT_LIST.match(name)))
    if place.exists() and keep:
        ledger.copy_entry(place.found, target)
    elif place.exists():
        open(target, "wb").close()
        shutil.copymode(place.found, target)
    return place.spelled(target)


@on_real_files
def to_create(path):
    # type: (str) -> str
    """Where to make a link, a pipe or a file that must not exist yet."""
    place = Place(path, follow=False)
    if place.exists():
        raise error(errno.EEXIST, path)
    return to_write(path, follow=False)


@on_real_files
def to_amend(path, follow=True):
    # type: (str, bool) -> Optional[str]
    """Where to change the mode or the times of `path`. None for a folder of the user's, which has no copy."""
    place = Place(path, follow)
    if not place.exists():
        raise error(errno.ENOENT, path)
    if place.is_protected() and not (os.path.isfile(place.found) or os.path.islink(place.found)):
        return None
    target = to_write(path, True, follow)
    if is_made(place.real):
        set_note("made", place.real)
    return target


@on_real_files
def prefix_to_write(prefix):
    # type: (str) -> str
    """For a kernel that writes several files whose names begin alike."""
    place = Place(prefix + "_", follow=False)
    if is_direct(place.real):
        return place.spelled(place.real)[:-1]
    return _make_room(_copy_of(place.real), place.real)[:-1]


@on_real_files
def prefix_to_read(prefix):
    # type: (str) -> str
    place = Place(prefix + "_", follow=False)
    copy = _copy_of(place.real)[:-1]
    is_written = os.path.isfile(copy + ".index") or os.path.isfile(copy) or glob.glob(copy + "-?????-of-*")
    return copy if is_written else place.spelled(place.real)[:-1]


@on_real_files
def to_discard(folder):
    # type: (str) -> str
    """A folder for what a kernel would write in `folder`, and nobody will read."""
    real = Place(folder).found
    return folder if is_direct(os.path.join(real, "_")) else _make_room(_note("scratch", real))


@on_real_files
def names_in(folder):
    # type: (str) -> List[str]
    if _is_library(os.path.join(folder, "_")):
        return os.listdir(folder)
    found = Place(folder).found
    names, copies = os.listdir(found), os.path.dirname(_copy_of(os.path.join(found, "_")))
    written = os.listdir(copies) if os.path.isdir(copies) else []
    paths = ((name, os.path.join(found, name)) for name in names if name not in written)
    return [name for name, path in paths if not (_is_gone(path) or _is_hidden_checkpoint(path))] + written


@on_real_files
def is_listed_as_it_is(folder):
    # type: (str) -> bool
    """Whether each entry of `folder` that the script can see is the real one."""
    found = folder if _is_library(os.path.join(folder, "_")) else Place(folder).found
    return to_inspect(folder) == folder and not os.path.isdir(os.path.dirname(_copy_of(os.path.join(found, "_"))))


@on_real_files
def make_folder(path, mode=0o777):
    # type: (str, int) -> None
    place = Place(path, follow=False)
    if place.exists():
        raise error(errno.EEXIST, path)
    if _is_gone(place.real) and os.path.isdir(place.real) and not os.path.islink(place.real):
        os.remove(_note("gone", place.real))
    else:
        os.mkdir(place.spelled(_claim(place)), mode)


def _forget(place, delete):
    # type: (Place, Callable[[str], None]) -> None
    if not place.is_protected() and place.exists():
        delete(place.found)
    if not is_direct(place.real) and _is_users(place.real):
        _watch(place.real)
        set_note("gone", place.real, ledger.signature(place.real))
    elif os.path.exists(_note("made", place.real)) and not os.path.lexists(place.real):
        # The name is free again, and what another program puts there is not ours to remove.
        os.remove(_note("made", place.real))


def _existing(path):
    # type: (str) -> Place
    place = Place(path, follow=False)
    os.lstat(place.spelled(place.found))
    return place


@on_real_files
def remove_file(path):
    # type: (str) -> None
    place = _existing(path)
    if place.is_folder():
        raise error(errno.EISDIR, path)
    _forget(place, os.remove)


@on_real_files
def remove_folder(path):
    # type: (str) -> None
    place = _existing(path)
    if not place.is_folder():
        raise error(errno.ENOTDIR, path)
    if names_in(path):
        raise error(errno.ENOTEMPTY, path)
    if _is_covered(place.real):
        shutil.rmtree(place.real)  # With its hidden checkpoints.
    elif place.found == place.real and os.listdir(place.real):
        # What the script has removed from it is still there.
        set_note("gone", place.real, ledger.signature(place.real))
    else:
        _forget(place, os.rmdir)


@on_real_files
def remove_tree(path):
    # type: (str) -> None
    if not _existing(path).is_folder():
        return remove_file(path)
    for name in names_in(path):
        remove_tree(os.path.join(path, name))
    remove_folder(path)


@on_real_files
def move(source, target):
    # type: (str, str) -> None
    old, new = Place(source, follow=False), Place(target, follow=False)
    if is_direct(old.real) and is_direct(new.real) and old.exists():
        try:
            return os.rename(old.spelled(old.real), new.spelled(new.real))
        except OSError as failure:
            # An overlay cannot rename between its layers. Without privileges it also refuses a folder, another's file
            # and two links to one file.
            if failure.errno not in (errno.EXDEV, errno.EOVERFLOW, errno.ESTALE):
                raise
    for place in (old, new):
        os.stat(os.path.join(os.path.dirname(place.real), os.curdir))
    _existing(source)
    if old.real == new.real:
        return
    if ledger.is_within(new.real, old.found):
        raise error(errno.EINVAL, source)
    if new.is_folder() and ledger.is_within(old.real, new.found):
        raise error(errno.ENOTEMPTY, target)
    if new.exists() and new.is_folder() != old.is_folder():
        raise error(errno.EISDIR if new.is_folder() else errno.ENOTDIR, target)
    if new.exists() and os.path.samestat(os.lstat(old.found), os.lstat(new.found)):
        return
    if old.is_folder():
        if new.exists():
            remove_folder(target)
        # By their real names from here on, since a path may lead through what is being moved.
        make_folder(new.real)
        for name in names_in(old.real):
            move(os.path.join(old.real, name), os.path.join(new.real, name))
        return remove_folder(old.real)
    if new.exists():
        _forget(new, os.remove)
    destination = to_write(new.real, follow=False)
    if old.is_protected() or os.path.islink(old.found):
        ledger.copy_entry(old.found, destination)
    else:
        shutil.move(old.found, destination)
    _forget(old, os.remove)


@on_real_files
def link(source, target, plain):
    # type: (str, str, Callable[[str, str], None]) -> None
    """A hard link, to the copy: a write through a link to the user's file would reach that file."""
    place = _existing(source)
    destination = to_create(target)
    if place.is_folder():
        raise error(errno.EPERM, source)
    found = to_write(source, keep=True, follow=False)
    try:
        plain(found, destination)
    except OSError as failure:
        if failure.errno != errno.EXDEV:
            raise
        ledger.copy_entry(found, destination)
