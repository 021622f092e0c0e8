"""Stands in for `rm`, with which many scripts clear their output folder."""

import sys

from . import files

MYPY = False
if MYPY:
    from typing import List  # noqa: F401


def remove(arguments):
    # type: (List[str]) -> int
    flags = [argument for argument in arguments if argument.startswith("-")]
    letters = "".join(flag[2:3] if flag.startswith("--") else flag[1:] for flag in flags).lower()
    status = 0
    for path in arguments:
        try:
            if path not in flags:
                (files.remove_tree if "r" in letters else files.remove_file)(path)
        except OSError as error:
            if "f" not in letters:
                sys.stderr.write("rm: " + str(error) + "\n")
                status = 1
    return status
