"""Extends a class of TensorFlow's without splitting its family in two."""

from typing import Optional


def _is_users_class(cls: type) -> bool:
    return any(isinstance(parent, StandsForItsBase) for parent in cls.__bases__)


class StandsForItsBase(type):
    """An object that a library made from the real class still counts as an instance of our subclass."""

    @property  # type: ignore[misc]
    def __base__(cls) -> Optional[type]:
        """The real class's own, for code that asks whether it derives directly from another."""
        return cls.__bases__[0] if _is_users_class(cls) else cls.__bases__[0].__base__

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return super().__subclasscheck__(subclass) if _is_users_class(cls) else issubclass(subclass, cls.__bases__[0])
