"""The user's own modules: which names are theirs, and which aliases one hands to another."""

import contextlib
import functools
import os
import re
import sys
from pathlib import Path
from typing import Callable, Dict, FrozenSet, List, NamedTuple, Optional, Sequence, Set, Tuple

from tf1compat import _project
from tf1compat._catalog import packages, releases
from tf1compat._catalog import python_names as table
from tf1compat._scan import files

#: The dotted paths that each name may stand for. None at all: it is the user's own.
Aliases = Dict[str, Tuple[str, ...]]

TENSORFLOW_ROOTS = frozenset(["keras", "tensorflow", "tf_slim"])
PYTHON2_BUILTINS = frozenset(path.partition(".")[2] for path in table.NAMES if path.startswith("__builtin__."))

_PATH_CHANGE = re.compile(rb"(?m)^[^#\n]*(?:sys\.path(?:\.(?:append|extend|insert)| *\+?=)|addsitedir)(.*)")
_QUOTED = re.compile(rb"""['"]([^'"\\\0]*)['"]""")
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
    return frozenset(
        {*TENSORFLOW_ROOTS, *listed, *releases.PACKAGES, *standard, *sys.builtin_module_names, "tf1compat"}
    )


def _module_in(folder: Path, module: str) -> Optional[str]:
    stem = os.path.join(folder, *module.split("."))
    return next(filter(os.path.isfile, [os.path.join(stem, "__init__.py"), f"{stem}.py"]), None)


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")


def repository_of(folder: str) -> Optional[str]:
    start = Path(os.path.abspath(folder))
    return next((str(above) for above in (start, *start.parents) if (above / ".git").exists()), None)


def _has(root: Path, module: str) -> bool:
    """Whether the module is there, if only as a folder of Python files."""
    folder = root.joinpath(*module.split("."))
    return bool(_module_in(root, module) or any(folder.glob("*.py")) or any(folder.glob("*/*.py")))


def added_to_path(path: str, content: bytes) -> List[str]:
    """The folders that a file's changes to `sys.path` may mean."""
    lines = _PATH_CHANGE.findall(content) if b"sys.path" in content or b"addsitedir" in content else []
    nearby = [Path.cwd(), *list(Path(os.path.abspath(path)).parents)[:3]] if lines else []
    tails = {"", *(os.path.join("", *map(os.fsdecode, _QUOTED.findall(line))) for line in lines)}
    folders = (
        os.path.normpath(os.path.join(above, part))
        for above in nearby
        for tail in tails
        for part in (tail, tail.lstrip("/"))
    )
    return sorted(set(filter(os.path.isdir, folders)))


