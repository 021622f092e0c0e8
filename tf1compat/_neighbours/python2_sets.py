"""Operations on two sets, of which one may hold bytes for the other's text."""

from typing import AbstractSet, Iterable, Set

from tf1compat._neighbours import python2_strings
from tf1compat._neighbours.kinds import Function, Operand


class _Members:
    def __init__(self, members: AbstractSet[object]) -> None:
        self._members = members

    def _alike(self, others: Iterable[object]) -> Set[object]:
        return {python2_strings.spelled(other, self._members) for other in others}

    def _operand(self, other: Operand) -> Operand:
        return self._alike(other) if isinstance(other, (set, frozenset)) else other

    def __getattr__(self, name: str) -> Function:
        return lambda *others: getattr(self._members, name)(*map(self._alike, others))

    def __and__(self, other: Operand) -> object:
        return self._members & self._operand(other)

    def __or__(self, other: Operand) -> object:
        return self._members | self._operand(other)

    def __sub__(self, other: Operand) -> object:
        return self._members - self._operand(other)

    def __xor__(self, other: Operand) -> object:
        return self._members ^ self._operand(other)


def members(value: Operand) -> object:
    """What stands on the left of an operator or a method of sets."""
    return _Members(value) if type(value) in (set, frozenset) else value
