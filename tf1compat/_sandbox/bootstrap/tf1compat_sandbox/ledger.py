"""What the user's files were like before a program that we cannot stop might change them.

The process that starts the sandbox and those inside it all add to one ledger. Call this on real files only.
"""

import collections
import hashlib
import json
import os
import shutil
import stat

MYPY = False
if MYPY:
    from typing import Callable, Dict, Iterable, Iterator, List, Mapping, Optional, Tuple  # noqa: F401

    #: Mode, inode, size, and the times of change. None where there is no file.
    Signature = Optional[List[float]]

MOST_ENTRIES = 20000
MOST_BYTES = 256 * 2**20
_NOT_THE_USERS = ("__pycache__", "tf1compat-sandbox-", "tf1compat-check-", "tf1compat-compare-")


def is_within(path, folder):
    # type: (str, str) -> bool
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def in_layer(layers, path):
    # type: (Mapping[str, Optional[str]], str) -> Optional[str]
    """Where the overlay keeps a change to `path`, if one covers it."""
    top = path
    while top not in layers and top != os.path.dirname(top):
        top = os.path.dirname(top)
    upper = layers.get(top)
    return upper and os.path.join(upper, path[len(top) :].lstrip(os.sep))


def signature(path):
    # type: (str) -> Signature
    try:
        status = os.lstat(path)
    except OSError:
        return None
    if stat.S_ISDIR(status.st_mode):
        return [status.st_mode]
    return [status.st_mode, status.st_ino, status.st_size, status.st_mtime, status.st_ctime]


def has_changed(path, state):
    # type: (str, Signature) -> bool
    """`state` may be only the first fields of a signature, or None for no expectation."""
    return state is not None and (signature(path) or [])[: len(state)] != state


def names_in(folder):
    # type: (str) -> List[str]
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith(_NOT_THE_USERS))
    except OSError:
        return []


def walk(places, is_skipped, most=MOST_ENTRIES):
    # type: (Iterable[str], Callable[[str], bool], int) -> Iterator[Tuple[str, os.stat_result]]
    """The places and what is below them, the nearest first. Links are followed."""
    waiting, seen = collections.deque(places), set()  # type: ignore[var-annotated]
    while waiting and len(seen) < most:
        path = waiting.popleft()
        if path in seen or is_skipped(path):
            continue
        seen.add(path)
        try:
            status = os.lstat(path)
        except OSError:
            continue
        yield path, status
        if stat.S_ISLNK(status.st_mode):
            waiting.append(os.path.realpath(path))
        elif stat.S_ISDIR(status.st_mode) and len(seen) + len(waiting) < most:
            waiting.extend(os.path.join(path, name) for name in names_in(path))


def copy_entry(source, target):
    # type: (str, str) -> None
    """Copies a file, or a link as a link."""
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
    else:
        shutil.copy2(source, target)


def native(value):
    # type: (str) -> str
    """A path from JSON, as this Python spells paths."""
    return value if isinstance(value, str) else value.encode("utf-8")


def _portable(path):
    # type: (str) -> str
    """Its bytes, a letter each: JSON cannot hold every name, and Python 2 and 3 must agree."""
    return getattr(os, "fsencode", bytes)(path).decode("latin-1")  # type: ignore[arg-type]


def _restored(letters):
    # type: (str) -> str
    return getattr(os, "fsdecode", str)(letters.encode("latin-1"))


def digest(path):
    # type: (str) -> str
    return hashlib.sha256(_portable(path).encode("latin-1")).hexdigest()


def notes(folder, kind):
    # type: (str, str) -> Dict[str, Signature]
    """The paths that have a note of this kind, and what it says. One that is still being written is left out."""
    found = {}
    for name in os.listdir(os.path.join(folder, kind)):
        try:
            with open(os.path.join(folder, kind, name), "rb") as note:
                path, _, state = note.read().partition(b"\0")
            found[_restored(path.decode("latin-1"))] = json.loads(state.decode())
        except (EnvironmentError, ValueError):
            continue
    return found


#: `copy` is the path of the content as it was, or "". `names` are those in a folder, or None if it was not listed.
Entry = collections.namedtuple("Entry", "signature copy names")


class Ledger(object):
    def __init__(self, folder):
        # type: (str) -> None
        self._file, self._copies = os.path.join(folder, "ledger"), os.path.join(folder, "originals")
        self._entries = {}  # type: Dict[str, Entry]
        self._bytes_read = 0

    def entries(self):
        # type: () -> Dict[str, Entry]
        """The earliest state of each path."""
        start = self._bytes_read
        with open(self._file, "rb") as file:
            file.seek(start)
            lines = file.read().split(b"\n")[:-1]
        self._bytes_read = start + sum(len(line) + 1 for line in lines)
        for path, state, copy, names in (json.loads(line.decode()) for line in lines):
            entry = Entry(state, _restored(copy), names and list(map(_restored, names)))
            known = self._entries.setdefault(_restored(path), entry)
            if known.signature == state:
                names = entry.names if known.names is None else known.names
                self._entries[_restored(path)] = Entry(state, known.copy or entry.copy, names)
        return self._entries

    def note(self, path, with_copy=False, with_names=False):
        # type: (str, bool, bool) -> None
        state, copy = signature(path), ""
        if with_copy:
            copy = os.path.join(self._copies, hashlib.sha256(os.urandom(16)).hexdigest())
            try:
                copy_entry(path, copy)
            except EnvironmentError:
                copy = ""
        names = list(map(_portable, names_in(path))) if with_names else None
        with open(self._file, "ab", 0) as file:
            file.write(json.dumps([_portable(path), state, _portable(copy), names]).encode() + b"\n")

    def watch(self, places, is_skipped, most_entries=MOST_ENTRIES, most_bytes=MOST_BYTES):
        # type: (List[str], Callable[[str], bool], int, int) -> None
        """Notes the places and what is below them, with copies of the smallest files."""
        known = self.entries()
        for path in places:
            if path not in known and not os.path.lexists(path) and not is_skipped(path):
                self.note(path)
        for path, status in sorted(walk(places, is_skipped, most_entries), key=lambda found: found[1].st_size):
            if path in known and (known[path].copy or known[path].names is not None):
                continue
            if stat.S_ISDIR(status.st_mode):
                self.note(path, with_names=True)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                most_bytes -= status.st_size
                self.note(path, with_copy=most_bytes >= 0)
