"""The two names of each module: `keras.layers` to the eye and in pickles, and another in `sys.modules`."""

from typing import Callable, Tuple

#: The package under which the modules are loaded.
PARENT = "tf1compat._old_keras.packages"


class Name(str):
    """Reads as `keras.layers`, but as a key of `sys.modules` it finds old Keras's module and not TensorFlow's.

    pickle and inspect both go from a class to its module by `sys.modules[cls.__module__]`.
    """

    @property
    def key(self) -> str:
        return f"{PARENT}.{self}"

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return other in (str(self), self.key) if type(other) is str else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> Tuple[Callable[[str], str], Tuple[str]]:
        return str, (str(self),)


class NameOfModule(Name):
    """cloudpickle sends a whole module to a worker by its `__name__`, which must lead to the same one there."""

    def __reduce__(self) -> Tuple[Callable[[str], str], Tuple[str]]:
        return str, (self.key,)
