"""After a run: removes what the script made, and accounts for every write that reached the user's files.

A real write may be someone else's, an editor's or another job's. So nothing is ever written over: a file that has
vanished is put back, and the earlier content of one that has changed is kept beside it.
"""

import contextlib
import filecmp
import itertools
import json
import os
import shutil
import stat
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from tf1compat._sandbox.bootstrap.tf1compat_sandbox import ledger

_BLOCK = 2**20


class RealWrite(NamedTuple):
    path: str
    #: "created", "changed", "removed", or "kept": the script's own file, left because it may be the only copy.
    change: str
    #: Where the content from before the run is now, if it had any and we have it.
    earlier: Optional[str] = None

    def __str__(self) -> str:
        if self.change == "kept":
            return f"{self.path} is kept, since it may hold the only copy of something of yours."
        fate = "." if self.change == "created" else "; we have no copy of what it held."
        if self.earlier == self.path:
            fate = ", and has been put back." if self.change == "removed" else "; it still holds all that it held."
        elif self.earlier:
            fate = f"; what it held is in {self.earlier}."
        return f"{self.path} was really {self.change} during the run{fate}"


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _is_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def _begins_with(path: str, copy: str) -> bool:
    if not (_is_file(path) and _is_file(copy) and os.access(path, os.R_OK)):
        return os.path.islink(path) and os.path.islink(copy) and os.readlink(path) == os.readlink(copy)
    with open(path, "rb") as now, open(copy, "rb") as before:
        return all(now.read(len(block)) == block for block in iter(lambda: before.read(_BLOCK), b""))


def _is_our_output(path: str) -> bool:
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), os.lstat(path)):
                return True
    return False


def _set_beside(source: str, path: str, suffix: str) -> str:
    """Moves `source` out of the sandbox, to a free name that begins with `path`."""
    names = (f"{path}{suffix}{f'.{number}' if number else ''}" for number in itertools.count())
    target = next(name for name in names if not os.path.lexists(name))
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(source, target)
    return target


class Cleanup:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = ledger.Ledger(str(folder)).entries()
        self._made = ledger.notes(str(folder), "made")
        self._kept: Set[str] = set()
        self._writes: Dict[str, RealWrite] = {}
        #: Whether something that exists nowhere else had to stay in the sandbox's folder.
        self.needs_the_folder = False

    def run(self) -> List[RealWrite]:
        # Listed first, since putting things back adds names.
        appeared = list(self._appeared())
        for path, entry in sorted(self._before.items()):
            if entry.signature and entry.signature != ledger.signature(path) and not _is_our_output(path):
                self._writes[path] = self._account_for(path, entry)
        is_anything_lost = any(write.earlier is None for write in self._writes.values())
        if is_anything_lost:
            self._bring_out_private_copies()
        for path in sorted(self._made, reverse=True):
            if os.path.lexists(path) and path not in self._writes:
                self._remove_made(path, is_anything_lost)
        for path in appeared:
            if path not in self._made and os.path.lexists(path) and not _is_our_output(path):
                self._writes.setdefault(path, RealWrite(path, "created"))
        return sorted(self._writes.values())

    def _appeared(self) -> Iterator[str]:
        for path, entry in self._before.items():
            if entry.signature is None:
                yield path
            elif entry.names is not None:
                yield from (os.path.join(path, name) for name in set(ledger.names_in(path)) - set(entry.names))
        for folder in filter(_is_folder, self._made):
            yield from (os.path.join(folder, name) for name in ledger.names_in(folder))

    def _account_for(self, path: str, entry: ledger.Entry) -> RealWrite:
        change = "changed" if os.path.lexists(path) else "removed"
        if stat.S_ISDIR(entry.signature[0]):
            with contextlib.suppress(OSError):
                os.makedirs(path, stat.S_IMODE(entry.signature[0]))
            return RealWrite(path, change, path if _is_folder(path) and entry.names is not None else None)
        if not entry.copy:
            return RealWrite(path, change)
        if _begins_with(path, entry.copy):
            return RealWrite(path, change, path)
        for made in self._made if change == "changed" and _is_file(entry.copy) else ():
            if _is_file(made) and filecmp.cmp(made, entry.copy, shallow=False):
                # The script's own backup.
                self._kept.add(made)
                return RealWrite(path, change, made)
        return RealWrite(path, change, self._rescue(entry.copy, path, ".before-trial" if change == "changed" else ""))

    def _rescue(self, source: str, path: str, suffix: str) -> str:
        try:
            return _set_beside(source, path, suffix)
        except OSError:
            self.needs_the_folder = True
            return source

    def _private_copies(self) -> Iterator[Tuple[Path, Path]]:
        """What the script has written out of the user's sight, and where it meant to."""
        for folder in ledger.notes(str(self._folder), "folders"):
            copies = self._folder / "changed" / ledger.digest(folder)
            yield from ((copy, Path(folder, copy.name)) for copy in copies.iterdir())
        for top, upper in json.loads((self._folder / "layers.json").read_text()).items():
            for parent, _, names in os.walk(upper) if upper else ():
                written = [Path(parent, name) for name in names if _is_file(os.path.join(parent, name))]
                yield from ((copy, top / copy.relative_to(upper)) for copy in written)

    def _bring_out_private_copies(self) -> None:
        for copy, meant in list(self._private_copies()):
            path = self._rescue(str(copy), str(meant), ".from-trial")
            self._writes[path] = RealWrite(path, "kept")

    def _remove_made(self, path: str, is_anything_lost: bool) -> None:
        if _is_folder(path):
            # One that still holds something stays.
            with contextlib.suppress(OSError):
                os.rmdir(path)
            return
        if is_anything_lost or ledger.has_changed(path, self._made[path]) or path in self._kept:
            self._writes[path] = RealWrite(path, "kept")
            return
        try:
            os.remove(path)
        except OSError:
            self._writes[path] = RealWrite(path, "created")


def remove_tree(folder: Path) -> None:
    """Whatever the modes in it: an overlay leaves folders that nobody may enter."""
    for parent, names, _ in os.walk(folder):
        for path in filter(_is_folder, (os.path.join(parent, name) for name in names)):
            with contextlib.suppress(OSError):
                os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)
