"""What `setup` chose, as it stands in `tf1compat.toml`."""

import datetime
import os
import re
import tempfile
from pathlib import Path
from typing import List, NamedTuple, Optional, Sequence

import tomlkit

from tf1compat import _project

_PIN = re.compile(r"[A-Za-z0-9][\w.-]*==\d[\w.!+]*")
_HEADER = f"""\
# Commit this file. `tf1compat setup` builds the same environment from it, and `setup --update` chooses anew.
version = {_project.VERSION}
"""


class Plan(NamedTuple):
    python: str
    as_of: datetime.date
    pins: Sequence[str]
    #: The stand-alone Keras, for the side folder.
    keras: Sequence[str] = ()
    #: Folders of the repository that `pip install -e` would have put on the path.
    paths: Sequence[str] = ()
    added: Sequence[str] = ()
    without: Sequence[str] = ()
    #: The pins of the real TensorFlow 1 environment, if one is wanted.
    reference: Sequence[str] = ()
    include: Sequence[str] = ()
    python2: bool = False

    @property
    def tensorflow(self) -> str:
        return next((pin.partition("==")[2] for pin in self.pins if pin.startswith("tensorflow==")), "")


def is_inside(folder: Path, path: str) -> bool:
    return path.isprintable() and folder in ((folder / path).resolve() / "_").parents


def _pins(path: str, table: _project.Table, key: str) -> List[str]:
    pins = _project.texts(path, table, key)
    for pin in pins:
        if not _PIN.fullmatch(pin):
            raise _project.refusal(path, f"has {pin!r} among its {key}, where NAME==RELEASE belongs")
    return pins


def stored(project: _project.Project) -> Optional[Plan]:
    """None for a file that holds only flags."""
    path, table, reference = project.path, project.tables.get("environment"), project.tables.get("reference", {})
    if table is None:
        return None
    if not isinstance(table, dict) or not isinstance(reference, dict):
        raise _project.refusal(path, "needs [environment] and [reference] to be tables")
    python, as_of = table.get("python"), table.get("as_of")
    if not isinstance(python, str) or not re.fullmatch(r"3\.\d+", python) or type(as_of) is not datetime.date:
        raise _project.refusal(path, 'needs lines such as python = "3.9" and as_of = 2019-10-16 in [environment]')
    paths, added, without = (_project.texts(path, table, key) for key in ("paths", "with", "without"))
    if not all(is_inside(Path(path).parent, folder) for folder in paths):
        raise _project.refusal(path, "has a folder among its paths that is outside the repository")
    pins, keras, old = _pins(path, table, "pins"), _pins(path, table, "keras"), _pins(path, reference, "pins")
    plan = Plan(python, as_of, pins, keras, paths, added, without, old, project.include, project.python2)
    if not plan.tensorflow:
        raise _project.refusal(path, "has no tensorflow among its pins")
    return plan


def _column(items: Sequence[str]) -> object:
    array = tomlkit.array()
    array.extend(items)
    return array.multiline(len(items) > 3)


def text(plan: Plan, path: Path) -> str:
    """The file's new content. The user's comments and other flags stay."""
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else _HEADER)
    lists = {"with": plan.added, "without": plan.without, "paths": plan.paths, "keras": plan.keras, "pins": plan.pins}
    tables = {
        "run": {"include": plan.include, "python2": plan.python2},
        "environment": {"python": plan.python, "as_of": plan.as_of, **lists},
        **({"reference": {"pins": plan.reference}} if plan.reference else {}),
    }
    for name, values in tables.items():
        table = document.setdefault(name, tomlkit.table())
        for key, value in values.items():  # type: ignore[attr-defined]
            value = list(value) if isinstance(value, tuple) else value
            if table.get(key) != value and (value or key in table or key == "include"):
                table[key] = _column(value) if isinstance(value, list) else value
    return tomlkit.dumps(document)


def write(content: str, path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=str(path.parent), prefix=".tf1compat-") as folder:
        (Path(folder) / path.name).write_bytes(content.encode())
        os.replace(os.path.join(folder, path.name), os.path.realpath(path))
