"""What `scan` and `migrate` share: their arguments, their progress line, and how they name a place."""

import argparse
import contextlib
import gc
import os
import sys
import time
from typing import Any, Callable, Dict, Iterator

from tf1compat._scan.files import Unreadable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a Python file, a notebook, or a folder of them")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="how to report (default: text)")


def printable(text: str) -> str:
    """A file's name must not be able to steer the terminal, nor fail to encode."""
    shown = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
    encoding = sys.stdout.encoding or "ascii"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def place(path: str, cell: int, line: int) -> str:
    return path + (f":cell {cell}" if cell else "") + (f":{line}" if line else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unreadable_text(problem: Unreadable) -> str:
    return printable(f"{place(problem.file, problem.cell, problem.line)}: unreadable: {problem.reason}")


def unreadable_json(problem: Unreadable) -> Dict[str, Any]:
    return {"file": problem.file, "cell": problem.cell or None, "line": problem.line or None, "reason": problem.reason}


@contextlib.contextmanager
def working() -> Iterator[Callable[[int, int], None]]:
    """Gives a callback that shows progress once the work has taken a second."""
    on_terminal = sys.stderr.isatty()
    next_report = time.monotonic() + (1 if on_terminal else 3)

    def progress(done: int, total: int) -> None:
        nonlocal next_report
        if time.monotonic() >= next_report:
            next_report = time.monotonic() + (0.1 if on_terminal else 3)
            print(f"{done:,} of {total:,} files read", end="\r" if on_terminal else "\n", file=sys.stderr, flush=True)

    # Syntax trees are millions of objects without a cycle, which the collector would search over and over.
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield progress
    finally:
        gc.set_threshold(*thresholds)
        if on_terminal:
            print("\x1b[K", end="", file=sys.stderr)


@contextlib.contextmanager
def reader_may_leave() -> Iterator[None]:
    """For output that is piped into `head`."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
