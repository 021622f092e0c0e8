"""Reads what a repository declares: requirements files, conda's environment.yml, and setup.py, which is never run."""

import ast
import json
import re
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Set

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from tf1compat import errors
from tf1compat._catalog import packages
from tf1compat._scan import files, parsing

SIZE_LIMIT = 1 << 20
MOST_PACKAGES = 1000

_NOT_FOR_RUNNING = re.compile(r"(?i)(?<![a-z])(dev|develop|docs?|lint|tests?|testing|node_modules)(?![a-z])")
_CONDA = re.compile(r"(?:[\w./-]+::)?([\w.-]+)\s*(?:(?:==?|\s)\s*([\d.]*\d)[\w.*]*(?:[= ]\S+)?|([<>!~].*))?")
_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_KNOWN = {*packages.PROVIDERS.values(), *packages.TF1_LIBRARIES, *packages.TENSORFLOW_BUILDS}
_AS_ON_TENSORFLOW_1 = {"python_version": "3.7", "python_full_version": "3.7.16"}


class Declared(NamedTuple):
    requirement: Requirement
    where: str


def name_of(requirement: Requirement) -> str:
    name = canonicalize_name(requirement.name)
    return packages.RENAMED.get(name, name)


def applies(requirement: Requirement, extras: Sequence[str] = ()) -> bool:
    marker = requirement.marker
    return marker is None or any(marker.evaluate({**_AS_ON_TENSORFLOW_1, "extra": extra}) for extra in ("", *extras))


