"""Serves a borrowed library the TensorFlow that it was written for, while everyone else keeps the real one.

    borrow("tf_slim", {"tensorflow.python.framework.ops": {"Tensor": tf.Tensor}})

Each module of the library gets an `__import__` of its own, so imports inside its functions are served too. An overlay
shows the given names first and the real module's behind them; a module that is gone consists of the given names alone.
"""

import builtins
import importlib
import sys
import types
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from typing import Any, Callable, Dict, List, Mapping, Optional, Sequence

from tf1compat import _proxy

#: The names to lay over each module, by the module's full name.
Overlays = Mapping[str, Mapping[str, object]]


class _Lent(_proxy.Names):
    """The names of one module, as the borrower sees them."""

    def __init__(self, name: str, lender: "_Lender") -> None:
        self.name, self.lender = name, lender
        self.real = _proxy.import_if_present(name)
        self.given = lender.overlays.get(name, {})

    def find(self, name: str) -> object:
        child = f"{self.name}.{name}"
        if child in self.lender.covered:
            return self.lender.overlay(child)
        try:
            return getattr(self.real, name)
        except AttributeError:
            submodule = None if name.startswith("__") else _proxy.import_if_present(child)
            if submodule is None:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}") from None
            return submodule

    def listed(self) -> List[str]:
        return [*(dir(self.real) if self.real else ()), *self.given]

    def starred(self) -> List[str]:
        return [*getattr(self.real, "__all__", super().starred()), *self.given]


class _Lender(MetaPathFinder):
    """Finds the modules of one library, and answers their imports."""

    def __init__(self, package: str, overlays: Overlays, amend: Callable[[types.ModuleType], None]) -> None:
        self.package = package
        self.overlays = overlays
        self.amend = amend
        self.builtins = {**vars(builtins), "__import__": self._import}
        self._modules: Dict[str, types.ModuleType] = {}
        paths = [name.split(".") for name in overlays]
        self.covered = {".".join(path[: end + 1]) for path in paths for end in range(len(path))}

    def owns(self, name: str) -> bool:
        return name.partition(".")[0] == self.package

    def find_spec(
        self, fullname: str, path: Optional[Sequence[str]] = None, target: Optional[types.ModuleType] = None
    ) -> Optional[ModuleSpec]:
        if not self.owns(fullname):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(fullname, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                spec.loader = spec.loader and _LendingLoader(spec.loader, self)
                return spec
        return None

    def adopt(self, module: types.ModuleType) -> None:
        """Serves a module that was imported before the library was borrowed."""
        for name, value in list(vars(module).items()):
            if type(value) is types.ModuleType and value.__name__ in self.covered:
                setattr(module, name, self.overlay(value.__name__))
        self.amend(module)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        root = name.partition(".")[0]
        if level or root not in self.covered:
            return importlib.__import__(name, globals, locals, fromlist or (), level)
        if name in self.covered:
            return self.overlay(name if fromlist else root)
        found = importlib.__import__(name, globals, locals, fromlist or (), level)
        return found if fromlist else self.overlay(root)

    def overlay(self, name: str) -> types.ModuleType:
        if name not in self._modules:
            names, module = _Lent(name, self), types.ModuleType(name)
            vars(module).update(names.given)
            self._modules[name] = _proxy.become(module, names)
        return self._modules[name]


class _LendingLoader(Loader):
    def __init__(self, loader: Loader, lender: _Lender) -> None:
        self._loader = loader
        self._lender = lender

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> Optional[types.ModuleType]:
        return self._loader.create_module(spec)

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module)["__builtins__"] = self._lender.builtins
        self._loader.exec_module(module)
        self._lender.amend(module)


def borrow(package: str, overlays: Overlays, amend: Callable[[types.ModuleType], None] = lambda module: None) -> None:
    """From now on the top-level `package` sees `overlays`. Imports nothing; a second call for it does nothing.

    `amend` is given each of the library's modules as soon as that has run, before another can import names from it.
    """
    if any(isinstance(finder, _Lender) and finder.package == package for finder in sys.meta_path):
        return
    lender = _Lender(package, overlays, amend)
    sys.meta_path.insert(0, lender)
    for name, module in list(sys.modules.items()):
        if lender.owns(name) and module is not None:
            lender.adopt(module)
