"""A stand-in for a module, with names laid over it.

An overlay shares the module's `__dict__`, so reads are as fast as any attribute's, and a patch made on either side is
seen on both, as if there were one module. What is laid over it lives in descriptors on a class of its own.
"""

import copyreg
import functools
from types import ModuleType
from typing import Any, Callable, Dict, Optional, Tuple, cast

from tf1compat import _proxy
from tf1compat._neighbours.kinds import Function

#: How to pickle an object: a function, and its arguments.
Reduced = Tuple[Function, Tuple[object, ...]]
_ABSENT = object()


class Overlay(_proxy.Proxy):
    """Base class of the overlays."""

    # The overlay has to pass `isinstance(np, ModuleType)`, but a real module cannot share its `__dict__`.
    __class__ = ModuleType  # type: ignore[assignment]
    __real_module__: ModuleType


class Added:
    """A name that the module lacks, made on first use. The module's own value wins, should it get one."""

    def __init__(self, name: str, make: Function) -> None:
        self.name, self.make = name, make

    def __get__(self, overlay: Optional[Overlay], owner: type) -> object:
        if overlay is None:
            return self
        value = self.make()
        setattr(owner, self.name, staticmethod(value))
        return value


class Replaced:
    """A name whose value `make` derives from the module's own, for as long as nobody patches that."""

    def __init__(self, name: str, original: object, make: Callable[[object], object]) -> None:
        self.name, self.original, self.make = name, original, make
        self.value = _ABSENT

    def __get__(self, overlay: Optional[Overlay], owner: type) -> object:
        if overlay is None:
            return self
        current = overlay.__dict__.get(self.name, self.original)
        if current is not self.original:
            return current
        if self.value is _ABSENT:
            self.value = self.make(current)
        return self.value

    def __set__(self, overlay: Overlay, value: object) -> None:
        overlay.__dict__[self.name] = self.original if value is self.value else value

    def __delete__(self, overlay: Overlay) -> None:
        overlay.__dict__.pop(self.name, None)


class Submodule:
    """A submodule that has an overlay of its own, unless the module holds something else under that name."""

    def __init__(self, name: str, load: Callable[[], object]) -> None:
        self.name, self.load = name, load
        self.value: object = None

    def __get__(self, overlay: Optional[Overlay], owner: type) -> object:
        if overlay is None:
            return self
        current = overlay.__dict__.get(self.name, _ABSENT)
        if current is not _ABSENT and not isinstance(current, ModuleType):
            return current
        if self.value is None:
            self.value = self.load()
        return self.value

    def __set__(self, overlay: Overlay, value: object) -> None:
        if value is self.value:
            value = unwrap(value)
        overlay.__dict__[self.name] = value

    def __delete__(self, overlay: Overlay) -> None:
        overlay.__dict__.pop(self.name, None)


def stand_in(original: Function, function: Function, reduced: Reduced) -> Function:
    """`function` in the guise of `original`: equal to it, and like a builtin not bound when kept in a class."""
    members = {
        "__get__": lambda self, instance, owner=None: self,
        "__getattr__": lambda _, name: getattr(original, name),
        "__repr__": lambda _: repr(original),
        "__reduce_ex__": lambda _, protocol: reduced,
        "__eq__": lambda self, other: other is self or other is original,
        "__hash__": lambda _: hash(original),
    }
    return functools.update_wrapper(type("function", (functools.partial,), members)(function), original, updated=())


def stand_in_class(original: type, function: Function, reduced: Reduced) -> type:
    """A class whose call is `function`'s, which makes instances of `original` itself. It can be subclassed."""
    plain: Any = type(original)

    def passing(method: str, ours: Function) -> Function:
        def either(cls: type, *arguments: object, **options: object) -> object:
            chosen = ours if cls is made else functools.partial(getattr(plain, method), cls)
            return chosen(*arguments, **options)

        return either

    methods = {
        "__call__": function,
        "__instancecheck__": lambda instance: isinstance(instance, original),
        "__subclasscheck__": lambda kind: issubclass(kind, original),
    }
    made = None
    meta = type(plain.__name__, (plain,), {name: passing(name, ours) for name, ours in methods.items()})
    copyreg.pickle(meta, lambda cls: reduced if cls is made else cls.__qualname__)  # type: ignore[arg-type,attr-defined]
    made = meta(original.__name__, (original,), {"__module__": original.__module__, "__doc__": original.__doc__})
    return made


def unwrap(module: object) -> object:
    """The real module behind an overlay; anything else as it is."""
    return module.__real_module__ if isinstance(module, Overlay) else module


def build(module: ModuleType, descriptors: Dict[str, object], names: _proxy.Names, reduced: Reduced) -> ModuleType:
    """An overlay of `module`. `names` serves what neither the module nor `descriptors` has."""
    members = {
        "__real_module__": module,
        "__names__": names,
        "__all__": property(lambda _: names.starred(), lambda _, starred: setattr(module, "__all__", starred)),
        "__repr__": lambda _: repr(module),
        "__reduce_ex__": lambda _, protocol: reduced,
        "__eq__": lambda _, other: unwrap(other) is module,
        "__hash__": lambda _: hash(module),
    }
    overlay = type("module", (Overlay,), {**descriptors, **members})()
    overlay.__dict__ = module.__dict__
    return cast(ModuleType, overlay)
