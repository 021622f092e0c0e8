"""`tf1compat.toml`: the flags that a repository needs, and the environment that `setup` chose for it."""

import os
import sys
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from tf1compat import errors

FILE = "tf1compat.toml"
VERSION = 1
SIZE_LIMIT = 1 << 20
DEFAULT_ENVIRONMENT = ".venv-tf1"
#: Below an environment: the one with TensorFlow 1.
REFERENCE = "reference"

Table = Dict[str, Any]


class Project(NamedTuple):
    path: str
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    python2: bool = False
    #: The whole file, for `setup`.
    tables: Table = {}


def refusal(path: str, cause: str) -> errors.InvalidValueError:
    return errors.InvalidValueError(f"{path} {cause}. Correct it, or remove it and run `tf1compat setup`.")


def texts(path: str, table: Table, key: str) -> List[str]:
    found = table.get(key, [])
    if not isinstance(found, list) or not all(isinstance(item, str) for item in found):
        raise refusal(path, f"needs a list of strings for `{key}`, not {found!r}")
    return found


def read(path: str) -> Project:
    import tomlkit

    try:
        if os.path.getsize(path) > SIZE_LIMIT:
            raise ValueError("it is larger than the size limit of 1 MB")
        with open(path, encoding="utf-8-sig") as file:
            tables = tomlkit.load(file).unwrap()
    except (OSError, ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise refusal(path, f"cannot be read as TOML in UTF-8: {error}") from None
    version, flags = tables.get("version"), tables.get("run", {})
    if isinstance(version, int) and version > VERSION:
        raise errors.InvalidValueError(f"{path} has format version {version}. Install a later tf1compat.")
    if version != VERSION:
        raise refusal(path, f"does not begin with `version = {VERSION}`")
    if not isinstance(flags, dict) or not isinstance(flags.get("python2", False), bool):
        raise refusal(path, "needs a table [run], in which `python2` is true or false")
    for key in {*tables} - {"version", "run", "environment", "reference"} | {*flags} - {
        "include",
        "exclude",
        "python2",
    }:
        raise refusal(path, f"has the unknown key {key!r}; [run] takes include, exclude and python2")
    include, exclude = texts(path, flags, "include"), texts(path, flags, "exclude")
    return Project(path, include, exclude, flags.get("python2", False), tables)


def find(start: str) -> Optional[Project]:
    """The nearest file, from a script's folder or a folder up to the root of its repository."""
    folder = os.path.realpath(start)
    while not os.path.isfile(os.path.join(folder, FILE)):
        if os.path.exists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return read(os.path.join(folder, FILE))


def environment_of(project: Optional[Project]) -> Table:
    table = project.tables.get("environment") if project else None
    return table if isinstance(table, dict) else {}


def date_of(project: Optional[Project]) -> str:
    """When the code was written, as in "2018-04-10"; empty where that is not known."""
    import datetime

    date = environment_of(project).get("as_of")
    if project and date is not None and type(date) is not datetime.date:
        raise refusal(project.path, "needs a date without quotes, such as as_of = 2019-10-16")
    return date.isoformat() if date else ""


def python_of(environment: str) -> str:
    return os.path.join(environment, *(("Scripts", "python.exe") if os.name == "nt" else ("bin", "python")))


def reference_python(script: str) -> Optional[str]:
    """The interpreter that `setup --reference` built, in the running environment or in the script's project."""
    project = find(script)
    homes = [sys.prefix, *([os.path.join(os.path.dirname(project.path), DEFAULT_ENVIRONMENT)] if project else [])]
    return next(filter(os.path.isfile, (python_of(os.path.join(home, REFERENCE)) for home in homes)), None)
