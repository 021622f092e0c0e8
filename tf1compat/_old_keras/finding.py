"""Finds the files of stand-alone Keras, and imports nothing."""

import functools
import os
import re
import sys
from importlib.machinery import PathFinder
from typing import List, Optional

from tf1compat._old_keras import PACKAGES, side_folder

_OLD_VERSION = re.compile(rb"^__version__ = ['\"](1|2\.[0-3])\.", re.MULTILINE)


def _package_in(folders: List[str], package: str) -> Optional[str]:
    spec = PathFinder.find_spec(package, folders)
    return os.path.dirname(spec.origin) if spec and spec.origin and spec.submodule_search_locations else None


def _old_keras_in(folders: List[str]) -> Optional[str]:
    found = _package_in(folders, "keras")
    if found is None:
        return None
    with open(os.path.join(found, "__init__.py"), "rb") as file:
        return found if _OLD_VERSION.search(file.read()) else None


@functools.lru_cache(maxsize=None)
def is_on_path() -> bool:
    """Whether Python's own `keras` is the old one, as beside 1.15 or where it was installed over TensorFlow's."""
    return _old_keras_in(sys.path) is not None


@functools.lru_cache(maxsize=None)
def folder_of(package: str) -> Optional[str]:
    """The folder of one of `PACKAGES`. None for each of them if there is no old Keras."""
    keras = _old_keras_in(sys.path if is_on_path() else [side_folder(sys.prefix)])
    return keras and _package_in([os.path.dirname(keras), *sys.path], package)


def has(module: str) -> bool:
    """Whether this is the name of a module of old Keras or of its companions."""
    package, *rest = module.split(".")
    folder = folder_of(package) if package in PACKAGES else None
    if folder is None:
        return False
    path = os.path.join(folder, *rest)
    return os.path.isfile(f"{path}.py") or os.path.isfile(os.path.join(path, "__init__.py"))


@functools.lru_cache(maxsize=None)
def is_name_free(package: str) -> bool:
    """Whether nothing else answers to the name of one of `PACKAGES`."""
    spec = PathFinder.find_spec(package)
    return not (spec and spec.origin) or os.path.dirname(spec.origin) == folder_of(package)
