"""Imports a neighbour that tf1compat does not depend on."""

from typing import Any

from tf1compat import _proxy, errors


def needed(name: str) -> Any:
    module = _proxy.import_if_present(name)
    if module is None:
        raise errors.UnsupportedImportError(f"No module named {name!r}. `tf1compat setup` installs it.")
    return module
