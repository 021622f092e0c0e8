"""The one kind of module that stands for another: the view, the overlays, what a borrowed library sees, and aliases.

A `Proxy` speaks a module's protocol, and asks its `Names` what there is.
"""

import importlib
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable, Dict, Iterable, List, Optional


def import_if_present(name: str) -> Optional[ModuleType]:
    """None if there is no such module. One that is there and fails to import still raises."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        return None


class Names:
    """What a proxy shows beyond its own `__dict__`."""

    def find(self, name: str) -> object:
        """Raises AttributeError for a name that is not there."""
        raise NotImplementedError

    def listed(self) -> Iterable[str]:
        raise NotImplementedError

    def starred(self) -> List[str]:
        return [name for name in self.listed() if not name.startswith("_")]

    def keeper(self, name: str) -> Optional[ModuleType]:
        """The module that a write to `name` is meant for, if not the proxy."""
        return None

    def ignores(self, name: str, value: object) -> bool:
        """The import system writes each submodule into its parent, where not every one belongs."""
        return False


class Proxy:
    # No helpers as methods: every attribute of this class would hide a name of the module's.
    __slots__ = ()
    __names__: Names

    def __getattr__(self, name: str) -> Any:
        return self.__names__.starred() if name == "__all__" else self.__names__.find(name)

    def __dir__(self) -> List[str]:
        return sorted(set(self.__names__.listed()))

    def __setattr__(self, name: str, value: object) -> None:
        if self.__names__.ignores(name, value):
            return
        keeper = self.__names__.keeper(name)
        if keeper is None:
            super().__setattr__(name, value)
        else:
            setattr(keeper, name, value)

    def __delattr__(self, name: str) -> None:
        keeper = self.__names__.keeper(name)
        if keeper is None:
            super().__delattr__(name)
        else:
            delattr(keeper, name)


def become(module: ModuleType, names: Names, **members: object) -> ModuleType:
    """Turns a plain module into a proxy, whose class also has `members`."""
    module.__class__ = type("module", (Proxy, ModuleType), {"__names__": names, **members})
    return module


class _Forwarded(Names):
    def __init__(self, real: ModuleType) -> None:
        self.real = real

    def find(self, name: str) -> object:
        return getattr(self.real, name)

    def listed(self) -> Iterable[str]:
        return dir(self.real)

    def starred(self) -> List[str]:
        return getattr(self.real, "__all__", None) or super().starred()

    def keeper(self, name: str) -> ModuleType:
        return self.real

    def ignores(self, name: str, value: object) -> bool:
        return isinstance(getattr(type(value), "__names__", None), _Forwarded)


class AliasFinder:
    """For `sys.meta_path`: makes modules importable under second names. `resolve` gives the module for one, or None.

    The import system writes to a module and to its parent, so it gets a proxy and never the real one.
    """

    def __init__(self, resolve: Callable[[str], Optional[ModuleType]]) -> None:
        self._resolve = resolve

    def find_spec(self, name: str, path: object = None, target: object = None) -> Optional[ModuleSpec]:
        real = self._resolve(name)
        if real is None:
            return None
        return ModuleSpec(name, self, loader_state=real, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        real = module.__spec__.loader_state  # type: ignore[union-attr]
        # Patchers look in `__dict__` for the value to put back.
        members: Dict[str, object] = {"__dict__": property(lambda _: vars(real))}
        become(module, _Forwarded(real), **members)
