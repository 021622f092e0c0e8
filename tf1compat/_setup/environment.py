"""Builds an environment beside its place, and moves it there when it is whole."""

import contextlib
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
MARK = "made-by-tf1compat.txt"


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
    uv.run("pip", "install", "--no-deps", "--target", str(folder), *options, *pins, shows_downloads=True)


def _contents(folder: Path) -> Set[str]:
    """What stands at the top, and the packages."""
    paths = [*folder.iterdir(), *folder.glob("lib/python*/site-packages/*-info"), *folder.glob("Lib/*/*-info")]
    return {path.relative_to(folder).as_posix() for path in paths} - {MARK, ".lock"}


def _added_by_the_user(place: Path) -> List[str]:
    return sorted(_contents(place) - set((place / MARK).read_text(encoding="utf-8").splitlines()))


def check_place(place: Path) -> None:
    if not place.exists() or place.is_dir() and not any(place.iterdir()):
        return
    if not (place / MARK).is_file():
        raise errors.InvalidValueError(
            f"{place} exists, and setup did not make it. Remove it, or choose another --env."
        )
    files = [name for name in _added_by_the_user(place) if "/" not in name and name not in ("etc", "include", "share")]
    if files:
        raise errors.InvalidValueError(
            f"{place} would be replaced, but {files[0]} in it is not setup's. Move that out."
        )


@contextlib.contextmanager
def replacing(place: Path) -> Iterator[Path]:
    """Gives a folder that takes the place if the block ends well. Otherwise everything is as it was."""
    check_place(place)
    # On the same file system, without making the missing parents yet.
    above = next(parent for parent in place.parents if parent.is_dir())
    with tempfile.TemporaryDirectory(prefix=".tf1compat-setup-", dir=str(above)) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        yield new
        (new / MARK).write_text("".join(f"{name}\n" for name in sorted(_contents(new))), encoding="utf-8")
        check_place(place)
        _say_what_goes(place, new)
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            if place.exists():
                place.rename(old)
            new.rename(place)
        finally:
            if old.exists() and not place.exists():
                shutil.move(str(old), str(place))


def _say_what_goes(place: Path, new: Path) -> None:
    gone = set(_added_by_the_user(place)) - _contents(new) if (place / MARK).exists() else set()
    names = sorted(Path(name).stem for name in gone if name.endswith("-info"))
    if names:
        print(
            f"Installed by hand, and not carried over: {', '.join(names)}. --with PACKAGE keeps one.", file=sys.stderr
        )
