"""The Python in a notebook, with IPython's own syntax taken out and every line in its place."""

import ast
import collections
import json
import re
import textwrap
import tokenize
import warnings
from typing import Any, Iterator, List, Tuple

from tf1compat._scan.files import MEGABYTE, SOURCE_LIMIT, UnreadableError

_PYTHON_CELL_MAGIC = re.compile(r"%%(capture|debug|prun|python[23]?|time|timeit)\b|%%(write)?file\s.*\.py\s*$")
_TIMED = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%(?:prun|time|timeit)\s+(?:-[nrp]\s*\d+\s+|-\w+\s+)*")
_ESCAPED = re.compile(r"(\s*)((?:[\w., ()\[\]'\"]+=\s*)?)(?:!(?!=)|% *[A-Za-z])")
_HELP = re.compile(r"(\s*)()(?:\?{1,2}[\w.*]+|[\w.*]+\?{1,2})\s*$")
_BARE_COMMAND = re.compile(r"()()(?:cat|cd|conda|cp|ls|matplotlib|mkdir|mv|pip|rm|run)\s+[\w./~-]")


def _is_python(text: str) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            ast.parse(text)
        except (MemoryError, RecursionError, SyntaxError, ValueError):
            return False
    return True


def _is_unfinished(lines: List[str]) -> bool:
    """Whether a bracket, a string or a continued line is still open."""
    if lines and lines[-1].endswith("\\"):
        return True
    try:
        collections.deque(tokenize.generate_tokens((f"{line.lstrip()}\n" for line in lines).__next__), maxlen=0)
    except (SyntaxError, tokenize.TokenError) as error:
        return "EOF" in str(error)
    return False


def _without_magics(cell: str) -> str:
    lines = textwrap.dedent(cell).splitlines()
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    if first.startswith("%%"):
        if not _PYTHON_CELL_MAGIC.match(first):
            return ""
        lines[lines.index(first)] = ""
    if _is_python("\n".join(lines)):
        return "\n".join(lines)
    kept: List[str] = []
    is_continued, statement_start = False, 0
    for line in lines:
        line = _TIMED.sub(r"\1", line)
        command = _ESCAPED.match(line) or _HELP.match(line) or _BARE_COMMAND.match(line)
        if command and not is_continued and _is_unfinished(kept[statement_start:]):
            command = None  # as for a `%` that continues an expression
        kept.append("" if is_continued else f"{command[1]}{command[2]}None" if command else line)
        statement_start = len(kept) if command else statement_start
        is_continued = bool(command or is_continued) and line.endswith("\\")
    return "\n".join(kept)


def _sources(notebook: Any) -> List[str]:
    metadata = notebook.get("metadata") or {}
    if not str((metadata.get("kernelspec") or {}).get("language", "python")).lower().startswith("python"):
        return []
    sheets = notebook["worksheets"] if "worksheets" in notebook else [notebook]
    cells = [cell for sheet in sheets for cell in sheet["cells"]]
    return ["".join(cell.get("source", cell.get("input", ""))) if cell["cell_type"] == "code" else "" for cell in cells]


def code_cells(content: bytes) -> Iterator[Tuple[int, str]]:
    """Each cell's number, counting cells of every kind from 1, and its code."""
    try:
        try:
            notebook = json.loads(content)
        except UnicodeDecodeError:
            notebook = json.loads(content.decode("latin-1"))
        sources = _sources(notebook)
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise UnreadableError(f"not a notebook ({type(error).__name__}: {error})") from error
    if sum(map(len, sources)) > SOURCE_LIMIT:
        raise UnreadableError(f"its code is larger than the size limit of {SOURCE_LIMIT // MEGABYTE} MB")
    return ((number, _without_magics(source)) for number, source in enumerate(sources, 1) if source)
