"""Finds out whether the kernel can keep a run off the user's files, and words the job for `mounts`."""

import json
import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Dict, List, Mapping, Optional, Sequence

from tf1compat._sandbox.bootstrap.tf1compat_sandbox import ledger

_MOUNTS = str(Path(__file__).with_name("mounts.py"))
#: How far to look, on each file system, for folders that may be written though they lie in someone else's.
_MOST_ENTRIES_SEARCHED = 500
_PATIENCE_SECONDS = 30


class UnavailableError(Exception):
    """Why there is no overlay."""


def _is_foreign(status: os.stat_result) -> bool:
    return (status.st_uid, status.st_gid) != (os.geteuid(), os.getegid())


def _is_in(path: str, folders: Sequence[str]) -> bool:
    return any(ledger.is_within(path, folder) for folder in (*folders, "/proc", "/sys"))


def _is_changeable(path: str) -> bool:
    """Whether it is a file or a folder that we may write, or is yet to be made."""
    return not os.path.exists(path) or ((os.path.isfile(path) or os.path.isdir(path)) and os.access(path, os.W_OK))


def _rights(folder: str) -> int:
    """A mode that gives an owner the rights that we have in `folder`."""
    return sum(right << 6 for right in (os.R_OK, os.W_OK, os.X_OK) if os.access(folder, right))


class Overlay:
    """Tries the mounts once. `places` are the working folder, and then the other paths that the script was given."""

    def __init__(self, store: Path, real_folders: Sequence[str], places: Sequence[str]) -> None:
        if sys.platform != "linux":
            raise UnavailableError("only Linux has one")
        self._store, self._places = store, places
        self._job: Dict[str, object] = {"real_folders": real_folders, "foreign_folders": {}, "pipes": []}
        # In a container or on NFS, the temporary folder cannot hold a layer.
        for in_memory in (False, True):
            self._job["in_memory"] = in_memory
            probe = self._starter(command=None)
            try:
                trial = subprocess.run(probe, cwd=places[0], input=b"", capture_output=True, timeout=_PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                raise UnavailableError("a mounted file system does not answer") from None
            if trial.returncode:
                raise UnavailableError(os.fsdecode(trial.stderr).strip().rpartition("no overlay: ")[2])
            found = json.loads(trial.stdout)
            self.layers: Dict[str, Optional[str]] = found["layers"]
            if any(self.layers.values()):
                break
        else:
            raise UnavailableError("the kernel refuses to mount one")
        nearby = dict(ledger.walk(places, lambda path: _is_in(path, real_folders)))
        self._job["pipes"] = [path for path, status in nearby.items() if stat.S_ISFIFO(status.st_mode)]
        #: What the script can change near its places, and no layer covers.
        self.gaps = [
            path
            for path in {**dict.fromkeys(places), **nearby}
            if not self.covers(path) and _is_changeable(path) and not _is_in(path, real_folders)
        ]
        if not found["is_privileged"]:
            self._job["foreign_folders"] = self._foreign_folders(nearby)

    def _foreign_folders(self, nearby: Dict[str, os.stat_result]) -> Dict[str, int]:
        """The folders of other owners or groups that lead to where the script may write, and our rights in them."""
        for path, status in nearby.items():
            if stat.S_ISREG(status.st_mode) and _is_foreign(status) and os.access(path, os.W_OK):
                raise UnavailableError(f"without privileges it cannot copy {path}, which has another owner or group")
        entries = dict(nearby)
        for top in filter(self.layers.get, self.layers):
            entries.update(ledger.walk([top], lambda path: not self.covers(path), _MOST_ENTRIES_SEARCHED))
        folders = [path for path, status in entries.items() if stat.S_ISDIR(status.st_mode)]
        folders += [os.path.expanduser("~"), tempfile.gettempdir(), *filter(os.path.isabs, os.environ.values())]
        folders += map(os.path.dirname, self._places)
        writable = [Path(os.path.realpath(folder)) for folder in folders if os.access(folder, os.W_OK)]
        on_the_way = {str(step) for folder in writable for step in (folder, *folder.parents)}
        return {path: _rights(path) for path in on_the_way if os.path.isdir(path) and _is_foreign(os.stat(path))}

    def covers(self, path: str) -> bool:
        """Whether changes to this file, or in this folder, are caught."""
        return ledger.in_layer(self.layers, path) is not None

    def _starter(self, **job: object) -> List[str]:
        store = tempfile.mkdtemp(dir=self._store)
        Path(store + ".json").write_text(json.dumps({**self._job, **job, "store": store}))
        return [sys.executable, "-I", "-S", _MOUNTS, store + ".json"]

    def command(self, command: Sequence[str], environment: Mapping[str, str], layers_file: Path) -> List[str]:
        """What to start in place of `command`. It fails rather than cover less than the trial did."""
        promised = list(filter(self.layers.get, self.layers))
        return self._starter(command=command, environment=environment, layers_file=str(layers_file), promised=promised)
