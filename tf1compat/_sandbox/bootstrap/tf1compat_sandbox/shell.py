"""Stands in for the programs with which scripts clear their output folder, or set the best checkpoint aside."""

import os
import shutil
import sys

from . import files

MYPY = False
if MYPY:
    from typing import List  # noqa: F401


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
    # type: (str, str, str, str) -> None
    if program == "rm":
        if "f" not in letters or os.path.lexists(path):
            (files.remove_tree if "r" in letters else files.remove_file)(path)
    elif program == "mkdir":
        if "p" not in letters or not os.path.isdir(path):
            (os.makedirs if "p" in letters else os.mkdir)(path)
    else:
        if os.path.isdir(target):
            target = os.path.join(target, os.path.basename(path.rstrip(os.sep)))
        (files.move if program == "mv" else _copy)(path, target)


def main(program, *arguments):
    # type: (str, *str) -> int
    """`cp`, `mkdir`, `mv` or `rm`, in their everyday forms."""
    flags = [argument for argument in arguments if argument.startswith("-")]
    paths = [argument for argument in arguments if argument not in flags]
    letters = "".join(flag[2:3] if flag.startswith("--") else flag[1:] for flag in flags).lower()
    faults = []  # type: List[str]
    if set(letters) - set("afprv"):
        faults, paths = ["tf1compat's sandbox does not know the flags " + " ".join(flags)], []
    target = paths.pop() if paths and program in ("cp", "mv") else ""
    for path in paths:
        try:
            _apply(program, letters, path, target)
        except EnvironmentError as error:
            faults.append(str(error))
    sys.stderr.writelines(program + ": " + fault + "\n" for fault in faults)
    return int(bool(faults))
