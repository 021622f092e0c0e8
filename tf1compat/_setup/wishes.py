"""What the repository asks for, from its declarations, its imports and its history."""

import ctypes.util
import datetime
import importlib.util
import os
import sys
from pathlib import Path
from typing import Dict, FrozenSet, List, NamedTuple, Sequence, Tuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tf1compat import errors
from tf1compat._catalog import packages
from tf1compat._scan import git
from tf1compat._scan.needs import Needs
from tf1compat._setup.declared import Declarations, name_of

RELEASE_OF_1_15 = datetime.date(2019, 10, 16)
_LAST_RELEASE_OF_1_15 = datetime.date(2021, 1, 5)
_KERAS_RELEASES = "2.2.4 2.3.1 2.2.5 2.3.0 2.2.3 2.2.2 2.2.1 2.2.0".split() + [
    f"2.{minor}.{patch}" for minor, last in ((1, 6), (0, 9)) for patch in range(last, -1, -1)
]
#: The releases of keras_applications and keras_preprocessing, where Keras insists on them.
_KERAS_PARTS = {"2.2.0": ("1.0.2", "1.0.1"), "2.2.1": ("1.0.4", "1.0.2"), "2.2.2": ("1.0.4", "1.0.2")}
KERAS_PACKAGES = ("keras", "keras-applications", "keras-preprocessing")
NEEDED_BY_KERAS = ("h5py", "pillow", "pyyaml", "scipy")


class Wish(NamedTuple):
    #: For the user: where it is declared or imported.
    reason: str
    specifier: SpecifierSet = SpecifierSet()
    extras: FrozenSet[str] = frozenset()

    @property
    def pin(self) -> str:
        """The one release that is asked for, if any."""
        exact = (part.version for part in self.specifier if part.operator == "==" and "*" not in part.version)
        return next((Version(version).public for version in exact), "")


Wishes = Dict[str, Wish]


def add(wishes: Wishes, requirement: Requirement, reason: str) -> None:
    """Of two wishes for one package, the one that says more stands."""
    name = name_of(requirement)
    new = Wish(reason, requirement.specifier, frozenset(requirement.extras))
    old = wishes.get(name, new)
    chosen = max(old, new, key=lambda wish: (bool(wish.pin), bool(wish.specifier)))
    wishes[name] = chosen._replace(extras=old.extras | new.extras)


def parse(option: str, text: str) -> Requirement:
    try:
        requirement = Requirement(text)
        if not requirement.url:
            return requirement
    except InvalidRequirement:
        pass
    raise errors.InvalidValueError(f"{option} needs a package of the index, such as gym or gym==0.15.7, not {text!r}.")


def _is_headless() -> bool:
    return sys.platform == "linux" and not ctypes.util.find_library("GL")


def gather(folder: Path, declared: Declarations, needs: Needs, added: Sequence[str], without: Sequence[str]) -> Wishes:
    wishes: Wishes = {}
    for requirement, where in declared.found:
        add(wishes, requirement, where)
    for top, imported in sorted(needs.imports.items()):
        for name in {packages.provider(module) for module in (top, *imported.modules)} - {""}:
            has_a_variant = name == "opencv-python" and any(other.startswith("opencv-") for other in wishes)
            if not imported.is_optional and not has_a_variant:
                add(wishes, Requirement(name), f"imported at {os.path.relpath(imported.file, folder)}:{imported.line}")
    for text in added:
        requirement = parse("--with", text)
        wishes.pop(name_of(requirement), None)
        add(wishes, requirement, "--with")
    if "scipy" in wishes:
        wishes.setdefault("pillow", Wish("SciPy's image functions"))
    if any("ScipyOptimizerInterface" in name for name in needs.tensorflow_names):
        wishes.setdefault("scipy", Wish("ScipyOptimizerInterface"))
    for name in (declared.own_name, *(name_of(parse("--without", text)) for text in without)):
        wishes.pop(name, None)
    return wishes


def suit_the_machine(wishes: Wishes) -> None:
    for name in ("opencv-python", "opencv-contrib-python"):
        if name in wishes and _is_headless():
            wish = wishes.pop(name)
            wishes.setdefault(f"{name}-headless", wish._replace(reason=f"{wish.reason}; this machine has no libGL"))


def keras_pins(release: str) -> List[str]:
    if release not in _KERAS_RELEASES:
        raise errors.InvalidValueError(f"--keras needs a release from 2.0.0 to 2.3.1, such as 2.2.4, not {release!r}.")
    releases = (release, *_KERAS_PARTS.get(release, ("1.0.8", "1.1.0")))
    return [f"{name}=={version}" for name, version in zip(KERAS_PACKAGES, releases)]


def keras_release(wishes: Wishes) -> Tuple[str, str]:
    """The stand-alone Keras to install, and why; no release for code that wants none."""
    wish = next((wishes[name] for name in KERAS_PACKAGES if name in wishes), None)
    if wish is None:
        return "", ""
    specifier = wishes["keras"].specifier if "keras" in wishes else SpecifierSet()
    for release in specifier.filter(_KERAS_RELEASES):
        return str(release), wish.reason
    if any(Version(part.version.rstrip(".*")) >= Version("2.4") for part in specifier):
        return "", ""  # from 2.4 on it is tf.keras under another name
    return _KERAS_RELEASES[-1], f"the oldest that is served; {wish.reason} asks for keras{specifier}"


def missing_for_keras() -> List[str]:
    """Of what it needs, what the running environment lacks."""
    modules = (module for module, name in packages.PROVIDERS.items() if name in NEEDED_BY_KERAS)
    return sorted(packages.PROVIDERS[module] for module in modules if not importlib.util.find_spec(module))


def date_of(folder: Path) -> Tuple[datetime.date, str]:
    """The code's own time, and how it is known. A later change to the README alone does not move it."""
    date = git.last_change(str(folder), ["*.py", "*.ipynb", "*equirements*.txt"])
    if date is None:
        return RELEASE_OF_1_15, "the release of 1.15, since git knows no date of the code"
    if date > _LAST_RELEASE_OF_1_15:
        return _LAST_RELEASE_OF_1_15, f"the last release of TensorFlow 1; the last commit to the code is of {date}"
    return date, "the last commit to the code"
