"""Keeps importable the modules that release 0.1.0 had elsewhere, since its users' pickles name them."""

import importlib
import sys
from types import ModuleType
from typing import Optional

from tf1compat._proxy import AliasFinder, import_if_present

_CONTRIB = "column_protocol distributions input_queues messages optimizer_parts recurrent slim"
_MOVED = {
    **{f"_backend.{name}": f"_backend.contrib.{name}" for name in _CONTRIB.split()},
    **{f"_backend.{name}": f"_backend.keras.{name}" for name in ("keras2", "keras_hooks", "legacy_layers")},
    "_backend.contrib_summaries": "_backend.contrib.summaries",
    "_backend.contrib_tables": "_backend.contrib.tables",
    "_backend.patches": "_backend.session.seeds",
    "_legacy.python": "_neighbours",
}
_NEIGHBOURS = "tf1compat._legacy.python."


def _resolve(name: str) -> Optional[ModuleType]:
    if name.startswith(_NEIGHBOURS):
        return import_if_present(f"tf1compat._neighbours.{name[len(_NEIGHBOURS) :]}")
    package, _, path = name.partition(".")
    return importlib.import_module(f"{package}.{_MOVED[path]}") if package == "tf1compat" and path in _MOVED else None


def install() -> None:
    # Last, so that it is asked only about what no one else finds.
    sys.meta_path.append(AliasFinder(_resolve))