class Project:
    def __init__(self, paths: Sequence[str], exports_of: Callable[["Project", str], Exports]) -> None:
        self._paths, self._exports_of = paths, exports_of
        self._files: Dict[str, Optional[_project.Project]] = {}
        self._functions: Dict[str, bool] = {}
        self._patches: Optional[Dict[str, Set[str]]] = None
        self._exports: Dict[str, Exports] = {}
        self._found: Dict[Tuple[str, str, int], Optional[str]] = {}
        self._defined: Dict[str, FrozenSet[bytes]] = {}
        # Any folder may be on `sys.path`: the one that the run starts in, or one that the script adds.
        folders = {Path(os.path.abspath(path)).parent for path in paths}
        top = Path(os.path.commonpath(list(folders))) if folders else Path.cwd()
        top = Path.cwd() if Path.cwd() in top.parents else top
        folders |= {above for folder in folders for above in folder.parents if above not in top.parents}
        self._top = top
        self._added: List[Path] = []
        self._roots: Dict[Tuple[str, str], List[Path]] = {}
        self._anywhere: Dict[str, List[Path]] = {}
        self._holders: Dict[str, List[Path]] = {}
        for folder in sorted(folders):
            is_root = folder == top or not _is_package(folder)
            for entry in folder.glob("*"):
                if is_root:
                    self._holders.setdefault(entry.stem, []).append(folder)
                self._anywhere.setdefault(entry.name.partition(".")[0], []).append(folder)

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

    def search_also(self, folders: Sequence[str]) -> None:
        new = [folder for folder in map(Path, folders) if folder not in self._added]
        if new:
            self._added += new
            self._roots.clear()

    def _roots_of_top(self, importer: str, top: str) -> List[Path]:
        key = (os.path.dirname(importer), top)
        if key not in self._roots:
            self._roots[key] = self._search_roots(importer, top)
        return self._roots[key]

    def _search_roots(self, importer: str, top: str) -> List[Path]:
        folder = Path(os.path.abspath(importer)).parent
        package_parent = next((above for above in (folder, *folder.parents) if not _is_package(above)), folder)
        if top in followed_packages() or top in packages.PROVIDERS:
            # A mere folder gives way to an installed package, and a module hides one only from close by.
            near = [package_parent] if top in followed_packages() else [package_parent, self._top, *self._added]
            return [root for root in dict.fromkeys(near) if _module_in(root, top)]
        repository = Path(repository_of(str(folder)) or self._top)
        above = [parent for parent in folder.parents if repository in (parent, *parent.parents)]
        for group in (
            [folder, package_parent],
            [*self._added, *above, *self._holders.get(top, ())],
            self._anywhere.get(top, []),
        ):
            found = [root for root in dict.fromkeys(group) if _has(root, top)]
            if found:
                return found
        return []

    def roots_of(self, importer: str, module: str) -> List[str]:
        """The folders from which an absolute import finds a module of the user's, given the right `sys.path`."""
        return [str(root) for root in self._roots_of_top(importer, module.partition(".")[0]) if _has(root, module)]

    def loaded_by(self, importer: str, module: str, level: int, names: Sequence[str]) -> List[str]:
        """Each file of the user's that an import may run."""
        parts = module.split(".") if module else []
        roots = (
            list(Path(os.path.abspath(importer)).parents)[level - 1 : level]
            if level
            else self._roots_of_top(importer, parts[0])
        )
        modules = [".".join(parts[:length]) for length in range(1 - bool(level), len(parts) + 1)]
        modules += [".".join([*parts, name]) for name in names]
        found = [_module_in(root, each) for root in roots for each in modules]
        return list(filter(None, [*found, self.find(importer, module, level)]))

    def owns(self, importer: str, top: str) -> bool:
        """Whether `import top` can mean something of the user's, given the right `sys.path` or a build."""
        if self._roots_of_top(importer, top) or self.find(importer, top):
            return True
        folders = [] if top in packages.PROVIDERS else self._anywhere.get(top, [])
        return any(file.suffix in (".pyd", ".pyx", ".so") for folder in folders for file in folder.glob(f"{top}.*"))

    def defines(self, path: str, names: Sequence[str]) -> bool:
        """Whether all are functions or classes of the file's own, which is far quicker to see than to parse it."""
        if path not in self._defined:
            try:
                self._defined[path] = frozenset(_DEFINITION.findall(files.read(path)))
            except files.UnreadableError:
                return False
        return self._defined[path].issuperset(name.encode() for name in names)

    def file_of(self, path: str) -> Optional[_project.Project]:
        """The `tf1compat.toml` that holds for a source file."""
        folder = os.path.dirname(os.path.abspath(path))
        if folder not in self._files:
            self._files[folder] = _project.find(folder)
        return self._files[folder]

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

    def has_function(self, name: str) -> bool:
        """Whether some file defines a function or a method of that name."""
        if name not in self._functions:
            self._functions[name] = False
            for path in self._paths:
                with contextlib.suppress(files.UnreadableError):
                    self._functions[name] |= bool(re.search(rf"\bdef\s+{name}\b".encode(), files.read(path)))
        return self._functions[name]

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
