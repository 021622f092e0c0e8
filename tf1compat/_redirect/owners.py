"""Tells the user's code from installed libraries."""

import functools
import os
import types
from typing import Any, Mapping, Optional

from tf1compat._old_keras.names import Name
from tf1compat._redirect import settings

# Libraries wherever they lie, as after `pip install --target`.
_ALWAYS_LIBRARIES = frozenset(
    """absl keras keras_applications keras_preprocessing numpy scipy tensorflow tensorflow_core tensorflow_estimator
    tf1compat tf_keras tf_slim""".split()
)
# These import by name on their caller's behalf.
_GO_BETWEENS = ("_pytest.monkeypatch", "contextlib", "importlib", "mock", "pkgutil", "pydoc", "unittest.mock")
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__)) + os.sep


def _is_within(name: str, package: str) -> bool:
    return name == package or name.startswith(package + ".")


def is_standard_library(path: str) -> bool:
    return os.path.realpath(path).startswith(_STANDARD_LIBRARY) and not _is_installed(path)


def _is_installed(path: str) -> bool:
    return any(part in ("site-packages", "dist-packages") for part in os.path.abspath(path).split(os.sep))


@functools.lru_cache(maxsize=4096)
def is_users_file(name: str, path: str) -> bool:
    """Whether the module `name`, loaded from `path`, is the user's."""
    active = settings.active or settings.Settings()
    if name.partition(".")[0] in _ALWAYS_LIBRARIES:
        return False
    named = [package for package in (*active.include, *active.exclude) if _is_within(name, package)]
    if named:
        return max(named, key=len) in active.include
    return os.path.abspath(path) == active.script or not (_is_installed(path) or is_standard_library(path))


def _verdict(namespace: Mapping[str, Any]) -> Optional[bool]:
    """None for generated code, which belongs to whoever runs it."""
    if isinstance(namespace.get("__name__"), Name):  # old Keras
        return True
    name, path = str(namespace.get("__name__")), namespace.get("__file__")
    if not isinstance(path, str):
        return True if name == "__main__" else None
    if name in ("__main__", "__mp_main__"):
        name = getattr(namespace.get("__spec__"), "name", name)
    return is_users_file(name, path)


def is_users_frame(frame: Optional[types.FrameType], by_name: bool) -> bool:
    """Whether an import made in `frame` is the user's. `by_name`: it is a call, not an import statement."""
    while frame is not None:
        name = str(frame.f_globals.get("__name__"))
        if by_name and any(_is_within(name, package) for package in _GO_BETWEENS):
            # A function decorated with mock.patch is not on the stack yet.
            decorated = frame.f_locals.get("func") if frame.f_code.co_name == "patched" else None
            verdict = _verdict(getattr(decorated, "__globals__", {}))
        else:
            verdict = _verdict(frame.f_globals)
        if verdict is not None:
            return verdict
        frame = frame.f_back
    return False
