"""What scripts used `distutils` for, short of building packages. This one module stands for each of its parts."""

import functools
import os
import re
import shutil
from typing import List, Optional, Sequence, Tuple

__all__ = [
    *["LooseVersion", "StrictVersion", "strtobool", "find_executable"],
    *["copy_file", "copy_tree", "mkpath", "move_file", "remove_tree", "DistutilsError", "DistutilsFileError"],
]


class DistutilsError(Exception):
    pass


class DistutilsFileError(DistutilsError):
    pass


@functools.total_ordering
class Version:
    """Compares by `_key`, with its own kind or with a string."""

    def __init__(self, vstring: Optional[str] = None) -> None:
        if vstring:
            self.parse(vstring)

    def parse(self, vstring: str) -> None:
        raise NotImplementedError

    def _key(self) -> Sequence[object]:
        raise NotImplementedError

    def _compare(self, other: object, method: str) -> bool:
        if isinstance(other, str):
            other = type(self)(other)
        return getattr(self._key(), method)(other._key()) if isinstance(other, Version) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._compare(other, "__eq__")

    def __lt__(self, other: object) -> bool:
        return self._compare(other, "__lt__")

    def __repr__(self) -> str:
        return f"{type(self).__name__} ('{self}')"


class LooseVersion(Version):
    """Any string, compared by its runs of digits and of letters."""

    def parse(self, vstring: str) -> None:
        self.vstring = vstring
        self.version = [int(run) if run.isdigit() else run for run in re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)]

    def _key(self) -> Sequence[object]:
        return self.version

    def __str__(self) -> str:
        return self.vstring


class StrictVersion(Version):
    """Two or three numbers, and perhaps an alpha or beta number."""

    def parse(self, vstring: str) -> None:
        match = re.fullmatch(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?", vstring)
        if not match:
            raise ValueError(f"invalid version number '{vstring}'")
        self.version = tuple(int(number or 0) for number in match.groups()[:3])
        self.prerelease = (match[4], int(match[5])) if match[4] else None

    def _key(self) -> Sequence[object]:
        return self.version, self.prerelease or ("final",)

    def __str__(self) -> str:
        numbers = self.version if self.version[2] else self.version[:2]
        return ".".join(map(str, numbers)) + "".join(map(str, self.prerelease or ()))


def strtobool(val: str) -> int:
    for truth, spellings in enumerate(["0 f false n no off", "1 t true y yes on"]):
        if val.lower() in spellings.split():
            return truth
    raise ValueError(f"invalid truth value {val.lower()!r}")


def find_executable(executable: str, path: Optional[str] = None) -> Optional[str]:
    return executable if os.path.isfile(executable) else shutil.which(executable, os.F_OK, path)


# `verbose` chose what went to distutils' log, which printed nothing unless a build had switched it on.


def mkpath(name: str, mode: int = 0o777, verbose: int = 1, dry_run: int = 0) -> List[str]:
    missing: List[str] = []
    folder = os.path.normpath(name)
    while folder and not os.path.isdir(folder):
        missing.insert(0, folder)
        folder = os.path.dirname(folder)
    if missing and not dry_run:
        os.makedirs(name, mode, exist_ok=True)
    return missing


def _inside(destination: str, source: str) -> str:
    return os.path.join(destination, os.path.basename(source)) if os.path.isdir(destination) else destination


def copy_file(
    src: str,
    dst: str,
    preserve_mode: int = 1,
    preserve_times: int = 1,
    update: int = 0,
    link: Optional[str] = None,
    verbose: int = 1,
    dry_run: int = 0,
) -> Tuple[str, int]:
    if not os.path.isfile(src):
        raise DistutilsFileError(f"cannot copy '{src}': it is not a file")
    dst, status = _inside(dst, src), os.stat(src)
    if update and os.path.exists(dst) and int(os.path.getmtime(dst)) >= int(status.st_mtime):
        return dst, 0
    if link and not dry_run:
        {"hard": os.link, "sym": os.symlink}[link](src, dst)  # type: ignore[operator]
    elif not dry_run:
        shutil.copyfile(src, dst)
        if preserve_times:
            os.utime(dst, (status.st_atime, status.st_mtime))
        if preserve_mode:
            shutil.copymode(src, dst)
    return dst, 1


def move_file(src: str, dst: str, verbose: int = 1, dry_run: int = 0) -> str:
    dst = _inside(dst, src)
    if os.path.exists(dst) or not os.path.isfile(src):
        raise DistutilsFileError(f"cannot move '{src}' to '{dst}': the one must be a file, the other must not exist")
    return dst if dry_run else shutil.move(src, dst)


def copy_tree(
    src: str,
    dst: str,
    preserve_mode: int = 1,
    preserve_times: int = 1,
    preserve_symlinks: int = 0,
    update: int = 0,
    verbose: int = 1,
    dry_run: int = 0,
) -> List[str]:
    if not os.path.isdir(src):
        raise DistutilsFileError(f"cannot copy tree '{src}': not a directory")
    names = os.listdir(src)
    mkpath(dst, dry_run=dry_run)
    copied = []
    for name in names:
        old, new = os.path.join(src, name), os.path.join(dst, name)
        if preserve_symlinks and os.path.islink(old):
            if not dry_run:
                os.symlink(os.readlink(old), new)
        elif os.path.isdir(old):
            copied += copy_tree(old, new, preserve_mode, preserve_times, preserve_symlinks, update, verbose, dry_run)
            continue
        else:
            copy_file(old, new, preserve_mode, preserve_times, update, dry_run=dry_run)
        copied.append(new)
    return copied


def remove_tree(directory: str, verbose: int = 1, dry_run: int = 0) -> None:
    if not dry_run:
        shutil.rmtree(directory)
