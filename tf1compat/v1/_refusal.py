"""What importing an unsupported name gives: scripts import much that they never use."""

import sys
import types
from typing import NoReturn, Optional

from tf1compat import _catalog, errors
from tf1compat.v1 import _callers

_CATCH_AN_IMPORT = frozenset([_callers.BARE, "BaseException", "Exception", "ImportError", "ModuleNotFoundError"])
_OPERATORS = "add and floordiv matmul mod mul or pow sub truediv".split()
_USES = """call contains enter eq exit float format ge getitem gt index int iter le len lt mro_entries ne
    neg setitem str""".split()


class _NotFoundError(errors.UnsupportedImportError, ModuleNotFoundError):
    pass


def _refuse(_refusal: "Refusal", *arguments: object, **options: object) -> NoReturn:
    raise errors.UnsupportedError(_refusal.__doc__)


def _may_be_hidden_base(name: str, subclass: type) -> bool:
    """Whether `name` is an unexported class of contrib, from which 1.15 may have derived our `subclass`."""
    parts = name.partition(".contrib.")[2].split(".")
    exported = _catalog.members(f"contrib.{parts[0]}")
    if not exported or parts[-1] in exported:
        return False
    homes = tuple(f"{root}.contrib.{parts[0]}." for root in ("tensorflow", "tf1compat._legacy"))
    return any(f"{base.__module__}.".startswith(homes) for base in getattr(subclass, "__mro__", ()))


class Refusal(types.ModuleType):
    """Stands for a name or a module, whichever was meant. A use raises the error, which is also its `__doc__`."""

    refused = True

    def __getattr__(self, name: str) -> "Refusal":
        error = errors.UnsupportedNameError(self.__doc__)
        if name.startswith("__"):
            raise error
        return in_from_import(f"{self.__name__}.{name}", error)

    def __setattr__(self, name: str, value: object) -> None:
        if not is_withdrawn(value):
            super().__setattr__(name, value)

    def __instancecheck__(self, instance: object) -> bool:
        return self.__subclasscheck__(type(instance))

    def __subclasscheck__(self, subclass: type) -> bool:
        if _may_be_hidden_base(self.__name__, subclass):
            _refuse(self)
        return False

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<unsupported: {str(self.__doc__).splitlines()[0]}>"


for _use in (*_USES, *_OPERATORS, *(f"r{_operator}" for _operator in _OPERATORS)):
    setattr(Refusal, f"__{_use}__", _refuse)


def in_import(name: str, error: errors.UnsupportedNameError, request: Optional[_callers.Request] = None) -> Refusal:
    """Raises for an import that has a fallback, or that a package would put right."""
    request = request or _callers.request()
    wants_package = isinstance(error.__cause__, errors.UnsupportedImportError)
    if request is None or request.takes_all or request.catches & _CATCH_AN_IMPORT or wants_package:
        is_narrow = request is not None and "ModuleNotFoundError" in request.catches
        # Not an AttributeError, whose message `from m import x` would drop.
        raise (_NotFoundError if is_narrow else errors.UnsupportedImportError)(str(error)) from None
    return Refusal(name, str(error))


def in_from_import(name: str, error: errors.UnsupportedNameError) -> Refusal:
    """For a failed attribute: raises `error` unless an import statement is asking."""
    request = _callers.request()
    if request is None or not request.takes_from_module:
        raise error
    return in_import(name, error, request)


def is_withdrawn(value: object) -> bool:
    """For a value that is being written into a module. An imported refusal must leave no trace, or `hasattr` and the
    next guarded import would find it."""
    if not isinstance(value, Refusal):
        return False
    name = value.__name__
    if not _callers.is_importing_below(name):
        while isinstance(sys.modules.get(name), Refusal):
            del sys.modules[name]
            name = name.rpartition(".")[0]
    return True


def is_probing() -> bool:
    """Whether the caller is ready for a missing name, as code does that tells an older release from 1.15."""
    request = _callers.request()
    if request is None:
        return False
    return request.may_have_default or _callers.expects(ModuleNotFoundError if request.is_import else AttributeError)
