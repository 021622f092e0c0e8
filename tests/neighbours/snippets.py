"""Evaluates data/snippets/LIBRARY.txt. The recorder runs this among the old libraries, without tf1compat.

A file's first paragraph is run before each snippet. A snippet is a line and the indented lines after it, and ends in
the expression whose value counts.
"""

import ast
import builtins
import re
import sys
import types
import warnings
from pathlib import Path

DATA = Path(__file__).parent / "data"
LIBRARIES = sorted(path.stem for path in (DATA / "snippets").glob("*.txt"))


def read(library):
    preamble, _, rest = (DATA / "snippets" / f"{library}.txt").read_text(encoding="utf-8").partition("\n\n")
    return preamble, [snippet.replace("\n    ", "\n") for snippet in re.split(r"\n(?! )", rest.strip())]


def plain(value):
    """`value` as JSON, with as much of its type as has not changed for good."""
    kind = type(value).__name__
    if kind in ("DataFrame", "Series"):
        labels = value.columns.tolist() if kind == "DataFrame" else value.name
        return {kind: plain([labels, value.index.tolist(), value.values.tolist()])}
    if hasattr(value, "dtype") and getattr(value, "shape", ()):
        return {value.dtype.name: plain(value.tolist())}
    if hasattr(value, "dtype"):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {repr(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value] if isinstance(value, list) else {"tuple": plain(list(value))}
    return value if isinstance(value, (type(None), int, float, str)) else repr(value)


def _keeping_result(snippet):
    last = ast.parse(snippet).body[-1]
    lines = snippet.encode().split(b"\n")
    line = lines[last.lineno - 1]
    start = line.rfind(b"; ", 0, last.col_offset)
    start = start + 2 if start >= 0 else 0
    lines[last.lineno - 1] = line[:start] + b"result = " + line[start:]
    return b"\n".join(lines).decode()


def evaluate(
    preamble, snippet, folder, importer=__import__, compile_source=lambda text, path: compile(text, path, "exec")
):
    def generated(name):
        if name not in sys.modules:
            module = sys.modules[name] = types.ModuleType(name)
            source = (DATA / "protos" / f"{name}.txt").read_text()
            for imported in re.findall(r"^import (\w+_pb2)", source, re.MULTILINE):
                generated(imported)
            exec(compile_source(source, f"{name}.py"), vars(module))
        return sys.modules[name]

    namespace = {"__builtins__": {**vars(builtins), "__import__": importer}, "folder": folder, "generated": generated}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            exec(compile_source(f"{preamble}\n{_keeping_result(snippet)}", "script.py"), namespace)
        except Exception as error:
            kind = next(kind for kind in type(error).__mro__ if kind.__base__ is Exception)
            return {"raises": kind.__name__}, error
        return plain(namespace["result"]), None
