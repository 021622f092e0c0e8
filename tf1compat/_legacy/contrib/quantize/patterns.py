"""Describes a few ops by their types and inputs, and finds where a graph has them."""

import itertools
from typing import Dict, Iterable, Iterator, Optional, Sequence, Tuple, Union

from tf1compat._types import Graph, Op, Tensor
from tf1compat.errors import InvalidValueError


class MatchResult:
    """For each part of a pattern, asked for by itself or by its name, the op and the tensor that it fitted."""

    def __init__(self) -> None:
        self._found: Dict[Union["Pattern", str], Tuple[Op, Optional[Tensor]]] = {}

    def add(self, pattern: "OpTypePattern", op: Op, tensor: Optional[Tensor]) -> None:
        self._found[pattern] = self._found[pattern.name or pattern] = op, tensor

    def merge_from(self, other_match_result: "MatchResult") -> None:
        self._found.update(other_match_result._found)

    def get_op(self, pattern_or_name: Union["Pattern", str]) -> Optional[Op]:
        return self._found.get(pattern_or_name, (None, None))[0]

    def get_tensor(self, pattern_or_name: Union["Pattern", str]) -> Optional[Tensor]:
        return self._found.get(pattern_or_name, (None, None))[1]


class Pattern:
    def match(self, op: Op, tensor: Optional[Tensor]) -> Optional[MatchResult]:
        raise NotImplementedError


class OpTypePattern(Pattern):
    """`op_type` is "*" or types joined by "|". With no `inputs`, any will do."""

    def __init__(
        self,
        op_type: str,
        name: Optional[str] = None,
        inputs: Optional[Sequence[Union[Pattern, str]]] = None,
        ordered_inputs: bool = True,
    ) -> None:
        self.name = name
        self._types = None if op_type == "*" else op_type.split("|")
        self._inputs = [OpTypePattern(part) if isinstance(part, str) else part for part in inputs or ()]
        self._ordered = ordered_inputs
        if len(self._inputs) > 8:
            raise InvalidValueError(f"A pattern takes 8 inputs at most, and this one has {len(self._inputs)}.")

    def match(self, op: Op, tensor: Optional[Tensor]) -> Optional[MatchResult]:
        if (self._types and op.type not in self._types) or len(self._inputs) not in (0, len(op.inputs)):
            return None
        for order in [self._inputs] if self._ordered else itertools.permutations(self._inputs):
            parts = list(itertools.takewhile(bool, (part.match(t.op, t) for part, t in zip(order, op.inputs))))
            if len(parts) == len(order):
                result = MatchResult()
                result.add(self, op, tensor)
                for part in filter(None, parts):
                    result.merge_from(part)
                return result
        return None


class OneofPattern(Pattern):
    def __init__(self, sub_patterns: Iterable[Pattern]) -> None:
        self._choices = list(sub_patterns)

    def match(self, op: Op, tensor: Optional[Tensor]) -> Optional[MatchResult]:
        return next(filter(None, (choice.match(op, tensor) for choice in self._choices)), None)


class GraphMatcher:
    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern

    def match_op(self, op: Op) -> Optional[MatchResult]:
        return self._pattern.match(op, None)

    def match_ops(self, ops: Iterable[Op]) -> Iterator[MatchResult]:
        return filter(None, map(self.match_op, ops))

    def match_graph(self, graph: Graph) -> Iterator[MatchResult]:
        return self.match_ops(graph.get_operations())
