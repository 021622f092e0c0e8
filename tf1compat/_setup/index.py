"""Questions to the package index, about the releases that suit one Python and one TensorFlow."""

import datetime
import email
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Dict, Iterable, List, NamedTuple, Optional

from packaging.requirements import InvalidRequirement, Requirement

from tf1compat._setup.uv import Refused, Uv

#: Releases by package.
Pins = Dict[str, str]

WHEELS = "--only-binary=:all:"
#: What was compiled against NumPy 1 does not load under 2, and seldom says so. By this day it had been rebuilt.
_REBUILT_FOR_NUMPY_2 = datetime.date(2024, 9, 1)


class Target(NamedTuple):
    tensorflow: str
    python: str
    #: None in a dry run, where that Python is yet to be downloaded.
    interpreter: Optional[str]
    as_of: datetime.date
    #: The real TensorFlow 1, with no tf1compat in it.
    is_reference: bool = False


def lines(pins: Pins) -> List[str]:
    return [f"{name}=={version}" for name, version in sorted(pins.items())]


def pins_in(output: str) -> Pins:
    return dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", output))


def releases(question: Callable[[str], str], names: Iterable[str]) -> Pins:
    """The answer for each package that has one."""
    names = list(names)
    with ThreadPoolExecutor(8) as pool:
        return {name: release for name, release in zip(names, pool.map(question, names)) if release}


class Index:
    def __init__(self, uv: Uv, target: Target) -> None:
        self.uv, self.target = uv, target

    def _python_options(self, python: str = "") -> List[str]:
        interpreter = ["--python", self.target.interpreter] if self.target.interpreter else []
        return [*interpreter, "--python-version", python or self.target.python, "--no-python-downloads"]

    def compile(self, requirements: Iterable[str], *options: str, python: str = "") -> str:
        command = ["pip", "compile", self.uv.file(requirements), "--no-header", "--no-annotate"]
        return self.uv.run(*command, *self._python_options(python), *options)

    def _ask(self, requirement: str, *options: str, python: str = "") -> str:
        try:
            return self.compile([requirement], *options, python=python)
        except Refused:
            return ""

    def release(self, requirement: str, *options: str, python: str = "") -> str:
        """The newest that fits, whatever it depends on; "" for none."""
        return next(iter(pins_in(self._ask(requirement, "--no-deps", *options, python=python)).values()), "")

    def is_compiled(self, name: str) -> bool:
        """False also for a package with no wheel at all."""
        wheels = self._ask(name, "--no-deps", WHEELS, "--format=pylock.toml")
        return bool(wheels) and "-none-any.whl" not in wheels

    def wheel_at(self, name: str, years: int) -> str:
        """The newest wheel of the package, some years after the target's Python came out."""
        date = datetime.date(2012 + int(self.target.python.split(".")[1]) + years, 1, 1)
        return self.release(name, WHEELS, f"--exclude-newer={max(date, self.target.as_of)}")

    def rebuilt_for_numpy_2(self, name: str) -> str:
        """That release, of a package that is compiled and uses NumPy."""
        if not self.is_compiled(name):
            return ""
        pins = pins_in(self._ask(name, WHEELS, f"--exclude-newer={_REBUILT_FOR_NUMPY_2}"))
        return pins.get(name, "") if "numpy" in pins else ""

    def requirements_of(self, name: str, release: str) -> List[Requirement]:
        folder = self.uv.folder()
        options = [*self._python_options(), *self.uv.build_options(self.target.python)]
        self.uv.run("pip", "install", "--no-deps", "--target", str(folder), *options, f"{name}=={release}")
        found = []
        for path in folder.glob("*.dist-info/METADATA"):
            for text in email.message_from_bytes(path.read_bytes()).get_all("Requires-Dist", []):
                try:
                    found.append(Requirement(text))
                except InvalidRequirement:
                    found.append(Requirement(re.split(r"[^\w.-]", text)[0]))
        return found
