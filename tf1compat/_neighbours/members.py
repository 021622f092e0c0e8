"""Gives a neighbour's classes the members that old code uses. A library that asks for one gets what the class has."""

import functools
import inspect
import sys
from types import FrameType, MethodType
from typing import Any, Optional

from tf1compat import _patches, _repairs
from tf1compat._catalog import python_names as table
from tf1compat._neighbours import source
from tf1compat._neighbours.kinds import Function


@functools.lru_cache(maxsize=4096)
def _is_librarys(module: str, path: str) -> bool:
    if module.partition(".")[0] in table.PACKAGES or module.startswith("tf1compat."):
        return True
    return path not in source.COMPILED and ("site-packages" in path or "dist-packages" in path)


def is_users(frame: FrameType) -> bool:
    return not _is_librarys(frame.f_globals.get("__name__") or "", frame.f_code.co_filename)


class _ForUsers:
    def __init__(self, name: str, old: Any, present: Any) -> None:
        self.name, self.old, self.present = name, old, present
        self.__doc__ = getattr(present, "__doc__", None)

    def __get__(self, instance: Optional[object], owner: type) -> object:
        if self.present is not None:
            chosen = self.old if is_users(sys._getframe(1)) else self.present
            return chosen if instance is None else MethodType(chosen, instance)
        if not is_users(sys._getframe(1)):
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self.name!r}")
        if instance is not None and hasattr(owner, "__getattr__"):
            try:
                return owner.__getattr__(instance, self.name)  # a column of that name
            except AttributeError:
                pass
        _repairs.note(f"{owner.__name__}.{self.name}", "removed method restored")
        return self.old.__get__(instance, owner)


def add(owner: type, **members: object) -> None:
    """Members that the class may have lost."""
    for name, member in members.items():
        if not any(name in vars(base) for base in owner.__mro__):
            _patches.replace("old neighbours", owner, name, _ForUsers(name, member, None))


def adapt(owner: type, name: str, adapter: Function) -> None:
    """A method that it still has. `adapter` takes that method, then the instance and the arguments."""
    present = inspect.getattr_static(owner, name)
    adapted = functools.wraps(present)(lambda *arguments, **options: adapter(present, *arguments, **options))
    _patches.replace("old neighbours", owner, name, _ForUsers(name, adapted, present))
