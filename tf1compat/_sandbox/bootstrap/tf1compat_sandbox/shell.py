"""Stands in for the programs with which scripts clear their output folder, or set the best checkpoint aside."""

import os
import shutil
import subprocess
import sys

from . import files

MYPY = False
if MYPY:
    from typing import List, Sequence, Set  # noqa: F401

_FLAGS = {"cp": "RTafprv", "mkdir": "pv", "mv": "Tfnv", "rm": "Rfrv"}
_LONG_FLAGS = {"--archive": "a", "--force": "f", "--no-clobber": "n", "--recursive": "r", "--verbose": "v"}


def _copy(source, target):
    # type: (str, str) -> None
    if not os.path.isdir(source):
        shutil.copy2(source, target)
        return
    if not os.path.isdir(target):
        os.mkdir(target)
    for name in os.listdir(source):
        _copy(os.path.join(source, name), os.path.join(target, name))


def _apply(program, letters, path, target):
    # type: (str, Set[str], str, str) -> None
    if program == "rm":
        if "f" not in letters or os.path.lexists(path):
            (files.remove_tree if letters & set("rR") else files.remove_file)(path)
    elif program == "mkdir":
        if "p" not in letters or not os.path.isdir(path):
            (os.makedirs if "p" in letters else os.mkdir)(path)
    else:
        if os.path.isdir(target) and "T" not in letters:
            target = os.path.join(target, os.path.basename(path.rstrip(os.sep)))
        if "n" not in letters or not os.path.lexists(target):
            (files.move if program == "mv" else _copy)(path, target)


def _run_the_real_one(program, arguments):
    # type: (str, Sequence[str]) -> int
    """Refusing would not do: the script may go on to overwrite what it takes to have been moved."""
    ours = os.path.join(files.rules.folder, "bin")
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if folder != ours]
    return subprocess.call([program] + list(arguments), env=dict(os.environ, PATH=os.pathsep.join(folders)))


def main(program, *arguments):
    # type: (str, *str) -> int
    """`cp`, `mkdir`, `mv` or `rm`, in their everyday forms."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = [argument for argument in arguments[:end] if argument.startswith("-")]
    paths = [argument for argument in arguments[:end] if argument not in flags] + list(arguments[end + 1 :])
    letters = set("".join(_LONG_FLAGS.get(flag, flag[1:]) for flag in flags))
    if letters - set(_FLAGS[program]):
        return _run_the_real_one(program, arguments)
    faults = []  # type: List[str]
    target = paths.pop() if paths and program in ("cp", "mv") else ""
    for path in paths:
        try:
            _apply(program, letters, path, target)
        except EnvironmentError as error:
            faults.append(str(error))
    sys.stderr.writelines(program + ": " + fault + "\n" for fault in faults)
    return int(bool(faults))
