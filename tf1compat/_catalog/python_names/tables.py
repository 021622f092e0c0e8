"""The two tables, and the verbs with which the files beside this one fill them.

Paths are dotted and absolute. In a list of names, `old=new` takes a name from another attribute of its source, which
may be dotted.
"""

from typing import Dict, Tuple

from tf1compat._catalog.merging import DefinedTwiceError
from tf1compat._catalog.rows import SUPPLIED, Entry, Row, join, same_as, supplied, unsupported

# Besides the keywords that it passes, what shows that a call needs an adapter.
ALWAYS = "<always>"
RAGGED = "<ragged>"
ITERATOR = "<iterator>"
BUILTIN_TYPE = "<builtin-type>"
WITHOUT = "<without>"  # followed by a keyword

OURS = "tf1compat._neighbours."

NAMES: Dict[str, Entry] = {}
#: A module that was removed or hollowed out, and the module that now holds its names.
MODULES: Dict[str, Entry] = {}
#: A module whose classes have lost members, and the file that gives them back when the user's code imports it.
MEMBERS: Dict[str, str] = {}


def add(table: Dict[str, Entry], module: str, row: Row, since: Tuple[int, ...] = (), python2: bool = False) -> None:
    for name, entry in row.items():
        path = join(module, name)
        if path in table:
            raise DefinedTwiceError(path, (__name__, table[path].status), (__name__, entry.status))
        table[path] = entry._replace(since=since, python2=python2) if since or python2 else entry


def moved(module: str, source: str, names: str, since: Tuple[int, ...] = (), python2: bool = False) -> None:
    add(NAMES, module, same_as(source, names), since, python2)


def ours(module: str, file: str, names: str, since: Tuple[int, ...] = (), python2: bool = False) -> None:
    add(NAMES, module, supplied(OURS + file, names), since, python2)


def adapted(module: str, names: str, adapter: str, since: Tuple[int, ...], when: str = "") -> None:
    """Functions that still exist. `adapter` wraps each."""
    file, _, function = adapter.partition(".")
    entry = Entry(SUPPLIED, OURS + file, function, repair="takes old calls", since=since, when=tuple(when.split()))
    add(NAMES, module, dict.fromkeys(names.split(), entry))


def gone(module: str, names: str, way_out: str, table: Dict[str, Entry] = NAMES) -> None:
    add(table, module, unsupported(names, "was removed.", way_out))


def merged(package: str, names: str, home: str = "", repair: str = "") -> None:
    add(MODULES, package, dict.fromkeys(names.split(), Entry(SUPPLIED, alias=home or package, repair=repair)))


def hollowed(package: str, names: str, home: str = "") -> None:
    merged(package, names, home, repair="has the names that it lost")


def rewritten(package: str, names: str, file: str) -> None:
    """Removed modules, for which one of ours stands."""
    add(MODULES, package, dict.fromkeys(names.split(), Entry(SUPPLIED, OURS + file)))
