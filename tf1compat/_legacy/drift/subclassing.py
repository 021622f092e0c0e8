"""Extends a class of TensorFlow's without splitting its family in two."""


class StandsForItsBase(type):
    """An object that a library made from the real class still counts as an instance of our subclass."""

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, subclass: type) -> bool:
        base = cls.__bases__[0]
        is_users_class = any(isinstance(parent, StandsForItsBase) for parent in cls.__bases__)
        return super().__subclasscheck__(subclass) if is_users_class else issubclass(subclass, base)
