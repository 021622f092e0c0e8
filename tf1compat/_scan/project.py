"""The user's own modules: which names are theirs, and which aliases one hands to another."""

import contextlib
import functools
import os
import re
import sys
from pathlib import Path
from typing import Callable, Dict, FrozenSet, List, NamedTuple, Optional, Sequence, Set, Tuple

from tf1compat._catalog import python_names as table
from tf1compat._scan import files

#: The dotted paths that each name may stand for. None at all: it is the user's own.
Aliases = Dict[str, Tuple[str, ...]]

TENSORFLOW_ROOTS = frozenset(["keras", "tensorflow", "tf_slim"])
PYTHON2_BUILTINS = frozenset(path.partition(".")[2] for path in table.NAMES if path.startswith("__builtin__."))

_DEFINITION = re.compile(rb"(?m)^(?:class|def) +(\w+)")
_PATCH = re.compile(rb"""(\w+)\.(\w+) *=(?!=)|setattr\( *(?:\w+\.)*(\w+) *, *['"](\w+)|(__builtins__)\[['"](\w+)""")


class Exports(NamedTuple):
    """What a module binds. The default is a module that cannot be read."""

    aliases: Aliases = {}
    public: FrozenSet[str] = frozenset()  # what `import *` brings of these
    starred: Tuple[str, ...] = ()  # the libraries whose every name it passes on
    is_open: bool = True  # whether `import *` may bring still more


@functools.lru_cache(maxsize=None)
def followed_packages() -> FrozenSet[str]:
    standard = {name.partition(".")[0] for name in os.listdir(os.path.dirname(os.__file__))} - {"test"}
    listed = {path.partition(".")[0] for path in (*table.NAMES, *table.MODULES)}
    return frozenset({*TENSORFLOW_ROOTS, *listed, *standard, *sys.builtin_module_names, "tf1compat"})


def _module_in(folder: Path, module: str) -> Optional[str]:
    stem = os.path.join(folder, *module.split("."))
    return next(filter(os.path.isfile, [os.path.join(stem, "__init__.py"), f"{stem}.py"]), None)


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")


class Project:
    def __init__(self, paths: Sequence[str], exports_of: Callable[["Project", str], Exports]) -> None:
        self._paths, self._exports_of = paths, exports_of
        self._patches: Optional[Dict[str, Set[str]]] = None
        self._exports: Dict[str, Exports] = {}
        self._found: Dict[Tuple[str, str, int], Optional[str]] = {}
        self._defined: Dict[str, FrozenSet[bytes]] = {}
        # Any folder may be on `sys.path`: the one that the run starts in, or one that the script adds.
        folders = {Path(os.path.abspath(path)).parent for path in paths}
        top = Path(os.path.commonpath(list(folders))) if folders else Path.cwd()
        top = Path.cwd() if Path.cwd() in top.parents else top
        folders |= {above for folder in folders for above in folder.parents if above not in top.parents}
        compiled = [file for folder in folders for kind in ("pyx", "pyd", "so") for file in folder.glob(f"*.{kind}")]
        self._names = {path.name.partition(".")[0] for path in (*map(Path, paths), *folders, *compiled)}
        self._holders: Dict[str, List[Path]] = {}
        for folder in sorted(folders):
            if folder == top or not _is_package(folder):
                for entry in folder.glob("*"):
                    self._holders.setdefault(entry.stem, []).append(folder)

    def find(self, importer: str, module: str, level: int = 0) -> Optional[str]:
        """The user's file that an import in `importer` means, if any."""
        key = (os.path.dirname(importer), module, level)
        if key not in self._found:
            self._found[key] = self._search(Path(os.path.abspath(key[0])), module, level)
        return self._found[key]

    def _search(self, folder: Path, module: str, level: int) -> Optional[str]:
        outwards, top = [folder, *folder.parents], module.partition(".")[0]
        package_parent = next((above for above in outwards if not _is_package(above)), folder)
        if level:
            roots = outwards[level - 1 : level]
        elif top in ("numpy", "scipy", *TENSORFLOW_ROOTS):
            roots = [package_parent]  # `utils/keras.py` beside an `__init__.py` does not hide Keras from its package
        else:
            roots = [folder, package_parent]
        found = next(filter(None, (_module_in(root, module) for root in roots)), None)
        if found or level or top in followed_packages():
            return found
        elsewhere = set(filter(None, (_module_in(root, module) for root in self._holders.get(top, ()))))
        return elsewhere.pop() if len(elsewhere) == 1 else None

    def namesake(self, top: str) -> Optional[str]:
        """A module of the user's that `import top` could mean, depending on `sys.path`."""
        for folder in self._holders.get(top, ()):
            # A folder without `__init__.py` is imported only where no other module has its name.
            loose = next((folder / top).glob("*.py"), None) if top in table.MODULES else None
            found = _module_in(folder, top) or (loose and loose.parent)
            if found:
                return os.path.relpath(found)
        return None

    def owns(self, importer: str, top: str) -> bool:
        """Whether `import top` can mean something of the user's, given the right `sys.path` or a build."""
        if self.find(importer, top):
            return True
        return top in self._names and top not in followed_packages()

    def defines(self, path: str, names: Sequence[str]) -> bool:
        """Whether all are functions or classes of the file's own, which is far quicker to see than to parse it."""
        if path not in self._defined:
            try:
                self._defined[path] = frozenset(_DEFINITION.findall(files.read(path)))
            except files.UnreadableError:
                return False
        return self._defined[path].issuperset(name.encode() for name in names)

    def patched_on(self, attribute: str) -> Set[str]:
        """The names of the objects on which some file sets it: "np" after `np.float = np.float32`."""
        if self._patches is None:
            self._patches = {}
            for path in self._paths:
                with contextlib.suppress(files.UnreadableError):
                    for groups in _PATCH.findall(files.read(path)):
                        owner, name = (group.decode() for group in groups if group)
                        self._patches.setdefault(name, set()).add(owner)
        return self._patches.get(attribute, set()) - {"cls", "self"}

    def exports(self, path: str) -> Exports:
        if path not in self._exports:
            self._exports[path] = Exports(is_open=False)  # for imports that go round in a circle
            exports = Exports()
            try:
                exports = self._exports_of(self, path)
            except (files.UnreadableError, RecursionError):
                pass
            self._exports[path] = exports
        return self._exports[path]
