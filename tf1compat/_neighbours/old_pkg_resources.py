"""What research code uses of `pkg_resources`, which setuptools has dropped."""

import functools
import importlib
import os
import pkgutil
import sys
from typing import Any, BinaryIO, Iterator, List, Optional

from tf1compat._neighbours.optional import needed

_metadata = needed("importlib.metadata")
Requirement = type("Requirement", (needed("packaging.requirements").Requirement,), {})
Requirement.parse = Requirement  # type: ignore[attr-defined]
parse_version = needed("packaging.version").parse


class ResolutionError(Exception):
    pass


class DistributionNotFound(ResolutionError):
    pass


class VersionConflict(ResolutionError):
    pass


class Distribution:
    def __init__(self, installed: Any) -> None:
        self.project_name, self.version = installed.metadata["Name"], installed.version
        self.key, self.location = self.project_name.lower(), str(installed.locate_file(""))

    @property
    def parsed_version(self) -> object:
        return parse_version(self.version)

    def __str__(self) -> str:
        return f"{self.project_name} {self.version}"


def get_distribution(dist: object) -> Distribution:
    wanted = Requirement(str(dist))
    try:
        found = Distribution(_metadata.distribution(wanted.name))
    except _metadata.PackageNotFoundError:
        raise DistributionNotFound(f"{dist} is not installed") from None
    if not wanted.specifier.contains(found.version, prereleases=True):
        raise VersionConflict(f"{found} is installed, and {dist} is required")
    return found


def require(*requirements: Any) -> List[Distribution]:
    """Checks the requirements themselves, and not what they depend on."""
    texts = [text for item in requirements for text in (item if isinstance(item, (list, tuple)) else [str(item)])]
    return [get_distribution(line) for text in texts for line in text.splitlines() if line.strip()]


class EntryPoint:
    def __init__(self, name: str, target: str) -> None:
        self.name = name.strip()
        self.module_name, _, attributes = target.partition("[")[0].strip().partition(":")
        self.attrs = tuple(filter(None, attributes.strip().split(".")))

    @classmethod
    def parse(cls, src: str) -> "EntryPoint":
        return cls(*src.split("=", 1))

    def load(self, require: bool = True) -> object:
        return functools.reduce(getattr, self.attrs, importlib.import_module(self.module_name.strip()))

    resolve = load


def iter_entry_points(group: str, name: Optional[str] = None) -> Iterator[EntryPoint]:
    points = (point for installed in _metadata.distributions() for point in installed.entry_points)
    return (
        EntryPoint(point.name, point.value) for point in points if point.group == group and name in (None, point.name)
    )


def resource_filename(package_or_requirement: str, resource_name: str) -> str:
    module = importlib.import_module(package_or_requirement)
    file = getattr(module, "__file__", None)
    return os.path.join(os.path.dirname(file) if file else list(module.__path__)[0], *resource_name.split("/"))


def resource_stream(package_or_requirement: str, resource_name: str) -> BinaryIO:
    return open(resource_filename(package_or_requirement, resource_name), "rb")


def resource_string(package_or_requirement: str, resource_name: str) -> bytes:
    with resource_stream(package_or_requirement, resource_name) as file:
        return file.read()


def resource_exists(package_or_requirement: str, resource_name: str) -> bool:
    return os.path.exists(resource_filename(package_or_requirement, resource_name))


def resource_isdir(package_or_requirement: str, resource_name: str) -> bool:
    return os.path.isdir(resource_filename(package_or_requirement, resource_name))


def resource_listdir(package_or_requirement: str, resource_name: str) -> List[str]:
    return os.listdir(resource_filename(package_or_requirement, resource_name))


def declare_namespace(packageName: str) -> None:
    package = sys.modules[packageName]
    package.__path__ = pkgutil.extend_path(package.__path__, packageName)


def __getattr__(name: str) -> List[Distribution]:
    if name != "working_set":
        raise AttributeError(f"module 'pkg_resources' has no attribute {name!r}")
    return [Distribution(installed) for installed in _metadata.distributions()]