class Declarations:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.found: List[Declared] = []
        #: What was not taken, and why.
        self.remarks: List[str] = []
        self.files: List[str] = []
        #: The name under which the repository installs itself, and the folders that this puts on the path.
        self.own_name = ""
        self.paths: List[str] = []
        self._read: Set[Path] = set()
        self._other_index = ""
        self._of_conda: Dict[str, List[str]] = {}
        for path in self._nearest("*equirements*.txt", "requirements/*.txt"):
            self._requirements_file(path)
        for path in self._nearest("environment*.yml", "environment*.yaml"):
            self._environment_file(path)
        if (folder / "setup.py").is_file():
            self._setup_script(folder / "setup.py")
        self._leave_out_the_doubtful()

    def _nearest(self, *patterns: str) -> List[Path]:
        """The files of the highest level that has any."""
        for level in ("", "[!.]*/", "[!.]*/[!.]*/"):
            paths = (path for pattern in patterns for path in self.folder.glob(level + pattern) if path.is_file())
            found = [path for path in paths if not _NOT_FOR_RUNNING.search(self._shown(path))]
            if found:
                return sorted(found, key=lambda path: (len(str(path)), path))
        return []

    def _shown(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _text(self, path: Path) -> str:
        self.files.append(self._shown(path))
        if path.stat().st_size > SIZE_LIMIT:
            raise errors.InvalidValueError(f"{path} is larger than the size limit of 1 MB. Move it away.")
        content = path.read_bytes()
        # PowerShell's `pip freeze >` writes UTF-16. Only comments hold anything but ASCII.
        return content.decode(json.detect_encoding(content), "replace")

    def _requirements_file(self, path: Path) -> None:
        if path in self._read:
            return
        self._read.add(path)
        text = ""
        for number, line in enumerate([*self._text(path).splitlines(), ""], 1):
            text += re.sub(r"(^|\s)#.*", "", line).rstrip()
            if text.endswith("\\"):
                text = text[:-1]
            else:
                self._line(text, f"{self._shown(path)}:{number}", path.parent)
                text = ""

    def _line(self, line: str, where: str, beside: Path) -> None:
        line = " ".join(line.split())
        option = _OPTION.fullmatch(line)
        if option:
            self._option(option[1], option[2], where, beside)
        elif "://" in line or line.startswith((".", "/")) or line.endswith((".whl", ".gz", ".zip")):
            self._address(line, where)
        elif re.fullmatch(r"[\w.-]+=\d[^=]*=\S+", line):
            self._conda_line(line, where)  # from `conda list --export`
        elif line:
            self._requirement(re.sub(r"^([\w.-]+)=(?=\d)", r"\1==", line.partition(" --")[0]), where)

    def _option(self, option: str, value: str, where: str, beside: Path) -> None:
        if option in ("-r", "--requirement"):
            path = (beside / value).resolve()
            if self.folder in path.parents and path.is_file():
                self._requirements_file(path)
            else:
                self.remarks.append(f"{where}: {value} is no file of the repository, and was not read.")
        elif option in ("-e", "--editable"):
            self._address(value, where)
        elif option in ("-i", "--index-url", "--extra-index-url", "-f", "--find-links"):
            if not re.match(r"https?://pypi\.(python\.)?org/", value):
                self._other_index = where

    def _address(self, address: str, where: str) -> None:
        if re.fullmatch(r"\./?(\[.*\])?", address):
            self.paths = self.paths or ["."]
        else:
            self.remarks.append(f"{where}: {address} is not on the index. If the run needs it, install it with pip.")

    def _requirement(self, text: str, where: str) -> None:
        try:
            requirement = Requirement(text)
            if applies(requirement):
                self.found.append(Declared(requirement, where))
        except (InvalidRequirement, ValueError):
            self.remarks.append(f"{where}: {text[:80]!r} is not a requirement such as numpy==1.16.1, and was left out.")
        if len(self.found) > MOST_PACKAGES:
            raise errors.InvalidValueError(f"{where}: more than the limit of {MOST_PACKAGES:,} packages are declared.")

    def _conda_line(self, line: str, where: str) -> None:
        """The same name on the index may be a stranger's package, so only those of our table are taken."""
        match = _CONDA.fullmatch(line.strip())
        name = canonicalize_name(match[1] if match else line)
        name = packages.RENAMED.get(name, name)
        if match and name in _KNOWN:
            exact = f"=={match[2]}" + ".*" * (match[2].count(".") < 2) if match[2] else ""
            self._requirement(name + (exact or match[3] or ""), where)
        elif name not in ("pip", "python"):
            self._of_conda.setdefault(where.partition(":")[0], []).append(name)

    def _environment_file(self, path: Path) -> None:
        where = self._shown(path)
        try:
            document = yaml.safe_load(self._text(path).expandtabs(2))
        except (yaml.YAMLError, RecursionError) as error:
            raise errors.InvalidValueError(f"{path} is not YAML: {' '.join(str(error).split())}") from None
        entries = document.get("dependencies") if isinstance(document, dict) else None
        if not isinstance(entries, list):
            self.remarks.append(f"{where} has no list of dependencies.")
            return
        for entry in entries:
            if isinstance(entry, dict) and isinstance(entry.get("pip"), list):
                for line in entry["pip"]:
                    self._line(line if isinstance(line, str) else "", where, path.parent)
            elif isinstance(entry, str):
                self._conda_line(entry, where)

    def _setup_script(self, path: Path) -> None:
        self.files.append("setup.py")
        try:
            trees = [piece.tree for piece in parsing.pieces(files.decode(files.read(str(path)))[0])]
        except files.UnreadableError as error:
            self.remarks.append(f"setup.py was not read: {error}")
            return
        nodes = [node for tree in trees for node in ast.walk(tree)]
        values = _Values(nodes)
        for node in nodes:
            if not isinstance(node, ast.keyword):
                continue
            if node.arg == "install_requires":
                texts = list(values.texts(node.value))
                for line in (line for text in texts for line in text.splitlines()):
                    self._line(line.partition("#")[0], f"setup.py:{node.value.lineno}", self.folder)
            elif node.arg == "name" and not self.own_name:
                self.own_name = canonicalize_name(next(values.texts(node.value), ""))
            elif node.arg in ("packages", "py_modules"):
                self.paths = self.paths or ["."]
            elif node.arg == "package_dir":
                folders = _literal(node.value)
                if isinstance(folders, dict) and isinstance(folders.get(""), str):
                    self.paths = [folders[""]]

    def _leave_out_the_doubtful(self) -> None:
        for file, names in self._of_conda.items():
            listed = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
            self.remarks.append(f"{file}: conda's names are not the index's, so these were left out: {listed}.")
        unknown = sorted({name_of(declared.requirement) for declared in self.found} - _KNOWN)
        if self._other_index and unknown:
            self.found = [declared for declared in self.found if name_of(declared.requirement) in _KNOWN]
            self.remarks.append(
                f"{self._other_index} names another index, which setup does not use. On the public one these may be "
                f"a stranger's packages, so they were left out: {', '.join(unknown)}. --with PACKAGE installs one."
            )


def _literal(node: ast.AST) -> Optional[object]:
    try:
        return ast.literal_eval(node)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


class _Values:
    """The strings that an expression of setup.py stands for, as far as lists, sums and names show them."""

    def __init__(self, nodes: Sequence[ast.AST]) -> None:
        self._bound: Dict[str, List[ast.AST]] = {}
        for node in nodes:
            if isinstance(node, (ast.Assign, ast.AugAssign)):
                self._bind(node.targets[0] if isinstance(node, ast.Assign) else node.target, node.value)
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
                if node.func.attr in ("append", "extend"):
                    self._bind(node.func.value, node.args[0])

    def _bind(self, target: ast.AST, value: ast.AST) -> None:
        if isinstance(target, ast.Name):
            self._bound.setdefault(target.id, []).append(value)

    def texts(self, node: ast.AST) -> Iterator[str]:
        pending, seen = [node], set()
        while pending:
            node = pending.pop(0)
            if isinstance(node, (ast.List, ast.Tuple)):
                pending += node.elts
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
                # A sum of strings would give pieces of a name.
                pending += [side for side in (node.left, node.right) if isinstance(side, (ast.List, ast.BinOp))]
                pending += [side for side in (node.left, node.right) if self._is_list(side)]
            elif isinstance(node, ast.Name) and node.id not in seen:
                seen.add(node.id)
                pending += self._bound.get(node.id, [])
            else:
                value = _literal(node)
                if isinstance(value, str):
                    yield value

    def _is_list(self, node: ast.AST) -> bool:
        return any(isinstance(value, ast.List) for value in self._bound.get(getattr(node, "id", ""), []))
