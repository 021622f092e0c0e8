"""Subclasses that take the place of Keras's classes."""

import abc
import functools
from typing import Any, Dict, Tuple

from tf1compat._backend.keras.keras_hooks import exported_names, take_any_trainable
from tf1compat._backend.keras.one_family import Mixin, descends_from_namesake, join

__all__ = ["Mixin", "StandIn", "describes_graph", "in_plural", "plain_stand_in", "stand_in"]


def in_plural(kwargs: Dict[str, Any]) -> Dict[str, Any]:
    """A model's arguments, which Keras 1 called `input` and `output`."""
    return {f"{name}s" if name in ("input", "output") else name: value for name, value in kwargs.items()}


def describes_graph(args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> bool:
    """Whether a model's arguments are its inputs and outputs."""
    return len(args) >= 2 or "outputs" in kwargs or "output" in kwargs


class StandIn(abc.ABCMeta):
    """A stand-in counts the real class's instances as its own, since Keras goes on making those."""

    def __new__(mcs, name: str, bases: Tuple[type, ...], namespace: Dict[str, Any], **options: Any) -> Any:
        # A subclass of Model changes its bases when it is given inputs and outputs. So that this stays its own affair,
        # it inherits from what the stand-in for Model is made of, and never from the stand-in.
        parts = [part for base in bases for part in (base.__bases__ if "_for_graphs" in vars(base) else [base])]
        return super().__new__(mcs, name, tuple(parts), namespace, **options)

    def __instancecheck__(cls, instance: Any) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, subclass: type) -> bool:
        real = vars(cls).get("_stands_for")
        if not real:
            return type.__subclasscheck__(cls, subclass)
        # Not `issubclass`: where `real` is an ABC, that would ask its subclasses, and so this one again.
        return type.__subclasscheck__(real, subclass) or descends_from_namesake(subclass, real.__name__)


def _new_model(cls: StandIn, *args: object, **kwargs: object) -> object:
    if describes_graph(args, kwargs):
        return vars(cls)["_for_graphs"](*args, **in_plural(kwargs))
    return super(cls, cls).__new__(cls, *args, **kwargs)  # type: ignore[arg-type]


# What `inspect` shows for the class is to have no annotations, as on 1.15.
_new_model.__annotations__.clear()


def _namespace(real: type) -> Dict[str, object]:
    return {"__module__": real.__module__, "__doc__": real.__doc__, "_stands_for": real, **exported_names(real)}


@functools.lru_cache(maxsize=None)
def plain_stand_in(real: type, *mixins: type) -> StandIn:
    """For a class that is no layer, and so can do without Keras 2."""
    return StandIn(real.__name__, (*mixins, real), _namespace(real))


@functools.lru_cache(maxsize=None)
def stand_in(real: type, *mixins: type, name: str = "", for_graphs: Any = None) -> Any:
    """`real` with `mixins` in front of it. `for_graphs` is the class to make when inputs and outputs are given."""
    join()
    take_any_trainable()
    namespace = _namespace(real)
    if for_graphs:
        namespace.update(_for_graphs=for_graphs, __new__=_new_model)
    return StandIn(name or real.__name__, (*mixins, real), namespace)
