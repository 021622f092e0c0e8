"""gast 0.2 had a class of node for each kind of literal, where there is now only `Constant`."""

from typing import Tuple

import gast


class _Literal(type):
    """Makes the constants of some types, and recognizes them."""

    kinds: Tuple[type, ...]

    def __call__(cls, *value: object, **field: object) -> object:
        return gast.Constant(*([*value, *field.values()] or [...]), None)

    def __instancecheck__(cls, node: object) -> bool:
        return isinstance(node, gast.Constant) and type(node.value) in cls.kinds


Bytes = _Literal("Bytes", (), {"kinds": (bytes,)})
EllipsisNode = _Literal("Ellipsis", (), {"kinds": (type(...),)})
NameConstant = _Literal("NameConstant", (), {"kinds": (bool, type(None))})
Num = _Literal("Num", (), {"kinds": (complex, float, int)})
Str = _Literal("Str", (), {"kinds": (str,)})
