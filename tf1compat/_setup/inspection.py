"""Looks at a new environment: which package holds a module, which are TensorFlow 1 code, and which do not import."""

import json
import re
import shutil
from pathlib import Path
from typing import Dict, Iterable, List, NamedTuple, Sequence

from packaging.utils import canonicalize_name

from tf1compat._setup import try_imports
from tf1compat._setup.environment import Environment, recorded

_IMPORTS_TENSORFLOW = re.compile(rb"(?m)^(import|from) +(tensorflow|keras)\b")


class Failure(NamedTuple):
    module: str
    message: str
    #: The installed top-level modules that the error passed through, innermost first.
    culprits: List[str]


def _top(path: str) -> str:
    return re.split(r"[./\\]", path)[0]


def holders(environment: Environment) -> Dict[str, str]:
    """The package of each top-level module."""
    found = {}
    for record in environment.packages.glob("*.dist-info/RECORD"):
        for path in recorded(record):
            if path.endswith((".py", ".so", ".pyd")) and _top(path).isidentifier():
                found[_top(path)] = str(canonicalize_name(record.parent.name.partition("-")[0]))
    return found


def is_tensorflow_code(environment: Environment, top: str) -> bool:
    """A library for many frameworks imports TensorFlow in a few files, and under a guard."""
    paths = [*(environment.packages / top).rglob("*.py"), *environment.packages.glob(f"{top}.py")]
    return 20 * sum(bool(_IMPORTS_TENSORFLOW.search(path.read_bytes())) for path in paths) > len(paths)


def failures(environment: Environment, modules: Iterable[str], launcher: Sequence[str]) -> List[Failure]:
    folder = environment.uv.folder()
    script, report = shutil.copy(try_imports.__file__, str(folder)), folder / "report"
    pending, found = list(modules), {}
    while pending:
        report.write_text("")
        run = environment.run(*launcher, script, str(report), *pending)
        rows = [json.loads(line) for line in report.read_text(encoding="utf-8").splitlines()]
        for module, message, files in rows or [[pending[0], run.stderr.strip()[-500:] or "Python did not start", []]]:
            inside = [Path(file) for file in reversed(files) if environment.packages in Path(file).parents]
            tops = [_top(str(path.relative_to(environment.packages))) for path in inside]
            found[module] = Failure(module, message, list(dict.fromkeys([*tops, _top(module)])))
        pending = [module for module in pending if module not in found and rows]
    first_of_each = {_top(failure.module): failure for failure in reversed(list(found.values())) if failure.message}
    return sorted(first_of_each.values())
