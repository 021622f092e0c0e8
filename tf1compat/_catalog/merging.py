"""Makes one table of several files' rows, in such a way that their order cannot matter."""

from typing import Dict, Iterator, Mapping, Tuple

from tf1compat._catalog.rows import NATIVE, UNSUPPORTED, Entry, Modules, join

#: The entries of each module, by name.
Table = Dict[str, Dict[str, Entry]]


class DefinedTwiceError(Exception):
    """No ImportError or AttributeError, which a caller would take for a missing name."""

    def __init__(self, path: str, first: Tuple[str, str], second: Tuple[str, str]) -> None:
        both = " and ".join(f"as {status} in {file}" for file, status in (first, second))
        super().__init__(f"The catalog defines {path} twice: {both}. Delete one of the two.")


def _entries(files: Mapping[str, Modules]) -> Iterator[Tuple[str, str, str, Entry]]:
    for file, modules in files.items():
        for module, rows in modules.items():
            for row in rows:
                for name, entry in row.items():
                    yield file, module, name, entry


def _remarked(entry: Entry, difference: str) -> Entry:
    if difference in entry.difference:
        return entry
    return entry._replace(difference=f"{entry.difference} It also {difference}" if entry.difference else difference)


def _check_namespaces(files: Mapping[str, Modules], refused_in: Mapping[str, str]) -> None:
    for file, modules in files.items():
        for path in modules:
            while path:
                if path in refused_in:
                    raise DefinedTwiceError(path, (refused_in[path], UNSUPPORTED), (file, "a module"))
                path = path.rpartition(".")[0]


def merge(files: Mapping[str, Modules], recorded: Table) -> Table:
    """Lays the rows of `files` over `recorded`, which a script wrote. Two rows for one name must agree."""
    table = recorded
    defined: Dict[str, Tuple[str, Entry]] = {}
    remarks = []
    for modules in files.values():
        for module in modules:
            table.setdefault(module, {})
    for file, module, name, entry in _entries(files):
        if not entry.status:
            remarks.append((module, name, entry.difference))
            continue
        path = join(module, name)
        first_file, first = defined.setdefault(path, (file, entry))
        if first != entry:
            raise DefinedTwiceError(path, (first_file, first.status), (file, entry.status))
        table[module][name] = entry
    for module, name, difference in remarks:
        table[module][name] = _remarked(table[module].get(name, Entry(NATIVE)), difference)
    _check_namespaces(files, {path: file for path, (file, entry) in defined.items() if entry.status == UNSUPPORTED})
    return table
