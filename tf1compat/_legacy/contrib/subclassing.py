"""Class decorators for the sake of subclasses that were written against 1.15's classes."""

from typing import Any, Callable, FrozenSet, List, Optional, TypeVar

from tf1compat import errors

Class = TypeVar("Class", bound=type)


class _Exposed:
    """Reads another attribute. Unlike a property, it gives way to one that the instance holds itself."""

    def __init__(self, kept_as: str) -> None:
        self.kept_as = kept_as

    def __get__(self, instance: object, owner: Optional[type] = None) -> Any:
        return self if instance is None else getattr(instance, self.kept_as)


def formerly(**names: str) -> Callable[[Class], Class]:
    """Each attribute falls back on the name under which older pickles hold it."""

    def decorate(cls: Class) -> Class:
        for name, kept_as in names.items():
            setattr(cls, name, _Exposed(kept_as))
        return cls

    return decorate


def exposes(names: str) -> Callable[[Class], Class]:
    """Each name reads the attribute `_name`. Subclasses use the one, and redefine the other."""
    return formerly(**{name: f"_{name}" for name in names.split()})


def _ignored(subclass: type, ours: type, methods: FrozenSet[str]) -> List[str]:
    """The `methods` that `subclass` defines and that none of its other methods could call."""
    added = [item for cls in subclass.__mro__ if cls not in ours.__mro__ for item in vars(cls).items()]
    overridden = methods.intersection(name for name, _ in added)
    for name, member in added:
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        codes = [function.__code__] if hasattr(function, "__code__") else []
        for code in codes:
            codes += [inner for inner in code.co_consts if hasattr(inner, "co_names")]
            overridden -= set(code.co_names) - {name}
    return sorted(overridden)


def never_calls(names: str) -> Callable[[Class], Class]:
    """Methods of 1.15's class that ours has no place for. A subclass that counts on their being called is refused."""
    methods = frozenset(names.split())

    def decorate(cls: Any) -> Any:
        def check_subclass(subclass: Any, **kwargs: Any) -> None:
            super(cls, subclass).__init_subclass__(**kwargs)
            if not _ignored(subclass, cls, methods):
                return
            create = subclass.__new__

            # Only once it is used: the class may be dead code, or the base of one that does call them.
            def refuse(actual: type, *args: Any, **kwargs: Any) -> Any:
                ignored = _ignored(actual, cls, methods)
                if ignored:
                    raise errors.UnsupportedError(
                        f"{actual.__name__} overrides {', '.join(ignored)}, which this {cls.__name__} never calls.\n"
                        "Override the method that called it in TensorFlow 1.15 as well, and call it from there."
                    )
                return create(actual) if create is object.__new__ else create(actual, *args, **kwargs)

            subclass.__new__ = staticmethod(refuse)

        cls.__init_subclass__ = classmethod(check_subclass)
        cls._never_called = methods | getattr(cls, "_never_called", frozenset())
        return cls

    return decorate
