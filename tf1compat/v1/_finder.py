"""Makes the modules of the view importable."""

import importlib.util
import sys
import types
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from typing import Any, Optional

from tf1compat import _backend, _catalog, errors
from tf1compat._catalog import lost_names
from tf1compat._redirect import importlib_bootstrap, reporting
from tf1compat.v1 import _callers, _refusal, _resolve
from tf1compat.v1._module import ViewModule


class _ViewLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        return ViewModule(spec.name, f"TensorFlow 1.15's tf{spec.name[len(_resolve.ROOT) :]}.")

    def exec_module(self, module: types.ModuleType) -> None:
        pass


class _AliasLoader(Loader):
    """Puts an existing module under a second name, without touching its attributes."""

    def __init__(self, module: types.ModuleType) -> None:
        self.module = module

    def exec_module(self, module: types.ModuleType) -> None:
        sys.modules[module.__name__] = self.module


class _RefusalLoader(_ViewLoader):
    def __init__(self, refusal: _refusal.Refusal) -> None:
        self.refusal = refusal

    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        return self.refusal


def _keras_of_the_time() -> types.ModuleType:
    """Beside 1.15, `import keras` needs no help if it is installed. Otherwise 1.15's own fork of it serves."""
    return (
        importlib.import_module("keras") if importlib.util.find_spec("keras") else _resolve.original("python", "keras")
    )


def _child(parent: types.ModuleType, name: str) -> Any:
    if isinstance(parent, (ViewModule, _refusal.Refusal)):
        return getattr(parent, name)
    found = _resolve.member(parent, name)
    # A function may hide the submodule that it is named after.
    return found if isinstance(found, types.ModuleType) else sys.modules.get(f"{parent.__name__}.{name}")


def _not_found(view_path: str, remark: str = "") -> ModuleNotFoundError:
    """With the name that was asked for: by it, `pydoc.locate` and others tell a missing module from a broken one."""
    old_name = view_path[1:] if view_path.partition(".")[0] == "_keras" else f"tensorflow.{view_path}"
    asked = old_name if _callers.is_redirected() else f"{_resolve.ROOT}.{view_path}"
    return ModuleNotFoundError(f"No module named {old_name!r}{remark}", name=asked)


class ViewFinder(MetaPathFinder):
    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        if not fullname.startswith(_resolve.ROOT + "."):
            return None
        view_path = fullname[len(_resolve.ROOT) + 1 :]
        parent_path, _, name = view_path.rpartition(".")
        entry = _catalog.members(parent_path).get(name)
        is_keras = view_path.partition(".")[0] == "_keras"
        if is_keras and importlib_bootstrap.old_keras("keras"):
            real = importlib_bootstrap.old_keras(view_path[1:])
            if real is None:
                raise _not_found(view_path)
            return ModuleSpec(fullname, _AliasLoader(real), is_package=True)
        if view_path == "_keras":
            reporting.say_that_keras_is_imitated()
        if _backend.IS_ORIGINAL and is_keras:
            if not parent_path:
                return ModuleSpec(fullname, _AliasLoader(_keras_of_the_time()), is_package=True)
        elif entry and entry.is_lost and _refusal.is_probing():
            raise _not_found(view_path, f", as on 1.15.\n{lost_names.way_out(entry)}")
        elif (entry and entry.is_module) or _catalog.members(view_path):
            return ModuleSpec(fullname, _ViewLoader(), is_package=True)
        try:
            found = _child(sys.modules[fullname.rpartition(".")[0]], name)
        except errors.UnsupportedNameError as error:
            return ModuleSpec(fullname, _RefusalLoader(_refusal.in_import(fullname, error)), is_package=True)
        except AttributeError:
            found = None
        if not isinstance(found, types.ModuleType):
            # Not None: the next finder would load a real parent's file a second time, under the view's name.
            raise _not_found(view_path)
        return ModuleSpec(fullname, _AliasLoader(found), is_package=True)
