"""A module of the view: it resolves each name from the catalog on first use."""

import contextlib
import importlib
import sys
import types
from typing import Iterable, List, Optional

from tf1compat import _backend, _catalog, _pickling, _proxy, errors
from tf1compat._backend.core.signatures import as_inspected_on_original
from tf1compat._catalog import contrib_files, lost_names
from tf1compat._redirect import randomness
from tf1compat.v1 import _refusal, _resolve


class _CatalogNames(_proxy.Names):
    def __init__(self, module: types.ModuleType) -> None:
        self.module = module
        self.path = module.__name__[len(_resolve.ROOT) + 1 :]
        self.entries = _catalog.members(self.path)

    def _missing(self, name: str, remark: str = "") -> AttributeError:
        return AttributeError(f"module {f'tensorflow.{self.path}'.rstrip('.')!r} has no attribute {name!r}{remark}")

    def _is_lost(self, name: str) -> bool:
        return name in self.entries and self.entries[name].is_lost

    def _resolve(self, name: str) -> object:
        entry = self.entries.get(name)
        if entry and entry.is_lost and _refusal.is_probing():
            way_out = lost_names.way_out(entry)
            raise self._missing(name, f", as on 1.15, since the code around it may be testing for it.\n{way_out}")
        if entry and entry.is_module:
            return importlib.import_module(f"{self.module.__name__}.{name}")
        if _backend.IS_ORIGINAL and not (entry and entry.on_original):
            return _resolve.original(self.path, name)
        if entry is None and not name.startswith("__"):
            entry = self.entries.get(_catalog.REST) or contrib_files.left_out(self.path, name)
        if entry is None:
            raise self._missing(name)
        value = as_inspected_on_original(_pickling.as_at_home(_resolve.resolve(self.path, name, entry)))
        _pickling.give_old_name(self.path, name, entry, value)
        return value

    def _is_loaded(self, name: str) -> bool:
        """Whether `name` passes through to a module that already holds it, so that nothing will be imported."""
        rest = None if name in self.entries else self.entries.get(_catalog.REST)
        return rest is not None and name in getattr(sys.modules.get(rest.source), "__dict__", ())

    def find(self, name: str) -> object:
        try:
            # Private names are looked up at every use, and saving the streams takes longer than the lookup.
            with contextlib.nullcontext() if self._is_loaded(name) else randomness.undisturbed():
                value = self._resolve(name)
        except errors.UnsupportedImportError as error:
            raise errors.UnsupportedNameError(str(error)) from error
        except errors.UnsupportedNameError as error:
            return _refusal.in_from_import(f"{self.module.__name__}.{name}", error)
        if not self._is_state(name) and not self._is_lost(name):
            vars(self.module)[name] = value
        return value

    def _source(self) -> types.ModuleType:
        """The module whose names pass through this one."""
        if _backend.IS_ORIGINAL and self.path.startswith("contrib.") and _catalog.REST not in self.entries:
            return importlib.import_module(f"tensorflow.{self.path}")  # a function may hide it in its parent
        if _backend.IS_ORIGINAL:
            return _resolve.original_module(self.path)
        return importlib.import_module(self.entries[_catalog.REST].source)

    def _is_state(self, name: str) -> bool:
        """Whether `name` belongs to the private module behind this one, as in `ops._SOME_FLAG = True`."""
        if _backend.IS_ORIGINAL and contrib_files.is_hook(self.path, name):
            return not any(entry.on_original for entry in self.entries.values())
        passes_through = _catalog.REST in self.entries and name not in self.entries and not name.startswith("__")
        return passes_through and self.path.startswith("python.")

    def keeper(self, name: str) -> Optional[types.ModuleType]:
        return self._source() if self._is_state(name) else None

    def check_write(self, name: str, value: object) -> None:
        """Refuses to replace what 1.15's own code would then have used, since ours would not."""
        is_submodule = sys.modules.get(f"{self.module.__name__}.{name}", self) is value
        if is_submodule or not contrib_files.is_hook(self.path, name) or self._is_state(name):
            return
        if value is not getattr(self.module, name, self):
            raise errors.UnsupportedError(
                f"tf.{self.path}.{name} cannot be replaced: TensorFlow 1.15's own code would use the replacement, "
                "and tf1compat's would not.\nSubclass the class that uses it and override the method, or copy the "
                "function that uses it into your code. For your own calls, give the replacement another name."
            )

    def ignores(self, name: str, value: object) -> bool:
        if not isinstance(value, types.ModuleType):
            return False
        if _refusal.is_withdrawn(value):
            return True
        if self._is_state(name) or self._is_lost(name):
            return sys.modules.get(f"{self.module.__name__}.{name}") is value
        # A function may have the name of a submodule, as `arg_scope` does. Importing the latter must not replace it.
        entry = self.entries.get(name)
        is_hidden = entry and not entry.is_module and _catalog.members(_catalog.join(self.path, name))
        return isinstance(value, ViewModule) and bool(is_hidden)

    def listed(self) -> Iterable[str]:
        names = {name for name in vars(self.module) if name.startswith("__") or not name.startswith("_")}
        names.update(name for name, entry in self.entries.items() if not entry.is_unsupported and not entry.is_lost)
        if _catalog.REST in self.entries:
            with contextlib.suppress(ImportError):
                names.update(name for name in dir(self._source()) if name not in self.entries)
        return names - {_catalog.REST}

    def starred(self) -> List[str]:
        """Raises if most of the names wait for a package, rather than leave a NameError for later."""
        found, wanting = [], []
        for name in sorted(super().starred()):
            try:
                getattr(self.module, name)
                found.append(name)
            except AttributeError as error:
                if isinstance(error.__cause__, errors.UnsupportedImportError):
                    wanting.append(error.__cause__)
        if len(wanting) > len(found):
            raise wanting[0]
        return found


class ViewModule(_proxy.Proxy, types.ModuleType):
    __names__ = property(_CatalogNames)  # type: ignore[assignment]

    def __setattr__(self, name: str, value: object) -> None:
        _CatalogNames(self).check_write(name, value)
        super().__setattr__(name, value)
