"""Builds an environment beside its place, and moves it there when it is whole."""

import contextlib
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator, List, Sequence, Set

from tf1compat import _old_keras, _project, errors
from tf1compat._setup import itself
from tf1compat._setup.uv import Uv, plain_environment

#: Marks a folder as ours to replace, and lists what we put into it.
MARK = "made-by-tf1compat.json"


class Environment:
    def __init__(self, uv: Uv, folder: Path, python: str, interpreter: str) -> None:
        self.uv, self.folder, self.python = uv, folder, _project.python_of(str(folder))
        self._options = ["--python", self.python, *uv.build_options(python)]
        uv.run("venv", "--no-project", "--relocatable", "--prompt", "tf1", "--python", interpreter, str(folder))

    @property
    def packages(self) -> Path:
        return next(iter([*self.folder.glob("lib/python*/site-packages"), self.folder / "Lib" / "site-packages"]))

    def hold(self, pins: Sequence[str], with_tf1compat: bool) -> None:
        """Afterwards it has these releases, and no others."""
        self.uv.run("pip", "sync", *self._options, self.uv.file(pins), shows_downloads=True)
        if with_tf1compat:
            self.install(str(itself.wheel(self.uv.folder())))

    def install(self, requirement: str) -> None:
        self.uv.run("pip", "install", *self._options, requirement, shows_downloads=True)

    def add_keras(self, pins: Sequence[str]) -> None:
        if pins:
            install_keras(self.uv, self._options, pins, Path(_old_keras.side_folder(str(self.folder))))

    def add_paths(self, folders: Sequence[Path]) -> None:
        if folders:
            (self.packages / "tf1compat-repository.pth").write_bytes(b"\n".join(map(os.fsencode, folders)) + b"\n")

    def run(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        """Runs its Python, far from the repository."""
        variables = {**plain_environment(), "MPLBACKEND": "agg", "TF_CPP_MIN_LOG_LEVEL": "2"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        return subprocess.run(
            [self.python, *arguments],
            cwd=str(self.uv.folder()),
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def install_keras(uv: Uv, options: Sequence[str], pins: Sequence[str], folder: Path) -> None:
    with replacing(folder) as new:
        uv.run("pip", "install", "--no-deps", "--target", str(new), *options, *pins, shows_downloads=True)


def _files(folder: Path) -> Set[str]:
    found = set()
    for above, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        links = [name for name in folders if os.path.islink(os.path.join(above, name))]
        inside = os.path.relpath(above, folder)
        found |= {
            os.path.normpath(os.path.join(inside, name)) for name in (*names, *links) if name not in (MARK, ".lock")
        }
    return found


def recorded(record: Path) -> List[str]:
    """The files of a package, from the folder that holds it."""
    return [row[0] for row in csv.reader(record.read_text(encoding="utf-8").splitlines()) if row]


def check_place(place: Path) -> None:
    if place.exists() and not (place / MARK).is_file() and (not place.is_dir() or any(place.iterdir())):
        raise errors.InvalidValueError(f"{place} exists, and setup did not make it. Name a new folder with --env.")


def _carry_over(place: Path, new: Path, fresh: Set[str]) -> None:
    """The user's own files go along. Packages that were installed by hand may not fit, and are only named."""
    added = _files(place) - set(json.loads((place / MARK).read_text(encoding="utf-8")))
    records = [Path(name) for name in sorted(added) if name.endswith(f".dist-info{os.sep}RECORD")]
    for record in records:
        added -= {os.path.normpath(record.parent.parent / name) for name in recorded(place / record)}
    for name in sorted(added):
        if name in fresh:
            raise errors.InvalidValueError(f"{place / name} is not setup's, and would be replaced. Move it away.")
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(str(place / name), str(new / name), follow_symlinks=False)
    gone = ", ".join(record.parent.stem for record in records if str(record) not in fresh)
    if gone:
        print(f"Installed by hand, and not carried over: {gone}. --with PACKAGE keeps one.", file=sys.stderr)


@contextlib.contextmanager
def replacing(place: Path) -> Iterator[Path]:
    """Gives a folder that takes the place if the block ends well. Otherwise everything is as it was."""
    check_place(place)
    # On the same file system, without making the missing parents yet.
    above = next(parent for parent in place.parents if parent.is_dir())
    with tempfile.TemporaryDirectory(prefix=".tf1compat-setup-", dir=str(above)) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        yield new
        fresh = _files(new)
        (new / MARK).write_text(json.dumps(sorted(fresh), indent=0), encoding="utf-8")
        check_place(place)
        if (place / MARK).exists():
            _carry_over(place, new, fresh)
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            if place.exists():
                place.rename(old)
            new.rename(place)
        finally:
            if old.exists() and not place.exists():
                shutil.move(str(old), str(place))
