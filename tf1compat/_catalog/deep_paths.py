"""Most contrib namespaces gather their names from files that old code also imports directly."""

from typing import Dict, List

from tf1compat._catalog.rows import Modules, Row

LEGACY = "tf1compat._legacy.contrib"


def gathered(namespace: str, folder: str, files: Dict[str, List[Row]]) -> Modules:
    """A module for each of the `files` in `namespace.folder`, and `namespace` itself with the rows of them all."""
    prefix = f"{namespace}.{folder}".rstrip(".")
    modules = {f"{prefix}.{file}": rows for file, rows in files.items()}
    return {**modules, namespace: [row for rows in files.values() for row in rows]}


def extend(modules: Modules, path: str, *rows: Row) -> None:
    """Adds rows to one module alone, whose list others may share."""
    modules[path] = [*modules.get(path, []), *rows]
