"""Parses source of either Python. A tree takes a hundred times the memory of its text, so long files go piecewise."""

import ast
import functools
import re
import warnings
from typing import Iterator, List, NamedTuple

from tf1compat._neighbours import depth, python2_syntax
from tf1compat._scan.files import UnreadableError

_PIECE_SIZE = 1 << 18
_STATEMENT_START = re.compile(r"\n(?!(?:else|elif|except|finally)\b)(?=[\w@])")
_PRINT_TO_STREAM = re.compile(r"(?m)^[ \t]*print[ \t]*>>")


class Piece(NamedTuple):
    tree: ast.Module
    lines_before: int
    python2_syntax: List[python2_syntax.Construct]


def _parse(text: str, lines_before: int) -> Piece:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree = ast.parse(text)
        except SyntaxError as complaint:
            try:
                tree, constructs = python2_syntax.parse(text, "<source>")
            except SyntaxError as error:
                # Whichever Python got further is the one that the file was written for.
                raise (error if (error.lineno or 0) > (complaint.lineno or 0) else complaint) from None
            what = "mixed tabs and spaces" if isinstance(complaint, TabError) else "Python 2 syntax"
            return Piece(tree, lines_before, constructs or [(complaint.lineno or 1, what)])
    # `print >>f, x` parses in Python 3 too, as a shift.
    if "print" not in text or ">>" not in text or not _PRINT_TO_STREAM.search(text):
        return Piece(tree, lines_before, [])
    shifts = [node for node in ast.walk(tree) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.RShift)]
    prints = [(node.lineno, "a print statement") for node in shifts if getattr(node.left, "id", "") == "print"]
    return Piece(tree, lines_before, prints)


def pieces(text: str) -> Iterator[Piece]:
    """Runs of whole top-level statements."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    start, size, lines_before = 0, _PIECE_SIZE, 0
    while start < len(text):
        boundary = _STATEMENT_START.search(text, start + size)
        end = boundary.end() if boundary else len(text)
        try:
            piece = depth.with_room_if_needed(functools.partial(_parse, text[start:end], lines_before))
        except SyntaxError as error:
            if boundary is None:
                raise UnreadableError(f"syntax error: {error.msg}", lines_before + (error.lineno or 0)) from error
            size *= 2  # the cut may have fallen inside a string or a bracket
            continue
        except (MemoryError, RecursionError, ValueError) as error:
            raise UnreadableError(f"Python cannot parse it: {error or type(error).__name__}") from error
        yield piece
        lines_before += text.count("\n", start, end)
        start, size = end, _PIECE_SIZE
