"""Finds the files to look at, and reads them."""

import io
import os
import stat
import tokenize
from typing import Dict, Iterator, List, NamedTuple, Sequence, Tuple

from tf1compat import errors
from tf1compat._scan import git

MEGABYTE = 1 << 20
SOURCE_LIMIT = 10 * MEGABYTE
NOTEBOOK_LIMIT = 50 * MEGABYTE

_SKIPPED_FOLDERS = frozenset(
    ".git .hg .ipynb_checkpoints .nox .svn .tox __pycache__ dist-packages node_modules site-packages".split()
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", os.path.join("bin", "activate_this.py"))


class Unreadable(NamedTuple):
    """A file, or a notebook's cell, that could not be looked at."""

    file: str
    reason: str
    line: int = 0
    cell: int = 0


class UnreadableError(Exception):
    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason)
        self.line = line


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def _is_skipped(folder: str) -> bool:
    if os.path.basename(folder) in _SKIPPED_FOLDERS:
        return True
    return any(os.path.exists(os.path.join(folder, mark)) for mark in _ENVIRONMENT_MARKS)


def _walk(root: str, unreadable: List[Unreadable]) -> Iterator[str]:
    def report(error: OSError) -> None:
        unreadable.append(Unreadable(error.filename, str(error.strerror)))

    ignored = git.ignored(root)
    for folder, folders, names in os.walk(root, onerror=report):
        if folder != root and ".git" in (*folders, *names):
            ignored |= git.ignored(folder)
        inside = {name: os.path.normpath(os.path.join(folder, name)) for name in (*folders, *names)}
        folders[:] = sorted(name for name in folders if inside[name] not in ignored and not _is_skipped(inside[name]))
        for name in sorted(names):
            if (name.endswith(".py") or is_notebook(name)) and inside[name] not in ignored:
                yield inside[name]


def find(paths: Sequence[str]) -> Tuple[List[str], List[Unreadable]]:
    """Each file that is named, and the Python files and notebooks in each folder that is, once."""
    for path in paths:
        if not os.path.exists(path):
            raise errors.InvalidValueError(f"{path} does not exist. Name a file or a folder.")
    found: Dict[str, str] = {}
    unreadable: List[Unreadable] = []
    for path in paths:
        for file in _walk(path, unreadable) if os.path.isdir(path) else [path]:
            real = os.path.realpath(file)
            if real not in found or (os.path.islink(found[real]) and (file == path or not os.path.islink(file))):
                found[real] = file
    if not found and not unreadable:
        raise errors.InvalidValueError(f"found no .py or .ipynb file in {', '.join(paths)}.")
    return list(found.values()), unreadable


def read(path: str) -> bytes:
    limit = NOTEBOOK_LIMIT if is_notebook(path) else SOURCE_LIMIT
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("not a regular file")
        if status.st_size > limit:
            raise UnreadableError(f"larger than the size limit of {limit // MEGABYTE} MB")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise UnreadableError(str(error.strerror)) from error


def decode(content: bytes) -> Tuple[str, str]:
    """The text with its line ends as they are, and its encoding. What is neither declared nor UTF-8 is Latin-1."""
    if b"\0" in content:
        raise UnreadableError("not text that Python can read: it holds null bytes")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        return content.decode(encoding), encoding
    except (LookupError, SyntaxError, UnicodeError):
        return content.decode("latin-1"), "latin-1"
