"""The user's own modules: which names are theirs, and which aliases one hands to another."""

import functools
import os
import re
import sys
from typing import Callable, Dict, List, Optional, Tuple

from tf1compat._catalog import python_names as table
from tf1compat._scan import files

#: The dotted paths that each name may stand for. None at all: it is the user's own.
Aliases = Dict[str, Tuple[str, ...]]

TENSORFLOW_ROOTS = frozenset(["keras", "tensorflow", "tf_slim"])
PYTHON2_BUILTINS = frozenset(path.partition(".")[2] for path in table.NAMES if path.startswith("__builtin__."))

# Imports and plain aliases are all that matters of a neighbour, and far quicker to find than to parse it.
_IMPORT = r"[ \t]*(from [\w.]+ import \([\w\s,]*\)|(?:from [\w.]+ )?import [\w.,* ]+)"
_ALIAS = r"(\w+ *= *\w+\.[\w.]+)[ \t\r]*(?:#|$)"
_OWN_BUILTIN = r"(?:def |[ \t]*(?=\w+ *=))({})\b".format("|".join(PYTHON2_BUILTINS))
_BINDING_LINE = re.compile(f"(?m)^(?:{_IMPORT}|{_ALIAS}|{_OWN_BUILTIN})")


@functools.lru_cache(maxsize=None)
def followed_packages() -> frozenset:
    standard = {name.partition(".")[0] for name in os.listdir(os.path.dirname(os.__file__))} - {"test"}
    listed = {path.partition(".")[0] for path in (*table.NAMES, *table.MODULES)}
    return frozenset({*TENSORFLOW_ROOTS, *listed, *standard, *sys.builtin_module_names, "tf1compat"})


class Project:
    def __init__(self, bindings_of: Callable[["Project", str, List[str]], Aliases]) -> None:
        self._bindings_of = bindings_of
        self._exports: Dict[str, Aliases] = {}
        self._found: Dict[Tuple[str, str, int], Optional[str]] = {}

    def find(self, importer: str, module: str, level: int = 0) -> Optional[str]:
        """The user's file that an import in `importer` means, if any."""
        key = (os.path.dirname(importer), module, level)
        if key not in self._found:
            self._found[key] = self._search(os.path.abspath(key[0]), module, level)
        return self._found[key]

    @staticmethod
    def _search(folder: str, module: str, level: int) -> Optional[str]:
        for _ in range(level - 1):
            folder = os.path.dirname(folder)
        package_parent = folder
        while os.path.isfile(os.path.join(package_parent, "__init__.py")) and os.path.basename(package_parent):
            package_parent = os.path.dirname(package_parent)
        # `utils/keras.py` beside an `__init__.py` does not hide Keras from its package.
        is_library = module.partition(".")[0] in ("numpy", "scipy", *TENSORFLOW_ROOTS)
        for root in [folder] if level else [package_parent] if is_library else [folder, package_parent]:
            stem = os.path.join(root, *module.split("."))
            for path in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                if os.path.isfile(path):
                    return path
        return None

    def exports(self, path: str) -> Aliases:
        if path not in self._exports:
            self._exports[path] = {}  # for imports that go round in a circle
            try:
                text, _ = files.decode(files.read(path))
            except files.UnreadableError:
                return {}
            found = _BINDING_LINE.finditer(text)
            lines = [match[1] or match[2] or f"{match[3]} = None" for match in found]
            self._exports[path] = self._bindings_of(self, path, lines)
        return self._exports[path]
